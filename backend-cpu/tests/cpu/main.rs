//! The conformance suite on each instruction set, as `cpu/SET/GROUP/DETAIL`, and what the CPU backend
//! promises beyond it. A set that this processor lacks is reported as ignored.

#[cfg(unix)]
mod fenced;
mod paths;
mod plans;

use std::process::ExitCode;

use crossfft_conformance::{Case, Outcome, Suite};
use crossfft_core::Engine;
use crossfft_core::backend::PlanOptions;
use crossfft_cpu::{Cpu, InstructionSet};
use libtest_mimic::{Arguments, Completion, Trial};

fn main() -> ExitCode {
    use InstructionSet::{Avx2, Avx512, Neon, Scalar};
    let mut trials = plans::trials();
    for set in [Scalar, Neon, Avx2, Avx512] {
        // An odd count of threads splits nothing evenly.
        match Cpu::with_threads(3).and_then(|cpu| cpu.with_instruction_set(set)) {
            Ok(cpu) => {
                #[cfg(unix)]
                trials.push(fenced::trial(&cpu));
                let suite = Suite::new(&cpu).options(options(Engine::Generated));
                let own = paths::problems().into_iter().map(|p| suite.replay(&p).expect(&p));
                trials.extend(suite.cases().into_iter().chain(own).map(|case| trial(set, case)));
            }
            Err(reason) => trials
                .push(Trial::ignorable_test(format!("cpu/{set}/is-available"), || {
                    Ok(Completion::ignored_with(reason))
                })),
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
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
