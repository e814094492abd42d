//! Rader's algorithm for a prime `n`. With `g` a generator modulo `n`, the sum
//! `X[g^q] - x[0] = Σ x[g^j]·w^(g^(j+q))` is a cyclic correlation of length `n - 1`: a forward
//! transform, a product with a filter, and a second forward transform.

use crossfft_core::Result;
use crossfft_core::math::{Roots, primitive_root};

use super::maker::{Draft, Tables};
use crate::memory::list;

pub(crate) struct RaderTables {
    /// `g^j`.
    pub powers: Vec<u32>,
    pub filter: Draft,
}

impl RaderTables {
    /// `n` fits 32 bits.
    pub fn new(tables: &Tables, n: usize, inverse: bool) -> Result<Self> {
        let (len, generator, mut next) = (n - 1, primitive_root(n) as u64, 1);
        let powers = list(len, |_| {
            let power = next;
            next = next * generator % n as u64;
            power as u32
        })?;
        let (roots, weight) = (Roots::new(n, inverse), 1.0 / len as f64);
        let mut taps = Draft::zeros(len)?;
        let reversed = powers[..1].iter().chain(powers[1..].iter().rev());
        for (tap, &power) in taps.iter_mut().zip(reversed) {
            *tap = roots.get(power as usize) * weight;
        }
        let mut filter = (tables.spectrum)(taps)?;
        // This bin multiplies the mean of the data, so it had better be exact.
        filter[0] = (-weight).into();
        Ok(Self { powers, filter })
    }
}
