//! An [overlap-add](OverlapAdd) as a transform and two products.
//!
//! Piece `q` of the sum is `Σ w[r]·f[q - r, r]` over the `R` pieces of a frame. With the frames stored
//! between frames of zeros, that is one summed product, whose summed axis steps back a frame and on
//! by a hop.

use std::iter::zip;

use super::composition::{Composition, Location, packed_strides};
use super::sum::SumOfProducts;
use crate::Result;
use crate::problem::{Dim, Domain, Kind, Op, OverlapAdd, Pointwise, Problem};
use crate::shape::element_count;

pub(super) fn simplify(problem: &Problem, sizes: &OverlapAdd) -> Result<Composition> {
    let mut steps = Composition::new(problem.precision());
    let sums = add_frames(&mut steps, problem, sizes)?;
    apply_gains(&mut steps, problem, sizes, sums)?;
    Ok(steps)
}

/// The pieces that each channel's sum has.
fn pieces(sizes: &OverlapAdd) -> usize {
    sizes.places.end.div_ceil(sizes.hop).max(sizes.count)
}

/// Each dimension of the batch, and its stride in an array with a packed row of `len` to a channel.
fn channels(problem: &Problem, len: usize) -> impl Iterator<Item = (&Dim, isize)> {
    let lens: Vec<_> = problem.batch().iter().map(|dim| dim.len).collect();
    zip(problem.batch(), packed_strides(&lens).0.into_iter().map(move |rows| rows * len as isize))
}

/// Leaves each channel's weighted sum in a packed row of scratch memory.
fn add_frames(steps: &mut Composition, problem: &Problem, sizes: &OverlapAdd) -> Result<Location> {
    let &OverlapAdd { domain, frame, hop, count, .. } = sizes;
    let (channel_count, pieces) = (problem.batch_count(), pieces(sizes));
    let (row, margin) = (sizes.weights_len(), sizes.overlap() - 1);
    let stack = element_count(&[margin + pieces, row])?;
    let start = steps.scratch(element_count(&[channel_count, stack])?, domain);
    let first = start.moved((margin * row) as isize, domain);

    let dim = |len, stride: usize| Dim::new(len, stride as isize, stride as isize);
    for (offset, rows, len) in [
        (0, margin, row),
        ((margin + count) * row, pieces - count, row),
        (margin * row + frame, count, row - frame),
    ] {
        let zeros = [dim(channel_count, stack), dim(rows, row), dim(len, 1)];
        steps.map(Op::Fill, domain, zeros, [start.moved(offset as isize, domain); 2])?.alpha(0.0);
    }
    let frames = Dim::new(count, problem.axes()[0].input.stride, row as isize);
    let batch = channels(problem, stack).map(|(dim, to)| Dim::new(dim.len, dim.input.stride, to));
    steps.push(sizes.transform(problem, batch.chain([frames]))?, Location::INPUT, first);

    let sums = steps.scratch(channel_count * pieces * hop, domain);
    let products = SumOfProducts {
        domain,
        factor_domain: Domain::Real,
        batch: vec![
            Dim::new(channel_count, stack as isize, (pieces * hop) as isize),
            Dim::new(pieces, row as isize, hop as isize),
            dim(hop, 1).with_factor_stride(1),
        ],
        terms: Dim::new(margin + 1, hop as isize - row as isize, 0)
            .with_factor_stride(hop as isize),
        input: first,
        factor: Location::FACTOR,
    };
    products.write(steps, sums)?;
    Ok(sums)
}

/// The places before those whose gains repeat, those, and the rest: each a number of equal rows.
fn apply_gains(
    steps: &mut Composition,
    problem: &Problem,
    sizes: &OverlapAdd,
    sums: Location,
) -> Result<()> {
    let &OverlapAdd { domain, hop, count, ref places, .. } = sizes;
    let steady = sizes.weights_len().min(places.end);
    let repeats = count.min(places.end / hop).saturating_sub(sizes.overlap());
    let rest = steady + repeats * hop;
    let stride = problem.axes()[1].output.stride;
    let weigh = Pointwise::new(Op::Multiply, domain, domain).with_factor(Domain::Real);
    for (first, rows, len) in [
        (places.start, 1, steady - places.start),
        (steady, repeats, hop),
        (rest, 1, places.end - rest),
    ] {
        if rows * len == 0 {
            continue;
        }
        let batch = channels(problem, pieces(sizes) * hop)
            .map(|(dim, from)| Dim::new(dim.len, from, dim.output.stride));
        let along_time = [
            Dim::new(rows, len as isize, len as isize * stride),
            Dim::new(len, 1, stride).with_factor_stride(1),
        ];
        let product = Problem::builder(Kind::Pointwise(weigh), steps.precision)
            .batch(batch.chain(along_time));
        let to = Location::OUTPUT.moved((first - places.start) as isize * stride, domain);
        let gains = sizes.weights_len() + sizes.gain_index(first);
        steps
            .push(product.build()?, sums.moved(first as isize, domain), to)
            .factor(Location::FACTOR.moved(gains as isize, Domain::Real));
    }
    Ok(())
}
