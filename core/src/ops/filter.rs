//! Applies a [`FilterBank`] to an [expression](crate::expr).

use super::{Ops, Promote};
use crate::expr::{Destination, Expr, Job, Sources};
use crate::storage::RealOf;
use crate::{FftBackend, FilterBank, Result, Storage};

impl<B: FftBackend> Ops<B> {
    /// Applies a bank along an axis: `output[.., band, ..] = Σ weight[band, bin] · f(inputs)[.., bin, ..]`.
    /// A negative axis counts from the end.
    ///
    /// Each band is a running sum of its own bins, in order. A bin of weight zero is no part of it,
    /// so a NaN reaches only the bands that weigh it.
    ///
    /// # Errors
    /// As for [`map`](Self::map). The inputs must broadcast to a shape with the bank's bins along
    /// the axis, and the output must have that shape with the bands in their place.
    pub fn filter_bank_into<
        E: Storage,
        I,
        S: Sources<I, B, Real = RealOf<E>>,
        R: Promote<E::Computed>,
    >(
        &mut self,
        bank: &FilterBank,
        axis: isize,
        inputs: S,
        output: impl Destination<E, B>,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<()> {
        self.evaluate(Job::Filter { bank, axis }, output, |_, arrays| f(inputs.gather(arrays)))
    }
}
