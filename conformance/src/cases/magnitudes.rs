//! Data near the ends of the range of `f32`, and an infinity that nothing is added to.
//!
//! Multiplying by a power of two is exact. So the result for very small or very large data is held
//! against the same plan's for data of ordinary size, which other cases hold against the oracle.

use crossfft_core::problem::Problem;
use crossfft_core::raw::Arguments;
use crossfft_core::{Complex64, FftBackend, Real};

use super::Cases;
use crate::checks::{Checked, Plane, Stop, close, ensure};
use crate::random::Random;
use crate::shorthand::problem;
use crate::target::Target;
use crate::{Tier, oracle};

/// Scaled inverses, whose results are much smaller than their inputs.
const TINY: [&str; 10] = [
    "irfft:f32:[1048576]:scaled",
    "dct3:f32:[1048576]:scaled",
    "dst3:f32:[59049]:scaled",
    "ifft:f32:[65536]:scaled",
    "irfft:f32:[131072]:scaled",
    "ifft:f32:[65537]:scaled",
    "ifft:f32:[100003]:scaled",
    "irfft:f32:[16384]x16:scaled",
    "dct3:f32:[16384]x16:scaled",
    "irfft:f32:[512]x[512]:scaled",
];

/// The root mean square of those results. Bins near 1e-34 give this at 2²⁰ points.
const TINY_RESULT: f64 = 8.0 * f32::MIN_POSITIVE as f64;
/// The least for which the bound holds where subnormal numbers are flushed to zero.
const SMALL_RESULT: f64 = TINY_RESULT / f32::EPSILON as f64;

/// Transforms with each of the radices whose butterflies have small constants.
const HUGE: [&str; 8] = [
    "fft:f32:[250]",
    "fft:f32:[100000]",
    "fft:f32:[250]x16",
    "fft:f32:[1024]x16",
    "ifft:f32:[9009]",
    "fft:f32:[117]x16",
    "rfft:f32:[100000]",
    "fft:f32:[225]x[200]",
];

/// The largest magnitude in their results.
const HUGE_RESULT: f64 = f32::MAX as f64 / 2.0;

const KINDS: [&str; 11] =
    ["fft", "ifft", "rfft", "irfft", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"];

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for text in TINY {
        cases.check(format!("magnitudes/tiny/{text}"), Tier::Standard, move |target| {
            if !target.backend.info().keeps_subnormals {
                return Err(Stop::Skipped("the device may flush subnormal numbers".into()));
            }
            tiny(target, text, TINY_RESULT)
        });
        cases.check(format!("magnitudes/small/{text}"), Tier::Standard, move |target| {
            tiny(target, text, SMALL_RESULT)
        });
    }
    for text in HUGE {
        cases.check(format!("magnitudes/huge/{text}"), Tier::Standard, move |target| {
            huge(target, text)
        });
    }
    for kind in KINDS {
        let name = format!("magnitudes/infinity-at-length-one/{kind}");
        cases.check(name, Tier::Standard, move |target| infinity(target, kind));
    }
}

/// The real numbers of a problem's packed input.
fn input_numbers(problem: &Problem) -> usize {
    problem.input_reach().len() * problem.kind().input_domain().parts()
}

fn transformed<B: FftBackend>(
    target: &Target<B>,
    problem: &Problem,
    input: &[f32],
) -> Result<Vec<Complex64>, Stop> {
    let domain = problem.kind().output_domain();
    let mut output = vec![f32::NAN; problem.output_reach().len() * domain.parts()];
    target.plan(problem)?.execute(Arguments::new(input, &mut output))?;
    Ok(Plane::of(&output).unpacked(domain))
}

fn times(numbers: &[f32], factor: f64) -> Vec<f32> {
    numbers.iter().map(|&x| f32::from_f64(f64::from(x) * factor)).collect()
}

fn noise(problem: &Problem) -> Vec<f32> {
    let mut random = Random::named(&problem.to_string());
    (0..input_numbers(problem)).map(|_| random.real() as f32).collect()
}

/// Checks the transform of `data` times `factor`.
fn holds_at<B: FftBackend>(
    target: &Target<B>,
    problem: &Problem,
    data: &[f32],
    factor: f64,
) -> Checked {
    let (extreme, power_of_two) = (times(data, factor), factor.log2().round().exp2());
    let expected = transformed(target, problem, &times(&extreme, power_of_two.recip()))?;
    let actual: Vec<_> =
        transformed(target, problem, &extreme)?.iter().map(|x| x / power_of_two).collect();
    close("the result", &actual, &expected, oracle::bound(problem))
}

fn tiny<B: FftBackend>(target: &Target<B>, text: &str, size: f64) -> Checked {
    let problem = problem(text);
    let data = noise(&problem);
    let result = transformed(target, &problem, &data)?;
    let mean_square = result.iter().map(Complex64::norm_sqr).sum::<f64>() / result.len() as f64;
    holds_at(target, &problem, &data, size / mean_square.sqrt())
}

fn huge<B: FftBackend>(target: &Target<B>, text: &str) -> Checked {
    let problem = problem(text);
    let (parts, mut share) = (problem.kind().input_domain().parts(), 0.0f64);
    // The result of a tone is all in a few bins, and so are its partial sums.
    let tone = |cycles_per_element: f64| {
        let sample = |number: usize| {
            let z = Complex64::cis(
                std::f64::consts::TAU * cycles_per_element * (number / parts) as f64,
            );
            [z.re, z.im][number % parts] as f32
        };
        (0..input_numbers(&problem)).map(sample).collect()
    };
    for data in [noise(&problem), tone(0.24), tone(0.128), tone(0.461)] {
        let peak =
            transformed(target, &problem, &data)?.iter().map(|x| x.norm()).fold(0.0, f64::max);
        share = share.max(holds_at(target, &problem, &data, HUGE_RESULT / peak)?);
    }
    Ok(share)
}

fn infinity<B: FftBackend>(target: &Target<B>, kind: &str) -> Checked {
    for shape in ["[1]", "[1]:scaled", "19x[1]", "19x[1]:ortho", "[1]x[1]"] {
        let problem = problem(&format!("{kind}:f32:{shape}"));
        let parts = problem.kind().input_domain().parts();
        let number = |index: usize| if index.is_multiple_of(parts) { f32::INFINITY } else { 0.0 };
        let result = transformed(
            target,
            &problem,
            &Vec::from_iter((0..input_numbers(&problem)).map(number)),
        )?;
        let is_infinity = |x: &Complex64| *x == Complex64::from(f64::INFINITY);
        ensure!(result.iter().all(is_infinity), "{problem} turns infinity into {result:?}");
    }
    Ok(0.0)
}
