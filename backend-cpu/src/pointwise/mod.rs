//! Pointwise problems: walks the output in runs along its innermost dimension, cut wherever a
//! shift wraps around or the input ends, so that each operand has one stride within a run.

mod products;
mod run;

use std::marker::PhantomData;
use std::ops::Range;

use crossfft_core::problem::{Dim, Domain, MAX_RANK, Op, Pointwise, Problem};
use crossfft_core::{Precision, Real};

use self::run::{Formula, Run, Strided};
use crate::InstructionSet;
use crate::node::{Node, Task};
use crate::operands::{Arrays, Slot};
use crate::recipe::parallelism;
use crate::threads::Team;

/// The elements in one unit of work, where a row is longer.
const PIECE: usize = 1 << 14;

/// The same for an input that is read across its rows: few enough for their lines to stay cached.
const TRANSPOSED_PIECE: usize = 64;

struct Walk<T> {
    formula: Formula,
    /// The size of one step in the input, the output and the factor.
    sizes: [isize; 3],
    outer: Vec<Dim>,
    inner: Dim,
    summed: Dim,
    rows: usize,
    piece: usize,
    number: PhantomData<T>,
}

pub(crate) fn build(
    problem: &Problem,
    pointwise: Pointwise,
    set: InstructionSet,
    threads: usize,
) -> Node {
    match problem.precision() {
        Precision::Single => walk::<f32>(problem, pointwise, set, threads),
        _ => walk::<f64>(problem, pointwise, set, threads),
    }
}

fn walk<T: Real>(
    problem: &Problem,
    pointwise: Pointwise,
    set: InstructionSet,
    threads: usize,
) -> Node {
    let size = |domain: Domain, split: bool| {
        (size_of::<T>() * if split { 1 } else { domain.parts() }) as isize
    };
    let sizes = [
        size(pointwise.input, problem.has_split_input()),
        size(pointwise.output, problem.has_split_output()),
        size(pointwise.factor, false),
    ];
    let mut outer = problem.batch().to_vec();
    let inner = outer.pop().unwrap_or(Dim::new(1, 1, 1));
    let summed = problem.axes().first().copied().unwrap_or(Dim::new(1, 0, 0));
    let rows: usize = outer.iter().map(|dim| dim.output.extent).product();
    let transposed = outer.last().is_some_and(|dim| {
        (1..inner.input.stride.unsigned_abs()).contains(&dim.input.stride.unsigned_abs())
    });
    let piece = if transposed { TRANSPOSED_PIECE } else { (PIECE / summed.len).max(run::TILE) };
    let bytes = rows * inner.output.extent * summed.len * size(pointwise.output, false) as usize;
    let formula = Formula { pointwise, terms: summed.len, set };
    let walk = Walk::<T> { formula, sizes, outer, inner, summed, rows, piece, number: PhantomData };
    let name =
        format!("pointwise {:?} on {rows} rows of {} elements", pointwise.op, inner.output.extent);
    Node::task(walk, parallelism::worth(threads, bytes)).named(name)
}

/// The logical index at a position of the output, and the position of the input that holds it.
#[inline]
fn locate(dim: &Dim, position: usize) -> (usize, usize) {
    let wrap = |index: usize| if index < dim.len { index } else { index - dim.len };
    let index = wrap(dim.output.start + position);
    (index, wrap(index + dim.len - dim.input.start))
}

impl<T: Real> Walk<T> {
    /// # Safety
    /// As for [`Task::run`]; `at` is an index of the outer dimensions.
    unsafe fn row(&self, arrays: &Arrays, at: &[usize], mut span: Range<usize>) {
        let mut offsets = [0; 3];
        let mut stored = true;
        for (dim, &position) in self.outer.iter().zip(at) {
            let (index, source) = locate(dim, position);
            stored &= source < dim.input.extent;
            offsets[0] += if stored { source as isize * dim.input.stride } else { 0 };
            offsets[1] += position as isize * dim.output.stride;
            offsets[2] += index as isize * dim.factor_stride;
        }
        let dim = &self.inner;
        while !span.is_empty() {
            let (index, source) = locate(dim, span.start);
            let inside = source < dim.input.extent;
            let end = if inside { dim.input.extent } else { dim.len };
            let len = span.len().min(dim.len - index).min(end - source);
            let operand = |which: usize, slot, position: usize, stride: isize, term: isize| {
                let size = self.sizes[which];
                let offset = (offsets[which] + position as isize * stride) * size;
                let start = arrays.places[slot].moved(offset);
                Strided { start, stride: stride * size, term: term * size }
            };
            let input = (stored && inside && self.formula.pointwise.op != Op::Fill).then(|| {
                operand(0, Slot::Input, source, dim.input.stride, self.summed.input.stride)
            });
            let output = operand(1, Slot::Output, span.start, dim.output.stride, 0);
            let factor =
                operand(2, Slot::Factor, index, dim.factor_stride, self.summed.factor_stride);
            // SAFETY: the run ends before any operand wraps around or runs out.
            unsafe { self.formula.apply::<T>(&Run { input, output, factor, len }, arrays.alpha) };
            span.start += len;
        }
    }
}

impl<T: Real> Task for Walk<T> {
    fn units(&self) -> usize {
        self.rows * self.inner.output.extent.div_ceil(self.piece)
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, _: *mut u8, _: Option<&Team>) {
        // Rows run inside pieces, so that a broadcast factor or a transposed input stays cached.
        let (mut piece, mut row) = (units.start / self.rows, units.start % self.rows);
        let mut at = [0; MAX_RANK];
        for (position, dim) in at.iter_mut().zip(&self.outer).rev() {
            (*position, row) = (row % dim.output.extent, row / dim.output.extent);
        }
        for _ in units {
            let start = piece * self.piece;
            // SAFETY: `at` and `piece` count through this thread's units.
            unsafe {
                self.row(arrays, &at, start..self.inner.output.extent.min(start + self.piece))
            };
            let wrapped = at.iter_mut().zip(&self.outer).rev().all(|(position, dim)| {
                *position = if *position + 1 == dim.output.extent { 0 } else { *position + 1 };
                *position == 0
            });
            piece += usize::from(wrapped);
        }
    }
}
