//! The complex transform behind a pass, by the method that its recipe names.

use crossfft_core::Result;

use super::program::{Builder, ComplexProgram};
use super::{bluestein, cooley_tukey, rader};
use crate::recipe::algorithm::Method;

/// `n` is the length that the recipe was chosen for.
pub(super) fn program(
    builder: &mut Builder,
    n: usize,
    inverse: bool,
    scale: f64,
) -> Result<ComplexProgram> {
    match builder.recipe.method {
        Method::CooleyTukey => cooley_tukey::program(builder, inverse, scale),
        Method::Rader => rader::program(builder, n, inverse, scale),
        Method::Bluestein => bluestein::program(builder, n, inverse, scale),
    }
}
