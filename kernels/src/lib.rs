//! The GPU kernel generator that the GPU backends of crossfft share. It knows no driver.
//!
//! This crate is an internal part of those backends: its interface may change in any release.

pub mod cache;
pub mod formula;
mod generator;
mod limits;

pub mod pointwise;
mod print;
mod recipe;
pub mod runtime;
pub mod tree;
pub mod vendor;

pub use crossfft_core::tuning;
pub use generator::{candidate, candidates, fit, labels, recipe, unaligned_recipe};
pub use limits::{CarveOut, Dialect, Limits, WGSL_REGISTER_PERCENT};
pub use print::wgsl;
pub use recipe::{Arg, Kernel, Launch, Recipe, Slot};
