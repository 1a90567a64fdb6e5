// Streams operands through one of {{ core }}'s arithmetic modules, and prints its outputs on every clock.
// script.txt has the module's number, and then a line of its inputs for each clock.

`ifndef MANDELPIPE_NO_TIMESCALE
`timescale 1ns / 1ps
`endif
`default_nettype none

module {{ core }}_vectors;
    reg clk = 1'b0;
    always #5 clk = ~clk;

    integer script, got, chosen = -1;
    reg [63:0] now = 0, first_clock, last_clock;
{% for kind, inputs, outputs in modules %}

    wire {{ kind }}_clk = clk && chosen == {{ loop.index0 }};
{% for name, bits in inputs %}
    reg [{{ bits - 1 }}:0] {{ kind }}_{{ name }} = 0, {{ kind }}_{{ name }}_read;
{% endfor %}
{% for name, bits in outputs %}
    wire [{{ bits - 1 }}:0] {{ kind }}_{{ name }};
{% endfor %}
    {{ core }}_{{ kind }} {{ kind }} (
{% for name, bits in inputs + outputs %}
        .{{ name }}({{ kind }}_{{ name }}),
{% endfor %}
        .clk({{ kind }}_clk)
    );
{% endfor %}

    initial begin
        $display("clock 0");
        script = $fopen("script.txt", "r");
        got = $fscanf(script, "%d", chosen);
        if ($value$plusargs("until=%d", last_clock) == 0) last_clock = ~64'd0;
        if ($value$plusargs("from=%d", first_clock) == 0) first_clock = ~64'd0;
        if ($test$plusargs("vcd") != 0) dump;
    end

    task dump;
        begin
            $dumpfile("waves.vcd");
            $dumpvars(0, {{ core }}_vectors);
        end
    endtask

    // Version 5.006 of Verilator forgets a file that is only ever scanned.
    always @(negedge clk) if ($time > 0 && script != 0) begin
        case (chosen)
{% for kind, inputs, outputs in modules %}
            {{ loop.index0 }}: begin
                $display("out{{ " %h" * outputs | length }}"{% for name, bits in outputs %}, {{ kind }}_{{ name }}{% endfor %});
                got = $fscanf(script, "{{ " %h" * inputs | length }}"{% for name, bits in inputs %}, {{ kind }}_{{ name }}_read{% endfor %});
{% for name, bits in inputs %}
                {{ kind }}_{{ name }} <= {{ kind }}_{{ name }}_read;
{% endfor %}
            end
{% endfor %}
            default: got = 0;
        endcase
        now <= now + 1;
        if (now == first_clock) dump;
        if (got < 1 || now == last_clock) begin
            $display("STOPPED");
            $finish;
        end
    end
endmodule

`default_nettype wire
`ifndef MANDELPIPE_NO_TIMESCALE
`resetall
`endif
