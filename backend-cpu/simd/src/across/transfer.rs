//! Moves lines between the caller's arrays and a block. A line is a list of pairs of numbers: its
//! complex elements, or its real ones two at a time.

use super::{Block, Cell, Place};
use crate::Table;
use crate::vector::{MAX_LANES, Vector, element_at, entry, prefetch, read, write};

/// Loads or stores the lines of a block.
///
/// # Safety
/// The block has the listed cells, and the array has its lines, lying as the kernel's [`Access`] says.
pub type TransferKernel = unsafe fn(Block, &Lines);

/// How the pairs of neighbouring lines lie in memory, which picks the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Each line is one run, of at least half as many pairs as a vector has lanes.
    Rows,
    /// The same pair of neighbouring lines is one run.
    Columns,
    /// The same number of neighbouring lines is one run.
    Planes,
    /// Any strides, and any number of lines; the others need at least a vector's.
    Scattered,
}

/// The lines of a block in the caller's array. Distances are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Lines<'a> {
    /// The first pair of the first line.
    pub start: Place,
    /// From one pair to the next.
    pub stride: isize,
    /// From one line to the next.
    pub distance: isize,
    /// The cell of each pair.
    pub cells: &'a [Cell],
    /// From each address to one worth fetching early, or zero.
    pub prefetch_offset: isize,
}

/// The twiddles of a four-step transform: element `k` of line `j` is multiplied by `w^jk`, which is
/// `coarse[j / FINE_ROWS][k] * fine[j % FINE_ROWS][k]`. One more number follows each table.
#[derive(Debug)]
pub struct FourStepTwiddles {
    /// Has a row for every line, if there is no `coarse`.
    pub fine: Table,
    /// A row for every [`FINE_ROWS`] lines.
    pub coarse: Option<Table>,
    /// From one row of either to the next, in bytes.
    pub row_bytes: usize,
}

/// The rows of [`FourStepTwiddles::fine`], where there is a coarse table too.
pub const FINE_ROWS: usize = 64;

/// Some neighbouring pairs of the lines of one vector.
#[derive(Clone, Copy)]
struct Patch<'a> {
    vector: usize,
    first_pair: usize,
    cells: &'a [Cell],
    start: *mut u8,
    distance: isize,
}

impl Patch<'_> {
    #[inline(always)]
    fn row(self, lane: usize) -> *mut u8 {
        entry(self.start, lane, self.distance)
    }

    /// # Safety
    /// The patch has this column.
    #[inline(always)]
    unsafe fn cell<V: Vector>(self, block: Block, column: usize) -> *mut u8 {
        // SAFETY: a patch ends with the last pair at the latest.
        let cell = unsafe { *self.cells.get_unchecked(self.first_pair + column) };
        block.cell::<V>(cell, self.vector)
    }
}

impl Lines<'_> {
    #[inline(always)]
    fn at(&self, line: usize, pair: usize) -> Place {
        self.start.moved(line as isize * self.distance + pair as isize * self.stride)
    }

    /// Calls `work` on patches of `pairs` columns that cover the block. The last of a row steps back.
    #[inline(always)]
    fn each_patch<V: Vector>(self, block: Block, pairs: usize, mut work: impl FnMut(Patch)) {
        let Self { cells, distance, .. } = self;
        for vector in 0..block.vectors {
            let line = self.at(block.first_line::<V>(vector), 0).re;
            let mut next = 0;
            while next < cells.len() {
                let first_pair = next.min(cells.len() - pairs);
                let start = element_at::<V>(line, first_pair);
                work(Patch { vector, first_pair, cells, start, distance });
                next += pairs;
            }
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn load_rows<V: Vector>(block: Block, lines: &Lines) {
    if lines.cells.len() < V::LANES {
        return lines.each_patch::<V>(
            block,
            V::STRIP,
            // SAFETY: the patch is a strip of the lines, and its cells are the block's.
            #[inline(always)]
            |patch| unsafe {
                V::load_strip(
                    #[inline(always)]
                    |lane| patch.row(lane),
                    #[inline(always)]
                    |column, x| x.store(patch.cell::<V>(block, column)),
                );
            },
        );
    }
    lines.each_patch::<V>(
        block,
        V::LANES,
        // SAFETY: the patch is a square of the lines, and its cells are the block's.
        #[inline(always)]
        |patch| unsafe {
            V::load_transposed(
                #[inline(always)]
                |lane| patch.row(lane),
                #[inline(always)]
                |column, x| x.store(patch.cell::<V>(block, column)),
            );
        },
    );
}

#[inline(always)]
pub(crate) unsafe fn store_rows<V: Vector>(block: Block, lines: &Lines) {
    if lines.cells.len() < V::LANES {
        return lines.each_patch::<V>(
            block,
            V::STRIP,
            // SAFETY: the patch is a strip of the lines, and its cells are the block's.
            #[inline(always)]
            |patch| unsafe {
                V::store_strip(
                    #[inline(always)]
                    |column| V::load(patch.cell::<V>(block, column)),
                    #[inline(always)]
                    |lane| patch.row(lane),
                );
            },
        );
    }
    lines.each_patch::<V>(
        block,
        V::LANES,
        // SAFETY: the patch is a square of the lines, and its cells are the block's.
        #[inline(always)]
        |patch| unsafe {
            V::load_transposed(
                #[inline(always)]
                |column| patch.cell::<V>(block, column),
                #[inline(always)]
                |lane, x| x.store(patch.row(lane)),
            );
        },
    );
}

/// Stores rows of at least a vector each, times their twiddles. The block starts at line `first`.
#[inline(always)]
pub(crate) unsafe fn store_twiddled<V: Vector>(
    block: Block,
    lines: &Lines,
    twiddles: &FourStepTwiddles,
    first: usize,
) {
    let (fine, coarse) = (twiddles.fine.open(), twiddles.coarse.as_ref().map(Table::open));
    let row_bytes = twiddles.row_bytes as isize;
    lines.each_patch::<V>(
        block,
        V::LANES,
        #[inline(always)]
        |patch| {
            let line = first + block.first_line::<V>(patch.vector);
            let fine = element_at::<V>(fine, patch.first_pair);
            let Some(coarse) = coarse else {
                let own = entry(fine, line, row_bytes);
                // SAFETY: the patch is a square of the lines, and of the table, which has a row for each.
                return unsafe {
                    V::load_transposed(
                        #[inline(always)]
                        |column| patch.cell::<V>(block, column),
                        #[inline(always)]
                        |lane, x| {
                            x.times_vector_at(entry(own, lane, row_bytes)).store(patch.row(lane))
                        },
                    );
                };
            };
            let coarse = element_at::<V>(coarse, patch.first_pair);
            // SAFETY: the patch is a square of the lines. The tables have its columns, in the rows
            // that give the twiddles of its first line and the steps from there to the others.
            unsafe {
                let shared = V::load(entry(coarse, line / FINE_ROWS, row_bytes))
                    .times_vector_at(entry(fine, line % FINE_ROWS, row_bytes));
                V::load_transposed(
                    #[inline(always)]
                    |column| patch.cell::<V>(block, column),
                    #[inline(always)]
                    |lane, x| {
                        let step = entry(fine, lane, row_bytes);
                        let x = if lane == 0 { x } else { x.times_vector_at(step) };
                        x.times(shared).store(patch.row(lane));
                    },
                );
            }
        },
    );
}

/// Moves [`Access::Columns`], or [`Access::Planes`].
#[inline(always)]
pub(crate) unsafe fn columns<V: Vector, const STORE: bool, const PLANES: bool>(
    block: Block,
    lines: &Lines,
) {
    let lines = *lines;
    if PLANES && lines.start.planes_clash() {
        // SAFETY: this moves the same numbers, in another order.
        return unsafe { plane_by_plane::<V, STORE>(block, lines) };
    }
    for (pair, &cell) in lines.cells.iter().enumerate() {
        for vector in 0..block.vectors {
            let Place { re, im } = lines.at(block.first_line::<V>(vector), pair);
            if lines.prefetch_offset != 0 {
                prefetch(re.wrapping_offset(lines.prefetch_offset));
                if PLANES {
                    prefetch(im.wrapping_offset(lines.prefetch_offset));
                }
            }
            // SAFETY: the block has the cell, and this pair of a vector's lines lies in one run, or
            // in one for each plane.
            unsafe {
                match (STORE, PLANES) {
                    (false, false) => block.set(cell, vector, V::load(re)),
                    (false, true) => block.set(cell, vector, V::load_planes(re, im)),
                    (true, false) => block.get::<V>(cell, vector).store(re),
                    (true, true) => block.get::<V>(cell, vector).store_planes(re, im),
                }
            }
        }
    }
}

/// Moves [`Access::Planes`] with all the real parts of a cell before its imaginary ones.
#[inline(always)]
unsafe fn plane_by_plane<V: Vector, const STORE: bool>(block: Block, lines: Lines) {
    for (pair, &cell) in lines.cells.iter().enumerate() {
        for is_imag in [false, true] {
            for vector in 0..block.vectors {
                let Place { re, im } = lines.at(block.first_line::<V>(vector), pair);
                let plane = if is_imag { im } else { re };
                prefetch(plane.wrapping_offset(lines.prefetch_offset));
                // SAFETY: the block has the cell, and the plane a number for each of a vector's lines.
                unsafe {
                    if STORE {
                        let x: V = block.get(cell, vector);
                        (if is_imag { x.imag() } else { x.real() }).store_planes(plane, plane);
                    } else {
                        let x = V::load_planes(plane, plane);
                        block.set(
                            cell,
                            vector,
                            if is_imag { block.get::<V>(cell, vector).blend(x) } else { x },
                        );
                    }
                }
            }
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn scattered<V: Vector, const STORE: bool>(block: Block, lines: &Lines) {
    let lines = *lines;
    for vector in 0..block.vectors {
        let (first, mut offsets) = (block.first_line::<V>(vector), [0; MAX_LANES]);
        for (lane, offset) in offsets.iter_mut().enumerate() {
            *offset = (first + lane).min(block.lines - 1) as isize * lines.distance;
        }
        for (pair, &cell) in lines.cells.iter().enumerate() {
            let (place, cell) = (lines.at(0, pair), block.cell::<V>(cell, vector));
            for (lane, &offset) in offsets[..V::LANES].iter().enumerate() {
                let Place { re, im } = place.moved(offset);
                let own = Place::interleaved(element_at::<V>(cell, lane), V::WIDTH);
                // SAFETY: these are the parts of one pair of a line, and of one lane of its cell.
                unsafe {
                    if STORE {
                        // Where the two parts have one address, the real one is meant.
                        write::<V::Real>(im, read(own.im));
                        write::<V::Real>(re, read(own.re));
                    } else {
                        write::<V::Real>(own.re, read(re));
                        write::<V::Real>(own.im, read(im));
                    }
                }
            }
        }
    }
}
