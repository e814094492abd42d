//! Roots of unity, each within about one rounding of the exact value and with no common bias.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use num_complex::Complex64;

/// The equal arcs that the first octant is cut into.
const ARCS: usize = 32;

/// The sine and the cosine at the ends of the arcs, each as an `f64` and what that lacks. They come
/// from their series in fixed point.
static ANCHORS: [[[f64; 2]; 2]; ARCS + 1] = {
    const ONE: i128 = 1 << 61;
    const PI: i128 = 0x6487_ed51_10b4_611a;
    const fn split(fixed: i128) -> [f64; 2] {
        [fixed as f64 / ONE as f64, (fixed - fixed as f64 as i128) as f64 / ONE as f64]
    }
    let (mut anchors, mut arc) = ([[[0.0; 2]; 2]; ARCS + 1], 0);
    while arc <= ARCS {
        let angle = PI * arc as i128 / (4 * ARCS as i128);
        let (mut term, mut sums, mut power) = (ONE, [0; 4], 0);
        while term != 0 {
            sums[power % 4] += term;
            power += 1;
            term = term * angle / ONE / power as i128;
        }
        anchors[arc] = [split(sums[1] - sums[3]), split(sums[0] - sums[2])];
        arc += 1;
    }
    anchors
};

/// `exp(-2πi·k/n)`. Symmetry brings the angle into the first octant in integers, so the error does
/// not grow with `k` or `n`, and roots that mirror each other have parts of exactly equal size.
pub fn root_of_unity(k: usize, n: usize) -> Complex64 {
    let (eighths, n) = (8 * (k % n) as u64, n as u64);
    in_octant(eighths / n, eighths % n, n)
}

/// The root that lies `rest / n` of the way through an octant.
#[inline]
fn in_octant(octant: u64, rest: u64, n: u64) -> Complex64 {
    let from_axis = if octant.is_multiple_of(2) { rest } else { n - rest };
    let (sin, cos) = if from_axis == n {
        (FRAC_1_SQRT_2, FRAC_1_SQRT_2)
    } else {
        sin_cos_of_octant(from_axis, n)
    };
    let (re, im) = if matches!(octant, 1 | 2 | 5 | 6) { (sin, cos) } else { (cos, sin) };
    let (is_left, is_below) = ((2..6).contains(&octant), octant < 4);
    Complex64::new(if is_left { -re } else { re }, if is_below { -im } else { im })
}

/// The sine and cosine of `part / whole` of π/4: those of the nearest anchor, turned by the rest of
/// the angle. That is so small that four terms of each series do, and their errors hardly count.
#[inline]
fn sin_cos_of_octant(part: u64, whole: u64) -> (f64, f64) {
    let (arcs, per_whole) = ((part * ARCS as u64) as i64, 1.0 / whole as i64 as f64);
    let nearest = (arcs as f64 * per_whole + 0.5) as i32;
    let rest =
        (arcs - i64::from(nearest) * whole as i64) as f64 * (per_whole * (FRAC_PI_4 / ARCS as f64));
    let square = rest * rest;
    let sin_rest =
        rest - rest * square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5040.0)));
    let one_less_cos_rest = square * (0.5 - square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    let [[sin, sin_lack], [cos, cos_lack]] = ANCHORS[nearest as usize];
    (
        sin + (sin_lack + cos * sin_rest - sin * one_less_cos_rest),
        cos + (cos_lack - sin * sin_rest - cos * one_less_cos_rest),
    )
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
        let shift = (n.ilog2() / 2).min(n.ilog2().saturating_sub(7));
        let orient = |z: Complex64| if inverse { z.conj() } else { z };
        // Stepping through the octants spares a division for each root.
        let (mut octant, mut rest) = (0, 0);
        let coarse = (0..((n - 1) >> shift) + 1).map(|_| {
            let root = in_octant(octant, rest, n as u64);
            rest += 8 << shift;
            while rest >= n as u64 {
                (octant, rest) = (octant + 1, rest - n as u64);
            }
            root
        });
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
        assert_eq!([root_of_unity(1, 6).re, root_of_unity(1, 12).im], [0.5, -0.5]);
        for k in 0..128 {
            // These angles are off by less than half an epsilon, and the library's sines by another half.
            let expected = Complex64::cis(-std::f64::consts::TAU * k as f64 / 1024.0);
            assert!((root_of_unity(k, 1024) - expected).norm() < f64::EPSILON, "{k}");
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
