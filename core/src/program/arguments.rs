//! The borrowed arrays of one call.

use std::fmt;

use crate::array::Array;
use crate::problem::Placement;
use crate::{Complex64, Element, FftBackend, Input, Output, Storage};

/// The arrays of one run of a [`RawPlan`](crate::raw::RawPlan).
///
/// An array starts at the lowest element that the problem's strides reach, and may go on past the
/// highest. Its type must be the plan's; a real array may stand for interleaved complex
/// data, and the reverse.
#[must_use]
pub struct Arguments<'a, B: FftBackend> {
    /// Absent in place, and for an operation that reads nothing.
    pub(crate) input: Option<Array<'a, B>>,
    pub(crate) output: Array<'a, B>,
    pub(crate) factor: Option<Array<'a, B>>,
    pub(crate) alpha: Complex64,
    pub(crate) placement: Placement,
}

impl<'a, B: FftBackend> Arguments<'a, B> {
    #[inline(always)]
    pub(crate) fn of(
        input: Option<Array<'a, B>>,
        output: Array<'a, B>,
        placement: Placement,
    ) -> Self {
        Self { input, output, factor: None, alpha: Complex64::ONE, placement }
    }

    /// For an [out-of-place](Placement::OutOfPlace) problem.
    #[inline(always)]
    pub fn new<I: Storage, O: Storage>(
        input: &'a (impl Input<I, B> + ?Sized),
        output: &'a mut (impl Output<O, B> + ?Sized),
    ) -> Self {
        Self::of(Some(input.array()), output.array_mut(), Placement::OutOfPlace)
    }

    /// For a [destructive](Placement::Destructive) problem.
    #[inline(always)]
    pub fn destructive<I: Element, O: Element>(
        input: &'a mut (impl Output<I, B> + ?Sized),
        output: &'a mut (impl Output<O, B> + ?Sized),
    ) -> Self {
        Self::of(Some(input.array_mut()), output.array_mut(), Placement::Destructive)
    }

    /// For an [in-place](Placement::InPlace) problem, or for a fill, which has no input.
    #[inline(always)]
    pub fn in_place<E: Element>(data: &'a mut (impl Output<E, B> + ?Sized)) -> Self {
        Self::of(None, data.array_mut(), Placement::InPlace)
    }

    /// Adds the problem's [factor](crate::problem::Problem::factor_domain).
    #[inline(always)]
    pub fn factor<E: Element>(mut self, factor: &'a (impl Input<E, B> + ?Sized)) -> Self {
        self.factor = Some(factor.array());
        self
    }

    /// Sets the scalar of a pointwise problem. It is one unless set.
    #[inline(always)]
    pub fn alpha(mut self, alpha: Complex64) -> Self {
        self.alpha = alpha;
        self
    }

    /// The array that is read.
    #[inline(always)]
    pub(crate) fn source(&self) -> &Array<'a, B> {
        self.input.as_ref().unwrap_or(&self.output)
    }
}

impl<B: FftBackend> fmt::Debug for Arguments<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arguments")
            .field("input_len", &self.input.as_ref().map(Array::len))
            .field("output_len", &self.output.len())
            .field("factor_len", &self.factor.as_ref().map(Array::len))
            .field("alpha", &self.alpha)
            .finish()
    }
}
