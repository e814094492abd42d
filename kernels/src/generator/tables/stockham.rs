//! A plain transform on the host, for the filters of Rader's and Bluestein's algorithms.
//!
//! It is Stockham's: each stage splits the length `n = r·m` by decimation in frequency and writes to
//! the other array, in an order that leaves the last one sorted. Its lengths have only small factors.

use crossfft_core::math::{Roots, prime_factors, root_of_unity};
use num_complex::Complex64;

/// The forward transform of `values`. `scratch` has the same length.
pub(super) fn forward(mut values: Vec<Complex64>, mut scratch: Vec<Complex64>) -> Vec<Complex64> {
    let roots = Roots::new(values.len(), false);
    let mut transforms = 1;
    for radix in radices(values.len()) {
        stage(&values, &mut scratch, radix, transforms, &roots);
        std::mem::swap(&mut values, &mut scratch);
        transforms *= radix;
    }
    values
}

/// The prime factors of `n`, with pairs of twos as fours.
fn radices(n: usize) -> Vec<usize> {
    let fours = n.trailing_zeros() as usize / 2;
    [vec![4; fours], prime_factors(n >> (2 * fours))].concat()
}

/// One stage of so many interleaved `transforms`, which leaves `radix` times as many.
fn stage(from: &[Complex64], to: &mut [Complex64], radix: usize, transforms: usize, roots: &Roots) {
    let leg_stride = from.len() / radix;
    let own_roots: Vec<_> = (0..radix).map(|k| root_of_unity(k, radix)).collect();
    let [mut twiddles, mut inputs, mut outputs] = [(); 3].map(|()| vec![Complex64::ZERO; radix]);
    for (column, block) in to.chunks_exact_mut(radix * transforms).enumerate() {
        let first = column * transforms;
        twiddles.iter_mut().enumerate().for_each(|(k, twiddle)| *twiddle = roots.get(k * first));
        for transform in 0..transforms {
            for (j, input) in inputs.iter_mut().enumerate() {
                *input = from[first + transform + j * leg_stride];
            }
            butterfly(&inputs, &mut outputs, &own_roots);
            for (k, (output, twiddle)) in outputs.iter().zip(&twiddles).enumerate() {
                block[k * transforms + transform] = output * twiddle;
            }
        }
    }
}

fn butterfly(inputs: &[Complex64], outputs: &mut [Complex64], roots: &[Complex64]) {
    if let &[a, b, c, d] = inputs {
        let rotated = Complex64::new((b - d).im, (d - b).re);
        let (even, odd) = (a + c, b + d);
        return outputs.copy_from_slice(&[
            even + odd,
            a - c + rotated,
            even - odd,
            a - c - rotated,
        ]);
    }
    for (k, output) in outputs.iter_mut().enumerate() {
        let mut exponent = 0;
        *output = inputs[0];
        for input in &inputs[1..] {
            exponent += k;
            exponent -= if exponent >= roots.len() { roots.len() } else { 0 };
            *output += input * roots[exponent];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_the_definition() {
        for n in [1, 2, 8, 43, 96, 630] {
            let x: Vec<_> = (0..n).map(|j| Complex64::cis((j * j) as f64)).collect();
            for (k, bin) in forward(x.clone(), x.clone()).into_iter().enumerate() {
                let sum: Complex64 = (0..n).map(|j| x[j] * root_of_unity(j * k, n)).sum();
                assert!((bin - sum).norm() < 1e-12, "bin {k} of {n}");
            }
        }
    }
}
