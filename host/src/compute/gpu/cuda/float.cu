// One step in f32 or f64. The compiler is told to fuse nothing, so every operation rounds.
// Defined outside: Number, CELL_BITS, and TINY where a small imaginary part must become 0.

#define FLOATING_POINT

struct Point {
    Number re, im;
};

__device__ inline Number number(Bits bits) {
    Number value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

__device__ inline Number coordinate(const Scene& scene, int axis, int pixel) {
    return number(scene.anchor[axis]) + Number(scene.offset[axis] + pixel) * number(scene.step[axis]);
}

__device__ inline int cell(Number coordinate) {
    return int(floor(coordinate * Number(1 << CELL_BITS)));
}

__device__ inline bool is_below(Point z, Bits limit) {
    return z.re * z.re + z.im * z.im < number(limit);
}

__device__ inline Point next(Point z, Point c) {
    // Doubling is exact, so this is (ri + ri) + c.im.
    Number im = fma(Number(2), z.re * z.im, c.im);
#ifdef TINY
    im = fabs(im) < Number(TINY) ? 0 : im;
#endif
    return {(z.re * z.re - z.im * z.im) + c.re, im};
}

__device__ inline bool step(const Scene& scene, Point& z, Point c) {
    if (!is_below(z, scene.limit)) return false;
    z = next(z, c);
    return true;
}

// Whether no point that escapes under this constant can come back, as `leap` needs.
__device__ inline bool can_leap(const Scene& scene, Point c) {
    return is_below(c, scene.safe_constant);
}

// Takes ROUND steps, and says whether z was inside before each. It may say no if the last leads
// outside. Only that end is tested: an escaped z grows, or becomes NaN, and fails either way.
__device__ inline bool leap(const Scene& scene, Point& z, Point c) {
#pragma unroll
    for (unsigned n = 0; n < ROUND; n++) z = next(z, c);
    return is_below(z, scene.limit);
}
