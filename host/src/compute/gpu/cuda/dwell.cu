// A pixel's dwell, in any format. Defined outside: SPANS, the proved interior's columns in 2^TABLE_ROW_BITS rows;
// and the format's `step`, which says whether z was inside, and if so leaves the next one.

__device__ inline bool is_proved(Point c) {
    const int column = cell(c.re), row = cell(c.im), mirrored = row < 0 ? ~row : row;
    if (mirrored >= 1 << CELL_BITS) return false;
    const Spans spans = SPANS[mirrored >> (CELL_BITS - TABLE_ROW_BITS)];
    return (spans.first <= column && column < spans.end) || (spans.other_first <= column && column < spans.other_end);
}

// Takes single steps until `steps` is `end`. Says no if z was outside before that.
__device__ inline bool walk(const Scene& scene, Point& z, Point c, unsigned& steps, unsigned end) {
    for (; steps < end; steps++) {
        if (!step(scene, z, c)) return false;
    }
    return true;
}

// A pixel that is being iterated. Once it is done, its dwell is the lesser of `steps` and max_iter.
struct Orbit {
    Point z, c, remembered;
    unsigned steps, remember_at;

    __device__ void start(const Scene& scene, int x, int y) {
        z = remembered = {coordinate(scene, 0, x), coordinate(scene, 1, y)};
        c = scene.is_julia ? Point{number(scene.constant[0]), number(scene.constant[1])} : z;
        steps = remember_at = 0;
    }

    __device__ void end_if_proved(const Scene& scene) {
        if (!scene.is_julia && is_proved(c)) steps = scene.max_iter;
    }

    // A z that repeats bit for bit will never escape.
    __device__ void end_if_repeating(const Scene& scene) {
        if (z.re == remembered.re && z.im == remembered.im) steps = scene.max_iter;
        if (steps >= remember_at) {
            remembered = z;
            remember_at = 2 * steps;
        }
    }

    // Takes a round of single steps, and says whether the pixel needs more.
    __device__ bool walk_a_round(const Scene& scene) {
        if (!walk(scene, z, c, steps, min(steps + ROUND, scene.max_iter))) return false;
        end_if_repeating(scene);
        return steps < scene.max_iter;
    }
};

__device__ inline unsigned dwell(const Scene& scene, int x, int y) {
    Orbit orbit;
    orbit.start(scene, x, y);
#ifdef FLOATING_POINT
    // Most pixels outside the set escape before a leap would pay.
    if (!walk(scene, orbit.z, orbit.c, orbit.steps, min(scene.max_iter, ROUND))) return orbit.steps;
    orbit.end_if_proved(scene);
    if (can_leap(scene, orbit.c)) {
        while (orbit.steps < scene.max_iter) {
            Point ahead = orbit.z;
            if (!leap(scene, ahead, orbit.c)) break;
            orbit.z = ahead;
            orbit.steps += ROUND;
            orbit.end_if_repeating(scene);
        }
    }
    walk(scene, orbit.z, orbit.c, orbit.steps, scene.max_iter);
#else
    // An escaped z would overflow, so every step is tested.
    orbit.end_if_proved(scene);
    while (orbit.walk_a_round(scene)) {}
#endif
    return min(orbit.steps, scene.max_iter);
}
