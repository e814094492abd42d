//! The short-time Fourier transform and its inverse: the builder and the typed plan.

mod frames;
mod inverse;

use std::marker::PhantomData;

use frames::{Frames, Framing};

use crate::backend::PlanOptions;
use crate::mapped::{CallersArray, Unmapped};
use crate::problem::Domain;
use crate::program::{Arguments, Program};
use crate::raw::{PlanSet, plan_methods};
use crate::{
    Call, Complex, DeviceInfo, Element, Error, FftBackend, Input, Output, Precision, Real, Result,
};

/// Describes a short-time Fourier transform, and plans it.
///
/// The result is that of `torch.stft`, unscaled, but with shape `(..., frames, bins)`, where `...`
/// is the signal's shape without its axis of time. A real signal has `frame / 2 + 1` bins and a
/// complex one has `frame`. Both arrays are packed in row-major order.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Stft {
    framing: Framing,
    pub(crate) options: PlanOptions,
    calls: Vec<Call>,
}

impl Stft {
    /// Centred frames of `frame` samples, `hop` apart along the last axis of a signal of this shape,
    /// under a periodic Hann window.
    pub fn new(shape: impl AsRef<[usize]>, frame: usize, hop: usize) -> Self {
        let shape = shape.as_ref().to_vec();
        let framing = Framing { shape, frame, hop, axis: -1, window: None, centered: true };
        Self { framing, options: PlanOptions::default(), calls: vec![Call::FORWARD_INTO] }
    }

    /// Sets the axis of time; a negative one counts from the end.
    pub fn axis(mut self, axis: isize) -> Self {
        self.framing.axis = axis;
        self
    }

    /// Sets the window: any weights, such as those of a named [`Window`](crate::Window). One shorter
    /// than a frame lies in its middle, between zeros.
    pub fn window<T: Real>(mut self, window: impl AsRef<[T]>) -> Self {
        self.framing.window =
            Some(window.as_ref().iter().map(|weight| weight.into_f64()).collect());
        self
    }

    /// Sets whether frame `t` is centred on sample `t * hop`, with the signal reflected about its
    /// ends for half a frame, or starts there, with only the frames that fit.
    pub fn centered(mut self, centered: bool) -> Self {
        self.framing.centered = centered;
        self
    }

    crate::raw::option_methods!();

    /// Sets which of [`Call::FORWARD_INTO`] and [`Call::INVERSE_INTO`] are planned at once, in place
    /// of the first. The other is planned on its first use.
    pub fn prepare(mut self, calls: impl AsRef<[Call]>) -> Self {
        self.calls = calls.as_ref().to_vec();
        self
    }

    /// Checks the description and plans it on a device, for a signal of real or complex `E`.
    ///
    /// # Errors
    /// As for [`Fft`](crate::Fft#errors).
    pub fn plan<E: Element, B: FftBackend>(&self, device: &B) -> Result<StftPlan<E, B>> {
        let frames = Frames::new(&self.framing, E::Real::PRECISION, Domain::of::<E>())?;
        let mut plan =
            StftPlan { set: PlanSet::new(device, &self.options), frames, element: PhantomData };
        self.calls.iter().try_for_each(|&call| plan.prepare(call))?;
        Ok(plan)
    }

    pub(crate) fn unmapped(
        &self,
        device: &DeviceInfo,
        precision: Precision,
        domain: Domain,
        inverse: bool,
    ) -> Result<Unmapped> {
        let frames = Frames::new(&self.framing, precision, domain)?;
        let (steps, signature) = if inverse { frames.inverse(device) } else { frames.forward() }?;
        let mut arrays =
            [&self.framing.shape, &frames.spectrum_shape].map(|s| CallersArray::packed(s));
        arrays.rotate_left(usize::from(inverse));
        Ok(Unmapped { steps, signature, arrays })
    }
}

/// A planned short-time Fourier transform, from [`Stft`].
///
/// Each method takes host data or device buffers, and checks its arguments before it writes anything.
#[derive(Debug)]
pub struct StftPlan<E, B: FftBackend> {
    set: PlanSet<B>,
    frames: Frames,
    element: PhantomData<E>,
}

impl<E: Element, B: FftBackend> StftPlan<E, B> {
    /// Writes the spectrum of each frame of `signal`.
    #[inline]
    pub fn forward_into(
        &mut self,
        signal: &(impl Input<E, B> + ?Sized),
        spectrum: &mut (impl Output<Complex<E::Real>, B> + ?Sized),
    ) -> Result<()> {
        self.run(Call::FORWARD_INTO, &Arguments::new(signal, spectrum))
    }

    /// Writes the signal whose frames are nearest to `spectrum` in least squares, as `torch.istft`
    /// does. Samples at either end that no window weighs become zero.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the window and the hop leave a gap inside the signal.
    #[inline]
    pub fn inverse_into(
        &mut self,
        spectrum: &(impl Input<Complex<E::Real>, B> + ?Sized),
        signal: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        self.run(Call::INVERSE_INTO, &Arguments::new(spectrum, signal))
    }

    fn run(&mut self, call: Call, arguments: &Arguments<'_, B>) -> Result<()> {
        self.prepare(call)?;
        self.set.run(usize::from(call.inverse), arguments)
    }

    /// Plans [`Call::FORWARD_INTO`] or [`Call::INVERSE_INTO`] now, so that its first use does not
    /// have to.
    pub fn prepare(&mut self, call: Call) -> Result<()> {
        if call != Call::FORWARD_INTO && call != Call::INVERSE_INTO {
            return Err(Error::Invalid(format!(
                "an STFT runs out of place on interleaved data, as Call::FORWARD_INTO or \
                 Call::INVERSE_INTO, not as {call:?}"
            )));
        }
        self.set.prepare(usize::from(call.inverse), |device, options| {
            let (steps, signature) = if call.inverse {
                self.frames.inverse(device.info())
            } else {
                self.frames.forward()
            }?;
            Program::composed(device, steps, signature, options)
        })
    }

    /// The spectrum's shape, `(..., frames, bins)`.
    pub fn spectrum_shape(&self) -> &[usize] {
        &self.frames.spectrum_shape
    }

    /// The elements in the spectrum.
    pub fn spectrum_len(&self) -> usize {
        self.frames.spectrum_len()
    }

    /// A second plan, for another thread. It shares this one's kernels and tables, and has its own
    /// workspace.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { set: self.set.try_clone()?, frames: self.frames.clone(), element: PhantomData })
    }

    plan_methods!();
}
