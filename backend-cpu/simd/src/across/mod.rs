//! Kernels that are vectorised across lines: each lane holds a line of its own, and lanes never mix.
//!
//! Most work on a [`Block`] of lines in scratch memory.

pub mod cells;
pub mod matrix;
pub mod stage;
pub mod tiny_rows;
pub mod transfer;

use crate::vector::{Vector, entry, vector_at};

/// The index of one complex element of every line in a [`Block`].
pub type Cell = u32;

/// Some lines in scratch memory. A cell is `vectors` adjacent vectors.
///
/// Vector `v` holds the lines from `v * LANES` on, but the last steps back to end with the last
/// line. So it repeats some lines of the one before, and no load or store is ever partial. With
/// fewer lines than lanes, the spare lanes repeat the last line.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// The first vector of cell 0.
    pub start: *mut u8,
    /// The vectors in a cell.
    pub vectors: usize,
    /// The lines that they hold between them.
    pub lines: usize,
}

impl Block {
    #[inline(always)]
    fn cell<V: Vector>(&self, cell: Cell, vector: usize) -> *mut u8 {
        let cell_bytes = self.vectors.wrapping_mul(V::BYTES) as isize;
        entry(vector_at::<V>(self.start, vector), cell as usize, cell_bytes)
    }

    /// # Safety
    /// The block has this cell and this vector.
    #[inline(always)]
    unsafe fn get<V: Vector>(&self, cell: Cell, vector: usize) -> V {
        // SAFETY: the address is that of one of the block's vectors.
        unsafe { V::load(self.cell::<V>(cell, vector)) }
    }

    /// # Safety
    /// As for [`get`](Self::get).
    #[inline(always)]
    unsafe fn set<V: Vector>(&self, cell: Cell, vector: usize, value: V) {
        // SAFETY: the address is that of one of the block's vectors.
        unsafe { value.store(self.cell::<V>(cell, vector)) }
    }

    /// The line in the first lane of a vector.
    #[inline(always)]
    fn first_line<V: Vector>(&self, vector: usize) -> usize {
        (vector * V::LANES).min(self.lines.saturating_sub(V::LANES))
    }
}

/// Where the two parts of an element lie. In an interleaved array `im` is one number after `re`;
/// in a real one it is not used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The real part.
    pub re: *mut u8,
    /// The imaginary part.
    pub im: *mut u8,
}

// SAFETY: these are only addresses. Whoever shares them gives each thread its own elements to write.
unsafe impl Sync for Place {}

impl Place {
    /// The start of an interleaved array whose real numbers have `width` bytes.
    #[inline(always)]
    pub fn interleaved(start: *mut u8, width: usize) -> Self {
        Self { re: start, im: start.wrapping_add(width) }
    }

    /// Whether the two parts lie so far apart, by a power of two, that they can evict each other from
    /// the first-level cache at every access, as on AMD's cores. They are then best moved one by one.
    #[inline(always)]
    pub fn planes_clash(self) -> bool {
        const CLASHING_BYTES: usize = 1 << 20;
        self.re.addr().abs_diff(self.im.addr()).is_multiple_of(CLASHING_BYTES)
    }

    /// The place `bytes` further on.
    #[inline(always)]
    pub fn moved(self, bytes: isize) -> Self {
        Self { re: self.re.wrapping_offset(bytes), im: self.im.wrapping_offset(bytes) }
    }
}
