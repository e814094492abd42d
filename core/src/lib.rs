//! The backend trait, problem description and typed plans of crossfft.
//!
//! ```text
//! builder → Problem (checked and canonical) → backend plan → execute
//! ```
//!
//! This crate validates; backends trust it. [`backend`] and [`problem`] are for those who write a
//! backend. Everything else is for those who use one.

pub mod backend;
mod element;
mod error;
pub mod problem;

pub use backend::{DeviceInfo, DeviceKind, Effort, Engine, FftBackend};
pub use element::{Element, Precision, Real};
pub use error::{Error, Result};
pub use num_complex::{Complex, Complex32, Complex64};
