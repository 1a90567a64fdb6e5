/* Stands in for /dev/uio7, its sysfs folder and an f32 core behind them, by the linker's --wrap. It holds a
 * program to the rules of the kernel's UIO HOWTO. The environment's FAULT may be `absent`, `other`, `stuck`,
 * `refusing` or `unwritable`. With a SIGNAL too, the program gets the signal of that number while it waits. */

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mandelpipe.h"

#define FILE_NUMBER 77
#define FRAME_ADDRESS 0x10000000u
/* The registers don't begin with their page. */
#define OFFSET 0x400u
#define WORD(name) page[(OFFSET + MANDELPIPE_##name) / 4]

static uint32_t page[2048];
static mandelpipe_dwell_t frame[1 << 15];
/* As an earlier program left it. */
static int is_masked = 1, has_event;

static int has(const char *fault) { return getenv("FAULT") && strcmp(getenv("FAULT"), fault) == 0; }

static float real(uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void draw(void) {
    for (uint32_t y = 0; y < WORD(HEIGHT); y++) {
        for (uint32_t x = 0; x < WORD(WIDTH); x++) {
            const float c_re = real(WORD(ANCHOR_RE)) + (float)(int32_t)(x + WORD(OFFSET_X)) * real(WORD(STEP_RE));
            const float c_im = real(WORD(ANCHOR_IM)) + (float)(int32_t)(y + WORD(OFFSET_Y)) * real(WORD(STEP_IM));
            mandelpipe_dwell_t dwell = 0;
            for (float re = c_re, im = c_im; dwell < WORD(MAX_ITER) && re * re + im * im <= real(WORD(LIMIT)); dwell++) {
                const float product = re * im;
                re = re * re - im * im + c_re;
                im = product + product + c_im;
            }
            const size_t index = (WORD(BASE) - FRAME_ADDRESS + y * WORD(STRIDE)) / sizeof dwell + x;
            assert(index < sizeof frame / sizeof dwell);
            frame[index] = dwell;
        }
    }
}

int __wrap_open(const char *path, int flags) {
    assert(strcmp(path, "/dev/uio7") == 0 && flags == O_RDWR);
    if (!has("absent")) {
        WORD(MAGIC) = MANDELPIPE_MAGIC_VALUE, WORD(SHAPE) = MANDELPIPE_SHAPE_VALUE + has("other");
        WORD(NUMBERS) = MANDELPIPE_NUMBERS_VALUE, WORD(BUS) = MANDELPIPE_BUS_VALUE;
        WORD(CONTROL) = MANDELPIPE_CONTROL_IDLE_MASK;
    }
    return FILE_NUMBER;
}

FILE *__real_fopen(const char *path, const char *mode);

FILE *__wrap_fopen(const char *path, const char *mode) {
    static char text[32];
    int map;
    char key[8];
    if (strncmp(path, "/sys/", 5) != 0) return __real_fopen(path, mode);
    assert(sscanf(path, "/sys/class/uio/uio7/maps/map%d/%7s", &map, key) == 2 && (map == 0 || map == 1));
    const size_t values[2][3] = {{0x43C00000, sizeof page, OFFSET}, {FRAME_ADDRESS, sizeof frame, 0}};
    const int which = !strcmp(key, "addr") ? 0 : !strcmp(key, "size") ? 1 : !strcmp(key, "offset") ? 2 : -1;
    assert(which >= 0);
    return fmemopen(text, (size_t)sprintf(text, "0x%016zx\n", values[map][which]), mode);
}

void *__wrap_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset) {
    assert(file == FILE_NUMBER && flags == MAP_SHARED && (offset == 0 || offset == getpagesize()));
    assert(size <= (offset == 0 ? sizeof page : sizeof frame));
    return offset == 0 ? (void *)page : (void *)frame;
}

ssize_t __wrap_write(int file, const void *bytes, size_t count) {
    assert(file == FILE_NUMBER && count == 4);
    if (has("unwritable") && !WORD(ABORT)) {
        errno = EIO;
        return -1;
    }
    is_masked = *(const int32_t *)bytes == 0;
    return 4;
}

/* The core runs while the program waits. A frame whose interrupt can't arrive is the program's fault. */
int __wrap_poll(struct pollfd *files, nfds_t count, int milliseconds) {
    assert(count == 1 && files->fd == FILE_NUMBER && files->events == POLLIN && milliseconds > 0);
    assert(WORD(CONTROL) == MANDELPIPE_CONTROL_START_MASK);
    assert(!is_masked && WORD(GLOBAL_INTERRUPT) && WORD(INTERRUPT_ENABLE) == MANDELPIPE_INTERRUPT_ENABLE_ON_DONE_MASK);
    if (WORD(ABORT)) {
        fputs("aborted\n", stderr);
        WORD(STATUS) = MANDELPIPE_STATUS_ABORTED_MASK;
    } else if (has("stuck")) {
        if (getenv("SIGNAL")) raise(atoi(getenv("SIGNAL")));
        usleep(1000 * (unsigned)milliseconds);
        return 0;
    } else if (has("refusing")) {
        WORD(STATUS) = MANDELPIPE_STATUS_BAD_RESPONSE_MASK;
    } else {
        draw();
    }
    WORD(CONTROL) = MANDELPIPE_CONTROL_IDLE_MASK, WORD(CYCLES) = 1234;
    is_masked = has_event = 1;
    files->revents = POLLIN;
    return 1;
}

ssize_t __wrap_read(int file, void *bytes, size_t count) {
    assert(file == FILE_NUMBER && count == 4 && has_event);
    has_event = 0;
    *(int32_t *)bytes = 1;
    return 4;
}
