// Mocks of the vendors' primitives. Each PLL derives its output frequency from its parameters and its input clock.

`timescale 1ns / 1fs

// A clock of SCALE times the input's period or, with no SCALE, of MHZ. `fifth` has every fifth of its edges.
module mock_pll #(parameter real SCALE = 0.0, parameter real MHZ = 0.0) (
    input wire in,
    output reg out = 1'b0,
    output reg fifth = 1'b0,
    output reg locked = 1'b0
);
    real first, half;
    integer edges = 0;
    initial begin
        @(posedge in) first = $realtime;
        repeat (4) @(posedge in);
        half = SCALE > 0.0 ? SCALE * ($realtime - first) / 8 : 500.0 / MHZ;
        forever begin
            #(half) out = ~out;
            if (edges % 5 == 0) fifth = ~fifth;
            if (edges == 49) locked = 1'b1;
            edges = (edges + 1) % 50;
        end
    end
endmodule

module EHXPLLL #(
    parameter CLKI_DIV = 1, FEEDBK_PATH = "", CLKFB_DIV = 1, CLKOP_ENABLE = "", CLKOP_DIV = 8, CLKOP_CPHASE = 0,
    CLKOS_ENABLE = "", CLKOS_DIV = 8, CLKOS_CPHASE = 0, CLKOS2_ENABLE = "", CLKOS2_DIV = 0, CLKOS2_CPHASE = 0
) (
    input wire CLKI, CLKFB, RST, STDBY,
    output wire CLKOP, CLKOS, CLKOS2, LOCK
);
    mock_pll #(.SCALE(1.0 * CLKI_DIV * CLKOS_DIV / (CLKFB_DIV * CLKOP_DIV))) pll (CLKI, CLKOS, CLKOS2, LOCK);
    assign CLKOP = 1'b0;
    initial if (CLKOS2_DIV != 0 && CLKOS2_DIV != 5 * CLKOS_DIV) $display("fault the pixel clock is not a fifth of the serialiser's");
endmodule

module ODDRX1F (input wire SCLK, RST, D0, D1, output reg Q = 1'b0);
    reg second = 1'b0;
    always @(posedge SCLK or negedge SCLK) {Q, second} <= SCLK ? {D0, D1} : {second, second};
endmodule

module MMCME2_BASE #(
    parameter CLKIN1_PERIOD = 0.0, DIVCLK_DIVIDE = 1, CLKFBOUT_MULT_F = 5.0, CLKOUT0_DIVIDE_F = 1.0
) (
    input wire CLKIN1, CLKFBIN, PWRDWN, RST,
    output wire CLKFBOUT, CLKOUT0, LOCKED
);
    mock_pll #(.SCALE(DIVCLK_DIVIDE * CLKOUT0_DIVIDE_F / CLKFBOUT_MULT_F)) pll (CLKIN1, CLKOUT0, , LOCKED);
    assign CLKFBOUT = 1'b0;
endmodule

module BUFG (input wire I, output wire O);
    assign O = I;
endmodule

module cyclonev_clkena #(parameter clock_type = "", ena_register_mode = "") (
    input wire inclk, ena,
    output wire enaout, outclk
);
    assign {enaout, outclk} = {ena, inclk & ena};
endmodule

module altera_pll #(
    parameter fractional_vco_multiplier = "", reference_clock_frequency = "", operation_mode = "",
    number_of_clocks = 1, parameter [8*16-1:0] output_clock_frequency0 = "", parameter phase_shift0 = "",
    duty_cycle0 = 50, pll_type = "", pll_subtype = ""
) (
    input wire refclk, rst, fbclk,
    output wire outclk, locked
);
    // The rate is text, with six decimals.
    function integer hertz(input [8*16-1:0] text);
        integer n;
        begin
            hertz = 0;
            for (n = 15; n >= 0; n = n - 1)
                if (text[8*n +: 8] >= "0" && text[8*n +: 8] <= "9") hertz = 10 * hertz + {28'd0, text[8*n +: 4]};
        end
    endfunction
    mock_pll #(.MHZ(hertz(output_clock_frequency0) / 1.0e6)) pll (refclk, outclk, , locked);
endmodule

`timescale 1ns / 1ps
