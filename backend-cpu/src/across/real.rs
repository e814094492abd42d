//! Programs between a real line and half its spectrum. No two lines ever share a lane.
//!
//! A line of even length `2m` is read as `m` complex numbers with spectrum `Z`. Then
//! `X[k] = (Z[k] + Z*[m-k]) / 2 - i·exp(-πi·k/m)·(Z[k] - Z*[m-k]) / 2`. A line of odd length is
//! given imaginary parts of zero.

use crossfft_core::Result;
use crossfft_cpu_simd::across::Cell;
use crossfft_cpu_simd::across::cells::Link;

use super::complex;
use super::program::{Builder, Filling, Operation, Term, in_order, numbers};
use crate::tables::twiddles;

/// From samples to bins.
pub(super) struct Forward {
    pub inputs: Vec<Filling>,
    pub operations: Vec<Operation>,
    pub bins: Vec<Cell>,
}

/// From bins to samples.
pub(super) struct Inverse {
    pub bins: Vec<Cell>,
    pub operations: Vec<Operation>,
    pub outputs: Vec<Term>,
}

pub(super) fn forward(builder: &mut Builder, n: usize, scale: f64) -> Result<Forward> {
    if n.is_multiple_of(2) {
        let mut half = complex::program(builder, n / 2, false, 1.0)?;
        let (split, bins) = split_pairs(builder, &half.outputs, false, scale / 2.0)?;
        half.operations.push(split);
        return Ok(Forward { inputs: in_order(&half.inputs), operations: half.operations, bins });
    }
    let mut whole = complex::program(builder, n, false, scale)?;
    whole.outputs.truncate(n / 2 + 1);
    whole.operations.extend(builder.make_real(&whole.outputs[..1], 1.0)?);
    let real = |(j, cell)| (cell, [Term::of(j), Term::ZERO]);
    let inputs = whole.inputs.into_iter().enumerate().map(real).collect();
    Ok(Forward { inputs, operations: whole.operations, bins: whole.outputs })
}

pub(super) fn inverse(builder: &mut Builder, n: usize, scale: f64) -> Result<Inverse> {
    if n.is_multiple_of(2) {
        let half = complex::program(builder, n / 2, true, scale)?;
        let (split, bins) = split_pairs(builder, &half.inputs, true, 1.0)?;
        let ends = builder.make_real(&[bins[0], bins[n / 2]], 1.0)?;
        let operations = ends.into_iter().chain([split]).chain(half.operations).collect();
        return Ok(Inverse { bins, operations, outputs: numbers(&half.outputs) });
    }
    // The bins that are left out would add the conjugate of what their mirror images give.
    let mut whole = complex::program(builder, n, true, 2.0 * scale)?;
    let mut operations = vec![Operation::Zero(whole.inputs.split_off(n / 2 + 1))];
    operations.extend(builder.make_real(&whole.inputs[..1], 0.5)?);
    operations.extend(whole.operations);
    let outputs = numbers(&whole.outputs).into_iter().step_by(2).collect();
    Ok(Inverse { bins: whole.inputs, operations, outputs })
}

/// Turns `Z` in `cells` into `X`, or back, in place. Returns the cells of `X`.
fn split_pairs(
    builder: &mut Builder,
    cells: &[Cell],
    inverse: bool,
    weight: f64,
) -> Result<(Operation, Vec<Cell>)> {
    let m = cells.len();
    let bins = [cells, &[builder.reserve(1)]].concat();
    let link = |k: usize| Link { from: bins[if inverse || k < m { k } else { 0 }], to: bins[k] };
    let pairs: Vec<_> = (0..=m / 2).map(|k| [link(k), link(m - k)]).collect();
    let twiddle = twiddles::real_split(2 * m, inverse, weight);
    let table = builder.tables.write(pairs.len() + 1, |table| {
        table.push(weight.into());
        (0..pairs.len()).for_each(|k| table.push(twiddle(k)));
    })?;
    Ok((Operation::SplitPairs(pairs, table), bins))
}
