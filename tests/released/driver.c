/* Uses each function, member and constant of the C driver that the manual names, by its type. */
#include "mandelpipe_driver.h"

typedef mandelpipe_device_t device_t;
typedef mandelpipe_view_t view_t;
typedef mandelpipe_error_t result_t;

result_t (*const probe)(const device_t *) = mandelpipe_probe;
void (*const default_view)(view_t *, uint32_t, uint32_t) = mandelpipe_default_view;
result_t (*const set_view)(const device_t *, const view_t *) = mandelpipe_set_view;
result_t (*const set_exact_view)(const device_t *, const view_t *, const mandelpipe_digits_t *) =
    mandelpipe_set_exact_view;
result_t (*const begin)(device_t *) = mandelpipe_begin;
result_t (*const finish)(device_t *, uint32_t) = mandelpipe_finish;
result_t (*const abort_frame)(device_t *, uint32_t) = mandelpipe_abort;
void (*const use_interrupt)(const device_t *, bool) = mandelpipe_use_interrupt;
bool (*const acknowledge)(const device_t *) = mandelpipe_acknowledge;
uint64_t (*const read_cycles)(const device_t *) = mandelpipe_read_cycles;
result_t (*const read_counters)(const device_t *, mandelpipe_counters_t *) = mandelpipe_read_counters;
const char *(*const error_text)(result_t) = mandelpipe_error_text;

const result_t errors[] = {
    MANDELPIPE_ERROR_NO_CORE, MANDELPIPE_ERROR_OTHER_DESIGN, MANDELPIPE_ERROR_BUSY, MANDELPIPE_ERROR_TIMEOUT,
    MANDELPIPE_ERROR_NO_FRAME, MANDELPIPE_ERROR_BAD_RESPONSE, MANDELPIPE_ERROR_ILLEGAL,
    MANDELPIPE_ERROR_ABORTED, MANDELPIPE_ERROR_RESOLUTION, MANDELPIPE_ERROR_MAX_ITER, MANDELPIPE_ERROR_CROP,
    MANDELPIPE_ERROR_SPAN, MANDELPIPE_ERROR_RADIUS, MANDELPIPE_ERROR_JULIA, MANDELPIPE_ERROR_BASE,
    MANDELPIPE_ERROR_STRIDE, MANDELPIPE_ERROR_NOT_FINITE, MANDELPIPE_ERROR_ZERO_STEP,
    MANDELPIPE_ERROR_PRECISION, MANDELPIPE_ERROR_OUT_OF_RANGE, MANDELPIPE_ERROR_ADDRESS,
};
const uint32_t constants[] = {MANDELPIPE_FOREVER, MANDELPIPE_PACKED_STRIDE(640)};

device_t device;
volatile uint32_t **const registers = &device.registers;
void **const context = &device.context;
uint32_t (**const read_hook)(void *, uint32_t) = &device.read;
void (**const write_hook)(void *, uint32_t, uint32_t) = &device.write;
uint32_t (**const now_hook)(void *) = &device.now;
void (**const sleep_hook)(void *, uint32_t) = &device.sleep;
void (**const cache_hooks[])(void *, uint64_t, uint64_t) = {&device.clean, &device.invalidate};

view_t view;
uint32_t *const wholes[] = {&view.width,      &view.height,      &view.crop_x,   &view.crop_y,
                            &view.crop_width, &view.crop_height, &view.max_iter, &view.stride};
double *const reals[] = {&view.center[1], &view.span, &view.corners[3], &view.julia[1], &view.radius};
bool *const switches[] = {&view.has_corners, &view.has_crop, &view.is_julia, &view.inclusive};
uint64_t *const base = &view.base;

mandelpipe_digits_t digits;
const char **const texts[] = {&digits.center[1], &digits.span, &digits.corners[3], &digits.julia[1], &digits.radius};

mandelpipe_counters_t counters;
uint64_t *const counts[] = {&counters.submit.busy, &counters.calculate.starved, &counters.writeback.blocked,
                            &counters.bus.busy};

/* The default view is the same at any shape. */
int main(void) {
    mandelpipe_default_view(&view, 1920, 1080);
    return !(view.center[0] == -0.75 && view.center[1] == 0 && view.span == 3 && view.max_iter == 256 &&
             view.radius == 2 && !view.inclusive && !view.is_julia && !view.has_corners && !view.has_crop);
}
