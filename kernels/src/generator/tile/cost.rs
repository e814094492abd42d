//! Estimates the clock cycles that a pass takes with a given tile.
//!
//! A compute unit has three resources that work side by side: its share of memory bandwidth, its
//! instruction issue, and its path to shared memory and the first-level cache. A group also has a
//! critical path, which only other resident groups can hide. The time of a group is a smooth maximum
//! of these four. The constants are per unit and per cycle, and were fitted to timings of single
//! passes on an H100.

use crossfft_core::Precision;

use super::occupancy::WARP;
use super::radices::operations;
use super::{LINES, Operation, Role, Side, Stage, Tile};
use crate::Limits;
use crate::generator::emit::looks_up_all;
use crate::generator::pass::{Access, End, Form, Pass};

pub(in crate::generator) const LAUNCH_CYCLES: f64 = 4000.0;

const LINE_BYTES: f64 = 128.0;
const SECTOR_BYTES: usize = 32;
const PAGE_BYTES: usize = 2 << 20;
/// The pages whose translations a unit keeps at hand.
const MAPPED_PAGES: usize = 64;

/// A unit's share of the peak bandwidth where a device does not say, and how much of it is reached.
const USUAL_BYTES_PER_CYCLE: f64 = 12.8;
const REACHED_BANDWIDTH: f64 = 0.911;
const BURST_BYTES_PER_CYCLE: f64 = 34.6;
// The bytes of memory traffic that a contiguous run wastes, and wastes besides if it splits a sector:
// a run of one warp's access, and a run of a whole tile.
const LOAD_RUN_WASTE: f64 = 0.879;
const STORE_RUN_WASTE: f64 = 0.782;
const LOAD_SPLIT_WASTE: f64 = 0.841;
const STORE_SPLIT_WASTE: f64 = 3.55;
const LOAD_TILE_WASTE: f64 = 9.11;
const STORE_TILE_WASTE: f64 = 7.87;
const LOAD_TILE_SPLIT_WASTE: f64 = 17.7;
const STORE_TILE_SPLIT_WASTE: f64 = 13.9;
/// What a run wastes besides when it is stored in two parts, as a bin and its mirror image are.
const RAGGED_WASTE: f64 = 3.5;
/// What a tile's run wastes besides when each lies in a page of its own.
const FAR_RUN_WASTE: f64 = 8.0;
const LOAD_WASTE: [f64; 4] =
    [LOAD_RUN_WASTE, LOAD_SPLIT_WASTE, LOAD_TILE_WASTE, LOAD_TILE_SPLIT_WASTE];
const STORE_WASTE: [f64; 4] =
    [STORE_RUN_WASTE, STORE_SPLIT_WASTE, STORE_TILE_WASTE, STORE_TILE_SPLIT_WASTE];
// The share of a line of the cache that a run wastes when it starts in the middle of one, and the
// cycles that a line is held for.
const STRADDLE: f64 = 1.28;
const LOAD_HOLD_CYCLES: f64 = 2430.0;
const STORE_HOLD_CYCLES: f64 = 803.0;
// Issue, for one instruction of one warp.
const ISSUE_CYCLES: f64 = 0.233;
const DOUBLE_CYCLES: f64 = 0.482;
const INDEX_INSTRUCTIONS: f64 = 5.04;
const MOVE_INSTRUCTIONS: f64 = 14.3;
const SPILL_MARGIN: f64 = 1.16;
const SPILL_COST: f64 = 1.6;
// The path to shared memory and the cache, in rows of 128 bytes.
const ROW_CYCLES: f64 = 0.998;
const DEVICE_ROWS: f64 = 0.814;
const TABLE_ROWS: f64 = 1.02;
const LARGE_TABLE_ROWS: f64 = 2.08;
const SCATTERED_ROWS: f64 = 2.82;
const REMOTE_STORE_ROWS: f64 = 2.53;
const REMOTE_LOAD_ROWS: f64 = 11.8;
const REMOTE_JUMP_COST: f64 = 0.645;
// The critical path.
const LOAD_LATENCY: f64 = 1030.0;
const STAGE_LATENCY: f64 = 11.5;
const TABLE_LATENCY: f64 = 146.0;
const CLUSTER_LATENCY: f64 = 3230.0;
const CLUSTER_GROUP_LATENCY: f64 = 287.0;
const CLUSTER_IDLE: f64 = 0.0227;
const DEPENDENT_CYCLES: f64 = 3.83;
const ISSUE_IN_PATH: f64 = 0.328;
const ROWS_IN_PATH: f64 = 0.57;
// What the threads that sit out a stage's last round add to it, and to its loads or stores.
const UNEVEN_WORK: f64 = 0.137;
const UNEVEN_TRAFFIC: f64 = 0.32;
const WAITING_IN_PATH: f64 = 0.503;
/// `n` resident groups hide all but `n^-OVERLAP` of the critical path.
const OVERLAP: f64 = 0.684;

/// The cycles that moving a pass's data takes, were nothing wasted.
pub(in crate::generator) fn floor(pass: &Pass, limits: &Limits) -> f64 {
    let scalars = pass.source.access.scalars() + pass.sink.access.scalars();
    scalars * pass.precision.bytes() as f64 / bandwidth(limits) / limits.units as f64
}

/// The bytes that one unit can move in a cycle while all are at work.
fn bandwidth(limits: &Limits) -> f64 {
    let share = |bytes: usize| bytes as f64 / limits.units as f64;
    REACHED_BANDWIDTH * limits.bytes_per_cycle.map_or(USUAL_BYTES_PER_CYCLE, share)
}

/// What one butterfly costs a warp.
#[derive(Clone, Copy, Default)]
struct Work {
    arithmetic: f64,
    other: f64,
    shared_rows: f64,
    table_rows: f64,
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
    /// The pages that one line touches.
    pages: usize,
}

/// The bytes that an end costs for each useful one: in device memory, and in lines of the cache.
struct Traffic {
    memory: f64,
    cache: f64,
}

/// The parts of the estimate that do not depend on lines, threads or the cluster.
pub(super) struct Model<'a> {
    limits: &'a Limits,
    lines: usize,
    /// The cycles that a warp's arithmetic instruction takes of the `f64` pipeline.
    double: f64,
    work: Vec<Work>,
    streams: [Stream; 2],
    pub registers: usize,
}

impl<'a> Model<'a> {
    pub fn new(pass: &Pass, tile: &Tile, limits: &'a Limits) -> Self {
        Self {
            limits,
            lines: pass.lines(),
            double: match pass.precision {
                Precision::Single => 0.0,
                _ => DOUBLE_CYCLES * limits.f64_slowdown as f64 / 2.0,
            },
            work: tile.stages.iter().map(|stage| work(pass, tile, stage)).collect(),
            streams: [
                Stream::new(pass, tile, &pass.source.access, Side::of_source(pass.flow)),
                Stream::new(pass, tile, &pass.sink.access, Side::of_sink(pass.flow)),
            ],
            registers: tile.registers(),
        }
    }

    /// The contiguous bytes of one warp's access to the source and to the sink.
    pub fn access_runs(&self, tile: &Tile) -> [usize; 2] {
        let ends = [&tile.stages[0], &tile.stages[tile.stages.len() - 1]];
        [0, 1].map(|end| self.streams[end].run(tile, &ends[end].order).0)
    }

    pub fn cycles(&self, tile: &Tile) -> f64 {
        let tiles = self.lines.div_ceil(tile.lines());
        let groups_per_unit = ((tiles * tile.cluster) as f64 / self.limits.units as f64).max(1.0);
        let budget = tile.register_budget(self.limits) as f64;
        let slowdown = 1.0 + SPILL_COST * (SPILL_MARGIN - budget / self.registers as f64).max(0.0);
        let share = self.lines as f64 / (tiles * tile.cluster) as f64;
        let cache = tile.cache_bytes(self.limits) as f64;

        let (mut bytes, mut issue, mut rows, mut waiting, mut path) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for (stage, work) in tile.stages.iter().zip(&self.work) {
            let deal = tile.deal(stage);
            let each = deal.count.div_ceil(deal.width) as f64;
            let warps = match tile.is_remote(stage) {
                true => deal.count.div_ceil(WARP) as f64 / tile.cluster as f64,
                false if deal.regular => each * deal.width.div_ceil(WARP) as f64,
                false => deal.count.div_ceil(WARP) as f64,
            };
            let uneven = each * deal.width as f64 / deal.count.next_multiple_of(WARP) as f64 - 1.0;
            let uneven = uneven.max(0.0);
            let shared = match (tile.is_remote(stage), stage.reads_source) {
                (false, _) => stage.replays,
                (true, stores) => {
                    let away = 1.0 - 1.0 / tile.cluster as f64;
                    let rows = if stores { REMOTE_STORE_ROWS } else { REMOTE_LOAD_ROWS };
                    1.0 + away * rows * (1.0 + REMOTE_JUMP_COST * (stage.replays - 1.0))
                }
            };
            let mut stage_rows = warps * (work.table_rows + work.shared_rows * shared);
            let ends = [(stage.reads_source, LOAD_WASTE), (stage.writes_sink, STORE_WASTE)];
            for (end, (stream, (touched, waste))) in self.streams.iter().zip(ends).enumerate() {
                if touched {
                    let useful = stream.line_bytes * share;
                    let traffic = stream.traffic(tile, stage, waste);
                    bytes += useful * traffic.memory;
                    path += useful * uneven * UNEVEN_TRAFFIC / BURST_BYTES_PER_CYCLE;
                    stage_rows += useful * traffic.cache / LINE_BYTES * DEVICE_ROWS;
                    let held = if end == 0 { LOAD_HOLD_CYCLES } else { STORE_HOLD_CYCLES };
                    waiting += useful * traffic.cache * held / cache;
                }
            }
            let other = if deal.regular { MOVE_INSTRUCTIONS } else { work.other };
            let cycles = (work.arithmetic * self.double)
                .max((work.arithmetic + other) * ISSUE_CYCLES)
                * slowdown;
            issue += warps * cycles;
            rows += stage_rows * ROW_CYCLES;
            let wait = if stage.reads_source { LOAD_LATENCY } else { STAGE_LATENCY };
            let lookups = if work.table_rows > 0.0 { TABLE_LATENCY } else { 0.0 };
            path += deal.rounds() as f64 * (wait + lookups) + each * cycles * DEPENDENT_CYCLES;
            path += (ISSUE_IN_PATH * warps * cycles + ROWS_IN_PATH * stage_rows)
                * (1.0 + UNEVEN_WORK * uneven);
        }
        path += bytes / BURST_BYTES_PER_CYCLE + waiting * WAITING_IN_PATH;
        let mut idle = 1.0;
        if tile.cluster > 1 {
            path += CLUSTER_LATENCY + CLUSTER_GROUP_LATENCY * tile.cluster as f64;
            // A cluster lies within one bank of units, which leaves some of each bank idle.
            idle += CLUSTER_IDLE * (tile.cluster - 1) as f64 / tile.resident as f64;
        }
        let hidden = path * idle / (tile.resident as f64).min(groups_per_unit).powf(OVERLAP);
        let limits = [bytes / bandwidth(self.limits), issue * idle, rows * idle, waiting, hidden];
        let sum: f64 = limits.iter().map(|cycles| cycles.powi(6)).sum();
        sum.sqrt().cbrt() * groups_per_unit + path / 2.0
    }
}

fn work(pass: &Pass, tile: &Tile, stage: &Stage) -> Work {
    let rows_each = tile.element_bytes as f64 / 4.0;
    let (radix, size) =
        stage.digit.map_or((1, 1), |id| (tile.digits[id].radix, tile.digits[id].size));
    let (points, kept) = (radix as f64, size as f64);
    let mut work = Work { other: INDEX_INSTRUCTIONS * stage.order.len() as f64, ..Work::default() };
    let mut multiply = |products: f64, lookups: f64, rows: f64| {
        work.arithmetic += 4.0 * products;
        work.other += lookups;
        work.table_rows += lookups * rows_each * rows;
    };
    // A table with an entry for each point stays in the cache if it is short and all lines share it.
    let shared_by_lines = pass.loops.len() <= 1 && pass.points() * tile.element_bytes <= 16 << 10;
    let long = if shared_by_lines || tile.prime() > 1 { TABLE_ROWS } else { LARGE_TABLE_ROWS };
    let halves = if stage.operation == Operation::Product { 2.0 } else { 1.0 };
    if let Some(digit) = stage.digit.map(|id| &tile.digits[id]).filter(|d| d.time_weight > 1) {
        if looks_up_all(size * digit.time_weight, tile.element_bytes) {
            multiply(kept - 1.0, kept - 1.0, TABLE_ROWS);
        } else {
            multiply(2.0 * kept - 2.0 - kept.log2(), kept.log2(), TABLE_ROWS);
        }
    }
    if stage.operation == Operation::Product {
        multiply(kept, kept, long);
    }
    let mut at_end = |end: &End| {
        if end.twiddle.is_some() {
            multiply(2.0 * points, points.log2() + 2.0, LARGE_TABLE_ROWS);
        }
        if end.chirp.is_some() {
            multiply(points / 2.0, points / 2.0, long);
        }
        if matches!(end.access.form, Form::TrigSpectrum(_)) {
            multiply(2.0 * kept, kept, long);
        }
    };
    for (touched, end) in [(stage.reads_source, &pass.source), (stage.writes_sink, &pass.sink)] {
        if touched {
            at_end(end);
        }
    }
    let is_end = stage.reads_source || stage.writes_sink;
    let shared_trips = f64::from(2 - u8::from(stage.reads_source) - u8::from(stage.writes_sink));
    // Even where every bin is kept on chip, the ends of a real pass need only some of their work.
    let needed = if pass.real && is_end && size == radix { 0.65 } else { kept / points };
    work.arithmetic += operations(radix) as f64 * halves * needed;
    work.other += 2.0 * kept + if is_end { 1.5 * points + 2.0 * INDEX_INSTRUCTIONS } else { 0.0 };
    // Rader's places are scattered over the banks, unless the lines fill a row.
    let scattered = stage.order.first().is_some_and(|&id| tile.digits[id].role == Role::Prime);
    work.shared_rows =
        kept * shared_trips * rows_each * if scattered { SCATTERED_ROWS } else { 1.0 };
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
        let pages_along = |&dim: &usize| {
            let span = access.stride(dim).saturating_mul(pass.lens[dim]).saturating_mul(width);
            (span / PAGE_BYTES).min(pass.lens[dim])
        };
        let pages = pass.axes.iter().map(pages_along).max().unwrap_or(0);
        Self { strides, by_address, even_lines, width, line_bytes, alignment, pages }
    }

    fn traffic(
        &self,
        tile: &Tile,
        stage: &Stage,
        [per_run, per_split, per_tile, per_tile_split]: [f64; 4],
    ) -> Traffic {
        let (run, alignment) = self.run(tile, &stage.order);
        let (whole, whole_alignment) = self.run(tile, &self.by_address);
        let (run, whole) = (run.min(WARP * self.width) as f64, whole as f64);
        let split = |alignment, waste| if alignment < SECTOR_BYTES { waste } else { 0.0 };
        let leads = stage.order.first().map(|&id| tile.digits[id].role);
        let ragged =
            if stage.writes_sink && leads == Some(Role::Halved) { RAGGED_WASTE } else { 0.0 };
        let waste = per_run + split(alignment, per_split) + ragged;
        let far = if self.pages > MAPPED_PAGES { FAR_RUN_WASTE } else { 0.0 };
        let per_tile = per_tile + split(whole_alignment, per_tile_split) + far;
        let straddles = (1.0 - alignment as f64 / run.min(LINE_BYTES)).max(0.0);
        Traffic {
            memory: 0.97 + waste / run + per_tile / whole,
            cache: (run.max(LINE_BYTES) + straddles * STRADDLE * run.min(LINE_BYTES)) / run,
        }
    }

    /// The contiguous bytes that `digits` cover in turn, and the alignment of such runs.
    fn run(&self, tile: &Tile, digits: &[usize]) -> (usize, usize) {
        let (mut run, mut steps) = (1, self.alignment);
        for &id in digits {
            let size = tile.local_size(id);
            if self.strides[id] == run {
                run *= if id == LINES { size.min(self.even_lines) } else { size };
            } else if size > 1 || (id == LINES && self.even_lines > 1) {
                steps |= self.strides[id];
            }
        }
        (run * self.width, self.width << (steps | run | 128).trailing_zeros())
    }
}
