//! Turns a schedule into passes, by following how each dimension is stored from one to the next.

use crossfft_core::problem::{Dim, Domain, Kind, Problem};

use super::buffers::{self, Buffer, Shape, Workspace, outer_batch};
use super::layouts::{Direction, PassDims, Stored};
use super::{Assignment, Factor, Schedule, Transform};
use crate::generator::pass::{Batching, Flow, LaunchScaling, Pass};

/// The passes of a schedule and their workspace, or `None` if its size overflows.
pub(in crate::generator) fn passes(
    problem: &Problem,
    transform: Transform,
    schedule: &Schedule,
) -> Option<(Vec<Pass>, Workspace)> {
    let builder = Builder { problem, transform, dims: problem.dims().copied().collect() };
    let assignments = schedule.assignments(transform.flow);
    let count = assignments.len();
    let input = |dim: &Dim| Stored::Whole { start: dim.input.start, extent: dim.input.extent };
    let mut arrays: Vec<Vec<_>> = vec![builder.dims.iter().map(input).collect()];
    for (i, assignment) in assignments.iter().enumerate() {
        arrays.push(builder.stored_after(assignment, &arrays[i]));
    }
    let shapes: Vec<_> = arrays[1..count].iter().map(|array| builder.shape(array)).collect();
    let moves: Vec<_> =
        (0..count).map(|i| builder.moves(&assignments[i], &arrays[i..i + 2])).collect();
    let (buffers, workspace) = buffers::assign(problem, &shapes, &moves)?;

    let pass =
        |i: usize| builder.pass(&assignments[i], &arrays[i..i + 2], &buffers[i..i + 2], i == 0);
    let mut passes: Vec<_> = (0..count).map(pass).collect();
    (passes[0].load.scaling, passes[count - 1].store.scaling) = match problem.kind() {
        Kind::Forward | Kind::Inverse => (LaunchScaling::Sign, LaunchScaling::SignAndScale),
        _ => (LaunchScaling::None, LaunchScaling::Scale),
    };
    let [before, after] = problem.maps().map(Option::<&_>::cloned);
    (passes[0].load.layout.map, passes[count - 1].store.layout.map) = (before, after);
    Some((passes, workspace))
}

struct Builder<'a> {
    problem: &'a Problem,
    transform: Transform,
    dims: Vec<Dim>,
}

impl Builder<'_> {
    /// How the array that a pass writes is stored.
    fn stored_after<'s>(
        &self,
        assignment: &Assignment<'s>,
        before: &[Stored<'s>],
    ) -> Vec<Stored<'s>> {
        let mut after = before.to_vec();
        let forward = assignment.flow == Flow::Forward;
        for &Factor { axis, place } in &assignment.factors {
            let Dim { len, output, .. } = self.dims[axis.dim];
            let finishes_axis = place == if forward { axis.factors.len() - 1 } else { 0 };
            after[axis.dim] = if !finishes_axis {
                Stored::Factors(axis)
            } else if forward && self.transform.flow == Flow::Convolve {
                Stored::Whole { start: 0, extent: if axis.real { len / 2 + 1 } else { len } }
            } else {
                Stored::Whole { start: output.start, extent: output.extent }
            };
        }
        after
    }

    fn shape(&self, array: &[Stored]) -> Shape {
        let extent = |stored: &Stored| match *stored {
            Stored::Whole { extent, .. } => extent,
            Stored::Factors(axis) => axis.stored_factors().iter().product(),
        };
        let is_between_axes = array.iter().all(|stored| matches!(stored, Stored::Whole { .. }));
        let is_real = self.transform.is_trig() && is_between_axes;
        let domain = if is_real { Domain::Real } else { Domain::Complex };
        Shape { domain, extents: array.iter().map(extent).collect() }
    }

    /// Whether some line of a pass is written elsewhere than it was read.
    fn moves(&self, assignment: &Assignment, arrays: &[Vec<Stored>]) -> bool {
        assignment.factors.iter().any(|&Factor { axis, place }| {
            let is_complete = |start, extent| (start, extent) == (0, self.dims[axis.dim].len);
            let reorders = |array: &Vec<Stored>| match array[axis.dim] {
                Stored::Whole { start, extent } => {
                    place == 0 || axis.real || !is_complete(start, extent)
                }
                Stored::Factors(_) => false,
            };
            axis.factors.len() > 1 && arrays.iter().any(reorders)
        })
    }

    fn pass(
        &self,
        assignment: &Assignment,
        arrays: &[Vec<Stored>],
        buffers: &[Buffer],
        is_first: bool,
    ) -> Pass {
        let dims = PassDims::new(self.transform, &self.dims, assignment, &arrays[0]);
        let mut load = dims.transfer(&arrays[0], &buffers[0], Direction::Load);
        let store = dims.transfer(&arrays[1], &buffers[1], Direction::Store);
        if is_first && self.problem.is_windowed() {
            load.window = Some(dims.window());
        }

        // The loops follow the addresses, but an outer batch is the slowest whatever its strides.
        let is_open = outer_batch(self.problem).is_some();
        let (lens, axes) = (dims.lens(), dims.axes());
        let mut loops: Vec<_> =
            (0..lens.len()).filter(|d| !axes.contains(d) && lens[*d] > 1).collect();
        loops.sort_by_key(|&dim| {
            let (from, to) = (load.layout.stride(dim), store.layout.stride(dim));
            (is_open && dim == 0, if from == 0 { to } else { from.min(to) })
        });
        Pass {
            precision: self.problem.precision(),
            flow: assignment.flow,
            problem_dims: dims.problem_dims(),
            batching: if is_open { Batching::Open } else { Batching::FIXED },
            symmetry: dims.symmetry(),
            filter: (assignment.flow == Flow::Convolve).then(|| dims.filter()),
            lens,
            axes,
            loops,
            load,
            store,
        }
    }
}
