//! The stateful convolver for live signals, and its builder. [`levels`] has the algorithm.

mod layout;
mod levels;
mod programs;
mod segments;
mod stream;

use std::ops::Range;

use layout::Layout;
use levels::Grain;
use programs::Whole;
use segments::Segment;
use stream::{Machine, Stream};

use super::shapes::Shapes;
use crate::array::Array;
use crate::backend::PlanOptions;
use crate::problem::Domain;
use crate::program::Arguments;
use crate::raw::{PlanSet, plan_methods};
use crate::{Buffer, DeviceKind, Element, Error, FftBackend, Input, Output, Real, Result};

/// Describes the convolution of a stream that arrives a block at a time, and plans it.
///
/// The shapes are those of the longest block and of the whole filter, which may be far longer.
/// Channels are matched with filters as in [`Convolution`](crate::Convolution).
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
        let grain =
            if device.info().kind == DeviceKind::Gpu { Grain::GPU } else { Grain::PROCESSOR };
        let layout = Layout::new(shapes, E::Real::PRECISION, Domain::of::<E>(), grain)?;
        let mut stream = Stream::new(device, &layout)?;
        let block = Buffer::zeros(device, layout.signal.len)?;
        let output = Buffer::zeros(device, layout.output.len)?;

        let mut set = PlanSet::new(device, &self.options);
        layout.prepare(&mut set, stream.bytes() + (block.len() + output.len()) * size_of::<E>())?;
        let zeros = Buffer::zeros(device, layout.filter.len)?;
        stream.warm(&mut Machine { set: &mut set, layout: &layout }, &zeros)?;
        Ok(BlockConvolver { set, layout, stream, block, output })
    }
}

/// A filter with a memory of its input, from [`BlockConvolution`].
///
/// Its output blocks, one after another, are the full convolution of its input blocks with the
/// filter, with no delay. A block may have any number of samples up to the planned one, and is packed
/// as an array of that length.
///
/// On a CPU device of one thread, filtering a block, changing the filter and resetting neither
/// allocate nor lock, unless the convolver has been given a shared workspace.
#[derive(Debug)]
pub struct BlockConvolver<E: Element, B: FftBackend> {
    set: PlanSet<B>,
    layout: Layout,
    stream: Stream<E, B>,
    /// The present block and its output, for calls that give only a part of it.
    block: Buffer<E, B>,
    output: Buffer<E, B>,
}

impl<E: Element, B: FftBackend> BlockConvolver<E, B> {
    /// Sets or replaces the filter. From the next sample on, the output is what it would be had this
    /// filter been there all along.
    pub fn set_filter(&mut self, filter: &(impl Input<E, B> + ?Sized)) -> Result<()> {
        self.crossfade_to(filter, 0..0)
    }

    /// Replaces the filter gradually, over some `samples` that are counted from now. Through them the
    /// new filter's share of the output rises evenly from 0 to 1, and the old one has the rest, each as
    /// if it had been there all along. A block then takes up to twice as long.
    ///
    /// The work of preparing the filter is spread over the blocks before the crossfade starts. With
    /// `0..n` it is all done in this call, which for a long filter takes longer than a block lasts.
    ///
    /// If another crossfade has not ended, the blend that it has reached becomes the old filter.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `samples` ends before it starts, and those of any [`Input`](Input#errors).
    pub fn crossfade_to(
        &mut self,
        filter: &(impl Input<E, B> + ?Sized),
        samples: Range<usize>,
    ) -> Result<()> {
        if samples.end < samples.start {
            return Err(Error::Invalid(format!(
                "a crossfade over {samples:?} ends before it starts"
            )));
        }
        let machine = &mut Machine { set: &mut self.set, layout: &self.layout };
        self.stream.change_filter(machine, filter, samples).map_err(|error| error.naming("filter"))
    }

    /// Takes the next block of input and writes the next block of output, of as many samples. If an
    /// argument is wrong, the stream does not advance.
    pub fn apply_into(
        &mut self,
        block: &(impl Input<E, B> + ?Sized),
        output: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        let samples = self.check(&block.array(), &output.array(), "output")?;
        let mut next = self.segment(samples, 0);
        while let Some(segment) = next {
            self.take(segment, block)?;
            next = self.emit(segment, output)?;
        }
        Ok(())
    }

    /// Replaces the next block of input by the next block of output.
    pub fn apply(&mut self, data: &mut (impl Output<E, B> + ?Sized)) -> Result<()> {
        let samples = self.check(&data.array(), &data.array(), "block")?;
        let mut next = self.segment(samples, 0);
        while let Some(segment) = next {
            self.take(segment, data)?;
            next = self.emit(segment, data)?;
        }
        Ok(())
    }

    /// The samples in a call, if its arrays are right.
    fn check(
        &self,
        block: &Array<'_, B>,
        output: &Array<'_, B>,
        output_name: &'static str,
    ) -> Result<usize> {
        let Layout { block: most, rows, .. } = self.layout;
        let fits = |&samples: &usize| samples <= most && samples * rows.signal == block.len();
        let samples = block.len().checked_div(rows.signal).filter(fits).unwrap_or(most);
        segments::check("block", &self.set.device, block, samples * rows.signal)?;
        segments::check(output_name, &self.set.device, output, samples * rows.output)?;
        Ok(samples)
    }

    /// What the present block takes of a `call`, of which so many samples are `done`.
    fn segment(&self, call: usize, done: usize) -> Option<Segment> {
        let in_block = self.stream.filled();
        let len = (call - done).min(self.layout.block - in_block);
        (len > 0).then_some(Segment { call, in_call: done, in_block, len })
    }

    fn take(&mut self, segment: Segment, input: &(impl Input<E, B> + ?Sized)) -> Result<()> {
        let Self { set, layout, stream, block, .. } = self;
        let machine = &mut Machine { set, layout };
        if segment.len == layout.block {
            return stream.take(machine, input);
        }
        if segment.in_block == 0 {
            machine.clear(Whole::ClearBlock, block)?;
        }
        segment.copy_in(&input.array(), block, &layout.signal, layout.axis)?;
        stream.take(machine, block)
    }

    /// Writes a segment's output, moves past it, and returns the next.
    fn emit(
        &mut self,
        segment: Segment,
        to: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<Option<Segment>> {
        let Self { set, layout, stream, output, .. } = self;
        let machine = &mut Machine { set, layout };
        let result = stream.compute(machine)?;
        if segment.len == layout.block {
            machine.run(Whole::Emit, Arguments::new(&result, to))?;
        } else {
            machine.run(Whole::Emit, Arguments::new(&result, output))?;
            // SAFETY: the array is borrowed to be written.
            unsafe { segment.copy_out(output, &to.array_mut(), &layout.output, layout.axis)? };
        }
        drop(result);
        stream.advance(machine, segment.len)?;
        Ok(self.segment(segment.call, segment.in_call + segment.len))
    }

    /// Forgets all input, and keeps the filter: the new one, if a crossfade has not ended.
    pub fn reset(&mut self) -> Result<()> {
        self.stream.reset(&mut Machine { set: &mut self.set, layout: &self.layout })
    }

    /// The shape of a block of output, for a block of the planned length.
    pub fn output_shape(&self) -> &[usize] {
        &self.layout.output.shape
    }

    /// The elements in such a block of output.
    pub fn output_len(&self) -> usize {
        self.layout.output.len
    }

    plan_methods!();
}
