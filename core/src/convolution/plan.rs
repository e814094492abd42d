//! The typed plan of a convolution, which owns the filter's spectrum.

use std::marker::PhantomData;

use super::Filter;
use super::geometry::Geometry;
use crate::backend::PlanOptions;
use crate::compose::Composition;
use crate::problem::Placement;
use crate::program::{Arguments, Program, Signature};
use crate::raw::{PlanSet, plan_methods};
use crate::{Complex, Element, FftBackend, Input, Output, Result};

/// The numbers of the plan's programs, but for those that load its filter.
#[derive(Clone, Copy)]
enum Job {
    ApplyInto,
    Apply,
}

/// A planned convolution or correlation, from [`Convolution`](crate::Convolution).
///
/// It keeps the spectrum of its filter on the device. Each method takes host data or device
/// buffers, and checks its arguments before it writes anything.
#[derive(Debug)]
pub struct ConvolutionPlan<E: Element, B: FftBackend> {
    set: PlanSet<B>,
    filter: Filter<E::Real, B>,
    element: PhantomData<E>,
}

impl<E: Element, B: FftBackend> ConvolutionPlan<E, B> {
    pub(super) fn new(device: &B, geometry: Geometry, options: &PlanOptions) -> Result<Self> {
        let filter = Filter::new(device, geometry)?;
        let mut set = PlanSet::new(device, options);
        set.prepare(Job::ApplyInto as usize, |device, options| {
            let mut program =
                program(device, filter.geometry.apply(Placement::OutOfPlace)?, options)?;
            program.info.table_bytes += filter.bytes();
            Ok(program)
        })?;
        Ok(Self { set, filter, element: PhantomData })
    }

    /// Sets or replaces the filter.
    pub fn set_filter(&mut self, filter: &(impl Input<E, B> + ?Sized)) -> Result<()> {
        self.filter.set_taps(&mut self.set, filter)
    }

    /// Sets or replaces the filter by giving its spectrum, of
    /// [`spectrum_shape`](Self::spectrum_shape): its unscaled forward transform along
    /// [`axes`](Self::axes), padded with zeros to [`lengths`](Self::lengths). In circular mode
    /// the lengths are the signal's, and any spectrum will do.
    pub fn set_spectrum(
        &mut self,
        spectrum: &(impl Input<Complex<E::Real>, B> + ?Sized),
    ) -> Result<()> {
        self.filter.set_spectrum(&mut self.set, spectrum)
    }

    /// Writes the filtered `signal` to `output`.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if no filter has been set, and those of any [`Input`](Input#errors).
    #[inline]
    pub fn apply_into(
        &mut self,
        signal: &(impl Input<E, B> + ?Sized),
        output: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        self.run(Job::ApplyInto, Arguments::new(signal, output))
    }

    /// Filters a signal in place, which needs a result of the signal's shape. This call is planned
    /// on its first use.
    #[inline]
    pub fn apply(&mut self, data: &mut (impl Output<E, B> + ?Sized)) -> Result<()> {
        self.run(Job::Apply, Arguments::in_place(data))
    }

    fn run<'a>(&'a mut self, job: Job, arguments: Arguments<'a, B>) -> Result<()> {
        let arguments = arguments.factor(self.filter.spectrum()?);
        self.set.prepare(job as usize, |device, options| {
            program(device, self.filter.geometry.apply(arguments.placement)?, options)
        })?;
        self.set.run(job as usize, &arguments)
    }

    /// The result's shape.
    pub fn output_shape(&self) -> &[usize] {
        &self.filter.geometry.output.shape
    }

    /// The elements in the result.
    pub fn output_len(&self) -> usize {
        self.filter.geometry.output.len
    }

    /// The shape of the filter's spectrum. For real data the last of the [`axes`](Self::axes) is
    /// halved.
    pub fn spectrum_shape(&self) -> &[usize] {
        &self.filter.geometry.spectrum.shape
    }

    /// The axes that are transformed, in the order listed. Unless the mode is circular, those along
    /// which the filter has one tap need no transform and are left out.
    pub fn axes(&self) -> &[usize] {
        &self.filter.geometry.shapes.axes
    }

    /// The length of the transform along each of the axes: a padded size, or that of one block.
    pub fn lengths(&self) -> &[usize] {
        &self.filter.geometry.lengths
    }

    /// A second plan, for another thread. It shares this one's kernels and tables, and has its own
    /// workspace and its own copy of the filter.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { set: self.set.try_clone()?, filter: self.filter.try_clone()?, ..*self })
    }

    plan_methods!();
}

pub(super) fn program<B: FftBackend>(
    device: &B,
    (steps, signature): (Composition, Signature),
    options: &PlanOptions,
) -> Result<Program<B>> {
    Program::composed(device, steps, signature, options)
}
