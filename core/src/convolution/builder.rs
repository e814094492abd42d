//! [`Convolution`], the builder. It only records; planning checks.

use super::ConvolutionPlan;
use super::geometry::Geometry;
use super::mode::ConvolutionMode;
use super::shapes::Shapes;
use crate::axes::AxesArgument;
use crate::backend::PlanOptions;
use crate::problem::Domain;
use crate::{Element, FftBackend, Precision, Real, Result};

/// Describes the convolution or correlation of a signal with a filter, and plans it.
///
/// All arrays are packed in row-major order, and have the element type that the plan is used on,
/// real or complex. A shape with one dimension for each of the [`axes`](Self::axes) lies along
/// them, in rising order; otherwise the two are lined up at their ends. Along a dimension that is not
/// convolved they are equal, which gives each channel a filter of its own, or one of them is 1 or
/// missing, and that operand is then used for every channel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Convolution {
    signal: Vec<usize>,
    filter: Vec<usize>,
    axes: Option<Vec<isize>>,
    mode: ConvolutionMode,
    correlate: bool,
    pub(crate) options: PlanOptions,
}

impl Convolution {
    /// The full convolution along all the dimensions that both shapes have.
    pub fn new(signal_shape: impl AsRef<[usize]>, filter_shape: impl AsRef<[usize]>) -> Self {
        Self {
            signal: signal_shape.as_ref().to_vec(),
            filter: filter_shape.as_ref().to_vec(),
            axes: None,
            mode: ConvolutionMode::Full,
            correlate: false,
            options: PlanOptions::default(),
        }
    }

    /// Convolves along these axes; a negative one counts from the end.
    ///
    /// It takes a list of `isize`, or one axis as an `isize`, a `usize` or `ndarray`'s `Axis`.
    /// A list of the last two goes through [`along`](crate::along).
    pub fn axes<Form>(mut self, axes: impl AxesArgument<Form>) -> Self {
        self.axes = Some(axes.into_list().into_vec());
        self
    }

    /// Sets which part of the result is kept.
    pub fn mode(mut self, mode: ConvolutionMode) -> Self {
        self.mode = mode;
        self
    }

    /// Correlates instead: the result at lag `k` is `Σ x[j + k]·conj(h[j])`. As in
    /// `scipy.signal.correlate`, the full result starts at lag `1 - m`; the circular one starts at 0.
    pub fn correlate(mut self, correlate: bool) -> Self {
        self.correlate = correlate;
        self
    }

    crate::raw::option_methods!();

    /// Checks the description and plans it on a device. Give the plan a filter before its first run.
    ///
    /// # Errors
    /// As for [`Fft`](crate::Fft#errors).
    pub fn plan<E: Element, B: FftBackend>(&self, device: &B) -> Result<ConvolutionPlan<E, B>> {
        let geometry = self.geometry(E::Real::PRECISION, Domain::of::<E>())?;
        ConvolutionPlan::new(device, geometry, &self.options)
    }

    pub(crate) fn geometry(&self, precision: Precision, domain: Domain) -> Result<Geometry> {
        let shapes = Shapes::new(&self.signal, &self.filter, self.axes.as_deref())?;
        Geometry::new(shapes, self.mode, self.correlate, (precision, domain))
    }
}
