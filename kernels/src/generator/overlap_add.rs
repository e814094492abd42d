//! The inverse STFT in one trip through memory: frames are added up as they leave the transform.
//!
//! A group takes a *run* of consecutive frames of one channel, a tile of them in each *round*. It
//! transforms the tile into a block of shared memory, adds that to the sums that earlier frames have
//! left, and stores the pieces that are then complete. Runs overlap by the frames that reach into
//! their first piece, so no group needs another's result, and no two write the same sample.

use crossfft_core::problem::{Dim, Kind, OverlapAdd, Problem};
use crossfft_core::{Error, Result};

use super::candidate::Candidate;
use super::emit::{self, Alignment, KernelBuilder};
use super::fusion::{Fused, Fusion};
use super::layout::Memory;
use super::pass::{LaunchScaling, Pass};
use super::schedule::{self, Schedule, Workspace};
use super::search::{Planner, check_maps};
use super::tables::Tables;
use super::tile::{TiledPass, WARP};
use super::{assemble, label, planner};
use crate::{Kernel, Launch, Limits, Recipe};

/// The most frames that are added one after another. More would gather too many roundings, and
/// need too many registers, so they are left to the composition's tree of sums.
const MOST_OVERLAP: usize = 32;
/// The frames of a tile.
const LINE_COUNTS: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 32, 64];
/// The most products that a thread adds up for one column of a tile, all of which are written out.
const MOST_PRODUCTS: usize = 256;
/// Past this many rounds, the frames that two runs both transform no longer count.
const MOST_ROUNDS: usize = 256;
/// The share of a run's time for which the device stands idle while its last groups end.
const DRAINING: f64 = 0.25;
/// Measuring tries so many tiles of each size, and so many in all.
const MEASURED_TILES: usize = 2;
const MOST_MEASURED: usize = 12;
/// Frames and places are counted in 32 bits, with room for a last run that goes past the end.
const MOST_PLACES: usize = i32::MAX as usize;

/// An [`OverlapAdd`] problem that one kernel can do, on one device.
pub(super) struct Synthesis<'a> {
    pub problem: &'a Problem,
    pub sizes: OverlapAdd,
    /// The transform of every frame of every channel, as one batch.
    pub transform: Problem,
    limits: &'a Limits,
}

/// One way to do it.
pub(super) struct Runs {
    /// The transform's one pass, which stores into the block.
    launch: Fused<TiledPass>,
    pub rounds: usize,
}

impl Runs {
    pub fn tiled(&self) -> &TiledPass {
        &self.launch.passes[0]
    }

    /// The elements from one frame of the block to the next.
    pub fn pitch(&self) -> usize {
        self.tiled().pass.store.layout.stride(0)
    }

    fn label(&self) -> String {
        format!("{} rounds:{}", self.rounds, self.tiled().tile).replace(' ', "_")
    }
}

fn refusal(problem: &Problem, why: &str) -> Error {
    Error::Unsupported(format!("no one kernel does {problem}: {why}"))
}

impl<'a> Synthesis<'a> {
    /// `None` for a problem of another kind.
    pub fn of(problem: &'a Problem, limits: &'a Limits) -> Result<Option<Self>> {
        let Some(sizes) = OverlapAdd::of(problem) else { return Ok(None) };
        check_maps(problem)?;
        let (bins, lines) = (problem.axes()[1].input.extent, problem.batch_count() * sizes.count);
        let pieces = lines + sizes.overlap() + MOST_ROUNDS * LINE_COUNTS[LINE_COUNTS.len() - 1];
        let places = (pieces - lines + sizes.count).saturating_mul(sizes.hop);
        if sizes.overlap() > MOST_OVERLAP {
            return Err(refusal(problem, "too many frames overlap"));
        } else if lines < 2 || pieces.max(places) > MOST_PLACES {
            return Err(refusal(problem, "it has one frame, or too many"));
        } else if !has_packed_input(problem) || problem.dims().any(|dim| dim.output.stride < 0) {
            return Err(refusal(problem, "its input is not packed, or its output runs backward"));
        }
        let frames = Dim::new(lines, bins as isize, sizes.frame as isize);
        let mut transform = sizes.transform(problem, [frames])?;
        if let Some(map) = problem.maps()[0] {
            // SAFETY: it is the map of the same packed input.
            unsafe { transform.set_map(0, (**map).clone()) };
        }
        Ok(Some(Self { problem, transform, sizes, limits }))
    }

    /// As [`recipe`](super::recipe).
    pub fn recipe(&self, alignment: Alignment) -> Result<Recipe> {
        self.build(&self.ranked(1)?[0], alignment)
    }

    /// As [`candidates`](super::candidates).
    pub fn candidates(&self) -> Result<Vec<(String, Recipe)>> {
        let recipe = |runs: &Runs| Ok((runs.label(), self.build(runs, Alignment::Element)?));
        self.ranked(MEASURED_TILES)?.iter().take(MOST_MEASURED).map(recipe).collect()
    }

    /// As [`labels`](super::labels).
    pub fn labels(&self) -> Result<Vec<String>> {
        Ok(self.ranked(MEASURED_TILES)?.iter().map(Runs::label).collect())
    }

    /// As [`candidate`](super::candidate).
    pub fn candidate(&self, text: &str) -> Result<Option<Recipe>> {
        let planner = planner(&self.transform, self.limits)?;
        let parse = || {
            let (rounds, tile) = text.split_once("_rounds:")?;
            let (rounds, shape) = (rounds.parse().ok()?, label::parse_tile(tile)?);
            (self.line_counts().any(|lines| lines == shape.lines)).then_some(())?;
            self.round_counts(shape.lines).contains(&rounds).then_some(())?;
            let launch = planner.with_shapes(&self.launch(&planner, shape.lines)?, &[shape])?;
            Some(Runs { launch: self.with_pitch(launch), rounds })
        };
        parse().map(|runs| self.build(&runs, Alignment::Element)).transpose()
    }

    /// The frames from the start of one run to the start of the next.
    pub fn advance(&self, lines: usize, rounds: usize) -> usize {
        lines * rounds + 1 - self.sizes.overlap()
    }

    /// The pieces of a channel, up to the last that is stored.
    fn pieces(&self) -> usize {
        self.sizes.places.end.div_ceil(self.sizes.hop)
    }

    fn groups(&self, lines: usize, rounds: usize) -> usize {
        let later = self.pieces().saturating_sub(lines * rounds);
        self.problem.batch_count() * (1 + later.div_ceil(self.advance(lines, rounds)))
    }

    fn line_counts(&self) -> impl Iterator<Item = usize> {
        let most = (MOST_PRODUCTS / self.sizes.overlap()).min(self.transform.batch_count());
        LINE_COUNTS.into_iter().filter(move |&lines| lines <= most)
    }

    /// A run must finish a piece of its own, and need not be longer than a channel.
    fn round_counts(&self, lines: usize) -> std::ops::RangeInclusive<usize> {
        let least = self.sizes.overlap().div_ceil(lines);
        least..=self.pieces().div_ceil(lines).clamp(least, MOST_ROUNDS)
    }

    /// The transform's pass, storing into a block of so many frames, which the sums follow.
    fn launch(&self, planner: &Planner, lines: usize) -> Option<Fused<Pass>> {
        let simplest = Schedule::simplest(&self.transform, planner.transform);
        let (mut passes, _) = schedule::passes(&self.transform, planner.transform, &simplest)?;
        let store = &mut passes[0].store;
        store.layout.memory = Memory::Shared;
        store.layout.coordinates.iter_mut().find(|c| c.is_outermost())?.ring = Some(lines);
        // The gains hold the scale.
        store.scaling = match self.transform.kind() {
            Kind::Inverse => LaunchScaling::Sign,
            _ => LaunchScaling::None,
        };
        let element = self.sizes.domain.parts() * self.problem.precision().bytes();
        let elements = lines * self.greatest_pitch() + self.sizes.weights_len() - self.sizes.hop;
        // The tile that follows the block may have to start on a wider boundary.
        let bytes = (elements * element).next_multiple_of(2 * self.problem.precision().bytes());
        let fusion = Fusion::OnChip { items: lines };
        (bytes <= self.limits.usable_shared_bytes()).then_some(Fused {
            fusion,
            passes,
            other_shared_bytes: bytes,
        })
    }

    fn greatest_pitch(&self) -> usize {
        self.sizes.frame + (WARP - 1).min(self.sizes.frame / 4)
    }

    /// Pads the block's frames so that a warp whose threads store to several meets each bank once.
    fn with_pitch(&self, mut launch: Fused<TiledPass>) -> Fused<TiledPass> {
        let TiledPass { pass, tile } = &mut launch.passes[0];
        let per_line = tile.stages.last().map_or(0, |last| tile.butterflies(last) / tile.lines());
        let mut pitches = self.sizes.frame..=self.greatest_pitch();
        let pitch = pitches.find(|pitch| pitch % WARP == per_line % WARP);
        let pitch = pitch.unwrap_or(self.greatest_pitch().min(self.sizes.frame | 1));
        let frames = pass.store.layout.coordinates.iter_mut().filter(|c| c.is_outermost());
        frames.for_each(|coordinate| coordinate.stride = pitch as isize);
        launch
    }

    /// The best `tiles` of each size, each with its best length of run; the fastest first.
    fn ranked(&self, tiles: usize) -> Result<Vec<Runs>> {
        let planner = planner(&self.transform, self.limits)?;
        let launches = self.line_counts().filter_map(|lines| self.launch(&planner, lines));
        let tiled = launches.flat_map(|launch| planner.with_best_tiles(&launch, tiles));
        let mut all: Vec<_> =
            tiled.map(|launch| self.best_runs(&planner, self.with_pitch(launch))).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        match all.is_empty() {
            true => Err(refusal(self.problem, "a frame does not fit on chip")),
            false => Ok(all.into_iter().map(|(_, runs)| runs).collect()),
        }
    }

    /// Long runs transform fewer frames twice, and short ones share the work out more evenly.
    /// Returns the expected cycles too.
    fn best_runs(&self, planner: &Planner, launch: Fused<TiledPass>) -> (f64, Runs) {
        let lines = launch.passes[0].tile.lines();
        let resident = (self.limits.units * launch.residency().occupancy) as f64;
        // The time of a launch, in that of one round of all the groups that the device holds.
        let waves = |rounds: usize| {
            let load = self.groups(lines, rounds) as f64 / resident;
            rounds as f64 * (load + DRAINING).max(1.0)
        };
        let rounds = self.round_counts(lines).min_by(|&a, &b| waves(a).total_cmp(&waves(b)));
        let rounds = rounds.expect("the range is never empty");
        let plain_waves = (self.transform.batch_count().div_ceil(lines) as f64 / resident).max(1.0);
        let cycles = planner.pass_cycles(&self.as_candidate(planner, &launch));
        (cycles * waves(rounds) / plain_waves, Runs { launch, rounds })
    }

    fn as_candidate(&self, planner: &Planner, launch: &Fused<TiledPass>) -> Candidate {
        let schedule = Schedule::simplest(&self.transform, planner.transform);
        Candidate::new(schedule, Workspace::default(), vec![launch.clone()])
    }

    fn build(&self, runs: &Runs, alignment: Alignment) -> Result<Recipe> {
        let (precision, limits) = (self.problem.precision(), self.limits);
        let mut tables = Tables::new(precision);
        let builder = KernelBuilder::new(precision, alignment, limits, &mut tables);
        let (program, arguments) = emit::overlap_add(builder, self, runs);
        let candidate = self.as_candidate(&planner(&self.transform, limits)?, &runs.launch);
        let args = assemble::whole_args(&self.transform, &candidate, &arguments);
        let groups = self.groups(runs.tiled().tile.lines(), runs.rounds);
        if groups > i32::MAX as usize {
            return Err(refusal(self.problem, "it needs more groups than a grid holds"));
        }
        let carve_out = runs.launch.residency().carve_out_percent(limits);
        let transform = assemble::describe(runs.tiled());
        Ok(Recipe {
            kernels: vec![Kernel::new(program, limits.dialect, carve_out)],
            tables: vec![tables.pack()?],
            launches: vec![Launch { kernel: 0, groups, args }],
            label: runs.label(),
            explanation: format!("{transform}; overlap-add, in runs of {} tiles", runs.rounds),
            ..Recipe::default()
        })
    }
}

/// Whether the bins of a frame, the frames of a channel, and the channels in some order each follow
/// one another with no gap.
fn has_packed_input(problem: &Problem) -> bool {
    let mut channels = problem.batch().to_vec();
    channels.sort_by_key(|dim| dim.input.stride);
    let mut sides = problem.axes().iter().rev().chain(&channels).map(|dim| dim.input);
    let packed = sides.try_fold(1, |span, side| {
        (side.extent == 1 || side.stride == span as isize).then_some(span * side.extent)
    });
    packed.is_some()
}
