//! Which engine runs a transform.

use std::sync::Arc;

use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{Engine, Error, Result};

use super::{Driver, recipes};
use crate::vendor::{self, Lowering, Step, Work};
use crate::{Dialect, Limits, Recipe};

/// One way to run a transform, as plain data.
pub(super) enum Choice {
    Generated(Arc<Recipe>),
    Vendor(Lowering),
}

/// Whether [`Engine::Auto`] takes the vendor's library for a problem that both engines can run.
///
/// cuFFT has one kernel, which runs at the speed of a copy, for packed rows that are short and
/// whose length is a power of a small number (of 2, if they are real). It gets such a problem
/// where ours is not expected to match that and the job is large enough for it to matter.
fn vendor_is_faster(problem: &Problem, limits: &Limits, ours: &Recipe, theirs: &Lowering) -> bool {
    const LONGEST_ROW_BYTES: usize = 64 << 10;
    const LEAST_BYTES: usize = 64 << 20;
    const CLOSE_TO_A_COPY: f64 = 1.05;
    let [Step { work: Work::Call(call), .. }] = &theirs.steps[..] else { return false };
    let [n] = call.lengths[..] else { return false };
    let bases = if matches!(call.kind, Kind::Forward | Kind::Inverse) { 2..=7 } else { 2..=2 };
    let row_bytes = n * 2 * problem.precision().bytes();
    limits.dialect == Dialect::Cuda
        && call.is_dense()
        && bases.into_iter().any(|base: usize| base.pow(n.ilog(base)) == n)
        && row_bytes <= LONGEST_ROW_BYTES
        && row_bytes * call.batch >= LEAST_BYTES
        && ours.copies > CLOSE_TO_A_COPY
}

/// The choice that needs no measurement.
pub(super) fn estimate<D: Driver>(driver: &D, problem: &Problem, engine: Engine) -> Result<Choice> {
    let limits = driver.limits();
    let generated = || driver.compiler().and_then(|()| recipes::recipe::<D>(problem, limits));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vendor::Library;

    #[test]
    fn cufft_gets_only_large_jobs_that_it_runs_at_the_speed_of_a_copy() {
        let takes = |text: &str, copies| {
            let problem = text.parse().unwrap();
            let theirs = vendor::lower(&problem, &Library::CUFFT, true).unwrap();
            let ours = Recipe { copies, ..Recipe::default() };
            vendor_is_faster(&problem, &Limits::h100(Dialect::Cuda), &ours, &theirs)
        };
        assert!(takes("rfft:f32:16384/8192/4097:8192/1/1", 1.1));
        assert!(takes("fft:f32:32768/2187/2187:2187/1/1", 1.1));
        assert!(!takes("rfft:f32:16384/8192/4097:8192/1/1", 1.0));
        assert!(!takes("rfft:f32:16/8192/4097:8192/1/1", 1.1));
        assert!(!takes("rfft:f32:16384/8192/4097:8192/1/1:ortho", 1.1));
        assert!(!takes("fft:f32:65536/1009/1009:1009/1/1", 1.1));
        assert!(!takes("fft:f32:1024/65536/65536:65536/1/1", 1.2));
    }
}
