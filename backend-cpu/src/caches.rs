//! The caches that the engine plans for: this machine's, or typical ones where its system does not say.

use std::ops::RangeInclusive;

use crossfft_core::per_process::PerProcess;
use crossfft_cpu_simd::CACHE_LINE;

use crate::host::{self, Cache};

/// What one core has to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caches {
    /// The size of its first-level cache for data.
    pub l1_bytes: usize,
    /// The lines in each set of that.
    pub l1_ways: usize,
    /// Its share of the second-level cache.
    pub l2_bytes: usize,
}

/// The sizes that real cores have. A report beyond them, as a virtual machine may give, is taken
/// for the nearest.
const L1_SIZES: RangeInclusive<usize> = 16 << 10..=128 << 10;
const L2_SIZES: RangeInclusive<usize> = 256 << 10..=4 << 20;
const L1_WAYS: RangeInclusive<usize> = 2..=16;

static IN_USE: PerProcess<Caches> = PerProcess::new();

impl Caches {
    /// Those of the core that the cost model was fitted on.
    pub const TYPICAL: Self = Self { l1_bytes: 32 << 10, l1_ways: 8, l2_bytes: 1 << 20 };

    /// Has the process plan for these, unless it has planned already. Returns those in use.
    pub fn assume(self) -> Self {
        *IN_USE.get_or_init(|| self)
    }

    #[inline]
    fn in_use() -> &'static Self {
        // The unit tests check choices, which must not vary with the machine.
        IN_USE.get_or_init(|| if cfg!(test) { Self::TYPICAL } else { Self::of_host() })
    }

    /// Those of this machine.
    pub fn of_host() -> Self {
        Self::from_reports(host::data_cache(1), host::data_cache(2))
    }

    fn from_reports(first: Option<Cache>, second: Option<Cache>) -> Self {
        let [first, second] = [first, second].map(|cache| cache.filter(|cache| cache.bytes > 0));
        let within =
            |value: usize, range: RangeInclusive<usize>| value.clamp(*range.start(), *range.end());
        // The threads that share a first-level cache are those of one core.
        let threads_of_a_core = first.map_or(1, |first| first.sharers.max(1));
        let share = |cache: Cache| cache.bytes / (cache.sharers / threads_of_a_core).max(1);
        let ways = first.and_then(|first| first.ways).filter(|ways| L1_WAYS.contains(ways));
        Self {
            l1_bytes: first.map_or(Self::TYPICAL.l1_bytes, |first| within(first.bytes, L1_SIZES)),
            l1_ways: ways.unwrap_or(Self::TYPICAL.l1_ways),
            l2_bytes: second
                .map_or(Self::TYPICAL.l2_bytes, |second| within(share(second), L2_SIZES)),
        }
    }
}

/// The data that a core's first-level cache holds.
#[inline]
pub(crate) fn l1_bytes() -> usize {
    Caches::in_use().l1_bytes
}

/// The data that is sure to stay in its second-level cache: half of it. That cache goes by physical
/// addresses, so some of its sets overflow long before it is full.
#[inline]
pub(crate) fn l2_bytes() -> usize {
    Caches::in_use().l2_bytes / 2
}

/// Addresses that lie a multiple of this apart fall in the same set of the first-level cache.
#[inline]
pub(crate) fn l1_way_bytes() -> usize {
    let caches = Caches::in_use();
    caches.l1_bytes / caches.l1_ways
}

/// Whether the points of a butterfly, `stride` bytes apart, overfill a set of the first-level cache.
pub(crate) fn has_conflicts(radix: usize, stride: usize) -> bool {
    let power_of_two = 1 << stride.trailing_zeros().min(l1_way_bytes().ilog2());
    radix * power_of_two > l1_bytes()
}

/// Room for `bytes` in an odd number of cache lines, so that the same place in several such rooms
/// falls in different sets.
pub(crate) fn odd_lines(bytes: usize) -> usize {
    (bytes.div_ceil(CACHE_LINE) | 1) * CACHE_LINE
}

/// Room for `bytes` in whole cache lines.
pub(crate) fn whole_lines(bytes: usize) -> usize {
    bytes.div_ceil(CACHE_LINE).saturating_mul(CACHE_LINE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_core_gets_its_share_of_what_is_reported() {
        let cache =
            |kibibytes: usize, ways, sharers| Some(Cache { bytes: kibibytes << 10, ways, sharers });
        let sizes = |first, second| {
            let caches = Caches::from_reports(first, second);
            (caches.l1_bytes >> 10, caches.l1_ways, caches.l2_bytes >> 10)
        };
        // Two threads of one core; four cores of a cluster.
        assert_eq!(sizes(cache(48, Some(12), 2), cache(2048, Some(16), 2)), (48, 12, 2048));
        assert_eq!(sizes(cache(128, None, 1), cache(12_288, None, 4)), (128, 8, 3072));
        // Nothing, zeros, and nonsense.
        assert_eq!(sizes(None, None), (32, 8, 1024));
        assert_eq!(sizes(cache(0, Some(0), 0), cache(0, Some(0), 0)), (32, 8, 1024));
        assert_eq!(sizes(cache(1, Some(512), 0), cache(1 << 20, None, 0)), (16, 8, 4096));
    }
}
