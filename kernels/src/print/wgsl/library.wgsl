// The elementary functions, to about 2ε in either precision. A `real2` here is often one number as
// the sum of a short head and a tail. `kept` marks each step whose order matters.

const PI: real = 3.141592653589793;
const SQRT_2: real = 1.4142135623730951;
const LOG2_E: real = 1.4426950408889634;
const LN_2 = real2(0.693145751953125, 1.4286068203094173e-6);
const LOG10_E = real2(0.434326171875, -3.168997174817235e-5);

// The leading bits of x: so few that the product of two heads is exact.
fn head(x: real) -> real { return from_words(vec2(0u, words_of(x).y & HEAD_MASK)); }

// 2^shift·exp(x), by exp(k·ln 2 + r) = 2ᵏ·exp(r). `rounded` is the sum of the parts of x.
fn scaled_exponential(rounded: real, x: real2, shift: i32) -> real {
  let k = floor(clamp(rounded, -EXP_RANGE, EXP_RANGE) * LOG2_E + 0.5);
  let r = kept(kept(x.x - k * LN_2.x) + kept(x.y - k * LN_2.y));
  let near_one = kept(1.0 + kept(r + r * r * exp_series(r)));
  // Each half of the power is a normal number.
  let whole = i32(k) + shift;
  let result = kept(near_one * power_of_two(whole >> 1)) * power_of_two(whole - (whole >> 1));
  let beyond = select(infinity(), real(0.0), has_sign(rounded));
  return select(select(beyond, result, abs(rounded) < EXP_RANGE), rounded, is_nan(rounded));
}

fn exponential(x: real) -> real { return scaled_exponential(x, real2(x, 0.0), 0); }

fn hyperbolic_cosine(x: real) -> real {
  let half_exp = scaled_exponential(abs(x), real2(abs(x), 0.0), -1);
  return half_exp + 0.25 / half_exp;
}

fn hyperbolic_sine(x: real) -> real {
  let half_exp = scaled_exponential(abs(x), real2(abs(x), 0.0), -1);
  let near_zero = x + x * kept(x * x * sinh_series(x * x));
  return copy_sign(select(half_exp - 0.25 / half_exp, near_zero, abs(x) < 1.0), x);
}

// ln(2ᵏ·m) = k·ln 2 + 2·atanh(s), where m is from √½ to √2 and s = (m - 1)/(m + 1). It has the
// extra bits that a power needs. x is positive and finite.
fn long_logarithm(x: real) -> real2 {
  let boost = select(0, SIGNIFICANT_BITS, exponent(x) == -EXPONENT_BIAS);
  let normal = kept(x * power_of_two(boost));
  let from_one_to_two = mantissa(normal);
  let is_high = from_one_to_two > SQRT_2;
  let k = real(exponent(normal) - boost + i32(is_high));
  let m = kept(select(from_one_to_two, 0.5 * from_one_to_two, is_high));

  let f = kept(m - 1.0);
  let reciprocal = 1.0 / (m + 1.0);
  let s = head(f * reciprocal);
  let residual = kept(kept(f - 2.0 * s) - s * head(f)) - s * kept(f - head(f));
  let rest_of_s = kept(residual) * reciprocal;
  let square = kept(s * s);
  let slope = 1.0 / (1.0 - s * (s + rest_of_s));
  let rest = kept(2.0 * (s * square * atanh_series(square) + rest_of_s * slope) + k * LN_2.y);
  let leading = head(k * LN_2.x + 2.0 * s + rest);
  return real2(leading, kept(kept(kept(k * LN_2.x - leading) + 2.0 * s) + rest));
}

// |x| over the power of two below it.
fn mantissa(x: real) -> real {
  let fraction = words_of(x).y & ((1u << EXPONENT_SHIFT) - 1u);
  return from_words(vec2(words_of(x).x, fraction | (u32(EXPONENT_BIAS) << EXPONENT_SHIFT)));
}

// `ordinary`, or the logarithm of an x that is not positive and finite.
fn with_special_logarithms(x: real, ordinary: real) -> real {
  let positive = select(x, ordinary, is_finite(x));
  let nonzero = select(positive, not_a_number(), has_sign(x));
  return select(nonzero, -infinity(), (x == 0.0) & is_finite(x));
}

fn logarithm(x: real) -> real {
  let ln = long_logarithm(x);
  return with_special_logarithms(x, ln.x + ln.y);
}

fn decimal_logarithm(x: real) -> real {
  let ln = long_logarithm(x);
  let rest = kept(ln.x * LOG10_E.y + ln.y * (LOG10_E.x + LOG10_E.y));
  return with_special_logarithms(x, ln.x * LOG10_E.x + rest);
}

// exp(y·ln |x|), with the signs and the special cases of C's `pow`.
fn power(x: real, y: real) -> real {
  let ln = long_logarithm(abs(x));
  let product = real2(kept(head(y) * ln.x), kept(kept(y - head(y)) * ln.x + y * ln.y));
  let rounded = y * with_special_logarithms(abs(x), kept(ln.x + ln.y));
  let size = select(scaled_exponential(rounded, product, 0), real(1.0), abs(x) == 1.0);

  let is_whole = floor(y) == y;
  let is_odd = is_whole & (floor(0.5 * y) != 0.5 * y);
  let has_no_root = (x < 0.0) & is_finite(x) & !is_whole;
  let result = select(size, copy_sign(size, x), is_odd);
  let is_one = ((x == 1.0) & is_finite(x)) | ((y == 0.0) & is_finite(y));
  return select(select(result, not_a_number(), has_no_root | is_nan(x) | is_nan(y)), 1.0, is_one);
}

// An angle as so many quarter turns and a rest of at most π/4.
struct Reduced { quarter_turns: u32, rest: real }

// The bits of 2/π, from the word before the point.
const TWO_OVER_PI = array<u32, 38>(
  0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
  0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
  0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
  0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
  0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
);
// Four digits hold a mantissa, and a sum of four products of digits fits a word.
const DIGIT_BITS: u32 = 14;
const DIGIT_BASE: u32 = 1u << DIGIT_BITS;
// Enough for the `f64` that is nearest to a multiple of π/2, whose first 61 bits cancel.
const FRACTION_DIGITS: i32 = 13;

// The last digit of the whole part of 2ᵏ·2/π.
fn digit_of_two_over_pi(k: i32) -> u32 {
  let last = u32(max(k, 1) + 31) / 32;
  let spare = 32 * last - u32(max(k, 1));
  let bits = (TWO_OVER_PI[last] >> spare) | ((TWO_OVER_PI[last - 1] << 1) << (31 - spare));
  return select(bits % DIGIT_BASE, 0u, k < 1);
}

// Payne and Hanek's reduction of a finite x above one half: a long multiplication by only those
// digits of 2/π that give neither whole turns nor too little to matter.
fn reduced_exactly(x: real) -> Reduced {
  let base = real(DIGIT_BASE);
  var digits = vec4<u32>();
  var rest = mantissa(x) * (0.5 * base);
  for (var place = 0; place < 4; place++) {
    digits = vec4(u32(rest), digits.xyz);
    rest = kept(rest - floor(rest)) * base;
  }
  let unit = exponent(x) + 1 - 4 * i32(DIGIT_BITS);

  var window = vec4<u32>();
  var column = 0u;
  // The fraction so far, and one less that.
  var fractions = real2();
  // A count that the compiler does not know keeps this rare loop from being unrolled.
  for (var place = FRACTION_DIGITS + i32(arguments.zero); place >= 0; place--) {
    window = vec4(digit_of_two_over_pi(unit + place * i32(DIGIT_BITS)), window.xyz);
    column = column / DIGIT_BASE + dot(digits, window);
    if place > 0 {
      let digit = column % DIGIT_BASE;
      fractions = (fractions + real2(real(digit), real(DIGIT_BASE - 1 - digit))) * (1.0 / base);
    }
  }
  let rounds_up = fractions.x > 0.5;
  return Reduced(column + u32(rounds_up), select(fractions.x, -fractions.y, rounds_up) * (PI / 2));
}

// Cody and Waite's reduction of an x that is not negative, where that leaves enough bits.
fn reduced(x: real) -> Reduced {
  let k = floor(x * (2 / PI) + 0.5);
  let last_part = k * QUARTER_TURN.z;
  let rest = kept(kept(kept(x - k * QUARTER_TURN.x) - k * QUARTER_TURN.y) - last_part);
  if is_finite(x) & ((k > MOST_QUARTER_TURNS) | (abs(rest) < 4.0 * abs(last_part))) {
    return reduced_exactly(x);
  }
  return Reduced(u32(k), select(not_a_number(), rest, is_finite(x)));
}

// The sine of |x| and so many more quarter turns.
fn shifted_sine(x: real, more: u32) -> real {
  let parts = reduced(abs(x));
  let quarter_turns = parts.quarter_turns + more;
  let r = parts.rest;
  let minus_square = -(r * r);
  let odd = r + r * kept(minus_square * sinh_series(minus_square));
  let even = 1.0 + minus_square * cosh_series(minus_square);
  let result = select(odd, even, (quarter_turns & 1) != 0);
  return select(result, -result, (quarter_turns & 2) != 0);
}

fn sine(x: real) -> real {
  return from_words(words_of(shifted_sine(x, 0)) ^ vec2(0u, words_of(x).y & SIGN_BIT));
}

fn cosine(x: real) -> real { return shifted_sine(x, 1); }

// The angle of the point (x, y), from that of a point in the first eighth of the circle. Above
// tan(π/8), atan(t) = π/4 + atan((t - 1)/(t + 1)).
fn angle(y: real, x: real) -> real {
  let is_steep = abs(y) > abs(x);
  let low = select(abs(y), abs(x), is_steep);
  let high = select(abs(x), abs(y), is_steep);
  let ratio = kept(select(select(quotient(low, high), 1.0, is_infinite(low)), 0.0, low == 0.0));
  let is_large = ratio > SQRT_2 - 1.0;
  let t = kept(select(ratio, (ratio - 1.0) / (ratio + 1.0), is_large));
  let near_zero = kept(t - t * kept(t * t * atanh_series(-(t * t))));
  let eighth = kept(select(near_zero, PI / 4 + near_zero, is_large));
  let quarter = kept(select(eighth, PI / 2 - eighth, is_steep));
  let result = copy_sign(select(quarter, PI - quarter, has_sign(x)), y);
  return select(result, not_a_number(), is_nan(x) | is_nan(y));
}
