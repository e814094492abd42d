//! The elements of one operand as runs of bytes, each with a place on the host and on the device.
//!
//! Only the runs are touched on the host: the gaps between them may be someone else's.

use std::ops::Range;

use crate::Result;

/// One dimension of runs. Distances are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Repeat {
    count: usize,
    host: usize,
    device: usize,
}

/// Equal runs with no gap inside them.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Runs {
    /// The offset of the lowest run from the origin on the host.
    pub(super) host: isize,
    /// The same on the device.
    pub(super) device: isize,
    pub(super) bytes: usize,
    /// The bytes on the device from the lowest run to the end of the highest.
    pub(super) span: usize,
    /// Innermost on the device first.
    repeats: Vec<Repeat>,
}

impl Runs {
    /// From each dimension's extent, which is not zero, and its strides in elements on the host and
    /// on the device, which have one sign.
    pub(super) fn new(element: usize, dims: impl Iterator<Item = (usize, isize, isize)>) -> Self {
        let mut runs =
            Self { host: 0, device: 0, bytes: element, span: element, repeats: Vec::new() };
        for (count, host, device) in dims.filter(|dim| dim.0 > 1) {
            let [host, device] = [host, device].map(|stride| stride * element as isize);
            runs.host += (count as isize - 1) * host.min(0);
            runs.device += (count as isize - 1) * device.min(0);
            runs.span += (count - 1) * device.unsigned_abs();
            runs.repeats.push(Repeat {
                count,
                host: host.unsigned_abs(),
                device: device.unsigned_abs(),
            });
        }
        runs.repeats.sort_by_key(|repeat| repeat.device);
        // Runs that touch or overlap, as the frames of a signal do, join up.
        while let Some(&Repeat { count, host, device }) = runs.repeats.first()
            && host == device
            && device <= runs.bytes
        {
            runs.bytes += (count - 1) * device;
            runs.repeats.remove(0);
        }
        runs
    }

    /// Whether there is one run, or each has at least `bytes`.
    pub(super) fn are_long(&self, bytes: usize) -> bool {
        self.repeats.is_empty() || self.bytes >= bytes
    }

    /// Calls `each` with the host offset and the device range of every run that meets `window`,
    /// cut to fit it. All three count from the lowest run.
    pub(super) fn visit(
        &self,
        window: &Range<usize>,
        mut each: impl FnMut(usize, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        walk(&self.repeats, self.span, [0, 0], window, &mut each)
    }
}

/// Visits a block that covers `span` bytes of the device and meets the window.
fn walk(
    repeats: &[Repeat],
    span: usize,
    [host, device]: [usize; 2],
    window: &Range<usize>,
    each: &mut impl FnMut(usize, Range<usize>) -> Result<()>,
) -> Result<()> {
    let mut run = |[host, device]: [usize; 2], bytes: usize| {
        let start = device.max(window.start);
        each(host + (start - device), start..window.end.min(device + bytes))
    };
    let Some((repeat, inner)) = repeats.split_last() else { return run([host, device], span) };
    let span = span - (repeat.count - 1) * repeat.device;
    let first = (window.start + 1).saturating_sub(device + span).div_ceil(repeat.device);
    let end = repeat.count.min((window.end - device).div_ceil(repeat.device));
    let mut starts = (first..end).map(|i| [host + i * repeat.host, device + i * repeat.device]);
    if inner.is_empty() {
        return starts.try_for_each(|start| run(start, span));
    }
    starts.try_for_each(|start| walk(inner, span, start, window, each))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn windows_of_any_size_cover_exactly_the_elements() {
        let layouts: [&[(usize, isize, isize)]; 5] = [
            &[(3, 20, 4), (4, 1, 1)],
            &[(3, -20, -4), (4, -3, -1)],
            &[(5, 2, 4), (4, 1, 1), (2, 0, 0)],
            &[(3, 7, 7), (4, -5, -5), (2, 3, 3)],
            &[(2, 12, 12), (3, 4, 4), (4, 1, 1)],
        ];
        for dims in layouts {
            let mut expected = BTreeSet::from([(0, 0), (1, 1)]);
            for &(count, host, device) in dims {
                let moved = |&(h, d)| {
                    (0..count as isize).map(move |i| (h + 2 * i * host, d + 2 * i * device))
                };
                expected = expected.iter().flat_map(moved).collect();
            }
            let runs = Runs::new(2, dims.iter().copied());
            for size in 1..=runs.span {
                let mut seen = BTreeSet::new();
                for start in (0..runs.span).step_by(size) {
                    let window = start..runs.span.min(start + size);
                    let note = |host: usize, range: Range<usize>| {
                        assert!(window.contains(&range.start) && window.contains(&(range.end - 1)));
                        let pair = |(h, d)| (runs.host + h as isize, runs.device + d as isize);
                        seen.extend((host..).zip(range).map(pair));
                        Ok(())
                    };
                    runs.visit(&window, note).unwrap();
                }
                assert_eq!(seen, expected, "{dims:?} in windows of {size}");
            }
        }
        assert_eq!(Runs::new(2, layouts[4].iter().copied()).bytes, 48);
    }
}
