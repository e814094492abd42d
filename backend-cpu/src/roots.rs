//! Roots of unity, each within about one rounding of the exact value and with no common bias.

use std::f64::consts::FRAC_PI_4;

use crossfft_core::Real;
use num_complex::{Complex, Complex64};

/// What `FRAC_PI_4` lacks of π/4.
const FRAC_PI_4_REST: f64 = 3.061_616_997_868_383e-17;

/// `exp(-2πi·k/n)`.
pub(crate) fn root(k: usize, n: usize) -> Complex64 {
    // Symmetry brings the angle into the first octant, in integers and so with no error.
    let eighths = 8 * (k % n);
    let (octant, rest) = (eighths / n, eighths % n);
    let part = if octant % 2 == 0 { rest } else { n - rest } as f64 / n as f64;
    let angle = part * FRAC_PI_4;
    let lost = part.mul_add(FRAC_PI_4, -angle) + part * FRAC_PI_4_REST;
    let (sin, cos) = angle.sin_cos();
    let (sin, cos) = (sin + lost * cos, cos - lost * sin);
    let (re, im) = if matches!(octant, 1 | 2 | 5 | 6) { (sin, cos) } else { (cos, sin) };
    Complex::new(if (2..6).contains(&octant) { -re } else { re }, if octant < 4 { -im } else { im })
}

/// Rounds to the working precision.
pub(crate) fn narrow<T: Real>(value: Complex64) -> Complex<T> {
    Complex::new(T::from_f64(value.re), T::from_f64(value.im))
}

/// The prime factors of `n`, rising, with repeats.
pub(crate) fn prime_factors(mut n: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    let mut prime = 2;
    while prime * prime <= n {
        if n.is_multiple_of(prime) {
            factors.push(prime);
            n /= prime;
        } else {
            prime += 1 + prime % 2;
        }
    }
    factors.extend((n > 1).then_some(n));
    factors
}
