// Compiled into a Verilator build that measures toggle coverage.
//
// Verilator counts every change of every bit, which makes a run of the core 27 times as slow. Only whether a
// bit ever rose and ever fell is wanted, so these take the place of its counting functions, and look no more
// at a bit that has done both. Instances that share code share that memory, and one of them gets the count.
// A Verilator without such functions is left as it is.

#include "verilated.h"
#include "verilated_cov.h"

struct MandelpipeToggles {
    QData both, rose, fell;
};

// Each bit has two counters, the one for a fall first.
__attribute__((noinline, cold)) static inline void mandelpipe_count(MandelpipeToggles& seen, uint32_t* counters,
                                                                    int bits, QData now, QData before) {
    for (int bit = 0; bit < bits && bit < 64; ++bit)
        if ((now ^ before) >> bit & 1) counters[2 * bit + (now >> bit & 1)] = 1;
    seen.rose |= now & ~before;
    seen.fell |= before & ~now;
    seen.both = seen.rose & seen.fell;
}

#define MANDELPIPE_WATCH(seen, counters, bits, now, before) \
    if (VL_UNLIKELY(((now) ^ (before)) & ~(seen).both)) mandelpipe_count(seen, counters, bits, now, before)

#define VL_COV_TOGGLE_CHG_ST_I(bits, counters, now, before) \
    do { \
        static MandelpipeToggles seen; \
        MANDELPIPE_WATCH(seen, counters, bits, now, before); \
    } while (false)

#define VL_COV_TOGGLE_CHG_ST_Q VL_COV_TOGGLE_CHG_ST_I

#define VL_COV_TOGGLE_CHG_ST_W(bits, counters, now, before) \
    do { \
        static MandelpipeToggles seen[VL_WORDS_I(bits)]; \
        for (int word = 0; word < VL_WORDS_I(bits); ++word) \
            MANDELPIPE_WATCH(seen[word], (counters) + 64 * word, (bits) - 32 * word, (now)[word], (before)[word]); \
    } while (false)
