//! The backend on `wgpu:0`'s adapter, opened with lower limits than its own. `tests/conformance` in
//! the repository's root runs the suite within the adapter's limits.
//!
//! `CROSSFFT_REQUIRE=wgpu` makes a missing adapter a failure, and `CROSSFFT_TIER=standard` runs more.

mod cutting;
mod errors;
mod functions;
mod interop;
mod rig;
mod transfers;

use std::env;

use crossfft_conformance::{Outcome, Suite, Tier};
use crossfft_wgpu::Wgpu;
use libtest_mimic::{Arguments, Completion, Trial};
use rig::Rig;

type Checked = Result<(), Box<dyn std::error::Error>>;
type Test = (&'static str, fn() -> Checked);

/// Why a test cannot run on this adapter.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Lacking(&'static str);

fn main() {
    let trials = match Wgpu::devices() {
        Ok(_) => trials(),
        Err(reason) => {
            let is_required =
                env::var("CROSSFFT_REQUIRE").is_ok_and(|names| names.contains("wgpu"));
            vec![Trial::ignorable_test("wgpu/is-available", move || match is_required {
                true => Err(format!("it is required, but {reason}").into()),
                false => Ok(Completion::ignored_with(reason)),
            })]
        }
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trials() -> Vec<Trial> {
    let own = [cutting::TESTS, errors::TESTS, functions::TESTS, interop::TESTS, transfers::TESTS];
    let trial = |(name, test): Test| {
        Trial::ignorable_test(format!("wgpu/{name}"), move || match test() {
            Err(reason) if reason.is::<Lacking>() => Ok(Completion::ignored_with(reason)),
            outcome => Ok(outcome.map(|()| Completion::Completed)?),
        })
    };
    own.concat().into_iter().map(trial).chain(suite_within_defaults()).collect()
}

/// The conformance suite, on a device with WebGPU's default limits and no optional feature.
fn suite_within_defaults() -> impl Iterator<Item = Trial> {
    let is_smoke = env::var("CROSSFFT_TIER").ok().is_none_or(|tier| tier == "smoke");
    let suite = Suite::new(&Rig::with_defaults().backend);
    let cases = suite.tier(if is_smoke { Tier::Smoke } else { Tier::Standard }).cases();
    cases.into_iter().map(|case| {
        let name = format!("wgpu/defaults/{}", case.name());
        Trial::ignorable_test(name, move || match case.run().outcome {
            Outcome::Passed => Ok(Completion::Completed),
            Outcome::Failed(reason) => Err(reason.into()),
            Outcome::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        })
    })
}
