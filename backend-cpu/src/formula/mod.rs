//! The caller's own expressions, and reductions and filter banks of them.
//!
//! A formula is interpreted a block of elements at a time. Each step, or [pair] of steps, is one
//! vectorised loop over arrays that stay in the first-level cache, so the cost of choosing it is shared
//! by the block. Nothing here rounds a product and a sum as one, so every instruction set gives the same
//! bits.

mod bank;
mod block;
mod elementary;
mod machine;
mod pair;
mod program;
mod reduce;
mod state;
mod storage;

use std::ops::Range;
use std::sync::Arc;

use crossfft_core::backend::RawView;
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::{Precision, Real};

use self::machine::{Call, Machine};
use self::program::Program;
use crate::recipe::parallelism;
use crate::threads::Threads;
use crate::{CpuMemory, InstructionSet};

/// The size of one step's values. The half dozen that an expression holds at once then fit in the
/// first-level cache.
const BLOCK_BYTES: usize = 4096;

pub(crate) struct Plan {
    program: Program,
    set: InstructionSet,
    threads: Arc<Threads>,
    workers: usize,
}

pub(crate) fn plan(formula: &Formula, set: InstructionSet, threads: &Arc<Threads>) -> FormulaPlan {
    // A bank's bands share their terms.
    let sharers = formula.bank.as_ref().map_or(1, |bank| bank.rows.bands());
    let terms = (formula.outputs / sharers * formula.terms).max(formula.outputs);
    let step_bytes = terms.saturating_mul(formula.precision.bytes());
    let workers =
        parallelism::worth(threads.count(), step_bytes.saturating_mul(formula.steps.len()));
    let program = Program::new(formula.clone());
    FormulaPlan::new(Plan { program, set, threads: Arc::clone(threads), workers }, 0)
}

impl Plan {
    /// # Safety
    /// As for `FftBackend::execute_formula`.
    pub unsafe fn run(&self, arrays: &[RawView<'_, CpuMemory>], scalars: &[f64]) {
        // SAFETY: the caller's promise.
        let call = unsafe { Call::new(&self.program, self.set, arrays, scalars) };
        match self.program.formula.precision {
            Precision::Single => self.compute::<f32>(&call),
            _ => self.compute::<f64>(&call),
        }
    }

    fn compute<T: Real>(&self, call: &Call<'_>) {
        let formula = &self.program.formula;
        if let Some(bank) = &formula.bank {
            return bank::run::<T>(self, call, bank);
        }
        if let Some(reduction) = formula.reduction {
            return reduce::run::<T>(self, call, reduction);
        }
        let block = block_len::<T>().min(formula.outputs);
        // All blocks but the first start on a cache line of the output, and so mostly of the inputs.
        let early = if block < formula.outputs { call.output_misalignment::<T>() } else { 0 };
        let start = |place: usize| (place * block).saturating_sub(early).min(formula.outputs);
        self.share((formula.outputs + early).div_ceil(block.max(1)), &|blocks| {
            let mut machine = Machine::<T>::new(call, block);
            for place in blocks {
                // SAFETY: each block of outputs belongs to one unit of work.
                unsafe { machine.map(start(place), start(place + 1) - start(place)) };
            }
        });
    }

    /// Calls `work` on ranges that cover `0..units` once, on as many threads as pays.
    fn share(&self, units: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
        match self.workers.min(units) {
            0 | 1 => work(0..units),
            workers => self.threads.team().share(workers, units, &|_, range| work(range)),
        }
    }
}

const fn block_len<T>() -> usize {
    BLOCK_BYTES / size_of::<T>()
}
