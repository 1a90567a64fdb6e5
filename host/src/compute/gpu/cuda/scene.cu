// A scene, as `program.rs` lays it out.

// A number in any format, in the low bits.
typedef unsigned __int128 Bits;

struct Scene {
    Bits anchor[2], step[2], constant[2];
    // A point is inside while re² + im² is below this.
    Bits limit;
    // While |c|² is below this, an escape is for ever. Floating point only.
    Bits safe_constant;
    int offset[2];
    int width, height;
    unsigned max_iter, is_julia;
};

// Steps between two looks at whether z has escaped or repeats.
const unsigned ROUND = 8;
