// Testbench for {{ core }}_board: it drives the buttons and the serial line, and prints what is on the video pins.
// Each line of script.txt is a letter and a hexadecimal number:
//
//   r 0            wait until the board is out of reset
//   b buttons      these are down, and the others up
//   u byte         send it on the serial line
//   q 0            wait for a reply on that line, and for its end
//   d nanoseconds  wait
//   f 0            wait for the next frame to start, and to end

`timescale 1ns / 1ps

module {{ core }}_board_tb;
    localparam real OSCILLATOR_NS = 1000.0 / {{ oscillator_mhz }};
    localparam real BIT_NS = 1.0e9 / {{ baud }};
    localparam [63:0] FRAME = {{ frame_clocks }};
    localparam IN_LINE = {{ samples_in_line }};

    // The mock PLLs need only its first few cycles.
    reg oscillator = 1'b0;
    initial repeat (16) #(OSCILLATOR_NS / 2) oscillator = ~oscillator;

    reg uart_rx = 1'b1;
    reg [31:0] pressed = 0;
    wire uart_tx;
{% for port in pins %}
    {{ "tri1" if port in ["video_scl", "video_sda"] else "wire" }} {{ port }};
{% endfor %}

    {{ core }}_board dut (
{% for button in buttons %}
        .{{ button.port }}({{ "~" if button.is_active_low else "" }}pressed[{{ loop.index0 }}]),
{% endfor %}
{% for port in pins %}
        .{{ port }}({{ port }}),
{% endfor %}
        .oscillator(oscillator), .uart_rx(uart_rx), .uart_tx(uart_tx), .led()
    );

    // ---- The pins. A screen recovers its clock from the signal; here the board's own clock samples them ----

    reg [40*IN_LINE-1:0] line;
    reg [63:0] samples = 0;

    task record(input [39:0] sample);
        begin
            line = {line[40*(IN_LINE-1)-1:0], sample};
            samples = samples + 1;
            if (samples % IN_LINE == 0) $display("pins %h", line);
            if (samples % 1024 == 0) $display("clock %0d", $time);
        end
    endtask

{% if is_dvi %}
    reg [9:0] clock_bits = 0, red_bits = 0, green_bits = 0, blue_bits = 0;
    reg [3:0] bits = 0;
    always @(posedge dut.video_clk or negedge dut.video_clk) if (dut.video_is_running) begin
        {clock_bits, red_bits} = {video_clock, clock_bits[9:1], video_red, red_bits[9:1]};
        {green_bits, blue_bits} = {video_green, green_bits[9:1], video_blue, blue_bits[9:1]};
        bits = bits == 9 ? 4'd0 : bits + 4'd1;
        if (bits == 0) record({clock_bits, red_bits, green_bits, blue_bits});
    end
{% else %}
{% for colour, depth in colours %}
    wire [7:0] {{ colour }} = {{ "{" }}{% for bit in range(depth) | reverse %}video_{{ colour }}{{ bit }}{{ "" if loop.last else ", " }}{% endfor %}{{ ", " ~ (8 - depth) ~ "'d0" if depth < 8 else "" }}};
{% endfor %}
    always @({{ "posedge video_clock" if has_transmitter else "posedge dut.pixel_clk" }}) if (dut.pixel_is_running)
        record({13'd0, {{ "video_enable" if has_transmitter else "1'b0" }}, video_vsync, video_hsync, red, green, blue});
{% endif %}
{% if has_transmitter %}

    always @(video_scl or video_sda) if (dut.is_running) $display("i2c %0d %b %b", $time, video_scl, video_sda);
{% endif %}

    // ---- The script ----

    integer script, quiet, place;
    reg [7:0] command;
    reg [63:0] number, last_sample;
    reg [9:0] framed;

    initial begin
        $display("clock 0");
        script = $fopen("script.txt", "r");
        while ($fscanf(script, " %c %h", command, number) == 2) case (command)
            "r": for (quiet = 0; quiet < 10000 && (dut.is_running & dut.pixel_is_running) !== 1'b1; quiet = quiet + 1) #100;
            "b": pressed = number[31:0];
            "u": begin
                framed = {1'b1, number[7:0], 1'b0};
                for (place = 0; place < 10; place = place + 1) begin
                    uart_rx = framed[place];
                    #(BIT_NS);
                end
            end
            "q": begin
                for (quiet = 0; quiet < 200 && uart_tx; quiet = quiet + 1) #(BIT_NS / 2);
                if (uart_tx) $display("fault the board did not answer a request on its serial line");
                for (quiet = 0; quiet < 24; quiet = uart_tx ? quiet + 1 : 0) #(BIT_NS / 2);
            end
            "d": #(number);
            "f": begin
                // The scanout starts just after a picture, and each later one ends a whole number of frames on.
                last_sample = ((samples + FRAME - 64) / FRAME + 1) * FRAME + 64;
                for (quiet = 0; quiet < 5000 && samples < last_sample; quiet = quiet + 1) #10000;
            end
            default: $display("fault script.txt has an unknown command");
        endcase
        $display("PASS");
        $finish;
    end
endmodule

