//! Memory that a stage fetches while it computes, so that a later load or store finds it in the cache.
//!
//! A butterfly asks for as much as it works on, a cache line at a time between its outputs. A burst
//! would fill the core's queue of misses and stall the arithmetic. Where there is nothing to fetch it
//! asks for memory that is near already, which costs less than a branch.

use crate::CACHE_LINE;
use crate::vector::{Vector, prefetch, vector_at};

/// Two runs of memory that advance together: the planes of split data, or the halves of one run.
/// None of it need be valid.
#[derive(Clone, Copy, Debug)]
pub struct Stream(pub [*const u8; 2]);

impl Stream {
    /// The `bytes` from `start` on.
    #[inline]
    pub fn of_run(start: *const u8, bytes: usize) -> Self {
        Self([start, start.wrapping_add(bytes / 2)])
    }

    /// Asks for the share of one output of a butterfly.
    #[inline(always)]
    pub(crate) fn fetch<V: Vector>(self, output: usize) {
        prefetch_vector::<V>(self.0[output % 2], output / 2);
    }

    /// Moves on past the shares of a butterfly's `radix` outputs.
    #[inline(always)]
    pub(crate) fn advance<V: Vector>(&mut self, radix: usize) {
        let ([first, second], bytes) = (self.0, radix * V::BYTES / 2);
        self.0 = [first.wrapping_add(bytes), second.wrapping_add(bytes)];
    }
}

/// Asks for vector `index` of one run, if it is the first in its cache line.
#[inline(always)]
pub(crate) fn prefetch_vector<V: Vector>(run: *const u8, index: usize) {
    if index.wrapping_mul(V::BYTES) & (CACHE_LINE - 1) == 0 {
        prefetch(vector_at::<V>(run, index));
    }
}
