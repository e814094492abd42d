//! The CPU backend of crossfft.
//!
//! Planning has two halves. `recipe` chooses, and gives plain data: the passes of a problem, each of
//! which transforms the lines along one axis, and an algorithm for each pass. `build` then makes the
//! tables and a tree of tasks. That holds no mutable state: all scratch memory is the caller's.
//!
//! | Module | Takes | The lanes of a vector hold |
//! | --- | --- | --- |
//! | `along` | packed lines, alone or in batches | neighbouring elements of a line |
//! | `across` | strided axes, padding, windows, convolutions, and long lines in four steps | one element of neighbouring lines |
//! | `formula` | the caller's own expressions, and reductions | neighbouring elements |
//! | `vendor` | all of [`Engine::Vendor`](crossfft_core::Engine), on rustfft | |
//!
//! The inner loops are a crate of their own, written once and compiled for each [`InstructionSet`].
//! A cost model chooses, unless [`Effort::Measure`](crossfft_core::Effort) has timed the candidates.
//!
//! ```
//! use crossfft_core::FftBackend;
//! use crossfft_cpu::Cpu;
//!
//! let cpu = Cpu::with_threads(2)?;
//! assert_eq!((cpu.info().id.as_str(), cpu.threads()), ("cpu", 2));
//! # Ok::<(), crossfft_core::Error>(())
//! ```

mod across;
mod along;
mod build;
mod caches;
mod device;
mod formula;
mod host;
#[doc(hidden)]
pub mod internals;
pub mod interop;
mod isa;
mod measure;
mod memory;
mod node;
mod operands;
mod overlap_add;
mod pass;
mod plan;
mod planner;
mod pointwise;
mod recipe;
mod tables;
mod threads;
mod timing;
mod vectorised;
mod vendor;

pub use device::Cpu;
pub use isa::InstructionSet;
pub use memory::CpuMemory;
pub use plan::CpuPlan;
