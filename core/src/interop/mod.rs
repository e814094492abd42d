//! Other libraries' types. Each module is named for the version that it works with, so that a
//! newer one can sit beside it.

#[cfg(feature = "half")]
pub mod half_2;
#[cfg(feature = "ndarray")]
pub mod ndarray_0_17;
