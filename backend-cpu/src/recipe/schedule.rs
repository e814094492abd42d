//! Turns a transform into passes, and orders them so that those which can share the cache do.
//!
//! The first pass reads the input and the last writes the output. Between them the data lies in
//! the output if it fits there, and each axis keeps its stored elements at the front until its
//! own pass, so that no pass runs over lines of padding.

use std::ops::Range;

use crossfft_core::problem::{Dim, Domain, Kind, Placement, Problem, Scaling, Side};
use crossfft_core::{Error, Result};

use super::parallelism::{self, UNSHARED_BYTES};
use crate::caches::l2_bytes;
use crate::operands::{PerSlot, Repeat, Slot};
use crate::pass::{Layout, Loop, Pass, Transform};

/// The data that stays in a core's own cache from one pass to the next.
fn block_bytes() -> usize {
    l2_bytes() / 2
}

/// The passes of a transform, and the loops round them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Schedule {
    pub passes: Vec<Pass>,
    pub order: Order,
}

/// When passes run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Order {
    /// The pass of this index.
    Pass(usize),
    Sequence(Vec<Order>),
    /// `body` at every index of `repeats`, which `threads` share.
    Blocks {
        repeats: Vec<Repeat>,
        threads: usize,
        body: Box<Order>,
    },
    /// `body` with this many bytes of scratch memory as [`Slot::Between`].
    Temporary {
        bytes: usize,
        body: Box<Order>,
    },
}

impl Order {
    /// How often the pass of this index runs.
    pub fn runs_of(&self, pass: usize) -> usize {
        match self {
            Self::Pass(index) => usize::from(*index == pass),
            Self::Sequence(parts) => parts.iter().map(|part| part.runs_of(pass)).sum(),
            Self::Blocks { repeats, body, .. } => {
                repeats.iter().map(|repeat| repeat.count).product::<usize>() * body.runs_of(pass)
            }
            Self::Temporary { body, .. } => body.runs_of(pass),
        }
    }

    fn sequence(parts: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(Self::Sequence, |[only]| only)
    }
}

/// One dimension, with its strides in bytes.
#[derive(Clone, Copy)]
struct Extent {
    dim: Dim,
    strides: PerSlot<isize>,
}

/// A pass before its loops are known.
#[derive(Clone, Copy)]
struct AxisPass {
    axis: usize,
    kind: Kind,
    from: Slot,
    to: Slot,
}

/// A part of the array, and the loops that repeat it.
struct Blocks {
    repeats: Vec<Repeat>,
    extents: Vec<Extent>,
}

/// Schedules what is done to one block, on at most a given number of threads.
type Body<'a, S> = dyn FnMut(&mut S, Vec<Extent>, usize) -> Order + 'a;

struct Scheduler<'a> {
    problem: &'a Problem,
    axis_passes: Vec<AxisPass>,
    passes: Vec<Pass>,
}

/// The passes of a transform, on at most `threads`.
pub(crate) fn of_problem(problem: &Problem, threads: usize) -> Result<Schedule> {
    let mut scheduler =
        Scheduler { problem, axis_passes: axis_passes(problem)?, passes: Vec::new() };
    let order = scheduler.batch(extents(problem), threads);
    Ok(Schedule { passes: scheduler.passes, order })
}

fn extents(problem: &Problem) -> Vec<Extent> {
    let width = problem.precision().bytes();
    let bytes = |domain: Domain, stride: isize| stride * (width * domain.parts()) as isize;
    let stored = |domain, split| if split { Domain::Real } else { domain };
    let input = stored(problem.kind().input_domain(), problem.has_split_input());
    let output = stored(problem.kind().output_domain(), problem.has_split_output());
    let factor = problem.factor_domain().unwrap_or(Domain::Real);
    let extent = |&dim: &Dim| {
        let mut strides = PerSlot::default();
        strides[Slot::Input] = bytes(input, dim.input.stride);
        strides[Slot::Output] = bytes(output, dim.output.stride);
        strides[Slot::Factor] = bytes(factor, dim.factor_stride);
        Extent { dim, strides }
    };
    problem.dims().map(extent).collect()
}

/// The passes in order: from the innermost axis outwards, but a real inverse ends on its halved one.
fn axis_passes(problem: &Problem) -> Result<Vec<AxisPass>> {
    let (kind, axes) = (problem.kind(), problem.axes());
    let (first, last) = (problem.batch().len(), problem.batch().len() + axes.len() - 1);
    let others = |kind| (first..last).rev().map(move |axis| (axis, kind));
    let order: Vec<_> = match kind {
        Kind::Forward | Kind::Inverse | Kind::Dct(_) | Kind::Dst(_) => {
            [(last, kind)].into_iter().chain(others(kind)).collect()
        }
        Kind::Convolve | Kind::RealConvolve if first == last => vec![(last, kind)],
        Kind::RealForward => [(last, kind)].into_iter().chain(others(Kind::Forward)).collect(),
        Kind::RealInverse => others(Kind::Inverse).chain([(last, kind)]).collect(),
        _ => return Err(Error::Unsupported(format!("the CPU has no pass for {kind}"))),
    };
    let outer = &axes[..axes.len() - 1];
    if problem.is_windowed() && outer.iter().any(|d| d.input.start != 0 && d.factor_stride != 0) {
        return Err(Error::Unsupported("the CPU cannot window a shifted outer axis".into()));
    }
    let cropped = outer.iter().any(|dim| dim.output.extent < dim.input.extent);
    let between = match (kind, problem.placement()) {
        (Kind::RealInverse, Placement::OutOfPlace) => Slot::Between,
        (Kind::RealInverse, _) => Slot::Input,
        _ if cropped => Slot::Between,
        _ => Slot::Output,
    };
    let pass = |(index, &(axis, kind)): (usize, &(usize, Kind))| AxisPass {
        axis,
        kind,
        from: if index == 0 { Slot::Input } else { between },
        to: if index + 1 == order.len() { Slot::Output } else { between },
    };
    Ok(order.iter().enumerate().map(pass).collect())
}

impl Extent {
    /// The same dimension, cut to `count` elements that both sides store.
    fn cut(mut self, count: usize) -> Self {
        (self.dim.input.extent, self.dim.output.extent) = (count, count);
        self
    }

    /// What orders the dimensions from the innermost to the outermost.
    fn output_stride(&self) -> usize {
        self.strides[Slot::Output].unsigned_abs()
    }
}

impl Scheduler<'_> {
    /// Runs all the passes on a few items at a time, so that the array between them is small.
    fn batch(&mut self, extents: Vec<Extent>, threads: usize) -> Order {
        let all = 0..self.axis_passes.len();
        if all.len() == 1 {
            return self.run(extents, all, threads);
        }
        self.in_blocks(extents, all.clone(), threads, &mut |this, mut extents, threads| {
            let bytes = this.lay_out_between(&mut extents);
            let body = this.run(extents, all.clone(), threads);
            if bytes == 0 { body } else { Order::Temporary { bytes, body: Box::new(body) } }
        })
    }

    /// Gives the array between passes its strides, in the output's order, and returns its size.
    fn lay_out_between(&self, extents: &mut [Extent]) -> usize {
        let (first, last) = (self.axis_passes[0], self.axis_passes[self.axis_passes.len() - 1]);
        if first.to != Slot::Between {
            return 0;
        }
        let mut order: Vec<_> = (0..extents.len()).collect();
        order.sort_by_key(|&index| extents[index].output_stride());
        let mut bytes = first.kind.output_domain().parts() * self.problem.precision().bytes();
        for index in order {
            let Extent { dim, strides } = &mut extents[index];
            strides[Slot::Between] = bytes as isize;
            bytes *= match index {
                _ if index == first.axis => dim.output.extent,
                _ if index == last.axis => dim.input.extent,
                _ => dim.input.extent.max(dim.output.extent),
            };
        }
        bytes
    }

    /// Runs a range of passes, the outermost axis by itself and the others block by block.
    fn run(&mut self, extents: Vec<Extent>, range: Range<usize>, threads: usize) -> Order {
        if range.len() == 1 {
            let threads = self.threads_worth(threads, &extents, &range);
            self.passes.push(self.pass(&extents, range.start, threads));
            return Order::Pass(self.passes.len() - 1);
        }
        let stride = |&index: &usize| extents[self.axis_passes[index].axis].output_stride();
        let outermost = range.clone().max_by_key(stride).unwrap_or(range.start);
        let parts = [range.start..outermost, outermost..outermost + 1, outermost + 1..range.end];
        let orders =
            parts.into_iter().filter(|part| !part.is_empty()).map(|part| match part.len() {
                1 => self.run(extents.clone(), part, threads),
                _ => self.in_blocks(
                    extents.clone(),
                    part.clone(),
                    threads,
                    &mut |this, extents, threads| this.run(extents, part.clone(), threads),
                ),
            });
        Order::sequence(orders.collect())
    }

    /// Runs `body` on each block of the array that several passes share.
    fn in_blocks(
        &mut self,
        extents: Vec<Extent>,
        range: Range<usize>,
        threads: usize,
        body: &mut Body<Self>,
    ) -> Order {
        let threads = self.threads_worth(threads, &extents, &range);
        let mut orders = Vec::new();
        for Blocks { mut repeats, extents } in self.cut_to_fit(extents, &range) {
            let within = match self.bytes(&extents, &range) > UNSHARED_BYTES {
                true => parallelism::worth(threads, self.traffic(&extents, &range) / range.len()),
                false => 1,
            };
            let blocks = repeats.iter().map(|repeat| repeat.count).product();
            let division = parallelism::divide(threads, blocks, within);
            let body = body(self, extents, division.within);
            repeats.retain(|repeat| (repeat.first, repeat.count) != (0, 1));
            orders.push(match repeats.is_empty() {
                true => body,
                false => Order::Blocks { repeats, threads: division.across, body: Box::new(body) },
            });
        }
        Order::sequence(orders)
    }

    /// Cuts the dimensions that lie outside all the axes of a range of passes, from the outermost on,
    /// until what is left fits the cache. The last to be cut may leave a smaller block over.
    fn cut_to_fit(&self, extents: Vec<Extent>, range: &Range<usize>) -> Vec<Blocks> {
        let passes = &self.axis_passes[range.clone()];
        let reach = passes.iter().map(|pass| extents[pass.axis].output_stride()).max().unwrap_or(0);
        let is_outside = |&index: &usize| {
            extents[index].output_stride() > reach && self.count(&extents, index, range.start) > 1
        };
        let mut outside: Vec<_> = (0..extents.len()).filter(is_outside).collect();
        outside.sort_by_key(|&index| extents[index].output_stride());

        let mut whole = Blocks { repeats: Vec::new(), extents };
        while let Some(index) = outside.pop() {
            let bytes = self.bytes(&whole.extents, range);
            if bytes <= block_bytes() {
                break;
            }
            let (extent, total) =
                (whole.extents[index], self.count(&whole.extents, index, range.start));
            // A power of two fills the lanes of a vector, whatever the lengths are.
            let size = 1 << (block_bytes() / (bytes / total)).clamp(1, total).ilog2();
            let cut = |first, count, len| {
                let repeat =
                    Repeat { first, count, distances: extent.strides.times(size as isize) };
                let mut extents = whole.extents.clone();
                extents[index] = extent.cut(len);
                Blocks { repeats: [&whole.repeats[..], &[repeat]].concat(), extents }
            };
            let full = cut(0, total / size, size);
            if size > 1 {
                let rest = (total % size > 0).then(|| cut(total / size, 1, total % size));
                return [full].into_iter().chain(rest).collect();
            }
            whole = full;
        }
        vec![whole]
    }

    /// The elements along a dimension when a pass starts.
    fn count(&self, extents: &[Extent], dimension: usize, pass: usize) -> usize {
        let is_done = self.axis_passes[..pass].iter().any(|earlier| earlier.axis == dimension);
        let dim = &extents[dimension].dim;
        if is_done { dim.output.extent } else { dim.input.extent }
    }

    /// About how much data a range of passes works on.
    fn bytes(&self, extents: &[Extent], range: &Range<usize>) -> usize {
        let passes = &self.axis_passes[range.clone()];
        let points = |index| match passes.iter().find(|pass| pass.axis == index) {
            Some(pass) if pass.kind.input_domain() == pass.kind.output_domain() => {
                extents[index].dim.len
            }
            Some(_) => extents[index].dim.len / 2 + 1,
            None => self.count(extents, index, range.start),
        };
        let kind = self.problem.kind();
        let parts = kind.input_domain().parts().max(kind.output_domain().parts());
        (0..extents.len()).map(points).product::<usize>() * parts * self.problem.precision().bytes()
    }

    /// About how many bytes the butterflies of a range of passes move.
    fn traffic(&self, extents: &[Extent], range: &Range<usize>) -> usize {
        let sweeps = |pass: &AxisPass| {
            let len = extents[pass.axis].dim.len;
            // A real line of odd length is transformed as a complex one.
            let is_widened = len % 2 == 1 && pass.kind.input_domain() != pass.kind.output_domain();
            parallelism::sweeps(len) * if is_widened { 2 } else { 1 }
        };
        let sweeps = self.axis_passes[range.clone()].iter().map(sweeps).sum();
        self.bytes(extents, range).saturating_mul(sweeps)
    }

    fn threads_worth(&self, threads: usize, extents: &[Extent], range: &Range<usize>) -> usize {
        if threads == 1 { 1 } else { parallelism::worth(threads, self.traffic(extents, range)) }
    }

    fn pass(&self, extents: &[Extent], index: usize, threads: usize) -> Pass {
        let AxisPass { axis, kind, from, to } = self.axis_passes[index];
        let Extent { dim, strides } = extents[axis];
        let periods = kind.periods(dim.len, true);
        let layout = |slot, domain, side: Side, period| Layout {
            slot,
            domain,
            split: slot == Slot::Input && self.problem.has_split_input()
                || slot == Slot::Output && self.problem.has_split_output(),
            stride: strides[slot],
            start: side.start,
            extent: side.extent,
            period,
        };
        let has_factor = index == 0 && self.problem.factor_domain().is_some();
        let across = |other: usize| {
            let strides = extents[other].strides;
            let factor = if has_factor { strides[Slot::Factor] } else { 0 };
            let count = self.count(extents, other, index);
            Loop { count, from: strides[from], to: strides[to], factor }
        };
        let scale = if index + 1 == self.axis_passes.len() { self.problem.scale() } else { 1.0 };
        let ortho = self.problem.scaling() == Scaling::Ortho;
        let pass = Pass {
            transform: Transform { kind, len: dim.len, scale, ortho },
            from: layout(from, kind.input_domain(), dim.input, periods.0),
            to: layout(to, kind.output_domain(), dim.output, periods.1),
            factor: has_factor.then_some(strides[Slot::Factor]),
            aliased: from == to || self.problem.placement() == Placement::InPlace,
            loops: (0..extents.len()).filter(|&other| other != axis).map(across).collect(),
            threads,
        };
        pass.simplified()
    }
}
