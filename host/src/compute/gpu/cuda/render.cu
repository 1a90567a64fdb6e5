// The kernel that computes every pixel.

// A warp takes this many rounds before its idle threads get new pixels.
const int ROUNDS_AT_ONCE = 4;
const unsigned WHOLE_WARP = ~0u;

// Computes the pixels of all the launch's blocks. A thread whose pixel is done takes the next one that no thread has
// had, so a warp stays full where neighbouring dwells differ. `taken` counts those pixels, from 0.
__device__ inline void compute_from_queue(const Scene& scene, Dwell* frame, int rows, Block first, unsigned* taken) {
    const int left = first.x * STRIP, top = first.y * rows;
    const unsigned width = min(int(gridDim.x) * STRIP, scene.width - left);
    const unsigned pixels = width * min(int(gridDim.y) * rows, scene.height - top);
    Orbit orbit;
    Dwell* pixel = nullptr;
    bool has_work = true;
    // The vote also brings the warp's threads together again.
    while (__any_sync(WHOLE_WARP, has_work)) {
        if (has_work && !pixel) {
            const unsigned n = atomicAdd(taken, 1u);
            has_work = n < pixels;
            if (has_work) {
                const int x = left + n % width, y = top + n / width;
                pixel = &frame[size_t(y) * scene.width + x];
                orbit.start(scene, x, y);
                orbit.end_if_proved(scene);
            }
        }
        __syncwarp();
        bool needs_more = has_work;
#pragma unroll 1
        for (int n = 0; n < ROUNDS_AT_ONCE && needs_more; n++) needs_more = orbit.walk_a_round(scene);
        if (has_work && !needs_more) {
            *pixel = orbit.steps;
            pixel = nullptr;
        }
    }
}

extern "C" __global__ void render(Scene scene, Dwell* frame, int rows, Block first, unsigned* taken) {
#ifdef FLOATING_POINT
    // A step is so quick that a queue would cost more than it saves.
    compute(scene, frame, rows, this_block(first));
#else
    compute_from_queue(scene, frame, rows, first, taken);
#endif
}
