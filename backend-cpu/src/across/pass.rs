//! Puts a pass together: its program, its load and store, and what each fetches early.

use crossfft_core::Result;
use crossfft_core::problem::Kind;
use crossfft_cpu_simd::CACHE_LINE;
use crossfft_cpu_simd::across::stage::Site;
use crossfft_cpu_simd::across::transfer::{Access, FourStepTwiddles};

use super::program::{
    BlockStage, Builder, LineProgram, Operation, Prefetch, Term, in_order, links, numbers,
};
use super::task::BlockTask;
use super::transfer::Transfer;
use super::{complex, real, trig};
use crate::caches::l2_bytes;
use crate::memory::check_available;
use crate::node::Node;
use crate::pass::{Pass, Transform};
use crate::recipe::algorithm::Across;
use crate::recipe::blocks::accesses;
use crate::tables::maker::Tables;
use crate::tables::matrix::Matrix;

/// The most that the lists of a program take while it is built, for each point of its transform.
const LIST_BYTES_PER_POINT: u128 = 256;

/// How many elements ahead a strided line is fetched, where it is moved element by element.
const PREFETCH_ELEMENTS: isize = 8;

/// The fewest vectors in a row for which one more is a small price.
const LEAST_ALIGNED_VECTORS: usize = 16;

/// With `twiddles`, the pass stores whole packed rows multiplied by them.
pub(crate) fn build(
    tables: &mut Tables,
    mut pass: Pass,
    recipe: &Across,
    twiddles: Option<FourStepTwiddles>,
) -> Result<Node> {
    // The lists cannot fail to grow.
    check_available(LIST_BYTES_PER_POINT * pass.transform.complex_len() as u128)?;
    let lane_loop = pass.loops.len() - 1 - recipe.lane_loop;
    pass.loops[lane_loop..].rotate_left(1);

    let mut builder = Builder::new(tables, recipe);
    let (kernels, lanes) = (builder.kernels, *pass.inner());
    let [load_access, store_access] = accesses(kernels, &pass, lanes);
    let mut load = Transfer::new(pass.from, load_access, lanes.from);
    let mut store = Transfer::new(pass.to, store_access, lanes.to);
    let operations = operations(&mut builder, &pass, &mut load, &mut store)?;

    let whole_vectors = (lanes.count / kernels.lanes).max(1);
    let mut task = BlockTask {
        kernels,
        pass,
        load,
        operations,
        store,
        twiddles,
        cells: builder.cells,
        block_lines: recipe.vectors * kernels.lanes,
        blocks_in_row: whole_vectors.div_ceil(recipe.vectors),
        aligns_blocks: false,
    };
    fuse_transfers(&mut task);
    plan_prefetches(&mut task);
    task.aligns_blocks = gains_from_alignment(&task);
    let threads = task.pass.threads;
    Ok(Node::task(task, threads))
}

/// All that happens between the load and the store, both of which it plans.
fn operations(
    builder: &mut Builder,
    pass: &Pass,
    load: &mut Transfer,
    store: &mut Transfer,
) -> Result<Vec<Operation>> {
    let program = line_program(builder, &pass.transform)?;
    let mut operations = load.plan_load(builder, program.inputs)?;
    if pass.factor.is_some() && !pass.transform.is_convolution() {
        operations.splice(..0, load.window());
    }
    operations.extend(program.operations);
    operations.extend(store.plan_store(builder, &program.outputs)?);
    operations.retain(|operation| !matches!(operation, Operation::Zero(cells) if cells.is_empty()));
    Ok(operations)
}

fn line_program(builder: &mut Builder, transform: &Transform) -> Result<LineProgram> {
    let Transform { kind, len: n, scale, .. } = *transform;
    let filter = |from, to| Operation::ApplyFactor {
        links: links(from, to),
        first: 0,
        step: 1,
        second_weight: None,
    };
    Ok(match kind {
        Kind::Dct(_) | Kind::Dst(_) if n == 1 => {
            // Any detour through complex numbers would turn an infinity into NaN.
            let (cell, weight) = (builder.reserve(1), Matrix::new(transform).entry(0, 0));
            let (inputs, output) = (vec![(cell, [Term::of(0), Term::ZERO])], Term::parts(cell)[0]);
            LineProgram { inputs, operations: Vec::new(), outputs: vec![output.times(weight)] }
        }
        Kind::Dct(kind) => trig::cosine(builder, kind, transform)?,
        Kind::Dst(kind) => trig::sine(builder, kind, transform)?,
        Kind::RealForward => {
            let real::Forward { inputs, operations, bins } = real::forward(builder, n, scale)?;
            LineProgram { inputs, operations, outputs: numbers(&bins) }
        }
        Kind::RealInverse => {
            let real::Inverse { bins, operations, outputs } = real::inverse(builder, n, scale)?;
            LineProgram { inputs: in_order(&bins), operations, outputs }
        }
        Kind::RealConvolve => {
            let (mut there, back) =
                (real::forward(builder, n, 1.0)?, real::inverse(builder, n, scale)?);
            there.operations.push(filter(&there.bins, &back.bins));
            there.operations.extend(back.operations);
            LineProgram {
                inputs: there.inputs,
                operations: there.operations,
                outputs: back.outputs,
            }
        }
        Kind::Convolve => {
            let mut there = complex::program(builder, n, false, 1.0)?;
            let back = complex::program(builder, n, true, scale)?;
            there.operations.push(filter(&there.outputs, &back.inputs));
            there.operations.extend(back.operations);
            let (inputs, outputs) = (in_order(&there.inputs), numbers(&back.outputs));
            LineProgram { inputs, operations: there.operations, outputs }
        }
        _ => {
            let only = complex::program(builder, n, kind == Kind::Inverse, scale)?;
            let (inputs, outputs) = (in_order(&only.inputs), numbers(&only.outputs));
            LineProgram { inputs, operations: only.operations, outputs }
        }
    })
}

/// Lets the first stage read whole columns where they lie, and the last write them.
fn fuse_transfers(task: &mut BlockTask) {
    let BlockTask { pass, load, operations, store, .. } = task;
    if !matches!(pass.transform.kind, Kind::Forward | Kind::Inverse | Kind::Convolve) {
        return;
    }
    let is_lone = operations.len() == 1;
    if let Some(stage) = fusable(load, operations.first_mut()) {
        for ((site, &cell), element) in stage.sites.iter_mut().zip(&load.cells).zip(0..) {
            *site = Site { from: element, to: cell, twiddles: 0 };
        }
        stage.reads_input = true;
        load.cells.clear();
    }
    // A lone stage in place would read the lines that its last vector repeats after writing them.
    let rereads = is_lone && pass.aliased && !pass.inner().count.is_multiple_of(task.kernels.lanes);
    if !rereads
        && task.twiddles.is_none()
        && let Some(stage) = fusable(store, operations.last_mut())
    {
        stage.sites.iter_mut().zip(0..).for_each(|(site, element)| site.to = element);
        stage.writes_output = true;
        store.cells.clear();
        if is_lone && stage.reads_input {
            task.cells = 0;
        }
    }
}

/// The operation, if it is a stage that covers just the whole columns that `transfer` moves.
fn fusable<'a>(
    transfer: &Transfer,
    operation: Option<&'a mut Operation>,
) -> Option<&'a mut BlockStage> {
    let Some(Operation::Stage(stage)) = operation else { return None };
    let (layout, points) = (transfer.layout, stage.sites.len() * stage.radix);
    (transfer.access == Access::Columns && layout.is_whole() && layout.extent == points)
        .then_some(stage)
}

/// The caller's array seldom starts on a cache line. Where all the elements of a column lie alike in
/// theirs, moving the borders of the blocks keeps each cache line to one block and each vector whole,
/// at the price of one more vector in a row.
fn gains_from_alignment(task: &BlockTask) -> bool {
    let BlockTask { kernels, pass, store, .. } = task;
    let lies_alike =
        store.access == Access::Columns && store.layout.stride % CACHE_LINE as isize == 0;
    let is_wide =
        task.blocks_in_row > 1 && pass.inner().count >= LEAST_ALIGNED_VECTORS * kernels.lanes;
    let first_block_fills_a_vector =
        task.block_lines >= kernels.lanes + CACHE_LINE / kernels.element();
    // The last vector of a short block repeats lines, which a lone stage may have written already.
    let is_lone = task.operations.len() == 1;
    // A four-step twiddle is rounded by its place in a vector, and no result may depend on an address.
    let is_twiddled = task.twiddles.is_some();
    lies_alike && is_wide && first_block_fills_a_vector && !is_lone && !is_twiddled
}

/// Strided lines are fetched a little before they are moved. Packed rows are one stream of memory,
/// which a stage can fetch evenly while it computes.
fn plan_prefetches(task: &mut BlockTask) {
    let is_far = task.pass.lines() * task.pass.transform.len * task.kernels.element() > l2_bytes();
    let mut streams = Vec::new();
    // The output is needed first.
    for (transfer, stream) in
        [(&mut task.store, Prefetch::Output), (&mut task.load, Prefetch::Input)]
    {
        let Transfer { layout, access, distance, .. } = *transfer;
        let line_bytes = (layout.extent as isize).saturating_mul(layout.stride);
        if access == Access::Rows && (0..line_bytes.saturating_mul(2)).contains(&distance) {
            streams.push(stream);
        } else if access != Access::Rows && is_far {
            // A stage that does the moving has all the points of a butterfly on their way at once.
            let elements = if transfer.cells.is_empty() { 1 } else { PREFETCH_ELEMENTS };
            transfer.prefetch_offset = layout.stride.wrapping_mul(elements);
        }
    }
    let stages = task.operations.iter_mut().filter_map(|operation| match operation {
        Operation::Stage(stage) => Some(stage),
        _ => None,
    });
    stages.zip(streams).for_each(|(stage, stream)| stage.stream = stream);
}
