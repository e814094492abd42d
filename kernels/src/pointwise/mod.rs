//! The fixed kernels that run every pointwise problem.

use crossfft_core::problem::Problem;
use crossfft_core::{Error, Result};

use crate::vendor::Place;
use crate::{Launch, Limits, Recipe};

pub(crate) fn launch(
    problem: &Problem,
    _: &Limits,
    _: Place,
    _: Place,
    _: &mut Recipe,
) -> Result<Launch> {
    Err(Error::Unsupported(format!("no kernel for {problem}")))
}
