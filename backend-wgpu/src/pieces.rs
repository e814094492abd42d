//! Cuts a problem along its batch, into parts whose operands each fit a binding.

use std::ops::Range;

use crossfft_core::problem::{Dim, Domain, Placement, Problem};
use crossfft_core::{Error, Result};
use crossfft_kernels::wgsl::MOST_ELEMENTS;

/// A value for each of the input, the output and the factor.
pub(crate) type PerOperand<T> = [T; 3];

/// One problem that stands for several runs of a batch dimension.
#[derive(Debug)]
pub(crate) struct Part<T = Problem> {
    pub work: T,
    /// The bytes from each operand's origin to the first run's, and from one run to the next.
    pub start: PerOperand<isize>,
    pub step: PerOperand<isize>,
    pub runs: usize,
}

/// The bytes that a stride of one stands for.
fn units(problem: &Problem) -> PerOperand<isize> {
    let [input, output] = problem.stride_bytes();
    let factor = problem.factor_domain().map_or(1, Domain::parts) * problem.precision().bytes();
    [input, output, factor].map(|bytes| bytes as isize)
}

/// The bytes that each operand reaches from its origin. In place the two sides are one.
pub(crate) fn reaches(problem: &Problem) -> PerOperand<Range<isize>> {
    let (elements, units) =
        ([problem.input_reach(), problem.output_reach(), problem.factor_reach()], units(problem));
    let [input, output, factor] =
        std::array::from_fn(|k| elements[k].start * units[k]..elements[k].end * units[k]);
    if problem.placement() != Placement::InPlace {
        return [input, output, factor];
    }
    let both = input.start.min(output.start)..input.end.max(output.end);
    [both.clone(), both, factor]
}

/// The most bytes that one item of the batch spans in an operand.
pub(crate) fn widest_item(problem: &Problem) -> usize {
    let of_batch = |k: usize| problem.batch().iter().map(|dim| shares(problem, dim)[k]).sum();
    let spans = reaches(problem).map(|reach| reach.len());
    (0..3).map(|k| spans[k].saturating_sub(of_batch(k))).max().unwrap_or(0)
}

/// The bytes from one element of a dimension to the next.
fn steps(problem: &Problem, dim: &Dim) -> PerOperand<isize> {
    let (strides, units) =
        ([dim.input.stride, dim.output.stride, dim.factor_stride], units(problem));
    std::array::from_fn(|k| strides[k] * units[k])
}

/// What a dimension adds to the span of each operand.
fn shares(problem: &Problem, dim: &Dim) -> PerOperand<usize> {
    let (extents, steps) = ([dim.input.extent, dim.output.extent, dim.len], steps(problem, dim));
    std::array::from_fn(|k| (extents[k] - 1) * steps[k].unsigned_abs())
}

/// The parts of a problem that has an operand of more than `room` bytes, or a batch dimension too
/// long to count. There are none if it needs no cut, or none can help. Each is smaller along one
/// dimension, and may need cutting along another.
pub(crate) fn cut(problem: &Problem, room: usize) -> Result<Vec<Part>> {
    let spans = reaches(problem).map(|reach| reach.len());
    let excess = |dim: &Dim| match dim.len > MOST_ELEMENTS {
        true => usize::MAX,
        false => (0..3).filter(|&k| spans[k] > room).map(|k| shares(problem, dim)[k]).sum(),
    };
    let dims = problem.batch().iter().enumerate();
    let Some((index, dim)) = dims.filter(|own| excess(own.1) > 0).max_by_key(|own| excess(own.1))
    else {
        return Ok(Vec::new());
    };
    let (shares, steps) = (shares(problem, dim), steps(problem, dim));
    let fitting = |k: usize| {
        let spare = room.saturating_sub(spans[k] - shares[k]);
        spare.checked_div(steps[k].unsigned_abs()).map_or(usize::MAX, |more| more + 1)
    };
    along(problem, index, (0..3).map(fitting).fold(MOST_ELEMENTS, usize::min))
}

/// The problem as two halves of its outermost batch dimension, or none if it has no batch.
pub(crate) fn halves(problem: &Problem) -> Result<Vec<Part>> {
    match problem.batch().first() {
        Some(outermost) => along(problem, 0, outermost.len.div_ceil(2)),
        None => Ok(Vec::new()),
    }
}

/// The parts in which one batch dimension has a length of at most `most`.
fn along(problem: &Problem, index: usize, most: usize) -> Result<Vec<Part>> {
    if problem.maps().into_iter().flatten().any(|map| map.uses_places()) {
        // The caller then runs the expressions as passes of their own.
        let reason = "cannot be cut to fit a binding, as its expression counts its elements";
        return Err(Error::Unsupported(format!("{problem} {reason}")));
    }
    let dim = &problem.batch()[index];
    let (steps, mut parts) = (steps(problem, dim), Vec::new());
    for stretch in stretches(dim) {
        // Padding is described with one element more than it has.
        let most = (most - usize::from(stretch.input.is_none())).max(1);
        let even = stretch.len.div_ceil(stretch.len.div_ceil(most));
        let (runs, rest) = (stretch.len / even, stretch.len % even);
        for (first, len, runs) in [(0, even, runs), (runs * even, rest, 1)] {
            if len == 0 {
                continue;
            }
            let mut batch = problem.batch().to_vec();
            batch[index] = stretch.dim(dim, len);
            let places = [stretch.input, Some(stretch.output), Some(stretch.logical)];
            let bytes = |k: usize, count: Option<usize>| count.unwrap_or(0) as isize * steps[k];
            parts.push(Part {
                work: problem.to_builder().batch(batch).build()?,
                start: std::array::from_fn(|k| bytes(k, places[k].map(|place| place + first))),
                step: std::array::from_fn(|k| bytes(k, places[k].map(|_| len))),
                runs,
            });
        }
    }
    Ok(parts)
}

/// Elements of a dimension that are consecutive in every operand, and the place of the first in each.
struct Stretch {
    len: usize,
    /// `None` for padding.
    input: Option<usize>,
    output: usize,
    logical: usize,
}

/// All that the output stores. Only a pointwise problem pads, crops or shifts its batch, and so
/// has more than one stretch.
fn stretches(dim: &Dim) -> Vec<Stretch> {
    let (mut stretches, mut output) = (Vec::new(), 0);
    while output < dim.output.extent {
        let logical = (dim.output.start + output) % dim.len;
        let input = (logical + dim.len - dim.input.start) % dim.len;
        let is_stored = input < dim.input.extent;
        let in_input = if is_stored { dim.input.extent } else { dim.len } - input;
        let len = in_input.min(dim.output.extent - output).min(dim.len - logical);
        stretches.push(Stretch { len, input: is_stored.then_some(input), output, logical });
        output += len;
    }
    stretches
}

impl Stretch {
    /// The dimension of `len` of its elements.
    fn dim(&self, whole: &Dim, len: usize) -> Dim {
        let factor_stride = if len > 1 { whole.factor_stride } else { 0 };
        let dim = match self.input {
            Some(_) => Dim::new(len, whole.input.stride, whole.output.stride),
            // An input stores at least one element: here it is one that the output drops.
            None => Dim::new(len + 1, 0, whole.output.stride)
                .with_input_range(len, 1)
                .with_output_range(0, len),
        };
        dim.with_factor_stride(factor_stride)
    }
}
