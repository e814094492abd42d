//! SciPy's cosine and sine transforms of one line.
//!
//! All eight are `y[k] = 2·Σ x[j]·cos or sin(2π(j + a)(k + b)/P)` with `a` and `b` multiples of a
//! half, which is one part of a Fourier transform of length `P` between two twists. An element
//! that lies on a mirror of the symmetric extension counts half.

use crossfft_core::problem::{Kind, TrigType};

use super::roots::Roots;
use super::{Exact, Fourier, Wide};

/// The length of the periodic sequence that a line of `len` stands for.
pub(crate) fn period(kind: Kind, len: usize) -> usize {
    match kind {
        Kind::Dct(TrigType::I) => 2 * (len - 1),
        Kind::Dst(TrigType::I) => 2 * (len + 1),
        Kind::Dct(_) | Kind::Dst(_) => 2 * len,
        _ => len,
    }
}

/// Transforms `line`, with a `fourier` of its [`period`] and `roots` of four times that order.
pub(super) fn apply(kind: Kind, ortho: bool, fourier: &Fourier, roots: &Roots, line: &mut [Exact]) {
    let sine = matches!(kind, Kind::Dst(_));
    let whole = 2 * usize::from(sine);
    let (twice_a, twice_b) = match kind {
        Kind::Dct(TrigType::I) | Kind::Dst(TrigType::I) => (whole, whole),
        Kind::Dct(TrigType::II) | Kind::Dst(TrigType::II) => (1, whole),
        Kind::Dct(TrigType::III) | Kind::Dst(TrigType::III) => (whole, 1),
        _ => (1, 1),
    };
    let period = period(kind, line.len());
    let on_mirror = |twice: usize| twice == 0 || twice == period;
    let root_half = Wide::from(0.5).sqrt();
    let (first, last) = if ortho { (root_half, root_half) } else { (0.5.into(), Wide::ONE) };

    let mut padded = vec![Exact::default(); period];
    for (j, &x) in line.iter().enumerate() {
        let x = if on_mirror(2 * j + twice_a) { x.scaled(first) } else { x };
        padded[j] = x * roots.power(2 * j, twice_b);
    }
    fourier.forward(&mut padded);
    for (k, y) in line.iter_mut().enumerate() {
        let sum = padded[k] * roots.power(twice_a, 2 * k + twice_b);
        let part = if sine { -sum.im } else { sum.re };
        let weight = if on_mirror(2 * k + twice_b) { last } else { Wide::ONE };
        *y = Exact::real((part + part) * weight);
    }
}
