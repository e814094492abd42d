//! One line too long for the oracle, checked by what only a Fourier transform does.
//!
//! A linear map that takes an impulse to the right wave, and a shift to a turn of phase, is the
//! transform. Parseval's identity and the round trip through the inverse are checked too. The data
//! is coarse, so that sums of inputs are exact and the only errors are the transform's.

use crossfft_core::problem::{Domain, Kind, Problem};
use crossfft_core::raw::RawPlan;
use crossfft_core::{Complex64, FftBackend};

use super::{Checked, Plane, Stop, close, ensure};
use crate::oracle::{self, Roots, Wide};
use crate::random::Random;
use crate::shorthand::problem;
use crate::target::Target;

/// Checks `forward`, the shorthand of an unscaled `fft` or `rfft` of one line, and its inverse.
pub(crate) fn check<B: FftBackend>(target: &Target<B>, forward: &str) -> Checked {
    let (forward, inverse) = (problem(forward), problem(&format!("i{forward}:scaled")));
    let mut plans = [target.plan(&forward)?, target.plan(&inverse)?];
    judge(&forward, &mut |inverse, input| apply(target, &mut plans[usize::from(inverse)], input))
}

fn apply<B: FftBackend>(
    target: &Target<B>,
    plan: &mut RawPlan<B>,
    input: &[Complex64],
) -> Result<Vec<Complex64>, Stop> {
    let (kind, precision) = (plan.problem().kind(), plan.problem().precision());
    let input = target.upload(&Plane::packed(precision, kind.input_domain(), input))?;
    let numbers = plan.problem().output_reach().len() * kind.output_domain().parts();
    let mut output = target.zeros(precision, numbers)?;
    output.compute(plan, Some(&input), None)?;
    Ok(output.read(0, numbers)?.unpacked(kind.output_domain()))
}

type Apply<'a> = &'a mut dyn FnMut(bool, &[Complex64]) -> Result<Vec<Complex64>, Stop>;

fn judge(problem: &Problem, apply: Apply<'_>) -> Checked {
    let (n, bound) = (problem.points(), oracle::bound(problem));
    let real = problem.kind().input_domain() == Domain::Real;
    let mut random = Random::named(&problem.to_string());
    let (position, shift) = (random.below(n) | 1, random.below(n) | 1);
    let mut draw = |mean: f64| -> Vec<Complex64> {
        let value = |x: Complex64| if real { (x.re + mean).into() } else { x + mean };
        (0..n).map(|_| value(random.coarse(16))).collect()
    };
    let (x, y) = (draw(0.0), draw(1.0));
    let roots = Roots::new(n);

    let mut impulse = vec![Complex64::ZERO; n];
    impulse[position % n] = Complex64::ONE;
    let actual = apply(false, &impulse)?;
    let wave: Vec<_> = (0..actual.len()).map(|k| roots.power(k, position).rounded()).collect();
    let mut share = close("the transform of an impulse", &actual, &wave, bound)?;

    // Each identity has two or three computed transforms in it, and allows each its bound.
    let (of_x, of_y) = (apply(false, &x)?, apply(false, &y)?);
    let sum = |a: &[Complex64], b: &[Complex64]| -> Vec<_> {
        a.iter().zip(b).map(|(a, b)| a + 2.0 * b).collect()
    };
    let actual = apply(false, &sum(&x, &y))?;
    share = share.max(close("the transform of a sum", &actual, &sum(&of_x, &of_y), 2.0 * bound)?);

    let mut shifted = x.clone();
    shifted.rotate_right(shift % n);
    let turn = |(k, bin): (usize, &Complex64)| bin * roots.power(k, shift).rounded();
    let turned: Vec<_> = of_x.iter().enumerate().map(turn).collect();
    share =
        share.max(close("a shifted transform", &apply(false, &shifted)?, &turned, 2.0 * bound)?);

    let halved = problem.kind() == Kind::RealForward;
    let mirrored = |k: usize| halved && k > 0 && 2 * k < n;
    let ratio = energy(&of_x, &mirrored) / energy(&x, &|_| false) / n as f64;
    let error = (ratio.sqrt() - 1.0).abs();
    ensure!(error <= bound, "Parseval's identity is off by {error:.2e}, over {bound:.2e}");

    Ok(share.max(close("the round trip", &apply(true, &of_y)?, &y, 2.0 * bound)?))
}

fn energy(values: &[Complex64], counts_twice: &dyn Fn(usize) -> bool) -> f64 {
    let term = |(k, value): (usize, &Complex64)| {
        Wide::from(value.norm_sqr() * if counts_twice(k) { 2.0 } else { 1.0 })
    };
    let sum = values.iter().enumerate().map(term).fold(Wide::default(), |sum, term| sum + term);
    sum.rounded()
}
