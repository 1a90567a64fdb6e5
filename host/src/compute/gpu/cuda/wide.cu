// One step in fixed point of more than 64 bits, as `limbs.rs` cuts it and `reference/wide.rs` takes it.
// Defined outside: LIMBS, LIMB_BITS, DOUBT, LOWEST_MASK and CELL_BITS.

const int LIMB_MASK = (1 << LIMB_BITS) - 1;

struct Number {
    int limb[LIMBS];

    __device__ bool operator==(const Number& other) const {
        int differing = 0;
#pragma unroll
        for (int n = 0; n < LIMBS; n++) differing |= limb[n] ^ other.limb[n];
        return differing == 0;
    }
};

struct Point {
    Number re, im;
};

// The bits of a sum that the format has in this limb.
__device__ inline int kept(long long sum, int n) {
    return int(sum) & (n == LIMBS - 1 ? -1 : n == 0 ? LOWEST_MASK : LIMB_MASK);
}

__device__ inline Number number(const Bits& bits) {
    Number value;
#pragma unroll
    for (int n = 0; n < LIMBS; n++) value.limb[n] = bits.limb[n];
    return value;
}

__device__ inline Number coordinate(const Scene& scene, int axis, int pixel) {
    Number value;
    long long sum = 0;
#pragma unroll
    for (int n = 0; n <= LIMBS; n++) {
        sum = (sum >> LIMB_BITS) + scene.anchor[axis].limb[n] +
              (long long)(scene.offset[axis] + pixel) * scene.step[axis].limb[n];
        if (n > 0) value.limb[n - 1] = kept(sum, n - 1);
    }
    return value;
}

__device__ inline int cell(const Number& coordinate) {
    return coordinate.limb[LIMBS - 1] * (1 << CELL_BITS) + (coordinate.limb[LIMBS - 2] >> (LIMB_BITS - CELL_BITS));
}

// The sum of the products of limbs whose places add up to `column`.
__device__ inline long long square(const Number& x, int column) {
    long long sum = 0;
#pragma unroll
    for (int low = 0; low < LIMBS; low++) {
        const int high = column - low;
        if (low <= high && high < LIMBS) sum += (long long)x.limb[low] * (x.limb[high] * (low < high ? 2 : 1));
    }
    return sum;
}

// A column of re² − im², of 2·re·im and of re² + im² − limit, with the carries from the column below.
struct Sums {
    long long re, im, margin;

    __device__ void advance(const Point& z, const Number& both, const Bits& limit, int column) {
        const long long rr = square(z.re, column), ii = square(z.im, column);
        re = (re >> LIMB_BITS) + (rr - ii);
        im = (im >> LIMB_BITS) + (square(both, column) - (rr + ii));
        margin = (margin >> LIMB_BITS) + (rr + ii - limit.limb[column]);
    }
};

__device__ inline bool is_in_doubt(long long sum) {
    return ((unsigned(sum) + DOUBT) & LIMB_MASK) < 2 * DOUBT;
}

__device__ inline bool step(const Scene& scene, Point& z, const Point& c) {
    Number both;
#pragma unroll
    for (int n = 0; n < LIMBS; n++) both.limb[n] = z.re.limb[n] + z.im.limb[n];
    // What is carried from below the last bit nearly always shows in the top two columns there.
    Sums sums = {};
    sums.advance(z, both, scene.limit, LIMBS - 3);
    sums.advance(z, both, scene.limit, LIMBS - 2);
    if (is_in_doubt(sums.re) || is_in_doubt(sums.im) || is_in_doubt(sums.margin)) {
        sums = {};
#pragma unroll
        for (int column = 0; column < LIMBS - 1; column++) sums.advance(z, both, scene.limit, column);
    }
    // A column reads no limb below the one that it gives, so z is replaced as they go.
#pragma unroll
    for (int n = 0; n < LIMBS; n++) {
        sums.advance(z, both, scene.limit, LIMBS - 1 + n);
        z.re.limb[n] = kept(sums.re += c.re.limb[n], n);
        z.im.limb[n] = kept(sums.im += c.im.limb[n], n);
    }
    return sums.margin < 0;
}
