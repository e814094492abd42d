//! What the searches for candidates share.

use crossfft_core::math::{prime_factors, small_factors};
use crossfft_cpu_simd::{Kernels, MAX_ODD_RADIX};

use crate::recipe::algorithm::Radices;
use crate::recipe::parallelism::LARGEST_FAST_PRIME;

/// How many candidates a search gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breadth {
    /// The best of each algorithm that has a chance. This has to take microseconds.
    Likely,
    /// Also other radices, block sizes and instruction sets, for timing.
    Wide,
}

/// A length, and its factors as far as butterflies reach.
pub(super) struct Length {
    pub len: usize,
    /// The prime factors up to [`MAX_ODD_RADIX`], rising and with repeats.
    primes: Vec<usize>,
    /// Whether those are all.
    pub has_radices: bool,
}

impl Length {
    pub fn new(len: usize) -> Self {
        let (primes, rest) = small_factors(len, MAX_ODD_RADIX);
        Self { len, primes, has_radices: rest == 1 }
    }

    /// Whether each prime factor has a butterfly of its own.
    pub fn is_smooth(&self) -> bool {
        self.has_radices && self.primes.last().is_none_or(|&prime| prime <= LARGEST_FAST_PRIME)
    }

    /// Whether it is a prime that Rader's algorithm is worth trying on. Its tables hold 32-bit indices.
    pub fn suits_rader(&self) -> bool {
        let is_small_enough = u32::try_from(self.len).is_ok();
        self.len > LARGEST_FAST_PRIME && is_small_enough && prime_factors(self.len).len() == 1
    }

    /// The radices that divide it: those with butterflies of their own, and its other primes.
    pub fn radices(&self, kernels: &Kernels) -> Vec<usize> {
        let has_butterfly = |&radix: &usize| kernels.fixed_radix(radix).is_some();
        let mut radices = Vec::with_capacity(kernels.radices.len());
        radices.extend((2..kernels.radices.len()).filter(has_butterfly));
        radices.retain(|&radix| self.len.is_multiple_of(radix));
        radices.extend(self.primes.iter().filter(|prime| !has_butterfly(prime)));
        radices.dedup();
        radices
    }
}

/// The padded lengths that are worth trying for Bluestein's algorithm on `len` points, rising.
pub(super) fn bluestein_lengths(len: usize, breadth: Breadth) -> Vec<usize> {
    /// The odd parts of lengths with fast transforms, spread evenly between the powers of two.
    const ODD_PARTS: [usize; 10] = [1, 3, 5, 7, 9, 15, 25, 27, 45, 75];
    /// Every such length is a multiple of this, and so fills the lanes of any vector.
    const GRANULE: usize = 16;
    let padded = |odd: usize| odd * (2 * len - 1).div_ceil(odd).next_power_of_two().max(GRANULE);
    let mut lengths = ODD_PARTS.map(padded).to_vec();
    lengths.sort_unstable();
    lengths.truncate(if breadth == Breadth::Wide { 5 } else { 3 });
    lengths
}

/// Some stages and their cost, which is infinite if there are none.
#[derive(Clone, Copy)]
pub(super) struct Stages {
    pub cost: f64,
    pub radices: Radices,
}

impl Stages {
    pub fn none() -> Self {
        Self { cost: f64::INFINITY, radices: Radices::default() }
    }

    /// The same stages after one of `radix` and `cost`.
    pub fn after(self, radix: usize, cost: f64) -> Self {
        Self { cost: self.cost + cost, radices: self.radices.after(radix) }
    }
}

/// The option that costs least, and the first of those that tie.
pub(crate) fn cheapest<T>(
    options: impl IntoIterator<Item = T>,
    cost: impl Fn(&T) -> f64,
) -> Option<T> {
    let priced = options.into_iter().map(|option| (cost(&option), option));
    let possible = priced.filter(|(cost, _)| cost.is_finite());
    possible.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
}

/// The cheapest few of `options`: one for a likely search, and `wide` for a wide one.
pub(super) fn shortlist<T>(mut options: Vec<(f64, T)>, breadth: Breadth, wide: usize) -> Vec<T> {
    options.retain(|(cost, _)| cost.is_finite());
    options.sort_by(|a, b| a.0.total_cmp(&b.0));
    options.truncate(if breadth == Breadth::Wide { wide } else { 1 });
    options.into_iter().map(|(_, option)| option).collect()
}
