//! Pointwise problems. Each output element is an item, whose size is the sum of the magnitudes of
//! its terms.

use crossfft_core::problem::{Dim, Domain, Op, Pointwise, Problem};

use super::{Exact, Expected, Sources, Wide, offsets, outer_sum};

pub(super) fn evaluate(problem: &Problem, pointwise: Pointwise, sources: &Sources<'_>) -> Expected {
    // Sums a function of the logical index over the dimensions, for each stored output.
    let per_output = |term: &dyn Fn(&Dim, usize) -> isize| {
        outer_sum(problem.batch().iter().map(|dim| {
            (0..dim.output.extent).map(|p| term(dim, (dim.output.start + p) % dim.len)).collect()
        }))
    };
    let position = |dim: &Dim, index: usize| (index + dim.len - dim.input.start) % dim.len;
    let absent = per_output(&|dim, index| isize::from(position(dim, index) >= dim.input.extent));
    let from = per_output(&|dim, index| position(dim, index) as isize * dim.input.stride);
    let weights = per_output(&|dim, index| index as isize * dim.factor_stride);
    let summed = problem.axes().first().copied().unwrap_or(Dim::new(1, 0, 0));

    let mut expected = Expected {
        offsets: offsets(problem.batch().iter().map(|dim| (dim.output.extent, dim.output.stride))),
        item_len: 1,
        ..Expected::default()
    };
    for (item, &to) in expected.offsets.iter().enumerate() {
        let mut sum =
            if pointwise.accumulate { (sources.output)(to).into() } else { Exact::default() };
        let mut size = sum.rounded().norm();
        for step in 0..summed.len as isize {
            let x = if absent[item] > 0 || pointwise.op == Op::Fill {
                Exact::default()
            } else {
                (sources.input)(from[item] + step * summed.input.stride).into()
            };
            let w = || Exact::from((sources.factor)(weights[item] + step * summed.factor_stride));
            let alpha = Exact::from(sources.alpha);
            let term = match pointwise.op {
                Op::Fill => alpha,
                Op::Scale => alpha * x,
                Op::Conjugate => alpha * x.conj(),
                Op::Multiply => alpha * x * w(),
                Op::MultiplyConjugate => alpha * x * w().conj(),
                Op::Magnitude => alpha.scaled((x * x.conj()).re.sqrt()),
                Op::Power => alpha.scaled((x * x.conj()).re),
                Op::Sign => alpha * sign(x),
                _ => x,
            };
            size += term.rounded().norm();
            sum = sum + term;
        }
        let real = pointwise.output == Domain::Real;
        expected.values.push(if real { Exact::real(sum.re) } else { sum });
        expected.sizes.push(size);
    }
    expected
}

/// `x / |x|`, by one step of Newton's iteration for the reciprocal.
fn sign(x: Exact) -> Exact {
    let size = (x * x.conj()).re.sqrt();
    if size.rounded() == 0.0 {
        return x;
    }
    let guess = Wide::from(size.rounded().recip());
    x.scaled(guess * (Wide::from(2.0) - size * guess))
}
