// Whatever software and memory do, an AXI output that is offered holds steady until it is taken.
// For a 32-bit bus with 16 address bits.
//
// Between frames the memory port is held in reset, so its outputs are proved steady until a frame
// ends. drain.v shows that nothing is on offer by then.

module holds #(parameter WIDTH = 1) (input wire clk, active, valid, ready, input wire [WIDTH-1:0] payload);
    reg waiting = 0;
    reg [WIDTH-1:0] offered = 0;
    always @(posedge clk) begin
        waiting <= active & valid & ~ready;
        offered <= payload;
    end
    always @* assert (!waiting || (valid && payload == offered));
endmodule

// What the induction needs to know of a pipe.
module queue #(parameter BITS = 1) (
    input wire active, not_empty, not_full, input wire [BITS:0] fill, input wire [BITS-1:0] read_addr, write_addr
);
    always @* if (active) begin
        assert (fill <= 1 << BITS && not_full == (fill != 1 << BITS) && not_empty == (fill != 0));
        assert (write_addr == read_addr + fill[BITS-1:0]);
    end
endmodule

module proof (
    input wire clk, any_reset,
    input wire s_awvalid, s_wvalid, s_bready, s_arvalid, s_rready,
    input wire [11:0] s_awaddr, s_araddr,
    input wire [31:0] s_wdata,
    input wire [3:0] s_wstrb,
    input wire awready, wready, bvalid,
    input wire [1:0] bresp
);
    reg started = 0;
    always @(posedge clk) started <= 1;
    wire aresetn = started & ~any_reset;
    wire s_bvalid, s_rvalid, awvalid, wvalid, wlast;
    wire [1:0] s_bresp, s_rresp;
    wire [31:0] s_rdata, wdata;
    wire [15:0] awaddr;
    wire [7:0] awlen;
    wire [3:0] wstrb;
    mandelpipe core (
        .aclk(clk), .aresetn(aresetn),
        .s_axi_awaddr(s_awaddr), .s_axi_awvalid(s_awvalid), .s_axi_wdata(s_wdata), .s_axi_wstrb(s_wstrb),
        .s_axi_wvalid(s_wvalid), .s_axi_bresp(s_bresp), .s_axi_bvalid(s_bvalid), .s_axi_bready(s_bready),
        .s_axi_araddr(s_araddr), .s_axi_arvalid(s_arvalid),
        .s_axi_rdata(s_rdata), .s_axi_rresp(s_rresp), .s_axi_rvalid(s_rvalid), .s_axi_rready(s_rready),
        .m_axi_awaddr(awaddr), .m_axi_awlen(awlen), .m_axi_awvalid(awvalid), .m_axi_awready(awready),
        .m_axi_wdata(wdata), .m_axi_wstrb(wstrb), .m_axi_wlast(wlast), .m_axi_wvalid(wvalid),
        .m_axi_wready(wready), .m_axi_bresp(bresp), .m_axi_bvalid(bvalid)
    );

    // Flattening joins these to the core's wires of the same names.
    (* hierconn *) wire \core.control_idle , \core.arbiter.addresses.fill_not_full , \core.arbiter.beats.fill_not_full ;
    (* hierconn *) wire [5:0] \core.arbiter.addresses.fill ;
    (* hierconn *) wire [4:0] \core.arbiter.addresses.read_addr , \core.arbiter.addresses.write_addr ;
    (* hierconn *) wire [3:0] \core.arbiter.beats.fill ;
    (* hierconn *) wire [2:0] \core.arbiter.beats.read_addr , \core.arbiter.beats.write_addr ;
    queue #(5) addresses (
        started, awvalid, \core.arbiter.addresses.fill_not_full , \core.arbiter.addresses.fill ,
        \core.arbiter.addresses.read_addr , \core.arbiter.addresses.write_addr
    );
    queue #(3) beats (
        started, wvalid, \core.arbiter.beats.fill_not_full , \core.arbiter.beats.fill ,
        \core.arbiter.beats.read_addr , \core.arbiter.beats.write_addr
    );

    wire running = aresetn & ~\core.control_idle ;
    holds #(2) response (clk, aresetn, s_bvalid, s_bready, s_bresp);
    holds #(34) read (clk, aresetn, s_rvalid, s_rready, {s_rresp, s_rdata});
    holds #(24) address (clk, running, awvalid, awready, {awlen, awaddr});
    holds #(37) data (clk, running, wvalid, wready, {wlast, wstrb, wdata});
endmodule
