enable wgpu_f64;

alias real = f64;

// The low and the high word of a number. The high one has the sign and the exponent.
fn words_of(x: real) -> vec2<u32> {
  let bits = bitcast<u64>(x);
  return vec2(u32(bits), u32(bits >> 32));
}
fn from_words(words: vec2<u32>) -> real {
  return bitcast<real>(u64(words.x) | (u64(words.y) << 32));
}

const EXPONENT_SHIFT: u32 = 20;
const EXPONENT_BIAS: i32 = 1023;
const SIGNIFICANT_BITS: i32 = 53;
// The bits of the high word that hold at most half of the significant ones.
const HEAD_MASK: u32 = 0xffffffff;
// Past this, an exponential is infinite or zero.
const EXP_RANGE: real = 760.0;
// π/2 in three parts. The first two have exact products with a count of up to MOST_QUARTER_TURNS.
const QUARTER_TURN = vec3<real>(1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21);
const MOST_QUARTER_TURNS: real = 1048576.0;
