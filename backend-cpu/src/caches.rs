//! The caches that the engine plans for. They are no larger than those of any recent core.

use crossfft_cpu_simd::CACHE_LINE;

/// The data that a core's first-level cache is taken to hold.
pub(crate) const L1_BYTES: usize = 32 << 10;

/// The same for its second-level cache.
pub(crate) const L2_BYTES: usize = 512 << 10;

/// The lines in each set of the first-level cache.
const L1_WAYS: usize = 8;

/// Addresses that lie a multiple of this apart fall in the same set of it.
pub(crate) const L1_WAY_BYTES: usize = L1_BYTES / L1_WAYS;

/// Whether the points of a butterfly, `stride` bytes apart, overfill a set of the first-level cache.
pub(crate) fn has_conflicts(radix: usize, stride: usize) -> bool {
    let power_of_two = 1 << stride.trailing_zeros().min(L1_WAY_BYTES.ilog2());
    radix * power_of_two > L1_BYTES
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
