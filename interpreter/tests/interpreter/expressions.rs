//! The kernels of expressions and reductions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossfft_conformance::{Outcome, Suite};
use crossfft_core::{Ops, Result};
use crossfft_interpreter::Interpreter;

use crate::devices;
use crate::random::variable;

const DEFAULT_PROBLEMS: u64 = 400;

#[test]
fn random_expressions_pass() {
    let first = variable("CROSSFFT_SEED").unwrap_or(0);
    let count = variable("CROSSFFT_PROBLEMS").unwrap_or(DEFAULT_PROBLEMS);
    let devices = devices::all();
    for seed in first..first + count {
        let (name, limits) = &devices[seed as usize % devices.len()];
        let case = Suite::new(&Interpreter::new(limits.clone())).replay(&format!("expr:{seed}"));
        if let Outcome::Failed(reason) | Outcome::Skipped(reason) = case.unwrap().run().outcome {
            panic!("CROSSFFT_SEED={seed} CROSSFFT_PROBLEMS=1, on {name}:\n{reason}");
        }
    }
}

#[test]
fn the_suites_own_cases_pass() {
    let cases = Suite::new(&Interpreter::new(devices::named("h100-cuda"))).cases();
    for case in cases.iter().filter(|case| case.group() == "expr") {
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
