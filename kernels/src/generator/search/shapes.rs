//! Lists the tiles that a device allows a pass and that are worth costing.

use crate::generator::bluestein;
use crate::generator::cost::{Model, PassModel};
use crate::generator::pass::{Flow, Pass};
use crate::generator::tile::{
    Exchange, Factoring, LINES, Residency, Role, Tile, TiledPass, WARP, factorings,
};

/// An access with shorter runs than this may gain from a stage that only moves elements.
const SHORT_RUN_BYTES: usize = 64;
const LINE_COUNTS: [usize; 19] =
    [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 16, 24, 32, 48, 64, 128, 256, 512];
/// A tile needs no more lines than make it this large, unless they lie side by side in memory.
const AMPLE_BYTES: usize = 64 << 10;
/// It needs no fewer than make it this large, or than there are threads in two warps.
const LEAST_BYTES: usize = 2048;
/// A line of so few points is one butterfly, which needs no shared memory.
const POINTS_IN_REGISTERS: usize = 16;
/// A tile of this size may gain from a cluster although it fits one group, if units would idle.
const LEAST_CLUSTER_BYTES: usize = 32 << 10;
/// A tile needs one part in so many of padding, even at its best.
const LEAST_PADDING: usize = 256;
/// The most threads that a GPU's group and a processor's gain from.
const MOST_THREADS: usize = 1024;
const MOST_THREADS_ON_A_CPU: usize = 64;
/// The sizes of group that passes which share a kernel choose among.
const COMMON_THREADS: [usize; 8] = [32, 64, 128, 192, 256, 320, 384, 512];
/// Among those, a tile tries the sizes that keep half of their threads busy, for at most so many rounds.
const MOST_ROUNDS: usize = 3;
/// The most windows that a tile in registers is exchanged through.
const MOST_WINDOWS: usize = 4;
/// With more than so many, a compiler that is lavish with registers spills, and takes three times as long.
const MOST_LAVISH_WINDOWS: usize = 2;

/// What a tile must have in common with the rest of its kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Company {
    /// It has the kernel to itself, and so may take a cluster or stay in registers.
    Alone,
    /// It shares its group's size with other passes, and shared memory with so many bytes. It may
    /// have to take an exact number of lines.
    Shared { other_bytes: usize, lines: Option<usize> },
}

/// A tile as a label gives it.
pub(in crate::generator) struct TileShape {
    pub stages: String,
    pub lines: usize,
    pub threads: usize,
    pub occupancy: usize,
    pub exchange: Exchange,
}

/// The tiles of one device, for one kind of kernel.
#[derive(Clone, Copy)]
pub(super) struct Shapes<'a> {
    pub model: Model<'a>,
    pub company: Company,
}

/// Takes each tile, with the pass that it runs and the model of that.
type Visit<'v> = &'v mut dyn FnMut(&Pass, &PassModel, &Tile);

impl Shapes<'_> {
    fn other_bytes(&self) -> usize {
        if let Company::Shared { other_bytes, .. } = self.company { other_bytes } else { 0 }
    }

    /// The shared memory that a tile may use.
    pub fn capacity(&self) -> usize {
        self.model.limits.usable_shared_bytes().saturating_sub(self.other_bytes())
    }

    pub fn residency(&self, tile: &Tile) -> Residency {
        Residency { shared_bytes: tile.shared_bytes() + self.other_bytes(), ..tile.residency() }
    }

    fn most_cluster(&self) -> usize {
        if self.company == Company::Alone { self.model.limits.max_cluster } else { 1 }
    }

    /// The largest tile that stays in registers: half of a unit's. That is of use only where it is
    /// more than shared memory holds.
    fn register_capacity(&self) -> usize {
        let limits = self.model.limits;
        let bytes = limits.registers_per_unit * size_of::<u32>() / 2;
        let is_useful = self.company == Company::Alone && limits.is_gpu && bytes > self.capacity();
        if is_useful { bytes.min(2 * MOST_WINDOWS * self.capacity()) } else { 0 }
    }

    /// The pass as it is and as Bluestein's convolutions, where a line of that might fit on chip.
    fn variants(&self, pass: &Pass) -> Vec<Pass> {
        let room = (self.capacity() * self.most_cluster()).max(self.register_capacity());
        let could_fit = |pass: &Pass| {
            let scalars = pass.points().saturating_mul(if pass.is_real() { 1 } else { 2 });
            pass.points() <= POINTS_IN_REGISTERS
                || scalars.saturating_mul(pass.precision.bytes()) <= room
        };
        if !could_fit(pass) {
            return Vec::new();
        }
        [pass.clone()]
            .into_iter()
            .chain(bluestein::on_chip(pass).into_iter().filter(could_fit))
            .collect()
    }

    /// Visits every tile. None is laid out yet: each has the least padding that it might need.
    pub fn for_each(&self, pass: &Pass, visit: Visit) {
        for pass in self.variants(pass) {
            for factoring in factorings(&pass, self.model.limits) {
                let runs = self.of_factoring(&pass, &factoring, visit);
                let [load, store] = runs.map(|run| run < SHORT_RUN_BYTES);
                for moving in with_moves(&factoring, pass.flow, load, store) {
                    self.of_factoring(&pass, &moving, visit);
                }
            }
        }
    }

    /// Visits every size of tile. Returns the longest runs that any gave the load and the store.
    fn of_factoring(&self, pass: &Pass, factoring: &Factoring, visit: Visit) -> [usize; 2] {
        let mut tile = Tile::new(pass, factoring, self.model.limits);
        let model = PassModel::new(self.model, pass, &tile);
        let mut runs = [usize::MAX; 2];
        for lines in self.line_counts(pass, &tile) {
            tile.digits[LINES].size = lines;
            (tile.cluster, tile.spread, tile.exchange) = (1, None, Exchange::InPlace);
            let bytes = tile.unpadded_bytes();
            if bytes <= self.capacity() {
                runs = model.access_runs(&tile);
                self.of_size(pass, &model, &mut tile, visit);
            } else if let Some(windows) = self.windows_from_registers(pass, &tile) {
                tile.exchange = Exchange::InParts { windows };
                self.of_size(pass, &model, &mut tile, visit);
                tile.exchange = Exchange::InPlace;
            }
            let would_idle = 2 * pass.lines().div_ceil(lines) <= self.model.limits.units;
            let is_large =
                bytes > self.capacity() / 2 || (would_idle && bytes >= LEAST_CLUSTER_BYTES);
            if is_large && lines.is_power_of_two() {
                for (spread, cluster) in self.clusters(&tile) {
                    (tile.spread, tile.cluster) = (Some(spread), cluster);
                    if tile.unpadded_bytes() <= self.capacity() {
                        self.of_size(pass, &model, &mut tile, visit);
                    }
                }
            }
        }
        runs
    }

    /// How many windows a tile that shared memory cannot hold is exchanged through, if it may gain
    /// from staying in registers. Several lines may lose to fewer in shared memory, which the model
    /// cannot foresee, and a convolution in more than one window takes over twice as long.
    fn windows_from_registers(&self, pass: &Pass, tile: &Tile) -> Option<usize> {
        let bytes = tile.unpadded_bytes();
        let fits = bytes <= self.register_capacity() && can_stay_in_registers(tile);
        (fits && tile.lines() == 1)
            .then(|| (bytes + bytes / LEAST_PADDING).div_ceil(2 * self.capacity()))
            .filter(|&windows| windows == 1 || pass.flow != Flow::Convolve)
            .filter(|&windows| {
                windows <= MOST_LAVISH_WINDOWS || self.model.limits.register_percent <= 100
            })
    }

    /// For a tile of one line.
    fn line_counts(&self, pass: &Pass, tile: &Tile) -> Vec<usize> {
        if let Company::Shared { lines: Some(lines), .. } = self.company {
            return vec![lines];
        }
        let line_bytes = tile.elements() * tile.element_bytes;
        let are_adjacent = [&pass.load, &pass.store]
            .iter()
            .any(|end| pass.loops.first().is_some_and(|&dim| end.layout.stride(dim) == 1));
        let most = (AMPLE_BYTES / line_bytes).max(if are_adjacent { WARP } else { 1 });
        let least = (LEAST_BYTES / line_bytes).min(2 * WARP).min(self.capacity() / line_bytes / 2);
        let counts = LINE_COUNTS.into_iter().filter(|count| (least..=most).contains(count));
        let mut counts: Vec<_> = counts.map(|count| count.min(pass.lines_per_item())).collect();
        counts.dedup();
        counts
    }

    /// Each digit that a cluster can share out, with each size of cluster that divides it.
    fn clusters(&self, tile: &Tile) -> Vec<(usize, usize)> {
        let plain = tile.digits.iter().enumerate().filter(|(_, digit)| digit.role == Role::Plain);
        let sizes = plain.flat_map(|(id, digit)| {
            (2..=self.most_cluster())
                .filter(|&n| digit.size.is_multiple_of(n))
                .map(move |n| (id, n))
        });
        sizes.collect()
    }

    /// Visits a tile with each number of threads and each occupancy.
    fn of_size(&self, pass: &Pass, model: &PassModel, tile: &mut Tile, visit: Visit) {
        let bytes = tile.unpadded_bytes();
        tile.shared_elements =
            tile.positions_in((bytes + bytes / LEAST_PADDING).min(self.capacity()));
        for threads in self.thread_counts(tile) {
            tile.threads = threads;
            let (limits, registers) = (self.model.limits, model.registers(tile));
            for occupancy in self.residency(tile).occupancies(registers, limits) {
                tile.occupancy = occupancy;
                let fits = registers <= tile.residency().register_budget(limits);
                if fits || tile.exchange == Exchange::InPlace {
                    visit(pass, model, tile);
                }
            }
        }
    }

    /// Alone, the numbers of threads that take some stage in a whole number of rounds.
    fn thread_counts(&self, tile: &Tile) -> Vec<usize> {
        let limits = self.model.limits;
        let most = limits.max_threads.min(if limits.is_gpu {
            MOST_THREADS
        } else {
            MOST_THREADS_ON_A_CPU
        });
        let per_group = |stage| {
            tile.butterflies(stage).div_ceil(if tile.spans_cluster(stage) {
                tile.cluster
            } else {
                1
            })
        };
        let butterflies = tile.stages.iter().filter(|stage| stage.digit.is_some()).map(per_group);
        let fewest = butterflies.clone().min().unwrap_or(1);
        let greatest = butterflies.max().unwrap_or(1);
        let mut counts = match self.company {
            Company::Alone => {
                [(fewest, 1), (fewest, 2), (fewest, 3), (fewest, 4), (greatest, 1), (greatest, 2)]
                    .map(|(count, rounds)| count.div_ceil(rounds).next_multiple_of(WARP))
                    .to_vec()
            }
            Company::Shared { lines: None, .. } => {
                let busy = fewest.min(most).div_ceil(MOST_ROUNDS)..=(2 * greatest).max(WARP);
                COMMON_THREADS.into_iter().filter(|n| busy.contains(n)).collect()
            }
            Company::Shared { .. } => COMMON_THREADS.to_vec(),
        };
        counts.iter_mut().for_each(|count| *count = most.min(*count));
        counts.sort_unstable();
        counts.dedup();
        counts
    }

    /// The tile of this shape, if the pass has one and the device allows it.
    pub fn find(&self, pass: &Pass, shape: &TileShape) -> Option<TiledPass> {
        self.variants(pass).into_iter().find_map(|pass| {
            let plain = factorings(&pass, self.model.limits);
            let moving = plain.iter().flat_map(|plain| with_moves(plain, pass.flow, true, true));
            let tile = plain.iter().cloned().chain(moving).find_map(|factoring| {
                self.with_shape(Tile::new(&pass, &factoring, self.model.limits), shape)
            })?;
            (tile.lines() <= pass.lines_per_item()).then_some(TiledPass { pass, tile })
        })
    }

    fn with_shape(&self, mut tile: Tile, shape: &TileShape) -> Option<Tile> {
        let limits = self.model.limits;
        let lines_are_allowed = match self.company {
            Company::Shared { lines: Some(lines), .. } => shape.lines == lines,
            _ => shape.lines <= LINE_COUNTS[LINE_COUNTS.len() - 1],
        };
        let groups_fit = shape.threads <= limits.max_threads
            && shape.occupancy <= (limits.threads_per_unit / shape.threads).max(1);
        if !lines_are_allowed || !groups_fit {
            return None;
        }
        tile.digits[LINES].size = shape.lines;
        (tile.threads, tile.occupancy) = (shape.threads, shape.occupancy);
        if let Exchange::InParts { windows } = shape.exchange {
            let fits =
                tile.unpadded_bytes() <= self.register_capacity() && windows <= 2 * MOST_WINDOWS;
            (fits && can_stay_in_registers(&tile) && !shape.stages.contains('/')).then_some(())?;
            tile.exchange = shape.exchange;
        }
        let spreads = self.clusters(&tile).into_iter().map(|(id, cluster)| (Some(id), cluster));
        [(None, 1)].into_iter().chain(spreads).find(|&(spread, cluster)| {
            (tile.spread, tile.cluster) = (spread, cluster);
            tile.describe_stages() == shape.stages
        })?;
        (tile.unpadded_bytes() <= self.capacity()).then_some(tile)
    }
}

/// Rader's stages and those that only move elements reach the tile in ways that need all of it at hand.
fn can_stay_in_registers(tile: &Tile) -> bool {
    tile.stages.len() > 1
        && tile.prime() == 1
        && tile.stages.iter().all(|stage| stage.digit.is_some())
}

/// A factoring with stages that only move elements, at the load or the store where that is wanted.
fn with_moves(plain: &Factoring, flow: Flow, load: bool, store: bool) -> Vec<Factoring> {
    let (time_side, frequency_side) = match flow {
        Flow::Forward => (load, store),
        Flow::Backward => (store, load),
        Flow::Convolve => (load, false),
    };
    // A halved digit's real elements never lie in the tile.
    let time_side = time_side && !plain.halved;
    [(true, false), (false, true), (true, true)]
        .into_iter()
        .filter(|&(time, frequency)| (time_side || !time) && (frequency_side || !frequency))
        .map(|(moves_time_side, moves_frequency_side)| Factoring {
            moves_time_side,
            moves_frequency_side,
            ..plain.clone()
        })
        .collect()
}
