//! The discrete Fourier transform of one line, in O(n log n).
//!
//! A length with small factors is split as `X[k + qm] = Σ_r w^(r(k + qm))·X_r[k]`, where `X_r` is
//! the transform of every `p`th element from `r`. Any other is a convolution, by
//! `2jk = j² + k² - (k - j)²`.

use super::roots::Roots;
use super::{Exact, Wide};

const LARGEST_RADIX: usize = 31;

pub(crate) enum Fourier {
    Factored { roots: Vec<Exact>, radices: Vec<usize> },
    Chirped { chirp: Vec<Exact>, filter: Vec<Exact>, inner: Box<Fourier> },
}

/// The factors of `n` up to `limit`, and what is left of it.
pub(crate) fn small_factors(mut n: usize, limit: usize) -> (Vec<usize>, usize) {
    let mut factors = Vec::new();
    for p in 2..=limit {
        while n > 1 && n.is_multiple_of(p) {
            factors.push(p);
            n /= p;
        }
    }
    (factors, n)
}

impl Fourier {
    pub fn new(n: usize) -> Self {
        if let (radices, 1) = small_factors(n, LARGEST_RADIX) {
            let roots = Roots::new(n);
            return Self::Factored { roots: (0..n).map(|k| roots.power(k, 1)).collect(), radices };
        }
        let roots = Roots::new(2 * n);
        let chirp: Vec<_> = (0..n).map(|k| roots.power(k, k)).collect();
        let power = (2 * n).next_power_of_two();
        let padded = if power / 4 * 3 >= 2 * n { power / 4 * 3 } else { power };
        let mut filter = vec![Exact::default(); padded];
        for (k, value) in chirp.iter().enumerate() {
            filter[k] = value.conj().scaled(Wide::ONE.over(padded as f64));
            filter[(padded - k) % padded] = filter[k];
        }
        let inner = Box::new(Self::new(padded));
        inner.forward(&mut filter);
        Self::Chirped { chirp, filter, inner }
    }

    pub fn forward(&self, line: &mut [Exact]) {
        match self {
            Self::Factored { roots, radices } => {
                let input = line.to_vec();
                split(line, &input, 1, radices, roots);
            }
            Self::Chirped { chirp, filter, inner } => {
                let mut padded: Vec<_> = line.iter().zip(chirp).map(|(&x, &c)| x * c).collect();
                padded.resize(filter.len(), Exact::default());
                inner.forward(&mut padded);
                padded.iter_mut().zip(filter).for_each(|(x, &f)| *x = *x * f);
                inner.inverse(&mut padded);
                for ((y, &x), &c) in line.iter_mut().zip(&padded).zip(chirp) {
                    *y = x * c;
                }
            }
        }
    }

    /// The unnormalised inverse: the forward transform, read backwards.
    pub fn inverse(&self, line: &mut [Exact]) {
        self.forward(line);
        line[1..].reverse();
    }
}

fn split(out: &mut [Exact], input: &[Exact], stride: usize, radices: &[usize], roots: &[Exact]) {
    let Some((&p, rest)) = radices.split_first() else {
        out[0] = input[0];
        return;
    };
    let m = out.len() / p;
    for (r, part) in out.chunks_exact_mut(m).enumerate() {
        split(part, &input[r * stride..], stride * p, rest, roots);
    }
    if p == 2 {
        let (even, odd) = out.split_at_mut(m);
        for (k, (a, b)) in even.iter_mut().zip(odd).enumerate() {
            let turned = if k == 0 { *b } else { *b * roots[k * stride] };
            (*a, *b) = (*a + turned, *a - turned);
        }
        return;
    }
    let mut terms = vec![Exact::default(); p];
    for k in 0..m {
        for (r, term) in terms.iter_mut().enumerate() {
            *term =
                if r * k == 0 { out[r * m + k] } else { out[r * m + k] * roots[r * k * stride] };
        }
        odd_butterfly(&mut terms, |j| roots[j * m * stride], |q, bin| out[q * m + k] = bin);
    }
}

/// The defining sums for an odd number of `terms`, which it overwrites. Terms `r` and `p - r` share
/// their cosine and their sine, and so do bins `q` and `p - q`.
fn odd_butterfly(
    terms: &mut [Exact],
    root: impl Fn(usize) -> Exact,
    mut store: impl FnMut(usize, Exact),
) {
    let p = terms.len();
    let half = 1..p.div_ceil(2);
    for r in half.clone() {
        (terms[r], terms[p - r]) = (terms[r] + terms[p - r], terms[r] - terms[p - r]);
    }
    store(0, half.clone().fold(terms[0], |sum, r| sum + terms[r]));
    for q in half.clone() {
        let (mut cosines, mut sines) = (terms[0], Exact::default());
        for r in half.clone() {
            let root = root(r * q % p);
            cosines = cosines + terms[r].scaled(root.re);
            sines = sines + terms[p - r].scaled(root.im);
        }
        let turned = Exact { re: -sines.im, im: sines.re };
        store(q, cosines + turned);
        store(p - q, cosines - turned);
    }
}
