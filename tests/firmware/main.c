/* Firmware that marks a pixel, runs a frame and reads the pixel again. It exits with that pixel. */

#include "mandelpipe_scene.h"

/* In core.c, where the compiler can't see that they lead to the frame. */
extern volatile uint32_t registers[1024];
void power_up(void);

static mandelpipe_dwell_t frame[MANDELPIPE_SCENE_HEIGHT * MANDELPIPE_SCENE_STRIDE];

int main(void) {
    power_up();
    mandelpipe_load(registers, mandelpipe_scene, MANDELPIPE_SCENE_WRITES);
    frame[0] = 0xFFFF;
    mandelpipe_start(registers, (uintptr_t)frame);
    mandelpipe_wait(registers);
    const mandelpipe_dwell_t pixel = frame[0];
    /* This makes the first store dead, unless something may have read it. */
    frame[0] = 0;
    return pixel & 0xFF;
}
