//! Your own arithmetic on each element, on any device.
//!
//! [`Ops::map`](crate::Ops::map), [`Ops::sum`](crate::Ops::sum) and their relatives take a closure
//! from [`Expr`]s to an `Expr`. It runs once for each call, on the host, and only records what to
//! compute; the device then does that for every element, in one pass.
//!
//! A transform takes such a closure for its input and one for its output: see [`Mapped`](crate::Mapped).
//!
//! A number that the closure uses is an argument of that pass, so a new value compiles nothing.
//!
//! Arrays are packed in row-major order. One that is not given a shape with [`shaped`] has one
//! axis. They broadcast as in NumPy, so an array of one element is a scalar that stays on the device.
//!
//! # Limits
//! An expression has at most 16 arrays, of which a split one is two; 32 numbers, of which a complex
//! one is two; and 512 steps, each an operation on real numbers. A complex product is 6 steps, and
//! no function is more than 25. Past a limit, the call fails with
//! [`Error::Invalid`](crate::Error::Invalid).

mod arrays;
mod broadcast;
mod condition;
mod evaluator;
mod functions;
mod number;
mod operators;
mod recorded;
mod table;
mod trace;

use std::marker::PhantomData;

pub(crate) use arrays::Gathered;
pub use arrays::{Destination, Shaped, Sources, shaped};
pub use condition::Condition;
pub(crate) use evaluator::{Evaluator, Job};
use number::Number;
pub use operators::Term;
pub(crate) use recorded::Recorded;
pub use table::table;
pub(crate) use trace::Trace;

/// A real or complex number of type `E` that the device will compute for each element.
///
/// It has `+`, `-`, `*` and `/` with any [`Term`] on either side. It means something only within
/// the closure that it came from: using it in another makes that call fail.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Expr<E> {
    pub(crate) number: Number,
    element: PhantomData<E>,
}

impl<E: crate::Element> Expr<E> {
    /// A real number may stand for a complex `E`.
    fn new(number: Number) -> Self {
        Self { number: if E::IS_COMPLEX { number.widened() } else { number }, element: PhantomData }
    }
}
