/* The C driver as a shared library, for tests/python/driver_bench.py to call through ctypes. */

#include "mandelpipe_driver.h"

mandelpipe_device_t device;

void attach(uint32_t (*read)(void *, uint32_t), void (*write)(void *, uint32_t, uint32_t)) {
    device.read = read;
    device.write = write;
}

mandelpipe_error_t set_view(uint32_t width, uint32_t height, uint32_t max_iter) {
    mandelpipe_view_t view;
    mandelpipe_default_view(&view, width, height);
    view.max_iter = max_iter;
    return mandelpipe_set_view(&device, &view);
}
