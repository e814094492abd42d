//! The typed plans. Their types keep real and complex data, and the two precisions, apart.

use std::marker::PhantomData;

use super::Call;
use super::geometry::Geometry;
use crate::program::Arguments;
use crate::raw::{PlanSet, plan_methods};
use crate::{Complex, FftBackend, Input, Output, Real, Result};

/// A planned transform of complex signals, from [`Fft::complex`](crate::Fft::complex).
///
/// Each method takes host data, device buffers or split pairs: see [`Input`]. It checks its
/// arguments before it writes anything.
#[derive(Debug)]
pub struct ComplexPlan<T, B: FftBackend> {
    pub(super) set: PlanSet<B>,
    pub(super) geometry: Geometry,
    pub(super) precision: PhantomData<T>,
}

/// A planned transform of real signals, from [`Fft::real`](crate::Fft::real).
///
/// Each method takes host data, device buffers or a split spectrum: see [`Input`]. It checks its
/// arguments before it writes anything.
#[derive(Debug)]
pub struct RealPlan<T, B: FftBackend> {
    pub(super) set: PlanSet<B>,
    pub(super) geometry: Geometry,
    pub(super) precision: PhantomData<T>,
}

macro_rules! transform_methods {
    ($sample:ty, $bin:ty) => {
        /// Writes the spectrum of `signal`.
        #[inline]
        pub fn forward_into(
            &mut self,
            signal: &(impl Input<$sample, B> + ?Sized),
            spectrum: &mut (impl Output<$bin, B> + ?Sized),
        ) -> Result<()> {
            self.run(false, Arguments::new(signal, spectrum))
        }

        /// Writes the signal that has this `spectrum`.
        #[inline]
        pub fn inverse_into(
            &mut self,
            spectrum: &(impl Input<$bin, B> + ?Sized),
            signal: &mut (impl Output<$sample, B> + ?Sized),
        ) -> Result<()> {
            self.run(true, Arguments::new(spectrum, signal))
        }

        /// Plans a call now, so that its first use does not have to.
        pub fn prepare(&mut self, call: Call) -> Result<()> {
            self.geometry.prepare(&mut self.set, call)
        }

        /// The signal's shape.
        pub fn signal_shape(&self) -> &[usize] {
            &self.geometry.signal.shape
        }

        /// The spectrum's shape.
        pub fn spectrum_shape(&self) -> &[usize] {
            &self.geometry.spectrum.shape
        }

        /// The elements that the signal's array must have: exactly, unless it has been given
        /// strides, and then at least.
        pub fn signal_len(&self) -> usize {
            self.geometry.signal.span.len
        }

        /// The elements that the spectrum's array must have: exactly, unless it has been given
        /// strides, and then at least.
        pub fn spectrum_len(&self) -> usize {
            self.geometry.spectrum.span.len
        }

        /// The axes that are transformed, in the order listed.
        pub fn axes(&self) -> &[usize] {
            &self.geometry.axes
        }

        /// The transform's logical length along each of its axes.
        pub fn lengths(&self) -> &[usize] {
            &self.geometry.lengths
        }

        /// A second plan, for another thread. It shares this one's kernels and tables, and has its
        /// own workspace.
        pub fn try_clone(&self) -> Result<Self> {
            let (set, geometry) = (self.set.try_clone()?, self.geometry.clone());
            Ok(Self { set, geometry, precision: PhantomData })
        }

        plan_methods!();

        #[inline(always)]
        pub(crate) fn run(&mut self, inverse: bool, arguments: Arguments<'_, B>) -> Result<()> {
            self.geometry.run(&mut self.set, inverse, arguments)
        }
    };
}
pub(super) use transform_methods;

impl<T: Real, B: FftBackend> ComplexPlan<T, B> {
    /// Replaces a signal by its spectrum. Strides given for either serve for both.
    #[inline]
    pub fn forward(&mut self, data: &mut (impl Output<Complex<T>, B> + ?Sized)) -> Result<()> {
        self.run(false, Arguments::in_place(data))
    }

    /// Replaces a spectrum by its signal.
    #[inline]
    pub fn inverse(&mut self, data: &mut (impl Output<Complex<T>, B> + ?Sized)) -> Result<()> {
        self.run(true, Arguments::in_place(data))
    }

    transform_methods!(Complex<T>, Complex<T>);
}

impl<T: Real, B: FftBackend> RealPlan<T, B> {
    /// Replaces a signal by its spectrum, interleaved.
    ///
    /// The halved axis must have stride 1, and each row along it is padded from `n` to
    /// `2 * (n / 2 + 1)` numbers, so `data` holds twice [`spectrum_len`](Self::spectrum_len).
    /// Strides given for either side serve for both.
    #[inline]
    pub fn forward(&mut self, data: &mut (impl Output<T, B> + ?Sized)) -> Result<()> {
        self.run(false, Arguments::in_place(data))
    }

    /// Replaces a spectrum by its signal, in the padded rows of [`forward`](Self::forward). The
    /// padding is left with arbitrary values.
    #[inline]
    pub fn inverse(&mut self, data: &mut (impl Output<T, B> + ?Sized)) -> Result<()> {
        self.run(true, Arguments::in_place(data))
    }

    /// Like [`inverse_into`](Self::inverse_into), but leaves arbitrary values in `spectrum`. Over
    /// several axes that saves time and workspace.
    #[inline]
    pub fn inverse_destructive(
        &mut self,
        spectrum: &mut (impl Output<Complex<T>, B> + ?Sized),
        signal: &mut (impl Output<T, B> + ?Sized),
    ) -> Result<()> {
        self.run(true, Arguments::destructive(spectrum, signal))
    }

    transform_methods!(T, Complex<T>);
}
