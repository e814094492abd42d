//! The element types that transforms work on: `f32`, `f64` and their complex forms.

use std::fmt;
use std::iter::Sum;

use num_complex::Complex;

/// The width of the floating-point numbers in a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl Precision {
    /// The size of one real number.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// The type's `EPSILON`.
    pub const fn epsilon(self) -> f64 {
        match self {
            Self::Single => f32::EPSILON as f64,
            Self::Double => f64::EPSILON,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Single => "f32",
            Self::Double => "f64",
        })
    }
}

/// A real or complex number that is computed with as it is stored. The trait is sealed.
pub trait Element: crate::Storage<Computed = Self> {
    /// The type of the real part.
    type Real: Real;
    /// Whether the type has an imaginary part.
    const IS_COMPLEX: bool;
}

/// `f32` or `f64`, with what generic code needs of one: the arithmetic and functions of
/// `num_traits::Float`, constants such as `T::PI()`, sums and printing. The trait is sealed.
pub trait Real:
    Element<Real = Self>
    + num_traits::Float
    + num_traits::FloatConst
    + num_traits::NumAssign
    + Sum
    + for<'a> Sum<&'a Self>
    + fmt::Display
{
    /// The precision that describes this type in a problem.
    const PRECISION: Precision;
    /// Rounds to this type.
    fn from_f64(value: f64) -> Self;
    /// Widens, exactly.
    fn into_f64(self) -> f64;
}

macro_rules! real {
    ($type:ty, $precision:ident) => {
        impl Element for $type {
            type Real = Self;
            const IS_COMPLEX: bool = false;
        }

        impl Real for $type {
            const PRECISION: Precision = Precision::$precision;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn into_f64(self) -> f64 {
                self.into()
            }
        }
    };
}
real!(f32, Single);
real!(f64, Double);

impl<T: Real> Element for Complex<T> {
    type Real = T;
    const IS_COMPLEX: bool = true;
}
