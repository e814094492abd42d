//! The kernels of expressions: alone, in reductions, and within transforms.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossfft_conformance::{Outcome, Suite};
use crossfft_core::expr::{Expr, table};
use crossfft_core::{Complex, Convolution, Fft, Ops, Result, Stft, TrigType};
use crossfft_interpreter::Interpreter;
use half::f16;

use crate::devices;
use crate::random::variable;

const DEFAULT_PROBLEMS: u64 = 400;
/// One seed in so many has arrays that are aligned only to a real number.
const MISALIGNED_PERIOD: u64 = 7;

#[test]
fn random_expressions_pass() {
    random_cases_pass("expr");
}

#[test]
fn random_mapped_transforms_pass() {
    random_cases_pass("mapped");
}

fn random_cases_pass(group: &str) {
    let first = variable("CROSSFFT_SEED").unwrap_or(0);
    let count = variable("CROSSFFT_PROBLEMS").unwrap_or(DEFAULT_PROBLEMS);
    let devices = devices::all();
    for seed in first..first + count {
        let (name, limits) = &devices[seed as usize % devices.len()];
        let mut device = Interpreter::new(limits.clone());
        if seed % MISALIGNED_PERIOD == 0 {
            device = device.misaligning();
        }
        let case = Suite::new(&device).replay(&format!("{group}:{seed}"));
        if let Outcome::Failed(reason) | Outcome::Skipped(reason) = case.unwrap().run().outcome {
            panic!("CROSSFFT_SEED={seed} CROSSFFT_PROBLEMS=1, on {name}:\n{reason}");
        }
    }
}

#[test]
fn the_suites_own_cases_pass() {
    let cases = Suite::new(&Interpreter::new(devices::named("h100-cuda"))).cases();
    for case in cases.iter().filter(|case| ["expr", "mapped"].contains(&case.group())) {
        assert_eq!(case.run().outcome, Outcome::Passed, "{}", case.name());
    }
}

#[test]
fn a_new_scalar_or_length_compiles_nothing() -> Result<()> {
    let compiled = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&compiled);
    let device = Interpreter::new(devices::named("h100-cuda"))
        .rewriting(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
    let mut ops = Ops::new(&device);
    for (len, step) in [(100, 0.5), (100, 0.25), (3000, 2.0)] {
        let mut data = vec![1.0f32; len];
        ops.map(&mut data, |x| x * step)?;
        assert_eq!(data, vec![step; len]);
    }
    assert_eq!(compiled.load(Ordering::Relaxed), 1);
    Ok(())
}

#[test]
fn expressions_are_fused_and_a_new_scalar_or_table_compiles_nothing() -> Result<()> {
    let compiled = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&compiled);
    let device = Interpreter::new(devices::named("h100-cuda"))
        .rewriting(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
    let decibels = |gain: f32| {
        let windowed =
            Fft::real([8, 256]).axes([1]).before(|x: Expr<f32>| x * table([256], &[gain; 256]));
        windowed.after(|bin| bin.norm_sqr().log10() * gain).plan::<i16, f16, _>(&device)
    };
    let mut explanations = vec![decibels(1.0)?.explain(), decibels(10.0)?.explain()];
    assert_eq!(compiled.load(Ordering::Relaxed), 1);

    let frames = Stft::new([4000], 400, 160).centered(false).after(|bin| bin.norm_sqr());
    let cosines = Fft::dct([64, 64], TrigType::II).before(|x: Expr<f32>| x - 128.0);
    let filtered = Convolution::new([9000], [9]).after(|x: Expr<f32>| x.max(x.index(0)));
    explanations.extend([
        frames.plan::<Complex<i8>, f32, _>(&device)?.explain(),
        Stft::new([4000], 400, 160).inverse().plan::<Complex<f16>, f16, _>(&device)?.explain(),
        cosines.plan::<u8, f32, _>(&device)?.explain(),
        filtered.plan::<f16, f16, _>(&device)?.explain(),
        Fft::complex([512, 512])
            .inverse()
            .plan::<Complex<f16>, Complex<f16>, _>(&device)?
            .explain(),
    ]);
    for explanation in explanations {
        assert!(explanation.contains(":after") || explanation.contains(":before"), "{explanation}");
        assert!(!explanation.contains("a pass of its own"), "{explanation}");
    }
    Ok(())
}
