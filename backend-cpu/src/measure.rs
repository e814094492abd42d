//! [`Effort::Measure`](crossfft_core::Effort::Measure): times candidates, and keeps the winner's
//! label in the tuning file.

use std::sync::Arc;

use crossfft_core::problem::Problem;
use crossfft_core::tuning::{self, Key};
use crossfft_core::{Engine, Result};

use crate::plan::CpuPlan;
use crate::recipe::Recipe;
use crate::recipe::schedule::Schedule;
use crate::recipe::target::Target;
use crate::threads::Threads;
use crate::{host, timing};

/// The likeliest candidates of each pass that are timed.
const CANDIDATES: usize = 12;

/// A candidate has to take less than this share of the time of the recipe at hand to replace it, so
/// that noise alone does not.
const MARGIN: f64 = 0.98;

/// One problem on one device, as the tuning file knows it.
pub(crate) struct Contest<'a> {
    pub problem: &'a Problem,
    pub engine: Engine,
    pub target: Target<'a>,
    pub threads: &'a Arc<Threads>,
}

impl Contest<'_> {
    fn key(&self) -> Key {
        let device =
            format!("cpu {} {} x{}", host::info().name, self.target.set, self.threads.count());
        Key::new(&device, &self.engine.to_string(), &self.problem.to_string())
    }

    /// The latest stored winner that this release can build.
    pub fn stored_winner(&self, schedule: &Schedule) -> Option<Recipe> {
        let labels = tuning::labels(|| self.key());
        labels
            .iter()
            .find_map(|label| Recipe::with_label(&self.target, schedule, self.engine, label))
    }

    /// Improves a recipe one pass at a time, timing the whole problem, and stores the result.
    pub fn measure(&self, estimated: &Recipe) -> Result<Recipe> {
        let mut best = estimated.clone();
        for pass in 0..best.algorithms.len() {
            let others = best
                .alternatives(&self.target, pass, self.engine)
                .into_iter()
                .filter(|other| *other != best);
            let mut recipes: Vec<_> =
                [best.clone()].into_iter().chain(others).take(CANDIDATES).collect();
            let plans = recipes
                .iter()
                .map(|recipe| CpuPlan::of_recipe(self.problem, recipe, self.threads, ""));
            let mut times = timing::nanoseconds(self.problem, &plans.collect::<Result<Vec<_>>>()?)?;
            times[0] *= MARGIN;
            let fastest = (0..times.len()).min_by(|&a, &b| times[a].total_cmp(&times[b]));
            best = recipes.swap_remove(fastest.unwrap_or(0));
        }
        tuning::record(self.key(), best.to_string());
        Ok(best)
    }
}
