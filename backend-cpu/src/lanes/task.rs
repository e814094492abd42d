//! Runs a pass a block at a time: load, operations, store.

use std::ops::Range;
use std::ptr;

use super::border::Border;
use super::network::{Op, Stage, Stream};
use crate::kernels::cells::Factor;
use crate::kernels::edge::Twiddles;
use crate::kernels::sweep::{End, Sweep};
use crate::kernels::{Block, Kernels};
use crate::memory::Table;
use crate::pass::{Line, Pass};
use crate::step::{Arrays, Task};

/// The tables behind [`Twiddles`].
pub(crate) struct Turn {
    pub fine: Table,
    pub coarse: Option<Table>,
    pub pitch: usize,
}

pub(super) struct Lanes {
    pub kernels: &'static Kernels,
    pub pass: Pass,
    pub load: Border,
    pub ops: Vec<Op>,
    pub store: Border,
    pub turn: Option<Turn>,
    pub cells: usize,
    /// The lines in a block. The last of a row also takes those that would not fill a vector.
    pub block: usize,
    pub blocks_in_row: usize,
    pub notes: String,
}

fn start_of(table: &Option<Table>) -> *const u8 {
    table.as_ref().map_or(ptr::null(), Table::start)
}

impl Task for Lanes {
    fn units(&self) -> usize {
        self.pass.lines() / self.pass.inner().count * self.blocks_in_row
    }

    fn scratch_bytes(&self) -> usize {
        let last = self.pass.inner().count - (self.blocks_in_row - 1) * self.block;
        let vectors = last.max(self.block).div_ceil(self.kernels.lanes);
        self.cells * vectors * self.kernels.vector_bytes()
    }

    fn describe(&self) -> String {
        format!("{}: {} lines to a block, {}", self.pass.describe(), self.block, self.notes)
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, scratch: *mut u8) {
        let (inner, shift) = (self.pass.inner(), self.kernels.lanes.trailing_zeros());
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
            let first = index * self.block;
            index += 1;
            let lines = if index == self.blocks_in_row { inner.count - first } else { self.block };
            let block = Block { start: scratch, vectors: ((lines - 1) >> shift) + 1, lines };
            // SAFETY: these are lines of the pass, and the scratch memory holds the largest block.
            unsafe { self.transform(arrays, block, origin.moved(inner, first), first) };
        }
    }
}

impl Lanes {
    /// # Safety
    /// The block's lines start at `line`, which is number `first` of its row.
    #[inline]
    unsafe fn transform(&self, arrays: &Arrays, block: Block, line: Line, first: usize) {
        let kernels = self.kernels;
        // SAFETY: the caller's. The builder reserved every cell that the borders and operations
        // name, and gave each operation a table of its length.
        unsafe {
            self.load.cross(&kernels.load, block, line.from);
            for op in &self.ops {
                match op {
                    Op::Stage(stage) => {
                        let stream = match stage.stream {
                            Stream::Nothing => ptr::null(),
                            Stream::Input => line
                                .from
                                .re
                                .wrapping_offset(block.lines as isize * self.load.across),
                            Stream::Output => line.to.re,
                            Stream::Upcoming(slot, offset) => {
                                let share = first * self.pass.len * kernels.element();
                                arrays.places[slot].re.wrapping_offset(offset).wrapping_add(share)
                            }
                        };
                        (stage.kernel)(&self.sweep(stage, block, line, stream));
                    }
                    Op::Zero(cells) => (kernels.zero)(block, cells),
                    Op::Multiply(links, table) => (kernels.multiply)(block, links, table.start()),
                    Op::Add(pairs) => (kernels.add)(block, pairs),
                    Op::Repack(pairs, table) => (kernels.repack)(block, pairs, table.start()),
                    Op::Untangle(pairs, table) => (kernels.untangle)(block, pairs, table.start()),
                    Op::Factor { links, first, step, window } => {
                        let bytes = |count: usize| count as isize * self.pass.factor.unwrap_or(0);
                        let factor = Factor {
                            start: line.factor.wrapping_offset(bytes(*first)),
                            second: window.map(bytes),
                            stride: bytes(*step),
                            across: self.pass.inner().factor,
                        };
                        (kernels.apply_factor)(block, links, &factor);
                    }
                }
            }
            match &self.turn {
                Some(Turn { fine, coarse, pitch }) => {
                    let twiddles = Twiddles {
                        fine: fine.start(),
                        coarse: start_of(coarse),
                        pitch: *pitch,
                        first,
                    };
                    (kernels.store_twiddled)(block, &self.store.edge(line.to), &twiddles);
                }
                None => self.store.cross(&kernels.store, block, line.to),
            }
        }
    }

    #[inline]
    fn sweep<'a>(
        &self,
        stage: &'a Stage,
        block: Block,
        line: Line,
        stream: *const u8,
    ) -> Sweep<'a> {
        let stride = (block.vectors * self.kernels.vector_bytes()) as isize;
        let own = End {
            start: block.start,
            stride,
            leg: stage.leg as isize * stride,
            last: !0,
            ahead: 0,
        };
        let array = |border: &Border, start| End {
            start,
            stride: border.port.stride,
            leg: stage.jobs.len() as isize * border.port.stride,
            last: (block.lines - self.kernels.lanes) * self.kernels.element(),
            ahead: border.ahead,
        };
        Sweep {
            from: if stage.direct[0] { array(&self.load, line.from.re) } else { own },
            to: if stage.direct[1] { array(&self.store, line.to.re) } else { own },
            vectors: block.vectors,
            jobs: &stage.jobs,
            radix: stage.radix,
            inverse: stage.inverse,
            twiddles: start_of(&stage.twiddles),
            roots: start_of(&stage.roots),
            stream,
        }
    }
}
