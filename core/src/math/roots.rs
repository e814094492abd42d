//! Roots of unity, each within about one rounding of the exact value and with no common bias.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use num_complex::Complex64;

/// What `FRAC_PI_4` lacks of π/4.
const FRAC_PI_4_REST: f64 = 3.061_616_997_868_383e-17;

/// `exp(-2πi·k/n)`. Symmetry brings the angle into the first octant in integers, so the error does
/// not grow with `k` or `n`, and roots that mirror each other have parts of exactly equal size.
pub fn root_of_unity(k: usize, n: usize) -> Complex64 {
    let (eighths, n) = (8 * (k % n) as u64, n as u64);
    let (octant, rest) = (eighths / n, eighths % n);
    let from_axis = if octant % 2 == 0 { rest } else { n - rest };
    let (sin, cos) = if from_axis == n {
        (FRAC_1_SQRT_2, FRAC_1_SQRT_2)
    } else {
        sin_cos_of_octant(from_axis as f64 / n as f64)
    };
    let (re, im) = if matches!(octant, 1 | 2 | 5 | 6) { (sin, cos) } else { (cos, sin) };
    let (is_left, is_below) = ((2..6).contains(&octant), octant < 4);
    Complex64::new(if is_left { -re } else { re }, if is_below { -im } else { im })
}

/// The sine and cosine of `part·π/4`, corrected for the rounding of that angle.
fn sin_cos_of_octant(part: f64) -> (f64, f64) {
    let angle = part * FRAC_PI_4;
    let lost = part.mul_add(FRAC_PI_4, -angle) + part * FRAC_PI_4_REST;
    let (sin, cos) = angle.sin_cos();
    (sin + lost * cos, cos - lost * sin)
}

/// All the roots of one order, at a product each: a coarse root `c` and a fine one `1 + δ` give
/// `c + c·δ`, in which the errors of `δ` hardly count.
#[derive(Debug)]
pub struct Roots {
    shift: u32,
    coarse: Vec<Complex64>,
    fine: Vec<Complex64>,
}

impl Roots {
    /// The powers of `exp(-2πi/n)`, or of its conjugate.
    pub fn new(n: usize, inverse: bool) -> Self {
        let shift = (n.ilog2() / 2).min(n.ilog2().saturating_sub(8));
        let orient = |z: Complex64| if inverse { z.conj() } else { z };
        let coarse = (0..=(n - 1) >> shift).map(|k| root_of_unity(k << shift, n));
        // cos θ - 1 = -2·sin²(θ/2), which does not cancel.
        let delta =
            |k| Complex64::new(-2.0 * root_of_unity(k, 2 * n).im.powi(2), root_of_unity(k, n).im);
        let fine = (0..1 << shift).map(delta);
        Self { shift, coarse: coarse.map(orient).collect(), fine: fine.map(orient).collect() }
    }

    /// Power `k`, which is below the order.
    #[inline]
    pub fn get(&self, k: usize) -> Complex64 {
        let coarse = self.coarse[k >> self.shift];
        coarse + coarse * self.fine[k & (self.fine.len() - 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_right_in_every_octant_and_exact_on_the_axes() {
        for k in 0..37 {
            let expected = Complex64::cis(-std::f64::consts::TAU * k as f64 / 37.0);
            assert!((root_of_unity(k, 37) - expected).norm() < 1e-15, "{k}");
        }
        assert_eq!(root_of_unity(1 << 30 | 1, 4), Complex64::new(0.0, -1.0));
        assert_eq!(root_of_unity(1, 8).re, -root_of_unity(1, 8).im);
    }

    #[test]
    fn a_table_of_roots_agrees_with_single_ones() {
        let (n, roots) = (100_003, Roots::new(100_003, true));
        for k in (0..n).step_by(97) {
            assert!((roots.get(k) - root_of_unity(k, n).conj()).norm() < 2.0 * f64::EPSILON, "{k}");
        }
    }
}
