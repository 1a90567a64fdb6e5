// A FIFO neither loses, repeats nor reorders: under any inputs it matches a plain queue.
// Define FIFO as its module, and set DEPTH and WIDTH.

module proof #(parameter DEPTH = 1, WIDTH = 2) (
    input wire clk, any_reset, in_valid, out_ready,
    input wire [WIDTH-1:0] in_data
);
    reg started = 0;
    wire reset = any_reset | ~started;
    wire in_ready, out_valid;
    wire [WIDTH-1:0] out_data;
    `FIFO fifo (
        .clk(clk), .reset(reset), .in_valid(in_valid), .in_data(in_data), .in_ready(in_ready),
        .out_valid(out_valid), .out_data(out_data), .out_ready(out_ready)
    );

    // The oldest token is in the low bits.
    reg [WIDTH*(DEPTH+1)-1:0] queue = 0;
    reg [3:0] count = 0;
    wire pushes = in_valid & in_ready, pops = out_valid & out_ready;
    wire [WIDTH*(DEPTH+1)-1:0] pushed = pushes ? queue | (in_data << WIDTH * count) : queue;
    always @(posedge clk) begin
        started <= 1;
        queue <= reset ? 0 : pops ? pushed >> WIDTH : pushed;
        count <= reset ? 0 : count + pushes - pops;
    end

    always @* if (started) begin
        assert (count <= DEPTH);
        assert (out_valid == (count != 0));
        assert (!out_valid || out_data == queue[WIDTH-1:0]);
        assert (in_ready || count == DEPTH);
    end
endmodule
