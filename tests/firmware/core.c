/* A thread that stands in for the core. On START it writes MAX_ITER to the first pixel, if that holds
 * the firmware's mark by then. */

#include <pthread.h>

#include "mandelpipe.h"

volatile uint32_t registers[1024];

static void *run(void *nothing) {
    while ((registers[MANDELPIPE_CONTROL / 4] & MANDELPIPE_CONTROL_START_MASK) == 0) {
    }
    __sync_synchronize();
    const uint64_t base = (uint64_t)registers[MANDELPIPE_BASE / 4 + 1] << 32 | registers[MANDELPIPE_BASE / 4];
    volatile mandelpipe_dwell_t *pixel = (volatile mandelpipe_dwell_t *)(uintptr_t)base;
    *pixel = *pixel == 0xFFFF ? (mandelpipe_dwell_t)registers[MANDELPIPE_MAX_ITER / 4] : 2;
    __sync_synchronize();
    registers[MANDELPIPE_CONTROL / 4] = MANDELPIPE_CONTROL_IDLE_MASK;
    return nothing;
}

void power_up(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
}
