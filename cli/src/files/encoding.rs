//! The ways that `.npy` files store a number. Decoding is exact but for 64-bit integers, which round.

use crossfft::Precision;

/// The sort of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// A supported type of element.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    class: Class,
    /// The size of a real number, or of one part of a complex one.
    width: usize,
    big_endian: bool,
}

impl Encoding {
    /// Elements of `bytes` each, if they are supported.
    pub fn new(class: Class, bytes: usize, big_endian: bool) -> Option<Self> {
        let width = match (class, bytes) {
            (Class::Bool, 1)
            | (Class::Signed | Class::Unsigned, 1 | 2 | 4 | 8)
            | (Class::Float, 2 | 4 | 8) => bytes,
            (Class::Complex, 8 | 16) => bytes / 2,
            _ => return None,
        };
        Some(Self { class, width, big_endian })
    }

    /// The size of an element.
    pub fn bytes(self) -> usize {
        if self.is_complex() { 2 * self.width } else { self.width }
    }

    pub fn is_complex(self) -> bool {
        self.class == Class::Complex
    }

    pub fn precision(self) -> Precision {
        match (self.class, self.width) {
            (Class::Float | Class::Complex, 2 | 4) => Precision::Single,
            _ => Precision::Double,
        }
    }

    /// Replaces `numbers` by those in `bytes`, which it may reorder.
    pub fn decode(self, bytes: &mut [u8], numbers: &mut Vec<f64>) {
        if self.big_endian {
            bytes.chunks_exact_mut(self.width).for_each(<[u8]>::reverse);
        }
        numbers.clear();
        // With its bytes at the top of a word, a number of any width has its sign in place.
        let word = |number: &[u8]| number.iter().fold(0, |word, &b| word >> 8 | u64::from(b) << 56);
        let words = bytes.chunks_exact(self.width).map(word);
        let spare = 64 - 8 * self.width;
        match (self.class, self.width) {
            (Class::Bool, _) => numbers.extend(words.map(|w| f64::from(w != 0))),
            (Class::Signed, _) => numbers.extend(words.map(|w| (w as i64 >> spare) as f64)),
            (Class::Unsigned, _) => numbers.extend(words.map(|w| (w >> spare) as f64)),
            (_, 2) => numbers.extend(words.map(|w| half((w >> spare) as u16))),
            (_, 4) => numbers.extend(words.map(|w| f64::from(f32::from_bits((w >> spare) as u32)))),
            _ => numbers.extend(words.map(f64::from_bits)),
        }
    }
}

/// The value of an IEEE 754 half-precision number.
fn half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let magnitude = match bits >> 10 & 0x1f {
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        0 => fraction / f64::from(1 << 24),
        exponent => (1024.0 + fraction) * f64::from(1 << exponent) / f64::from(1 << 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}
