//! Cosine and sine transforms: [`Fft`]'s description, with a real spectrum of the signal's length.

use std::marker::PhantomData;

use super::geometry::Geometry;
use super::plan::transform_methods;
use super::{Call, Fft, mode};
use crate::problem::Kind;
use crate::program::Arguments;
use crate::raw::{PlanSet, plan_methods};
use crate::{FftBackend, Input, Output, Real, Result, TrigType};

impl Fft<mode::Trig> {
    /// A discrete cosine transform of a real signal of this shape: `scipy.fft.dctn` forward and
    /// `idctn` back, with their scaling for each [`norm`](Self::norm).
    ///
    /// Type I needs a length of at least 2, and no type can be [`centered`](Self::centered).
    pub fn dct(shape: impl AsRef<[usize]>, kind: TrigType) -> Self {
        Self::trig(shape.as_ref(), [kind, kind.inverse()].map(Kind::Dct))
    }

    /// A discrete sine transform of a real signal of this shape: `scipy.fft.dstn` forward and
    /// `idstn` back.
    pub fn dst(shape: impl AsRef<[usize]>, kind: TrigType) -> Self {
        Self::trig(shape.as_ref(), [kind, kind.inverse()].map(Kind::Dst))
    }

    fn trig(shape: &[usize], kinds: [Kind; 2]) -> Self {
        let mut builder = Self::new(shape, false);
        builder.description.trig = Some(kinds);
        builder
    }

    /// Checks the description and plans it on a device.
    ///
    /// # Errors
    /// See [`Fft`](Fft#errors).
    pub fn plan<T: Real, B: FftBackend>(&self, device: &B) -> Result<TrigPlan<T, B>> {
        let (set, geometry) = self.parts::<T, B>(device)?;
        Ok(TrigPlan { set, geometry, precision: PhantomData })
    }
}

/// A planned cosine or sine transform, from [`Fft::dct`] or [`Fft::dst`].
///
/// Each method takes host data or device buffers: see [`Input`]. It checks its arguments before it
/// writes anything.
#[derive(Debug)]
pub struct TrigPlan<T, B: FftBackend> {
    pub(super) set: PlanSet<B>,
    pub(super) geometry: Geometry,
    pub(super) precision: PhantomData<T>,
}

impl<T: Real, B: FftBackend> TrigPlan<T, B> {
    /// Replaces a signal by its spectrum. Strides given for either serve for both.
    #[inline]
    pub fn forward(&mut self, data: &mut (impl Output<T, B> + ?Sized)) -> Result<()> {
        self.geometry.run(&mut self.set, false, Arguments::in_place(data))
    }

    /// Replaces a spectrum by its signal.
    #[inline]
    pub fn inverse(&mut self, data: &mut (impl Output<T, B> + ?Sized)) -> Result<()> {
        self.geometry.run(&mut self.set, true, Arguments::in_place(data))
    }

    transform_methods!(T, T);
}
