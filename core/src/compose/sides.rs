//! Split operands, windows, shifts and crops, as a pointwise pass before or after a transform.
//!
//! The input's side is peeled off first. What remains is offered to the backend again, and if that
//! is declined too, the output's side is peeled off, which leaves a basic problem.

use std::iter::zip;

use super::composition::{Composition, Location, packed_like};
use crate::Result;
use crate::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem, ProblemBuilder, Side};

/// Peels one side off a transform, or returns `None` if both are plain.
pub(super) fn simplify(problem: &Problem) -> Result<Option<Composition>> {
    let shifted = problem.dims().any(|dim| dim.input.start != 0);
    if shifted || problem.has_split_input() || problem.is_windowed() {
        peel_input(problem).map(Some)
    } else if has_plain_output(problem) {
        Ok(None)
    } else {
        peel_output(problem).map(Some)
    }
}

fn peel_input(problem: &Problem) -> Result<Composition> {
    let domain = problem.kind().input_domain();
    let periods: Vec<_> = periods(problem).map(|periods| periods.0).collect();
    let mut steps = Composition::new(problem.precision());

    // If the output can hold the logical input, the transform runs there with no scratch memory.
    let elsewhere = problem.placement() != Placement::InPlace;
    let (middle, sides, placement);
    if elsewhere && is_complex(problem) && has_plain_output(problem) {
        sides = problem.dims().map(|dim| dim.output).collect();
        (middle, placement) = (Location::OUTPUT, Placement::InPlace);
    } else {
        // Zeros at the end are left for the transform to supply.
        let stored = |(dim, &period): (&Dim, _)| match dim.input.start {
            0 => dim.input.extent,
            _ => period,
        };
        let extents: Vec<_> = zip(problem.dims(), &periods).map(stored).collect();
        (middle, sides) = packed_scratch(&mut steps, problem, &extents, domain);
        placement = if extents == periods { Placement::Destructive } else { Placement::OutOfPlace };
    }

    let windowed = problem.is_windowed();
    let op = match windowed {
        true => Pointwise::new(Op::Multiply, domain, domain).with_factor(Domain::Real),
        false => Pointwise::new(Op::Copy, domain, domain),
    };
    let dims = zip(problem.dims(), zip(periods, &sides));
    let gather = Problem::builder(Kind::Pointwise(op), problem.precision())
        .batch(dims.map(|(dim, (len, &output))| Dim { len, output, ..*dim }))
        .split_input(problem.has_split_input());
    steps.push(gather.build()?, Location::INPUT, middle).factor =
        windowed.then_some(Location::FACTOR);

    let rest = with_sides(problem, &sides, |dim| &mut dim.input);
    let rest = rest.split_input(false).windowed(false).placement(placement).build()?;
    push_transform(&mut steps, rest, middle, Location::OUTPUT);
    Ok(steps)
}

fn peel_output(problem: &Problem) -> Result<Composition> {
    let domain = problem.kind().output_domain();
    let periods: Vec<_> = periods(problem).map(|periods| periods.1).collect();
    let mut steps = Composition::new(problem.precision());

    let (middle, sides, placement);
    if problem.placement() == Placement::Destructive && is_complex(problem) {
        sides = problem.dims().map(|dim| dim.input).collect();
        (middle, placement) = (Location::INPUT, Placement::InPlace);
    } else {
        (middle, sides) = packed_scratch(&mut steps, problem, &periods, domain);
        placement = match problem.placement() {
            Placement::OutOfPlace => Placement::OutOfPlace,
            _ => Placement::Destructive,
        };
    }

    let rest = with_sides(problem, &sides, |dim| &mut dim.output);
    let rest = rest.split_output(false).placement(placement).build()?;
    push_transform(&mut steps, rest, Location::INPUT, middle);

    let copy = Kind::Pointwise(Pointwise::new(Op::Copy, domain, domain));
    let dims = zip(problem.dims(), zip(periods, sides));
    let scatter = Problem::builder(copy, problem.precision())
        .batch(dims.map(|(dim, (len, input))| Dim { len, input, ..*dim }))
        .split_output(problem.has_split_output());
    steps.push(scatter.build()?, middle, Location::OUTPUT);
    Ok(steps)
}

fn push_transform(steps: &mut Composition, problem: Problem, from: Location, to: Location) {
    let factor = problem.factor_domain().map(|_| Location::FACTOR);
    steps.push(problem, from, to).factor = factor;
}

/// The periods of the input and the output in each dimension.
fn periods(problem: &Problem) -> impl Iterator<Item = (usize, usize)> {
    let rank = problem.dims().count();
    let periods =
        move |(index, dim): (usize, &Dim)| problem.kind().periods(dim.len, index + 1 == rank);
    problem.dims().enumerate().map(periods)
}

fn is_complex(problem: &Problem) -> bool {
    [problem.kind().input_domain(), problem.kind().output_domain()] == [Domain::Complex; 2]
}

fn has_plain_output(problem: &Problem) -> bool {
    !problem.has_split_output()
        && zip(problem.dims(), periods(problem))
            .all(|(dim, periods)| (dim.output.start, dim.output.extent) == (0, periods.1))
}

/// A scratch array with its dimensions in the order of the output's, so that no pass transposes.
fn packed_scratch(
    steps: &mut Composition,
    problem: &Problem,
    extents: &[usize],
    domain: Domain,
) -> (Location, Vec<Side>) {
    let (strides, len) = packed_like(problem, extents);
    let sides = zip(strides, extents).map(|(stride, &extent)| Side { stride, start: 0, extent });
    (steps.scratch(len, domain), sides.collect())
}

/// The problem with one side of each dimension replaced.
fn with_sides(
    problem: &Problem,
    sides: &[Side],
    which: impl Fn(&mut Dim) -> &mut Side,
) -> ProblemBuilder {
    let mut batch: Vec<_> = problem.dims().copied().collect();
    zip(&mut batch, sides).for_each(|(dim, side)| *which(dim) = *side);
    let axes = batch.split_off(problem.batch().len());
    problem.to_builder().batch(batch).axes(axes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(problem: &str) -> Vec<String> {
        let composition = simplify(&problem.parse().unwrap()).unwrap().unwrap();
        composition.steps.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_split_input_is_gathered_straight_into_the_output() {
        assert_eq!(
            steps("fft:f32:3/8/8:8/1/1:splitin"),
            [
                "copy-ccc:f32:24/1/1::splitin from input to output",
                "fft:f32:3/8/8:8/1/1:inplace from output to output"
            ]
        );
    }

    #[test]
    fn overlapping_frames_are_windowed_into_scratch() {
        assert_eq!(
            steps("rfft:f32:3/2/5:8/1/1/1:windowed"),
            [
                "mul-rrr:f32:3/2/8,8/1/1/1: from input to scratch0 with factor",
                "rfft:f32:3/8/5:8/1/1:destructive from scratch0 to output"
            ]
        );
    }

    #[test]
    fn a_centred_transform_in_place_needs_one_scratch_array() {
        let first = steps("fft:f64::5/1/1@i3+5@o3+5:inplace");
        assert_eq!(first[1], "fft:f64::5/1/1@o3+5:destructive from scratch0 to output");
        assert_eq!(
            steps("fft:f64::5/1/1@o3+5:destructive"),
            [
                "fft:f64::5/1/1:inplace from input to input",
                "copy-ccc:f64:5/1/1@o3+5: from input to output"
            ]
        );
    }

    #[test]
    fn a_padded_transform_is_left_alone() {
        assert_eq!(simplify(&"fft:f32::8/1/1@i0+5".parse().unwrap()).unwrap(), None);
    }
}
