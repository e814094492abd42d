//! How many threads a job gets. Which thread takes a unit of it never changes the result.

use crossfft_core::math::is_smooth;

/// The least work, in bytes moved through the first-level cache, that pays for waking threads.
const THRESHOLD_BYTES: usize = 4 << 20;

/// The least for each thread, once they are awake.
const GRAIN_BYTES: usize = 1 << 20;

/// Passes over an array that one core's own cache holds lose more by passing it between cores than
/// they gain from them.
pub(crate) const UNSHARED_BYTES: usize = 3 << 19;

/// The largest prime with a butterfly of its own.
pub(crate) const LARGEST_FAST_PRIME: usize = 13;

/// How many of `threads` a job that moves `bytes` can use.
pub(crate) fn worth(threads: usize, bytes: usize) -> usize {
    if bytes < THRESHOLD_BYTES { 1 } else { threads.min(bytes / GRAIN_BYTES) }
}

/// About how often a complex transform of `len` points moves its data: in, out, and through a stage
/// for each factor of 16. A convolution takes about three such transforms.
pub(crate) fn sweeps(len: usize) -> usize {
    (2 + len.ilog(16) as usize) * if is_smooth(len, LARGEST_FAST_PRIME) { 1 } else { 3 }
}

/// Where threads are used.
#[derive(Debug, PartialEq)]
pub(crate) struct Division {
    /// The threads that take blocks of their own.
    pub across: usize,
    /// Those that share each block.
    pub within: usize,
}

/// Divides threads over `blocks`, each of which can use at most `within`.
pub(crate) fn divide(threads: usize, blocks: usize, within: usize) -> Division {
    /// Threads within a block wait for each other after every pass.
    const WAITING: f64 = 1.25;
    let within = within.min(threads);
    let across_is_sooner =
        blocks.div_ceil(threads) as f64 <= WAITING * blocks as f64 / within as f64;
    match blocks > 1 && across_is_sooner {
        true => Division { across: threads, within: 1 },
        false => Division { across: 1, within },
    }
}

/// Divides threads over `lines` of `len` complex numbers of `element` bytes, which they can share.
pub(crate) fn divide_lines(threads: usize, lines: usize, len: usize, element: usize) -> Division {
    divide(threads, lines, worth(threads, len.saturating_mul(element * sweeps(len))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn threads_go_where_they_finish_sooner() {
        let divide = |threads, blocks, within| {
            let division = super::divide(threads, blocks, within);
            (division.across, division.within)
        };
        assert_eq!(divide(6, 8, 1), (6, 1));
        assert_eq!(divide(16, 3, 16), (1, 16));
        assert_eq!(divide(16, 3, 2), (16, 1));
        assert_eq!(divide(4, 5, 4), (1, 4));
        assert_eq!(divide(4, 17, 4), (4, 1));
        assert_eq!(divide(4, 1, 3), (1, 3));
    }
}
