//! Estimates the clock cycles that a pass takes with a given tile.
//!
//! A compute unit has three resources that work side by side: its share of memory bandwidth, its
//! instruction issue, and its path to shared memory and the first-level cache. A group also has a
//! critical path, which only other resident groups can hide. The time of a group is a smooth maximum
//! of these four. The constants are per unit and per cycle, and were fitted to timings of single
//! passes on an H100.

use crossfft_core::Precision;

use super::radices::operations;
use super::{LINES, Operation, Role, Side, Stage, Tile};
use crate::Limits;
use crate::generator::emit::looks_up_all;
use crate::generator::integers::small_factors;
use crate::generator::pass::{Access, End, Form, Pass};

/// The threads that issue together. This only steers choices; no kernel relies on it.
pub(super) const WARP: usize = 32;
pub(in crate::generator) const LAUNCH_CYCLES: f64 = 4000.0;

const BYTES_PER_CYCLE: f64 = 12.0;
const BURST_BYTES_PER_CYCLE: f64 = 48.0;
/// The bytes that each contiguous run wastes: of a tile, and of one warp's access.
const TILE_RUN_WASTE: f64 = 12.0;
const LOAD_RUN_WASTE: f64 = 3.0;
const STORE_RUN_WASTE: f64 = 6.0;
const MISALIGNED_WASTE: f64 = 8.0;
const ISSUE_CYCLES: f64 = 0.3;
const DOUBLE_CYCLES: f64 = 0.55;
const ROW_CYCLES: f64 = 1.3;
const REMOTE_ROWS: f64 = 5.0;
const INDEX_INSTRUCTIONS: f64 = 5.0;
const MOVE_INSTRUCTIONS: f64 = 7.0;
const LOAD_LATENCY: f64 = 1000.0;
const STAGE_LATENCY: f64 = 100.0;
const CLUSTER_LATENCY: f64 = 500.0;
const DEPENDENT_CYCLES: f64 = 2.0;
const SERIAL_SHARE: f64 = 0.8;
const SPILL_COST: f64 = 4.0;
const CLUSTER_IDLE: f64 = 0.012;

/// The cycles that moving a pass's data takes, were nothing wasted.
pub(in crate::generator) fn floor(pass: &Pass, limits: &Limits) -> f64 {
    let scalars = pass.source.access.scalars() + pass.sink.access.scalars();
    scalars * pass.precision.bytes() as f64 / BYTES_PER_CYCLE / limits.units as f64
}

/// What one butterfly costs a warp.
#[derive(Clone, Copy, Default)]
struct Work {
    arithmetic: f64,
    other: f64,
    /// Rows of shared memory or of the cache.
    rows: f64,
}

/// One end of a pass as a tile's digits see it.
struct Stream {
    strides: Vec<usize>,
    by_address: Vec<usize>,
    /// The lines that lie evenly spaced.
    even_lines: usize,
    /// The bytes of one access, and of one line.
    width: usize,
    line_bytes: f64,
    /// The bytes that every stride between lines is a multiple of, as a mask.
    alignment: usize,
}

/// The parts of the estimate that do not depend on lines, threads or the cluster.
pub(super) struct Model<'a> {
    limits: &'a Limits,
    lines: usize,
    double: bool,
    work: Vec<Work>,
    streams: [Stream; 2],
    registers: usize,
}

impl<'a> Model<'a> {
    pub fn new(pass: &Pass, tile: &Tile, limits: &'a Limits) -> Self {
        let live = |stage: &Stage| {
            // A large prime's outputs cannot take the registers of its inputs.
            let radix = tile.radix(stage);
            let prime = small_factors(radix, radix).0.pop().unwrap_or(1);
            radix + prime / 2 + if stage.operation == Operation::Product { radix / 8 } else { 0 }
        };
        let elements = tile.stages.iter().map(live).max().unwrap_or(1).max(tile.in_flight);
        Self {
            limits,
            lines: pass.lines(),
            double: pass.precision != Precision::Single,
            work: tile.stages.iter().map(|stage| work(pass, tile, stage)).collect(),
            streams: [
                Stream::new(pass, tile, &pass.source.access, Side::of_source(pass.flow)),
                Stream::new(pass, tile, &pass.sink.access, Side::of_sink(pass.flow)),
            ],
            registers: (elements * 9 / 8 + 3) * tile.element_bytes / 4 + 14,
        }
    }

    /// The contiguous bytes of one warp's access to the source and to the sink.
    pub fn access_runs(&self, tile: &Tile) -> [usize; 2] {
        let ends = [&tile.stages[0], &tile.stages[tile.stages.len() - 1]];
        [0, 1].map(|end| self.streams[end].run(tile, &ends[end].order).0)
    }

    /// The registers that a thread may use with so many groups resident.
    fn register_budget(&self, tile: &Tile, resident: usize) -> usize {
        let warps = (tile.threads.div_ceil(WARP) * resident).next_multiple_of(4);
        (self.limits.registers_per_unit / (warps * WARP) / 8 * 8).min(255)
    }

    /// The groups that a unit holds if each has `shared_bytes`.
    pub fn resident(&self, tile: &Tile, shared_bytes: usize) -> usize {
        let warps = tile.threads.div_ceil(WARP);
        let by_registers =
            self.limits.registers_per_unit / self.registers.next_multiple_of(8) / WARP;
        let by_memory = self.limits.shared_bytes_per_unit / (shared_bytes + 1024);
        // Every GPU of the last decade holds at least 32 warps and 16 groups to a unit.
        ((by_registers / 4 * 4).min(32) / warps).min(by_memory).clamp(1, 16)
    }

    pub fn cycles(&self, tile: &Tile, shared_bytes: usize) -> f64 {
        let tiles = self.lines.div_ceil(tile.lines());
        let groups_per_unit = (tiles * tile.cluster) as f64 / self.limits.units as f64;
        let resident = self.resident(tile, shared_bytes);
        let spilled = self.registers.saturating_sub(self.register_budget(tile, resident));
        let slowdown = 1.0 + SPILL_COST * spilled as f64 / self.registers as f64;
        let share = self.lines as f64 / (tiles * tile.cluster) as f64;

        let (mut bytes, mut issue, mut rows, mut path) = (0.0, 0.0, 0.0, 0.0);
        for (stage, work) in tile.stages.iter().zip(&self.work) {
            let deal = tile.deal(stage);
            let (each, radix) = (deal.count.div_ceil(deal.width) as f64, tile.radix(stage) as f64);
            let warps = match tile.is_remote(stage) {
                true => deal.count.div_ceil(WARP) as f64 / tile.cluster as f64,
                false if deal.regular => each * deal.width.div_ceil(WARP) as f64,
                false => deal.count.div_ceil(WARP) as f64,
            };
            let mut work = *work;
            if deal.regular {
                work.other = MOVE_INSTRUCTIONS;
            }
            let ends = [(stage.reads_source, LOAD_RUN_WASTE), (stage.writes_sink, STORE_RUN_WASTE)];
            for (stream, (touched, waste)) in self.streams.iter().zip(ends) {
                if touched {
                    let (run, aligned) = stream.run(tile, &stage.order);
                    let run = run.min(WARP * stream.width) as f64;
                    let waste = waste + if aligned { 0.0 } else { MISALIGNED_WASTE };
                    let whole = stream.run(tile, &stream.by_address).0 as f64;
                    let useful = stream.line_bytes * share;
                    bytes += useful * (0.97 + waste / run + TILE_RUN_WASTE / whole);
                    rows += useful / run.min(128.0) * if aligned { 1.0 } else { 1.4 };
                } else if tile.is_remote(stage) {
                    work.rows += radix * REMOTE_ROWS * tile.element_bytes as f64 / 4.0;
                }
            }
            let double = if self.double { work.arithmetic * DOUBLE_CYCLES } else { 0.0 };
            let cycles = double.max((work.arithmetic + work.other) * ISSUE_CYCLES) * slowdown;
            issue += warps * cycles;
            rows += warps * work.rows;
            let rounds = deal.rounds() as f64;
            let wait = if stage.reads_source { LOAD_LATENCY } else { STAGE_LATENCY };
            let alone = each * cycles / ISSUE_CYCLES * DEPENDENT_CYCLES;
            let busy = (warps * cycles).max(warps * work.rows * ROW_CYCLES);
            path += rounds * wait + SERIAL_SHARE * alone.max(busy);
        }
        path +=
            bytes / BURST_BYTES_PER_CYCLE + if tile.cluster > 1 { CLUSTER_LATENCY } else { 0.0 };
        let hidden = path / (resident as f64).min(groups_per_unit.max(1.0));
        let limits = [bytes / BYTES_PER_CYCLE, issue, rows * ROW_CYCLES, hidden];
        let group = limits.iter().map(|cycles| cycles.powi(4)).sum::<f64>().sqrt().sqrt();
        // A cluster lies within one bank of units, which leaves some of each bank idle.
        let idle = 1.0 + CLUSTER_IDLE * (tile.cluster - 1) as f64 / resident as f64;
        group * groups_per_unit.max(1.0) * idle + path / 2.0
    }
}

fn work(pass: &Pass, tile: &Tile, stage: &Stage) -> Work {
    let rows_each = tile.element_bytes as f64 / 4.0;
    let (radix, size) =
        stage.digit.map_or((1, 1), |id| (tile.digits[id].radix, tile.digits[id].size));
    let (points, kept) = (radix as f64, size as f64);
    let mut work = Work { other: INDEX_INSTRUCTIONS * stage.order.len() as f64, ..Work::default() };
    let mut multiply = |products: f64, lookups: f64| {
        work.arithmetic += 4.0 * products;
        work.other += lookups;
        work.rows += lookups * rows_each;
    };
    let halves = if stage.operation == Operation::Product { 2.0 } else { 1.0 };
    if let Some(digit) = stage.digit.map(|id| &tile.digits[id]).filter(|d| d.time_weight > 1) {
        if looks_up_all(size * digit.time_weight, tile.element_bytes) {
            multiply(kept - 1.0, kept - 1.0);
        } else {
            multiply(2.0 * kept - 2.0 - kept.log2(), kept.log2());
        }
    }
    if stage.operation == Operation::Product {
        multiply(kept, kept);
    }
    let mut at_end = |end: &End| {
        if end.twiddle.is_some() {
            multiply(2.0 * points, points.log2() + 8.0);
        }
        if end.chirp.is_some() {
            multiply(points / 2.0, points / 2.0);
        }
        if matches!(end.access.form, Form::TrigSpectrum(_)) {
            multiply(2.0 * kept, kept);
        }
    };
    for (touched, end) in [(stage.reads_source, &pass.source), (stage.writes_sink, &pass.sink)] {
        if touched {
            at_end(end);
        }
    }
    let is_end = stage.reads_source || stage.writes_sink;
    let shared_trips = f64::from(2 - u8::from(stage.reads_source) - u8::from(stage.writes_sink));
    work.arithmetic += operations(radix) as f64 * halves * kept / points;
    work.other += 2.0 * kept + if is_end { 1.5 * points + 2.0 * INDEX_INSTRUCTIONS } else { 0.0 };
    // Rader's places are scattered over the banks, unless the lines fill a row.
    let scattered = stage.order.first().is_some_and(|&id| tile.digits[id].role == Role::Prime);
    work.rows += kept * shared_trips * rows_each * if scattered { 2.8 } else { 1.0 };
    work
}

impl Stream {
    fn new(pass: &Pass, tile: &Tile, access: &Access, side: Side) -> Self {
        let strides: Vec<_> =
            (0..tile.digits.len()).map(|id| tile.address_stride(pass, access, side, id)).collect();
        let mut by_address = tile.by_address(pass, access, side);
        by_address.retain(|&id| tile.digits[id].role != Role::Correlation);
        let (mut even_lines, mut alignment) = (1, 0);
        for &dim in &pass.loops {
            if access.stride(dim) == strides[LINES].saturating_mul(even_lines) {
                even_lines *= pass.lens[dim];
            } else {
                alignment |= access.stride(dim);
            }
        }
        let width = access.element.width() * pass.precision.bytes();
        let line_bytes = access.scalars() * pass.precision.bytes() as f64 / pass.lines() as f64;
        Self { strides, by_address, even_lines, width, line_bytes, alignment }
    }

    /// The contiguous bytes that `digits` cover in turn, and whether such runs are whole sectors.
    fn run(&self, tile: &Tile, digits: &[usize]) -> (usize, bool) {
        let (mut run, mut steps) = (1, self.alignment);
        for &id in digits {
            let size = tile.local_size(id);
            if self.strides[id] == run {
                run *= if id == LINES { size.min(self.even_lines) } else { size };
            } else if size > 1 || (id == LINES && self.even_lines > 1) {
                steps |= self.strides[id];
            }
        }
        (run * self.width, (steps | run).wrapping_mul(self.width).is_multiple_of(32))
    }
}
