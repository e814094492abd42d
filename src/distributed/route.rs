//! The phases of a distributed transform, as plain data that is the same on every rank.
//!
//! A phase transforms axes that one layout leaves whole. The first reads the caller's input and
//! writes the plan's one work array, a middle one works there in place, and the last writes the
//! caller's output. Data that is in another layout is fetched and returned a slice at a time, so no
//! further array of full size is needed, and a slice is still in the cache when it is sent.

use crossfft_core::{Error, Result};

use super::Decomposition;
use super::block::Layout;

#[derive(Clone, Debug)]
pub(super) struct Phase {
    pub axes: Vec<usize>,
    /// The layout in which it works.
    pub at: Layout,
    /// The layouts of the arrays that it reads and writes.
    pub from: Layout,
    pub to: Layout,
}

impl Phase {
    /// The dimension that it takes a slice at a time: the outermost that it does not transform.
    pub fn sliced_axis(&self) -> usize {
        usize::from(self.axes.contains(&0))
    }

    /// The phase that undoes this one.
    pub fn reversed(&self) -> Self {
        Self { from: self.to, to: self.from, ..self.clone() }
    }
}

/// The grid of `ranks` processes for an array of `rank` dimensions.
pub(super) fn grid(decomposition: Decomposition, rank: usize, ranks: usize) -> Result<[usize; 2]> {
    let [rows, columns] = match decomposition {
        Decomposition::Pencil if rank == 3 => {
            let columns = (1..=ranks.isqrt()).rfind(|&columns| ranks.is_multiple_of(columns));
            columns.map_or([ranks, 1], |columns| [ranks / columns, columns])
        }
        Decomposition::Slab | Decomposition::Pencil => [ranks, 1],
        Decomposition::Grid(grid) => grid,
    };
    let invalid = |why| Err(Error::Invalid(format!("a grid of {rows} by {columns} {why}")));
    if rows.checked_mul(columns) != Some(ranks) {
        return invalid(format!("does not have {ranks} ranks"));
    }
    if rank == 2 && columns > 1 {
        return invalid("leaves no axis of a 2-D array whole".into());
    }
    Ok([rows, columns])
}

/// The forward transform to a spectrum of `shape`, whose first `rank` dimensions are the array's.
pub(super) fn phases(
    shape: [usize; 3],
    rank: usize,
    grid: [usize; 2],
    transposed: bool,
) -> Vec<Phase> {
    let [start, middle, end] = [[0, 1], [0, 2], [1, 2]].map(|cuts| Layout { shape, grid, cuts });
    let last = if transposed { end } else { start };
    let phase =
        |axes: std::ops::Range<usize>, from, at, to| Phase { axes: axes.collect(), at, from, to };
    match grid {
        [1, 1] => vec![phase(0..rank, start, start, start)],
        [_, 1] => vec![phase(1..rank, start, start, end), phase(0..1, end, end, last)],
        _ => vec![
            phase(2..3, start, start, middle),
            phase(1..2, middle, middle, middle),
            phase(0..1, middle, end, last),
        ],
    }
}
