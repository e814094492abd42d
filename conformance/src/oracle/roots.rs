//! The roots of unity `exp(-2πi·k/n)`. The angle is reduced in integers, so it loses nothing.

use super::{Exact, Wide};

/// One root, from the Taylor series at the nearest multiple of a quarter turn.
pub(crate) fn root(k: u128, n: u128) -> Exact {
    let quarters = 4 * (k % n);
    let nearest = (2 * quarters + n) / (2 * n);
    let rest = quarters as i128 - (nearest * n) as i128;
    let angle = Wide::HALF_PI * Wide::from(rest as f64).over(n as f64);
    let square = angle * angle;
    let (mut cos, mut sinc) = (Wide::ONE, Wide::ONE);
    for term in (1..=14).rev().map(|term| f64::from(2 * term)) {
        cos = Wide::ONE - (square * cos).over(term * (term - 1.0));
        sinc = Wide::ONE - (square * sinc).over(term * (term + 1.0));
    }
    let sin = angle * sinc;
    let (re, im) = [(cos, -sin), (-sin, -cos), (-cos, sin), (sin, cos)][nearest as usize % 4];
    Exact { re, im }
}

/// Every root of one order, each as a product from two tables of about `√n` entries.
pub(crate) struct Roots {
    order: usize,
    coarse: Vec<Exact>,
    fine: Vec<Exact>,
}

impl Roots {
    pub fn new(order: usize) -> Self {
        let step = order.isqrt();
        let at = |k: usize| root(k as u128, order as u128);
        Self {
            order,
            coarse: (0..order).step_by(step).map(at).collect(),
            fine: (0..step).map(at).collect(),
        }
    }

    /// The root whose exponent is `a·b`.
    pub fn power(&self, a: usize, b: usize) -> Exact {
        let k = (a as u128 * b as u128 % self.order as u128) as usize;
        self.coarse[k / self.fine.len()] * self.fine[k % self.fine.len()]
    }
}
