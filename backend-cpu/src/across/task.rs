//! Runs a pass a block at a time: load, operations, store.

use std::ops::Range;

use crossfft_cpu_simd::across::Block;
use crossfft_cpu_simd::across::cells::Factor;
use crossfft_cpu_simd::across::stage::{Side, Stage};
use crossfft_cpu_simd::across::transfer::FourStepTwiddles;
use crossfft_cpu_simd::{CACHE_LINE, Kernels};

use super::program::{BlockStage, Operation, Prefetch};
use super::transfer::Transfer;
use crate::node::Task;
use crate::operands::Arrays;
use crate::pass::{LineStart, Pass};
use crate::threads::Team;

pub(super) struct BlockTask {
    pub kernels: &'static Kernels,
    /// Its innermost loop fills the lanes.
    pub pass: Pass,
    pub load: Transfer,
    pub operations: Vec<Operation>,
    pub store: Transfer,
    /// What the store multiplies by, in the first pass of a four-step transform.
    pub twiddles: Option<FourStepTwiddles>,
    pub cells: usize,
    /// The lines in a block. The last of a row also takes those that would not fill a vector.
    pub block_lines: usize,
    pub blocks_in_row: usize,
    /// Whether the blocks of a row, after its first, start on a cache line of the output.
    pub aligns_blocks: bool,
}

impl Task for BlockTask {
    fn units(&self) -> usize {
        self.pass.lines() / self.pass.inner().count * self.blocks_in_row
    }

    fn scratch_bytes(&self) -> usize {
        let last = self.pass.inner().count - (self.blocks_in_row - 1) * self.block_lines;
        let lead = if self.aligns_blocks { CACHE_LINE / self.kernels.element() - 1 } else { 0 };
        let vectors = (last + lead).max(self.block_lines).div_ceil(self.kernels.lanes);
        self.cells.saturating_mul(vectors * self.kernels.vector_bytes())
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, scratch: *mut u8, _: Option<&Team>) {
        let (inner, lanes_log2) = (self.pass.inner(), self.kernels.lanes.trailing_zeros());
        let (mut row, mut index) = match units.start {
            0 => (0, 0),
            start => (start / self.blocks_in_row, start % self.blocks_in_row),
        };
        let mut origin = self.pass.row(arrays, row);
        for _ in units {
            if index == self.blocks_in_row {
                (row, index) = (row + 1, 0);
                origin = self.pass.row(arrays, row);
            }
            let lead = self.lead(&origin);
            let first = (index * self.block_lines).saturating_sub(lead);
            index += 1;
            let is_last = index == self.blocks_in_row;
            let lines = if is_last { inner.count } else { index * self.block_lines - lead } - first;
            let block = Block { start: scratch, vectors: ((lines - 1) >> lanes_log2) + 1, lines };
            // SAFETY: these are lines of the pass, and the scratch memory holds the largest block.
            unsafe { self.transform(block, origin.moved(inner, first), first) };
        }
    }
}

impl BlockTask {
    /// The lines by which a row's first block is short, and its last one long.
    #[inline]
    fn lead(&self, row: &LineStart) -> usize {
        if self.aligns_blocks { row.to.re.addr() % CACHE_LINE / self.kernels.element() } else { 0 }
    }

    /// # Safety
    /// The block's lines start at `line`, which is number `first` of its row.
    #[inline]
    unsafe fn transform(&self, block: Block, line: LineStart, first: usize) {
        // SAFETY: the builder reserved every cell that the transfers and operations name, and the
        // four-step twiddles have a row for each line.
        unsafe {
            self.load.run(&self.kernels.load, block, line.from);
            self.operations.iter().for_each(|operation| self.apply(operation, block, &line));
            match &self.twiddles {
                Some(by) => {
                    (self.kernels.store_twiddled)(block, &self.store.lines(line.to), by, first)
                }
                None => self.store.run(&self.kernels.store, block, line.to),
            }
        }
    }

    /// # Safety
    /// As for [`transform`](Self::transform).
    #[inline]
    unsafe fn apply(&self, operation: &Operation, block: Block, line: &LineStart) {
        let kernels = self.kernels;
        // SAFETY: the builder gave each operation cells of the block, and a table of its length.
        unsafe {
            match operation {
                Operation::Stage(stage) => (stage.kernel)(&self.arguments(stage, block, line)),
                Operation::Zero(cells) => (kernels.zero)(block, cells),
                Operation::Multiply(links, table) => (kernels.multiply)(block, links, table),
                Operation::Add(merges) => (kernels.add)(block, merges),
                Operation::Repack(merges, table) => (kernels.repack)(block, merges, table),
                Operation::SplitPairs(pairs, table) => (kernels.split_pairs)(block, pairs, table),
                Operation::ApplyFactor { links, first, step, second_weight } => {
                    let bytes = |count: usize| count as isize * self.pass.factor.unwrap_or(0);
                    let factor = Factor {
                        start: line.factor.wrapping_offset(bytes(*first)),
                        second_weight: second_weight.map(bytes),
                        stride: bytes(*step),
                        distance: self.pass.inner().factor,
                    };
                    (kernels.apply_factor)(block, links, &factor);
                }
            }
        }
    }

    #[inline]
    fn arguments<'a>(&self, stage: &'a BlockStage, block: Block, line: &LineStart) -> Stage<'a> {
        let stride = (block.vectors * self.kernels.vector_bytes()) as isize;
        let in_block = Side {
            start: block.start,
            stride,
            butterfly_stride: stage.butterfly_stride as isize * stride,
            last_vector: usize::MAX,
            prefetch_offset: 0,
        };
        let in_array = |transfer: &Transfer, start| Side {
            start,
            stride: transfer.layout.stride,
            butterfly_stride: stage.sites.len() as isize * transfer.layout.stride,
            last_vector: (block.lines - self.kernels.lanes) * self.kernels.element(),
            prefetch_offset: transfer.prefetch_offset,
        };
        Stage {
            from: if stage.reads_input { in_array(&self.load, line.from.re) } else { in_block },
            to: if stage.writes_output { in_array(&self.store, line.to.re) } else { in_block },
            vectors: block.vectors,
            sites: &stage.sites,
            radix: stage.radix,
            inverse: stage.inverse,
            twiddles: &stage.twiddles,
            roots: &stage.roots,
            stream: match stage.stream {
                Prefetch::Nothing => std::ptr::null(),
                Prefetch::Input => line.moved(self.pass.inner(), block.lines).from.re,
                Prefetch::Output => line.to.re,
            },
        }
    }
}
