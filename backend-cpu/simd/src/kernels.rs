//! The table of kernels of one precision and instruction set.

use std::ops::Range;

use crate::Table;
use crate::across::cells::{Factor, Link, Merge};
use crate::across::matrix::ColumnMatrix;
use crate::across::stage::StageKernel;
use crate::across::tiny_rows::TinyRows;
use crate::across::transfer::{FourStepTwiddles, Lines, TransferKernel};
use crate::across::{Block, Cell, Place};
use crate::along::Batch;
use crate::along::cooley_tukey::LineStageKernel;
use crate::along::direct::Direct;
use crate::along::in_registers::InRegisters;
use crate::along::makhoul::Makhoul;
use crate::along::matrix::RowMatrix;
use crate::along::real::RealSplit;
use crate::along::straight_line::StraightLineKernel;
use crate::butterfly::MAX_FIXED_RADIX;

/// The kernels that use the butterfly of one radix.
#[derive(Clone, Copy, Debug)]
pub struct Radix {
    /// The vector operations in one butterfly; zero if its radix is known only at run time.
    pub operations: usize,
    /// A stage across lines that has no twiddles.
    pub plain: StageKernel,
    /// One that has.
    pub twiddled: StageKernel,
    /// The first stage along a line. Its radix has to fill the lanes.
    pub first: Option<LineStageKernel>,
    /// A middle one. Past 16 points, twiddles and points do not both fit in registers.
    pub middle: Option<LineStageKernel>,
    /// The last.
    pub last: LineStageKernel,
    /// Whole packed lines of this length.
    pub tiny_rows: Option<BatchKernel<TinyRows>>,
}

/// A kernel that takes a batch of packed lines from the first address to the second.
pub type BatchKernel<A> = unsafe fn(&A, *mut u8, *mut u8, &Batch);

/// The kernels of one precision and instruction set.
///
/// # Safety
/// Every kernel is `unsafe` in the same way: the processor must have its instruction set, and its
/// arguments must describe memory that is valid, and that no other thread uses if it is written.
#[derive(Debug)]
pub struct Kernels {
    /// The bytes of a real number.
    pub width: usize,
    /// The complex numbers in a vector.
    pub lanes: usize,
    /// The vector registers that the points of a butterfly can have.
    pub registers: usize,
    /// By radix.
    pub radices: [Option<Radix>; MAX_FIXED_RADIX + 1],
    /// For any odd radix up to [`MAX_ODD_RADIX`](crate::MAX_ODD_RADIX).
    pub any_odd: Radix,
    /// A stage that only moves the points of each site, between two sides that are apart.
    pub copy_stage: StageKernel,

    /// Fills a block, by [`Access`](crate::across::transfer::Access).
    pub load: [TransferKernel; 4],
    /// Empties one.
    pub store: [TransferKernel; 4],
    /// Stores rows times their twiddles, given the number of the block's first line.
    pub store_twiddled: unsafe fn(Block, &Lines, &FourStepTwiddles, usize),
    /// Clears cells.
    pub zero: unsafe fn(Block, &[Cell]),
    /// `to = from * factor`, with a complex factor for each link.
    pub multiply: unsafe fn(Block, &[Link], &Table),
    /// `to = from[0] + from[1]`.
    pub add: unsafe fn(Block, &[Merge]),
    /// Makes each `to` of two real numbers, with a pair of weights for each. Number `2c` is the
    /// real part of cell `c`, and `2c + 1` its imaginary part.
    pub repack: unsafe fn(Block, &[Merge], &Table),
    /// [`RealSplit`] on pairs of cells. The table has the weight, then a twiddle for each pair.
    pub split_pairs: unsafe fn(Block, &[[Link; 2]], &Table),
    /// `to = from * factor`, where each line may have a factor of its own.
    pub apply_factor: unsafe fn(Block, &[Link], &Factor),
    /// Multiplies the columns of each array of a batch by a matrix.
    pub column_matrix: BatchKernel<ColumnMatrix>,

    /// The two radices of each length that has a kernel of its own.
    pub in_registers: [Option<([usize; 2], BatchKernel<InRegisters>)>; 9],
    /// The kernels for a single short line.
    pub straight_lines: &'static [StraightLineKernel],
    /// Transforms by direct summation.
    pub direct: BatchKernel<Direct>,
    /// Transforms by the product with a matrix.
    pub row_matrix: BatchKernel<RowMatrix>,
    /// Processes whole lines.
    pub real_split: BatchKernel<RealSplit>,
    /// Processes one line's `k` in a range within `0..=m / 2`.
    pub real_split_part: unsafe fn(&RealSplit, *mut u8, *mut u8, Range<usize>),
    /// Reorders samples for type II, and for type III.
    pub makhoul_samples: [BatchKernel<Makhoul>; 2],
    /// Makes coefficients of bins for type II, and bins of coefficients for type III.
    pub makhoul_coefficients: [BatchKernel<Makhoul>; 2],
    /// `to[k] = from[k] * table[k]` for `k` in a range.
    pub multiply_line: unsafe fn(*mut u8, *mut u8, &Table, Range<usize>),
    /// `to[k] = from[sources[k]]`.
    pub gather: unsafe fn(*mut u8, *mut u8, &[u32]),
    /// Fills a complex line of a given length from two planes, and asks for the memory that lies
    /// a given offset after them.
    pub interleave: unsafe fn(Place, *mut u8, usize, isize),
    /// The same, from the line to the planes.
    pub deinterleave: unsafe fn(Place, *mut u8, usize, isize),
    /// Copies a range of a real line to a complex one.
    pub to_complex: unsafe fn(*mut u8, *mut u8, Range<usize>),
    /// Copies the real parts of a range of a complex line to a real one.
    pub to_real: unsafe fn(*mut u8, *mut u8, Range<usize>),
}

impl Kernels {
    /// The bytes of a complex number.
    #[inline]
    pub fn element(&self) -> usize {
        2 * self.width
    }

    /// The bytes of a vector.
    #[inline]
    pub fn vector_bytes(&self) -> usize {
        self.lanes * self.element()
    }

    /// The kernels of a radix that has a butterfly of its own.
    #[inline]
    pub fn fixed_radix(&self, radix: usize) -> Option<&Radix> {
        self.radices.get(radix)?.as_ref()
    }

    /// The two radices and the kernel that keep a line of `len` points in registers.
    #[inline]
    pub fn in_registers(&self, len: usize) -> Option<([usize; 2], BatchKernel<InRegisters>)> {
        self.in_registers.into_iter().flatten().find(|([first, last], _)| first * last == len)
    }
}
