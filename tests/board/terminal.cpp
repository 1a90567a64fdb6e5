// Runs a Verilated board top with its UART on a pseudo-terminal, until standard input closes.
//   terminal CLOCKS_PER_BIT BUTTON_LEVEL DAMAGE_ONE_IN
// It prints the terminal's name. With DAMAGE_ONE_IN above 0, that share of the bytes in each
// direction is changed, lost or doubled. A letter on standard input is a command:
//   h  holds the button down for good
//   c  prints the bytes that have gone to the board and come from it, and the clocks from the first to the last

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>

#include "Vmandelpipe_board.h"

static std::mt19937 noise(1);
static unsigned damage_one_in;

static void pass_on(unsigned char byte, std::deque<unsigned char> &to) {
    const bool is_hit = damage_one_in > 0 && noise() % damage_one_in == 0;
    const int kind = is_hit ? noise() % 3 : -1;
    if (kind == 0) byte ^= 1 << noise() % 8;
    if (kind != 1) to.push_back(byte);
    if (kind == 2) to.push_back(byte);
}

int main(int, char **argv) {
    const double clocks_per_bit = atof(argv[1]);
    damage_one_in = atoi(argv[3]);
    // Registers start at random values, so the reset has to do its work.
    Verilated::randReset(2);
    Verilated::randSeed(1);
    Vmandelpipe_board board;
    board.button = atoi(argv[2]);
    board.uart_rx = 1;
    board.oscillator = 0;
    board.eval();

    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || grantpt(terminal) || unlockpt(terminal)) return 1;
    // Held open and raw, so that nothing is echoed between one user and the next.
    const int other_end = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    termios settings;
    tcgetattr(other_end, &settings);
    cfmakeraw(&settings);
    tcsetattr(other_end, TCSANOW, &settings);
    fcntl(terminal, F_SETFL, O_NONBLOCK);

    std::deque<unsigned char> to_board, to_host;
    long sending = -1, receiving = -1;
    unsigned received = 0;
    long bytes_in = 0, bytes_out = 0, first_clock = 0, last_clock = 0;
    for (long clock = 0;; clock++) {
        if (clock == 1024) {
            printf("port %s\n", ptsname(terminal));
            fflush(stdout);
        }
        if (clock % 512 == 0) {
            pollfd input = {0, POLLIN, 0};
            char command = 0;
            if (poll(&input, 1, 0) > 0 && read(0, &command, 1) != 1) return 0;
            if (command == 'h') board.button = !atoi(argv[2]);
            if (command == 'c') {
                printf("%ld %ld %ld\n", bytes_in, bytes_out, last_clock - first_clock);
                fflush(stdout);
                bytes_in = bytes_out = 0;
            }
            unsigned char byte;
            while (read(terminal, &byte, 1) == 1) pass_on(byte, to_board);
            while (!to_host.empty() && write(terminal, &to_host.front(), 1) == 1) to_host.pop_front();
        }

        if (sending < 0 && !to_board.empty()) {
            sending = 0;
            if (bytes_in++ == 0) first_clock = last_clock = clock;
        }
        if (sending >= 0) {
            const int bit = sending++ / clocks_per_bit;
            board.uart_rx = (0x600 | to_board.front() << 1) >> bit & 1;
            if (bit == 10) sending = -1, to_board.pop_front();
        }
        board.oscillator = 1;
        board.eval();
        board.oscillator = 0;
        board.eval();

        if (receiving < 0 && !board.uart_tx && clock >= 1024) receiving = 0, received = 0;
        if (receiving >= 0) {
            // A bit is sampled on the clock that passes its middle.
            const int before = receiving / clocks_per_bit + 0.5, after = ++receiving / clocks_per_bit + 0.5;
            if (after > before) received |= board.uart_tx << before;
            if (after == 10) {
                if (received >> 9) pass_on(received >> 1, to_host);
                receiving = -1, last_clock = clock, bytes_out++;
            }
        }
    }
}
