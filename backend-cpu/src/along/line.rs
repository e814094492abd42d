//! Builds the transform that a recipe names.

use std::sync::Arc;

use crossfft_core::Result;

use super::bluestein::Bluestein;
use super::cooley_tukey::CooleyTukey;
use super::four_step::PackedFourStep;
use super::makhoul::MakhoulTransform;
use super::rader::Rader;
use super::real::{EvenReal, OddReal};
use super::short;
use super::straight_line::StraightLineTransform;
use super::transform::{Request, SharedTransform};
use crate::recipe::algorithm::Along;
use crate::tables::maker::Tables;

pub(crate) fn build(
    tables: &mut Tables,
    request: &Request,
    recipe: &Along,
) -> Result<SharedTransform> {
    let (kernels, transform) = (tables.kernels(recipe.set()), &request.transform);
    let by = |inner| move |tables: &mut Tables, request: Request| build(tables, &request, inner);
    Ok(match recipe {
        Along::CooleyTukey(_, radices) => {
            Arc::new(CooleyTukey::new(tables, kernels, transform, radices)?)
        }
        Along::InRegisters(_) => Arc::new(short::in_registers(tables, kernels, request)?),
        Along::ButterflyRows(_) => Arc::new(short::butterfly_rows(kernels, transform)),
        Along::StraightLine(_) => Arc::new(StraightLineTransform::new(tables, kernels, transform)?),
        Along::Direct(_) => Arc::new(short::direct(tables, kernels, transform)?),
        Along::Matrix(_) => Arc::new(short::matrix(tables, kernels, transform)?),
        Along::FourStep(four_step) => Arc::new(PackedFourStep::new(tables, request, four_step)?),
        Along::Rader(inner) => Arc::new(Rader::new(tables, kernels, request, &by(inner))?),
        Along::Bluestein(padded, inner) => {
            Arc::new(Bluestein::new(tables, kernels, request, *padded, &by(inner))?)
        }
        Along::EvenReal(inner) => Arc::new(EvenReal::new(tables, kernels, request, &by(inner))?),
        Along::OddReal(inner) => Arc::new(OddReal::new(tables, kernels, request, &by(inner))?),
        Along::Makhoul(inner) => {
            Arc::new(MakhoulTransform::new(tables, kernels, request, &by(inner))?)
        }
    })
}
