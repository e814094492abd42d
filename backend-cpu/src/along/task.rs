//! Runs a transform on the lines of a pass, a group at a time. A side that is split into two planes
//! is interleaved in scratch memory.

use std::ops::Range;

use crossfft_cpu_simd::along::Batch;
use crossfft_cpu_simd::{Kernels, Stream};

use super::transform::{Call, SharedTransform};
use crate::caches::odd_lines;
use crate::node::Task;
use crate::operands::{Arrays, Place};
use crate::pass::{Layout, LineStart, Pass};
use crate::threads::Team;

/// How far ahead the planes of split lines are fetched, where no stage does that.
const PLANE_PREFETCH_BYTES: isize = 2048;

pub(super) struct GroupTask {
    pub kernels: &'static Kernels,
    /// Each side of its lines is packed, or two planes.
    pub pass: Pass,
    pub transform: SharedTransform,
    /// The lines that go through each kernel together.
    pub group: usize,
    /// Whether the lines come from beyond the core's own caches.
    pub is_far: bool,
    /// Whether the transform has stages, which fetch what is upcoming.
    pub has_stages: bool,
    pub threads_within: usize,
}

impl Task for GroupTask {
    fn units(&self) -> usize {
        self.pass.groups(self.group)
    }

    fn scratch_bytes(&self) -> usize {
        self.rows_bytes() + self.transform.scratch_bytes(self.group)
    }

    fn threads_within(&self) -> usize {
        self.threads_within
    }

    unsafe fn run(
        &self,
        arrays: &Arrays,
        units: Range<usize>,
        scratch: *mut u8,
        team: Option<&Team>,
    ) {
        let (inner, is_split) = (self.pass.inner(), self.pass.from.split || self.pass.to.split);
        self.pass.each_group(arrays, units, self.group, |first, lines| {
            // This group's output is needed first, and then the next group's input.
            let upcoming = self.is_far.then(|| {
                [
                    stream(&self.pass.to, first.to, lines),
                    stream(&self.pass.from, first.moved(inner, lines).from, lines),
                ]
            });
            let upcoming = upcoming.as_ref();
            let call =
                Call { batch: Batch { lines, distances: [inner.from, inner.to] }, upcoming, team };
            // SAFETY: these are lines of the pass, and the scratch memory suffices for a group.
            unsafe {
                match is_split {
                    true => self.run_split(first, scratch, call),
                    false => self.transform.run(first.from.re, first.to.re, scratch, &call),
                }
            }
        });
    }
}

/// The memory of some lines that follow each other from `start`.
fn stream(layout: &Layout, start: Place, lines: usize) -> Stream {
    match layout.split {
        true => Stream([start.re, start.im]),
        false => Stream::of_run(start.re, lines * layout.extent * layout.stride.unsigned_abs()),
    }
}

impl GroupTask {
    /// The room for one interleaved line, if a side is split.
    fn row_bytes(&self) -> usize {
        let split = [self.pass.from, self.pass.to].into_iter().find(|layout| layout.split);
        split.map_or(0, |layout| odd_lines(layout.extent * self.kernels.element()))
    }

    /// The room for a group's rows, and a spare one after them for a plane that clashes with the other.
    fn rows_bytes(&self) -> usize {
        (self.group + 1) * self.row_bytes()
    }

    /// # Safety
    /// `planes` are a line of the input, and `row` and `spare` are rows of the scratch memory.
    unsafe fn interleave(&self, mut planes: Place, row: *mut u8, spare: *mut u8, ahead: isize) {
        let len = self.pass.from.extent;
        // SAFETY: a row has room for a line, and so for one of its planes.
        unsafe {
            if planes.planes_clash() {
                spare.copy_from_nonoverlapping(planes.im, len * self.kernels.width);
                planes.im = spare;
            }
            (self.kernels.interleave)(planes, row, len, ahead);
        }
    }

    /// # Safety
    /// The same, for a line of the output.
    unsafe fn deinterleave(&self, planes: Place, row: *mut u8, spare: *mut u8, ahead: isize) {
        let (len, im) =
            (self.pass.to.extent, if planes.planes_clash() { spare } else { planes.im });
        // SAFETY: a row has room for a line, and so for one of its planes.
        unsafe {
            (self.kernels.deinterleave)(Place { im, ..planes }, row, len, ahead);
            if im != planes.im {
                planes.im.copy_from_nonoverlapping(spare, len * self.kernels.width);
            }
        }
    }

    /// # Safety
    /// The call's lines start at `first`, and `rows` is the task's scratch memory.
    unsafe fn run_split(&self, first: LineStart, rows: *mut u8, mut call: Call) {
        let (Pass { from, to, .. }, inner, row_bytes) =
            (&self.pass, self.pass.inner(), self.row_bytes());
        let lines = (0..call.batch.lines)
            .map(|line| (first.moved(inner, line), rows.wrapping_add(line * row_bytes)));
        let ahead = if self.is_far && !self.has_stages { PLANE_PREFETCH_BYTES } else { 0 };
        let spare = rows.wrapping_add(self.group * row_bytes);
        let mut starts = [first.from.re, first.to.re];
        for (side, _) in [from, to].into_iter().enumerate().filter(|(_, layout)| layout.split) {
            (starts[side], call.batch.distances[side]) = (rows, row_bytes as isize);
        }
        // SAFETY: each line of a split side has a row of its length, and the transform's own scratch
        // memory follows the rows. It was built to run in place where both sides are rows.
        unsafe {
            if from.split {
                lines.clone().for_each(|(line, row)| self.interleave(line.from, row, spare, ahead));
            }
            self.transform.run(starts[0], starts[1], rows.add(self.rows_bytes()), &call);
            if to.split {
                lines.for_each(|(line, row)| self.deinterleave(line.to, row, spare, ahead));
            }
        }
    }
}
