//! 2-D and 3-D transforms of an array that is spread over the ranks of an MPI communicator.
//!
//! Each rank holds one *box* of the array, packed in row-major order in a host slice, and does its
//! part of the work on a device of its own choice. Planning and transforming are collective: every
//! rank makes the same calls in the same order, and if one fails, all return an error.
//!
//! ```no_run
//! use crossfft::distributed::DistributedFft;
//! use crossfft::interop::mpi_0_8::{self, mpi};
//! use crossfft::{Complex64, Device};
//!
//! let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("once");
//! let ranks = mpi_0_8::ranks(&universe.world())?;
//! let mut plan = DistributedFft::real([256, 256, 256]).plan(&ranks, &Device::cpu())?;
//! let signal = vec![1.0; plan.signal_len()];
//! let mut spectrum = vec![Complex64::ZERO; plan.spectrum_len()];
//! plan.forward_into(&signal, &mut spectrum)?;
//! # Ok::<(), crossfft::Error>(())
//! ```

mod block;
mod builder;
mod exchange;
mod local_phase;
mod plan;
mod ranks;
mod route;

pub use builder::{Decomposition, DistributedFft};
pub use plan::DistributedPlan;
pub use ranks::Ranks;
pub(crate) use ranks::Transport;
