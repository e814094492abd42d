//! Other libraries' arrays. Each module is named for the version that it works with, so that a
//! newer one can sit beside it.

pub mod ndarray_0_17;
