//! A filter bank. Both ways add a band's terms in the same order, and so give the same bits.

use crossfft_core::Real;
use crossfft_core::formula::Bank;

use super::block::vectorised;
use super::machine::{Call, Machine, Run};
use super::{Plan, block_len};

/// From this many elements after the axis, they are enough to fill a block.
const WIDE: usize = 16;

pub(super) fn run<T: Real>(plan: &Plan, call: &Call<'_>, bank: &Bank) {
    if bank.inner >= WIDE {
        by_rows::<T>(plan, call, bank)
    } else {
        by_lines::<T>(plan, call, bank)
    }
}

/// Computes the terms of a whole line once, then each band from them.
fn by_lines<T: Real>(plan: &Plan, call: &Call<'_>, bank: &Bank) {
    let formula = &plan.program.formula;
    let (slab, block) = (bank.slab_len(), block_len::<T>().min(formula.terms));
    plan.share(formula.outputs / slab, &|slabs| {
        let mut machine = Machine::<T>::new(call, block);
        let mut line = vec![Vec::with_capacity(formula.terms); formula.results.len()];
        let mut sums = zeros::<T>(slab, formula.results.len());
        for first in slabs.map(|place| place * slab) {
            for column in 0..bank.inner {
                line.iter_mut().for_each(Vec::clear);
                for term in (0..formula.terms).step_by(block) {
                    let run = Run::Terms { output: first + column, term };
                    let parts = machine.compute(run, block.min(formula.terms - term));
                    line.iter_mut()
                        .zip(parts)
                        .for_each(|(line, part)| line.extend_from_slice(part));
                }
                for (sums, line) in sums.iter_mut().zip(&line) {
                    for (band, sum) in sums[column..].iter_mut().step_by(bank.inner).enumerate() {
                        let add = |sum, (bin, weight): (usize, T)| sum + weight * line[bin];
                        *sum = bank.rows.entries(band).fold(T::zero(), add);
                    }
                }
            }
            // SAFETY: each slab belongs to one unit of work.
            unsafe { call.store(first, [&sums[0], &sums[1]]) };
        }
    });
}

/// Computes a block of one band's outputs, by adding a block of terms for each of its weights.
fn by_rows<T: Real>(plan: &Plan, call: &Call<'_>, bank: &Bank) {
    let formula = &plan.program.formula;
    let block = block_len::<T>().min(bank.inner);
    let blocks_per_row = bank.inner.div_ceil(block);
    plan.share(formula.outputs / bank.inner * blocks_per_row, &|units| {
        let mut machine = Machine::<T>::new(call, block);
        for unit in units {
            let (row, column) = (unit / blocks_per_row, unit % blocks_per_row * block);
            let (output, len) = (row * bank.inner + column, block.min(bank.inner - column));
            let mut sums = zeros::<T>(len, formula.results.len());
            for (term, weight) in bank.rows.entries::<T>(row % bank.rows.bands()) {
                let parts = machine.compute(Run::Outputs { output, term }, len);
                vectorised!(call.set, {
                    for (sums, part) in sums.iter_mut().zip(parts) {
                        sums.iter_mut().zip(part).for_each(|(sum, &term)| *sum += weight * term);
                    }
                });
            }
            // SAFETY: each block of outputs belongs to one unit of work.
            unsafe { call.store(output, [&sums[0], &sums[1]]) };
        }
    });
}

/// The real and imaginary parts of `len` sums. With one part, the second is empty.
fn zeros<T: Real>(len: usize, parts: usize) -> [Vec<T>; 2] {
    [0, 1].map(|part| vec![T::zero(); if part < parts { len } else { 0 }])
}
