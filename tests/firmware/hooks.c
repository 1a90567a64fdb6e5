/* The driver's hooks and time limits, against a core that is a few words of memory. It prints a line for each
 * case: what the hooks saw, and then the error's text. */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "mandelpipe_driver.h"

static uint32_t words[1024], clock, sleeps_left;
#define WORD(name) words[MANDELPIPE_##name / 4]

static uint32_t load(void *context, uint32_t offset) { return ((uint32_t *)context)[offset / 4]; }

static void store(void *context, uint32_t offset, uint32_t value) {
    if (offset == MANDELPIPE_CONTROL) printf("start, ");
    ((uint32_t *)context)[offset / 4] = value;
}

static uint32_t now(void *context) { return clock; }

/* It takes 40 ticks, and the frame ends during the last one that is left. */
static void doze(void *context, uint32_t limit) {
    printf("sleep %" PRIu32 ", ", limit);
    clock += 40;
    if (--sleeps_left == 0) WORD(CONTROL) = MANDELPIPE_CONTROL_IDLE_MASK, WORD(CYCLES) = 1;
}

static void clean(void *context, uint64_t base, uint64_t bytes) {
    printf("clean %" PRIx64 "+%" PRIu64 ", ", base, bytes);
}

static void invalidate(void *context, uint64_t base, uint64_t bytes) {
    printf("invalidate %" PRIx64 "+%" PRIu64 ", ", base, bytes);
}

static void tell(const char *what, mandelpipe_error_t error) { printf("%s: %s\n", what, mandelpipe_error_text(error)); }

static void without_hooks(void) {
    mandelpipe_device_t device = {.registers = words};
    tell("zeros", mandelpipe_probe(&device));
    tell("begin", mandelpipe_begin(&device));
    tell("finish", mandelpipe_finish(&device, 1000));
    tell("abort", mandelpipe_abort(&device, 1000));
    memset(words, 0xFF, sizeof words);
    tell("ones", mandelpipe_probe(&device));
    tell("finish", mandelpipe_finish(&device, 1000));
    tell("abort", mandelpipe_abort(&device, 1000));

    memset(words, 0, sizeof words);
    WORD(MAGIC) = MANDELPIPE_MAGIC_VALUE, WORD(SHAPE) = MANDELPIPE_SHAPE_VALUE;
    WORD(NUMBERS) = MANDELPIPE_NUMBERS_VALUE, WORD(BUS) = MANDELPIPE_BUS_VALUE;
    tell("this design", mandelpipe_probe(&device));
    for (uint32_t *word = &WORD(SHAPE); word <= &WORD(BUS); word++) {
        *word ^= 1;
        tell("a bit off", mandelpipe_probe(&device));
        *word ^= 1;
    }
}

static void with_hooks(void) {
    mandelpipe_device_t device = {.context = words, .read = load, .write = store, .now = now, .sleep = doze,
                                  .clean = clean, .invalidate = invalidate};
    mandelpipe_view_t view;
    mandelpipe_default_view(&view, 5, 3);
    view.base = 0x500000040, view.stride = 64;
    mandelpipe_set_view(&device, &view);
    WORD(CONTROL) = MANDELPIPE_CONTROL_IDLE_MASK;
    tell("begin", mandelpipe_begin(&device));
    view.base = 0x80, view.height = 1;
    tell("the next view", mandelpipe_set_view(&device, &view));

    clock = UINT32_MAX - 50, sleeps_left = 4;
    tell("a look", mandelpipe_finish(&device, 0));
    tell("as the clock wraps", mandelpipe_finish(&device, 100));
    tell("just in time", mandelpipe_finish(&device, 1));
    tell("again", mandelpipe_finish(&device, 0));

    mandelpipe_begin(&device);
    sleeps_left = 2;
    tell("forever", mandelpipe_finish(&device, MANDELPIPE_FOREVER));
}

int main(void) {
    without_hooks();
    with_hooks();
    return 0;
}
