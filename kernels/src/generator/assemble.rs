//! Turns a candidate into a recipe: its kernels, its tables, and the arguments of each launch.

use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{Error, Precision, Result};

use super::candidate::Candidate;
use super::emit::{self, Alignment, Argument, KernelBuilder, TileOrder};
use super::fusion::{Fused, Fusion};
use super::layout::{Layout, Memory};
use super::pass::Flow;
use super::pipeline::Pipeline;
use super::schedule::outer_batch;
use super::tables::Tables;
use super::tile::TiledPass;
use crate::{Arg, Kernel, Launch, Limits, Recipe, Slot};

pub(super) fn recipe(
    problem: &Problem,
    mut candidate: Candidate,
    alignment: Alignment,
    limits: &Limits,
) -> Result<Recipe> {
    let batch = outer_batch(problem).unwrap_or(1);
    let mut pipelines: Vec<_> = candidate.launches.iter().map(|l| pipeline(l, limits)).collect();
    let is_ring = match &mut pipelines[..] {
        [Some(pipeline)] => make_ring(&mut candidate, pipeline, batch, limits),
        _ => false,
    };
    let workspace_bytes = candidate.workspace.bytes();
    let chunk_len = if is_ring || workspace_bytes == 0 { batch } else { candidate.workspace.items };

    let mut recipe =
        Recipe { workspace_bytes, explanation: explain(&candidate), ..Recipe::default() };
    let mut tables = Tables::new(problem.precision());
    let mut arguments = Vec::new();
    for (position, (launch, pipeline)) in candidate.launches.iter().zip(&pipelines).enumerate() {
        let builder = KernelBuilder::new(problem.precision(), alignment, limits, &mut tables);
        let (kernel, wanted) = kernel(builder, launch, pipeline.as_ref(), position, limits);
        recipe.kernels.push(kernel);
        arguments.push(wanted);
        if matches!(launch.fusion, Fusion::Sequential | Fusion::Pipelined) {
            let bytes = emit::counter_bytes(launch.passes.len(), launch.passes[0].pass.items());
            recipe.counter_bytes = recipe.counter_bytes.max(bytes);
        }
    }
    for first in (0..batch).step_by(chunk_len) {
        let chunk = Chunk {
            problem,
            candidate: &candidate,
            first,
            len: chunk_len.min(batch - first),
            batch,
        };
        for (kernel, launch) in candidate.launches.iter().enumerate() {
            let groups = chunk.groups(launch, pipelines[kernel].as_ref())?;
            let args = arguments[kernel].iter().map(|argument| chunk.arg(argument)).collect();
            recipe.launches.push(Launch { kernel, groups, args });
        }
    }
    recipe.tables.push(tables.pack()?);
    Ok(recipe)
}

/// The arguments of a launch that takes the whole problem.
pub(super) fn whole_args(problem: &Problem, candidate: &Candidate, of: &[Argument]) -> Vec<Arg> {
    let whole = Chunk { problem, candidate, first: 0, len: 1, batch: 1 };
    of.iter().map(|argument| whole.arg(argument)).collect()
}

/// The tickets that a tile should lie behind those that it waits for: as many as run at once, so
/// that they have about ended when it starts.
fn gap(launch: &Fused<TiledPass>, limits: &Limits) -> usize {
    limits.units * launch.residency().occupancy
}

fn pipeline(launch: &Fused<TiledPass>, limits: &Limits) -> Option<Pipeline> {
    let tiles: Vec<_> = launch.passes.iter().map(TiledPass::tiles_per_item).collect();
    (launch.fusion == Fusion::Pipelined).then(|| Pipeline::new(&tiles, gap(launch, limits)))
}

/// Makes the workspace of a candidate with one launch a ring, which stays in the cache and needs
/// no chunks, if its items are those of the outer batch and it has room for enough of them.
fn make_ring(
    candidate: &mut Candidate,
    pipeline: &mut Pipeline,
    batch: usize,
    limits: &Limits,
) -> bool {
    let launch = &mut candidate.launches[0];
    let slots = pipeline.ring_slots(gap(launch, limits)).min(candidate.workspace.items);
    let first = &launch.passes[0].pass;
    let is_by_batch = first.items() == batch && first.split_loops().1 == [0];
    let is_worthwhile = candidate.workspace.bytes() > 0 && slots < batch;
    if !(is_by_batch && is_worthwhile && slots >= pipeline.ring_slots(0)) {
        return false;
    }
    let transfers = launch.passes.iter_mut().flat_map(|t| [&mut t.pass.load, &mut t.pass.store]);
    for layout in transfers.map(|transfer| &mut transfer.layout) {
        if matches!(layout.memory, Memory::Workspace { .. }) {
            let outermost = layout.coordinates.iter_mut().filter(|c| c.is_outermost());
            outermost.for_each(|coordinate| coordinate.ring = Some(slots));
        }
    }
    (pipeline.ring, candidate.workspace.items) = (Some(slots), slots);
    true
}

/// The kernel of the launch at `position`, and what must be passed to it.
fn kernel(
    builder: KernelBuilder,
    launch: &Fused<TiledPass>,
    pipeline: Option<&Pipeline>,
    position: usize,
    limits: &Limits,
) -> (Kernel, Vec<Argument>) {
    let passes = &launch.passes[..];
    let order = if position.is_multiple_of(2) { TileOrder::Rising } else { TileOrder::Falling };
    let (program, arguments) = match (launch.fusion, pipeline) {
        (_, Some(pipeline)) => emit::pipelined(builder, passes, pipeline),
        (Fusion::Sequential, _) => emit::sequential(builder, passes),
        (Fusion::OnChip { .. }, _) => emit::on_chip(
            builder,
            passes,
            launch.other_shared_bytes / passes[0].pass.precision.bytes(),
        ),
        _ => emit::single(builder, &passes[0], order),
    };
    (Kernel::new(program, limits.dialect, launch.residency().carve_out_percent(limits)), arguments)
}

/// The items of the outer batch that one round of the launches takes.
struct Chunk<'a> {
    problem: &'a Problem,
    candidate: &'a Candidate,
    first: usize,
    len: usize,
    batch: usize,
}

impl Chunk<'_> {
    /// The chunk's part of the problem's lines or items.
    fn share(&self, count: usize) -> usize {
        count / self.batch * self.len
    }

    fn groups(&self, launch: &Fused<TiledPass>, pipeline: Option<&Pipeline>) -> Result<usize> {
        let TiledPass { pass, tile } = &launch.passes[0];
        let groups = match (launch.fusion, pipeline) {
            (_, Some(pipeline)) => pipeline.tickets(self.share(pass.items())),
            (Fusion::Sequential, _) => launch.passes.iter().map(TiledPass::tiles_per_item).sum(),
            _ => self.share(pass.lines()).div_ceil(tile.lines()) * tile.cluster,
        };
        if groups > i32::MAX as usize {
            let why = format!("{} needs {groups} groups, more than a grid holds", self.problem);
            return Err(Error::Unsupported(why));
        }
        Ok(groups)
    }

    fn arg(&self, argument: &Argument) -> Arg {
        let real = |value: f64| match self.problem.precision() {
            Precision::Single => Arg::Float(value as f32),
            _ => Arg::Double(value),
        };
        match argument {
            Argument::Array(layout) => self.pointer(layout, |slot| slot),
            Argument::ImaginaryParts(layout) => self.pointer(layout, |slot| match slot {
                Slot::Input => Slot::InputImag,
                _ => Slot::OutputImag,
            }),
            Argument::Tables => Arg::Pointer { slot: Slot::Table(0), offset: 0 },
            Argument::Counters => Arg::Pointer { slot: Slot::Counters, offset: 0 },
            Argument::Count(count) => Arg::Long(self.share(*count) as i64),
            Argument::Sign => real(if self.problem.kind() == Kind::Inverse { -1.0 } else { 1.0 }),
            Argument::FirstItem => Arg::Long(self.first as i64),
            Argument::Number(value) => real(*value),
            Argument::Scale => real(self.problem.scale()),
        }
    }

    /// Where the chunk's first item lies in an array, or in the `part` of it that is another operand.
    fn pointer(&self, layout: &Layout, part: impl Fn(Slot) -> Slot) -> Arg {
        match layout.memory {
            Memory::Operand(slot) => {
                let outermost = layout.coordinates.iter().find(|c| c.is_outermost());
                let element_bytes = layout.access_bytes(self.problem.precision());
                let stride = outermost.map_or(0, |coordinate| coordinate.stride);
                Arg::Pointer {
                    slot: part(slot),
                    offset: stride * (self.first * element_bytes) as isize,
                }
            }
            Memory::Workspace { half } => {
                let offset = self.candidate.workspace.offset(half) as isize;
                Arg::Pointer { slot: Slot::Workspace, offset }
            }
            Memory::Shared | Memory::Table(_) => unreachable!("these arrays are no parameters"),
        }
    }
}

/// A line for each pass, which for a fused one says how it follows the one before.
fn explain(candidate: &Candidate) -> String {
    let mut lines = Vec::new();
    for launch in &candidate.launches {
        let joint = match launch.fusion {
            Fusion::None | Fusion::Sequential => "then, in one launch, ",
            Fusion::Pipelined => "then, in one launch and item by item, ",
            Fusion::OnChip { .. } => "then, in the same group, ",
        };
        for (position, tiled) in launch.passes.iter().enumerate() {
            lines.push(format!("{}{}", if position > 0 { joint } else { "" }, describe(tiled)));
        }
    }
    lines.join("\n")
}

pub(super) fn describe(TiledPass { pass, tile }: &TiledPass) -> String {
    let lens: Vec<_> = pass.axes.iter().map(|&dim| pass.lens[dim].to_string()).collect();
    let what = match pass.flow {
        _ if pass.load.chirp.is_some() || pass.store.chirp.is_some() => "Bluestein",
        Flow::Convolve if tile.prime() > 1 => "convolution by Rader",
        _ if tile.prime() > 1 => "Rader",
        Flow::Convolve => "convolution",
        _ if pass.is_real() => "real transform",
        _ => "transform",
    };
    let shared = tile.shared_bytes().div_ceil(1024);
    format!("{what} of {}: radices {tile}, {shared} KiB on chip", lens.join("×"))
}
