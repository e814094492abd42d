//! Finds the fastest way to run a problem by timing each, and finds an earlier winner again.

use std::time::{Duration, Instant};

use crossfft_core::problem::Problem;
use crossfft_core::{Engine, Result};

use super::choice::{self, Choice};
use super::{Arrays, Driver, GpuPlan};
use crate::Dialect;
use crate::tuning::{self, Key};

/// The label of the vendor's engine. The generator names its own candidates.
const VENDOR: &str = "vendor";
/// About how long one timed round of one candidate lasts.
const ROUND: Duration = Duration::from_millis(2);
const ROUNDS: usize = 5;
/// A candidate displaces the cost model's choice only by more than the noise of timing.
const MARGIN: f64 = 0.99;

fn key<D: Driver>(driver: &D, problem: &Problem, engine: Engine) -> Key {
    let api = match driver.limits().dialect {
        Dialect::Cuda => "cuda",
        Dialect::OpenCl => "opencl",
        Dialect::Wgsl => "wgpu",
    };
    let engine = if engine == Engine::Generated { "generated" } else { "auto" };
    Key::new(&format!("{api} {}", driver.info().name), engine, &problem.to_string())
}

/// The newest stored winner that this release can build on this machine, and its label.
pub(super) fn recall<D: Driver>(
    driver: &D,
    problem: &Problem,
    engine: Engine,
) -> Option<(String, Choice)> {
    if engine == Engine::Vendor {
        return None;
    }
    tuning::labels(|| key(driver, problem, engine)).into_iter().find_map(|label| {
        let choice = if label == VENDOR {
            Choice::Vendor(
                choice::lowering(driver, problem).ok().filter(|_| engine == Engine::Auto)?,
            )
        } else {
            driver.compiler().ok()?;
            Choice::Generated(crate::candidate(problem, driver.limits(), &label).ok()??.into())
        };
        Some((label, choice))
    })
}

/// Times the candidates on arrays of its own, and stores the winner. There is none if there is
/// nothing to choose between, or no memory to try them in.
pub(super) fn measure<D: Driver>(
    driver: &D,
    problem: &Problem,
    engine: Engine,
) -> Result<Option<(String, GpuPlan<D>)>> {
    if engine == Engine::Vendor {
        return Ok(None);
    }
    let recipes = driver.compiler().and_then(|()| crate::candidates(problem, driver.limits()));
    let recipes = recipes.unwrap_or_default();
    let lowering =
        (engine == Engine::Auto).then(|| choice::lowering(driver, problem).ok()).flatten();
    if recipes.len() + usize::from(lowering.is_some()) < 2 {
        return Ok(None);
    }
    // Compiled side by side here, they are found in memory below. One that fails is passed over.
    let kernels: Vec<_> = recipes.iter().flat_map(|(_, recipe)| recipe.kernels.clone()).collect();
    drop(driver.loaded_kernels().get_all(&kernels, &|kernel| driver.compile(kernel)));
    let choices =
        recipes.into_iter().map(|(label, recipe)| (label, Choice::Generated(recipe.into())));
    let mut plans: Vec<_> = choices
        .chain(lowering.map(|lowering| (VENDOR.into(), Choice::Vendor(lowering))))
        .filter_map(|(label, choice)| Some((label, GpuPlan::build(driver, problem, choice).ok()?)))
        .collect();

    let most = plans.iter().map(|(_, plan)| plan.info().workspace_bytes).max();
    let Some(Ok(arrays)) = most.map(|bytes| Arrays::new(driver, problem, bytes)) else {
        return Ok(None);
    };
    let operands = arrays.operands();
    let time = |plan: &mut GpuPlan<D>, runs: u32| {
        driver.synchronize()?;
        let start = Instant::now();
        for _ in 0..runs {
            // SAFETY: the arrays are this queue's, are new, and cover all that the problem reaches.
            unsafe { plan.execute(driver, &operands) }?;
        }
        driver.synchronize().map(|()| start.elapsed() / runs)
    };
    // The first round warms up, and each later one is long enough to hide the wait that ends it.
    let mut best = vec![Duration::MAX; plans.len()];
    for _ in 0..=ROUNDS {
        for ((_, plan), best) in plans.iter_mut().zip(&mut best) {
            let runs = ROUND.div_duration_f64(*best).clamp(1.0, 200.0) as u32;
            *best = time(plan, runs)?.min(*best);
        }
    }
    best[0] = best[0].mul_f64(MARGIN);
    let winner = plans.swap_remove((0..best.len()).min_by_key(|&k| best[k]).unwrap_or(0));
    tuning::record(key(driver, problem, engine), winner.0.clone());
    Ok(Some(winner))
}
