//! The CPU backend of crossfft.
//!
//! A problem becomes a list of passes, each of which transforms the lines along one axis. Passes
//! that can share the cache are grouped, and each is given to an engine. The result is a tree of
//! steps that holds no mutable state: all scratch memory comes from the caller's workspace.
//!
//! ```
//! use crossfft_core::FftBackend;
//! use crossfft_cpu::Cpu;
//!
//! let cpu = Cpu::with_threads(2)?;
//! assert_eq!((cpu.info().id.as_str(), cpu.threads()), ("cpu", 2));
//! # Ok::<(), crossfft_core::Error>(())
//! ```

mod device;
mod engine;
mod host;
mod memory;
mod pass;
mod pointwise;
mod roots;
mod schedule;
mod step;
mod threads;
mod vendor;

pub use device::{Cpu, CpuPlan};
pub use memory::CpuMemory;
