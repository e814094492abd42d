//! What one pass demands of a device, with a given tile.

use std::iter::Sum;

use crossfft_core::Precision;

use super::stream::{CACHE_LINE_BYTES, Stream};
use super::work::Work;
use super::{Model, smooth_max};
use crate::generator::fusion::Fusion;
use crate::generator::pass::Pass;
use crate::generator::tile::{Exchange, Residency, Stage, ThreadMapping, Tile, WARP};

/// Where a pass finds its data, and what its groups do besides their tiles.
#[derive(Clone, Copy, Debug)]
pub(in crate::generator) struct Locality {
    /// The shares of its loads and of its stores that hit the L2 cache.
    hit_rates: [f64; 2],
    fusion: Fusion,
    /// The counters that a group waits on or raises, if it takes a ticket.
    counters: u8,
}

impl Locality {
    /// For the pass at `position` among the `count` of a launch, with the hit rates of the arrays
    /// at the launch's two ends and of those between its passes.
    pub fn within(
        fusion: Fusion,
        position: usize,
        count: usize,
        [outside, between]: [f64; 2],
    ) -> Self {
        let is_inner = [position > 0, position + 1 < count];
        Self {
            hit_rates: is_inner.map(|is_inner| if is_inner { between } else { outside }),
            fusion,
            counters: is_inner.map(u8::from).iter().sum(),
        }
    }
}

/// The cycles for which each resource is busy: with one group, or with the busiest unit's share of a pass.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::generator) struct Demand {
    /// Device memory, and the L2 cache that all of its traffic passes through.
    memory: f64,
    l2: f64,
    issue: f64,
    /// The path to shared memory and the first-level cache.
    rows: f64,
    /// The network through which the groups of a cluster reach each other.
    network: f64,
    /// The lines of the first-level cache, which accesses in flight hold.
    holding: f64,
    /// The critical path, which only other resident groups can hide.
    path: f64,
    /// What nothing hides: fetching the code, and filling and draining the device.
    startup: f64,
}

impl Demand {
    pub fn cycles(&self) -> f64 {
        smooth_max([
            self.memory,
            self.l2,
            self.issue,
            self.rows,
            self.network,
            self.holding,
            self.path,
        ]) + self.startup
    }
}

impl Sum for Demand {
    fn sum<I: Iterator<Item = Self>>(demands: I) -> Self {
        demands.fold(Self::default(), |a, b| Self {
            memory: a.memory + b.memory,
            l2: a.l2 + b.l2,
            issue: a.issue + b.issue,
            rows: a.rows + b.rows,
            network: a.network + b.network,
            holding: a.holding + b.holding,
            path: a.path + b.path,
            startup: a.startup + b.startup,
        })
    }
}

/// The parts of a pass's estimate that depend on its radices, but not on its lines, threads or cluster.
pub(in crate::generator) struct PassModel<'a> {
    model: Model<'a>,
    items: usize,
    lines_per_item: usize,
    /// The cycles that a warp's arithmetic instruction takes of the `f64` pipeline.
    double_cycles: f64,
    dependent_cycles: f64,
    work: Vec<Work>,
    /// The load and the store.
    streams: [Stream; 2],
    registers_in_place: usize,
}

/// What is the same for every stage of a group.
struct Group<'a> {
    tile: &'a Tile,
    locality: Locality,
    /// The lines that it moves, on average.
    lines: f64,
    /// The time of its instructions, over what they would take with no spills and no idle scheduler.
    slowdown: f64,
    /// The rows that spills add for each row's worth of elements.
    spill_rows: f64,
    cache_bytes: f64,
}

impl<'a> PassModel<'a> {
    pub fn new(model: Model<'a>, pass: &Pass, tile: &Tile) -> Self {
        let Model { limits, constants } = model;
        Self {
            model,
            items: pass.items(),
            lines_per_item: pass.lines_per_item(),
            double_cycles: match pass.precision {
                Precision::Single => 0.0,
                _ => constants.double_cycles * limits.f64_slowdown as f64 / 2.0,
            },
            dependent_cycles: match pass.precision {
                Precision::Single => constants.dependent_cycles,
                _ => constants.dependent_cycles * constants.double_dependence,
            },
            work: tile.stages.iter().map(|stage| Work::new(constants, pass, tile, stage)).collect(),
            streams: Stream::both(pass, tile, constants),
            registers_in_place: tile.registers(),
        }
    }

    pub fn registers(&self, tile: &Tile) -> usize {
        if tile.exchange == Exchange::InPlace { self.registers_in_place } else { tile.registers() }
    }

    /// The contiguous bytes of one warp's load and of its store.
    pub fn access_runs(&self, tile: &Tile) -> [usize; 2] {
        let ends = [&tile.stages[0], &tile.stages[tile.stages.len() - 1]];
        [0, 1].map(|end| self.streams[end].run(tile, &ends[end].order).bytes)
    }

    pub fn demand(&self, tile: &Tile, residency: Residency, locality: Locality) -> Demand {
        let Model { limits, constants } = self.model;
        let groups =
            self.items as f64 * (self.lines_per_item.div_ceil(tile.lines()) * tile.cluster) as f64;
        let lacking = self.lacking_registers(tile, residency, locality.fusion);
        let one = self.group_demand(&Group {
            tile,
            locality,
            lines: self.items as f64 * self.lines_per_item as f64 / groups,
            slowdown: (1.0
                + constants.spill_cost * (lacking + constants.spill_margin - 1.0).max(0.0))
                * (1.0 + constants.scheduler_imbalance * residency.idle_scheduler_share()),
            spill_rows: constants.spill_rows * lacking.max(0.0),
            cache_bytes: residency.cache_bytes(limits) as f64,
        });

        let waves = groups / limits.units as f64;
        let busiest = (waves + constants.last_wave * (waves.ceil() - waves)).max(1.0);
        // A cluster lies within one bank of units, which leaves some of each bank idle.
        let idle = constants.cluster_idle * (tile.cluster - 1) as f64 / residency.occupancy as f64;
        let turns = busiest * (1.0 + idle);
        let together = (residency.occupancy as f64).min(busiest);
        let hidden_turns = turns - together * (1.0 - constants.first_wave_share.min(1.0));
        let first_wave = constants.first_issue_share * one.issue
            + constants.first_rows_share * one.rows
            + constants.first_l2_share * one.l2;
        let contenders = if locality.fusion == Fusion::Sequential { groups } else { 0.0 };
        Demand {
            memory: one.memory * groups,
            l2: one.l2 * waves,
            issue: one.issue * turns,
            rows: one.rows * turns,
            network: one.network * turns,
            holding: one.holding * busiest,
            path: one.path * hidden_turns / together.powf(constants.overlap),
            startup: one.startup
                + one.path * constants.ramp
                + first_wave * together
                + contenders * constants.contention_cycles,
        }
    }

    /// The share of the registers that a thread needs and does not get; negative if it has some to spare.
    fn lacking_registers(&self, tile: &Tile, residency: Residency, fusion: Fusion) -> f64 {
        let Model { limits, constants } = self.model;
        let margins = [
            (fusion != Fusion::None, constants.fused_spill_margin),
            (tile.cluster > 1, constants.cluster_spill_margin),
        ];
        let margin: f64 = margins.iter().filter(|margin| margin.0).map(|margin| margin.1).product();
        1.0 - residency.register_budget(limits) as f64 / (margin * self.registers(tile) as f64)
    }

    fn group_demand(&self, group: &Group) -> Demand {
        let (constants, Group { tile, locality, .. }) = (self.model.constants, group);
        let stages = tile.stages.iter().zip(&self.work);
        let mut demand: Demand =
            stages.map(|(stage, work)| self.stage_demand(group, stage, work)).sum();
        if tile.cluster > 1 {
            demand.path +=
                constants.cluster_latency + constants.cluster_group_latency * tile.cluster as f64;
            demand.startup += constants.cluster_ramp;
        }
        if matches!(locality.fusion, Fusion::Sequential | Fusion::Pipelined) {
            demand.path +=
                constants.ticket_latency + constants.counter_latency * f64::from(locality.counters);
        }
        demand
    }

    fn stage_demand(&self, group: &Group, stage: &Stage, work: &Work) -> Demand {
        let (constants, tile) = (self.model.constants, group.tile);
        let mapping = tile.thread_mapping(stage);
        let (warps, unevenness) = (warp_rounds(tile, stage, &mapping), unevenness(&mapping));
        let ends = [stage.loads, stage.stores].into_iter().enumerate().filter(|end| end.1);
        let transfers: Demand =
            ends.map(|(end, _)| self.transfer_demand(group, stage, end, unevenness)).sum();

        let mut other = if mapping.regular { constants.move_instructions } else { work.other };
        if let Exchange::InParts { windows } = tile.exchange {
            other += constants.window_instructions * (windows * tile.radix(stage)) as f64;
        }
        let instructions = work.arithmetic + other;
        let butterfly_cycles = group.slowdown
            * (instructions * constants.issue_cycles).max(work.arithmetic * self.double_cycles);
        let issue = warps * butterfly_cycles;
        let shared_rows = work.shared_rows * self.rows_per_shared_row(tile, stage);
        let spill_rows = group.spill_rows * tile.radix(stage) as f64 * work.rows_per_element;
        let rows = warps * (work.table_rows + shared_rows + spill_rows) + transfers.rows;
        let network = warps * work.shared_rows * self.network_cycles_per_row(tile, stage);

        let own_work = mapping.per_thread() as f64 * butterfly_cycles * self.dependent_cycles;
        let others_work = (constants.issue_in_path * issue + constants.rows_in_path * rows)
            * (1.0 + constants.uneven_work * unevenness);
        let waits = mapping.rounds() as f64 * self.round_latency(group, stage, work)
            + network * constants.network_in_path;
        let filter_bytes = if work.reads_large_filter {
            (tile.elements() * tile.element_bytes) as f64 * constants.filter_l2_share
        } else {
            0.0
        };
        let barriers = barriers(tile, stage) * tile.threads.div_ceil(WARP) as f64;
        Demand {
            issue,
            rows: rows * constants.row_cycles,
            network,
            path: transfers.path
                + own_work
                + others_work
                + waits
                + barriers * constants.barrier_cycles_per_warp,
            l2: transfers.l2 + filter_bytes / constants.l2_load_bytes_per_cycle,
            startup: self.first_time_cycles(stage, work, &mapping, instructions),
            ..transfers
        }
    }

    /// What a stage of so many instructions to a butterfly takes besides in the first wave, when
    /// neither its code nor its tables are at hand.
    fn first_time_cycles(
        &self,
        stage: &Stage,
        work: &Work,
        mapping: &ThreadMapping,
        instructions: f64,
    ) -> f64 {
        let constants = self.model.constants;
        let round =
            if stage.loads { constants.first_load_cycles } else { constants.first_round_cycles };
        let tables = if work.table_rows > 0.0 { constants.cold_table_cycles } else { 0.0 };
        let code = mapping.together as f64 * constants.cold_instruction_cycles;
        let running = mapping.per_thread() as f64 * constants.first_instruction_cycles;
        mapping.rounds() as f64 * (round + tables) + instructions * (code + running)
    }

    /// The demand of a group's loads, if `end` is 0, or of its stores. Its rows are not yet cycles.
    fn transfer_demand(&self, group: &Group, stage: &Stage, end: usize, unevenness: f64) -> Demand {
        let (constants, stream) = (self.model.constants, &self.streams[end]);
        let useful = stream.line_bytes * group.lines;
        if stream.is_on_chip {
            return Demand { rows: useful / CACHE_LINE_BYTES, ..Demand::default() };
        }
        let traffic = stream.traffic(group.tile, stage, constants);
        let hit_rate = group.locality.hit_rates[end];
        let with_waste = |share: f64| useful * (constants.useful_byte_cost + share * traffic.waste);
        let bytes = with_waste(blend(hit_rate, constants.l2_waste_share));
        let cached_bytes = useful * traffic.cache_bytes;
        let hold_cycles = stream.costs.hold_cycles * blend(hit_rate, constants.l2_latency_share);
        let holding = cached_bytes * hold_cycles / group.cache_bytes;
        let burst = bytes + useful * unevenness * constants.uneven_traffic;
        Demand {
            memory: (1.0 - hit_rate) * with_waste(1.0) / self.model.bandwidth(),
            l2: with_waste(constants.l2_waste_share) / stream.costs.l2_bytes_per_cycle,
            rows: cached_bytes / CACHE_LINE_BYTES * constants.device_rows,
            holding,
            path: burst / constants.burst_bytes_per_cycle + holding * constants.holding_in_path,
            ..Demand::default()
        }
    }

    /// The rows that each of a stage's accesses to the tile turns into.
    fn rows_per_shared_row(&self, tile: &Tile, stage: &Stage) -> f64 {
        let constants = self.model.constants;
        if !tile.spans_cluster(stage) {
            return 1.0 + stage.bank_conflicts;
        }
        1.0 + self.remote_cost(
            tile,
            stage,
            [constants.remote_store_rows, constants.remote_load_rows],
        )
    }

    fn network_cycles_per_row(&self, tile: &Tile, stage: &Stage) -> f64 {
        let constants = self.model.constants;
        if !tile.spans_cluster(stage) {
            return 0.0;
        }
        self.remote_cost(tile, stage, [constants.remote_store_cycles, constants.remote_load_cycles])
    }

    /// The mean cost of a row of a stage that spans a cluster, given those of a row that is stored
    /// to another group and of one that is loaded from there.
    fn remote_cost(&self, tile: &Tile, stage: &Stage, [store, load]: [f64; 2]) -> f64 {
        let constants = self.model.constants;
        let share_away = 1.0 - 1.0 / tile.cluster as f64;
        // The pass's first stage only stores to the tile, and its last only loads from it.
        let cost = match (stage.loads, stage.stores) {
            (true, _) => store,
            (_, true) => load,
            _ => (store + load) / 2.0,
        };
        let strided = if tile.lines() > 1 { constants.remote_strided_cost } else { 1.0 };
        share_away * cost * strided * (1.0 + constants.remote_jump_cost * stage.bank_conflicts)
    }

    /// The cycles that a thread waits for the data of one round.
    fn round_latency(&self, group: &Group, stage: &Stage, work: &Work) -> f64 {
        let constants = self.model.constants;
        let data = if stage.loads && !self.streams[0].is_on_chip {
            constants.load_latency * blend(group.locality.hit_rates[0], constants.l2_latency_share)
        } else {
            constants.stage_latency
        };
        let tables = if work.table_rows > 0.0 { constants.table_latency } else { 0.0 };
        data + tables + if work.reads_large_filter { constants.filter_latency } else { 0.0 }
    }
}

/// The mean cost of an access that costs 1 if it misses the cache and `hit_cost` if it hits.
fn blend(hit_rate: f64, hit_cost: f64) -> f64 {
    1.0 + hit_rate * (hit_cost - 1.0)
}

/// The times that some warp of a group runs a stage's butterfly.
fn warp_rounds(tile: &Tile, stage: &Stage, mapping: &ThreadMapping) -> f64 {
    if tile.spans_cluster(stage) {
        mapping.count.div_ceil(WARP) as f64 / tile.cluster as f64
    } else if mapping.regular || tile.exchange != Exchange::InPlace {
        (mapping.per_thread() * mapping.width.div_ceil(WARP)) as f64
    } else {
        mapping.count.div_ceil(WARP) as f64
    }
}

/// The turns that threads sit out in a stage, over those that they take.
fn unevenness(mapping: &ThreadMapping) -> f64 {
    let turns = mapping.per_thread() * mapping.width;
    (turns as f64 / mapping.count.next_multiple_of(WARP) as f64 - 1.0).max(0.0)
}

/// The barriers before a stage.
fn barriers(tile: &Tile, stage: &Stage) -> f64 {
    match tile.exchange {
        _ if stage.loads => 0.0,
        Exchange::InPlace => 1.0,
        Exchange::InParts { windows } => (4 * windows) as f64,
    }
}
