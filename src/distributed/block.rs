//! Boxes of a three-dimensional array, and the ways of dealing them out to ranks.
//!
//! A 2-D array has a third dimension of length 1.

use std::array;
use std::ops::Range;

/// A box, which may be empty. An array that holds it is packed in row-major order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Block(pub [Range<usize>; 3]);

impl Block {
    pub fn shape(&self) -> [usize; 3] {
        array::from_fn(|axis| self.0[axis].len())
    }

    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    pub fn strides(&self) -> [usize; 3] {
        let [_, rows, columns] = self.shape();
        [rows * columns, columns, 1]
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(array::from_fn(|axis| {
            let (ours, theirs) = (&self.0[axis], &other.0[axis]);
            let start = ours.start.max(theirs.start);
            start..ours.end.min(theirs.end).max(start)
        }))
    }

    /// The `index`th slice of this `thickness` along `axis`, which is empty past the last.
    pub fn slice(&self, axis: usize, thickness: usize, index: usize) -> Self {
        let mut slice = self.clone();
        let Range { start, end } = self.0[axis];
        slice.0[axis] =
            end.min(start + index * thickness)..end.min(start + (index + 1) * thickness);
        slice
    }

    /// The position, in this box's array, of the first element of a `part` of it.
    pub fn offset_of(&self, part: &Self) -> usize {
        (0..3).map(|axis| (part.0[axis].start - self.0[axis].start) * self.strides()[axis]).sum()
    }

    /// How many elements of `part` follow each other in this box's array.
    pub fn run_of(&self, part: &Self) -> usize {
        let (whole, part) = (self.shape(), part.shape());
        let cut = (1..3).rfind(|&axis| part[axis] < whole[axis]).unwrap_or(0);
        part[cut..].iter().product()
    }
}

/// Copies a `part` of two boxes from the array of one to that of the other.
pub(super) fn copy<E: Copy>(part: &Block, from: (&Block, &[E]), to: (&Block, &mut [E])) {
    if part.len() == 0 {
        return;
    }
    let run = from.0.run_of(part).min(to.0.run_of(part));
    let [_, rows, columns] = part.shape();
    let [source, target] = [from.0, to.0].map(|block| (block.offset_of(part), block.strides()));
    for row in (0..part.len()).step_by(run).map(|element| element / columns) {
        let start = |(origin, strides): (usize, [usize; 3])| {
            origin + row / rows * strides[0] + row % rows * strides[1]
        };
        to.1[start(target)..][..run].copy_from_slice(&from.1[start(source)..][..run]);
    }
}

/// An array dealt out over a grid of ranks, as evenly as its lengths allow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub shape: [usize; 3],
    pub grid: [usize; 2],
    /// The dimension that each direction of the grid cuts.
    pub cuts: [usize; 2],
}

impl Layout {
    pub fn block(&self, rank: usize) -> Block {
        let mut block = Block(self.shape.map(|len| 0..len));
        let place = [rank / self.grid[1], rank % self.grid[1]];
        for ((axis, parts), index) in self.cuts.into_iter().zip(self.grid).zip(place) {
            let (least, extra) = (self.shape[axis] / parts, self.shape[axis] % parts);
            let start = |index: usize| index * least + index.min(extra);
            block.0[axis] = start(index)..start(index + 1);
        }
        block
    }

    /// Whether every rank has the same box in both, which share a grid.
    pub fn matches(&self, other: &Self) -> bool {
        (0..2).all(|way| self.grid[way] == 1 || self.cuts[way] == other.cuts[way])
    }
}
