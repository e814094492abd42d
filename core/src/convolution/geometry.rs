//! From shapes and a mode to circular convolutions whose wrapped samples are all thrown away.
//!
//! Samples `s..s + e` of a full convolution of `n + m - 1` equal those of a circular one of length
//! `L` whenever `L ≥ s + e` and `L ≥ n + m - 1 - s`. The padding and the cropping are ranges of one
//! problem, so neither is stored.
//!
//! Overlap-save is the same identity on blocks: `L` samples of a long signal give `L - m + 1` of the
//! result. The blocks are a batch dimension whose input overlaps, and one that hangs over either
//! end of the signal is a problem of its own.

use super::mode::ConvolutionMode;
use super::shapes::{Packed, Shapes};
use crate::compose::{Composition, Location};
use crate::mapped::{CallersArray, Unmapped};
use crate::problem::{Dim, Domain, Kind, Op, Placement, Problem, Scaling};
use crate::program::{Layout, Signature};
use crate::{Error, Precision, Result, next_fast_len};

/// Shorter blocks save little arithmetic, and cost more than that in overhead.
const MIN_BLOCK: usize = 1024;
/// A block is at least this many filters long, so at most a fifth of it is thrown away.
const FILTERS_PER_BLOCK: usize = 5;
/// A signal of fewer blocks is transformed whole.
const MIN_BLOCKS: usize = 4;

/// One convolved axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Axis {
    index: usize,
    samples: usize,
    taps: usize,
    /// The index, in the full convolution, of the first sample that is kept.
    first: usize,
    kept: usize,
    /// The length of the transform.
    len: usize,
    blocked: bool,
}

/// `count` blocks, `step` apart, that are alike in the part of their input and output that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Blocks {
    count: usize,
    /// The first block's first sample of the signal, and of the result.
    from: usize,
    to: usize,
    /// The zeros before the signal's samples, and how many of those there are.
    zeros: usize,
    read: usize,
    written: usize,
}

impl Axis {
    fn step(&self) -> usize {
        self.len + 1 - self.taps
    }

    fn blocks(&self) -> Vec<Blocks> {
        let (step, mut all, mut to) = (self.step(), Vec::new(), 0);
        while to < self.kept {
            let zeros = (self.taps - 1).saturating_sub(self.first + to);
            let from = (self.first + to).saturating_sub(self.taps - 1);
            let (read, written) =
                ((self.samples - from).min(self.len - zeros), step.min(self.kept - to));
            let count = match (read, written) == (self.len, step) {
                true => ((self.samples - from - read) / step + 1).min((self.kept - to) / step),
                false => 1,
            };
            all.push(Blocks { count, from, to, zeros, read, written });
            to += count * step;
        }
        all
    }
}

/// A checked convolution.
#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    precision: Precision,
    pub(crate) domain: Domain,
    mode: ConvolutionMode,
    correlate: bool,
    along: Vec<Axis>,
    pub(super) shapes: Shapes,
    pub(super) lengths: Vec<usize>,
    pub(super) signal: Packed,
    pub(super) filter: Packed,
    pub(super) spectrum: Packed,
    pub(super) output: Packed,
}

impl Geometry {
    pub(super) fn new(
        mut shapes: Shapes,
        mode: ConvolutionMode,
        correlate: bool,
        (precision, domain): (Precision, Domain),
    ) -> Result<Self> {
        check_mode(&shapes, mode)?;
        if mode != ConvolutionMode::Circular {
            // One tap only scales, so an axis that has one is a batch dimension.
            let last = shapes.axes.last().copied();
            shapes.axes.retain(|&index| shapes.filter[index] > 1);
            shapes.axes.extend(last.filter(|_| shapes.axes.is_empty()));
        }
        let halved = shapes.axes.last().copied().filter(|_| domain == Domain::Real);
        let axis = |&index: &usize| {
            let (n, m) = (shapes.signal[index], shapes.filter[index]);
            let (first, kept) = match mode {
                ConvolutionMode::Full => (0, n + m - 1),
                ConvolutionMode::Same => ((m - 1) / 2, n),
                ConvolutionMode::Valid => (n.min(m) - 1, n.abs_diff(m) + 1),
                ConvolutionMode::Circular => (0, n),
            };
            let least = (first + kept).max(n + m - 1 - first).max(m);
            let len = if mode == ConvolutionMode::Circular {
                n
            } else {
                padded_len(least, halved == Some(index))
            };
            Axis { index, samples: n, taps: m, first, kept, len, blocked: false }
        };
        let mut along: Vec<_> = shapes.axes.iter().map(axis).collect();
        let block =
            |axis: &Axis| (FILTERS_PER_BLOCK * axis.taps).next_power_of_two().max(MIN_BLOCK);
        if let Some(longest) = along.iter_mut().max_by_key(|axis| axis.samples / block(axis))
            && longest.samples / block(longest) >= MIN_BLOCKS
            && mode != ConvolutionMode::Circular
        {
            (longest.len, longest.blocked) = (block(longest), true);
        }

        let mut output: Vec<_> =
            (0..shapes.signal.len()).map(|index| shapes.broadcast(index)).collect();
        let mut spectrum = shapes.filter.clone();
        for axis in &along {
            output[axis.index] = axis.kept;
            spectrum[axis.index] =
                if halved == Some(axis.index) { axis.len / 2 + 1 } else { axis.len };
        }
        Ok(Self {
            precision,
            domain,
            mode,
            correlate,
            lengths: along.iter().map(|axis| axis.len).collect(),
            along,
            signal: Packed::new(shapes.signal.clone())?,
            filter: Packed::new(shapes.filter.clone())?,
            spectrum: Packed::new(spectrum)?,
            output: Packed::new(output)?,
            shapes,
        })
    }

    /// The convolution itself, whose factor is the stored spectrum.
    pub(super) fn apply(&self, placement: Placement) -> Result<(Composition, Signature)> {
        let Self { precision, domain, signal, output, .. } = self;
        if placement == Placement::InPlace && signal.shape != output.shape {
            return Err(Error::Invalid(format!(
                "a convolution in place needs a result of the signal's shape {:?}, not {:?}",
                signal.shape, output.shape
            )));
        }
        let mut steps = Composition::new(*precision);
        if placement == Placement::OutOfPlace || self.mode == ConvolutionMode::Circular {
            self.convolve(&mut steps, placement, Location::OUTPUT)?;
        } else {
            // Neither padding nor overlapping blocks can work in place.
            let result = steps.scratch(output.len, *domain);
            self.convolve(&mut steps, Placement::OutOfPlace, result)?;
            steps.map(
                Op::Copy,
                *domain,
                [Dim::new(output.len, 1, 1)],
                [result, Location::OUTPUT],
            )?;
        }
        let factor = Layout::new(*precision, Domain::Complex, false, vec![(self.spectrum.len, 1)]);
        let signature =
            Signature::packed(*precision, (*domain, signal.len), (*domain, output.len))?;
        Ok((steps, Signature { placement, factor: Some(factor), ..signature }))
    }

    pub(crate) fn unmapped(&self) -> Result<Unmapped> {
        let (steps, signature) = self.apply(Placement::OutOfPlace)?;
        let arrays = [&self.signal, &self.output].map(|array| CallersArray::packed(&array.shape));
        Ok(Unmapped { steps, signature, arrays })
    }

    fn convolve(
        &self,
        steps: &mut Composition,
        placement: Placement,
        result: Location,
    ) -> Result<()> {
        let Self { signal, spectrum, output, .. } = self;
        let item = |index| {
            Dim::new(output.shape[index], signal.batch_stride(index), output.strides[index])
                .with_factor_stride(spectrum.batch_stride(index))
        };
        // A correlation's lag 0 is sample `m - 1` of the convolution with the reversed filter.
        let dim = |axis: &Axis, zeros, read, first: usize, written| {
            let lag = if self.correlate && self.mode != ConvolutionMode::Circular {
                axis.taps - 1
            } else {
                0
            };
            Dim::new(axis.len, signal.strides[axis.index], output.strides[axis.index])
                .with_factor_stride(spectrum.strides[axis.index])
                .with_input_range(zeros, read)
                .with_output_range((first + axis.len - lag) % axis.len, written)
        };
        let batch: Vec<_> = self.shapes.others().map(item).collect();
        let mut axes: Vec<_> =
            self.along.iter().map(|a| dim(a, 0, a.samples, a.first, a.kept)).collect();
        let kind = if self.domain == Domain::Real { Kind::RealConvolve } else { Kind::Convolve };
        let problem =
            Problem::builder(kind, self.precision).scaling(Scaling::Full).placement(placement);

        let Some((position, axis)) = self.along.iter().enumerate().find(|(_, axis)| axis.blocked)
        else {
            steps
                .push(problem.batch(batch).axes(axes).build()?, Location::INPUT, result)
                .factor(Location::FACTOR);
            return Ok(());
        };
        let (input, output) = (signal.strides[axis.index], output.strides[axis.index]);
        let step = axis.step() as isize;
        for Blocks { count, from, to, zeros, read, written } in axis.blocks() {
            axes[position] = dim(axis, zeros, read, axis.taps - 1, written);
            let batch = batch.iter().copied().chain([Dim::new(count, step * input, step * output)]);
            let from = Location::INPUT.moved(from as isize * input, self.domain);
            let to = result.moved(to as isize * output, self.domain);
            let problem = problem.clone().batch(batch).axes(axes.clone());
            steps.push(problem.build()?, from, to).factor(Location::FACTOR);
        }
        Ok(())
    }

    /// From a filter to the stored spectrum.
    pub(super) fn load_filter(&self) -> Result<(Composition, Signature)> {
        let Self { precision, filter, spectrum, .. } = self;
        let dim = |index: usize, len| Dim::new(len, filter.strides[index], spectrum.strides[index]);
        let forward = Problem::builder(self.domain.transforms()[0], *precision)
            .batch(self.shapes.others().map(|index| dim(index, filter.shape[index])))
            .axes(
                self.along
                    .iter()
                    .map(|axis| dim(axis.index, axis.len).with_input_range(0, axis.taps)),
            );
        let mut steps = Composition::new(*precision);
        steps.push(forward.build()?, Location::INPUT, Location::OUTPUT);
        if self.correlate {
            steps.map(
                Op::Conjugate,
                Domain::Complex,
                [Dim::new(spectrum.len, 1, 1)],
                [Location::OUTPUT; 2],
            )?;
        }
        Ok((
            steps,
            Signature::packed(
                *precision,
                (self.domain, filter.len),
                (Domain::Complex, spectrum.len),
            )?,
        ))
    }

    /// From a filter's spectrum to the stored one.
    pub(super) fn load_spectrum(&self) -> Result<(Composition, Signature)> {
        let (mut steps, len) = (Composition::new(self.precision), self.spectrum.len);
        let op = if self.correlate { Op::Conjugate } else { Op::Copy };
        steps.map(
            op,
            Domain::Complex,
            [Dim::new(len, 1, 1)],
            [Location::INPUT, Location::OUTPUT],
        )?;
        Ok((
            steps,
            Signature::packed(self.precision, (Domain::Complex, len), (Domain::Complex, len))?,
        ))
    }
}

fn check_mode(shapes: &Shapes, mode: ConvolutionMode) -> Result<()> {
    let Shapes { signal, filter, axes } = shapes;
    let longer =
        |a: &[usize], b: &[usize], least| axes.iter().any(|&i| a[i] > b[i] && b[i] >= least);
    let rule = match mode {
        ConvolutionMode::Circular if longer(filter, signal, 1) => {
            "the filter cannot be longer than the signal"
        }
        ConvolutionMode::Valid if longer(filter, signal, 2) && longer(signal, filter, 2) => {
            "one operand must be at least as long as the other along every axis"
        }
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!(
        "in mode {mode} {rule}, but the signal's shape is {signal:?} and the filter's {filter:?}"
    )))
}

/// A quick length of at least `least`. A power of two is worth an eighth more points.
pub(crate) fn padded_len(least: usize, halved: bool) -> usize {
    let smooth = if halved && least > 1 {
        2 * next_fast_len(least.div_ceil(2))
    } else {
        next_fast_len(least)
    };
    let power = least.next_power_of_two();
    if power <= smooth + smooth / 8 { power } else { smooth }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(signal: &[usize], filter: &[usize], mode: ConvolutionMode) -> Vec<String> {
        let shapes = Shapes::new(signal, filter, None).unwrap();
        let geometry =
            Geometry::new(shapes, mode, false, (Precision::Single, Domain::Real)).unwrap();
        let (steps, _) = geometry.apply(Placement::OutOfPlace).unwrap();
        assert!(steps.scratch.is_empty());
        steps.steps.iter().map(|step| step.problem.to_string()).collect()
    }

    #[test]
    fn padding_and_cropping_are_ranges_of_one_problem() {
        assert_eq!(
            problems(&[8, 1000], &[25], ConvolutionMode::Full),
            ["rconv:f32:8/1000/1024:1024/1/1/1@i0+1000:scaled"]
        );
        assert_eq!(
            problems(&[1024], &[25], ConvolutionMode::Valid),
            ["rconv:f32::1024/1/1/1@o24+1000:scaled"]
        );
    }

    #[test]
    fn a_long_signal_is_one_batch_of_blocks_between_two_edges() {
        let expected = [
            "rconv:f32::1024/1/1/1@i24+1000@o24+1000:scaled",
            "rconv:f32:999/1000/1000:1024/1/1/1@o24+1000:scaled",
            "rconv:f32::1024/1/1/1@i0+24@o24+24:scaled",
        ];
        assert_eq!(problems(&[1_000_000], &[25], ConvolutionMode::Full), expected);
    }
}
