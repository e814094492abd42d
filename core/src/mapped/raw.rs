//! A bare problem whose input and output are stored in narrow types.

use std::cmp::Reverse;

use super::{CallersArray, Operation, Unmapped, placing};
use crate::backend::PlanOptions;
use crate::compose::{Composition, Location};
use crate::expr::Recorded;
use crate::problem::{Dim, Kind, Placement, Problem, Side};
use crate::program::{Program, Signature, Span};
use crate::storage::Format;
use crate::{Error, FftBackend, Precision, Result};

/// The program of a transform whose input and output have these formats.
pub(crate) fn narrow_program<B: FftBackend>(
    device: &B,
    problem: &Problem,
    options: &PlanOptions,
    formats: [Format; 2],
) -> Result<Program<B>> {
    formats[1].check_writable()?;
    let (kind, is_split) =
        (problem.kind(), problem.has_split_input() || problem.has_split_output());
    let is_apart = problem.placement() == Placement::OutOfPlace;
    if problem.precision() != Precision::Single
        || matches!(kind, Kind::Pointwise(_))
        || is_split
        || !is_apart
    {
        return Err(Error::Invalid(format!(
            "storage types are for a transform in f32, out of place and not split, not for {problem}"
        )));
    }
    let arrays = unmapped(problem, [false; 2])?.arrays;
    let maps = [
        Recorded::identity(kind.input_domain()).map(&arrays[0].shape, formats[0])?,
        Recorded::identity(kind.output_domain()).map(&arrays[1].shape, formats[1])?,
    ];
    let operation = Operation::Raw { problem: problem.clone(), options: options.clone() };
    placing::program(device, &operation, Precision::Single, &maps, &arrays)
}

/// The arrays have the problem's dimensions, nested as they are in its output.
pub(super) fn unmapped(problem: &Problem, packs: [bool; 2]) -> Result<Unmapped> {
    let mut dims: Vec<_> = problem.dims().copied().collect();
    let mut nesting: Vec<_> = (0..dims.len()).collect();
    nesting.sort_by_key(|&dim| Reverse(dims[dim].output.stride.unsigned_abs()));
    let mut array = |side: fn(&mut Dim) -> &mut Side,
                     reach: std::ops::Range<isize>,
                     is_packed: bool| {
        let sides = nesting.iter().map(|&dim| *side(&mut dims[dim]));
        let (shape, strides): (Vec<_>, _) = sides.map(|side| (side.extent, side.stride)).unzip();
        if !is_packed {
            let span = Span { origin: reach.start.unsigned_abs(), len: reach.len(), exact: false };
            return CallersArray { shape, strides, span };
        }
        let packed = CallersArray::packed(&shape);
        nesting
            .iter()
            .zip(&packed.strides)
            .for_each(|(&dim, &stride)| side(&mut dims[dim]).stride = stride);
        packed
    };
    let arrays = [
        array(|dim| &mut dim.input, problem.input_reach(), packs[0]),
        array(|dim| &mut dim.output, problem.output_reach(), packs[1]),
    ];
    let axes = dims.split_off(problem.batch().len());
    let problem = problem.to_builder().batch(dims).axes(axes).build()?;
    let (mut steps, signature) = (Composition::new(problem.precision()), Signature::of(&problem));
    let factor = problem.factor_domain().map(|_| Location::FACTOR);
    steps.push(problem, Location::INPUT, Location::OUTPUT).factor = factor;
    Ok(Unmapped { steps, signature, arrays })
}
