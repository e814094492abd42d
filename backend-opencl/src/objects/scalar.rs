//! The scalar types of OpenCL C, as Rust types of the same size and layout.

use std::fmt;

use crossfft_core::math::{from_f16, to_f16};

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
        Self(to_f16(value))
    }

    /// Widens, exactly.
    pub fn to_f32(self) -> f32 {
        from_f16(self.0)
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
