//! Bluestein's algorithm: a transform of any length as a convolution of a convenient one.
//!
//! Since `jk = (j² + k² - (k-j)²) / 2`, `X[k] = c[k]·Σ_j (x[j]·c[j])·conj(c[k-j])` with the chirp
//! `c[j] = exp(-πi·j²/n)`. The chirp is even, so the filter's two ends may share a place and a
//! circular convolution of length `2n - 2` is enough.

use super::integers::{small_factors, smooth_between};
use super::pass::{Access, Chirp, Coordinate, Element, Flow, Form, Memory, Parts, Pass};
use super::tables::Table;
use super::tile::roughness;

/// Up to `count` lengths for the convolution, those with the least arithmetic first.
pub(super) fn paddings(n: usize, count: usize) -> Vec<usize> {
    let mut lengths = smooth_between(2 * n - 2, (2 * n - 2).next_power_of_two());
    lengths.sort_by_cached_key(|&m| roughness(m) as u128);
    lengths.truncate(count);
    lengths
}

/// The factor of a convolution of length `m`, whose bins the pass numbers by `index`.
pub(super) fn filter(n: usize, m: usize, inverse: bool, index: Parts) -> Access {
    Access {
        memory: Memory::Table(Table::ChirpSpectrum { n, m, inverse }),
        element: Element::Complex,
        coordinates: vec![Coordinate::whole(index, m, 1)],
        form: Form::Plain,
    }
}

/// Passes that do the work of `pass` with the whole convolution on chip, where that might pay.
pub(super) fn on_chip(pass: &Pass) -> Vec<Pass> {
    match (&pass.axes[..], pass.flow) {
        (&[dim], Flow::Forward | Flow::Backward) if small_factors(pass.lens[dim], 13).1 > 1 => {
            paddings(pass.lens[dim], 4).into_iter().map(|m| padded(pass, m)).collect()
        }
        _ => Vec::new(),
    }
}

fn padded(pass: &Pass, m: usize) -> Pass {
    let (dim, inverse) = (pass.axes[0], pass.flow == Flow::Backward);
    let n = pass.lens[dim];
    let mut padded = Pass { flow: Flow::Convolve, real: false, ..pass.clone() };
    padded.lens[dim] = m;
    padded.source.chirp = Some(Chirp { n, inverse, index: vec![(dim, 1)] });
    padded.sink.chirp.clone_from(&padded.source.chirp);
    padded.factor = Some(filter(n, m, inverse, vec![(dim, 1)]));
    padded
}
