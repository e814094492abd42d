//! Running several passes in one launch, which saves a launch and often a trip through memory.

use crossfft_core::problem::Problem;

use super::layout::{Coordinate, Element, Layout, Memory};
use super::pass::{Batching, Pass};
use super::schedule::{Transform, Workspace, outer_batch};
use super::tile::{Residency, TiledPass};
use crate::Limits;
use crate::tree::Caching;

/// The most passes in one launch, which bounds its arguments and its code.
pub(super) const MOST_PASSES: usize = 8;
/// The shared memory through which a group learns its ticket, with the padding after it.
const MAILBOX_BYTES: usize = 16;

/// How the passes of one launch follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fusion {
    /// There is only one.
    None,
    /// One after the other, each waiting on a counter for the whole of the one before.
    Sequential,
    /// Item by item, so that the array between two passes stays in the L2 cache.
    Pipelined,
    /// Each group runs them all on so many items, with the arrays between them in shared memory.
    OnChip { items: usize },
}

/// The passes of one launch, with tiles or still without.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fused<P> {
    pub fusion: Fusion,
    pub passes: Vec<P>,
    /// The shared memory that a group needs besides its tiles.
    pub other_shared_bytes: usize,
}

impl<P> Fused<P> {
    /// The same launch, with these passes.
    pub fn with<Q>(&self, passes: Vec<Q>) -> Fused<Q> {
        Fused { fusion: self.fusion, passes, other_shared_bytes: self.other_shared_bytes }
    }
}

impl Fused<TiledPass> {
    /// Its tiles have the same threads and occupancy, and take the same shared memory in turn.
    pub fn residency(&self) -> Residency {
        let largest = self.passes.iter().map(|tiled| tiled.tile.shared_bytes()).max().unwrap_or(0);
        Residency {
            shared_bytes: largest + self.other_shared_bytes,
            ..self.passes[0].tile.residency()
        }
    }
}

/// What decides whether the passes of a schedule can be fused.
#[derive(Clone, Copy)]
pub(super) struct Fuser<'a> {
    pub problem: &'a Problem,
    pub transform: Transform,
    pub workspace: Workspace,
    pub limits: &'a Limits,
}

impl Fuser<'_> {
    /// Consecutive passes of a schedule as one launch, if they can be that.
    pub fn fuse(&self, passes: &[Pass], fusion: Fusion) -> Option<Fused<Pass>> {
        let can_fuse = (2..=MOST_PASSES).contains(&passes.len());
        let can_wait = can_fuse && self.limits.groups_can_wait;
        let (passes, other_shared_bytes) = match fusion {
            Fusion::None if passes.len() == 1 => (passes.to_vec(), 0),
            Fusion::Sequential if can_wait => (self.sequential(passes)?, MAILBOX_BYTES),
            Fusion::Pipelined if can_wait => (pipelined(passes)?, MAILBOX_BYTES),
            Fusion::OnChip { items } if can_fuse => self.on_chip(passes, items)?,
            _ => return None,
        };
        Some(Fused { fusion, passes, other_shared_bytes })
    }

    /// The whole problem is one item, so the workspace must hold all of it.
    fn sequential(&self, passes: &[Pass]) -> Option<Vec<Pass>> {
        let fixed = |pass: &Pass| Pass { batching: Batching::FIXED, ..pass.clone() };
        let is_one_chunk = self.workspace.items == outer_batch(self.problem).unwrap_or(1);
        is_one_chunk.then(|| passes.iter().map(fixed).collect())
    }

    /// A cosine or sine transform has a pass to each axis, as its arrays are real between them.
    /// Here a group takes `items` whole transforms, and keeps those arrays in a block of its own.
    fn on_chip(&self, passes: &[Pass], items: usize) -> Option<(Vec<Pass>, usize)> {
        let (batch, rank) = (self.problem.batch().len(), self.problem.dims().count());
        let is_whole_axes = passes.iter().all(|pass| pass.lens.len() == rank);
        let is_possible = self.transform.is_trig() && is_whole_axes && passes.len() == rank - batch;
        if !is_possible || !(1..=self.problem.batch_count()).contains(&items) {
            return None;
        }
        let block = Block::new(self.problem, passes, items)?;
        let mut passes = passes.to_vec();
        let last = passes.len() - 1;
        for (position, pass) in passes.iter_mut().enumerate() {
            // The lines of an item are consecutive, and the items are numbered alike in every pass.
            pass.loops.retain(|&dim| dim >= batch);
            pass.loops.extend((0..batch).rev());
            pass.batching = if batch > 0 { Batching::Open } else { Batching::FIXED };
            if position > 0 {
                block.hold(&mut pass.load.layout);
            }
            if position < last {
                block.hold(&mut pass.store.layout);
            }
        }
        let bytes = block.len.checked_mul(self.problem.precision().bytes())?;
        (bytes <= self.limits.usable_shared_bytes()).then_some((passes, bytes))
    }
}

/// The items are the slowest loops that no pass transforms.
fn pipelined(passes: &[Pass]) -> Option<Vec<Pass>> {
    // A loop of the first pass is a whole dimension of the problem if no other shares that with it.
    let is_whole = |pass: &Pass, dim: usize| {
        pass.problem_dims.iter().filter(|&&other| other == pass.problem_dims[dim]).count() == 1
    };
    let loop_at = |pass: &Pass, depth: usize| {
        let dim = *pass.loops.iter().rev().nth(depth)?;
        is_whole(pass, dim).then_some((pass.problem_dims[dim], pass.lens[dim]))
    };
    let is_common = |&depth: &usize| {
        let first = loop_at(&passes[0], depth);
        first.is_some() && passes.iter().all(|pass| loop_at(pass, depth) == first)
    };
    let common = (0..).take_while(is_common).count();
    let loops = (0..common).take_while(|&depth| keeps_items_apart(passes, depth)).count();
    if loops == 0 {
        return None;
    }
    let itemized = |pass: &Pass| Pass { batching: Batching::Items { loops }, ..pass.clone() };
    let mut passes: Vec<_> = passes.iter().map(itemized).collect();
    // What comes from memory and goes back to it should not push the arrays between out of the cache.
    passes.first_mut()?.load.layout.caching = Caching::Streaming;
    let last = passes.last_mut()?;
    last.store.layout.caching = Caching::Streaming;
    // The last array between goes too, unless it is a ring's, whose slot will be written again.
    let is_in_workspace = |layout: &Layout| matches!(layout.memory, Memory::Workspace { .. });
    if !is_in_workspace(&last.load.layout) || is_in_workspace(&last.store.layout) {
        last.load.layout.caching = Caching::Streaming;
    }
    Some(passes)
}

/// Whether the arrays that take turns in each half of the workspace lie alike along a loop, which
/// is counted from the slowest. Otherwise one item's could overwrite another's.
fn keeps_items_apart(passes: &[Pass], depth: usize) -> bool {
    let mut steps = [None; 2];
    passes.iter().all(|pass| {
        let dim = pass.loops[pass.loops.len() - 1 - depth];
        [&pass.load.layout, &pass.store.layout].into_iter().all(|layout| {
            let Memory::Workspace { half } = layout.memory else { return true };
            let step = layout.stride(dim) * layout.element.parts();
            *steps[half].get_or_insert(step) == step
        })
    })
}

/// The array in a group's shared memory that holds its items between passes.
struct Block {
    /// The stride of each axis, by its place among the problem's dimensions.
    strides: Vec<usize>,
    /// Numbers the items, round the block.
    item: Coordinate,
    len: usize,
}

impl Block {
    /// Rows have an odd stride, so that threads which walk one each reach different banks.
    fn new(problem: &Problem, passes: &[Pass], items: usize) -> Option<Self> {
        let (batch, rank) = (problem.batch().len(), problem.dims().count());
        let extent = |dim: usize| {
            let stored = passes[1..].iter().flat_map(|pass| &pass.load.layout.coordinates);
            stored.filter(|c| c.index == [(dim, 1)]).map(|c| c.extent).max().unwrap_or(1)
        };
        let (mut strides, mut span) = (vec![0; rank], 1usize);
        for dim in (batch..rank).rev() {
            strides[dim] = span;
            span = span.checked_mul(extent(dim) | usize::from(dim + 1 == rank))?;
        }
        let weight =
            |dim: usize| problem.batch()[dim + 1..].iter().map(|inner| inner.len).product();
        let index = (0..batch).map(|dim| (dim, weight(dim))).collect();
        let whole = Coordinate::whole(index, problem.batch_count(), span as isize);
        Some(Self {
            strides,
            item: Coordinate { ring: Some(items), ..whole },
            len: span.checked_mul(items)?,
        })
    }

    /// Moves an array into the block.
    fn hold(&self, layout: &mut Layout) {
        (layout.memory, layout.element) = (Memory::Shared, Element::Real);
        layout.coordinates.retain(|c| c.index[0].0 >= self.item.index.len());
        for coordinate in &mut layout.coordinates {
            coordinate.stride = self.strides[coordinate.index[0].0] as isize;
        }
        layout.coordinates.insert(0, self.item.clone());
    }
}
