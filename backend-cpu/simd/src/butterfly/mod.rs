//! Butterflies: forward transforms of a few points, each of which is a vector. An inverse is a
//! forward transform with all points but the first taken in reverse, on either side.

pub(crate) mod any_odd;
pub(crate) mod points;

use crate::vector::Vector;

/// The largest radix with a butterfly of its own.
pub(crate) const MAX_FIXED_RADIX: usize = 32;

/// What the stages of a transform need of a butterfly.
pub(crate) trait Butterfly: Copy {
    /// The radix, or zero if it is known only at run time.
    const FIXED_RADIX: usize = 0;

    #[inline(always)]
    fn radix(self) -> usize {
        Self::FIXED_RADIX
    }

    /// Calls `get` for every input, and only then `put` for every output.
    fn run<V: Vector>(self, get: impl Fn(usize) -> V, put: impl FnMut(usize, V));
}

/// The butterfly of a radix that is known at compile time. The crate's `generator` writes them.
#[derive(Clone, Copy)]
pub(crate) struct Fixed<const RADIX: usize>;

/// No transform at all. Unlike the others, it puts each point before it gets the next.
#[derive(Clone, Copy)]
pub(crate) struct Identity(pub usize);

impl Butterfly for Identity {
    #[inline(always)]
    fn radix(self) -> usize {
        self.0
    }

    #[inline(always)]
    fn run<V: Vector>(self, get: impl Fn(usize) -> V, mut put: impl FnMut(usize, V)) {
        for index in 0..self.0 {
            put(index, get(index));
        }
    }
}

include!(concat!(env!("OUT_DIR"), "/butterflies.rs"));
