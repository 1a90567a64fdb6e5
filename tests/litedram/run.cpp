// Runs one frame on a core behind LiteDRAM, and prints its CYCLES.
//
// Usage: run BYTES FILE, with the register writes on standard input as pairs of decimal numbers.
// The DRAM's first BYTES bytes are then read back through LiteDRAM, into FILE.

#include <cstdio>
#include <cstdlib>

#include "Vrig.h"

static Vrig *rig;

static void tick() {
    static unsigned long clocks;
    if (++clocks > 100000000) {
        std::fputs("the rig hangs\n", stderr);
        std::exit(1);
    }
    rig->sys_clk = 1;
    rig->eval();
    rig->sys_clk = 0;
    rig->eval();
}

static void send(CData &valid, const CData &ready, IData &payload, unsigned value) {
    valid = 1;
    payload = value;
    for (rig->eval(); !ready;) tick();
    tick();
    valid = 0;
    rig->eval();
}

static void write_register(unsigned address, unsigned value) {
    send(rig->aw_valid, rig->aw_ready, rig->aw_payload, address);
    send(rig->w_valid, rig->w_ready, rig->w_payload, value);
}

static unsigned read_register(unsigned address) {
    send(rig->ar_valid, rig->ar_ready, rig->ar_payload, address);
    while (!rig->r_valid) tick();
    const unsigned value = rig->r_data;
    tick();
    return value;
}

int main(int, char **arguments) {
    enum { CONTROL = 0, GLOBAL_INTERRUPT = 4, INTERRUPT_ENABLE = 8, STATUS = 0xc4, CYCLES = 0xc8 };
    rig = new Vrig;
    rig->sys_rst = 1;
    for (int n = 0; n < 4; n++) tick();
    rig->sys_rst = 0;
    for (unsigned address, value; std::scanf("%u %u", &address, &value) == 2;) write_register(address, value);
    write_register(GLOBAL_INTERRUPT, 1);
    write_register(INTERRUPT_ENABLE, 1);
    write_register(CONTROL, 1);
    while (!rig->irq_high) tick();
    std::printf("%u\n", read_register(CYCLES));

    std::FILE *file = std::fopen(arguments[2], "wb");
    const unsigned word_bytes = sizeof rig->fetched_data, words = std::atoi(arguments[1]) / word_bytes + 1;
    rig->fetch_payload = 0;
    for (unsigned fetched = 0; fetched < words;) {
        rig->fetch_valid = rig->fetch_payload < words;
        rig->eval();
        const bool is_taken = rig->fetch_valid && rig->fetch_ready;
        if (rig->fetched_valid) fetched += std::fwrite(&rig->fetched_data, word_bytes, 1, file);
        tick();
        rig->fetch_payload += is_taken;
    }
    return std::fclose(file) != 0 || read_register(STATUS) != 0;
}
