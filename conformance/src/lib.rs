//! The conformance suite that every crossfft backend passes.
//!
//! Any [`FftBackend`](crossfft_core::FftBackend) joins it with one test:
//!
//! ```
//! use crossfft_conformance::Suite;
//! use crossfft_core::FftBackend;
//!
//! fn keeps_the_contract(backend: &impl FftBackend) {
//!     Suite::new(backend).assert_passes();
//! }
//! ```
//!
//! [`Suite::cases`] gives the list instead, for a harness or a table. Results are held to an oracle
//! in double-double arithmetic that shares no code with any backend; [`reference()`] and [`bound`]
//! offer it to other tests. A failure names the problem, and [`Suite::replay`] runs that one again
//! on the same data.

mod cases;
mod checks;
mod oracle;
mod random;
mod shorthand;
mod suite;
mod target;

#[doc(hidden)]
pub use cases::drawn_problem;
pub use oracle::{bound, reference};
#[doc(hidden)]
pub use shorthand::parse as parse_problem;
pub use suite::{Case, Outcome, Report, Suite, Tier, run_all};
