// A video shell with the pins that terminal.cpp drives, and a frame buffer of 640 x 480. Each time that is full, its
// colours go to shown.hex.

`timescale 1ns / 1ps

module mandelpipe_board (input wire oscillator, button, uart_rx, output wire uart_tx);
    localparam PIXELS = 640 * 480;
    reg [3:0] warmth = 0;
    wire shade_write, palette_write, is_hosts;
    wire [18:0] shade_address;
    wire [8:0] shade, palette_address;
    wire [23:0] colour;
    mandelpipe_video_shell shell (
        .clk(oscillator), .reset(~&warmth), .uart_rx(uart_rx), .uart_tx(uart_tx), .led(), .pressed(0),
        .shade_write(shade_write), .shade_address(shade_address), .shade_data(shade),
        .palette_write(palette_write), .palette_address(palette_address), .palette_data(colour),
        .palette_is_hosts(is_hosts)
    );

    reg [8:0] shades [0:PIXELS-1];
    reg [23:0] colours [0:511];
    integer file, n;
    initial $display("pll 80");
    always @(posedge oscillator) begin
        if (~&warmth) warmth <= warmth + 1;
        if (palette_write) colours[palette_address] = colour;
        if (shade_write) shades[shade_address] = shade;
        if (shade_write && shade_address == PIXELS - 1 && is_hosts) begin
            file = $fopen("shown.hex", "w");
            for (n = 0; n < PIXELS; n = n + 1) $fdisplay(file, "%h", colours[shades[n]]);
            $fclose(file);
        end
    end
endmodule
