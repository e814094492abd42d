//! Which engine runs a transform.

use std::sync::Arc;

use crossfft_core::problem::Problem;
use crossfft_core::{Engine, Error, Result};

use super::{Driver, recipes};
use crate::vendor::{self, Lowering};
use crate::{Limits, Recipe};

/// One way to run a transform, as plain data.
pub(super) enum Choice {
    Generated(Arc<Recipe>),
    Vendor(Lowering),
}

/// Whether [`Engine::Auto`] takes the vendor's library for a problem that both engines can run.
fn vendor_is_faster(_: &Problem, _: &Limits, _: &Recipe, _: &Lowering) -> bool {
    false
}

/// The choice that needs no measurement.
pub(super) fn estimate<D: Driver>(driver: &D, problem: &Problem, engine: Engine) -> Result<Choice> {
    let limits = driver.limits();
    let generated = || driver.compiler().and_then(|()| recipes::recipe(problem, limits));
    match engine {
        Engine::Generated => generated().map(Choice::Generated),
        Engine::Vendor => lowering(driver, problem).map(Choice::Vendor),
        _ => match (generated(), lowering(driver, problem)) {
            (Ok(ours), Ok(theirs)) if vendor_is_faster(problem, limits, &ours, &theirs) => {
                Ok(Choice::Vendor(theirs))
            }
            (Ok(ours), _) => Ok(Choice::Generated(ours)),
            (Err(_), Ok(theirs)) => Ok(Choice::Vendor(theirs)),
            // A missing compiler must not stop the caller from composing the problem.
            (Err(Error::MissingLibrary { .. }), Err(declined @ Error::Unsupported(_))) => {
                Err(declined)
            }
            (Err(error), Err(_)) => Err(error),
        },
    }
}

pub(super) fn lowering<D: Driver>(driver: &D, problem: &Problem) -> Result<Lowering> {
    vendor::lower(problem, &driver.vendor()?, true)
}
