//! A transform too large for the device as passes over groups of its axes. This is plain data.
//!
//! A transform along several axes is the transforms along each in turn, and its scale is the
//! product of theirs. In each pass the other axes join the batch, which tiles then cut into slabs.
//! Between passes the array stays on the host: in the caller's own memory wherever that has room.

use std::ops::Range;

use super::tiling::Job;
use crate::compose::packed_like;
use crate::problem::{Dim, Kind, Placement, Problem};

/// A later pass strides across the host's array, so its tiles should be this many items wide.
const WIDTH: usize = 16;

/// An array on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Store {
    Input,
    Output,
    /// One of this many elements, with the spectrum's type, made for the call.
    Temporary(usize),
}

/// Each pass's job, source and destination, such that no item takes more than `limit` bytes.
pub(super) fn passes(problem: &Problem, limit: usize) -> Option<Vec<(Job, [Store; 2])>> {
    let (whole, precision) = (Job::of(problem), problem.precision());
    if whole.item_bytes(precision) <= limit {
        return Some(vec![(whole, [Store::Input, Store::Output])]);
    }
    // A window follows logical indices, which a shifted axis loses when it joins the batch.
    let shifted = problem.axes().iter().any(|dim| dim.input.start != 0);
    let convolves = matches!(whole.kind, Kind::Convolve | Kind::RealConvolve);
    if convolves || (problem.is_windowed() && shifted) {
        return None;
    }

    let (mut groups, mut end) = (Vec::new(), whole.axes.len());
    while end > 0 {
        let bytes = |start: usize| {
            let axes = whole.axes[start..end].to_vec();
            Job { kind: kind_of(problem, &(start..end)), axes, ..whole.clone() }
                .item_bytes(precision)
        };
        let roomy = if groups.is_empty() { limit } else { limit / WIDTH };
        let start = (0..end - 1).find(|&start| bytes(start) <= roomy);
        let start = start.or((bytes(end - 1) <= limit).then_some(end - 1))?;
        groups.push(start..end);
        end = start;
    }
    // The halved axis comes first on the way to a spectrum, and last on the way back.
    if whole.kind == Kind::RealInverse {
        groups.reverse();
    }

    let (between, strides) = intermediate(problem, &groups);
    let split = match between {
        Store::Input => whole.split[0],
        Store::Output => whole.split[1],
        Store::Temporary(_) => false,
    };
    let pass = |(index, group): (usize, &Range<usize>)| {
        let (first, last) = (index == 0, index + 1 == groups.len());
        let mut job = Job {
            kind: kind_of(problem, group),
            batch: Vec::new(),
            axes: Vec::new(),
            split: [
                if first { whole.split[0] } else { split },
                if last { whole.split[1] } else { split },
            ],
            factor: whole.factor.filter(|_| first),
        };
        for (k, (mut dim, &stride)) in problem.dims().copied().zip(&strides).enumerate() {
            dim.input.stride = if first { dim.input.stride } else { stride };
            dim.output.stride = if last { dim.output.stride } else { stride };
            let axis = k.checked_sub(whole.batch.len());
            let turn =
                groups.iter().position(|group| axis.is_some_and(|axis| group.contains(&axis)));
            if turn == Some(index) {
                job.axes.push(dim);
                continue;
            }
            let len = if turn < Some(index) { dim.output.extent } else { dim.input.extent };
            let stored = Dim::new(len, dim.input.stride, dim.output.stride);
            job.batch.push(stored.with_factor_stride(dim.factor_stride));
        }
        (
            job,
            [
                if first { Store::Input } else { between },
                if last { Store::Output } else { between },
            ],
        )
    };
    Some(groups.iter().enumerate().map(pass).collect())
}

/// What is done along a group of axes: only the one with the halved axis is real.
fn kind_of(problem: &Problem, group: &Range<usize>) -> Kind {
    match problem.kind() {
        Kind::RealForward if group.end < problem.axes().len() => Kind::Forward,
        Kind::RealInverse if group.end < problem.axes().len() => Kind::Inverse,
        kind => kind,
    }
}

/// Where the array lies between passes, and its strides there.
fn intermediate(problem: &Problem, groups: &[Range<usize>]) -> (Store, Vec<isize>) {
    let extent = |(axis, dim): (usize, &Dim)| match groups.iter().position(|g| g.contains(&axis)) {
        Some(0) => dim.output.extent,
        Some(turn) if turn + 1 == groups.len() => dim.input.extent,
        _ => dim.input.extent.max(dim.output.extent),
    };
    let batch = problem.batch().iter().map(|dim| dim.len);
    let extents: Vec<_> = batch.chain(problem.axes().iter().enumerate().map(extent)).collect();
    if problem.kind() == Kind::RealInverse {
        if problem.placement() != Placement::OutOfPlace {
            return (Store::Input, problem.dims().map(|dim| dim.input.stride).collect());
        }
    } else if problem.dims().zip(&extents).all(|(dim, &extent)| extent <= dim.output.extent) {
        return (Store::Output, problem.dims().map(|dim| dim.output.stride).collect());
    }
    let (strides, len) = packed_like(problem, &extents);
    (Store::Temporary(len), strides)
}

#[cfg(test)]
mod tests {
    use super::Store::{Input, Output, Temporary};
    use super::*;

    /// The number of axes and the stores of each pass.
    fn outline(problem: &str, limit: usize) -> Option<Vec<(usize, [Store; 2])>> {
        let passes = passes(&problem.parse().unwrap(), limit)?;
        Some(passes.into_iter().map(|(job, stores)| (job.axes.len(), stores)).collect())
    }

    #[test]
    fn a_volume_takes_as_few_passes_as_fit() {
        let volume = "fft:f32::64/4096/4096,64/64/64,64/1/1";
        assert_eq!(outline(volume, 4 << 20).unwrap(), [(3, [Input, Output])]);
        assert_eq!(
            outline(volume, 1 << 16).unwrap(),
            [(2, [Input, Output]), (1, [Output, Output])]
        );
        assert_eq!(outline(volume, 1 << 12).unwrap().len(), 3);
        assert_eq!(outline(volume, 1000), None);
    }

    #[test]
    fn a_temporary_is_made_only_where_the_caller_has_no_room() {
        let between = |problem: &str| outline(problem, 4096).unwrap()[0].1[1];
        assert_eq!(between("rfft:f32::64/64/33@i0+40,64/1/1"), Output);
        assert_eq!(between("fft:f32::64/64/64@o0+9,64/1/1"), Temporary(64 * 64));
        assert_eq!(between("irfft:f32::64/33/64,64/1/1"), Temporary(64 * 33));
        assert_eq!(between("irfft:f32::64/33/64,64/1/1:destructive"), Input);
    }
}
