//! Seeded numbers that are the same on every machine and in every version, so that a problem's
//! string is enough to replay it.

use num_complex::Complex64;

/// The SplitMix64 generator.
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A generator whose seed is a hash of `text`.
    pub fn named(text: &str) -> Self {
        Self(text.bytes().fold(0, |hash, byte| Self(hash ^ u64::from(byte)).bits()))
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in `0..end`.
    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.below(index + 1)));
    }

    /// Uniform in `[-1, 1)`.
    pub fn real(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    pub fn complex(&mut self) -> Complex64 {
        Complex64::new(self.real(), self.real())
    }

    /// Both parts a multiple of `2^-bits` in `[-1, 1]`, so that short sums and products are exact.
    pub fn coarse(&mut self, bits: u32) -> Complex64 {
        let (value, steps) = (self.complex(), f64::from(1u32 << bits));
        Complex64::new((value.re * steps).round(), (value.im * steps).round()) / steps
    }
}
