//! A transform with an expression on its input and one on its output, either of which may be stored
//! in a narrow type.

mod entries;
mod operation;
mod placing;
mod plan;
mod raw;

use std::marker::PhantomData;

use operation::Operation;
pub(crate) use operation::{CallersArray, Unmapped};
pub use plan::MappedPlan;
pub(crate) use raw::narrow_program;

use crate::expr::{Expr, Recorded};
use crate::problem::Domain;
use crate::{Element, FftBackend, Result, Storage};

/// One direction of a transform, from elements of `X` to elements of `Z`, with
/// [expressions](crate::expr) before and after it. Its arrays may be of any [`Storage`] type.
///
/// It comes from `before`, `after`, `forward` or `inverse` of an [`Fft`](crate::Fft) or an
/// [`Stft`](crate::Stft), or from `before` or `after` of a [`Convolution`](crate::Convolution).
/// Describe the transform itself first.
///
/// ```
/// use crossfft_core::expr::table;
/// use crossfft_core::{Fft, FftBackend, Result};
///
/// fn decibels<B: FftBackend>(device: &B, samples: &[i16], window: &[f32]) -> Result<Vec<f32>> {
///     let mut plan = Fft::real([samples.len()])
///         .before(|x| x * table([window.len()], window))
///         .after(|bin| bin.norm_sqr().log10() * 10.0)
///         .plan(device)?;
///     let mut levels = vec![0.0; plan.output_len()];
///     plan.apply_into(samples, &mut levels)?;
///     Ok(levels)
/// }
/// ```
///
/// Each closure runs once, at once. An [index](Expr::index) or a [table](crate::expr::table) goes by
/// the shape of the array on its side. Zero padding is added after `before`, and a
/// [`Norm`](crate::Norm) scales ahead of `after`.
///
/// A GPU's generated kernels compute the expressions within their first load and their last store.
/// Elsewhere each is a pass of its own, through the workspace.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mapped<X, Z> {
    operation: Operation,
    before: Recorded,
    after: Recorded,
    elements: PhantomData<(X, Z)>,
}

impl<X: Element, Z: Element<Real = X::Real>> Mapped<X, Z> {
    fn new(operation: Operation) -> Self {
        let [before, after] = [Domain::of::<X>(), Domain::of::<Z>()].map(Recorded::identity);
        Self { operation, before, after, elements: PhantomData }
    }

    /// Applies `f` to each element of the input, ahead of all that is described so far.
    pub fn before<W: Element<Real = X::Real>>(
        self,
        f: impl FnOnce(Expr<W>) -> Expr<X>,
    ) -> Mapped<W, Z> {
        let Self { operation, before, after, .. } = self;
        Mapped { operation, before: before.preceded(f), after, elements: PhantomData }
    }

    /// Applies `f` to each element of the result, after all that is described so far.
    pub fn after<W: Element<Real = X::Real>>(
        self,
        f: impl FnOnce(Expr<Z>) -> Expr<W>,
    ) -> Mapped<X, W> {
        let Self { operation, before, after, .. } = self;
        Mapped { operation, before, after: after.followed(f), elements: PhantomData }
    }

    /// Checks the description and plans it on a device, for an input of `I` and an output of `O`.
    ///
    /// # Errors
    /// As for [`Fft`](crate::Fft#errors) and for [`Ops::map`](crate::Ops::map). The transform must
    /// write all of its output array.
    pub fn plan<I, O, B>(&self, device: &B) -> Result<MappedPlan<I, O, B>>
    where
        I: Storage<Computed = X>,
        O: Storage<Computed = Z>,
        B: FftBackend,
    {
        MappedPlan::new(device, &self.operation, [&self.before, &self.after])
    }
}
