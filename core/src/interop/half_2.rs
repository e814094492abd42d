//! The 16-bit floats of `half` 2, as [`Storage`](crate::Storage) types.

pub use half::{bf16, f16};

crate::storage::narrow!(f16: F16, bf16: Bf16);
