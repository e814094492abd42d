//! The number theory, roots of unity and conversions that the CPU's and the GPU's engines share.
//!
//! This module is internal to crossfft's own crates. It may change in any release.

mod factors;
mod halves;
mod roots;

pub use factors::{
    divisors, is_smooth, prime_factors, primitive_root, small_factors, smooth_between,
};
pub use halves::{from_bf16, from_f16, to_bf16, to_f16};
pub use roots::{Roots, root_of_unity};
