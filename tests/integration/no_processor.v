// A design with no processor, made of a folder's two templates. NAME stands for the core's name.
//
// It checks the starter's ports over two frames, and prints the second frame's dwells. A memory refuses the first frame.
// Define STREAM for a stream port, and the scene's WIDTH, HEIGHT, BASE and STRIDE, BUS_BYTES and DWELL_BYTES.
`timescale 1ns / 1ps
`default_nettype none

module no_processor;
    reg aclk = 0, aresetn = 0, restart = 0, refuses = 1;
    always #5 aclk = !aclk;

    `include "NAME_instance.vh"
    `include "NAME_starter_instance.vh"
    assign NAME_restart = restart;

    reg [7:0] frame[0:`HEIGHT * `STRIDE - 1];
    integer place = 0, beats = 0, lane;

`ifdef STREAM
    localparam CAN_FAIL = 1'b0;
    reg is_ready = 0;
    assign NAME_m_axis_tready = is_ready;
    always @(posedge aclk) begin
        is_ready <= $random;
        if (NAME_m_axis_tvalid && is_ready) begin
            if (NAME_m_axis_tuser) place = 0;
            for (lane = 0; lane < `BUS_BYTES; lane = lane + 1)
                if (NAME_m_axis_tkeep[lane]) frame[place+lane] = NAME_m_axis_tdata[8*lane+:8];
            place = NAME_m_axis_tlast ? (place / `STRIDE + 1) * `STRIDE : place + `BUS_BYTES;
            beats = beats + 1;
        end
    end
`else
    localparam CAN_FAIL = 1'b1;
    reg has_address = 0, responds = 0;
    assign NAME_m_axi_awready = !has_address && !responds;
    assign NAME_m_axi_wready = has_address;
    assign {NAME_m_axi_bvalid, NAME_m_axi_bid, NAME_m_axi_bresp} = {responds, 1'b0, refuses, 1'b0};
    assign {NAME_m_axi_arready, NAME_m_axi_rvalid, NAME_m_axi_rid, NAME_m_axi_rlast} = 0;
    assign {NAME_m_axi_rdata, NAME_m_axi_rresp} = 0;
    always @(posedge aclk) begin
        if (NAME_m_axi_bready) responds <= 0;
        if (NAME_m_axi_awvalid && NAME_m_axi_awready) begin
            has_address <= 1;
            place = NAME_m_axi_awaddr - `BASE;
        end
        if (NAME_m_axi_wvalid && has_address) begin
            for (lane = 0; lane < `BUS_BYTES; lane = lane + 1)
                if (NAME_m_axi_wstrb[lane]) frame[place+lane] = NAME_m_axi_wdata[8*lane+:8];
            place = place + `BUS_BYTES;
            beats = beats + 1;
            if (NAME_m_axi_wlast) {has_address, responds} <= 2'b01;
        end
    end
`endif

    task finish_frame(input has_error);
        begin
            while (NAME_done !== 1'b1) @(negedge aclk);
            if (NAME_error !== has_error) $fatal(1, "error is %b", NAME_error);
            beats = 0;
            repeat (500) @(negedge aclk) if (NAME_done !== 1'b1 || beats != 0) $fatal(1, "it ran on after done");
        end
    endtask

    integer x, y, n;
    reg [31:0] dwell;
    initial begin
        @(negedge aclk) aresetn = 1;
        // The starter must ignore a request that comes among its writes, or during the frame.
        restart = 1;
        while (beats == 0) @(negedge aclk);
        restart = 0;
        finish_frame(CAN_FAIL);

        for (n = 0; n < `HEIGHT * `STRIDE; n = n + 1) frame[n] = 8'hxx;
        {restart, refuses} = 2'b10;
        @(negedge aclk) restart = 0;
        finish_frame(1'b0);

        for (y = 0; y < `HEIGHT; y = y + 1)
            for (x = 0; x < `WIDTH; x = x + 1) begin
                dwell = 0;
                for (n = 0; n < `DWELL_BYTES; n = n + 1) dwell[8*n+:8] = frame[y*`STRIDE+x*`DWELL_BYTES+n];
                $display("dwell %0d", dwell);
            end
        $finish;
    end

    initial #1_500_000 $fatal(1, "the frames did not end");
endmodule
