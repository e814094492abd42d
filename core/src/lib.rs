//! The backend trait, problem description and typed plans of crossfft.
//!
//! ```text
//! builder → Problem (checked and canonical) → backend plan → execute
//! ```
//!
//! This crate validates; backends trust it. [`backend`] and [`problem`] are for those who write a
//! backend. Everything else is for those who use one.

mod array;
mod axes;
pub mod backend;
mod buffer;
mod chirp_z;
pub mod classic;
mod compose;
mod convolution;
mod element;
mod error;
pub mod expr;
mod fast_len;
mod fft;
mod filter_bank;
#[doc(hidden)]
pub mod formula;
mod frequencies;
#[cfg(any(feature = "half", feature = "ndarray"))]
pub mod interop;
mod mapped;
#[doc(hidden)]
pub mod math;
mod memory;
mod names;
mod norm;
mod ops;
#[doc(hidden)]
pub mod per_process;
mod pinned;
#[doc(hidden)]
pub mod platform;
pub mod problem;
mod program;
pub mod raw;
mod shape;
mod shared;
mod split;
mod staging;
mod stft;
mod storage;
pub mod tuning;
mod window;
mod workspace;

pub use array::{Input, Output};
pub use axes::{Axes, along};
pub use backend::{DeviceInfo, DeviceKind, Effort, Engine, FftBackend};
pub use buffer::{Buffer, View, ViewMut};
pub use chirp_z::{ChirpZ, ChirpZPlan};
pub use convolution::{
    BlockConvolution, BlockConvolver, Convolution, ConvolutionMode, ConvolutionPlan,
};
pub use element::{Element, Precision, Real};
pub use error::{Error, Result};
pub use fast_len::next_fast_len;
pub use fft::{Call, ComplexPlan, Fft, PlanCache, RealPlan, TrigPlan, mode};
pub use filter_bank::FilterBank;
pub use frequencies::{fftfreq, fftshift, ifftshift, rfftfreq};
pub use mapped::{Mapped, MappedPlan};
pub use norm::Norm;
pub use num_complex::{Complex, Complex32, Complex64};
pub use ops::{Ops, Promote};
pub use pinned::PinnedBuffer;
pub use problem::TrigType;
pub use shared::Shared;
pub use split::{deinterleave, interleave};
pub use staging::Progress;
pub use stft::{Stft, StftPlan};
pub use storage::Storage;
pub use window::Window;
pub use workspace::Workspace;
