//! The inner loops of crossfft's CPU backend. This crate is internal: its interface is not kept
//! between releases.
//!
//! Each kernel is written once over a vector of complex numbers, and compiled for each precision
//! and instruction set behind the function pointers of [`Kernels`], so nothing above is generic.
//! The crate depends on no other. It therefore compiles while they do, and no edit to them
//! compiles it again.
//!
//! | Module | The lanes of a vector hold |
//! | --- | --- |
//! | [`across`] | the same element of neighbouring lines |
//! | [`along`] | neighbouring elements of one line |
//!
//! Kernels take addresses and distances in bytes, as a caller's strides may leave gaps that no
//! reference may cover. With debug assertions, [`bounds`] checks each load and store.

// Loops over a constant count of registers are written with indices, which the optimiser unrolls
// with far less work than it takes to see through iterators.
#![allow(clippy::needless_range_loop)]

pub mod across;
mod aligned;
pub mod along;
pub mod bounds;
mod butterfly;
pub mod instances;
mod kernels;
mod stream;
mod vector;

pub use aligned::{AlignedBytes, CACHE_LINE, Table};
pub use butterfly::any_odd::{MAX_ODD_RADIX, ODD_GROUP};
pub use kernels::{BatchKernel, Kernels, Radix};
pub use stream::Stream;
