//! The conformance suite's problems on the kernels that other devices would get: a large GPU, and
//! a small one. `.ci/oclgrind` runs the same tests in a simulator that sees races.
//!
//! `CROSSFFT_TIER=standard` adds the larger problems and VkFFT, and
//! `CROSSFFT_REPLAY` runs only that one.

use std::env;

use crossfft_conformance::{Outcome, Suite, Tier};
use crossfft_core::backend::PlanOptions;
use crossfft_core::{Engine, Result};
use crossfft_opencl::objects::{Arg, Buffer, Kernel, MemoryFlags, NdRange, Program};
use crossfft_opencl::{OpenCl, Restrictions};
use libtest_mimic::{Completion, Trial};

pub fn trials(device: &OpenCl) -> Result<Vec<Trial>> {
    let large = Restrictions::new().like_gpu();
    let small = large.local_memory(16 << 10).work_items(64).without_f64();
    let standard = env::var("CROSSFFT_TIER").is_ok_and(|tier| tier != "smoke");
    let mut targets =
        vec![("large-gpu", large, Engine::Generated), ("small-gpu", small, Engine::Generated)];
    if cfg!(feature = "vkfft") && standard {
        targets.push(("vkfft-as-on-a-gpu", large, Engine::Vendor));
    }

    let mut trials = Vec::new();
    for (name, restrictions, engine) in targets {
        let mut options = PlanOptions::default();
        options.engine = engine;
        let suite = Suite::new(&device.restricted(restrictions)?).options(options);
        let cases = match env::var("CROSSFFT_REPLAY") {
            Ok(problem) => vec![suite.replay(&problem)?],
            Err(_) if standard => suite.cases(),
            Err(_) => {
                let cases = suite.tier(Tier::Smoke).cases();
                cases.into_iter().filter(|case| case.group() == "smoke").collect()
            }
        };
        trials.extend(cases.into_iter().map(|case| {
            Trial::ignorable_test(format!("{name}/{}", case.name()), move || {
                match case.run().outcome {
                    Outcome::Passed => Ok(Completion::Completed),
                    Outcome::Skipped(reason) => Ok(Completion::ignored_with(reason)),
                    Outcome::Failed(reason) => Err(reason.into()),
                }
            })
        }));
    }
    if device.device().name()?.contains("Oclgrind") {
        let device = device.clone();
        trials.push(Trial::test("planted-race", move || Ok(race(&device)?)));
    }
    Ok(trials)
}

/// A missing barrier, for the simulator to report.
fn race(cl: &OpenCl) -> Result<()> {
    let source = "kernel void race(global int *data) {
        local int tile[2];
        tile[get_local_id(0)] = get_local_id(0);
        data[get_local_id(0)] = tile[1 - get_local_id(0)];
    }";
    let kernel = Kernel::new(&Program::build(cl.context(), source, "")?, "race")?;
    let data = Buffer::<i32>::zeroed(cl.queue(), MemoryFlags::READ_WRITE, 2)?;
    // SAFETY: the kernel stays in bounds, and the device is a simulator that defines its race.
    unsafe { kernel.launch(cl.queue(), NdRange::new([2]).group([2]), &[Arg::buffer(&data)], &[]) }?
        .wait()
}
