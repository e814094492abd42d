//! The number theory and the roots of unity that the CPU's and the GPU's engines share.
//!
//! This module is internal to crossfft's own crates. It may change in any release.

mod factors;
mod roots;

pub use factors::{
    divisors, is_smooth, prime_factors, primitive_root, small_factors, smooth_between,
};
pub use roots::{Roots, root_of_unity};
