//! Cosine and sine transforms, as Fourier transforms between two reorderings.
//!
//! Type I is the real transform of the line's even or odd extension. Type II is Makhoul's: with `V`
//! the spectrum of the even samples followed by the odd ones in reverse,
//! `y[k] - i·y[n-k] = 2·exp(-πi·k/2n)·V[k]`. Type III undoes that. The other sine transforms are
//! cosine transforms with one side reversed and the signs of the other alternating.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_core::problem::TrigType;

use super::program::{Builder, LineProgram, Term, numbers};
use super::{complex, real};
use crate::pass::Transform;

/// Gives a program `source(j)` of a new line where it had number `j`.
fn substituted(mut program: LineProgram, source: impl Fn(usize) -> Term) -> LineProgram {
    for term in program.inputs.iter_mut().flat_map(|input| &mut input.1) {
        *term = source(term.number as usize).times(term.weight);
    }
    program
}

fn alternating(index: usize) -> f64 {
    if index.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// `weight` at an end point of an orthogonal transform, and one elsewhere.
fn end_weight(transform: &Transform, is_end: bool, weight: f64) -> f64 {
    if transform.ortho && is_end { weight } else { 1.0 }
}

pub(super) fn cosine(
    builder: &mut Builder,
    kind: TrigType,
    transform: &Transform,
) -> Result<LineProgram> {
    match kind {
        TrigType::I => cosine_1(builder, transform),
        TrigType::II => cosine_2(builder, transform),
        TrigType::III => cosine_3(builder, transform),
        _ => cosine_4(builder, transform),
    }
}

pub(super) fn sine(
    builder: &mut Builder,
    kind: TrigType,
    transform: &Transform,
) -> Result<LineProgram> {
    if kind == TrigType::I {
        return sine_1(builder, transform);
    }
    let mut program = cosine(builder, kind, transform)?;
    if kind == TrigType::II {
        program.outputs.reverse();
        return Ok(substituted(program, |j| Term::of(j).times(alternating(j))));
    }
    program.outputs.iter_mut().enumerate().for_each(|(k, term)| *term = term.times(alternating(k)));
    Ok(substituted(program, |j| Term::of(transform.len - 1 - j)))
}

fn cosine_1(builder: &mut Builder, transform: &Transform) -> Result<LineProgram> {
    let last = transform.len - 1;
    let real::Forward { inputs, operations, bins } =
        real::forward(builder, 2 * last, transform.scale)?;
    // With two points the weights of the two sides cancel, and would only add their rounding.
    let weight =
        |index: usize, end| end_weight(transform, last > 1 && index.is_multiple_of(last), end);
    // The reciprocal of the rounded root undoes its error, where `FRAC_1_SQRT_2` would double it.
    let outputs =
        (0..=last).map(|k| Term::parts(bins[k])[0].times(weight(k, SQRT_2.recip()))).collect();
    let extended = |j: usize| Term::of(j.min(2 * last - j)).times(weight(j, SQRT_2));
    Ok(substituted(LineProgram { inputs, operations, outputs }, extended))
}

fn sine_1(
    builder: &mut Builder,
    &Transform { len: n, scale, .. }: &Transform,
) -> Result<LineProgram> {
    let real::Forward { inputs, operations, bins } = real::forward(builder, 2 * n + 2, -scale)?;
    let outputs = numbers(&bins[1..=n]).into_iter().skip(1).step_by(2).collect();
    Ok(substituted(LineProgram { inputs, operations, outputs }, |j| match j {
        _ if j % (n + 1) == 0 => Term::ZERO,
        _ if j <= n => Term::of(j - 1),
        _ => Term::of(2 * n + 1 - j).times(-1.0),
    }))
}

fn cosine_2(builder: &mut Builder, transform: &Transform) -> Result<LineProgram> {
    let (n, scale) = (transform.len, 2.0 * transform.scale);
    let real::Forward { inputs, mut operations, bins } = real::forward(builder, n, 1.0)?;
    let roots = Roots::new(4 * n, false);
    let factor = |k| roots.get(k) * (scale * end_weight(transform, k == 0, FRAC_1_SQRT_2));
    operations.push(builder.multiply(&bins, &bins, &factor)?);
    let output = |k: usize| match bins.get(k) {
        Some(&bin) => Term::parts(bin)[0],
        None => Term::parts(bins[n - k])[1].times(-1.0),
    };
    let program = LineProgram { inputs, operations, outputs: (0..n).map(output).collect() };
    Ok(substituted(program, |j| Term::of((2 * j).min(2 * (n - j) - 1))))
}

fn cosine_3(builder: &mut Builder, transform: &Transform) -> Result<LineProgram> {
    let n = transform.len;
    let (real, roots) = (real::inverse(builder, n, transform.scale)?, Roots::new(4 * n, true));
    let factor = |k| roots.get(k) * end_weight(transform, k == 0, SQRT_2);
    let mut operations = vec![builder.multiply(&real.bins, &real.bins, &factor)?];
    operations.extend(real.operations);
    let mirror = |k| if k == 0 { Term::ZERO } else { Term::of(n - k).times(-1.0) };
    let inputs =
        real.bins.iter().enumerate().map(|(k, &bin)| (bin, [Term::of(k), mirror(k)])).collect();
    let output = |k: usize| real.outputs[if k.is_multiple_of(2) { k / 2 } else { n - 1 - k / 2 }];
    Ok(LineProgram { inputs, operations, outputs: (0..n).map(output).collect() })
}

/// For an even `n`, `y[2k] - i·y[n-1-2k] = 2·Σ (x[2j] + i·x[n-1-2j])·w^((4j+1)(4k+1))` with
/// `w = exp(-πi/4n)`. For an odd one, `y[k]` is the real part of `2·Σ x[j]·w^((2j+1)(2k+1))`, a
/// padded transform of length `2n`.
fn cosine_4(
    builder: &mut Builder,
    &Transform { len: n, scale, .. }: &Transform,
) -> Result<LineProgram> {
    let (is_even, roots) = (n.is_multiple_of(2), Roots::new(8 * n, false));
    let (len, used, step) = if is_even { (n / 2, n / 2, 4) } else { (2 * n, n, 2) };
    let fourier = complex::program(builder, len, false, 1.0)?;
    let (from, to) = (&fourier.inputs[..used], &fourier.outputs[..used]);
    let mut operations = vec![builder.multiply(from, from, &|j| roots.get(step * j + 1))?];
    operations.extend(fourier.operations);
    operations.push(builder.multiply(to, to, &|k| roots.get(step * k) * (2.0 * scale))?);
    let input = |(j, &cell): (usize, _)| match (is_even, j < n) {
        (true, _) => (cell, [Term::of(2 * j), Term::of(n - 1 - 2 * j)]),
        (false, true) => (cell, [Term::of(j), Term::ZERO]),
        (false, false) => (cell, [Term::ZERO; 2]),
    };
    let output = |k: usize| match (is_even, k % 2) {
        (true, 0) => Term::parts(to[k / 2])[0],
        (true, _) => Term::parts(to[(n - 1 - k) / 2])[1].times(-1.0),
        (false, _) => Term::parts(to[k])[0],
    };
    let inputs = fourier.inputs.iter().enumerate().map(input).collect();
    Ok(LineProgram { inputs, operations, outputs: (0..n).map(output).collect() })
}
