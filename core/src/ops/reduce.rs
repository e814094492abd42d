//! The operations of [`Ops`] that reduce an [expression](crate::expr), whole or along axes.

use super::{Ops, Promote};
use crate::expr::{Destination, Expr, Job, Sources};
use crate::formula::{POSITION_BASE, Reduction};
use crate::{Complex, Element, FftBackend, Real, Result};

/// Each reduction has two forms. The plain one takes every element, waits for the result and
/// returns it. The `_into` form only queues work, if its arrays are on the device, and the shape of
/// its output says which axes it reduces: those that have length one there, or are missing at the
/// front. So `[rows, columns]` goes to `[rows, 1]` along its rows, to `[columns]` down its columns,
/// and to `[1]` whole.
///
/// The same call gives the same bits on every run on one device.
impl<B: FftBackend> Ops<B> {
    /// The sum of `f(inputs)`. It is taken pairwise, so its error grows as the logarithm of the
    /// number of terms. An empty sum is zero.
    pub fn sum<I, S: Sources<I, B>, R: Element<Real = S::Real>>(
        &mut self,
        inputs: S,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<R> {
        self.reduce(Reduction::Sum, inputs, f)
    }

    /// [`sum`](Self::sum) along axes, or to a scalar on the device.
    pub fn sum_into<E: Element, I, S: Sources<I, B, Real = E::Real>, R: Promote<E>>(
        &mut self,
        inputs: S,
        output: impl Destination<E, B>,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<()> {
        self.reduce_into(Reduction::Sum, inputs, output, f)
    }

    /// The sum of `conj(x)·y`, as `numpy.vdot` gives.
    pub fn dot<E: Element>(
        &mut self,
        x: impl Sources<E, B, Real = E::Real, Values = Expr<E>>,
        y: impl Sources<E, B, Real = E::Real, Values = Expr<E>>,
    ) -> Result<E> {
        let mut result = [E::default()];
        self.dot_into(x, y, &mut result)?;
        Ok(result[0])
    }

    /// [`dot`](Self::dot) along axes, or to a scalar on the device.
    pub fn dot_into<E: Element>(
        &mut self,
        x: impl Sources<E, B, Real = E::Real, Values = Expr<E>>,
        y: impl Sources<E, B, Real = E::Real, Values = Expr<E>>,
        output: impl Destination<E, B>,
    ) -> Result<()> {
        self.evaluate::<E, E>(Job::Reduce(Reduction::Sum), output, |_, arrays| {
            x.gather(arrays).conj() * y.gather(arrays)
        })
    }

    /// The L2 norm of `f(inputs)`. As in NumPy, the squares may overflow or underflow.
    pub fn norm<I, S: Sources<I, B>, R: Element<Real = S::Real>>(
        &mut self,
        inputs: S,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<S::Real> {
        self.reduce(Reduction::RootOfSum, inputs, |values| f(values).norm_sqr())
    }

    /// [`norm`](Self::norm) along axes, or to a scalar on the device.
    pub fn norm_into<I, S: Sources<I, B>, R: Element<Real = S::Real>>(
        &mut self,
        inputs: S,
        output: impl Destination<S::Real, B>,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<()> {
        self.reduce_into(Reduction::RootOfSum, inputs, output, |values| f(values).norm_sqr())
    }

    /// The least of `f(inputs)`, or NaN if any is.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if there are no elements, as for `max` and `argmax`.
    pub fn min<I, S: Sources<I, B>>(
        &mut self,
        inputs: S,
        f: impl FnOnce(S::Values) -> Expr<S::Real>,
    ) -> Result<S::Real> {
        self.reduce(Reduction::Min, inputs, f)
    }

    /// [`min`](Self::min) along axes, or to a scalar on the device.
    pub fn min_into<I, S: Sources<I, B>>(
        &mut self,
        inputs: S,
        output: impl Destination<S::Real, B>,
        f: impl FnOnce(S::Values) -> Expr<S::Real>,
    ) -> Result<()> {
        self.reduce_into(Reduction::Min, inputs, output, f)
    }

    /// The greatest of `f(inputs)`, or NaN if any is.
    pub fn max<I, S: Sources<I, B>>(
        &mut self,
        inputs: S,
        f: impl FnOnce(S::Values) -> Expr<S::Real>,
    ) -> Result<S::Real> {
        self.reduce(Reduction::Max, inputs, f)
    }

    /// [`max`](Self::max) along axes, or to a scalar on the device.
    pub fn max_into<I, S: Sources<I, B>>(
        &mut self,
        inputs: S,
        output: impl Destination<S::Real, B>,
        f: impl FnOnce(S::Values) -> Expr<S::Real>,
    ) -> Result<()> {
        self.reduce_into(Reduction::Max, inputs, output, f)
    }

    /// The row-major position of the first greatest of `f(inputs)`, or of the first NaN.
    pub fn argmax<I, S: Sources<I, B>>(
        &mut self,
        inputs: S,
        f: impl FnOnce(S::Values) -> Expr<S::Real>,
    ) -> Result<usize> {
        let digits: Complex<S::Real> = self.reduce(Reduction::ArgMax, inputs, f)?;
        Ok(digits.re.into_f64() as usize + digits.im.into_f64() as usize * POSITION_BASE)
    }

    /// [`argmax`](Self::argmax) along axes, or to a scalar on the device. A position counts through
    /// the reduced axes, and is written as a real number, which a later expression can compare with
    /// an [index](Expr::index).
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for more than 2²⁴ terms in `f32`, which could not
    /// hold every position.
    pub fn argmax_into<I, S: Sources<I, B>>(
        &mut self,
        inputs: S,
        output: impl Destination<S::Real, B>,
        f: impl FnOnce(S::Values) -> Expr<S::Real>,
    ) -> Result<()> {
        self.reduce_into(Reduction::ArgMax, inputs, output, f)
    }

    fn reduce<E: Element, I, S: Sources<I, B>, R: Element<Real = E::Real>>(
        &mut self,
        reduction: Reduction,
        inputs: S,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<E> {
        let mut result = [E::default()];
        self.reduce_into::<E, I, S, R>(reduction, inputs, &mut result, f)?;
        Ok(result[0])
    }

    fn reduce_into<E: Element, I, S: Sources<I, B>, R: Element<Real = E::Real>>(
        &mut self,
        reduction: Reduction,
        inputs: S,
        output: impl Destination<E, B>,
        f: impl FnOnce(S::Values) -> Expr<R>,
    ) -> Result<()> {
        self.evaluate(Job::Reduce(reduction), output, |_, arrays| f(inputs.gather(arrays)))
    }
}
