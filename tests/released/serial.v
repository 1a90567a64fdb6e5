// Sends each packet in requests.hex to a board top, at 8 clocks a bit, and prints each reply on a line.

`timescale 1ns / 1ps

module serial;
    reg oscillator = 0, to_board = 1;
    wire from_board;
    always #5 oscillator = ~oscillator;
    mandelpipe_board board (.oscillator(oscillator), .button(1'b0), .uart_rx(to_board), .uart_tx(from_board));

    integer requests, n, m;
    reg [7:0] sent, received;
    initial begin
        requests = $fopen("requests.hex", "r");
        #1000;
        while ($fscanf(requests, "%h", sent) == 1) begin
            for (n = 0; n < 10; n = n + 1) #80 to_board = {1'b1, sent, 1'b0} >> n;
            if (sent == 8'hc0) #30000 $display;
        end
        $finish;
    end

    always @(negedge from_board) if ($time > 1000) begin
        #40;
        for (m = 0; m < 8; m = m + 1) #80 received[m] = from_board;
        #80 $write("%h", received);
    end
endmodule
