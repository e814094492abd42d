//! Bluestein's algorithm for any `n`. With `c[j] = w^(j²/2)`, `X[k] = c[k]·Σ x[j]·c[j]·c*[k-j]`,
//! a convolution that is done by transforms of a length of at least `2n - 1`.

use crossfft_core::Result;
use crossfft_core::math::Roots;

use super::maker::{Draft, Tables};

pub(crate) struct BluesteinTables {
    /// `c`.
    pub chirp: Draft,
    pub filter: Draft,
}

impl BluesteinTables {
    pub fn new(tables: &Tables, n: usize, padded: usize, inverse: bool) -> Result<Self> {
        let (roots, weight) = (Roots::new(2 * n, inverse), 1.0 / padded as f64);
        let (mut chirp, mut taps) = (Draft::zeros(n)?, Draft::zeros(padded)?);
        let mut square = 0;
        for (j, root) in chirp.iter_mut().enumerate() {
            *root = roots.get(square);
            taps[j] = root.conj() * weight;
            taps[if j == 0 { 0 } else { padded - j }] = taps[j];
            square += 2 * j + 1;
            square -= if square >= 2 * n { 2 * n } else { 0 };
        }
        Ok(Self { chirp, filter: (tables.spectrum)(taps)? })
    }
}
