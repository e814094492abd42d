//! A backend for tests, which runs the GPU kernels' trees on the host.
//!
//! An [`Interpreter`] plans as a GPU with the given [`Limits`](crossfft_kernels::Limits) would, and
//! runs the very kernels that it would get. What a GPU lets pass, or gets wrong only now and then,
//! is an error here on every run:
//!
//! - an access that is misaligned, or outside its operand or shared array;
//! - a write to memory that the kernel may only read;
//! - a read of shared memory, or of the workspace, that nothing has written;
//! - two accesses to one element, one of them a write, that nothing orders;
//! - a barrier that not all threads reach;
//! - another group's shared memory, reached outside a pair of cluster barriers;
//! - a wait that would not end, or could end too soon, and a counter that is left above zero.
//!
//! Clusters run one at a time, in a shuffled order. The threads of one run in lockstep under a
//! mask, so that a node of the tree is dispatched once for all of them. A race is found from the
//! order that the kernel establishes, never from the order in which it happened to be run.
//!
//! ```
//! use crossfft_conformance::{Outcome, Suite};
//! use crossfft_interpreter::Interpreter;
//! use crossfft_kernels::{Dialect, Limits};
//!
//! let h100 = Interpreter::new(Limits::h100(Dialect::Cuda));
//! let case = Suite::new(&h100).replay("rfft:f32:7x[1000]")?;
//! assert_eq!(case.run().outcome, Outcome::Passed);
//! # Ok::<(), crossfft_core::Error>(())
//! ```

mod backend;
mod machine;
mod memory;

pub use backend::Interpreter;
pub use memory::Memory;
