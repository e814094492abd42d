//! What any [`Problem`] should give, to about 30 digits, and how far from that a result may be.
//!
//! The oracle shares no code with a backend: it follows the documentation of
//! [`crossfft_core::problem`] in double-double arithmetic.

mod double_double;
mod fourier;
mod overlap_add;
mod pointwise;
mod roots;
#[cfg(test)]
mod tests;
mod transform;
mod trig;

use crossfft_core::problem::{Kind, Op, OverlapAdd, Problem};
use crossfft_core::{Complex64, Precision};

pub(crate) use double_double::{Exact, Wide};
pub(crate) use fourier::Fourier;
pub(crate) use roots::{Roots, root};

/// Reads the element at an offset from an operand's origin.
pub(crate) type Reader<'a> = &'a dyn Fn(isize) -> Complex64;

/// The operands of one run, as they are before it.
pub(crate) struct Sources<'a> {
    pub input: Reader<'a>,
    pub factor: Reader<'a>,
    pub output: Reader<'a>,
    pub alpha: Complex64,
}

/// Every element that a run stores, item after item.
#[derive(Default)]
pub(crate) struct Expected {
    pub offsets: Vec<isize>,
    pub values: Vec<Exact>,
    /// The elements in one item.
    pub item_len: usize,
    /// What each item's error is measured against: the L2 norm of its whole logical result, or the
    /// size of its operands where the result may cancel.
    pub sizes: Vec<f64>,
}

pub(crate) fn evaluate(problem: &Problem, sources: &Sources<'_>) -> Expected {
    match problem.kind() {
        _ if problem.is_empty() => Expected { item_len: 1, ..Expected::default() },
        Kind::Pointwise(pointwise) => pointwise::evaluate(problem, pointwise, sources),
        _ => match OverlapAdd::of(problem) {
            Some(sizes) => overlap_add::evaluate(problem, &sizes, sources),
            None => transform::Transform::new(problem).evaluate(sources.input, sources.factor),
        },
    }
}

/// The result of a problem, correct to the last bit or so of `f64`.
///
/// Each slice, and the result, covers the operand's reach from its lowest offset, with one value to
/// an element whether it is real, complex or split. What the output does not store is zero, and the
/// `α` of a pointwise problem is one.
///
/// # Panics
/// If a slice that the problem reads is shorter than its reach.
pub fn reference(problem: &Problem, input: &[Complex64], factor: &[Complex64]) -> Vec<Complex64> {
    let (from, weights, to) =
        (problem.input_reach(), problem.factor_reach(), problem.output_reach());
    let sources = Sources {
        input: &|offset| input[offset.abs_diff(from.start)],
        factor: &|offset| factor[offset.abs_diff(weights.start)],
        output: &|_| Complex64::ZERO,
        alpha: Complex64::ONE,
    };
    let expected = evaluate(problem, &sources);
    let mut output = vec![Complex64::ZERO; to.len()];
    for (offset, value) in expected.offsets.iter().zip(expected.values) {
        output[offset.abs_diff(to.start)] = value.rounded();
    }
    output
}

/// The contract's bound on the relative L2 error of one item of a problem.
///
/// For a transform of `N` points it is `2·ε·√max(log2 N, 2)`, and twice that when a length (for a
/// type I cosine or sine transform, its period) has a prime factor above 13. A pointwise result may
/// be off by a few roundings, and a copy by none.
pub fn bound(problem: &Problem) -> f64 {
    let (kind, precision) = (problem.kind(), problem.precision());
    match kind {
        Kind::Pointwise(p) if p.op == Op::Copy && !p.accumulate => 0.0,
        Kind::Pointwise(_) => precision.epsilon() * (3.0 + problem.points() as f64 / 2.0),
        Kind::OverlapAdd { .. } => fourier_bound(precision, &[problem.axes()[1].len]),
        _ => {
            let periods = problem.axes().iter().map(|dim| trig::period(kind, dim.len));
            bound_of(precision, problem.points(), periods)
        }
    }
}

/// The bound for a Fourier transform along axes of these lengths.
pub(crate) fn fourier_bound(precision: Precision, lengths: &[usize]) -> f64 {
    bound_of(precision, lengths.iter().product(), lengths.iter().copied())
}

fn bound_of(precision: Precision, points: usize, mut lengths: impl Iterator<Item = usize>) -> f64 {
    let rough = lengths.any(|len| fourier::small_factors(len, 13).1 > 1);
    let factor = if rough { 4.0 } else { 2.0 };
    factor * precision.epsilon() * (points as f64).log2().max(2.0).sqrt()
}

/// Every sum of one term from each list, with the last list varying fastest.
fn outer_sum(lists: impl Iterator<Item = Vec<isize>>) -> Vec<isize> {
    lists.fold(vec![0], |sums, list| {
        sums.iter().flat_map(|sum| list.iter().map(move |term| sum + term)).collect()
    })
}

/// The offset of every element of dimensions of `(extent, stride)`, in row-major order.
pub(crate) fn offsets(dims: impl Iterator<Item = (usize, isize)>) -> Vec<isize> {
    outer_sum(dims.map(|(extent, stride)| (0..extent as isize).map(|p| p * stride).collect()))
}
