//! The ways to write a pass's lengths as products of radices, with Rader's algorithm for a prime
//! that is too large for one butterfly.
//!
//! Labels in tuning files are found among these, so none may be taken away.

use crossfft_core::Precision;
use crossfft_core::math::{divisors, is_smooth, prime_factors};

use crate::Limits;
use crate::generator::butterfly::operations;
use crate::generator::pass::Pass;

/// The largest prime whose butterfly, which takes `p²` operations, beats Rader's algorithm.
const LARGEST_PRIME: usize = 43;

/// The choices that fix a tile's digits and stages.
#[derive(Clone, Debug, Default)]
pub(in crate::generator) struct Factoring {
    /// A dimension and a radix for each digit, from the time side to the frequency side.
    pub digits: Vec<(usize, usize)>,
    /// The radices of one less than the prime that takes Rader's algorithm, if any does.
    pub correlation: Vec<usize>,
    /// Whether a stage that only moves elements stands at either side, to keep accesses contiguous.
    pub moves_time_side: bool,
    pub moves_frequency_side: bool,
    /// Whether a real pass keeps half of its first digit. That halves the work but scatters the bins.
    pub halved: bool,
}

impl Factoring {
    /// The prime that takes Rader's algorithm.
    pub fn prime(&self) -> Option<usize> {
        (!self.correlation.is_empty()).then(|| self.correlation.iter().product::<usize>() + 1)
    }
}

/// The largest butterfly. Past it, one no longer fits in a thread's registers, of which a compiler
/// that cannot be told otherwise gives fewer. A CPU's compiler is slow on long straight-line code.
fn largest_radix(precision: Precision, limits: &Limits) -> usize {
    match (limits.is_gpu, limits.bounds_registers, precision) {
        (false, ..) => 16,
        (_, true, Precision::Single) => 48,
        (_, false, Precision::Double) => 25,
        _ => 32,
    }
}

/// The largest prime that one butterfly transforms.
pub(in crate::generator) fn largest_prime(precision: Precision, limits: &Limits) -> usize {
    largest_radix(precision, limits).min(LARGEST_PRIME)
}

/// The lists of `count` radices, falling from `limit`, whose product is `n`.
fn products(n: usize, count: usize, limit: usize) -> Vec<Vec<usize>> {
    if count == 1 {
        return if n <= limit { vec![vec![n]] } else { Vec::new() };
    }
    let leads = |&r: &usize| r > 1 && r < n && r.saturating_pow(count as u32) >= n;
    let lists =
        |r: usize| products(n / r, count - 1, r).into_iter().map(move |t| [vec![r], t].concat());
    divisors(n, limit).into_iter().filter(leads).flat_map(lists).collect()
}

/// Up to `breadth` even lists of the fewest radices, and as many with one more, each in the orders
/// that put its largest radices at the ends, where they keep the most loads in flight.
fn lists(n: usize, limit: usize, breadth: usize) -> Vec<Vec<usize>> {
    // A radix costs its operations for each point, in eighths, and its size for the registers.
    let expense = |&radix: &usize| operations(radix) * 8 / radix + radix;
    let by_count = (1..=n.max(2).ilog2() as usize).map(|count| products(n, count, limit));
    let mut all = Vec::new();
    for mut lists in by_count.filter(|lists| !lists.is_empty()).take(2) {
        lists.sort_by_key(|list| list.iter().map(expense).sum::<usize>());
        for falling in lists.into_iter().take(breadth) {
            let (mut largest_at_ends, mut rising) = (falling.clone(), falling.clone());
            largest_at_ends[1.min(falling.len() - 1)..].reverse();
            rising.reverse();
            for order in [falling, largest_at_ends, rising] {
                if !all.contains(&order) {
                    all.push(order);
                }
            }
        }
    }
    all
}

/// The radices of one axis, and those of Rader's correlation if its last is a large prime.
struct AxisRadices {
    radices: Vec<usize>,
    correlation: Vec<usize>,
}

fn axis_options(pass: &Pass, n: usize, limits: &Limits) -> Vec<AxisRadices> {
    let limit = largest_radix(pass.precision, limits);
    let breadth = if pass.axes.len() == 1 { 3 } else { 1 };
    let has_butterflies = |n| is_smooth(n, largest_prime(pass.precision, limits));
    if has_butterflies(n) {
        let plain = |radices| AxisRadices { radices, correlation: Vec::new() };
        return lists(n, limit, breadth).into_iter().map(plain).collect();
    }
    let prime = prime_factors(n).pop().unwrap_or(n);
    if !has_butterflies(n / prime) || !has_butterflies(prime - 1) {
        return Vec::new();
    }
    let heads = if n == prime { vec![Vec::new()] } else { lists(n / prime, limit, 1) };
    let mut options = Vec::new();
    for head in heads.into_iter().take(2) {
        for correlation in lists(prime - 1, limit, breadth) {
            options.push(AxisRadices { radices: [&head[..], &[prime]].concat(), correlation });
        }
    }
    options
}

/// The factorings worth costing. None has stages that only move elements, unless it must.
pub(in crate::generator) fn factorings(pass: &Pass, limits: &Limits) -> Vec<Factoring> {
    // The outermost axis goes first and last, as the threads then run along the innermost one.
    let mut axes = pass.axes.clone();
    axes.sort_by_key(|&dim| pass.time_transfer().layout.stride(dim));
    axes.rotate_right(1);
    let outermost = axes[0];
    let mut all = vec![Factoring::default()];
    for dim in axes {
        let options = axis_options(pass, pass.lens[dim], limits);
        let extend = |before: &Factoring, option: &AxisRadices| {
            let mut next = before.clone();
            // Another axis goes before all of the outermost one's digits but its first.
            let trailing =
                before.digits.iter().filter(|digit| digit.0 == outermost).skip(1).count();
            let at = before.digits.len() - trailing;
            next.digits.splice(at..at, option.radices.iter().map(|&radix| (dim, radix)));
            next.correlation.extend(&option.correlation);
            (before.correlation.is_empty() || option.correlation.is_empty()).then_some(next)
        };
        all = all.iter().flat_map(|f| options.iter().filter_map(|o| extend(f, o))).collect();
    }
    let with_halving = |whole: Factoring| {
        let can_halve = pass.is_real() && whole.prime() != Some(whole.digits[0].1);
        can_halve.then(|| Factoring { halved: true, ..whole.clone() }).into_iter().chain([whole])
    };
    all.into_iter().flat_map(with_halving).collect()
}
