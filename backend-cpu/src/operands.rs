//! The arrays of one run of a plan.

use std::ops::{Index, IndexMut};

pub(crate) use crossfft_cpu_simd::across::Place;
use num_complex::Complex64;

/// The role of an array in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Input,
    Output,
    Factor,
    /// The array between passes, where the output cannot hold it.
    Between,
    /// A second temporary array.
    Spare,
}

const SLOTS: usize = 5;

/// One value for each [`Slot`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PerSlot<V>([V; SLOTS]);

impl PerSlot<isize> {
    pub fn times(self, factor: isize) -> Self {
        Self(self.0.map(|stride| stride.wrapping_mul(factor)))
    }
}

impl<V> Index<Slot> for PerSlot<V> {
    type Output = V;

    #[inline]
    fn index(&self, slot: Slot) -> &V {
        &self.0[slot as usize]
    }
}

impl<V> IndexMut<Slot> for PerSlot<V> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut V {
        &mut self.0[slot as usize]
    }
}

/// The data of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrays {
    pub places: PerSlot<Place>,
    /// The scalar of a pointwise problem.
    pub alpha: Complex64,
}

impl Arrays {
    /// An input and an output, and nothing else.
    #[inline]
    pub fn new(input: Place, output: Place) -> Self {
        let mut places = PerSlot::default();
        (places[Slot::Input], places[Slot::Output]) = (input, output);
        Self { places, alpha: Complex64::ONE }
    }

    #[inline]
    pub fn advance(&mut self, distances: &PerSlot<isize>, times: usize) {
        for (place, distance) in self.places.0.iter_mut().zip(distances.0) {
            *place = place.moved(distance.wrapping_mul(times as isize));
        }
    }
}

/// A loop that moves every array by its own distance, in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Repeat {
    pub first: usize,
    pub count: usize,
    pub distances: PerSlot<isize>,
}
