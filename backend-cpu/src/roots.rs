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

/// All the roots of one order, at a product each: a coarse root `c` and a fine one `1 + δ` give
/// `c + c·δ`, in which the errors of `δ` hardly count.
pub(crate) struct Roots {
    shift: u32,
    coarse: Vec<Complex64>,
    fine: Vec<Complex64>,
}

impl Roots {
    /// The powers of `exp(-2πi/n)`, or of its conjugate.
    pub fn new(n: usize, inverse: bool) -> Self {
        let shift = (n.ilog2() / 2).min(n.ilog2().saturating_sub(8));
        let orient = |z: Complex64| if inverse { z.conj() } else { z };
        let coarse = (0..=(n - 1) >> shift).map(|k| orient(root(k << shift, n))).collect();
        let step = |k| Complex::new(-2.0 * root(k, 2 * n).im.powi(2), root(k, n).im);
        Self { shift, coarse, fine: (0..1 << shift).map(step).map(orient).collect() }
    }

    /// Power `k`, which is below the order.
    #[inline]
    pub fn get(&self, k: usize) -> Complex64 {
        let coarse = self.coarse[k >> self.shift];
        coarse + coarse * self.fine[k & (self.fine.len() - 1)]
    }
}

/// Rounds to the working precision.
pub(crate) fn narrow<T: Real>(value: Complex64) -> Complex<T> {
    Complex::new(T::from_f64(value.re), T::from_f64(value.im))
}

/// The factors `w` of the kernels that untangle for a real line of even length `len`.
pub(crate) fn untangling(len: usize, inverse: bool, h: f64) -> impl Fn(usize) -> Complex64 {
    let roots = Roots::new(len, inverse);
    move |k| roots.get(k) * Complex::new(0.0, if inverse { h } else { -h })
}
