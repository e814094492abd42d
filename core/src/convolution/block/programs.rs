//! The problems that a stream runs. They are all planned beforehand, and from one run to the next
//! differ only in where their operands start.

use super::layout::{Layout, PlacedLevel};
use crate::compose::{Composition, Location, SumOfProducts};
use crate::convolution::shapes::Packed;
use crate::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem, Scaling};
use crate::program::{Program, Signature};
use crate::raw::PlanSet;
use crate::{FftBackend, Result};

/// A program that the whole stream has one of.
#[derive(Clone, Copy)]
pub(super) enum Whole {
    /// From the caller's filter to the taps.
    TakeFilter,
    /// From a block of the caller's to the history.
    Take,
    /// From the head's result to a block of the caller's.
    Emit,
    ClearBlock,
    ClearHistory,
    ClearRings,
    ClearResults,
    /// The head's result times a gain for each sample: in place, and added to another.
    Fade,
    AddFaded,
    /// Each of a filter's arrays times a number: in place, and added to another's.
    ScaleSpectra,
    AddSpectra,
    ScaleSums,
    AddSums,
    ScaleResults,
    AddResults,
}

/// A program that each level has one of.
#[derive(Clone, Copy)]
pub(super) enum OfLevel {
    Load,
    Forward,
    Products,
    Inverse,
    /// A block of the level's result, added to the head's.
    Add,
}

impl Whole {
    pub fn slot(self) -> usize {
        self as usize
    }
}

impl OfLevel {
    pub fn slot(self, level: usize) -> usize {
        Whole::AddResults.slot() + 1 + level * (Self::Add as usize + 1) + self as usize
    }
}

/// One problem, or several steps.
enum Description {
    Problem(Problem),
    Steps(Composition, Box<Signature>),
}

impl Layout {
    /// Plans every program.
    pub fn prepare<B: FftBackend>(&self, set: &mut PlanSet<B>, state_bytes: usize) -> Result<()> {
        let mut all = self.whole_programs()?;
        for (number, level) in self.levels.iter().enumerate() {
            all.push((OfLevel::Load.slot(number), self.load(level)?));
            all.push((OfLevel::Forward.slot(number), self.forward(level)?));
            all.push((OfLevel::Products.slot(number), self.products(level)?));
            all.push((OfLevel::Inverse.slot(number), self.inverse(level)?));
            if number > 0 {
                let dims = self.onto_head(level);
                let add = Pointwise::new(Op::Scale, self.domain, self.domain).accumulating();
                all.push((OfLevel::Add.slot(number), self.pointwise(add, dims, false)?));
            }
        }
        for (slot, description) in all {
            set.prepare(slot, |device, options| {
                let mut program = match description {
                    Description::Problem(problem) => Program::new(device, &problem, options),
                    Description::Steps(steps, all) => {
                        Program::composed(device, steps, *all, options)
                    }
                }?;
                program.info.table_bytes +=
                    if slot == Whole::Take.slot() { state_bytes } else { 0 };
                Ok(program)
            })?;
        }
        Ok(())
    }

    fn whole_programs(&self) -> Result<Vec<(usize, Description)>> {
        let &Self { domain, block, axis, lens, ref signal, ref output, .. } = self;
        let (head, history_row) = (&self.levels[0], self.history_row());
        let plain = |op, domain| Pointwise::new(op, domain, domain);
        let packed = |len| [Dim::new(len, 1, 1)];
        let clear = |domain, len| self.pointwise(plain(Op::Fill, domain), packed(len), false);
        let take = self.rows_of(signal, &self.channels[0], history_row);
        let take = take.chain([Dim::new(block, signal.strides[axis], 1)]);
        let emit = self.rows_of(output, &self.channels[2], head.result_row);
        let emit = emit.chain([Dim::new(block, output.strides[axis], 1)]);
        let emit = emit.map(|dim| Dim { input: dim.output, output: dim.input, ..dim });
        let fade = plain(Op::Multiply, domain).with_factor(Domain::Real);
        let [rows, samples] = self.onto_head(head);
        let faded = [rows, samples.with_factor_stride(1)];
        let scale = |domain, len| self.pointwise(plain(Op::Scale, domain), packed(len), true);
        let add = |domain, len| {
            self.pointwise(plain(Op::Scale, domain).accumulating(), packed(len), false)
        };
        let programs = [
            (Whole::TakeFilter, self.take_filter()?),
            (Whole::Take, self.pointwise(plain(Op::Copy, domain), take, false)?),
            (Whole::Emit, self.pointwise(plain(Op::Copy, domain), emit, false)?),
            (Whole::ClearBlock, clear(domain, signal.len)?),
            (Whole::ClearHistory, clear(domain, self.rows.signal * history_row)?),
            (Whole::ClearRings, clear(Domain::Complex, lens.rings)?),
            (Whole::ClearResults, clear(domain, lens.results)?),
            (Whole::Fade, self.pointwise(fade, faded, true)?),
            (Whole::AddFaded, self.pointwise(fade.accumulating(), faded, false)?),
            (Whole::ScaleSpectra, scale(Domain::Complex, lens.spectra)?),
            (Whole::AddSpectra, add(Domain::Complex, lens.spectra)?),
            (Whole::ScaleSums, scale(Domain::Complex, lens.sums)?),
            (Whole::AddSums, add(Domain::Complex, lens.sums)?),
            (Whole::ScaleResults, scale(domain, lens.results)?),
            (Whole::AddResults, add(domain, lens.results)?),
        ];
        Ok(programs.into_iter().map(|(which, program)| (which.slot(), program)).collect())
    }

    fn pointwise(
        &self,
        formula: Pointwise,
        dims: impl IntoIterator<Item = Dim>,
        in_place: bool,
    ) -> Result<Description> {
        let placement = if in_place { Placement::InPlace } else { Placement::OutOfPlace };
        let problem = Problem::builder(Kind::Pointwise(formula), self.precision).batch(dims);
        problem.placement(placement).build().map(Description::Problem)
    }

    /// One block of a level's result as input, and of the head's as output.
    fn onto_head(&self, level: &PlacedLevel) -> [Dim; 2] {
        let (from, to) = (level.result_row as isize, self.levels[0].result_row as isize);
        [Dim::new(self.rows.output, from, to), Dim::new(self.block, 1, 1)]
    }

    /// The channels of one of the caller's arrays as input, and as packed rows of `row` as output.
    fn rows_of(&self, array: &Packed, rows: &Packed, row: usize) -> impl Iterator<Item = Dim> {
        let dim = move |i: usize| {
            Dim::new(array.shape[i], array.strides[i], rows.strides[i] * row as isize)
        };
        self.shapes.others().map(dim)
    }

    /// From two blocks of the history to a slot of the ring, and to its double.
    fn forward(&self, placed: &PlacedLevel) -> Result<Description> {
        let (rows, bin_row) = (placed.schedule.forward.len, placed.bin_row);
        let transform = Problem::builder(self.domain.transforms()[0], self.precision)
            .batch([Dim::new(rows, self.history_row() as isize, bin_row as isize)])
            .axes([Dim::new(2 * placed.level.size, 1, 1)])
            .build()?;
        let (ring, bins) = (placed.slots() * self.rows.signal * bin_row, rows * bin_row);
        let copy = Kind::Pointwise(Pointwise::new(Op::Copy, Domain::Complex, Domain::Complex));
        let both = Problem::builder(copy, self.precision)
            .batch([Dim::new(2, 0, ring as isize), Dim::new(bins, 1, 1)]);
        let output = Signature::of(&both.build()?).output;
        let signature = Signature { output, ..Signature::of(&transform) };

        let mut steps = Composition::new(self.precision);
        steps.push(transform, Location::INPUT, Location::OUTPUT);
        let double = Location::OUTPUT.moved(ring as isize, Domain::Complex);
        steps.map(Op::Copy, Domain::Complex, [Dim::new(bins, 1, 1)], [Location::OUTPUT, double])?;
        Ok(Description::Steps(steps, signature.into()))
    }

    /// From neighbouring slots of the ring to the sums. The factor is the filter's spectra.
    fn products(&self, placed: &PlacedLevel) -> Result<Description> {
        let bin_row = placed.bin_row as isize;
        let channel = |index| {
            let [signal, filter, sum] =
                self.channels.each_ref().map(|array| array.batch_stride(index) * bin_row);
            Dim::new(self.output.shape[index], signal, sum).with_factor_stride(filter)
        };
        let channels = self.shapes.others().map(channel).filter(|dim| dim.len != 1);
        let along_bins = Dim::new(placed.schedule.products.len, 1, 1).with_factor_stride(1);
        let products = SumOfProducts {
            domain: Domain::Complex,
            factor_domain: Domain::Complex,
            batch: channels.chain([along_bins]).collect(),
            terms: Dim::new(placed.level.partitions(), self.rows.signal as isize * bin_row, 0)
                .with_factor_stride(self.rows.filter as isize * bin_row),
            input: Location::INPUT,
            factor: Location::FACTOR,
        };
        let multiply = Pointwise::new(Op::Multiply, Domain::Complex, Domain::Complex);
        let whole = Problem::builder(Kind::Pointwise(multiply), self.precision)
            .batch(products.batch.iter().copied())
            .axes([products.terms]);
        let mut steps = Composition::new(self.precision);
        products.write(&mut steps, Location::OUTPUT)?;
        Ok(Description::Steps(steps, Signature::of(&whole.build()?).into()))
    }

    /// From the sums to a result, whose second half is a period of output.
    fn inverse(&self, placed: &PlacedLevel) -> Result<Description> {
        let (from, to) = (placed.bin_row as isize, placed.result_row as isize);
        let transform = Problem::builder(self.domain.transforms()[1], self.precision)
            .batch([Dim::new(placed.schedule.inverse.len, from, to)])
            .axes([Dim::new(2 * placed.level.size, 1, 1)]);
        transform.build().map(Description::Problem)
    }

    /// From the caller's filter to the taps. Zeros fill each level's last partition.
    fn take_filter(&self) -> Result<Description> {
        let &Self { precision, domain, ref filter, .. } = self;
        let (mut steps, stride) = (Composition::new(precision), filter.strides[self.axis]);
        for PlacedLevel { level, start, .. } in &self.levels {
            let (size, last) = (level.size, level.partitions() - 1);
            let partition = (self.rows.filter * size) as isize;
            for (first, count, len) in [(0, last, size), (last, 1, level.taps.len() - last * size)]
            {
                let channels =
                    self.rows_of(filter, &self.channels[1], size).filter(|dim| dim.len != 1);
                let dims = channels.chain([
                    Dim::new(count, size as isize * stride, -partition),
                    Dim::new(size, stride, 1).with_input_range(0, len),
                ]);
                let from = (level.taps.start + first * size) as isize * stride;
                let to = start.taps as isize + (last - first) as isize * partition;
                let places =
                    [Location::INPUT.moved(from, domain), Location::OUTPUT.moved(to, domain)];
                steps.map(Op::Copy, domain, dims, places)?;
            }
        }
        let signature =
            Signature::packed(precision, (domain, filter.len), (domain, self.lens.taps))?;
        Ok(Description::Steps(steps, signature.into()))
    }

    /// From some partitions of the taps to their spectra, which carry the inverse's scale.
    fn load(&self, placed: &PlacedLevel) -> Result<Description> {
        let size = placed.level.size;
        let transform = Problem::builder(self.domain.transforms()[0], self.precision)
            .batch([Dim::new(placed.schedule.load.len, size as isize, placed.bin_row as isize)])
            .axes([Dim::new(2 * size, 1, 1).with_input_range(0, size)]);
        transform.scaling(Scaling::Full).build().map(Description::Problem)
    }
}
