//! One line of any length that the device holds. The input is a few impulses in zeroed memory, so
//! each output is a short sum of roots of unity, and stretches of the output are read back.

use crossfft_core::problem::{Domain, Kind};
use crossfft_core::{Complex64, FftBackend};

use super::separable::stretches;
use super::{Checked, Plane, close};
use crate::oracle::{self, Exact, root};
use crate::random::Random;
use crate::shorthand::problem;
use crate::target::Target;

/// Checks the shorthand of an unscaled, out-of-place Fourier transform of one line.
pub(crate) fn check<B: FftBackend>(target: &Target<B>, text: &str) -> Checked {
    let problem = problem(text);
    let (kind, precision, n) = (problem.kind(), problem.precision(), problem.points());
    let (from, to) = (kind.input_domain(), kind.output_domain());
    let (inputs, outputs) = kind.periods(n, true);
    let (_room, mut plan) =
        target.plan_large(&problem, [inputs * from.parts(), outputs * to.parts()])?;

    let mut random = Random::named(text);
    let mut input = target.zeros(precision, inputs * from.parts())?;
    let mut impulses = Vec::new();
    for at in [1, inputs - 1].into_iter().chain((0..6).map(|part| inputs / 7 * part + 2 + part)) {
        let plane = Plane::packed(precision, from, &[random.complex()]);
        input.write(at * from.parts(), &plane)?;
        let mirrored = kind == Kind::RealInverse && 2 * at < n;
        impulses.push((at, plane.unpacked(from)[0] * if mirrored { 2.0 } else { 1.0 }));
    }
    let mut output = target.zeros(precision, outputs * to.parts())?;
    output.compute(&mut plan, Some(&input), None)?;

    let exact = |k: usize| {
        let term = |&(at, value): &(usize, Complex64)| {
            let wave = root(at as u128 * k as u128, n as u128);
            let inverse = matches!(kind, Kind::Inverse | Kind::RealInverse);
            Exact::from(value) * if inverse { wave.conj() } else { wave }
        };
        let sum =
            impulses.iter().map(term).fold(Exact::default(), |sum, term| sum + term).rounded();
        if to == Domain::Real { sum.re.into() } else { sum }
    };
    let (mut actual, mut expected) = (Vec::new(), Vec::new());
    for stretch in stretches(outputs, 64, &mut random) {
        let plane = output.read(stretch.start * to.parts(), stretch.len() * to.parts())?;
        actual.extend(plane.unpacked(to));
        expected.extend(stretch.map(exact));
    }
    close("the sampled output", &actual, &expected, oracle::bound(&problem))
}
