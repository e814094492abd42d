//! The kernel of a filter bank.
//!
//! A thread walks the weights of one band, for the same place in a few slabs. That shares each
//! weight between them, and keeps as many loads in flight. Neighbouring threads have neighbouring
//! outputs, so the first-level cache serves the bins that bands have in common.

use crossfft_core::Precision;
use crossfft_core::formula::{Bank, Formula};

use super::memory::Site;
use super::{Argument, Coverage, Draft, affordable_unroll};
use crate::tree::{Array, Builtin, Expr, ParameterKind, Type};

/// The most slabs that a thread takes.
const SLABS: usize = 8;

/// The start of each band's entries, each entry's bin, and each entry's weight.
pub(super) fn tables(bank: &Bank, precision: Precision) -> Vec<Vec<u8>> {
    let integers = |values: &[u32]| values.iter().flat_map(|value| value.to_ne_bytes()).collect();
    let weights = bank.rows.weight_bits.iter().map(|&bits| f64::from_bits(bits));
    let weights = match precision {
        Precision::Single => weights.flat_map(|weight| (weight as f32).to_ne_bytes()).collect(),
        _ => weights.flat_map(f64::to_ne_bytes).collect(),
    };
    vec![integers(&bank.rows.starts), integers(&bank.rows.bins), weights]
}

pub(super) fn draft<'a>(formula: &'a Formula, bank: &Bank, threads: usize) -> Draft<'a> {
    let (slab, slabs) = (bank.slab_len(), formula.outputs / bank.slab_len());
    let unroll = SLABS.min(affordable_unroll(formula)).min(1 << slabs.ilog2());
    let groups = (slabs.div_ceil(unroll) * slab).div_ceil(threads);
    let mut draft = Draft::new(formula, "filter_bank", threads, groups);
    draft.coverage =
        Coverage { margin: unroll * slab, ..Coverage::of_rows(formula, threads * unroll) };
    let [starts, bins, weights] =
        [(0, "starts"), (1, "bins"), (2, "weights")].map(|(table, name)| {
            Array::Device(draft.parameter(
                name.into(),
                ParameterKind::Table,
                Argument::Table(table),
            ))
        });

    let outputs = draft.count("outputs", formula.outputs);
    let group = Expr::from(Builtin::Group).cast(draft.index);
    let serial = draft.named("serial", group * threads + Builtin::Thread);
    let place = draft.named("place", &serial % slab);
    let first = draft.named("first", &serial / slab * (unroll * slab) + &place);
    let site = |round: usize| {
        let output = draft.named("element", &first + round * slab);
        Site { guard: output.less(&outputs), output, term: 0.into() }
    };
    let mut sites: Vec<_> = (0..unroll).map(site).collect();

    let (code, band) = (&mut draft.code, place / bank.inner);
    let start = Expr::from(code.load_once("start", Type::Int, starts.at(&band)));
    let end = Expr::from(code.load_once("end", Type::Int, starts.at(band + 1)));
    let mut zeros = |_| formula.results.iter().map(|_| code.declare("sum", 0.0.into())).collect();
    let sums: Vec<Vec<_>> = (0..unroll).map(&mut zeros).collect();
    let entry = &start + code.open_loop("round", end - &start);
    let bin = Expr::from(code.load_once("bin", Type::Int, bins.at(&entry))).cast(draft.index);
    let weight = code.load_once("weight", Type::Real, weights.at(entry));
    sites.iter_mut().for_each(|site| site.term = bin.clone());
    for (sums, parts) in sums.iter().zip(draft.terms(&sites)) {
        for (&sum, part) in sums.iter().zip(parts) {
            draft.code.assign(sum, part * weight + sum);
        }
    }
    draft.code.close();

    let values = |sums: Vec<_>| sums.into_iter().map(Expr::from).collect();
    draft.store_outputs(&sites, &sums.into_iter().map(values).collect::<Vec<_>>());
    draft
}
