//! [`Fft`], the builder of Fourier transforms. It only records; planning checks.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::geometry::{Description, Geometry};
use super::{Call, ComplexPlan, RealPlan};
use crate::axes::AxesArgument;
use crate::axes::PerAxis;
use crate::backend::PlanOptions;
use crate::raw::PlanSet;
use crate::{FftBackend, Norm, Real, Result};

/// The marker types that say what an [`Fft`] builds.
pub mod mode {
    /// A transform of complex signals.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Complex {}

    /// A transform of real signals.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Real {}

    /// A cosine or sine transform.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Trig {}
}

/// Describes a Fourier transform between a *signal* and its *spectrum*, and plans it.
///
/// Unless told otherwise, both arrays are packed in row-major order, all axes are transformed, and
/// the inverse is divided by the number of points, as in NumPy. The precision is that of the data
/// which the plan is used on.
///
/// The builder only records. Its `plan` checks the description and builds `forward_into`, or the
/// calls given to [`prepare`](Self::prepare).
///
/// # Errors
/// `plan` fails with [`Error::Invalid`](crate::Error::Invalid) for a description that makes no
/// sense, with [`Error::Unsupported`](crate::Error::Unsupported) for one that the device or a
/// forced engine cannot run, and with [`Error::OutOfMemory`](crate::Error::OutOfMemory) if its
/// tables do not fit. A call that is planned on its first use can fail in the same ways.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Fft<M> {
    pub(crate) description: Description,
    pub(crate) options: PlanOptions,
    calls: Cow<'static, [Call]>,
    mode: PhantomData<M>,
}

impl Fft<mode::Complex> {
    /// A transform of a complex signal of this shape.
    pub fn complex(shape: impl AsRef<[usize]>) -> Self {
        Self::new(shape.as_ref(), false)
    }

    /// Checks the description and plans it on a device.
    ///
    /// # Errors
    /// See [`Fft`](Fft#errors).
    pub fn plan<T: Real, B: FftBackend>(&self, device: &B) -> Result<ComplexPlan<T, B>> {
        let (set, geometry) = self.parts::<T, B>(device)?;
        Ok(ComplexPlan { set, geometry, precision: PhantomData })
    }
}

impl Fft<mode::Real> {
    /// A transform of a real signal of this shape. Along the last axis *listed*, the spectrum has
    /// `n / 2 + 1` bins for a length of `n`.
    pub fn real(shape: impl AsRef<[usize]>) -> Self {
        Self::new(shape.as_ref(), true)
    }

    /// Checks the description and plans it on a device.
    ///
    /// # Errors
    /// See [`Fft`](Fft#errors).
    pub fn plan<T: Real, B: FftBackend>(&self, device: &B) -> Result<RealPlan<T, B>> {
        let (set, geometry) = self.parts::<T, B>(device)?;
        Ok(RealPlan { set, geometry, precision: PhantomData })
    }
}

impl<M> Fft<M> {
    #[inline]
    pub(super) fn new(shape: &[usize], real: bool) -> Self {
        Self {
            description: Description {
                real,
                shape: PerAxis::from_slice(shape),
                ..Description::default()
            },
            options: PlanOptions::default(),
            calls: Cow::Borrowed(&[Call::FORWARD_INTO]),
            mode: PhantomData,
        }
    }

    pub(crate) fn parts<T: Real, B: FftBackend>(
        &self,
        device: &B,
    ) -> Result<(PlanSet<B>, Geometry)> {
        let geometry = Geometry::new(&self.description, T::PRECISION)?;
        let mut set = PlanSet::new(device, &self.options);
        self.calls.iter().try_for_each(|&call| geometry.prepare(&mut set, call))?;
        Ok((set, geometry))
    }

    /// Transforms these axes, in any order; a negative one counts from the end. The other
    /// dimensions are a batch of independent items.
    ///
    /// It takes a list of `isize`, or one axis as an `isize`, a `usize` or `ndarray`'s `Axis`.
    /// A list of the last two goes through [`along`](crate::along).
    pub fn axes<Form>(mut self, axes: impl AxesArgument<Form>) -> Self {
        self.description.axes = Some(axes.into_list());
        self
    }

    /// Sets the transform's length along each of its axes, like NumPy's `s`. With no
    /// [`axes`](Self::axes) given, they are the last ones.
    ///
    /// A signal that is shorter is padded with zeros by the forward transform, and receives the
    /// first part of the inverse. Of one that is longer, only the first part is read or written.
    pub fn lengths(mut self, lengths: impl AsRef<[usize]>) -> Self {
        self.description.lengths = Some(PerAxis::from_slice(lengths.as_ref()));
        self
    }

    /// Gives the spectrum another shape than the transform's own. It is padded and cropped in the
    /// way that [`lengths`](Self::lengths) describes for the signal, so NumPy's `ifftn(x, s)` is
    /// the inverse of `Fft::complex(s).spectrum_shape(x.shape)`.
    pub fn spectrum_shape(mut self, shape: impl AsRef<[usize]>) -> Self {
        self.description.spectrum_shape = Some(PerAxis::from_slice(shape.as_ref()));
        self
    }

    /// Sets which direction is scaled.
    pub fn norm(mut self, norm: Norm) -> Self {
        self.description.norm = norm;
        self
    }

    /// Sets the distance, in elements, between the signal's neighbours along each dimension.
    ///
    /// The array then starts at the lowest element that the strides reach, and may go on past the
    /// highest. A stride may be negative, or zero in an array that is only read. Elements in the
    /// gaps are left alone.
    pub fn signal_strides(mut self, strides: impl AsRef<[isize]>) -> Self {
        self.description.strides[0] = Some(PerAxis::from_slice(strides.as_ref()));
        self
    }

    /// Sets the spectrum's strides, as [`signal_strides`](Self::signal_strides) does the signal's.
    pub fn spectrum_strides(mut self, strides: impl AsRef<[isize]>) -> Self {
        self.description.strides[1] = Some(PerAxis::from_slice(strides.as_ref()));
        self
    }

    /// Puts index zero of both arrays at position `n / 2` of each axis, so that the transform is
    /// `fftshift(fft(ifftshift(x)))`, and pads and crops around that centre. The halved axis of a
    /// real transform's spectrum still starts at zero.
    pub fn centered(mut self, centered: bool) -> Self {
        self.description.centered = centered;
        self
    }

    crate::raw::option_methods!();

    /// Sets the calls that are planned at once, in place of [`Call::FORWARD_INTO`]. Any other is
    /// planned on its first use. Naming the calls that will be made saves the time and the tables of
    /// one that never runs.
    pub fn prepare(mut self, calls: impl AsRef<[Call]>) -> Self {
        self.calls = calls.as_ref().to_vec().into();
        self
    }
}
