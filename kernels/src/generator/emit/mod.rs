//! Builds the tree of a kernel from its passes and their tiles.
//!
//! Each pass becomes a function that transforms one tile (`body`). The entry point (`entry`) finds
//! out which tile of which pass its group is to run, and calls that function.

mod body;
mod butterfly;
mod code;
mod cosine;
mod entry;
mod exchange;
mod index;
mod kernel;
mod lines;
mod map;
mod memory;
mod overlap_add;
mod rader;
mod real;
mod stage;
mod tickets;
mod transfer;
mod twiddle;
mod value;

pub(super) use entry::{TileOrder, on_chip, single};
pub(crate) use kernel::Alignment;
pub(super) use kernel::{Argument, KernelBuilder};
pub(super) use overlap_add::overlap_add;
pub(super) use tickets::{counter_bytes, pipelined, sequential};

use self::code::Code;
use self::index::Index;
use super::pass::Pass;
use super::tile::Tile;
use crate::tree::Expr;

/// The function of one pass, while it is built. Each file here adds the methods for its subject.
struct Emitter<'a, 'k> {
    pass: &'a Pass,
    tile: &'a Tile,
    kernel: &'a mut KernelBuilder<'k>,
    code: Code,
    /// What the names of this pass's parameters end in.
    suffix: String,
    /// This group's place in its cluster.
    rank: Index,
    /// The tile's item, and its first line within that.
    item: Index,
    first_line: Index,
    /// The lines of the item or the launch, if the last tile may reach past them.
    line_count: Option<Expr>,
}

/// One butterfly's place in the tile.
struct Place {
    /// The value of each digit; zero for the one that the butterfly runs along.
    digits: Vec<Index>,
    /// The position of its first element in shared memory.
    shared: Index,
}

/// The elements of one butterfly, as indices of the pass's dimensions.
struct Elements {
    first: Vec<Index>,
    /// The dimension that they run along, and the step between them.
    dim: usize,
    step: usize,
    count: usize,
}

impl Elements {
    fn at(&self, j: usize) -> Vec<Index> {
        let mut indices = self.first.clone();
        indices[self.dim] = indices[self.dim].clone() + (j * self.step) as i64;
        indices
    }
}
