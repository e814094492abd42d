//! The operations of [`Ops`] that compute an [expression](crate::expr) for each element.

use super::{Ops, Promote};
use crate::expr::{Destination, Expr, Gathered, Job, Sources, Trace};
use crate::formula::Reduction;
use crate::storage::RealOf;
use crate::{Element, FftBackend, Real, Result, Storage};

impl<B: FftBackend> Ops<B> {
    /// `data = f(data)`, for each element. See [`expr`](crate::expr).
    ///
    /// # Errors
    /// This and the other methods that take an expression fail before they write anything:
    /// - with [`Error::Length`](crate::Error::Length) if an array does not have its shape's length;
    /// - with [`Error::Invalid`](crate::Error::Invalid) if the shapes do not broadcast, an axis is
    ///   out of range, the output holds integers, or the expression is past its [limits](crate::expr#limits);
    /// - with [`Error::Unsupported`](crate::Error::Unsupported) on a backend without expressions.
    pub fn map<E: Storage, R: Promote<E::Computed>>(
        &mut self,
        data: impl Destination<E, B>,
        f: impl FnOnce(Expr<E::Computed>) -> Expr<R>,
    ) -> Result<()> {
        self.evaluate(Job::Map, data, |own, _| f(own))
    }

    /// `data = f(data, inputs)`, for each element. The inputs broadcast to the data's shape.
    pub fn zip<E: Storage, I, S: Sources<I, B, Real = RealOf<E>>, R: Promote<E::Computed>>(
        &mut self,
        data: impl Destination<E, B>,
        inputs: S,
        f: impl FnOnce(Expr<E::Computed>, S::Values) -> Expr<R>,
    ) -> Result<()> {
        self.evaluate(Job::Map, data, |own, arrays| f(own, inputs.gather(arrays)))
    }

    /// `output = f(inputs)`, for each element. The inputs broadcast to the output's shape.
    pub fn map_into<E: Storage, I, S: Sources<I, B, Real = RealOf<E>>, R: Promote<E::Computed>>(
        &mut self,
        inputs: S,
        output: impl Destination<E, B>,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<()> {
        self.evaluate(Job::Map, output, |_, arrays| f(inputs.gather(arrays)))
    }

    /// Records `compute`, which gets the output's element and gathers the inputs, and runs it.
    pub(super) fn evaluate<'a, E: Storage, R: Element<Real = RealOf<E>>>(
        &mut self,
        job: Job<'_>,
        output: impl Destination<E, B> + 'a,
        compute: impl FnOnce(Expr<E::Computed>, &mut Gathered<'a, B>) -> Expr<R>,
    ) -> Result<()> {
        let mut arrays = Gathered::new();
        let trace = Trace::of(|| {
            let term = compute(output.gather(&mut arrays), &mut arrays).number;
            let fills_both_parts =
                E::Computed::IS_COMPLEX && job.reduction() != Some(Reduction::ArgMax);
            if fills_both_parts { term.widened() } else { term }
        })?;
        self.expressions.run(&self.set.device, RealOf::<E>::PRECISION, job, &arrays, trace)
    }
}
