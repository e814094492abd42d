//! Reductions: how the terms are cut into blocks, and the blocks into units of work.
//!
//! The cuts depend on the shape alone, so a result does not depend on the number of threads.

use std::ops::Range;
use std::sync::OnceLock;

use crossfft_core::Real;
use crossfft_core::formula::{Formula, Reduction};
use crossfft_core::problem::Domain;

use super::machine::{Call, Machine, Run};
use super::state::{Cascade, Row};
use super::{Plan, block_len};

/// A block of fewer elements costs more in its steps' overhead than a strided one does in its loads.
const SHORT_BLOCK: usize = 64;
/// The terms of an output are shared between threads only to make up this many units of work.
const ENOUGH_UNITS: usize = 256;
/// The fewest blocks in such a unit.
const MIN_CHUNK_BLOCKS: usize = 64;

/// A *tile* is the outputs that one block covers, and a *chunk* is some of a tile's blocks.
struct Cuts {
    /// Whether a block is neighbouring terms of one output, or one term of neighbouring outputs.
    runs_along_terms: bool,
    block: usize,
    tiles: usize,
    blocks_per_tile: usize,
    blocks_per_chunk: usize,
}

impl Cuts {
    fn new(formula: &Formula, longest_block: usize) -> Self {
        let Formula { outputs, terms, terms_are_inner, .. } = *formula;
        let inner = if terms_are_inner { terms } else { outputs };
        let runs_along_terms =
            if inner >= SHORT_BLOCK { terms_are_inner } else { terms >= outputs };
        let block = longest_block.min(if runs_along_terms { terms } else { outputs });
        let (tiles, blocks_per_tile) = match runs_along_terms {
            true => (outputs, terms.div_ceil(block)),
            false => (outputs.div_ceil(block), terms),
        };
        let blocks_per_chunk =
            blocks_per_tile.div_ceil(ENOUGH_UNITS.div_ceil(tiles)).max(MIN_CHUNK_BLOCKS);
        Self { runs_along_terms, block, tiles, blocks_per_tile, blocks_per_chunk }
    }

    fn chunks(&self) -> usize {
        self.blocks_per_tile.div_ceil(self.blocks_per_chunk)
    }

    fn blocks_of(&self, chunk: usize) -> Range<usize> {
        let first = chunk * self.blocks_per_chunk;
        first..self.blocks_per_tile.min(first + self.blocks_per_chunk)
    }

    fn first_output(&self, tile: usize) -> usize {
        if self.runs_along_terms { tile } else { tile * self.block }
    }
}

pub(super) fn run<T: Real>(plan: &Plan, call: &Call<'_>, reduction: Reduction) {
    let formula = &plan.program.formula;
    let cuts = Cuts::new(formula, block_len::<T>());
    let chunks = cuts.chunks();
    let store = |tile: usize, row: &mut Row<T>| {
        if cuts.runs_along_terms {
            row.fold(reduction, call.set);
        }
        let parts = row.conclude(reduction, formula.arrays[0].domain == Domain::Complex);
        // SAFETY: each tile is stored once, and has a lane for each of its outputs.
        unsafe { call.store(cuts.first_output(tile), parts) };
    };

    let unmerged = if chunks > 1 { cuts.tiles * chunks } else { 0 };
    let partial_rows: Vec<OnceLock<Row<T>>> = (0..unmerged).map(|_| OnceLock::new()).collect();
    plan.share(cuts.tiles * chunks, &|units| {
        let mut machine = Machine::<T>::new(call, cuts.block);
        let mut cascade = Cascade::new(reduction, call.set);
        for unit in units {
            let (tile, chunk) = (unit / chunks, unit % chunks);
            let output = cuts.first_output(tile);
            for block in cuts.blocks_of(chunk) {
                if cuts.runs_along_terms {
                    let term = block * cuts.block;
                    let len = cuts.block.min(formula.terms - term);
                    cascade.push_terms(machine.compute(Run::Terms { output, term }, len), term, 1);
                } else {
                    let run = Run::Outputs { output, term: block };
                    let len = cuts.block.min(formula.outputs - output);
                    cascade.push_terms(machine.compute(run, len), block, 0);
                }
            }
            match partial_rows.get(unit) {
                Some(row) => _ = row.set(std::mem::take(cascade.finish())),
                None => store(tile, cascade.finish()),
            }
        }
    });

    let mut cascade = Cascade::new(reduction, call.set);
    for (tile, rows) in partial_rows.chunks(chunks).enumerate() {
        rows.iter().filter_map(OnceLock::get).for_each(|row| cascade.push_row(row));
        store(tile, cascade.finish());
    }
}
