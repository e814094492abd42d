//! Finds the candidates that the cost model likes best.
//!
//! For each way of grouping passes into launches, `schedules` tries ways of cutting and joining the
//! axes. It asks `tiles` what each launch would take, which costs all that `shapes` lists.

mod schedules;
mod shapes;
mod tiles;

use crossfft_core::formula::Format;
use crossfft_core::problem::{Dim, Domain, Placement, Problem};
use crossfft_core::{Error, Precision, Result};
pub(super) use shapes::TileShape;
use tiles::TileSearch;

use super::candidate::Candidate;
use super::cost::{Estimate, Model};
use super::fusion::{Fused, Fuser, Fusion, MOST_PASSES};
use super::pass::Pass;
use super::schedule::{self, Schedule, Transform, Workspace, outer_batch};
use super::tile::TiledPass;
use crate::formula::steps;

/// The longest axis. Its tables would fill any device's memory long before this.
const LONGEST_AXIS: u64 = 1 << 40;
/// Bounds the time to compile a pass with an expression. One so long is no slower in a pass of its own.
const MOST_FUSED_STEPS: usize = 192;
/// Past this many times the L2 cache, a problem takes too long for its launches to matter.
const SEQUENTIAL_UP_TO: f64 = 2.0;
/// Below this share of it, a problem stays there without a pipeline.
const PIPELINED_FROM: f64 = 0.25;
/// An item larger than this share of it would not stay there between two passes.
const LARGEST_ITEM: f64 = 0.4;
/// From this share of it up, an item may be better off with only two passes to a launch.
const PAIRS_FROM: f64 = 0.05;
/// The items of a group that runs every pass take between these many bytes, unless one is larger.
const ON_CHIP_BYTES: std::ops::RangeInclusive<f64> = 2048.0..=32768.0;
/// The schedules of each grouping whose tiles are laid out, in case the best on paper is not.
const FINALISTS: usize = 2;

/// Something, and the cycles that it is expected to take.
#[derive(Clone, Debug)]
struct Costed<T> {
    cycles: f64,
    value: T,
}

/// The few cheapest of what it is offered, the cheapest first.
struct Shortlist<T> {
    room: usize,
    entries: Vec<Costed<T>>,
}

impl<T> Shortlist<T> {
    fn new(room: usize) -> Self {
        Self { room, entries: Vec::new() }
    }

    /// `value` is made only if it is kept.
    fn offer(&mut self, cycles: f64, value: impl FnOnce() -> T) {
        let at = self.entries.partition_point(|entry| entry.cycles <= cycles);
        if at < self.room {
            self.entries.insert(at, Costed { cycles, value: value() });
            self.entries.truncate(self.room);
        }
    }

    fn into_vec(self) -> Vec<Costed<T>> {
        self.entries
    }
}

/// Which of a schedule's passes share a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grouping {
    Separate,
    /// All of them.
    Sequential,
    /// Each run of up to so many whose items are small enough: whole arrays, or planes of a volume.
    Pipelined {
        passes: usize,
    },
    /// All of them, in each group.
    OnChip {
        items: usize,
    },
}

/// A candidate that has no tiles yet.
struct Outline {
    schedule: Schedule,
    workspace: Workspace,
    launches: Vec<Fused<Pass>>,
}

/// One problem on one device.
#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    pub problem: &'a Problem,
    pub transform: Transform,
    pub model: Model<'a>,
}

/// Declines a problem with an expression that is too long to repeat for each point of a thread.
pub(super) fn check_maps(problem: &Problem) -> Result<()> {
    match problem
        .maps()
        .into_iter()
        .flatten()
        .all(|map| steps::cost(&map.steps) <= MOST_FUSED_STEPS)
    {
        true => Ok(()),
        false => Err(refusal(problem, "an expression is too long to fuse")),
    }
}

fn refusal(problem: &Problem, why: &str) -> Error {
    Error::Unsupported(format!("no generated kernels for {problem}: {why}"))
}

impl<'a> Planner<'a> {
    pub fn new(problem: &'a Problem, model: Model<'a>) -> Result<Self> {
        if problem.precision() != Precision::Single && !model.limits.has_f64 {
            return Err(refusal(problem, "the device has no f64"));
        }
        if problem.axes().iter().any(|dim| dim.len as u64 > LONGEST_AXIS) {
            return Err(refusal(problem, "an axis is longer than 2^40"));
        }
        check_maps(problem)?;
        let transform = Transform::of(problem);
        let transform = transform.ok_or_else(|| refusal(problem, "it is composed from others"))?;
        Ok(Self { problem, transform, model })
    }

    /// The candidate that is expected to be fastest.
    pub fn best(&self) -> Result<Candidate> {
        let best = self.ranked(FINALISTS, 1).into_iter().next();
        best.ok_or_else(|| refusal(self.problem, "no schedule fits the device"))
    }

    /// Candidates from the best `schedules` of each grouping, each with up to `tile_sets` sets of
    /// tiles; the fastest first.
    pub fn ranked(&self, schedules: usize, tile_sets: usize) -> Vec<Candidate> {
        let mut tiles = TileSearch::new(self.model, self.footprint());
        let mut all = Vec::new();
        for grouping in self.groupings() {
            let outlines = schedules::outlines(self, &mut tiles, grouping).into_iter();
            let is_new = |outline: &Outline| {
                grouping == Grouping::Separate
                    || outline.launches.iter().any(|l| l.fusion != Fusion::None)
            };
            for outline in outlines.map(|costed| costed.value).filter(is_new).take(schedules) {
                all.extend(self.tiled(&outline, &mut tiles, tile_sets));
            }
        }
        all.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
        all.into_iter().map(|costed| costed.value).collect()
    }

    /// An outline with the best tiles of every launch, then with the second best, up to `count`.
    fn tiled(
        &self,
        outline: &Outline,
        tiles: &mut TileSearch,
        count: usize,
    ) -> Vec<Costed<Candidate>> {
        let choices: Vec<_> = outline.launches.iter().map(|l| tiles.choices(l, count)).collect();
        let of_rank = |rank: usize| {
            let chosen = choices.iter().map(|ranked| &ranked[rank.min(ranked.len() - 1)]);
            let cycles = chosen.clone().map(|launch| launch.cycles).sum();
            let launches = chosen.map(|launch| launch.value.clone()).collect();
            let value = Candidate::new(outline.schedule.clone(), outline.workspace, launches);
            Costed {
                cycles: self.call(cycles, &value.workspace, &value.launches).call_cycles,
                value,
            }
        };
        (0..choices.iter().map(Vec::len).max().unwrap_or(0)).map(of_rank).collect()
    }

    /// A launch with its best `count` sets of tiles, the best first.
    pub fn with_best_tiles(&self, launch: &Fused<Pass>, count: usize) -> Vec<Fused<TiledPass>> {
        let choices = TileSearch::new(self.model, self.footprint()).choices(launch, count);
        choices.into_iter().map(|costed| costed.value).collect()
    }

    /// A launch with the tiles that a label gives it.
    pub fn with_shapes(
        &self,
        launch: &Fused<Pass>,
        shapes: &[TileShape],
    ) -> Option<Fused<TiledPass>> {
        TileSearch::new(self.model, self.footprint()).with_shapes(launch, shapes)
    }

    /// The cycles for which a candidate's passes keep the device busy.
    pub fn pass_cycles(&self, candidate: &Candidate) -> f64 {
        let footprint = self.footprint();
        candidate.launches.iter().map(|launch| self.model.launch_cycles(launch, footprint)).sum()
    }

    pub fn estimate(&self, candidate: &Candidate) -> Estimate {
        self.call(self.pass_cycles(candidate), &candidate.workspace, &candidate.launches)
    }

    /// The time of a call whose passes take `cycles`. The launches are repeated for each chunk of
    /// the batch that the workspace holds, unless they are one that takes it as a ring.
    fn call<P>(&self, cycles: f64, workspace: &Workspace, launches: &[Fused<P>]) -> Estimate {
        let is_whole = workspace.bytes() == 0 || launches.len() == 1;
        let batch = outer_batch(self.problem).unwrap_or(1);
        let chunks = if is_whole { 1 } else { batch.div_ceil(workspace.items) };
        self.model.call(cycles, chunks * launches.len())
    }

    /// The bytes of the input and of the output.
    fn operand_bytes(&self) -> [f64; 2] {
        let problem = self.problem;
        let bytes = |extent: fn(&Dim) -> usize, (format, domain): (Format, Domain)| {
            let elements: f64 = problem.dims().map(|dim| extent(dim) as f64).product();
            elements * (domain.parts() * format.bytes(problem.precision())) as f64
        };
        let [input, output] = problem.stored_types();
        [bytes(|dim| dim.input.extent, input), bytes(|dim| dim.output.extent, output)]
    }

    /// The bytes that a call keeps coming back to.
    fn footprint(&self) -> f64 {
        let [input, output] = self.operand_bytes();
        if self.problem.placement() == Placement::InPlace {
            input.max(output)
        } else {
            input + output
        }
    }

    /// The cycles of one copy of the problem's data, from the cache if it fits there.
    fn least_copy_cycles(&self) -> f64 {
        self.model.least_cycles(self.operand_bytes().iter().sum(), self.footprint())
    }

    fn groupings(&self) -> Vec<Grouping> {
        let (limits, batch) = (self.model.limits, self.problem.batch_count());
        let mut groupings = vec![Grouping::Separate];
        if limits.groups_can_wait {
            let share_of_cache = self.footprint() / limits.l2_bytes as f64;
            groupings.extend((share_of_cache <= SEQUENTIAL_UP_TO).then_some(Grouping::Sequential));
            if share_of_cache >= PIPELINED_FROM {
                groupings.push(Grouping::Pipelined { passes: MOST_PASSES });
                // The cache may hold one array between passes where it does not hold two.
                let item_bytes = self.operand_bytes()[1] / batch as f64;
                let is_tight = item_bytes >= PAIRS_FROM * limits.l2_bytes as f64;
                groupings.extend(is_tight.then_some(Grouping::Pipelined { passes: 2 }));
            }
        }
        if self.transform.is_trig() && self.problem.axes().len() > 1 {
            let item_bytes = self.operand_bytes()[1] / batch as f64;
            let fewest =
                ((ON_CHIP_BYTES.start() / item_bytes) as usize).next_power_of_two().min(batch);
            let doubled = |&items: &usize| {
                let fits = 2.0 * items as f64 * item_bytes <= *ON_CHIP_BYTES.end();
                (fits && 2 * items <= batch).then_some(2 * items)
            };
            let counts = std::iter::successors(Some(fewest), doubled);
            groupings.extend(counts.map(|items| Grouping::OnChip { items }));
        }
        groupings
    }

    /// The launches of a schedule, if its passes can be grouped so.
    fn outline(&self, schedule: Schedule, grouping: Grouping) -> Option<Outline> {
        let Self { problem, transform, model } = *self;
        let (passes, workspace) = schedule::passes(problem, transform, &schedule)?;
        let fuser = Fuser { problem, transform, workspace, limits: model.limits };
        let (mut rest, mut launches) = (&passes[..], Vec::new());
        while let [_, after @ ..] = rest {
            let fused = match grouping {
                Grouping::Separate => None,
                _ if after.is_empty() => None,
                Grouping::Sequential => fuser.fuse(rest, Fusion::Sequential),
                Grouping::Pipelined { passes } => {
                    self.longest_pipeline(&fuser, &rest[..rest.len().min(passes)])
                }
                Grouping::OnChip { items } => Some(fuser.fuse(rest, Fusion::OnChip { items })?),
            };
            let launch = fused.or_else(|| fuser.fuse(&rest[..1], Fusion::None))?;
            rest = &rest[launch.passes.len()..];
            launches.push(launch);
        }
        Some(Outline { schedule, workspace, launches })
    }

    /// The most passes from the first whose items stay in the cache between them.
    fn longest_pipeline(&self, fuser: &Fuser, passes: &[Pass]) -> Option<Fused<Pass>> {
        let room = LARGEST_ITEM * self.model.limits.l2_bytes as f64;
        let fits = |pass: &Pass| pass.bytes(&pass.load) / pass.items() as f64 <= room;
        (2..=passes.len()).rev().find_map(|count| {
            let launch = fuser.fuse(&passes[..count], Fusion::Pipelined)?;
            launch.passes[1..].iter().all(fits).then_some(launch)
        })
    }
}
