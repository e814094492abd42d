//! The inverse STFT in one trip through memory: a block of frames is transformed into scratch
//! memory, and is added up while it is in the cache.
//!
//! The frames go by in order. With `s` the sums that the frames before have left, frame `f` finishes
//! the piece `s[j] + w[j]·f[j]` for `j < hop`, and leaves the rest of those sums for the next. A
//! thread that starts within a channel first runs the frames that reach into its own part, so the
//! result does not depend on who does what.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::{mem, slice};

use crossfft_core::backend::{Operands, PlanOptions, RawView};
use crossfft_core::problem::{Dim, Domain, OverlapAdd, Problem};
use crossfft_core::{Precision, Real, Result};

use crate::build::Built;
use crate::caches::{l1_bytes, odd_lines, whole_lines};
use crate::memory::CpuMemory;
use crate::node::{Node, Task};
use crate::operands::{Arrays, Slot};
use crate::plan::CpuPlan;
use crate::recipe::parallelism;
use crate::threads::{Team, Threads};
use crate::vectorised::vectorised;
use crate::{InstructionSet, planner};

/// A block has at least the frames that fill the widest vector, one to a lane, while those take no
/// more than `MOST_BLOCK_BYTES`.
const LEAST_BLOCK_FRAMES: usize = 16;
const MOST_BLOCK_BYTES: usize = 128 << 10;
/// A unit of work has this many blocks for each that a thread may have to run before it.
const BLOCKS_PER_REPEATED: usize = 8;
/// A sum of more frames than this is compensated, as their roundings may all lean one way.
const MOST_PLAIN_TERMS: usize = 16;

pub(crate) fn plan(
    problem: &Problem,
    sizes: OverlapAdd,
    options: &PlanOptions,
    set: InstructionSet,
    threads: &Arc<Threads>,
) -> Result<CpuPlan> {
    let element = problem.precision().bytes() * sizes.domain.parts();
    let row_bytes = whole_lines(sizes.frame * element);
    let least = LEAST_BLOCK_FRAMES.min(MOST_BLOCK_BYTES / row_bytes).max(1);
    let block = (l1_bytes() / 2 / row_bytes / least * least).max(least).min(sizes.count);
    let alone = Arc::new(Threads::new(1));
    let transform = |count: usize| {
        let frames = Dim::new(count, problem.axes()[0].input.stride, sizes.frame as isize);
        planner::plan(&sizes.transform(problem, [frames])?, options, set, &alone)
    };
    let rest = sizes.count % block;
    let transforms = (transform(block)?, (rest > 0).then(|| transform(rest)).transpose()?);

    let info = transforms.0.info().clone();
    let table_bytes = info.table_bytes + transforms.1.as_ref().map_or(0, |t| t.info().table_bytes);
    let work = (problem.batch_count() * sizes.count)
        .saturating_mul(row_bytes.saturating_mul(parallelism::sweeps(sizes.frame)));
    let (workers, domain) = (parallelism::worth(threads.count(), work), sizes.domain);
    let synthesis = Synthesis { problem: problem.clone(), sizes, set, block, transforms };
    let root = match (problem.precision(), domain) {
        (Precision::Single, Domain::Real) => synthesis.node::<f32, 1>(workers),
        (Precision::Single, Domain::Complex) => synthesis.node::<f32, 2>(workers),
        (_, Domain::Real) => synthesis.node::<f64, 1>(workers),
        (_, Domain::Complex) => synthesis.node::<f64, 2>(workers),
    };
    let root = root.named(format!("overlap-add of {block} frames at a time"));
    let built = Built { root, bare_line: None, table_bytes };
    CpuPlan::new(problem, built, info.engine, threads, &info.explanation)
}

struct Synthesis {
    problem: Problem,
    sizes: OverlapAdd,
    set: InstructionSet,
    /// The frames that are transformed at once.
    block: usize,
    /// The transform of a block, and that of a channel's last if it is shorter.
    transforms: (CpuPlan, Option<CpuPlan>),
}

impl Synthesis {
    fn node<T: Real, const PARTS: usize>(self, workers: usize) -> Node {
        Node::task(Typed::<T, PARTS>(self, PhantomData), workers)
    }

    /// The pieces of a channel, up to the last that is stored.
    fn pieces(&self) -> usize {
        self.sizes.places.end.div_ceil(self.sizes.hop)
    }

    /// The frames before its first piece that a run starts with: whole blocks.
    fn lead(&self) -> usize {
        (self.sizes.overlap() - 1).next_multiple_of(self.block)
    }

    fn unit_pieces(&self) -> usize {
        BLOCKS_PER_REPEATED * self.lead().max(self.block)
    }

    fn units_per_channel(&self) -> usize {
        self.pieces().div_ceil(self.unit_pieces())
    }

    /// The offsets of a channel in the input and in the output, in elements.
    fn offsets(&self, mut channel: usize) -> [isize; 2] {
        self.problem.batch().iter().rev().fold([0, 0], |[from, to], dim| {
            let index = (channel % dim.len) as isize;
            channel /= dim.len;
            [from + index * dim.input.stride, to + index * dim.output.stride]
        })
    }

    /// Transforms the block that starts with frame `first`.
    ///
    /// # Safety
    /// `spectra` is the start of a channel that has this frame. `frames` has room for a block, and
    /// `workspace` for either transform's.
    unsafe fn transform(&self, first: usize, [spectra, frames, workspace]: [*mut u8; 3]) {
        let is_short = self.sizes.count - first < self.block;
        let plan = self.transforms.1.as_ref().filter(|_| is_short).unwrap_or(&self.transforms.0);
        let distance =
            self.problem.axes()[0].input.stride * 2 * self.problem.precision().bytes() as isize;
        let [input, output, workspace] =
            [spectra.wrapping_offset(first as isize * distance), frames, workspace]
                .map(|start| CpuMemory::borrowed(NonNull::new(start).expect("it is an array's")));
        let mut operands = Operands::new(RawView::new(&input, 0), RawView::new(&output, 0));
        operands.workspace = Some(RawView::new(&workspace, 0));
        // SAFETY: the caller's promise.
        unsafe { plan.run(&operands) };
    }
}

/// The task, for elements of so many real numbers.
struct Typed<T, const PARTS: usize>(Synthesis, PhantomData<T>);

/// Running sums for the places from the start of a frame on.
struct Sums<'a, E> {
    values: &'a mut [E],
    /// What each holds too much, if they are compensated.
    excesses: &'a mut [E],
}

impl<T: Real, const PARTS: usize> Typed<T, PARTS> {
    /// The sums that there is room for: those of a frame, and a piece of zeros that follows them.
    fn sums_len(&self) -> usize {
        self.0.sizes.frame + self.0.sizes.hop
    }

    /// The sizes of the parts of a thread's scratch memory: a block of frames; the values and the
    /// excesses of two sets of sums; and the transforms' workspace.
    fn scratch_parts(&self) -> [usize; 6] {
        let Synthesis { sizes, block, transforms, .. } = &self.0;
        let values = odd_lines(self.sums_len() * size_of::<[T; PARTS]>());
        let excesses = if sizes.overlap() > MOST_PLAIN_TERMS { values } else { 0 };
        let plans = transforms.1.iter().chain([&transforms.0]);
        let workspace = plans.map(|plan| plan.info().workspace_bytes).max().unwrap_or(0);
        let frames = odd_lines(block * sizes.frame * size_of::<[T; PARTS]>());
        [frames, values, excesses, values, excesses, workspace]
    }

    /// Writes some pieces of one channel. The first is at the start of a block.
    ///
    /// # Safety
    /// As for [`Task::run`].
    unsafe fn run_pieces(
        &self,
        arrays: &Arrays,
        channel: usize,
        pieces: Range<usize>,
        scratch: *mut u8,
    ) {
        let Synthesis { ref sizes, set, block, .. } = self.0;
        let &OverlapAdd { frame, hop, count, .. } = sizes;
        let mut end = scratch;
        let [frames, a, b, c, d, workspace] = self.scratch_parts().map(|bytes| {
            let start = end;
            end = end.wrapping_add(bytes);
            (start, bytes)
        });
        let [mut before, mut after] = [[a, b], [c, d]].map(|parts| {
            // SAFETY: these parts of the scratch memory are apart, and zero bits are numbers.
            let [values, excesses] = parts.map(|(start, bytes)| unsafe {
                start.write_bytes(0, bytes);
                slice::from_raw_parts_mut(start.cast(), bytes / size_of::<[T; PARTS]>())
            });
            Sums { values, excesses }
        });
        let factor = arrays.places[Slot::Factor].re.cast::<T>();
        // SAFETY: the factor has the weights and then the gains.
        let factor =
            unsafe { slice::from_raw_parts(factor, sizes.weights_len() + sizes.gains_len()) };
        let (weights, gains) = factor.split_at(sizes.weights_len());
        let [from, to] = self.0.offsets(channel);
        let spectra =
            arrays.places[Slot::Input].re.wrapping_offset(from * 2 * size_of::<T>() as isize);
        let signal = arrays.places[Slot::Output].re.cast::<[T; PARTS]>().wrapping_offset(to);

        for first in (pieces.start.saturating_sub(self.0.lead())..pieces.end).step_by(block) {
            let present = block.min(count.saturating_sub(first));
            // SAFETY: the channel has these frames, and the transform writes all of each.
            let mut rows = unsafe {
                if present > 0 {
                    self.0.transform(first, [spectra, frames.0, workspace.0]);
                }
                slice::from_raw_parts(frames.0.cast::<[T; PARTS]>(), present * frame)
                    .chunks_exact(frame)
            };
            vectorised!(set, {
                for piece in first..pieces.end.min(first + block) {
                    add_frame(&mut after, &before, hop, rows.next(), &weights[..frame]);
                    if piece >= pieces.start {
                        // SAFETY: this piece of this channel is the caller's.
                        unsafe { self.write_piece(signal, piece, after.values, gains) };
                    }
                    mem::swap(&mut before, &mut after);
                }
            });
        }
    }

    /// # Safety
    /// `signal` is the start of a channel, and no other thread is using this piece of it.
    #[inline(always)]
    unsafe fn write_piece(
        &self,
        signal: *mut [T; PARTS],
        piece: usize,
        sums: &[[T; PARTS]],
        gains: &[T],
    ) {
        let OverlapAdd { hop, ref places, .. } = self.0.sizes;
        let (first, end) = (places.start.max(piece * hop), places.end.min((piece + 1) * hop));
        if first >= end {
            return;
        }
        let stride = self.0.problem.axes()[1].output.stride;
        let start = signal.wrapping_offset((first - places.start) as isize * stride);
        let terms = sums[first - piece * hop..][..end - first]
            .iter()
            .zip(&gains[self.0.sizes.gain_index(first)..][..end - first]);
        let samples = terms.map(|(sum, &gain)| sum.map(|part| part * gain));
        // SAFETY: the output stores these places.
        unsafe {
            if stride == 1 {
                let to = slice::from_raw_parts_mut(start, end - first);
                to.iter_mut().zip(samples).for_each(|(to, sample)| *to = sample);
            } else {
                samples.zip(0..).for_each(|(sample, k)| *start.offset(k * stride) = sample);
            }
        }
    }
}

/// The sums from the start of a frame, given those from the start of the one `before`. Past the
/// last frame there is no `row` to add.
#[inline(always)]
fn add_frame<T: Real, const PARTS: usize>(
    after: &mut Sums<'_, [T; PARTS]>,
    before: &Sums<'_, [T; PARTS]>,
    hop: usize,
    row: Option<&[[T; PARTS]]>,
    weights: &[T],
) {
    let len = weights.len();
    let (to, from) = (&mut after.values[..len], &before.values[hop..][..len]);
    match row {
        None => to.copy_from_slice(from),
        Some(row) if before.excesses.is_empty() => {
            for (((to, from), sample), &weight) in to.iter_mut().zip(from).zip(row).zip(weights) {
                *to = std::array::from_fn(|part| from[part] + sample[part] * weight);
            }
        }
        Some(row) => {
            let (new, old) = (&mut after.excesses[..len], &before.excesses[hop..][..len]);
            for (j, (sample, &weight)) in row.iter().zip(weights).enumerate() {
                for part in 0..PARTS {
                    let term = sample[part] * weight - old[j][part];
                    to[j][part] = from[j][part] + term;
                    new[j][part] = (to[j][part] - from[j][part]) - term;
                }
            }
        }
    }
}

impl<T: Real, const PARTS: usize> Task for Typed<T, PARTS> {
    fn units(&self) -> usize {
        self.0.problem.batch_count() * self.0.units_per_channel()
    }

    fn scratch_bytes(&self) -> usize {
        self.scratch_parts().into_iter().fold(0, usize::saturating_add)
    }

    unsafe fn run(
        &self,
        arrays: &Arrays,
        mut units: Range<usize>,
        scratch: *mut u8,
        _: Option<&Team>,
    ) {
        let (per_channel, unit_pieces) = (self.0.units_per_channel(), self.0.unit_pieces());
        while !units.is_empty() {
            let (channel, first) = (units.start / per_channel, units.start % per_channel);
            let end = per_channel.min(first + units.len());
            let pieces = first * unit_pieces..self.0.pieces().min(end * unit_pieces);
            // SAFETY: these are the pieces of this thread's units.
            unsafe { self.run_pieces(arrays, channel, pieces, scratch) };
            units.start += end - first;
        }
    }
}
