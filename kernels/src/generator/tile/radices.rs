//! The ways to write a pass's lengths as products of radices.

use crossfft_core::Precision;

use super::Factoring;
use crate::generator::integers::{butterfly_split, divisors, small_factors};
use crate::generator::pass::{Flow, Pass};
use crate::{Dialect, Limits};

/// The largest butterfly. Past it, one no longer fits in a thread's registers. OpenCL does not
/// say how many those are, and a CPU's compiler is slow on long straight-line code.
fn largest_radix(precision: Precision, limits: &Limits) -> usize {
    match (limits.is_gpu, limits.dialect, precision) {
        (false, ..) => 16,
        (_, Dialect::Cuda, Precision::Single) => 48,
        (_, Dialect::OpenCl, Precision::Double) => 25,
        _ => 32,
    }
}

/// The largest prime that one butterfly transforms.
pub(in crate::generator) fn largest_prime(precision: Precision, limits: &Limits) -> usize {
    largest_radix(precision, limits).min(43)
}

/// The fused multiply-adds and additions in one complex butterfly.
pub(super) fn operations(radix: usize) -> usize {
    match butterfly_split(radix) {
        Some((a, b)) => {
            let twiddles = if b.is_multiple_of(a) { 2 * (a - 1) * (b - 1) } else { 0 };
            b * operations(a) + a * operations(b) + twiddles
        }
        None if radix == 2 => 4,
        None => 4 * (radix / 2) * (radix / 2 + 2),
    }
}

/// About how much arithmetic a length with no prime factor above 7 takes, to compare paddings by.
pub(in crate::generator) fn roughness(n: usize) -> f64 {
    let each = |p: &usize| operations(*p) as f64 / *p as f64 + (*p as f64).log2() * 3.0;
    n as f64 * small_factors(n, 7).0.iter().map(each).sum::<f64>()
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
    let by_count = (1..=n.max(2).ilog2() as usize).map(|count| products(n, count, limit));
    let mut all = Vec::new();
    for mut lists in by_count.filter(|lists| !lists.is_empty()).take(2) {
        lists.sort_by_key(|list| list.iter().map(|&r| operations(r) * 8 / r + r).sum::<usize>());
        for list in lists.into_iter().take(breadth) {
            let (mut ends, mut rising) = (list.clone(), list.clone());
            ends[1.min(list.len() - 1)..].reverse();
            rising.reverse();
            for order in [list, ends, rising] {
                if !all.contains(&order) {
                    all.push(order);
                }
            }
        }
    }
    all
}

/// The radices of one axis, and those of Rader's correlation if its last is a large prime.
fn axis_options(pass: &Pass, n: usize, limits: &Limits) -> Vec<(Vec<usize>, Vec<usize>)> {
    let limit = largest_radix(pass.precision, limits);
    let breadth = if pass.axes.len() == 1 { 3 } else { 1 };
    let is_smooth = |n| small_factors(n, largest_prime(pass.precision, limits)).1 == 1;
    if is_smooth(n) {
        return lists(n, limit, breadth).into_iter().map(|list| (list, Vec::new())).collect();
    }
    let prime = small_factors(n, n).0.pop().unwrap_or(n);
    if pass.flow == Flow::Convolve || !is_smooth(n / prime) || !is_smooth(prime - 1) {
        return Vec::new();
    }
    let heads = if n == prime { vec![Vec::new()] } else { lists(n / prime, limit, 1) };
    let mut options = Vec::new();
    for head in heads.into_iter().take(2) {
        for correlation in lists(prime - 1, limit, breadth) {
            options.push(([&head[..], &[prime]].concat(), correlation));
        }
    }
    options
}

/// The factorings worth costing. None has stages that only move elements, unless it must.
pub(super) fn factorings(pass: &Pass, limits: &Limits) -> Vec<Factoring> {
    // The outermost axis goes first and last, as the threads then run along the innermost one.
    let mut axes = pass.axes.clone();
    axes.sort_by_key(|&dim| pass.time_end().access.stride(dim));
    axes.rotate_right(1);
    let mut all = vec![Factoring::default()];
    for (position, &dim) in axes.iter().enumerate() {
        let options = axis_options(pass, pass.lens[dim], limits);
        let extend = |before: &Factoring, (radices, correlation): &(Vec<usize>, Vec<usize>)| {
            let mut next = before.clone();
            let outer = before.digits.iter().filter(|digit| digit.0 == axes[0]).count();
            let at = if position == 0 { 0 } else { before.digits.len() + 1 - outer };
            next.digits.splice(at..at, radices.iter().map(|&radix| (dim, radix)));
            next.correlation.extend(correlation);
            (before.correlation.is_empty() || correlation.is_empty()).then_some(next)
        };
        all = all.iter().flat_map(|f| options.iter().filter_map(|o| extend(f, o))).collect();
    }
    all
}
