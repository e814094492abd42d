//! The transform of an input that is empty along an axis: all padding, and so all zeros.

use crate::Result;
use crate::compose::{Composition, Location};
use crate::problem::{Dim, Kind, Op, Pointwise, Problem};
use crate::program::{Layout, Signature};

/// What takes the place of `problem`, which reads one element along the axis that has none.
pub(super) fn padded_from_nothing(problem: &Problem) -> Result<(Composition, Signature)> {
    let (kind, precision) = (problem.kind(), problem.precision());
    let (mut steps, domain) = (Composition::new(precision), kind.output_domain());
    let written = |dim: &Dim| Dim::new(dim.output.extent, dim.output.stride, dim.output.stride);
    let fill =
        Problem::builder(Kind::Pointwise(Pointwise::new(Op::Fill, domain, domain)), precision)
            .batch(problem.dims().map(written))
            .split_output(problem.has_split_output());
    steps.push(fill.build()?, Location::OUTPUT, Location::OUTPUT).alpha(0.0);
    let nothing =
        Layout::new(precision, kind.input_domain(), problem.has_split_input(), vec![(0, 1)]);
    Ok((steps, Signature { input: Some(nothing), ..Signature::of(problem) }))
}
