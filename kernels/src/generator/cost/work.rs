//! The instructions and the accesses on chip that one butterfly of a stage takes.

use super::Constants;
use super::stream::CACHE_LINE_BYTES;
use crate::formula::steps;
use crate::generator::butterfly::operations;
use crate::generator::layout::Form;
use crate::generator::pass::{Pass, Transfer};
use crate::generator::tile::{Role, Stage, Tile, WARP};

/// The multiplications and fused multiply-adds in a complex product.
const PRODUCT_INSTRUCTIONS: f64 = 4.0;
/// A table with an entry for each point stays in the cache up to this size, if all lines share it.
const CACHED_TABLE_BYTES: usize = 16 << 10;
/// A load or store also finds its line among the pass's loops, which is about this many digits.
const LOOP_DIGITS: f64 = 2.0;

/// What one butterfly costs a warp.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    /// Instructions, of floating point and of any other kind.
    pub arithmetic: f64,
    pub other: f64,
    /// Rows of the tile and of tables.
    pub shared_rows: f64,
    pub table_rows: f64,
    /// Whether it reads a filter that is too large for the first-level cache.
    pub reads_large_filter: bool,
    /// The rows that a warp's elements fill, one to each thread.
    pub rows_per_element: f64,
}

impl Work {
    pub fn new(constants: &Constants, pass: &Pass, tile: &Tile, stage: &Stage) -> Self {
        let rows_per_element = (WARP * tile.element_bytes) as f64 / CACHE_LINE_BYTES;
        let mut work = Self { rows_per_element, ..Self::default() };
        work.add_butterfly(constants, pass, tile, stage);
        work.add_accesses(constants, tile, stage);
        work.add_stage_multipliers(constants, pass, tile, stage);
        for (happens, transfer, is_load) in
            [(stage.loads, &pass.load, true), (stage.stores, &pass.store, false)]
        {
            if happens {
                work.other += sizes(tile, stage).1
                    * form_instructions(constants, transfer.layout.form, is_load);
                let table_rows = long_table_rows(constants, pass, tile);
                work.add_transfer_multipliers(constants, transfer, sizes(tile, stage), table_rows);
            }
        }
        work
    }

    fn add_butterfly(&mut self, constants: &Constants, pass: &Pass, tile: &Tile, stage: &Stage) {
        let (points, kept) = sizes(tile, stage);
        // Even where every bin is kept on chip, the ends of a real pass need only some of their work.
        let is_real_end = pass.is_real() && (stage.loads || stage.stores) && kept == points;
        let needed = if is_real_end { constants.real_butterfly_share } else { kept / points };
        let ways = if stage.operation.multiplies() { 2.0 } else { 1.0 };
        self.arithmetic += operations(tile.radix(stage)) as f64 * ways * needed;
    }

    fn add_accesses(&mut self, constants: &Constants, tile: &Tile, stage: &Stage) {
        let (points, kept) = sizes(tile, stage);
        self.other += constants.digit_instructions * stage.order.len() as f64;
        self.other += constants.element_instructions * kept;
        if stage.loads || stage.stores {
            self.other += constants.transfer_instructions * points;
            self.other += constants.digit_instructions * LOOP_DIGITS;
        }
        let trips = f64::from(u8::from(!stage.loads) + u8::from(!stage.stores));
        // Rader's positions are scattered over the banks, unless the lines fill a row.
        let is_scattered =
            stage.order.first().is_some_and(|&id| tile.digits[id].role == Role::Prime);
        let spread = if is_scattered { constants.scattered_rows } else { 1.0 };
        self.shared_rows = kept * trips * self.rows_per_element * spread;
    }

    /// A stage's own twiddles, and the filter of one that convolves.
    fn add_stage_multipliers(
        &mut self,
        constants: &Constants,
        pass: &Pass,
        tile: &Tile,
        stage: &Stage,
    ) {
        let kept = sizes(tile, stage).1;
        if let Some(digit) = tile.digit(stage).filter(|digit| digit.time_weight > 1) {
            let looks_up_all = tile.looks_up_all(digit.size * digit.time_weight);
            // Otherwise it looks up the powers of two, and each of the rest is one more product.
            let lookups = if looks_up_all { kept - 1.0 } else { kept.log2() };
            self.add_products(2.0 * (kept - 1.0) - lookups, lookups, constants.table_rows);
        }
        if stage.operation.multiplies() {
            self.add_products(kept, kept, long_table_rows(constants, pass, tile));
        }
        if let Some(filter) = pass.filter.as_ref().filter(|_| stage.operation.reads_filter()) {
            self.reads_large_filter = !has_cached_tables(pass, tile);
            self.other += kept * form_instructions(constants, filter.form, true);
        }
    }

    fn add_transfer_multipliers(
        &mut self,
        constants: &Constants,
        transfer: &Transfer,
        (points, kept): (f64, f64),
        table_rows: f64,
    ) {
        if let Some(map) = &transfer.layout.map {
            self.arithmetic += kept * steps::cost(&map.steps) as f64;
        }
        if transfer.twiddle.is_some() {
            // The first twiddle is the product of two entries.
            self.add_products(2.0 * points, points.log2() + 2.0, constants.large_table_rows);
        }
        if transfer.chirp.is_some() {
            // The other half is padding.
            self.add_products(points / 2.0, points / 2.0, table_rows);
        }
        if matches!(transfer.layout.form, Form::TrigSpectrum(_)) {
            self.add_products(2.0 * kept, kept, table_rows);
        }
    }

    fn add_products(&mut self, products: f64, lookups: f64, rows_per_row: f64) {
        self.arithmetic += PRODUCT_INSTRUCTIONS * products;
        self.other += lookups;
        self.table_rows += lookups * self.rows_per_element * rows_per_row;
    }
}

/// The points of a stage's butterfly, and how many of its bins are kept.
fn sizes(tile: &Tile, stage: &Stage) -> (f64, f64) {
    tile.digit(stage).map_or((1.0, 1.0), |digit| (digit.radix as f64, digit.size as f64))
}

/// The further instructions that find an element of an array in this form.
fn form_instructions(constants: &Constants, form: Form, is_load: bool) -> f64 {
    match form {
        Form::Plain => 0.0,
        Form::HalfSpectrum if is_load => {
            constants.mirror_instructions + constants.mirror_load_instructions
        }
        Form::HalfSpectrum => constants.mirror_instructions,
        Form::TrigSpectrum(_) if is_load => {
            constants.reorder_instructions + constants.coefficient_load_instructions
        }
        Form::TrigSignal(_) | Form::TrigSpectrum(_) => constants.reorder_instructions,
    }
}

/// Whether a table with an entry for each point stays in the first-level cache.
fn has_cached_tables(pass: &Pass, tile: &Tile) -> bool {
    pass.loops.len() <= 1 && pass.points() * tile.element_bytes <= CACHED_TABLE_BYTES
}

/// The rows for each row's worth of such a table.
fn long_table_rows(constants: &Constants, pass: &Pass, tile: &Tile) -> f64 {
    let is_cached = has_cached_tables(pass, tile) || tile.prime() > 1;
    if is_cached { constants.table_rows } else { constants.large_table_rows }
}
