// One step in fixed point of up to 64 bits. Defined outside: FRACTION, GUARD and CELL_BITS.

// A Number is at least -8 and below 8, so a Product holds the product of two exactly.
#if FRACTION <= 28
typedef int Number;
typedef long long Product;
typedef unsigned long long Magnitude;
#else
typedef long long Number;
typedef __int128 Product;
typedef unsigned __int128 Magnitude;
#endif

struct Point {
    Number re, im;
};

__device__ inline Number number(Bits bits) {
    return Number(bits);
}

__device__ inline Number coordinate(const Scene& scene, int axis, int pixel) {
    return number((scene.anchor[axis] + Bits(scene.offset[axis] + pixel) * scene.step[axis]) >> GUARD);
}

__device__ inline int cell(Number coordinate) {
    const int lacking = FRACTION < CELL_BITS ? CELL_BITS - FRACTION : 0;
    return int(coordinate * (1 << lacking) >> (FRACTION + lacking - CELL_BITS));
}

// A part that a Number can't hold becomes 7, which is outside as well, since no radius is above 4.
__device__ inline Number saturated(Product part) {
    return unsigned(part >> FRACTION) + 8 < 16 ? Number(part) : Number(7) << FRACTION;
}

__device__ inline bool step(const Scene& scene, Point& z, Point c) {
    const Product rr = Product(z.re) * z.re, ii = Product(z.im) * z.im, ri = Product(z.re) * z.im;
    z = {saturated(((rr - ii) >> FRACTION) + c.re), saturated((ri >> (FRACTION - 1)) + c.im)};
    return Magnitude(rr) + Magnitude(ii) < Magnitude(scene.limit);
}
