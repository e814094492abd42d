//! Makes a plan: from a stored winner, by measuring, or from the cost model.

use crossfft_core::backend::PlanOptions;
use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{Effort, Engine, Error, Precision, Result};

use super::choice::{self, Choice};
use super::plan::{GpuPlan, or_without_clusters};
use super::{Driver, measure, recipes};

impl<D: Driver> GpuPlan<D> {
    /// Implements [`FftBackend::plan`](crossfft_core::FftBackend::plan).
    pub fn new(driver: &D, problem: &Problem, options: &PlanOptions) -> Result<Self> {
        if problem.precision() == Precision::Double && !driver.limits().has_f64 {
            return Err(Error::Unsupported(format!("{} has no f64", driver.info().id)));
        }
        if let Kind::Pointwise(_) = problem.kind() {
            return Self::pointwise(driver, problem);
        }
        let engine = options.engine;
        let winner = match measure::recall(driver, problem, engine) {
            // It may have won on a larger partition of the same model, or with other libraries.
            Some((label, choice)) => {
                Self::build(driver, problem, choice).ok().map(|plan| (label, plan))
            }
            None if options.effort == Effort::Measure => measure::measure(driver, problem, engine)?,
            None => None,
        };
        match winner {
            Some((label, plan)) => Ok(plan.explained(&format!("measured to be fastest: {label}"))),
            None => Self::estimated(driver, problem, engine),
        }
    }

    fn estimated(driver: &D, problem: &Problem, engine: Engine) -> Result<Self> {
        let build = |choice| Self::build(driver, problem, choice);
        match choice::estimate(driver, problem, engine)? {
            ours @ Choice::Generated(_) => {
                or_without_clusters(build(ours), driver.limits(), |limits| {
                    build(Choice::Generated(recipes::recipe::<D>(problem, limits)?))
                })
            }
            // A library that loads may yet not run on this device, or not take this size.
            theirs if engine == Engine::Auto => build(theirs).or_else(|error| {
                Self::estimated(driver, problem, Engine::Generated).map_err(|_| error)
            }),
            theirs => build(theirs),
        }
    }
}
