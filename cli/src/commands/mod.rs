//! The subcommands.

pub mod check;
pub mod convolve;
pub mod devices;
pub mod stft;
pub mod transform;
