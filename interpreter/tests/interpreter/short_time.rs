//! The kernel of the inverse STFT, against the composition of plain transforms and products.

use crossfft_conformance::{Outcome, Suite};
use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{Call, Complex, Complex32, Complex64, Element, Error, Real, Result, Stft};
use crossfft_interpreter::Interpreter;
use crossfft_kernels::{Limits, Recipe};

use crate::devices;
use crate::random::variable;

const DEFAULT_PROBLEMS: u64 = 100;

#[test]
fn the_suites_own_cases_pass() {
    let cases = Suite::new(&Interpreter::new(devices::named("h100-cuda"))).cases();
    for case in cases.iter().filter(|case| ["stft", "chirp-z"].contains(&case.group())) {
        assert_eq!(case.run().outcome, Outcome::Passed, "{}", case.name());
    }
}

fn is_overlap_add(problem: &Problem) -> bool {
    matches!(problem.kind(), Kind::OverlapAdd { .. })
}

fn composed(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    match is_overlap_add(problem) {
        true => Err(Error::Unsupported("it is to be composed".into())),
        false => crossfft_kernels::recipe(problem, limits),
    }
}

/// One of the candidates that a tuning file could name.
fn labelled(problem: &Problem, limits: &Limits, choice: usize) -> Result<Recipe> {
    let labels = crossfft_kernels::labels(problem, limits)?;
    let label = &labels[if is_overlap_add(problem) { choice % labels.len() } else { 0 }];
    Ok(crossfft_kernels::candidate(problem, limits, label)?.expect("a label names its candidate"))
}

fn inverse<E: Element>(stft: &Stft, len: usize, device: &Interpreter) -> Result<Vec<f64>> {
    let mut plan = stft.plan::<E, _>(device)?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut number = || E::Real::from_f64(random.f64() - 0.5);
    let spectrum: Vec<_> =
        (0..plan.spectrum_len()).map(|_| Complex::new(number(), number())).collect();
    let mut signal = vec![E::default(); len];
    plan.inverse_into(&spectrum, &mut signal)?;
    Ok(bytemuck::cast_slice::<_, E::Real>(&signal).iter().map(|x| x.into_f64()).collect())
}

/// Whether the kernel took the problem of this seed.
fn agrees<E: Element>(seed: u64, limits: &Limits) -> Result<bool> {
    let mut random = fastrand::Rng::with_seed(seed);
    let longest = [12, 70, 300][random.usize(..3)];
    let frame = random.usize(1..=longest);
    let hop = (frame / random.usize(1..=6) + random.usize(..3)).clamp(1, frame);
    let mut shape: Vec<_> = (0..random.usize(1..=3)).map(|_| random.usize(1..=2)).collect();
    let (axis, frames) = (random.usize(..shape.len()), [3, 30, 6000 / longest][random.usize(..3)]);
    shape[axis] = frame + random.usize(..frames * hop);
    let window: Vec<_> = (0..frame).map(|_| 0.5 + random.f64()).collect();
    let stft = Stft::new(&shape, frame, hop).axis(axis as isize).centered(random.bool());
    let (stft, len) = (stft.window(window).prepare([Call::INVERSE_INTO]), shape.iter().product());

    let (plain, choice) = (Interpreter::new(limits.clone()), random.usize(..100));
    let device = match random.usize(..4) {
        0 => plain.misaligning(),
        1 => plain,
        _ => plain.choosing(move |problem, limits| labelled(problem, limits, choice)),
    };
    let actual = inverse::<E>(&stft, len, &device)?;
    let expected = inverse::<E>(&stft, len, &Interpreter::new(limits.clone()).choosing(composed))?;
    let size = expected.iter().fold(0.0, |size: f64, x| size.max(x.abs()));
    let bound = 16.0 * E::Real::PRECISION.epsilon() * size;
    match actual.iter().zip(&expected).position(|(a, b)| a.is_nan() || (a - b).abs() > bound) {
        Some(at) => Err(Error::Invalid(format!("number {at} of {stft:?} is wrong"))),
        None => Ok(device.explanations().iter().any(|text| text.contains("overlap-add"))),
    }
}

#[test]
fn random_inverses_agree_with_their_composition() {
    let first = variable("CROSSFFT_SEED").unwrap_or(0);
    let count = variable("CROSSFFT_INVERSES").unwrap_or(DEFAULT_PROBLEMS);
    let devices = devices::all();
    let is_fused = |&seed: &u64| {
        let (name, limits) = &devices[seed as usize % devices.len()];
        let outcome = match seed / devices.len() as u64 % 5 {
            0 => agrees::<Complex32>(seed, limits),
            1 => agrees::<f64>(seed, limits),
            2 => agrees::<Complex64>(seed, limits),
            _ => agrees::<f32>(seed, limits),
        };
        outcome.unwrap_or_else(|e| panic!("CROSSFFT_SEED={seed} CROSSFFT_INVERSES=1, {name}: {e}"))
    };
    let fused = (first..first + count).filter(is_fused).count() as u64;
    assert!(fused >= count / 3, "only {fused} of {count} took one kernel");
}
