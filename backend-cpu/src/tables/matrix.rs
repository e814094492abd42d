//! A transform as the real matrix that its definition gives, with complex numbers as two real ones.

use std::f64::consts::SQRT_2;

use crossfft_core::math::Roots;
use crossfft_core::problem::{Kind, TrigType};
use num_complex::Complex64;

use crate::pass::Transform;

pub(crate) struct Matrix {
    transform: Transform,
    /// Every angle of the definition is a multiple of a full turn over this.
    order: usize,
    roots: Roots,
}

impl Matrix {
    /// The transform is no convolution.
    pub fn new(transform: &Transform) -> Self {
        let n = transform.len;
        let order = match transform.kind {
            Kind::Dct(TrigType::I) => 2 * (n - 1),
            Kind::Dst(TrigType::I) => 2 * (n + 1),
            Kind::Dct(TrigType::IV) | Kind::Dst(TrigType::IV) => 8 * n,
            Kind::Dct(_) | Kind::Dst(_) => 4 * n,
            _ => n,
        };
        // The roots of a cosine or sine transform have positive angles, as an inverse's have.
        let roots = Roots::new(order, transform.is_inverse() || transform.is_trig());
        Self { transform: *transform, order, roots }
    }

    /// What real number `j` of the input is multiplied by, in real number `k` of the output.
    pub fn entry(&self, j: usize, k: usize) -> f64 {
        let Transform { kind, len, scale, .. } = self.transform;
        let root = |power: usize| self.roots.get(power % self.order);
        let product = |power, is_imag_input, is_imag_output| match (is_imag_input, is_imag_output) {
            (false, true) => root(power).im,
            (true, false) => -root(power).im,
            _ => root(power).re,
        };
        scale
            * match kind {
                Kind::Dct(kind) => self.cosine(kind, j, k),
                Kind::Dst(kind) => self.sine(kind, j, k),
                Kind::RealForward => product(j * (k / 2), false, k % 2 == 1),
                Kind::RealInverse => {
                    // A bin stands for its mirror image too, unless it is its own.
                    let images = if j / 2 == 0 || 2 * (j / 2) == len { 1.0 } else { 2.0 };
                    images * product(j / 2 * k, j % 2 == 1, false)
                }
                _ => product(j / 2 * (k / 2), j % 2 == 1, k % 2 == 1),
            }
    }

    /// The entries of number `j` of the input, two to a complex number, with zeros after the last.
    pub fn row(&self, j: usize, pairs: usize) -> impl Iterator<Item = Complex64> {
        let [_, outputs] = self.transform.numbers();
        let entry = move |k| if k < outputs { self.entry(j, k) } else { 0.0 };
        (0..pairs).map(move |pair| Complex64::new(entry(2 * pair), entry(2 * pair + 1)))
    }

    fn cosine(&self, kind: TrigType, j: usize, k: usize) -> f64 {
        let last = self.transform.len - 1;
        let (power, is_end_input, is_end_output) = match kind {
            TrigType::I => (j * k, j == 0 || j == last, k == 0 || k == last),
            TrigType::II => ((2 * j + 1) * k, false, k == 0),
            TrigType::III => (j * (2 * k + 1), j == 0, false),
            _ => ((2 * j + 1) * (2 * k + 1), false, false),
        };
        self.roots.get(power % self.order).re * self.weight(is_end_input, is_end_output)
    }

    fn sine(&self, kind: TrigType, j: usize, k: usize) -> f64 {
        let last = self.transform.len - 1;
        let (power, is_end_input, is_end_output) = match kind {
            TrigType::I => ((j + 1) * (k + 1), false, false),
            TrigType::II => ((2 * j + 1) * (k + 1), false, k == last),
            TrigType::III => ((j + 1) * (2 * k + 1), j == last, false),
            _ => ((2 * j + 1) * (2 * k + 1), false, false),
        };
        self.roots.get(power % self.order).im * self.weight(is_end_input, is_end_output)
    }

    /// A sample counts twice in the line's extension, unless it is an end point on the mirror.
    fn weight(&self, is_end_input: bool, is_end_output: bool) -> f64 {
        // No weight is a product of two rounded roots, whose error would add up over the axes.
        match (self.transform.ortho, is_end_input, is_end_output) {
            (true, true, true) | (false, true, _) => 1.0,
            (true, true, false) | (true, false, true) => SQRT_2,
            (_, false, _) => 2.0,
        }
    }
}
