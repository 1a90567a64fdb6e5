// The kernels that subdivide a frame. Defined outside: SPLIT, the parts of a square's side.

// Marks a square that can't be filled.
const unsigned MIXED = ~0u;

// As in `subdivide/mod.rs`, which explains the rule.
struct Origin {
    int x, y;
    unsigned dwell;
};

// Gives each square of this side the dwell to fill it with, or MIXED. One block takes
// one square. The largest squares have no `parents`.
extern "C" __global__ void survey(Scene scene, Origin origin, int side, const unsigned* parents,
                                  unsigned* fills, unsigned long long* filled, Block first) {
    const Block block = this_block(first);
    const int columns = (scene.width + side - 1) / side, parent_columns = (columns + SPLIT - 1) / SPLIT;
    unsigned* fill = &fills[block.y * columns + block.x];
    const unsigned parent = parents ? parents[block.y / SPLIT * parent_columns + block.x / SPLIT] : MIXED;
    if (parent != MIXED) {
        if (threadIdx.x == 0) *fill = parent;
        return;
    }
    const int left = block.x * side, top = block.y * side;
    const int width = min(side, scene.width - left), height = min(side, scene.height - top);

    // The border is walked as top, bottom, left, right. Spare threads repeat a corner.
    __shared__ unsigned corner;
    bool is_mixed = false;
    for (int done = 0; done < 4 * side && !is_mixed; done += THREADS) {
        const int n = min(done + int(threadIdx.x), 4 * side - 1), edge = n / side;
        const int along = n % side, across = edge % 2 * side;
        const int x = min(edge < 2 ? along : across, width - 1), y = min(edge < 2 ? across : along, height - 1);
        const unsigned found = dwell(scene, left + x, top + y);
        if (n == 0) corner = found;
        __syncthreads();
        is_mixed = __syncthreads_or(found != corner);
    }
    if (threadIdx.x == 0) {
        const bool holds_origin = unsigned(origin.x - left) < width && unsigned(origin.y - top) < height;
        const bool can_fill = !is_mixed && (corner == scene.max_iter || (corner < origin.dwell && !holds_origin));
        *fill = can_fill ? corner : MIXED;
        if (can_fill) atomicAdd(filled, (unsigned long long)(max(width - 2, 0) * max(height - 2, 0)));
    }
}

// Fills or computes a tile that starts at row `first_row` of the surveyed frame. A block takes
// STRIP × STRIP pixels, which lie within one square.
extern "C" __global__ void finish(Scene scene, Dwell* frame, int first_row, int side, const unsigned* fills,
                                  Block first) {
    const Block block = this_block(first);
    const int left = block.x * STRIP, top = block.y * STRIP;
    const unsigned fill = fills[(first_row + top) / side * ((scene.width + side - 1) / side) + left / side];
    if (fill == MIXED) return compute(scene, frame, STRIP, block);

    const int x = left + threadIdx.x % STRIP, end = min(top + STRIP, scene.height);
    if (x >= scene.width) return;
    for (int y = top + threadIdx.x / STRIP; y < end; y += ROWS) frame[size_t(y) * scene.width + x] = fill;
}
