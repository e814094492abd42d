// The narrow storage types, each in the low bits of a word. WGSL's own conversions of `f16` may
// round either way, flush subnormal numbers, and give anything for an infinity.

fn from_u8(bits: u32) -> real { return real(extractBits(bits, 0, 8)); }
fn from_u16(bits: u32) -> real { return real(extractBits(bits, 0, 16)); }
fn from_i8(bits: u32) -> real { return real(extractBits(bitcast<i32>(bits), 0, 8)); }
fn from_i16(bits: u32) -> real { return real(extractBits(bitcast<i32>(bits), 0, 16)); }

// Drops the lowest bits, rounding to the nearest and ties to even.
fn rounded_off(bits: u32, dropped: u32) -> u32 {
  return (bits + (1u << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
}

const BF16_NAN: u32 = 0x7fc0;

fn from_bf16(bits: u32) -> real { return bitcast<real>(bits << 16); }
fn to_bf16(x: real) -> u32 { return select(rounded_off(bitcast<u32>(x), 16), BF16_NAN, is_nan(x)); }

const F16_SIGN: u32 = 0x8000;
const F16_INFINITY: u32 = 0x7c00;
const F16_NAN: u32 = 0x7e00;
const F16_LEAST_NORMAL: u32 = 0x400;
// The least subnormal `f16`, and the exponent of the least normal one.
const F16_LEAST: real = 0x1p-24;
const F16_LEAST_EXPONENT: i32 = -14;
// The bits of an `f32`'s significand that an `f16` lacks, and the difference of their biases.
const F16_DROPPED_BITS: u32 = 13;
const F16_REBIAS: u32 = (127 - 15) << 23;

fn from_f16(bits: u32) -> real {
  let size = bits & (F16_SIGN - 1);
  let wide = size << F16_DROPPED_BITS;
  let normal = select(wide + F16_REBIAS, wide | INFINITY_WORD, size >= F16_INFINITY);
  let subnormal = bitcast<u32>(real(size) * F16_LEAST);
  return bitcast<real>(select(normal, subnormal, size < F16_LEAST_NORMAL) | ((bits & F16_SIGN) << 16));
}

fn to_f16(x: real) -> u32 {
  let normal = min(rounded_off(size_word(x) - F16_REBIAS, F16_DROPPED_BITS), F16_INFINITY);
  let subnormal = u32(round(abs(x) * (1 / F16_LEAST)));
  let size = select(normal, subnormal, exponent(x) < F16_LEAST_EXPONENT);
  return select(size, F16_NAN, is_nan(x)) | ((bitcast<u32>(x) >> 16) & F16_SIGN);
}
