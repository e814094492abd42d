//! What makes constants good: estimates that are close, and above all that put the best first.
//!
//! A residual is the logarithm of an estimate over its timing. An error that all of a problem's
//! candidates share changes no choice, so it counts for less; and so does a candidate that neither
//! is nor seems to be near the best.

use std::fmt::Write;

use crossfft_kernels::fit::{Constants, FITTED};
use rayon::prelude::*;

use crate::least_squares;
use crate::timings::Timings;

/// The weight of the error that a problem's candidates share.
const SHARED_ERROR_WEIGHT: f64 = 0.3;
/// A candidate's weight is this power of the best time over its own.
const NEARNESS_POWER: i32 = 2;
/// A residual past this counts in proportion, and no longer by its square.
const OUTLIER: f64 = 0.04;
/// The weight of a constant's change, in logarithms. It holds those that the timings say little of.
const INERTIA: f64 = 0.25;
/// The weight of a call's time where its replay, which is far less noisy, was timed too.
const CALL_WEIGHT: f64 = 0.25;
/// With no replay, a call shorter than this many launches says more of the host than of the device.
const HOST_BOUND_LAUNCHES: f64 = 4.0;

/// The timed and the estimated cycles of each candidate, as replayed or as called.
fn pairs(problem: &Timings, constants: &Constants) -> [Vec<[f64; 2]>; 2] {
    let (mut replays, mut calls) = (Vec::new(), Vec::new());
    for timing in &problem.candidates {
        let estimate = timing.specimen.estimate(constants);
        replays.extend(timing.replayed.map(|timed| [timed, estimate.device_cycles]));
        if timing.replayed.is_some()
            || timing.called > HOST_BOUND_LAUNCHES * FITTED.host_launch_cycles
        {
            calls.push([timing.called, estimate.call_cycles]);
        }
    }
    [replays, calls]
}

fn least(pairs: &[[f64; 2]], which: usize) -> f64 {
    pairs.iter().map(|pair| pair[which]).fold(f64::INFINITY, f64::min)
}

fn nearness(pairs: &[[f64; 2]]) -> Vec<f64> {
    let best = [0, 1].map(|which| least(pairs, which));
    pairs
        .iter()
        .map(|pair| (best[0] / pair[0]).max(best[1] / pair[1]).powi(NEARNESS_POWER))
        .collect()
}

fn residuals(pairs: &[[f64; 2]], weights: &[f64], scale: f64) -> Vec<f64> {
    let errors: Vec<_> = pairs.iter().map(|[timed, estimated]| (estimated / timed).ln()).collect();
    let weighted: f64 = errors.iter().zip(weights).map(|(error, weight)| error * weight).sum();
    let shared = weighted / weights.iter().sum::<f64>();
    let residual = |(error, weight): (&f64, &f64)| {
        let residual = (error - (1.0 - SHARED_ERROR_WEIGHT) * shared) * weight * scale;
        residual / (1.0 + (residual / OUTLIER).powi(2)).powf(0.25)
    };
    errors.iter().zip(weights).map(residual).collect()
}

/// The present constants, each multiplied by the exponential of its change.
fn changed(changes: &[f64]) -> Constants {
    let mut constants = FITTED;
    constants
        .entries()
        .into_iter()
        .zip(changes)
        .for_each(|((_, value), change)| *value *= change.exp());
    constants
}

pub fn fit(problems: &[Timings], steps: usize) -> Constants {
    let mut changes = vec![0.0; FITTED.clone().entries().len()];
    let mut damping = least_squares::Damping::default();
    for _ in 0..steps {
        // The weights follow the estimates, but stay fixed within a step.
        let present = changed(&changes);
        let weights: Vec<_> =
            problems.iter().map(|p| pairs(p, &present).map(|pairs| nearness(&pairs))).collect();
        let objective = |changes: &[f64]| {
            let constants = changed(changes);
            let of_problem = |(problem, weights): (&Timings, &[Vec<f64>; 2])| {
                let [replays, calls] = pairs(problem, &constants);
                let call_weight = if replays.is_empty() { 1.0 } else { CALL_WEIGHT };
                [residuals(&replays, &weights[0], 1.0), residuals(&calls, &weights[1], call_weight)]
                    .concat()
            };
            let mut all: Vec<_> =
                problems.par_iter().zip(&weights).flat_map_iter(of_problem).collect();
            all.extend(changes.iter().map(|change| INERTIA * change));
            all
        };
        if !least_squares::step(&objective, &mut changes, &mut damping) {
            break;
        }
    }
    changed(&changes)
}

/// The error of the estimates, and the time that is lost by choosing the candidate they put first.
pub fn judge(problems: &[Timings], constants: &Constants) -> String {
    let (mut errors, mut losses) = (Vec::new(), Vec::new());
    for problem in problems {
        let [replays, calls] = pairs(problem, constants);
        let pairs = if replays.is_empty() { calls } else { replays };
        errors.extend(pairs.iter().map(|[timed, estimated]| (estimated / timed).ln().abs()));
        let chosen = pairs.iter().min_by(|a, b| a[1].total_cmp(&b[1]));
        losses.extend(chosen.map(|chosen| (chosen[0] / least(&pairs, 0)).ln()));
    }
    let percent = |log: f64| 100.0 * log.exp_m1();
    let mean = |logs: &[f64]| percent(logs.iter().sum::<f64>() / logs.len() as f64);
    format!(
        "{} timings of {} problems; mean error {:.1}%; the choice loses {:.1}% by mean and {:.0}% at worst",
        errors.len(),
        losses.len(),
        mean(&errors),
        mean(&losses),
        percent(losses.iter().copied().fold(0.0, f64::max)),
    )
}

/// A problem's candidates, with the microseconds of a call and a replay, as timed and as estimated.
pub fn list(problem: &Timings, constants: &Constants) -> String {
    let mut text = format!("{}\n", problem.problem);
    for timing in &problem.candidates {
        let estimate = timing.specimen.estimate(constants);
        let replayed = timing.replayed.unwrap_or(f64::NAN);
        for cycles in [timing.called, estimate.call_cycles, replayed, estimate.device_cycles] {
            let _ = write!(text, "{:9.1}", cycles / problem.cycles_per_microsecond);
        }
        let _ = writeln!(text, "  {}", timing.label);
    }
    text
}
