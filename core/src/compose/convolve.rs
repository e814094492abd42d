//! A convolution as its three steps: `y = F⁻¹(H · F(x))`.
//!
//! The forward transform keeps the input's side of the problem and the inverse keeps the output's,
//! so padding, cropping and split data stay with whichever step the backend can fold them into.

use std::iter::zip;

use super::composition::{Composition, Location, packed_like};
use crate::Result;
use crate::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem, Scaling, Side};

pub(super) fn simplify(problem: &Problem) -> Result<Composition> {
    let [forward, inverse] = problem.kind().input_domain().transforms();
    let (precision, batch) = (problem.precision(), problem.batch().len());
    let rank = batch + problem.axes().len();
    let bins = |(index, dim): (usize, &Dim)| forward.periods(dim.len, index + 1 == rank).1;
    let bins: Vec<_> = problem.dims().enumerate().map(bins).collect();
    let mut steps = Composition::new(precision);

    // An output that is whole and complex can hold the spectrum, which saves the scratch memory.
    let whole = |dim: &Dim| dim.output.start == 0 && dim.output.extent == dim.len;
    let in_output =
        forward == Kind::Forward && !problem.has_split_output() && problem.dims().all(whole);
    let (spectrum, strides) = if in_output {
        (Location::OUTPUT, problem.dims().map(|dim| dim.output.stride).collect())
    } else {
        let (strides, len) = packed_like(problem, &bins);
        (steps.scratch(len, Domain::Complex), strides)
    };
    let sides = zip(strides, bins).map(|(stride, extent)| Side { stride, start: 0, extent });
    let pairs: Vec<_> = zip(problem.dims().copied(), sides).collect();
    let transform = |kind, dim: fn(&(Dim, Side)) -> Dim| {
        let (batch, axes) = pairs.split_at(batch);
        Problem::builder(kind, precision).batch(batch.iter().map(dim)).axes(axes.iter().map(dim))
    };

    let first = transform(forward, |&(dim, output)| Dim { output, ..dim })
        .split_input(problem.has_split_input())
        .placement(match problem.placement() {
            Placement::InPlace if !in_output => Placement::Destructive,
            placement => placement,
        });
    steps.push(first.build()?, Location::INPUT, spectrum);

    let multiply = Pointwise::new(Op::Multiply, Domain::Complex, Domain::Complex);
    let in_spectrum =
        |&(dim, side): &(Dim, Side)| Dim { len: side.extent, input: side, output: side, ..dim };
    let product = Problem::builder(Kind::Pointwise(multiply), precision)
        .batch(pairs.iter().map(in_spectrum))
        .placement(Placement::InPlace);
    steps
        .push(product.build()?, spectrum, spectrum)
        .factor(Location::FACTOR)
        .alpha(problem.scale());

    let last = transform(inverse, |&(dim, input)| Dim { input, ..dim })
        .scaling(Scaling::None)
        .split_output(problem.has_split_output())
        .placement(if in_output { Placement::InPlace } else { Placement::Destructive });
    steps.push(last.build()?, spectrum, Location::OUTPUT);
    Ok(steps)
}
