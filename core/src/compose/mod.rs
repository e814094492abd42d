//! Operations as lists of simpler problems. This is plain data: nothing here knows a device.
//!
//! Each rule replaces a problem by steps that are nearer to basic, and the steps are offered to the
//! backend in their turn, so a backend does as much in one pass as it is able to.

mod composition;
mod convolve;
mod overlap_add;
mod sides;
mod sum;
mod trig;

pub(crate) use composition::{Composition, Location, Slot, Step, packed_like, packed_strides};
pub(crate) use sum::SumOfProducts;
pub(crate) use trig::has_irrational_points;

use crate::Result;
use crate::problem::{Kind, OverlapAdd, Problem};

/// Steps that are equal to a problem which is not basic, or `None` if no rule applies.
pub(crate) fn simplify(problem: &Problem) -> Result<Option<Composition>> {
    match problem.kind() {
        Kind::Forward | Kind::Inverse | Kind::RealForward | Kind::RealInverse => {
            sides::simplify(problem)
        }
        Kind::Dct(_) | Kind::Dst(_) => trig::simplify(problem).map(Some),
        Kind::Convolve | Kind::RealConvolve => convolve::simplify(problem).map(Some),
        Kind::OverlapAdd { .. } => {
            OverlapAdd::of(problem).map(|sizes| overlap_add::simplify(problem, &sizes)).transpose()
        }
        Kind::Pointwise(_) => Ok(None),
    }
}
