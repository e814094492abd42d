//! The conformance suite on every device present, with each engine, against the oracle and against
//! the CPU. Tests are named `DEVICE/ENGINE/GROUP/DETAIL`, so a filter can pick any of those.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `CROSSFFT_REQUIRE` | What may not be missing, of `cuda`, `opencl`, `wgpu`, `cufft`, `nvrtc` and `vkfft`. Anything else that is missing is reported as ignored. |
//! | `CROSSFFT_TIER` | `smoke`, `standard`, `slow` or `exhaustive`. `sweeps` is what `exhaustive` adds to `slow`, alone. The default is `standard`, or `smoke` where kernels are compiled for a processor, and for a forced engine of the CPU. |
//! | `CROSSFFT_REPLAY` | The problem that a failure printed, to run in place of the suite. |

mod faults;

use std::env;
use std::process::ExitCode;

use crossfft::backend::PlanOptions;
use crossfft::cpu::{Cpu, InstructionSet};
use crossfft::{Device, DeviceKind, Engine, Error, Fft};
use crossfft_conformance::{Case, Outcome, Suite, Tier};
use libtest_mimic::{Arguments, Completion, Trial};

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    match trials(&arguments) {
        Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn trials(arguments: &Arguments) -> crossfft::Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for listing in Device::list() {
        match listing.devices {
            Err(reason) => trials.push(missing(listing.backend, listing.backend, reason)),
            Ok(devices) => {
                for info in devices {
                    trials.extend(on_device(arguments, listing.backend, &Device::open(&info.id)?)?);
                }
            }
        }
    }
    if !cfg!(feature = "wgpu") {
        trials.extend(Device::open("wgpu").err().map(|reason| missing("wgpu", "wgpu", reason)));
    }
    trials.extend(faults::trials());
    Ok(trials)
}

fn on_device(
    arguments: &Arguments,
    backend: &str,
    device: &Device,
) -> crossfft::Result<Vec<Trial>> {
    let (compiler, library) = match backend {
        "cuda" => ("nvrtc", "cufft"),
        "opencl" => ("opencl", "vkfft"),
        _ => (backend, backend),
    };
    let mut trials = Vec::new();
    for (name, engine, needs) in [
        ("auto", Engine::Auto, backend),
        ("generated", Engine::Generated, compiler),
        ("vendor", Engine::Vendor, library),
    ] {
        // wgpu has one engine.
        if backend == "wgpu" && engine != Engine::Auto {
            continue;
        }
        let prefix = format!("{device}/{name}");
        let mut options = PlanOptions::default();
        options.engine = engine;
        let suite = Suite::new(device).options(options).tier(tier(backend, device, engine)?);
        let cases = match env::var("CROSSFFT_REPLAY") {
            Ok(problem) => vec![suite.replay(&problem)?],
            Err(_) if env::var("CROSSFFT_TIER").is_ok_and(|tier| tier == "sweeps") => {
                suite.cases().into_iter().filter(|case| case.tier() == Tier::Exhaustive).collect()
            }
            Err(_) => [suite.cases(), suite.against(&counterpart(backend, engine)?)].concat(),
        };
        let wanted: Vec<_> = cases.into_iter().map(|case| trial(&prefix, case)).collect();
        if wanted.iter().all(|trial| arguments.is_filtered_out(trial)) {
            continue;
        }
        match Fft::complex([16]).engine(engine).plan::<f32, _>(device) {
            Err(reason @ (Error::MissingLibrary { .. } | Error::Unsupported(_))) => {
                trials.push(missing(&prefix, needs, reason));
            }
            _ => trials.extend(wanted),
        }
    }
    Ok(trials)
}

/// What a device and engine must agree with: the CPU, and for the CPU itself, other code of its.
fn counterpart(backend: &str, engine: Engine) -> crossfft::Result<Suite<Cpu>> {
    if backend != "cpu" {
        return Ok(Suite::new(&Cpu::new()));
    }
    let mut options = PlanOptions::default();
    options.engine = if engine == Engine::Generated { Engine::Vendor } else { Engine::Generated };
    let scalar = Cpu::with_threads(1)?.with_instruction_set(InstructionSet::Scalar)?;
    Ok(Suite::new(&scalar).options(options))
}

fn tier(backend: &str, device: &Device, engine: Engine) -> crossfft::Result<Tier> {
    let compiles_slowly =
        matches!(backend, "opencl" | "wgpu") && device.info().kind != DeviceKind::Gpu;
    // The CPU's default engine is nearly always its own kernels, and CI gives rustfft the longer tiers.
    let is_forced_cpu = backend == "cpu" && engine != Engine::Auto;
    match env::var("CROSSFFT_TIER").as_deref() {
        Ok("smoke") => Ok(Tier::Smoke),
        Ok("standard") => Ok(Tier::Standard),
        Ok("slow") => Ok(Tier::Slow),
        Ok("exhaustive" | "sweeps") => Ok(Tier::Exhaustive),
        Ok(other) => Err(Error::Invalid(format!(
            "CROSSFFT_TIER is `{other}`, not smoke, standard, slow, exhaustive or sweeps"
        ))),
        Err(_) => Ok(if compiles_slowly || is_forced_cpu { Tier::Smoke } else { Tier::Standard }),
    }
}

fn trial(prefix: &str, case: Case) -> Trial {
    Trial::ignorable_test(format!("{prefix}/{}", case.name()), move || match case.run().outcome {
        Outcome::Passed => Ok(Completion::Completed),
        Outcome::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Outcome::Failed(reason) => Err(reason.into()),
    })
}

/// Stands for the tests that cannot run for want of `what`.
fn missing(name: &str, what: &str, reason: Error) -> Trial {
    let required = env::var("CROSSFFT_REQUIRE").unwrap_or_default();
    let is_required = what == "cpu" || required.split(',').any(|entry| entry.trim() == what);
    Trial::ignorable_test(format!("{name}/is-available"), move || match is_required {
        true => Err(format!("it is required, but {reason}").into()),
        false => Ok(Completion::ignored_with(reason)),
    })
}
