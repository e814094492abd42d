//! Every form of kernel compiles, and the embedded PTX is that of today's source.

use std::path::Path;

use crossfft_core::Error;
use crossfft_cuda::nvrtc;
use crossfft_kernels::{Dialect, Limits, Recipe, candidate, pointwise, recipe, unaligned_recipe};
use libtest_mimic::Trial;

use crate::forms::{CLUSTERS, FUSED, Form, PLAIN, Sign, best_with};
use crate::{NVRTC, Outcome, fingerprint, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("compile/embedded-ptx-is-current".into(), vec![], embedded_ptx_is_current),
        trial("compile/a-failure-gives-the-log".into(), vec![NVRTC], a_failure_gives_the_log),
        trial("compile/unaligned".into(), vec![NVRTC], unaligned),
        trial("compile/expressions".into(), vec![NVRTC], crate::expressions::compile),
        trial("compile/for-turing".into(), vec![NVRTC], for_turing),
    ];
    let limits = || Limits::h100(Dialect::Cuda);
    trials.extend(PLAIN.map(|form| of_form(form, move || recipe(&form.1.parse()?, &limits()))));
    trials.extend(FUSED.map(|form| of_form(form, move || best_with(form, &limits()))));
    trials.extend(CLUSTERS.map(|(form, label)| {
        of_form(form, move || Ok(candidate(&form.1.parse()?, &limits(), label)?.expect(label)))
    }));
    trials
}

fn of_form(form: Form, recipe: impl Fn() -> Result<Recipe, Error> + Send + 'static) -> Trial {
    trial(format!("compile/{}", form.0), vec![NVRTC], move || compiles_as(form, &recipe()?, HOPPER))
}

const HOPPER: u32 = 90;
const TURING: u32 = 75;

/// Checks that a recipe has a form, and compiles it.
fn compiles_as((name, problem, signs): Form, recipe: &Recipe, architecture: u32) -> Outcome {
    if let Some(sign) = signs.iter().find(|sign| !sign.is_in(recipe)) {
        let passes = &recipe.explanation;
        return Err(format!("{problem} is no `{name}`, for want of {sign:?}:\n{passes}").into());
    }
    for kernel in &recipe.kernels {
        let (cubin, name) = (nvrtc::cubin(&kernel.source, architecture)?, kernel.name.as_bytes());
        assert!(cubin.starts_with(b"\x7fELF") && cubin.windows(name.len()).any(|w| w == name));
    }
    Ok(())
}

/// The parts of a complex number are moved one at a time.
fn unaligned() -> Outcome {
    const BY_PARTS: [Sign; 2] = [Sign::Prints("real*)source)"), Sign::Prints("real*)sink)")];
    let form = ("unaligned", "fft:f32:64/1024/1024:1024/1/1", &BY_PARTS[..]);
    let (problem, limits) = (form.1.parse()?, Limits::h100(Dialect::Cuda));
    let aligned = recipe(&problem, &limits)?;
    assert!(!BY_PARTS.iter().any(|sign| sign.is_in(&aligned)));
    compiles_as(form, &unaligned_recipe(&problem, &limits)?, HOPPER)
}

/// The oldest GPU that every supported NVRTC knows: no clusters, and 1024 threads to a unit.
fn for_turing() -> Outcome {
    let limits = Limits {
        shared_bytes: 64 << 10,
        shared_bytes_per_unit: 64 << 10,
        threads_per_unit: 1024,
        units: 40,
        bytes_per_cycle: Some(201),
        f64_slowdown: 32,
        max_cluster: 1,
        l2_bytes: 4 << 20,
        launches_overlap: false,
        ..Limits::h100(Dialect::Cuda)
    };
    for (name, problem, _) in PLAIN.into_iter().chain(FUSED).chain(CLUSTERS.map(|entry| entry.0)) {
        let recipe = recipe(&problem.parse()?, &limits)?;
        for kernel in &recipe.kernels {
            assert!(kernel.shared_bytes <= limits.shared_bytes && kernel.cluster == 1, "{name}");
            assert!(kernel.threads <= 1024 && kernel.shared_percent <= Some(100), "{name}");
        }
        compiles_as((name, problem, &[]), &recipe, TURING)?;
    }
    compiles_as(FUSED[0], &best_with(FUSED[0], &limits)?, TURING)
}

fn embedded_ptx_is_current() -> Outcome {
    for kernel in pointwise::cuda_kernels() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("ptx/{}.ptx", kernel.name));
        let ptx = std::fs::read_to_string(&path)?;
        if ptx.lines().next() != fingerprint::header(&kernel.source).lines().next() {
            return Err(format!("{} is stale; see examples/make_ptx.rs", path.display()).into());
        }
        assert!(ptx.contains(&format!(".entry {}(", kernel.name)));
    }
    Ok(())
}

fn a_failure_gives_the_log() -> Outcome {
    let result = nvrtc::cubin("__global__ void k() { undeclared(); }", 90);
    let is_whole =
        |log: &str| log.starts_with("NVRTC_ERROR_COMPILATION") && log.contains("undeclared");
    assert!(matches!(result, Err(Error::Build { log, .. }) if is_whole(&log)));
    Ok(())
}
