//! The conformance suite on each instruction set, as `cpu/SET/GROUP/DETAIL`, and what the CPU backend
//! promises beyond it. A set that this processor lacks is reported as ignored.
//!
//! The suite's smoke tier runs, as the facade's tests run its standard one on the fastest set. With
//! `CROSSFFT_TIER=standard` that runs on every set, and with `sweeps` the sweeps do too.
//! `CROSSFFT_CACHES=small` or `large` plans for another processor's caches.

mod bounds;
#[cfg(unix)]
mod fenced;
mod forced;
mod paths;
mod plans;

use std::process::ExitCode;

use crossfft_conformance::{Case, Outcome, Suite, Tier};
use crossfft_core::Engine;
use crossfft_core::backend::PlanOptions;
use crossfft_cpu::internals::Caches;
use crossfft_cpu::{Cpu, InstructionSet};
use libtest_mimic::{Arguments, Completion, Trial};

fn main() -> ExitCode {
    use InstructionSet::{Avx2, Avx512, Neon, Scalar, Simd128};
    caches().assume();
    let mut trials = plans::trials();
    trials.push(bounds::trial());
    for set in [Scalar, Simd128, Neon, Avx2, Avx512] {
        // An odd count of threads splits nothing evenly.
        match Cpu::with_threads(3).and_then(|cpu| cpu.with_instruction_set(set)) {
            Ok(cpu) => {
                #[cfg(unix)]
                trials.push(fenced::trial(&cpu));
                trials.extend(paths::trials(&cpu));
                trials.extend(cases(&cpu).into_iter().map(|case| trial(set, case)));
            }
            Err(reason) => trials
                .push(Trial::ignorable_test(format!("cpu/{set}/is-available"), || {
                    Ok(Completion::ignored_with(reason))
                })),
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The tests of paths expect certain choices, so they do not take the machine's own caches.
fn caches() -> Caches {
    match std::env::var("CROSSFFT_CACHES").as_deref() {
        Ok("small") => Caches { l1_bytes: 16 << 10, l1_ways: 4, l2_bytes: 256 << 10 },
        Ok("large") => Caches { l1_bytes: 96 << 10, l1_ways: 12, l2_bytes: 3 << 20 },
        _ => Caches::TYPICAL,
    }
}

fn cases(cpu: &Cpu) -> Vec<Case> {
    let tier = match std::env::var("CROSSFFT_TIER").as_deref() {
        Ok("smoke") | Err(_) => Tier::Smoke,
        Ok("sweeps" | "exhaustive") => Tier::Exhaustive,
        Ok(_) => Tier::Standard,
    };
    let mut cases = Suite::new(cpu).options(options(Engine::Generated)).tier(tier).cases();
    // The arrays of many GiB try the counting of elements, which no instruction set changes.
    cases.retain(|case| case.tier() != Tier::Slow);
    cases
}

fn options(engine: Engine) -> PlanOptions {
    let mut options = PlanOptions::default();
    options.engine = engine;
    options
}

fn trial(set: InstructionSet, case: Case) -> Trial {
    Trial::ignorable_test(format!("cpu/{set}/{}", case.name()), move || match case.run().outcome {
        Outcome::Passed => Ok(Completion::Completed),
        Outcome::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Outcome::Failed(reason) => Err(reason.into()),
    })
}
