//! What happens to a block between its stages. Each kernel follows a list of cells, so that any
//! permutation comes with it for free, and takes its constants from a table in the same order.
//!
//! All need a block that has the listed cells, and a table with an entry for each item of the list.

use super::{Block, Cell};
use crate::Table;
use crate::along::real::split_pair;
use crate::vector::{MAX_LANES, Real, Vector, element_at, entry, read};

/// A source and a destination.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The cell that is read.
    pub from: Cell,
    /// The cell that is written.
    pub to: Cell,
}

/// Two sources and a destination.
#[derive(Clone, Copy, Debug)]
pub struct Merge {
    /// The cells, or the real numbers, that are read.
    pub from: [u32; 2],
    /// The cell that is written.
    pub to: Cell,
}

/// A window or a filter's spectrum, in the caller's memory. Distances are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    /// The factor of the first cell of the first line.
    pub start: *const u8,
    /// From the weight of a cell's real part to that of its imaginary part; or `None` if the two
    /// numbers at `start` are one complex factor.
    pub second_weight: Option<isize>,
    /// From one cell's factor to the next.
    pub stride: isize,
    /// From one line's factor to the next.
    pub distance: isize,
}

#[inline(always)]
pub(crate) unsafe fn zero<V: Vector>(block: Block, cells: &[Cell]) {
    for vector in 0..block.vectors {
        for &cell in cells {
            // SAFETY: the block has the listed cells.
            unsafe { block.set(cell, vector, V::splat(Real::ZERO)) };
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn multiply<V: Vector>(block: Block, links: &[Link], factors: &Table) {
    let factors = factors.open();
    for vector in 0..block.vectors {
        for (index, &Link { from, to }) in links.iter().enumerate() {
            // SAFETY: the block has the listed cells, and the table a factor for each link.
            unsafe {
                let x: V = block.get(from, vector);
                block.set(to, vector, x.times_number_at(element_at::<V>(factors, index)));
            }
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn add<V: Vector>(block: Block, merges: &[Merge]) {
    for vector in 0..block.vectors {
        for &Merge { from: [a, b], to } in merges {
            // SAFETY: the block has the listed cells.
            unsafe { block.set(to, vector, block.get::<V>(a, vector).add(block.get(b, vector))) };
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn repack<V: Vector>(block: Block, merges: &[Merge], weights: &Table) {
    let weights = weights.open();
    for vector in 0..block.vectors {
        for (index, &Merge { from: [a, b], to }) in merges.iter().enumerate() {
            // SAFETY: the block has the cells of the listed numbers, and the table a pair of
            // weights for each merge.
            unsafe {
                let (re, im): (V, V) = (block.get(a / 2, vector), block.get(b / 2, vector));
                let re = if a % 2 == 0 { re } else { re.swap() };
                let im = if b % 2 == 1 { im } else { im.swap() };
                let weights = V::load_complex(element_at::<V>(weights, index));
                block.set(to, vector, re.blend(im).mul(weights));
            }
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn split_pairs<V: Vector>(block: Block, pairs: &[[Link; 2]], table: &Table) {
    let table = table.open();
    // SAFETY: the table starts with the weight.
    let weight = unsafe { V::load_real(table) };
    for vector in 0..block.vectors {
        for (index, &[low, high]) in pairs.iter().enumerate() {
            let twiddle = element_at::<V>(table, index + 1);
            // SAFETY: the block has the listed cells, and the table a twiddle for each pair.
            unsafe {
                let twiddle = [V::load_real(twiddle), V::load_real(twiddle.wrapping_add(V::WIDTH))];
                let (a, b) = (block.get(low.from, vector), block.get(high.from, vector));
                let [a, b] = split_pair(a, b, weight, twiddle);
                block.set(high.to, vector, b);
                block.set(low.to, vector, a);
            }
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn apply_factor<V: Vector>(block: Block, links: &[Link], factor: &Factor) {
    let factor = *factor;
    for (index, &Link { from, to }) in links.iter().enumerate() {
        let start = entry(factor.start, index, factor.stride);
        for vector in 0..block.vectors {
            // SAFETY: the block has the listed cells, and each of its lines a factor for each link.
            unsafe {
                let (x, by): (V, V) = (block.get(from, vector), factor.load(start, block, vector));
                let is_window = factor.second_weight.is_some();
                block.set(to, vector, if is_window { x.mul(by) } else { x.times(by) });
            }
        }
    }
}

impl Factor {
    /// The factors of one cell for the lines of one vector. That of the block's first is at `start`.
    #[inline(always)]
    unsafe fn load<V: Vector>(&self, start: *const u8, block: Block, vector: usize) -> V {
        let apart = self.second_weight.unwrap_or(V::WIDTH as isize);
        let first = block.first_line::<V>(vector);
        let is_packed = self.distance == V::ELEMENT as isize && apart == V::WIDTH as isize;
        // SAFETY: each address is that of the factor of one of the block's lines.
        unsafe {
            if self.distance == 0 {
                return V::load_real(start).blend(V::load_real(start.wrapping_offset(apart)));
            }
            if is_packed && block.lines >= V::LANES {
                return V::load(entry(start, first, self.distance));
            }
            let mut lanes = [[V::Real::ZERO; 2]; MAX_LANES];
            for (lane, parts) in lanes.iter_mut().enumerate().take(V::LANES) {
                let at = entry(start, (first + lane).min(block.lines - 1), self.distance);
                *parts = [read(at), read(at.wrapping_offset(apart))];
            }
            lanes.as_ptr().cast::<V>().read_unaligned()
        }
    }
}
