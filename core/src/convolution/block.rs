//! The stateful convolver for live signals, and its builder. [`partitions`](super::partitions) has
//! the algorithm.

use super::partitions::Partitions;
use super::plan::program;
use super::shapes::Shapes;
use crate::backend::PlanOptions;
use crate::problem::{Dim, Domain, Kind, Op, Pointwise, Problem};
use crate::program::{Arguments, Program};
use crate::raw::{PlanSet, plan_methods};
use crate::{Buffer, Complex, Element, FftBackend, Input, Output, Real, Result};

/// Describes the convolution of a stream that arrives a block at a time, and plans it.
///
/// The shapes are those of one block and of the whole filter, which may be far longer. Channels
/// are matched with filters as in [`Convolution`](crate::Convolution).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct BlockConvolution {
    block: Vec<usize>,
    filter: Vec<usize>,
    axis: isize,
    options: PlanOptions,
}

impl BlockConvolution {
    /// A stream whose time runs along the last axis.
    pub fn new(block_shape: impl AsRef<[usize]>, filter_shape: impl AsRef<[usize]>) -> Self {
        let (block, filter) = (block_shape.as_ref().to_vec(), filter_shape.as_ref().to_vec());
        Self { block, filter, axis: -1, options: PlanOptions::default() }
    }

    /// Sets the axis of time; a negative one counts from the end. Interleaved audio, of shape
    /// `[frames, channels]`, has it at 0, with a filter of shape `[taps]` or `[taps, channels]`.
    pub fn axis(mut self, axis: isize) -> Self {
        self.axis = axis;
        self
    }

    crate::raw::option_methods!();

    /// Checks the description, plans it on a device, and takes all the memory that it will need.
    /// The filter is zero until it is set.
    ///
    /// # Errors
    /// As for [`Fft`](crate::Fft#errors).
    pub fn plan<E: Element, B: FftBackend>(&self, device: &B) -> Result<BlockConvolver<E, B>> {
        let shapes = Shapes::new(&self.block, &self.filter, Some(&[self.axis]))?;
        let signal_len = shapes.signal.iter().product();
        let partitions = Partitions::new(shapes, E::Real::PRECISION, Domain::of::<E>())?;
        let history = Buffer::zeros(device, partitions.history_len())?;
        let ring = Buffer::zeros(device, partitions.count * partitions.slot_len())?;
        let mut spectra = Buffer::zeros(device, 2 * partitions.count * partitions.partition_len())?;
        let state_bytes = history.len() * size_of::<E>()
            + (ring.len() + spectra.len()) * size_of::<Complex<E::Real>>();

        let mut set = PlanSet::new(device, &self.options);
        let programs = [
            partitions.take()?,
            partitions.transform()?,
            partitions.emit()?,
            partitions.load_filter()?,
        ];
        for (slot, parts) in programs.into_iter().enumerate() {
            set.prepare(slot, |device, options| {
                let mut program = program(device, parts, options)?;
                program.info.table_bytes += if slot == TAKE { state_bytes } else { 0 };
                Ok(program)
            })?;
        }
        for (slot, domain, len) in [
            (CLEAR_HISTORY, Domain::of::<E>(), history.len()),
            (CLEAR_RING, Domain::Complex, ring.len()),
        ] {
            let fill = Kind::Pointwise(Pointwise::new(Op::Fill, domain, domain));
            let fill = Problem::builder(fill, E::Real::PRECISION).batch([Dim::new(len, 1, 1)]);
            set.prepare(slot, |device, options| Program::new(device, &fill.build()?, options))?;
        }

        // Running each program once leaves the plan warm.
        let filter = Buffer::<E, B>::zeros(device, self.filter.iter().product())?;
        set.run(LOAD_FILTER, &Arguments::new(&filter, &mut spectra))?;
        let mut output = Buffer::zeros(device, partitions.output.len)?;
        let mut convolver = BlockConvolver { set, partitions, history, ring, spectra, newest: 0 };
        convolver.apply_into(&Buffer::zeros(device, signal_len)?, &mut output)?;
        convolver.reset()?;
        Ok(convolver)
    }
}

// The numbers of the convolver's programs.
const TAKE: usize = 0;
const TRANSFORM: usize = 1;
const EMIT: usize = 2;
const LOAD_FILTER: usize = 3;
const CLEAR_HISTORY: usize = 4;
const CLEAR_RING: usize = 5;

/// A filter with a memory of its input, from [`BlockConvolution`].
///
/// Its output blocks, one after another, are the full convolution of its input blocks with the
/// filter, with no delay. On a CPU device of one thread, filtering a block, setting the filter and
/// resetting neither allocate nor lock, unless the convolver has been given a shared workspace.
#[derive(Debug)]
pub struct BlockConvolver<E: Element, B: FftBackend> {
    set: PlanSet<B>,
    partitions: Partitions,
    history: Buffer<E, B>,
    ring: Buffer<Complex<E::Real>, B>,
    spectra: Buffer<Complex<E::Real>, B>,
    /// The slot of the ring that the last block went to.
    newest: usize,
}

impl<E: Element, B: FftBackend> BlockConvolver<E, B> {
    /// Sets or replaces the filter. From the next block on, the output is what it would be had this
    /// filter been there all along.
    pub fn set_filter(&mut self, filter: &(impl Input<E, B> + ?Sized)) -> Result<()> {
        let arguments = Arguments::new(filter, &mut self.spectra);
        self.set.run(LOAD_FILTER, &arguments).map_err(|error| error.naming("filter"))
    }

    /// Takes the next block of input and writes the next block of output. If an argument is wrong,
    /// the stream does not advance.
    pub fn apply_into(
        &mut self,
        block: &(impl Input<E, B> + ?Sized),
        output: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        self.check(output)?;
        self.take(block)?;
        self.emit(output)
    }

    /// Replaces the next block of input by the next block of output.
    pub fn apply(&mut self, data: &mut (impl Output<E, B> + ?Sized)) -> Result<()> {
        self.check(data).map_err(|error| error.naming("block"))?;
        self.take(data)?;
        self.emit(data)
    }

    fn check(&self, output: &mut (impl Output<E, B> + ?Sized)) -> Result<()> {
        let arguments = Arguments::new(&self.ring, output).factor(&self.spectra);
        self.set
            .program(EMIT)
            .map_or(Ok(()), |emit| emit.signature.check(&self.set.device, &arguments))
    }

    fn take(&mut self, block: &(impl Input<E, B> + ?Sized)) -> Result<()> {
        let arguments = Arguments::new(block, &mut self.history);
        self.set.run(TAKE, &arguments).map_err(|error| error.naming("block"))?;
        self.newest = (self.newest + 1) % self.partitions.count;
        let len = self.partitions.slot_len();
        let mut slot = self.ring.slice_mut(self.newest * len..(self.newest + 1) * len)?;
        self.set.run(TRANSFORM, &Arguments::new(&self.history, &mut slot))
    }

    fn emit(&mut self, output: &mut (impl Output<E, B> + ?Sized)) -> Result<()> {
        let partners = self.spectra.slice((self.newest + 1) * self.partitions.partition_len()..)?;
        self.set.run(EMIT, &Arguments::new(&self.ring, output).factor(&partners))
    }

    /// Forgets all input, and keeps the filter.
    pub fn reset(&mut self) -> Result<()> {
        self.newest = 0;
        let zero = Complex::ZERO;
        self.set.run(CLEAR_HISTORY, &Arguments::in_place(&mut self.history).alpha(zero))?;
        self.set.run(CLEAR_RING, &Arguments::in_place(&mut self.ring).alpha(zero))
    }

    /// The shape of a block of output.
    pub fn output_shape(&self) -> &[usize] {
        &self.partitions.output.shape
    }

    /// The elements in a block of output.
    pub fn output_len(&self) -> usize {
        self.partitions.output.len
    }

    plan_methods!();
}
