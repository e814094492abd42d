//! Choosing, apart from building. A [`Recipe`] is plain data, and a pure function of a problem and a
//! [`Target`]: nothing here allocates a table, starts a thread or reads a clock.
//!
//! [`schedule`] turns the problem into passes, [`candidates`] lists the algorithms that can do
//! each, and [`cost`] says which is likely to be fastest.

pub(crate) mod algorithm;
pub(crate) mod blocks;
pub(crate) mod candidates;
pub(crate) mod cost;
pub(crate) mod fitted;
pub(crate) mod groups;
pub(crate) mod parallelism;
pub(crate) mod schedule;
pub(crate) mod target;
#[cfg(test)]
mod tests;
pub(crate) mod weights;

use std::fmt;

use crossfft_core::{Engine, Error, Result};

use self::algorithm::Algorithm;
use self::candidates::{Breadth, cheapest};
use self::schedule::Schedule;
use self::target::Target;
use crate::pass::{Pass, Transform};

/// What separates the labels of a recipe's passes.
const SEPARATOR: &str = "; ";

/// How one transform is done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    pub schedule: Schedule,
    /// One for each of the schedule's passes.
    pub algorithms: Vec<Algorithm>,
}

impl Recipe {
    /// The recipe that is expected to be fastest.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if the caller would do better to compose the problem of simpler ones.
    pub fn choose(target: &Target, schedule: Schedule, engine: Engine) -> Result<Self> {
        let recipe = Self::cheapest(target, schedule, engine)?;
        let mut passes = recipe.schedule.passes.iter().zip(&recipe.algorithms);
        match passes.find(|(pass, algorithm)| is_better_composed(target, pass, algorithm)) {
            Some((pass, _)) => Err(declined(pass)),
            None => Ok(recipe),
        }
    }

    /// The same, even where composing the problem would be faster.
    pub fn cheapest(target: &Target, schedule: Schedule, engine: Engine) -> Result<Self> {
        let algorithms = schedule.passes.iter().map(|pass| choose_algorithm(target, pass, engine));
        Ok(Self { algorithms: algorithms.collect::<Result<_>>()?, schedule })
    }

    /// The recipe that prints as `label`, if it is made of candidates.
    pub fn with_label(
        target: &Target,
        schedule: &Schedule,
        engine: Engine,
        label: &str,
    ) -> Option<Self> {
        let find = |(pass, label): (&Pass, &str)| {
            let candidates = candidates::of_pass(target, pass, engine, Breadth::Wide);
            candidates.into_iter().find(|algorithm| algorithm.to_string() == label)
        };
        let labels: Vec<_> = label.split(SEPARATOR).collect();
        if labels.len() != schedule.passes.len() {
            return None;
        }
        let algorithms = schedule.passes.iter().zip(labels).map(find).collect::<Option<_>>()?;
        Some(Self { schedule: schedule.clone(), algorithms })
    }

    /// The recipes that differ from this one at most in pass `index`, the likeliest first.
    pub fn alternatives(&self, target: &Target, index: usize, engine: Engine) -> Vec<Self> {
        let pass = &self.schedule.passes[index];
        let mut algorithms = candidates::of_pass(target, pass, engine, Breadth::Wide);
        algorithms.sort_by(|a, b| elapsed(target, pass, a).total_cmp(&elapsed(target, pass, b)));
        let with = |algorithm| {
            let mut recipe = self.clone();
            recipe.algorithms[index] = algorithm;
            recipe
        };
        algorithms.into_iter().map(with).collect()
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> = self.algorithms.iter().map(Algorithm::to_string).collect();
        f.write_str(&labels.join(SEPARATOR))
    }
}

fn choose_algorithm(target: &Target, pass: &Pass, engine: Engine) -> Result<Algorithm> {
    let candidates = candidates::of_pass(target, pass, engine, Breadth::Likely);
    cheapest(candidates, |algorithm| elapsed(target, pass, algorithm)).ok_or_else(|| declined(pass))
}

fn declined(pass: &Pass) -> Error {
    Error::Unsupported(format!("the CPU has no single pass for {pass}"))
}

/// The cost of a pass, raised where the algorithm leaves some of its threads without work.
fn elapsed(target: &Target, pass: &Pass, algorithm: &Algorithm) -> f64 {
    let shares = match algorithm {
        Algorithm::Across(across) => pass.lines().div_ceil(target.unit(across.set).kernels.lanes),
        Algorithm::ButterflyColumns(_) | Algorithm::MatrixColumns(_) => {
            pass.lines() / pass.inner().count
        }
        Algorithm::Vendor => pass.lines(),
        Algorithm::Along(_) | Algorithm::StridedFourStep(_) => pass.threads,
    };
    // Threads fall short of their count in speed, so half as many are about √2 times as slow.
    let idling = (pass.threads as f64 / shares as f64).max(1.0).sqrt();
    cost::of_pass(target, pass, algorithm) * idling
}

/// Whether a convolution, cosine or sine transform is much faster as Fourier transforms between
/// pointwise problems. That happens to long lines that are too few to fill the lanes.
fn is_better_composed(target: &Target, pass: &Pass, algorithm: &Algorithm) -> bool {
    /// The pointwise problems in a composition.
    const SWEEPS: f64 = 3.0;
    /// A composition needs more memory, so it has to be this many times as fast.
    const MARGIN: f64 = 2.0;
    let transform = &pass.transform;
    if transform.is_fourier() || transform.len == 1 || !matches!(algorithm, Algorithm::Across(_)) {
        return false;
    }
    let line = Pass::one_line(Transform::complex(transform.complex_len(), false), target.width());
    let Ok(fourier) = choose_algorithm(target, &line, Engine::Generated) else { return false };
    let (weights, lines) = (target.widest().weights, pass.lines() as f64);
    let transforms = if transform.is_convolution() { 2.0 } else { 1.0 };
    let sweep = weights.copied_line + lines * transform.len as f64 * weights.copied_element;
    let composed = transforms * lines * cost::of_pass(target, &line, &fourier) + SWEEPS * sweep;
    elapsed(target, pass, algorithm) > MARGIN * composed
}
