//! Host data in tiles. Several threads take tiles in turn, each with a queue, a plan and memory of
//! its own, so that one's upload overlaps another's transform and a third's download with no events.

use super::progress::{Callback, Meter};
use super::slabs::{self, Store};
use super::tiling::{Job, Tiling};
use super::transfer::{self, Bounce, Direction, Host, LARGE_BYTES, Transfer, WINDOW_BYTES};
use crate::array::{Array, Part, Place};
use crate::backend::{Operands, PlanOptions, RawView};
use crate::memory::{Growing, zeroed_vec};
use crate::problem::Problem;
use crate::program::{Arguments, Layout, Program, Signature};
use crate::{FftBackend, Result};

/// A window each way.
const TILE_BYTES: usize = 2 * WINDOW_BYTES;
/// The host copies shorter runs at a fraction of its speed.
const RUN_BYTES: usize = 1024;

/// A queue beside the plan's own, and the memory for its tile and workspace.
pub(super) struct Lane<B: FftBackend> {
    device: B,
    pub(super) memory: Growing<B>,
}

/// One trip of the data through the device, a tile at a time.
struct TiledPass<B: FftBackend> {
    tiling: Tiling,
    stores: [Store; 2],
    /// The plan for a tile on the plan's own queue, and its clone for each lane.
    original: Program<B>,
    programs: Vec<Program<B>>,
}

/// How one problem is streamed.
pub(super) struct Stream<B: FftBackend> {
    passes: Vec<TiledPass<B>>,
    lanes: usize,
    lane_bytes: usize,
}

type Outline = Vec<(Tiling, [Store; 2])>;

impl<B: FftBackend> Stream<B> {
    /// For a problem that would fit whole: a stream, if its batch makes enough good tiles.
    pub(super) fn for_speed(
        device: &B,
        problem: &Problem,
        options: &PlanOptions,
        budget: usize,
    ) -> Result<Option<Self>> {
        let tiling = Job::of(problem).tiling(problem, TILE_BYTES)?;
        if tiling.count() < 4 || !tiling.has_long_runs(RUN_BYTES) {
            return Ok(None);
        }
        Self::plan(device, vec![(tiling, [Store::Input, Store::Output])], options, budget)
    }

    /// A stream that keeps within `budget`, if there is one.
    pub(super) fn within(
        device: &B,
        problem: &Problem,
        options: &PlanOptions,
        budget: usize,
    ) -> Result<Option<Self>> {
        let most =
            budget.min(usize::try_from(device.info().max_allocation_bytes).unwrap_or(budget));
        let mut tried = Vec::new();
        // A tile's workspace is known only once it is planned, so ever less is left for its data.
        // The last resort is for an item that is more than half the budget and needs no workspace.
        for limit in [2, 4, 8, 16, 1].map(|share| most / share) {
            let Some(passes) = slabs::passes(problem, limit) else { continue };
            let tile = |(job, stores): (Job, _)| {
                let usual = job.clone().tiling(problem, TILE_BYTES.min(limit / 4))?;
                let is_good = usual.has_long_runs(RUN_BYTES);
                Ok((
                    if is_good {
                        usual
                    } else {
                        job.tiling(problem, (limit / 4).min(8 * TILE_BYTES))?
                    },
                    stores,
                ))
            };
            let outline: Outline = passes.into_iter().map(tile).collect::<Result<_>>()?;
            if !tried.contains(&outline) {
                tried.push(outline.clone());
                if let Some(stream) = Self::plan(device, outline, options, budget)? {
                    return Ok(Some(stream));
                }
            }
        }
        Ok(None)
    }

    fn plan(
        device: &B,
        outline: Outline,
        options: &PlanOptions,
        budget: usize,
    ) -> Result<Option<Self>> {
        let (mut passes, mut lane_bytes, mut tiles) = (Vec::new(), 1, 1);
        for (tiling, stores) in outline {
            let original = Program::new(device, &tiling.problem, options)?;
            lane_bytes = lane_bytes.max(tiling.bytes.saturating_add(original.info.workspace_bytes));
            tiles = tiles.max(tiling.count());
            passes.push(TiledPass { tiling, stores, original, programs: Vec::new() });
        }
        // Other queues will read the tables that this one has been given.
        device.synchronize()?;
        let lanes = transfer::threads().min(tiles).min(budget / lane_bytes);
        let fits = lanes > 0 && lane_bytes as u64 <= device.info().max_allocation_bytes;
        Ok(fits.then_some(Self { passes, lanes, lane_bytes }))
    }

    pub(super) fn table_bytes(&self) -> usize {
        self.passes.iter().map(|pass| pass.original.info.table_bytes).sum()
    }

    /// One line for each pass.
    pub(super) fn explain(&self) -> impl Iterator<Item = String> {
        self.passes.iter().map(|TiledPass { tiling, .. }| {
            format!("{} tiles of {} on {} queues", tiling.count(), tiling.problem, self.lanes)
        })
    }

    /// Gets every queue, plan and allocation, so that none can fail once output has been written.
    pub(super) fn prepare(
        &mut self,
        device: &B,
        lanes: &mut Vec<Lane<B>>,
        budget: usize,
    ) -> Result<()> {
        while lanes.len() < self.lanes {
            lanes.push(Lane { device: device.fork()?, memory: Growing::default() });
        }
        let needed = |index| if index < self.lanes { self.lane_bytes } else { 0 };
        let held =
            lanes.iter().enumerate().map(|(index, lane)| lane.memory.bytes().max(needed(index)));
        if held.sum::<usize>() > budget {
            lanes.iter_mut().for_each(|lane| lane.memory = Growing::default());
        }
        for (index, Lane { device, memory }) in lanes[..self.lanes].iter_mut().enumerate() {
            memory.reserve(device, self.lane_bytes)?;
            for pass in self.passes.iter_mut().filter(|pass| pass.programs.len() == index) {
                pass.programs.push(pass.original.try_clone(device)?);
            }
        }
        Ok(())
    }

    /// # Safety
    /// The arguments have passed the check of `signature`, which is that of this stream's problem,
    /// and their input and output are on the host. The lanes have been prepared.
    pub(super) unsafe fn run(
        &mut self,
        signature: &Signature,
        call: &Arguments<'_, B>,
        lanes: &mut [Lane<B>],
        bounces: &mut Vec<Bounce>,
        callback: Option<&Callback>,
    ) -> Result<()> {
        let mut fetched = Vec::new();
        let factor = match call.factor.as_ref().zip(signature.factor.as_ref()) {
            // SAFETY: the check showed that the factor covers its layout.
            Some((array, layout)) => vec![unsafe { on_host(&array.first, layout, &mut fetched) }?],
            None => Vec::new(),
        };
        let numbers = match self.passes[0].stores[1] {
            Store::Temporary(len) => {
                len * self.passes[0].tiling.problem.kind().output_domain().parts()
            }
            _ => 0,
        };
        let mut temporary: Vec<u8> = zeroed_vec(numbers * signature.precision.bytes())?;
        let temporary = Host(temporary.as_mut_ptr());
        let planes = |store| match (store, &signature.input) {
            (Store::Input, Some(layout)) => origins(call.source(), layout),
            (Store::Temporary(_), _) => vec![temporary],
            _ => origins(&call.output, &signature.output),
        };

        let work = |pass: &TiledPass<B>| pass.tiling.count() * pass.tiling.bytes;
        let total = self.passes.iter().map(work).sum();
        let (meter, lane_bytes) = (Meter::new(callback, total), self.lane_bytes);
        bounces.resize_with(bounces.len().max(self.lanes), Bounce::default);
        for TiledPass { tiling, stores, programs, .. } in &mut self.passes {
            let hosts = [planes(stores[0]), planes(stores[1]), factor.clone()];
            let tiles = Tiles { tiling, hosts, large: total >= LARGE_BYTES };
            let mut workers = Vec::new();
            for ((lane, program), bounce) in lanes.iter_mut().zip(programs).zip(&mut *bounces) {
                let (device, memory) =
                    (&lane.device, lane.memory.reserve(&lane.device, lane_bytes)?);
                workers.push(Worker { device, memory, program, bounce, has_factor: false });
            }
            transfer::share(&mut workers, tiles.tiling.count(), &|worker, tile| {
                // SAFETY: the call borrows the host's arrays, and tiles share no item.
                unsafe { worker.run(&tiles, tile) }?;
                meter.advance(tiles.tiling.bytes);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// The tiles of one pass of one call.
struct Tiles<'a> {
    tiling: &'a Tiling,
    /// The origin of each plane of the input, the output and the factor.
    hosts: [Vec<Host>; 3],
    large: bool,
}

struct Worker<'a, B: FftBackend> {
    device: &'a B,
    memory: &'a B::Memory,
    program: &'a mut Program<B>,
    bounce: &'a mut Bounce,
    has_factor: bool,
}

impl<B: FftBackend> Worker<'_, B> {
    /// # Safety
    /// The hosts cover the tile's elements, which nothing else uses, and the memory has room for
    /// a tile and the program's workspace.
    unsafe fn run(&mut self, tiles: &Tiles<'_>, tile: usize) -> Result<()> {
        let (Tiles { tiling, hosts, large }, Self { device, memory, .. }) = (tiles, &*self);
        let (device, memory) = (*device, *memory);
        let view = |origin: &usize| RawView::new(memory, *origin);
        let mut copy = |operand: usize, direction| {
            let origins = &tiling.operands[operand].origins;
            for (&host, view) in hosts[operand].iter().zip(origins.iter().map(view)) {
                let runs = &tiling.runs(operand, tile);
                let transfer = Transfer { direction, host, view, runs, large: *large };
                for window in 0..transfer.windows() {
                    // SAFETY: the caller's promise.
                    unsafe { transfer.copy(device, self.bounce, window) }?;
                }
            }
            Ok(())
        };
        copy(0, Direction::Up)?;
        if !self.has_factor {
            copy(2, Direction::Up)?;
            self.has_factor = tiling.shares_factor();
        }
        let [input, output, factor] = tiling.operands.each_ref().map(|operand| &operand.origins);
        let operands = Operands {
            input_imag: input.get(1).map(view),
            output_imag: output.get(1).map(view),
            factor: factor.first().map(view),
            workspace: (self.program.info.workspace_bytes > 0).then(|| view(&tiling.bytes)),
            ..Operands::new(view(&input[0]), view(&output[0]))
        };
        // SAFETY: the tiling laid these operands out, apart, for the program's problem.
        unsafe { self.program.run_in(device, &operands) }?;
        copy(1, Direction::Down)
    }
}

/// The origin of each of an array's planes that is on the host.
fn origins<B: FftBackend>(array: &Array<'_, B>, layout: &Layout) -> Vec<Host> {
    let origin = |part: &Part<'_, B>| match part.place {
        Place::Host(start, _) => Some(Host(start.as_ptr().wrapping_add(layout.origin))),
        Place::Device(..) => None,
    };
    std::iter::once(&array.first).chain(&array.imag).filter_map(origin).collect()
}

/// The origin of a part, or of its copy in `keep` if it is on a queue that the lanes cannot read.
///
/// # Safety
/// The part covers the layout.
unsafe fn on_host<B: FftBackend>(
    part: &Part<'_, B>,
    layout: &Layout,
    keep: &mut Vec<u8>,
) -> Result<Host> {
    let start = match part.place {
        Place::Host(start, _) => start.as_ptr(),
        Place::Device(device, start) => {
            *keep = zeroed_vec(layout.bytes)?;
            // SAFETY: the caller's promise.
            unsafe { device.download(start, keep) }?;
            keep.as_mut_ptr()
        }
    };
    Ok(Host(start.wrapping_add(layout.origin)))
}
