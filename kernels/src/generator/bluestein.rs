//! Bluestein's algorithm: a transform of any length as a convolution of a convenient one.
//!
//! Since `jk = (j² + k² - (k-j)²) / 2`, `X[k] = c[k]·Σ_j (x[j]·c[j])·conj(c[k-j])` with the chirp
//! `c[j] = exp(-πi·j²/n)`. The chirp is even, so the filter's two ends may share a place and a
//! circular convolution of length `2n - 2` is enough.

use crossfft_core::math::{is_smooth, prime_factors, smooth_between};

use super::butterfly::operations;
use super::layout::{Coordinate, Element, Form, IndexSum, Layout, Memory};
use super::pass::{Chirp, Flow, Pass, Symmetry};
use super::tables::Table;

/// A length with no larger prime factor is always cheaper to transform as it is.
const LARGEST_CHEAP_PRIME: usize = 13;
/// The padded lengths that are costed for a convolution on chip.
const PADDINGS_ON_CHIP: usize = 4;
/// The twiddles and data movement of one point, in instructions for each doubling of the length.
const OVERHEAD_PER_DOUBLING: f64 = 3.0;

/// Up to `count` lengths for the convolution, those with the least arithmetic first.
pub(super) fn paddings(n: usize, count: usize) -> Vec<usize> {
    let per_point =
        |p: usize| operations(p) as f64 / p as f64 + (p as f64).log2() * OVERHEAD_PER_DOUBLING;
    let arithmetic = |m: usize| m as f64 * prime_factors(m).into_iter().map(per_point).sum::<f64>();
    let mut lengths = smooth_between(2 * n - 2, (2 * n - 2).next_power_of_two());
    lengths.sort_by_cached_key(|&m| arithmetic(m) as u128);
    lengths.truncate(count);
    lengths
}

/// The filter of a convolution of length `m`, whose bins the pass numbers by `index`.
pub(super) fn filter(n: usize, m: usize, inverse: bool, index: IndexSum) -> Layout {
    let memory = Memory::Table(Table::ChirpSpectrum { n, m, inverse });
    Layout::new(memory, Element::Complex, vec![Coordinate::whole(index, m, 1)], Form::Plain)
}

/// Passes that do the work of `pass` with the whole convolution on chip, where that might pay.
pub(super) fn on_chip(pass: &Pass) -> Vec<Pass> {
    match (&pass.axes[..], pass.flow) {
        (&[dim], Flow::Forward | Flow::Backward)
            if !is_smooth(pass.lens[dim], LARGEST_CHEAP_PRIME) =>
        {
            let lengths = paddings(pass.lens[dim], PADDINGS_ON_CHIP);
            lengths.into_iter().map(|m| padded(pass, m)).collect()
        }
        _ => Vec::new(),
    }
}

fn padded(pass: &Pass, m: usize) -> Pass {
    let (dim, inverse) = (pass.axes[0], pass.flow == Flow::Backward);
    let n = pass.lens[dim];
    let symmetry = if pass.is_real() { Symmetry::None } else { pass.symmetry };
    let mut padded = Pass { flow: Flow::Convolve, symmetry, ..pass.clone() };
    padded.lens[dim] = m;
    padded.load.chirp = Some(Chirp { n, inverse, index: vec![(dim, 1)] });
    padded.store.chirp.clone_from(&padded.load.chirp);
    padded.filter = Some(filter(n, m, inverse, vec![(dim, 1)]));
    padded
}
