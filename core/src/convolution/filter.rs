//! The spectrum of a convolution's filter, which a plan keeps on its device.

use super::geometry::Geometry;
use super::plan::program;
use crate::compose::Composition;
use crate::program::{Arguments, Signature};
use crate::raw::PlanSet;
use crate::{Buffer, Complex, Element, Error, FftBackend, Input, Real, Result};

/// The numbers of the programs that load it. Those before them are the plan's own.
const LOAD_TAPS: usize = 2;
const LOAD_SPECTRUM: usize = 3;

#[derive(Debug)]
pub(crate) struct Filter<T: Real, B: FftBackend> {
    pub(crate) geometry: Geometry,
    /// Conjugated, for a correlation.
    spectrum: Buffer<Complex<T>, B>,
    is_set: bool,
}

impl<T: Real, B: FftBackend> Filter<T, B> {
    pub(crate) fn new(device: &B, geometry: Geometry) -> Result<Self> {
        Ok(Self {
            spectrum: Buffer::zeros(device, geometry.spectrum.len)?,
            geometry,
            is_set: false,
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.spectrum.len() * size_of::<Complex<T>>()
    }

    pub(crate) fn spectrum(&self) -> Result<&Buffer<Complex<T>, B>> {
        let unset =
            || Error::Invalid("the plan has no filter yet: call set_filter or set_spectrum".into());
        self.is_set.then_some(&self.spectrum).ok_or_else(unset)
    }

    pub(crate) fn set_taps<E: Element>(
        &mut self,
        set: &mut PlanSet<B>,
        taps: &(impl Input<E, B> + ?Sized),
    ) -> Result<()> {
        self.load(set, LOAD_TAPS, Geometry::load_filter, taps)
            .map_err(|error| error.naming("filter"))
    }

    pub(crate) fn set_spectrum(
        &mut self,
        set: &mut PlanSet<B>,
        spectrum: &(impl Input<Complex<T>, B> + ?Sized),
    ) -> Result<()> {
        self.load(set, LOAD_SPECTRUM, Geometry::load_spectrum, spectrum)
            .map_err(|error| error.naming("spectrum"))
    }

    fn load<E: Element>(
        &mut self,
        set: &mut PlanSet<B>,
        slot: usize,
        steps: fn(&Geometry) -> Result<(Composition, Signature)>,
        from: &(impl Input<E, B> + ?Sized),
    ) -> Result<()> {
        set.prepare(slot, |device, options| program(device, steps(&self.geometry)?, options))?;
        set.run(slot, &Arguments::new(from, &mut self.spectrum))?;
        self.is_set = true;
        Ok(())
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        Ok(Self { geometry: self.geometry.clone(), spectrum: self.spectrum.try_clone()?, ..*self })
    }
}
