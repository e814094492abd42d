//! What the crate's own tests and its `fit` program need. It may change in any release.

use crossfft_core::problem::Problem;
use crossfft_core::{Engine, Result};

pub use crate::caches::Caches;
use crate::device::Cpu;
use crate::plan::CpuPlan;
use crate::recipe::fitted::FITTED;
use crate::recipe::target::Target;
use crate::recipe::weights::{Model, Weights};
use crate::recipe::{Recipe, cost};
use crate::{planner, timing};

/// One way to do a problem.
#[derive(Clone, Debug)]
pub struct Candidate {
    recipe: Recipe,
    problem: Problem,
    cpu: Cpu,
}

/// The recipe that the cost model chooses for a transform, then those that differ from it in one
/// pass, the likeliest first for each pass.
pub fn candidates(cpu: &Cpu, problem: &Problem) -> Result<Vec<Candidate>> {
    let target = Target::new(cpu.instruction_set(), problem.precision());
    let chosen =
        Recipe::cheapest(&target, planner::schedule(problem, cpu.threads())?, Engine::Auto)?;
    let others = (0..chosen.algorithms.len())
        .flat_map(|pass| chosen.alternatives(&target, pass, Engine::Auto));
    let recipes = [chosen.clone()].into_iter().chain(others.filter(|other| *other != chosen));
    Ok(recipes
        .map(|recipe| Candidate { recipe, problem: problem.clone(), cpu: cpu.clone() })
        .collect())
}

/// The candidate with this label, if there is one.
pub fn labelled(cpu: &Cpu, problem: &Problem, label: &str) -> Option<Candidate> {
    let target = Target::new(cpu.instruction_set(), problem.precision());
    let schedule = planner::schedule(problem, cpu.threads()).ok()?;
    let recipe = Recipe::with_label(&target, &schedule, Engine::Auto, label)?;
    Some(Candidate { recipe, problem: problem.clone(), cpu: cpu.clone() })
}

/// The nanoseconds that each of some candidates of one problem takes.
pub fn time(candidates: &[Candidate]) -> Result<Vec<f64>> {
    assert!(candidates.windows(2).all(|pair| pair[0].problem == pair[1].problem));
    let plans = candidates.iter().map(Candidate::plan).collect::<Result<Vec<_>>>()?;
    candidates.first().map_or(Ok(Vec::new()), |first| timing::nanoseconds(&first.problem, &plans))
}

impl Candidate {
    /// Its name, as the tuning file has it.
    pub fn label(&self) -> String {
        self.recipe.to_string()
    }

    /// What it is a way to do.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Builds it.
    pub fn plan(&self) -> Result<CpuPlan> {
        CpuPlan::of_recipe(&self.problem, &self.recipe, self.cpu.shared_threads(), "")
    }

    /// How often one run does what each of the [`weights`] is the time of.
    pub fn counts(&self) -> Vec<f64> {
        let count = |index| {
            let mut model = Model::default();
            each_weight(&mut model).nth(index).into_iter().for_each(|(.., weight)| *weight = 1.0);
            let target = Target {
                set: self.cpu.instruction_set(),
                precision: self.problem.precision(),
                model: &model,
            };
            let passes =
                self.recipe.schedule.passes.iter().zip(&self.recipe.algorithms).enumerate();
            let runs = |pass| self.recipe.schedule.order.runs_of(pass) as f64;
            passes
                .map(|(index, (pass, algorithm))| {
                    runs(index) * cost::of_pass(&target, pass, algorithm)
                })
                .sum()
        };
        (0..weights().len()).map(count).collect()
    }
}

/// The instruction set, the name and the nanoseconds of each constant of the cost model.
pub fn weights() -> Vec<(&'static str, &'static str, f64)> {
    let mut model = FITTED;
    each_weight(&mut model).map(|(set, name, weight)| (set, name, *weight)).collect()
}

fn each_weight(model: &mut Model) -> impl Iterator<Item = (&'static str, &'static str, &mut f64)> {
    let sets =
        [("scalar", &mut model.scalar), ("avx2", &mut model.avx2), ("avx512", &mut model.avx512)];
    sets.into_iter().flat_map(|(set, weights)| {
        Weights::NAMES
            .iter()
            .zip(weights.each_mut())
            .map(move |(&name, weight)| (set, name, weight))
    })
}
