//! The kernel of a formula with no reduction. A thread takes a few elements, a group's width apart.

use crossfft_core::formula::Formula;

use super::memory::Site;
use super::{Coverage, Draft, affordable_unroll};
use crate::tree::{Builtin, Expr};

/// What a thread loads of an array at once. A full compute unit then has 64 KiB in flight, which
/// covers the latency of device memory.
const BYTES_IN_FLIGHT: usize = 32;

pub(super) fn draft(formula: &Formula, threads: usize) -> Draft<'_> {
    let parts = formula.arrays.iter().map(|array| array.domain.parts()).max().unwrap_or(1);
    let unroll =
        (BYTES_IN_FLIGHT / (parts * formula.precision.bytes())).min(affordable_unroll(formula));
    let mut draft = Draft::new(formula, "map", threads, formula.outputs.div_ceil(threads * unroll));
    draft.coverage = Coverage::of_rows(formula, threads * unroll);

    let outputs = draft.count("outputs", formula.outputs);
    let group = Expr::from(Builtin::Group).cast(draft.index);
    let first = draft.named("first", group * (threads * unroll) + Builtin::Thread);
    let site = |round: usize| {
        let output = draft.named("element", &first + round * threads);
        Site { guard: output.less(&outputs), output, term: 0.into() }
    };
    let sites: Vec<_> = (0..unroll).map(site).collect();
    let elements = draft.terms(&sites);
    draft.store_outputs(&sites, &elements);
    draft
}
