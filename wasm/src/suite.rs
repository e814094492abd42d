//! The conformance suite on each instruction set and on rustfft, and the checks in [`platform`].

use crossfft::Engine;
use crossfft::backend::PlanOptions;
use crossfft::cpu::{Cpu, InstructionSet};
use crossfft_conformance::{Outcome, Suite, Tier};

use crate::host::say;
use crate::{Result, platform};

type Test = (String, Box<dyn Fn() -> Outcome>);

/// Runs the tests whose names have one of `filters` in them, or all if there is none.
pub fn run(tier: Tier, filters: &[&str]) -> Result<()> {
    let mut tests = tests(tier)?;
    tests.retain(|(name, _)| filters.is_empty() || filters.iter().any(|part| name.contains(part)));
    let (mut passed, mut ignored, mut failed) = (0, 0, 0);
    for (name, test) in tests {
        // A panic cannot be caught here, so this is the only chance to say which test it was in.
        let running = name.clone();
        std::panic::set_hook(Box::new(move |panic| say(&format!("FAILED {running}: {panic}"))));
        match test() {
            Outcome::Passed => passed += 1,
            Outcome::Skipped(reason) => {
                ignored += 1;
                say(&format!("ignored {name}: {reason}"));
            }
            Outcome::Failed(reason) => {
                failed += 1;
                say(&format!("FAILED {name}: {reason}"));
            }
        }
    }
    let summary = format!("{passed} passed; {failed} failed; {ignored} ignored");
    if failed > 0 || passed == 0 {
        return Err(summary.into());
    }
    say(&summary);
    Ok(())
}

fn tests(tier: Tier) -> Result<Vec<Test>> {
    let mut tests = Vec::<Test>::new();
    for (name, check) in platform::CHECKS {
        let failure = |error: Box<dyn std::error::Error>| Outcome::Failed(error.to_string());
        let test = move || check().map_or_else(failure, |()| Outcome::Passed);
        tests.push((format!("platform/{name}"), Box::new(test)));
    }
    let mut add = |prefix: String, cpu: Cpu, engine| {
        let mut options = PlanOptions::default();
        options.engine = engine;
        for case in Suite::new(&cpu).options(options).tier(tier).cases() {
            tests.push((format!("{prefix}/{}", case.name()), Box::new(move || case.run().outcome)));
        }
    };
    for set in InstructionSet::available() {
        add(set.to_string(), Cpu::new().with_instruction_set(set)?, Engine::Generated);
    }
    add("vendor".into(), Cpu::new(), Engine::Vendor);
    Ok(tests)
}
