    // ---- A DRAM behind its controller, as `mandelpipe simulate --memory` models it ----
    //
    // The controller takes a batch at a time: a beat, or those beats of a burst that share a word.
    // Times are in its own clocks since the frame's first batch, except for dram_origin and dram_left_at.

    localparam DRAM_BUFFERED = {{ buffered }};
    localparam [63:0] CLOSED = ~64'd0, FOREIGN = ~64'd1;

    reg has_dram = 0, dram_has_origin, dram_moves;
{% for name in names %}
    reg [63:0] dram_{{ name }};
{% endfor %}
    reg [63:0] dram_origin, dram_command_at, dram_write_at, refresh_due, others_due;
    reg [63:0] dram_arrival, dram_row, dram_command, dram_first, dram_wanted, dram_free, dram_turn;
    reg [63:0] dram_left_at [0:DRAM_BUFFERED-1], open_row [0:63], closable_at [0:63];
    reg [5:0] dram_bank, last_bank, bank_mask;
    integer dram_oldest, each;

    function [63:0] later(input [63:0] one, input [63:0] other);
        later = one > other ? one : other;
    endfunction

    function [63:0] scaled(input [63:0] clocks, input [63:0] ratio);
        reg [127:0] product;
        begin
            product = {64'd0, clocks} * {64'd0, ratio} + 128'hffffffff;
            scaled = product[95:32];
        end
    endfunction

    // Sets one timing parameter. Setting the last one resets the model.
    task set_dram(input [63:0] number, input [63:0] to);
        begin
            case (number)
{% for name in names %}
                {{ loop.index0 }}: dram_{{ name }} = to;
{% endfor %}
                default: fault("script.txt has an unknown number of the DRAM");
            endcase
            if (number == {{ names | length - 1 }}) begin
                {dram_has_origin, dram_command_at, dram_write_at, last_bank, dram_oldest} = 0;
                for (each = 0; each < DRAM_BUFFERED; each = each + 1) dram_left_at[each] = 0;
                for (each = 0; each < 64; each = each + 1) {open_row[each], closable_at[each]} = {CLOSED, 64'd0};
                {refresh_due, others_due} = {dram_refresh_period >> 1, dram_others_period >> 1};
                bank_mask = ~(6'h3f << dram_bank_bits);
                has_dram = 1;
            end
        end
    endtask

    // Gives a refresh, or the other masters, their turns from `free` until a write is wanted. What is left of
    // them by then delays it.
    task take_turns(inout [63:0] due, input [63:0] every, input [63:0] length, input [63:0] free);
        begin
            dram_free = free;
            while (due <= later(dram_wanted, dram_free)) begin
                if (due >= dram_free && dram_wanted > due) due = due + (dram_wanted - due) / every * every;
                dram_free = later(dram_free, due) + length;
                due = due + every;
            end
            dram_first = dram_first + later(dram_wanted, dram_free) - dram_wanted;
        end
    endtask

    // The beat at `address` ends a batch. Gives the clock on which that is written.
    task write_dram(output [63:0] written);
        begin
            if (!dram_has_origin) {dram_has_origin, dram_origin} = {1'b1, now};
            dram_arrival = scaled(now - dram_origin, dram_ratio);
            dram_row = address >> dram_column_bits;
            dram_bank = dram_row[5:0] & bank_mask;
            dram_row = dram_row >> dram_bank_bits;

            // A port's commands wait at one bank at a time.
            dram_moves = dram_bank != last_bank;
            dram_command = later(later(dram_command_at, dram_arrival + 1), dram_moves ? dram_write_at : 0);
            dram_first = later(dram_write_at, dram_command + 2) + {63'd0, dram_moves};

            {dram_wanted, dram_turn} = {dram_first, others_due};
            take_turns(others_due, dram_others_period, dram_others_length, dram_write_at);
            if (refresh_due <= dram_wanted) begin
                take_turns(refresh_due, dram_refresh_period, dram_refresh_length, closable_at[last_bank]);
                dram_wanted = dram_first;
                take_turns(others_due, dram_others_period, dram_others_length, dram_wanted);
                for (each = 0; each < 64; each = each + 1) open_row[each] = CLOSED;
            end
            if (others_due != dram_turn) begin
                dram_turn = others_due / dram_others_period;
                open_row[dram_turn[5:0] & bank_mask] = FOREIGN;
            end

            if (open_row[dram_bank] != dram_row) begin
                dram_first = dram_first + 1;
                if (open_row[dram_bank] != CLOSED) dram_first = later(dram_first, closable_at[dram_bank]) + dram_closing;
                {open_row[dram_bank], closable_at[dram_bank]} = {dram_row, dram_first + dram_least_open};
                dram_first = dram_first + dram_opening + (dram_moves ? dram_handover : 0);
            end

            dram_command_at = later(dram_command + dram_lead, dram_first) - dram_lead + dram_words + dram_split;
            {last_bank, dram_write_at} = {dram_bank, dram_first + dram_words};
            closable_at[dram_bank] = later(closable_at[dram_bank], dram_write_at + dram_recovery);
            written = now + scaled(dram_write_at + dram_data_delay - dram_arrival, dram_inverse);
            dram_left_at[dram_oldest] = written;
            dram_oldest = (dram_oldest + 1) % dram_buffered[31:0];
            free_at <= {dram_left_at[dram_oldest], 16'd0};
        end
    endtask
