// Once the arbiter says that a frame has finished, it offers nothing and awaits nothing.
// For one unit, 2-beat bursts and a 32-bit bus with 16 address bits. The proof is by induction, so
// the assertions also say where every granted burst is.
//
// It takes two things on trust: the memory answers a burst only after it has taken it, and a unit
// offers no burst after the frame's last row.

// A count with its two flags.
module level #(parameter CAPACITY = 1) (input wire active, input wire [5:0] count, input wire not_full, not_empty);
    always @* assert (!active || (count <= CAPACITY && not_full == (count != CAPACITY) && not_empty == (count != 0)));
endmodule

module proof (
    input wire clk, any_reset, asks_to_halt, offers, beat, awready, wready, answers,
    input wire [15:0] burst,
    input wire [16:0] rows
);
    reg started = 0, halt = 0, spent = 0;
    reg [7:0] addresses = 0, bursts = 0;
    wire reset = any_reset | ~started;
    wire awvalid, wvalid, wlast, finished;
    wire bvalid = answers && addresses != 0 && bursts != 0;

    // Flattening joins these to the arbiter's wires of the same names.
    (* hierconn *) wire [5:0] \a.outstanding , \a.addresses.fill , \a.orders.fill ;
    (* hierconn *) wire [3:0] \a.in_flight , \a.beats.fill ;
    (* hierconn *) wire [2:0] \a.beats.read_addr , \a.beats.write_addr ;
    (* hierconn *) wire [2:0] \a.beats.memory[0] , \a.beats.memory[1] , \a.beats.memory[2] , \a.beats.memory[3] ,
        \a.beats.memory[4] , \a.beats.memory[5] , \a.beats.memory[6] , \a.beats.memory[7] ;
    (* hierconn *) wire \a.fetched_is_last_d1 ;
    (* hierconn *) wire \a.granted , \a.queued_d1 , \a.queued_d2 , \a.owned , \a.moved_d1 , \a.all_granted ,
        \a.outstanding_not_full , \a.outstanding_not_empty , \a.in_flight_not_full ,
        \a.addresses.fill_not_full , \a.orders.fill_not_full , \a.orders.fill_not_empty , \a.beats.fill_not_full ;

    always @(posedge clk) begin
        started <= 1;
        halt <= ~reset & (halt | asks_to_halt);
        spent <= ~reset & (spent | \a.all_granted );
        addresses <= reset ? 0 : addresses + (awvalid & awready) - bvalid;
        bursts <= reset ? 0 : bursts + (wvalid & wready & wlast) - bvalid;
    end
    mandelpipe_arbiter a (
        .clk(clk), .reset(reset), .halt(halt), .rows(rows), .finished(finished), .last_strobe(4'hf),
        .burst0_valid(offers & ~spent & ~\a.all_granted ), .burst0_ends_row(burst[15]), .burst0_length(burst[14]),
        .burst0_last_address(burst[13:0]), .beat0_dwells(beat),
        .m_axi_awvalid(awvalid), .m_axi_awready(awready), .m_axi_wlast(wlast), .m_axi_wvalid(wvalid),
        .m_axi_wready(wready), .m_axi_bvalid(bvalid), .m_axi_bresp(2'd0)
    );

    level #(32) l1 (started, \a.outstanding , \a.outstanding_not_full , \a.outstanding_not_empty );
    level #(32) l2 (started, \a.addresses.fill , \a.addresses.fill_not_full , awvalid);
    level #(32) l3 (started, \a.orders.fill , \a.orders.fill_not_full , \a.orders.fill_not_empty );
    level #(8) l4 (started, {2'd0, \a.in_flight }, \a.in_flight_not_full , \a.in_flight != 0);
    level #(8) l5 (started, {2'd0, \a.beats.fill }, \a.beats.fill_not_full , wvalid);

    // The beats that wait for the W channel, from the oldest, and whether each ends its burst.
    wire [7:0] stored = {
        \a.beats.memory[7] [2], \a.beats.memory[6] [2], \a.beats.memory[5] [2], \a.beats.memory[4] [2],
        \a.beats.memory[3] [2], \a.beats.memory[2] [2], \a.beats.memory[1] [2], \a.beats.memory[0] [2]
    };
    wire [7:0] ends = {stored, stored} >> \a.beats.read_addr & ~(16'hffff << \a.beats.fill );
    wire [7:0] ending = ends[0] + ends[1] + ends[2] + ends[3] + ends[4] + ends[5] + ends[6] + ends[7];
    wire [7:0] queued = \a.queued_d1 + \a.queued_d2 ;
    wire is_moving_last = \a.moved_d1 & \a.fetched_is_last_d1 ;
    wire is_moving_more = \a.moved_d1 & ~\a.fetched_is_last_d1 ;
    wire newest_ends = stored[\a.beats.write_addr - 3'd1];

    always @* if (started) begin
        assert (\a.outstanding + \a.granted <= 32);
        assert (\a.outstanding == 0 + queued + \a.addresses.fill + addresses);
        assert (\a.outstanding == 0 + queued + \a.orders.fill + \a.owned + is_moving_last + ending + bursts);
        assert (\a.in_flight == 0 + \a.moved_d1 + \a.beats.fill );
        assert (\a.beats.write_addr == \a.beats.read_addr + \a.beats.fill [2:0]);
        assert (\a.owned || !(is_moving_more || (!\a.moved_d1 && wvalid && !newest_ends)));
        assert (!finished || ((halt || spent) && !\a.granted && \a.outstanding == 0));

        assert (!finished || !(awvalid || wvalid || addresses != 0 || bursts != 0));
    end
endmodule
