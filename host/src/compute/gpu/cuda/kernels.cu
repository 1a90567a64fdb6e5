// What every program has. Defined outside: Dwell, the type of a pixel in the frame; and THREADS in a block, which
// takes a strip of the frame that is STRIP pixels wide.

// A block computes this many rows at a time.
const int ROWS = THREADS / STRIP;

// A block's column and row. A grid may be cut into several launches, each given its `first` block.
struct Block {
    int x, y;
};

__device__ inline Block this_block(Block first) {
    return {first.x + int(blockIdx.x), first.y + int(blockIdx.y)};
}

// Computes `rows` rows of this block's strip. A warp takes 8 × 4 pixels, because those of a compact
// patch finish at nearly the same time.
__device__ inline void compute(const Scene& scene, Dwell* frame, int rows, Block block) {
    const int x = block.x * STRIP + threadIdx.x / (8 * ROWS) * 8 + threadIdx.x % 8;
    const int top = block.y * rows, end = min(top + rows, scene.height);
    if (x >= scene.width) return;
    for (int y = top + threadIdx.x / 8 % ROWS; y < end; y += ROWS) {
        frame[size_t(y) * scene.width + x] = dwell(scene, x, y);
    }
}

// Takes every step of points that never escape, with no short cut: the most that a pixel can cost.
extern "C" __global__ void pace(Scene scene, unsigned* escaped) {
    Point z = {coordinate(scene, 0, threadIdx.x), coordinate(scene, 1, threadIdx.x)};
    unsigned steps = 0;
    if (!walk(scene, z, z, steps, scene.max_iter)) *escaped = steps;
}
