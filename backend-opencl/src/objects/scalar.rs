//! The scalar types of OpenCL C, as Rust types of the same size and layout.

use std::fmt;

mod sealed {
    pub trait Sealed {}
}

/// A scalar type of OpenCL C. An array of 2, 4, 8 or 16 of them is the matching vector type.
/// The trait is sealed.
pub trait Scalar: sealed::Sealed + bytemuck::Pod {
    /// The type's name in OpenCL C.
    const NAME: &'static str;
}

macro_rules! scalars {
    ($($type:ty = $name:literal),+) => {$(
        impl sealed::Sealed for $type {}
        impl Scalar for $type {
            const NAME: &'static str = $name;
        }
    )+};
}
scalars!(i8 = "char", i16 = "short", i32 = "int", i64 = "long");
scalars!(u8 = "uchar", u16 = "ushort", u32 = "uint", u64 = "ulong");
scalars!(Half = "half", f32 = "float", f64 = "double");

/// OpenCL's `half`: an IEEE 754 binary16 number, for storage.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Half(u16);

// SAFETY: it is a transparent `u16`.
unsafe impl bytemuck::Zeroable for Half {}
// SAFETY: it is a transparent `u16`.
unsafe impl bytemuck::Pod for Half {}

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7c00;
/// The smallest number above zero, 2⁻²⁴.
const TINY: f32 = 1.0 / (1 << 24) as f32;
/// The difference between the exponent biases of `f32` and `half`, in place in an `f32`.
const REBIAS: u32 = (127 - 15) << 23;

impl Half {
    /// The number with these bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// The number's bits.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// Rounds to the nearest, with ties to even.
    pub fn from_f32(value: f32) -> Self {
        let size = value.abs();
        let bits = if value.is_nan() {
            INFINITY | 0x200
        } else if size >= 65520.0 {
            INFINITY
        } else if size < 1024.0 * TINY {
            (size / TINY).round_ties_even() as u16
        } else {
            let bits = size.to_bits() - REBIAS;
            ((bits + 0xfff + ((bits >> 13) & 1)) >> 13) as u16
        };
        Self(if value.is_sign_negative() { bits | SIGN } else { bits })
    }

    /// Widens, exactly.
    pub fn to_f32(self) -> f32 {
        let size = match self.0 & !SIGN {
            bits @ ..1024 => f32::from(bits) * TINY,
            bits @ 1024..INFINITY => f32::from_bits((u32::from(bits) << 13) + REBIAS),
            INFINITY => f32::INFINITY,
            _ => f32::NAN,
        };
        if self.0 & SIGN == 0 { size } else { -size }
    }
}

impl PartialEq for Half {
    fn eq(&self, other: &Self) -> bool {
        self.to_f32() == other.to_f32()
    }
}

impl fmt::Debug for Half {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_f32().fmt(f)
    }
}
