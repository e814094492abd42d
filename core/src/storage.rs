//! The types that an array can be stored in, some of which are narrower than the arithmetic.

use std::fmt;

use crate::{Complex, Element, Precision, Real};

/// How one real number lies in memory. All but the first are computed with as `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Format {
    /// In the precision of the arithmetic.
    #[default]
    Native,
    F16,
    Bf16,
    I8,
    U8,
    I16,
    U16,
}

impl Format {
    /// The size of one number.
    pub const fn bytes(self, precision: Precision) -> usize {
        match self {
            Self::Native => precision.bytes(),
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::Bf16 | Self::I16 | Self::U16 => 2,
        }
    }

    /// The name of its Rust type, if it is narrow.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::I8 => "i8",
            Self::U8 => "u8",
            Self::I16 => "i16",
            Self::U16 => "u16",
        }
    }

    pub(crate) fn check_writable(self) -> crate::Result<()> {
        if matches!(self, Self::Native | Self::F16 | Self::Bf16) {
            return Ok(());
        }
        let name = self.name();
        Err(crate::Error::Invalid(format!(
            "the output holds {name}, but only an input may be integers"
        )))
    }
}

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// A real or complex number that a buffer can hold. The trait is sealed.
///
/// | Type, or `Complex` of it | Computed with as | May be |
/// | --- | --- | --- |
/// | `f32`, `f64` | Itself | Any array of any plan |
/// | `half::f16`, `half::bf16`, with the feature `half` | `f32` | The input or the output of a [`MappedPlan`](crate::MappedPlan) or an [expression](crate::expr) |
/// | `i8`, `u8`, `i16`, `u16` | `f32` | The input of one |
///
/// An integer stands for its own value, unscaled. A narrow result is rounded once, to the nearest,
/// and is infinite if it is too large.
pub trait Storage:
    sealed::Sealed + bytemuck::Pod + Default + PartialEq + fmt::Debug + Send + Sync + 'static
{
    /// The type that it is computed with.
    type Computed: Element;
    #[doc(hidden)]
    const STORAGE_FORMAT: Format;
}

/// Makes a real type a [`Storage`].
macro_rules! storage {
    ($type:ty, $computed:ty, $format:ident) => {
        impl $crate::storage::sealed::Sealed for $type {}

        impl $crate::Storage for $type {
            type Computed = $computed;
            const STORAGE_FORMAT: $crate::storage::Format = $crate::storage::Format::$format;
        }
    };
}

/// The same for a narrow type and for its complex form.
macro_rules! narrow {
    ($($type:ty: $format:ident),+) => {$(
        $crate::storage::storage!($type, f32, $format);
        $crate::storage::storage!($crate::Complex<$type>, $crate::Complex32, $format);
    )+};
}
#[cfg(feature = "half")]
pub(crate) use narrow;
pub(crate) use storage;

storage!(f32, f32, Native);
storage!(f64, f64, Native);
narrow!(i8: I8, u8: U8, i16: I16, u16: U16);

impl<T: Real> sealed::Sealed for Complex<T> {}

impl<T: Real> Storage for Complex<T> {
    type Computed = Self;
    const STORAGE_FORMAT: Format = Format::Native;
}

/// The real type that a stored type is computed in.
pub(crate) type RealOf<S> = <<S as Storage>::Computed as Element>::Real;
