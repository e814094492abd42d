alias real2 = vec2<real>;

var<private> thread: i32;
var<private> group: i32;

fn times(a: real2, b: real2) -> real2 {
  return real2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
fn times_conjugate(a: real2, b: real2) -> real2 {
  return real2(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y);
}
fn divide(a: i32, b: i32) -> i32 { return i32(u32(a) / u32(b)); }
fn modulo(a: i32, b: i32) -> i32 { return i32(u32(a) % u32(b)); }
fn shift_left(a: i32, b: i32) -> i32 { return a << u32(b); }
fn shift_right(a: i32, b: i32) -> i32 { return a >> u32(b); }

// A compiler may take every number for finite, and regroup sums and products. It cannot see through
// bits, nor know that `arguments.zero` is zero.
const SIGN_BIT: u32 = 0x80000000;
const INFINITY_WORD: u32 = u32(2 * EXPONENT_BIAS + 1) << EXPONENT_SHIFT;

// x, which is computed as it is written.
fn kept(x: real) -> real { return from_words(words_of(x) | vec2(0u, arguments.zero)); }
fn infinity() -> real { return from_words(vec2(0u, INFINITY_WORD | arguments.zero)); }
fn not_a_number() -> real { return from_words(vec2(0u, ~SIGN_BIT | arguments.zero)); }

// The high word of |x|, which is odd if the low one is not zero.
fn size_word(x: real) -> u32 { return (words_of(x).y & ~SIGN_BIT) | min(words_of(x).x, 1u); }
fn is_nan(x: real) -> bool { return size_word(x) > INFINITY_WORD; }
fn is_infinite(x: real) -> bool { return size_word(x) == INFINITY_WORD; }
fn is_finite(x: real) -> bool { return size_word(x) < INFINITY_WORD; }
fn has_sign(x: real) -> bool { return words_of(x).y >= SIGN_BIT; }
fn exponent(x: real) -> i32 { return i32(size_word(x) >> EXPONENT_SHIFT) - EXPONENT_BIAS; }
fn power_of_two(k: i32) -> real {
  return from_words(vec2(0u, u32(k + EXPONENT_BIAS) << EXPONENT_SHIFT));
}
fn copy_sign(a: real, b: real) -> real {
  let words = words_of(a);
  return from_words(vec2(words.x, (words.y & ~SIGN_BIT) | (words_of(b).y & SIGN_BIT)));
}

// WGSL's own division holds only for a divisor whose reciprocal is normal.
fn quotient(a: real, b: real) -> real {
  let scale = select(real(1.0), real(0.25), exponent(b) >= EXPONENT_BIAS - 1);
  return (a * scale) / kept(b * scale);
}

// √(a² + b²), from operands that are scaled to about one.
fn magnitude(a: real, b: real) -> real {
  let k = clamp(max(exponent(a), exponent(b)), 1 - EXPONENT_BIAS, EXPONENT_BIAS - 1);
  let x = kept(a * power_of_two(-k));
  let y = kept(b * power_of_two(-k));
  return select(sqrt(x * x + y * y) * power_of_two(k), infinity(), is_infinite(a) | is_infinite(b));
}
