//! Memory that a stage fetches while it computes, so that a later load or store finds it in the cache.

use crate::CACHE_LINE;
use crate::vector::{Vector, prefetch};

/// One run of memory, or two that advance together. None of it need be valid.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// The next two cache lines.
    next: [*const u8; 2],
    /// The bytes from each of them to the one after.
    step: usize,
}

impl Stream {
    /// The memory from `start` on.
    #[inline]
    pub fn of_run(start: *const u8) -> Self {
        Self { next: [start, start.wrapping_add(CACHE_LINE)], step: 2 * CACHE_LINE }
    }

    /// The two planes of split data.
    #[inline]
    pub fn of_planes(re: *const u8, im: *const u8) -> Self {
        Self { next: [re, im], step: CACHE_LINE }
    }

    /// Asks for as much as `vectors` hold, and moves on past it. A stage calls this for each
    /// butterfly, and so fetches as much memory as it works on.
    #[inline(always)]
    pub(crate) fn fetch<V: Vector>(&mut self, vectors: usize) {
        let (bytes, [first, second]) = (vectors * V::BYTES, self.next);
        for pair in 0..bytes.div_ceil(2 * CACHE_LINE) {
            prefetch(first.wrapping_add(pair * self.step));
            prefetch(second.wrapping_add(pair * self.step));
        }
        let advance = bytes * self.step / (2 * CACHE_LINE);
        self.next = [first.wrapping_add(advance), second.wrapping_add(advance)];
    }
}
