// Runs the Verilog that the example rust_hdl prints, and prints its 64 x 64 dwells.
module rust_hdl_example;
    reg clock = 0, reset = 1, is_ready = 0;
    wire [31:0] dwell;
    wire is_valid;
    always #5 clock = !clock;

    top fractal (
        .clock(clock),
        .reset(reset),
        .pixels$tdata(dwell),
        .pixels$tkeep(),
        .pixels$tlast(),
        .pixels$tuser(),
        .pixels$tvalid(is_valid),
        .pixels$tready(is_ready)
    );

    integer count = 0;
    always @(posedge clock) begin
        is_ready <= $random;
        if (is_valid && is_ready) begin
            $display("dwell %0d", dwell);
            count = count + 1;
            if (count == 64 * 64) $finish;
        end
    end

    initial #20 reset = 0;
    initial #500_000 $fatal(1, "the frame did not end");
endmodule
