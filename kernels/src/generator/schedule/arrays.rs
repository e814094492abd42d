//! Finds room for the arrays between passes: in the output where they fit, in the input where it
//! may be overwritten, and otherwise in the workspace.

use std::cmp::Reverse;

use crossfft_core::problem::{Dim, Domain, Placement, Problem, Side};

use crate::Slot;
use crate::generator::pass::Element;

/// A workspace of this size is not worth more launches.
const SMALL_WORKSPACE: usize = 1 << 20;
/// Bounds the launches where the output is a small part of what is computed.
const MOST_CHUNKS: usize = 16;

/// An array's place: its memory, and its stride along each of the problem's dimensions.
#[derive(Clone, Debug)]
pub(super) struct Home {
    pub slot: Slot,
    pub offset: usize,
    pub element: Element,
    pub strides: Vec<isize>,
}

/// What an array between two passes asks of its home.
pub(super) struct Need {
    pub domain: Domain,
    pub extents: Vec<usize>,
}

/// The homes of the input, of each array in `needs`, and of the output.
pub(super) struct Homes {
    pub homes: Vec<Home>,
    pub workspace_bytes: usize,
    /// How much of the outermost dimension the workspace holds.
    pub chunk: usize,
}

/// Whether the first batch dimension is outside all others, so that it can be taken in chunks.
pub(super) fn has_outer_batch(problem: &Problem) -> bool {
    let stride = |dim: &Dim| dim.output.stride.unsigned_abs();
    problem
        .batch()
        .first()
        .is_some_and(|outer| problem.dims().all(|dim| stride(dim) <= stride(outer)))
}

fn operand(problem: &Problem, slot: Slot) -> (Home, Need) {
    let kind = problem.kind();
    let (side, domain, split): (fn(&Dim) -> Side, _, _) = match slot {
        Slot::Input => (|dim| dim.input, kind.input_domain(), problem.has_split_input()),
        _ => (|dim| dim.output, kind.output_domain(), problem.has_split_output()),
    };
    let element = match domain {
        Domain::Real => Element::Real,
        _ if split => Element::Split,
        _ => Element::Complex,
    };
    let (strides, extents) = problem.dims().map(side).map(|s| (s.stride, s.extent)).unzip();
    (Home { slot, offset: 0, element, strides }, Need { domain, extents })
}

/// `moves[i]` says that pass `i` cannot work in place. Arrays with no such pass between them form
/// a run, which shares one home. `None` means that the workspace's size overflows.
pub(super) fn place(problem: &Problem, needs: &[Need], moves: &[bool]) -> Option<Homes> {
    let (input, output) = (operand(problem, Slot::Input), operand(problem, Slot::Output));
    let in_place = problem.placement() == Placement::InPlace;
    let positions: Vec<_> = (0..needs.len()).collect();
    let runs: Vec<_> = positions.chunk_by(|_, &next| !moves[next]).collect();
    let count = |moves: &[bool]| moves.iter().filter(|&&moves| moves).count();

    // For each run its home, or what it needs of one of the workspace's two halves.
    let mut places: Vec<Result<&Home, (usize, Need)>> = Vec::new();
    for run in &runs {
        let (first, last) = (run[0], run[run.len() - 1]);
        let widest = |dim| run.iter().map(|&i| needs[i].extents[dim]).max().unwrap_or(1);
        let extents = (0..needs[first].extents.len()).map(widest).collect();
        let need = Need { domain: needs[first].domain, extents };
        let fits = |room: &Need| {
            room.domain == need.domain
                && need.extents.iter().zip(&room.extents).all(|(a, b)| a <= b)
        };
        let previous = places.last();
        let after_input = previous.is_none_or(|place| place.is_ok());
        let (before, after) = (count(&moves[..=first]), count(&moves[last + 1..]));
        // In place the input is the output, so a pass that moves must not run between the two.
        let into_output = after == 0 && !(in_place && moves[first] && after_input);
        let before_output = last + 1 == needs.len() && moves[last + 1];
        let into_input = before == 0 && !(in_place && before_output);
        places.push(if into_output && fits(&output.1) {
            Ok(&output.0)
        } else if into_input && problem.placement() != Placement::OutOfPlace && fits(&input.1) {
            Ok(&input.0)
        } else {
            Err((usize::from(matches!(previous, Some(Err((0, _))))), need))
        });
    }

    // Chunks keep the workspace within the size of the output, where there is a batch to divide.
    let outer = if has_outer_batch(problem) { problem.batch()[0].len } else { 1 };
    let scalar = problem.precision().bytes();
    let item_bytes = |need: &Need| {
        let elements = need.extents.iter().try_fold(1usize, |n, &extent| n.checked_mul(extent))?;
        (elements / outer).checked_mul(need.domain.parts() * scalar)
    };
    let mut halves = [0; 2];
    for (half, need) in places.iter().filter_map(|place| place.as_ref().err()) {
        halves[*half] = item_bytes(need)?.max(halves[*half]);
    }
    let room = (item_bytes(&output.1)? * outer).max(SMALL_WORKSPACE);
    let allowed = room / halves[0].checked_add(halves[1])?.max(1);
    let chunk = outer.div_ceil(outer.div_ceil(allowed.clamp(outer.div_ceil(MOST_CHUNKS), outer)));
    let offsets =
        [0, (halves[0] * chunk).checked_next_multiple_of(if halves[1] > 0 { 256 } else { 1 })?];

    let mut homes = vec![input.0.clone()];
    for (run, place) in runs.iter().zip(&places) {
        let home = match place {
            Ok(home) => (*home).clone(),
            Err((half, need)) => dense(problem, need, offsets[*half]),
        };
        homes.extend(std::iter::repeat_n(home, run.len()));
    }
    homes.push(output.0.clone());
    Some(Homes { homes, workspace_bytes: offsets[1].checked_add(halves[1] * chunk)?, chunk })
}

/// A packed array in the workspace, whose dimensions nest as the output's do.
fn dense(problem: &Problem, need: &Need, offset: usize) -> Home {
    let mut nesting: Vec<_> = problem.dims().enumerate().collect();
    nesting.sort_by_key(|(_, dim)| Reverse(dim.output.stride.unsigned_abs()));
    let (mut strides, mut stride) = (vec![0; nesting.len()], 1);
    for &(index, _) in nesting.iter().rev() {
        strides[index] = stride as isize;
        stride *= need.extents[index];
    }
    let element = if need.domain == Domain::Real { Element::Real } else { Element::Complex };
    Home { slot: Slot::Workspace, offset, element, strides }
}
