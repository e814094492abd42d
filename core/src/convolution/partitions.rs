//! Uniformly partitioned overlap-save: a long filter at the latency of one short block.
//!
//! With the filter cut into `P` partitions of one block each, output block `t` is the second half of
//! `F⁻¹(Σ X[t - p]·H[p])`, where `X[t]` is the spectrum of input blocks `t - 1` and `t`, and `H[p]`
//! that of partition `p` padded to two blocks.
//!
//! The last `P` of the `X` lie in a ring, `X[t]` in slot `t mod P`. The `H` are stored twice in a
//! row, so whichever slot is newest, their partners are `P` neighbours read backward, and the whole
//! is one sum of products whose factor starts at a different place for each block.

use super::shapes::{Packed, Shapes};
use crate::compose::{Composition, Location, SumOfProducts};
use crate::problem::{Dim, Domain, Op, Placement, Problem, Scaling};
use crate::program::{Layout, Signature};
use crate::shape::element_count;
use crate::{Precision, Result};

/// A checked block convolution. Its own arrays have one packed row for each channel.
#[derive(Clone, Debug)]
pub(super) struct Partitions {
    precision: Precision,
    domain: Domain,
    shapes: Shapes,
    axis: usize,
    block: usize,
    bins: usize,
    pub(super) count: usize,
    signal: Packed,
    filter: Packed,
    pub(super) output: Packed,
    /// The channels of each of those three: their shapes with a length of 1 along the axis.
    channels: [Packed; 3],
}

const SIGNAL: usize = 0;
const FILTER: usize = 1;
const OUTPUT: usize = 2;

impl Partitions {
    /// `shapes` has one axis.
    pub(super) fn new(shapes: Shapes, precision: Precision, domain: Domain) -> Result<Self> {
        let axis = shapes.axes[0];
        let block = shapes.signal[axis];
        let mut output: Vec<_> =
            (0..shapes.signal.len()).map(|index| shapes.broadcast(index)).collect();
        output[axis] = block;
        let channels = |shape: &[usize]| {
            let mut shape = shape.to_vec();
            shape[axis] = 1;
            Packed::new(shape)
        };
        let channels = [channels(&shapes.signal)?, channels(&shapes.filter)?, channels(&output)?];
        let count = shapes.filter[axis].div_ceil(block);
        channels
            .iter()
            .try_for_each(|array| element_count(&[array.len, 2 * count, 2 * block]).map(drop))?;
        Ok(Self {
            precision,
            domain,
            axis,
            block,
            bins: domain.transforms()[0].periods(2 * block, true).1,
            count,
            signal: Packed::new(shapes.signal.clone())?,
            filter: Packed::new(shapes.filter.clone())?,
            output: Packed::new(output)?,
            channels,
            shapes,
        })
    }

    /// The elements in the last two blocks of input.
    pub(super) fn history_len(&self) -> usize {
        self.channels[SIGNAL].len * 2 * self.block
    }

    /// The bins in one slot of the ring.
    pub(super) fn slot_len(&self) -> usize {
        self.channels[SIGNAL].len * self.bins
    }

    /// The bins in one partition of the filter.
    pub(super) fn partition_len(&self) -> usize {
        self.channels[FILTER].len * self.bins
    }

    /// From a block of input to the history, which moves up by a block.
    pub(super) fn take(&self) -> Result<(Composition, Signature)> {
        let Self { precision, domain, block, signal, .. } = self;
        let (mut steps, row) = (Composition::new(*precision), 2 * *block as isize);
        let newest = Location::OUTPUT.moved(*block as isize, *domain);
        let shift = [Dim::new(self.channels[SIGNAL].len, row, row), Dim::new(*block, 1, 1)];
        steps.map(Op::Copy, *domain, shift, [newest, Location::OUTPUT])?;
        let load =
            self.rows(signal, SIGNAL, row).chain([Dim::new(*block, signal.strides[self.axis], 1)]);
        steps.map(Op::Copy, *domain, load, [Location::INPUT, newest])?;
        let signature =
            Signature::packed(*precision, (*domain, signal.len), (*domain, self.history_len()))?;
        Ok((steps, Signature { reads_output: true, ..signature }))
    }

    /// From the history to one slot of the ring.
    pub(super) fn transform(&self) -> Result<(Composition, Signature)> {
        let (mut steps, row) = (Composition::new(self.precision), 2 * self.block);
        let forward = Problem::builder(self.domain.transforms()[0], self.precision)
            .batch([Dim::new(self.channels[SIGNAL].len, row as isize, self.bins as isize)])
            .axes([Dim::new(row, 1, 1)]);
        steps.push(forward.build()?, Location::INPUT, Location::OUTPUT);
        let (input, output) =
            ((self.domain, self.history_len()), (Domain::Complex, self.slot_len()));
        Ok((steps, Signature::packed(self.precision, input, output)?))
    }

    /// From the ring to a block of output. The factor is the partitions from the one after the
    /// newest slot's number onward.
    pub(super) fn emit(&self) -> Result<(Composition, Signature)> {
        let Self { precision, domain, block, count, channels, output, .. } = self;
        let (mut steps, bins) = (Composition::new(*precision), self.bins as isize);
        let sum = steps.scratch(channels[OUTPUT].len * self.bins, Domain::Complex);
        let (slot, partition) = (self.slot_len() as isize, self.partition_len() as isize);

        let channel = |index| {
            let [signal, filter, sum] =
                channels.each_ref().map(|array| array.batch_stride(index) * bins);
            Dim::new(output.shape[index], signal, sum).with_factor_stride(filter)
        };
        let along_bins = Dim::new(self.bins, 1, 1).with_factor_stride(1);
        let products = SumOfProducts {
            domain: Domain::Complex,
            factor_domain: Domain::Complex,
            batch: self.shapes.others().map(channel).chain([along_bins]).collect(),
            terms: Dim::new(*count, slot, 0).with_factor_stride(-partition),
            input: Location::INPUT,
            factor: Location::FACTOR.moved((*count as isize - 1) * partition, Domain::Complex),
        };
        products.write(&mut steps, sum)?;

        let swapped = |dim: Dim| Dim { input: dim.output, output: dim.input, ..dim };
        let inverse = Problem::builder(domain.transforms()[1], *precision)
            .batch(self.rows(output, OUTPUT, bins).map(swapped))
            .axes([
                Dim::new(2 * block, 1, output.strides[self.axis]).with_output_range(*block, *block)
            ])
            .placement(Placement::Destructive);
        steps.push(inverse.build()?, sum, Location::OUTPUT);

        let ring = (Domain::Complex, count * self.slot_len());
        let factor = Layout::new(
            *precision,
            Domain::Complex,
            false,
            vec![(count * self.partition_len(), 1)],
        );
        let signature = Signature::packed(*precision, ring, (*domain, output.len))?;
        Ok((steps, Signature { factor: Some(factor), ..signature }))
    }

    /// From a filter to the spectra of its partitions, twice over. They carry the inverse's scale.
    pub(super) fn load_filter(&self) -> Result<(Composition, Signature)> {
        let Self { precision, domain, block, count, filter, .. } = self;
        let mut steps = Composition::new(*precision);
        let (filters, row, partition) =
            (self.channels[FILTER].len, count * block, self.partition_len());
        let padded = steps.scratch(filters * row, *domain);
        let taps = Dim::new(row, filter.strides[self.axis], 1)
            .with_input_range(0, filter.shape[self.axis]);
        steps.map(
            Op::Copy,
            *domain,
            self.rows(filter, FILTER, row as isize).chain([taps]),
            [Location::INPUT, padded],
        )?;

        let forward = Problem::builder(domain.transforms()[0], *precision)
            .batch([
                Dim::new(*count, *block as isize, partition as isize),
                Dim::new(filters, row as isize, self.bins as isize),
            ])
            .axes([Dim::new(2 * block, 1, 1).with_input_range(0, *block)])
            .scaling(Scaling::Full);
        steps.push(forward.build()?, padded, Location::OUTPUT);

        let again = Location::OUTPUT.moved((count * partition) as isize, Domain::Complex);
        steps.map(
            Op::Copy,
            Domain::Complex,
            [Dim::new(count * partition, 1, 1)],
            [Location::OUTPUT, again],
        )?;
        let spectra = (Domain::Complex, 2 * count * partition);
        Ok((steps, Signature::packed(*precision, (*domain, filter.len), spectra)?))
    }

    /// The channels of one of the caller's arrays as input, and as packed rows of `row` as output.
    fn rows(&self, array: &Packed, which: usize, row: isize) -> impl Iterator<Item = Dim> {
        let packed = &self.channels[which].strides;
        self.shapes
            .others()
            .map(move |i| Dim::new(array.shape[i], array.strides[i], packed[i] * row))
    }
}
