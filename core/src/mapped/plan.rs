//! The typed plan of a [`Mapped`](super::Mapped).

use std::marker::PhantomData;

use super::{CallersArray, Operation, placing};
use crate::convolution::Filter;
use crate::expr::Recorded;
use crate::problem::Domain;
use crate::program::Arguments;
use crate::raw::{PlanSet, plan_methods};
use crate::storage::RealOf;
use crate::{Complex, Element, Error, FftBackend, Input, Output, Real, Result, Storage};

/// The number of the plan's program. A convolution's filter is loaded by others.
const SLOT: usize = 0;

/// One planned direction of a transform, from an array of `I` to an array of `O`. See
/// [`Mapped`](crate::Mapped).
///
/// It takes host data or device buffers, but no split pairs, and checks its arguments before it
/// writes anything. Host data goes to a GPU whole.
#[derive(Debug)]
pub struct MappedPlan<I: Storage, O, B: FftBackend> {
    set: PlanSet<B>,
    output: CallersArray,
    filter: Option<Filter<RealOf<I>, B>>,
    elements: PhantomData<O>,
}

impl<I: Storage, O: Storage, B: FftBackend> MappedPlan<I, O, B> {
    pub(super) fn new(
        device: &B,
        operation: &Operation,
        [before, after]: [&Recorded; 2],
    ) -> Result<Self> {
        O::STORAGE_FORMAT.check_writable()?;
        let precision = RealOf::<I>::PRECISION;
        let arrays = operation.unmapped(device.info(), precision, [false; 2])?.arrays;
        let maps = [
            before.map(&arrays[0].shape, I::STORAGE_FORMAT)?,
            after.map(&arrays[1].shape, O::STORAGE_FORMAT)?,
        ];
        let filter = match operation {
            Operation::Convolution { builder, domain } => {
                Some(Filter::new(device, builder.geometry(precision, *domain)?)?)
            }
            _ => None,
        };
        let mut set = PlanSet::new(device, operation.options());
        set.prepare(SLOT, |device, _| {
            let mut program = placing::program(device, operation, precision, &maps, &arrays)?;
            program.info.table_bytes += filter.as_ref().map_or(0, Filter::bytes);
            Ok(program)
        })?;
        let [_, output] = arrays;
        Ok(Self { set, output, filter, elements: PhantomData })
    }

    /// Writes `after(transform(before(input)))`.
    ///
    /// # Errors
    /// Those of any [`Input`](Input#errors), and [`Error::Invalid`] for a convolution with no filter.
    #[inline]
    pub fn apply_into(
        &mut self,
        input: &(impl Input<I, B> + ?Sized),
        output: &mut (impl Output<O, B> + ?Sized),
    ) -> Result<()> {
        let arguments = Arguments::new(input, output);
        match &self.filter {
            Some(filter) => self.set.run(SLOT, &arguments.factor(filter.spectrum()?)),
            None => self.set.run(SLOT, &arguments),
        }
    }

    /// Sets or replaces a convolution's filter, as [`ConvolutionPlan`](crate::ConvolutionPlan) does.
    /// No expression applies to it.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the plan is not a convolution of `E`.
    pub fn set_filter<E: Element<Real = RealOf<I>>>(
        &mut self,
        filter: &(impl Input<E, B> + ?Sized),
    ) -> Result<()> {
        let own = self.filter.as_mut().ok_or_else(no_convolution)?;
        if own.geometry.domain != Domain::of::<E>() {
            let [given, needed] =
                if E::IS_COMPLEX { ["complex", "real"] } else { ["real", "complex"] };
            return Err(Error::Invalid(format!(
                "the filter is {given}, but the convolution is {needed}"
            )));
        }
        own.set_taps(&mut self.set, filter)
    }

    /// Sets or replaces a convolution's filter by its spectrum, as
    /// [`ConvolutionPlan`](crate::ConvolutionPlan) does.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the plan is not a convolution.
    pub fn set_spectrum(
        &mut self,
        spectrum: &(impl Input<Complex<RealOf<I>>, B> + ?Sized),
    ) -> Result<()> {
        self.filter.as_mut().ok_or_else(no_convolution)?.set_spectrum(&mut self.set, spectrum)
    }

    /// The output's shape.
    pub fn output_shape(&self) -> &[usize] {
        &self.output.shape
    }

    /// The elements that the output must have: exactly, unless it has been given strides, and then
    /// at least.
    pub fn output_len(&self) -> usize {
        self.output.span.len
    }

    /// A second plan, for another thread. It shares this one's kernels and tables, and has its own
    /// workspace and its own copy of any filter.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            set: self.set.try_clone()?,
            output: self.output.clone(),
            filter: self.filter.as_ref().map(Filter::try_clone).transpose()?,
            elements: PhantomData,
        })
    }

    plan_methods!();
}

fn no_convolution() -> Error {
    Error::Invalid("only the plan of a convolution has a filter".into())
}
