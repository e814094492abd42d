alias real = f32;

// The low and the high word of a number. The high one has the sign and the exponent.
fn words_of(x: real) -> vec2<u32> { return vec2(0u, bitcast<u32>(x)); }
fn from_words(words: vec2<u32>) -> real { return bitcast<real>(words.y); }

const EXPONENT_SHIFT: u32 = 23;
const EXPONENT_BIAS: i32 = 127;
const SIGNIFICANT_BITS: i32 = 24;
// The bits of the high word that hold at most half of the significant ones.
const HEAD_MASK: u32 = 0xfffff000;
// Past this, an exponential is infinite or zero.
const EXP_RANGE: real = 110.0;
// π/2 in three parts. The first two have exact products with a count of up to MOST_QUARTER_TURNS.
const QUARTER_TURN = vec3<real>(1.57080078125, -4.453584551811218e-6, -8.705515695504166e-10);
const MOST_QUARTER_TURNS: real = 4096.0;
