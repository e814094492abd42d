//! Moves lines between the caller's arrays and a block. A line is a list of pairs of numbers: its
//! complex elements, or its real ones two at a time.

use super::{Block, Cell, EdgeKernel};
use crate::simd::{MAX_LANES, Vector, prefetch, read, write};
use crate::step::Place;

/// How the pairs of neighbouring lines lie in memory, which picks the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Each line is one run, of at least as many pairs as a vector has lanes.
    Rows,
    /// The same pair of neighbouring lines is one run.
    Columns,
    /// The same number of neighbouring lines is one run.
    Planes,
    /// Any strides, and any number of lines; the others need at least a vector's.
    Scattered,
}

/// The lines of a block in the caller's array. Distances are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    /// The first pair of the first line.
    pub start: Place,
    /// From one pair to the next.
    pub stride: isize,
    /// From one line to the next.
    pub across: isize,
    /// The cell of each pair.
    pub cells: &'a [Cell],
    /// From each address to one worth fetching early, or zero.
    pub ahead: isize,
}

/// The twiddles of a four-step transform: element `k` of line `j` is multiplied by `w^jk`, which
/// is `coarse[j / FINE][k] * fine[j % FINE][k]`.
#[derive(Clone, Copy)]
pub(crate) struct Twiddles {
    /// Has a row for every line, if `coarse` is null.
    pub fine: *const u8,
    pub coarse: *const u8,
    /// From one row of either to the next, in bytes.
    pub pitch: usize,
    /// The `j` of the block's first line.
    pub first: usize,
}

pub(crate) const FINE: usize = 64;

pub(super) const fn kernels<V: Vector, const STORE: bool>() -> [EdgeKernel; 4] {
    let rows = if STORE { store_rows::<V> } else { load_rows::<V> };
    [rows, columns::<V, STORE, false>, columns::<V, STORE, true>, scattered::<V, STORE>]
}

impl Edge<'_> {
    #[inline(always)]
    fn at(&self, line: usize, pair: usize) -> Place {
        self.start.moved(line as isize * self.across + pair as isize * self.stride)
    }

    /// Calls `tile(vector, first pair, cells, memory)` for squares that cover the block. The last
    /// of a row steps back, as the last vector does.
    #[inline(always)]
    fn tiles<V: Vector>(self, block: Block, mut tile: impl FnMut(usize, usize, *const Cell, Rows)) {
        let last = self.cells.len() - V::LANES;
        for vector in 0..block.vectors {
            let start = self.at(block.first_line::<V>(vector), 0).re;
            let mut next = 0;
            while next < self.cells.len() {
                let pair = next.min(last);
                let rows = Rows(start.wrapping_add(pair * size_of::<[V::Real; 2]>()), self.across);
                tile(vector, pair, self.cells.as_ptr().wrapping_add(pair), rows);
                next += V::LANES;
            }
        }
    }
}

/// The first row of a square, and the distance to the next.
#[derive(Clone, Copy)]
struct Rows(*mut u8, isize);

impl Rows {
    #[inline(always)]
    fn at(self, row: usize) -> *mut u8 {
        self.0.wrapping_offset(self.1.wrapping_mul(row as isize))
    }
}

unsafe fn load_rows<V: Vector>(block: Block, edge: &Edge) {
    kernel! {
        edge.tiles::<V>(block, #[inline(always)] |vector, _, cells, rows| V::transpose(
            #[inline(always)] |row| rows.at(row),
            #[inline(always)] |index, x| x.store(block.cell::<V>(*cells.wrapping_add(index), vector)),
        ));
    }
}

unsafe fn store_rows<V: Vector>(block: Block, edge: &Edge) {
    kernel! {
        edge.tiles::<V>(block, #[inline(always)] |vector, _, cells, rows| V::transpose(
            #[inline(always)] |index| block.cell::<V>(*cells.wrapping_add(index), vector),
            #[inline(always)] |row, x| x.store(rows.at(row)),
        ));
    }
}

/// Stores [`Access::Rows`], multiplied by their twiddles.
pub(super) unsafe fn store_twiddled<V: Vector>(block: Block, edge: &Edge, twiddles: &Twiddles) {
    kernel! {
        let Twiddles { fine, coarse, pitch, first } = *twiddles;
        edge.tiles::<V>(block, #[inline(always)] |vector, pair, cells, rows| {
            let (line, column) = (first + block.first_line::<V>(vector), pair * size_of::<[V::Real; 2]>());
            let fine = Rows(fine.wrapping_add(column).cast_mut(), pitch as isize);
            if coarse.is_null() {
                let own = Rows(fine.at(line), fine.1);
                V::transpose(
                    #[inline(always)] |index| block.cell::<V>(*cells.wrapping_add(index), vector),
                    #[inline(always)] |row, x| x.times_at(own.at(row)).store(rows.at(row)),
                );
            } else {
                let shared = V::load(coarse.wrapping_add(line / FINE * pitch + column));
                let shared = shared.times_at(fine.at(line % FINE));
                V::transpose(
                    #[inline(always)] |index| block.cell::<V>(*cells.wrapping_add(index), vector),
                    #[inline(always)] |row, x| {
                        let x = if row == 0 { x } else { x.times_at(fine.at(row)) };
                        x.times(shared).store(rows.at(row));
                    },
                );
            }
        });
    }
}

unsafe fn columns<V: Vector, const STORE: bool, const PLANES: bool>(block: Block, edge: &Edge) {
    kernel! {
        let edge = *edge;
        for (pair, &cell) in edge.cells.iter().enumerate() {
            for vector in 0..block.vectors {
                let Place { re, im } = edge.at(block.first_line::<V>(vector), pair);
                if edge.ahead != 0 {
                    prefetch(re.wrapping_offset(edge.ahead));
                    if PLANES {
                        prefetch(im.wrapping_offset(edge.ahead));
                    }
                }
                let cell = block.cell::<V>(cell, vector);
                match (STORE, PLANES) {
                    (false, false) => V::load(re).store(cell),
                    (false, true) => V::load_planes(re, im).store(cell),
                    (true, false) => V::load(cell).store(re),
                    (true, true) => V::load(cell).store_planes(re, im),
                }
            }
        }
    }
}

unsafe fn scattered<V: Vector, const STORE: bool>(block: Block, edge: &Edge) {
    kernel! {
        let (edge, width) = (*edge, size_of::<V::Real>());
        for vector in 0..block.vectors {
            let (first, mut offsets) = (block.first_line::<V>(vector), [0; MAX_LANES]);
            for (lane, offset) in offsets.iter_mut().enumerate() {
                *offset = (first + lane).min(block.lines - 1) as isize * edge.across;
            }
            for (pair, &cell) in edge.cells.iter().enumerate() {
                let (place, cell) = (edge.at(0, pair), block.cell::<V>(cell, vector));
                for (lane, &offset) in offsets[..V::LANES].iter().enumerate() {
                    let Place { re, im } = place.moved(offset);
                    let lane = cell.wrapping_add(2 * lane * width);
                    if STORE {
                        // Where the two parts have one address, the real one is meant.
                        write::<V::Real>(im, read(lane.wrapping_add(width)));
                        write::<V::Real>(re, read(lane));
                    } else {
                        write::<V::Real>(lane, read(re));
                        write::<V::Real>(lane.wrapping_add(width), read(im));
                    }
                }
            }
        }
    }
}
