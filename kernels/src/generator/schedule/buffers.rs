//! Assigns a buffer to each array between two passes: the output where it fits, the input where
//! that may be overwritten, and otherwise the workspace.

use std::cmp::Reverse;
use std::ops::Range;

use crossfft_core::formula::Format;
use crossfft_core::problem::{Dim, Domain, Placement, Problem, Side};

use crate::Slot;
use crate::generator::layout::{Element, Memory};

/// A workspace of this size is not worth more launches.
const SMALL_WORKSPACE_BYTES: usize = 1 << 20;
/// Bounds the launches where the output is a small part of what is computed.
const MOST_CHUNKS: usize = 16;
/// The second half of the workspace starts at a multiple of this many bytes.
const HALF_ALIGNMENT: usize = 256;

/// An array's memory, and its stride along each of the problem's dimensions.
#[derive(Clone, Debug)]
pub(super) struct Buffer {
    pub memory: Memory,
    pub element: Element,
    pub strides: Vec<isize>,
}

/// The type of an array, and its extent along each of the problem's dimensions.
pub(super) struct Shape {
    pub domain: Domain,
    pub extents: Vec<usize>,
}

impl Shape {
    fn fits_in(&self, room: &Self) -> bool {
        self.domain == room.domain && self.extents.iter().zip(&room.extents).all(|(a, b)| a <= b)
    }

    /// The bytes of one item of the outer batch, or `None` if they overflow.
    fn item_bytes(&self, problem: &Problem) -> Option<usize> {
        let elements = self.extents.iter().try_fold(1usize, |n, &extent| n.checked_mul(extent))?;
        let element_bytes = self.domain.parts() * problem.precision().bytes();
        (elements / outer_batch(problem).unwrap_or(1)).checked_mul(element_bytes)
    }
}

/// The scratch memory of a schedule, in two halves.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::generator) struct Workspace {
    /// What one item of the outer batch takes of each half.
    item_bytes: [usize; 2],
    /// The items that it holds. A longer batch is taken in chunks of so many, or round a ring.
    pub items: usize,
}

impl Workspace {
    /// As many items as keep it within the size of the output, in even chunks.
    fn new(problem: &Problem, item_bytes: [usize; 2], output: &Shape) -> Option<Self> {
        let batch = outer_batch(problem).unwrap_or(1);
        let room = (output.item_bytes(problem)? * batch).max(SMALL_WORKSPACE_BYTES);
        let both = item_bytes[0].checked_add(item_bytes[1])?;
        let allowed = (room / both.max(1)).clamp(batch.div_ceil(MOST_CHUNKS), batch);
        let items = batch.div_ceil(batch.div_ceil(allowed));
        both.checked_mul(items)?.checked_add(HALF_ALIGNMENT)?;
        Some(Self { item_bytes, items })
    }

    /// Where a half starts, in bytes.
    pub fn offset(&self, half: usize) -> usize {
        (half * self.item_bytes[0] * self.items).next_multiple_of(HALF_ALIGNMENT)
    }

    pub fn bytes(&self) -> usize {
        let last = usize::from(self.item_bytes[1] > 0);
        self.offset(last) + self.item_bytes[last] * self.items
    }
}

/// The length of the first batch dimension, if it is outside all others and so can be taken in chunks.
pub(in crate::generator) fn outer_batch(problem: &Problem) -> Option<usize> {
    let stride = |dim: &Dim| dim.output.stride.unsigned_abs();
    let outer = problem.batch().first()?;
    problem.dims().all(|dim| stride(dim) <= stride(outer)).then_some(outer.len)
}

/// Where a run of intermediate arrays goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Input,
    Output,
    Workspace { half: usize },
}

/// Consecutive intermediate arrays with only passes that work in place between them. They share
/// one buffer, which must hold the widest.
struct Run {
    arrays: Range<usize>,
    shape: Shape,
}

/// The buffers of the input, of each of the `intermediates`, and of the output; and the workspace
/// that they need, unless its size overflows. `moves[i]` says that pass `i` cannot work in place.
pub(super) fn assign(
    problem: &Problem,
    intermediates: &[Shape],
    moves: &[bool],
) -> Option<(Vec<Buffer>, Workspace)> {
    let (input, input_shape) = operand(problem, Slot::Input);
    let (output, output_shape) = operand(problem, Slot::Output);
    let runs = runs(intermediates, moves);
    let mut destinations: Vec<Destination> = Vec::new();
    let mut item_bytes = [0; 2];
    for run in &runs {
        let previous = destinations.last().copied().unwrap_or(Destination::Input);
        let destination = destination(problem, run, moves, previous, [&input_shape, &output_shape]);
        if let Destination::Workspace { half } = destination {
            let complex = 2 * problem.precision().bytes();
            let bytes = run.shape.item_bytes(problem)?.checked_next_multiple_of(complex)?;
            item_bytes[half] = item_bytes[half].max(bytes);
        }
        destinations.push(destination);
    }
    let workspace = Workspace::new(problem, item_bytes, &output_shape)?;

    let mut buffers = vec![input.clone()];
    for (run, destination) in runs.iter().zip(destinations) {
        let buffer = match destination {
            Destination::Input => input.clone(),
            Destination::Output => output.clone(),
            Destination::Workspace { half } => packed(problem, &run.shape, half, item_bytes[half]),
        };
        buffers.extend(std::iter::repeat_n(buffer, run.arrays.len()));
    }
    buffers.push(output);
    Some((buffers, workspace))
}

fn operand(problem: &Problem, slot: Slot) -> (Buffer, Shape) {
    let [(_, input), (_, output)] = problem.stored_types();
    let (side, domain, split): (fn(&Dim) -> Side, _, _) = match slot {
        Slot::Input => (|dim| dim.input, input, problem.has_split_input()),
        _ => (|dim| dim.output, output, problem.has_split_output()),
    };
    let element = match domain {
        Domain::Real => Element::Real,
        Domain::Complex if split => Element::Split,
        Domain::Complex => Element::Complex,
    };
    let (strides, extents) = problem.dims().map(side).map(|s| (s.stride, s.extent)).unzip();
    (Buffer { memory: Memory::Operand(slot), element, strides }, Shape { domain, extents })
}

/// Intermediate array `i` is written by pass `i` and read by pass `i + 1`.
fn runs(intermediates: &[Shape], moves: &[bool]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (array, Shape { domain, extents }) in intermediates.iter().enumerate() {
        match runs.last_mut().filter(|_| !moves[array]) {
            Some(run) => {
                run.arrays.end += 1;
                let widest = run.shape.extents.iter_mut().zip(extents);
                widest.for_each(|(widest, &extent)| *widest = extent.max(*widest));
            }
            None => {
                let shape = Shape { domain: *domain, extents: extents.clone() };
                runs.push(Run { arrays: array..array + 1, shape });
            }
        }
    }
    runs
}

/// The buffer of a run that follows one in `previous`. A pass that moves its lines needs two buffers,
/// and in place the input and the output are one.
fn destination(
    problem: &Problem,
    run: &Run,
    moves: &[bool],
    previous: Destination,
    [input, output]: [&Shape; 2],
) -> Destination {
    let (passes_before, passes_after) = (&moves[..=run.arrays.start], &moves[run.arrays.end..]);
    let in_place = problem.placement() == Placement::InPlace;
    let follows_operand = !matches!(previous, Destination::Workspace { .. });
    let moves_from_operand = follows_operand && moves[run.arrays.start];
    let moves_to_output = passes_after == [true];

    let output_is_narrow = problem.stored_types()[1].0 != Format::Native;
    let output_is_barred =
        output_is_narrow || passes_after.contains(&true) || (in_place && moves_from_operand);
    let input_is_barred = problem.placement() == Placement::OutOfPlace
        || passes_before.contains(&true)
        || (in_place && moves_to_output);
    if !output_is_barred && run.shape.fits_in(output) {
        Destination::Output
    } else if !input_is_barred && run.shape.fits_in(input) {
        Destination::Input
    } else {
        Destination::Workspace { half: usize::from(previous == Destination::Workspace { half: 0 }) }
    }
}

/// A packed array in one half of the workspace, whose dimensions nest as the output's do. Every
/// array in a half gives an item of the outer batch the same bytes, so items never meet.
fn packed(problem: &Problem, shape: &Shape, half: usize, item_bytes: usize) -> Buffer {
    let mut nesting: Vec<_> = problem.dims().enumerate().collect();
    nesting.sort_by_key(|(_, dim)| Reverse(dim.output.stride.unsigned_abs()));
    let (mut strides, mut stride) = (vec![0; nesting.len()], 1);
    for &(index, _) in nesting.iter().rev() {
        strides[index] = stride as isize;
        stride *= shape.extents[index];
    }
    let element = if shape.domain == Domain::Real { Element::Real } else { Element::Complex };
    if outer_batch(problem).is_some() {
        strides[0] = (item_bytes / (element.parts() * problem.precision().bytes())) as isize;
    }
    Buffer { memory: Memory::Workspace { half }, element, strides }
}
