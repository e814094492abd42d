//! Turns a problem into a recipe.

use crossfft_core::problem::Problem;
use crossfft_core::{Error, Result};

use crate::{Limits, Recipe};

/// The recipe that the cost model expects to be fastest.
///
/// # Errors
/// [`Error::Unsupported`] for a problem that has no generated kernels.
pub fn recipe(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    Err(Error::Unsupported(format!("no generated {:?} kernel for {problem}", limits.dialect)))
}
