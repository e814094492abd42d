//! The kernels of expressions compile: every step and storage type, in a map, each reduction and a bank.

use std::sync::Arc;

use crossfft_core::Precision;
use crossfft_core::formula::{
    Bank, Counter, Format, Formula, Function, Layout, Operand, Operation, Reduction, SparseRows,
    Step, Walk,
};
use crossfft_core::problem::Domain;
use crossfft_cuda::nvrtc;
use crossfft_kernels::formula::schedule;
use crossfft_kernels::{Dialect, Limits};

use crate::Outcome;

const HOPPER: u32 = 90;

pub fn compile() -> Outcome {
    use Format::{Bf16, F16, I8, I16, U8, U16};
    use Reduction::{ArgMax, Max, Min, RootOfSum, Sum};
    let first_steps = every_step()[..4].to_vec();
    let maps = [Precision::Single, Precision::Double].map(|p| formula(p, None, every_step()));
    let reductions = [Sum, RootOfSum, Min, Max, ArgMax]
        .map(|reduction| formula(Precision::Single, Some(reduction), first_steps.clone()));
    let rows = SparseRows { starts: vec![0, 1], bins: vec![0], weight_bits: vec![1f64.to_bits()] };
    let bank =
        Formula { bank: Some(Bank { rows: Arc::new(rows), inner: 1 }), ..reductions[0].clone() };
    let narrow = [(F16, F16), (Bf16, Bf16), (I8, F16), (U8, F16), (I16, F16), (U16, F16)].map(
        |(from, to)| {
            let mut map = formula(Precision::Single, None, first_steps.clone());
            (map.arrays[0].format, map.arrays[1].format) = (to, from);
            map
        },
    );
    for formula in maps.iter().chain(&reductions).chain([&bank]).chain(&narrow) {
        for kernel in schedule(formula, &Limits::h100(Dialect::Cuda))?.kernels {
            assert!(nvrtc::cubin(&kernel.source, HOPPER)?.starts_with(b"\x7fELF"));
        }
    }
    Ok(())
}

/// Each step uses the one before it.
fn every_step() -> Vec<Step> {
    use Function::*;
    use Operation::*;
    let mut steps = vec![
        Step::Load { array: 1, part: 1 },
        Step::Scalar(0),
        Step::Index(0),
        Step::Select([0, 1, 2]),
    ];
    for function in [Neg, Abs, Sqrt, Exp, Ln, Log10, Sin, Cos, Sinh, Cosh] {
        steps.push(Step::Unary(function, [steps.len() - 1]));
    }
    for operation in
        [Add, Sub, Mul, Div, Hypot, Atan2, Powf, CopySign, Minimum, Maximum, Less, Equal]
    {
        steps.push(Step::Binary(operation, [steps.len() - 1, 0]));
    }
    steps
}

/// From complex rows to real numbers. There are more elements than a 32-bit index can count.
fn formula(precision: Precision, reduction: Option<Reduction>, steps: Vec<Step>) -> Formula {
    let (outputs, terms) = if reduction.is_some() { (1 << 12, 1 << 20) } else { (1 << 32, 1) };
    let layout = |kept, reduced| Layout {
        kept: Walk(vec![(outputs, kept)]),
        reduced: Walk(vec![(terms, reduced)]),
    };
    Formula {
        precision,
        outputs,
        terms,
        terms_are_inner: true,
        reduction,
        bank: None,
        arrays: vec![
            Operand { format: Format::Native, domain: Domain::Real, layout: layout(1, 0) },
            Operand {
                format: Format::Native,
                domain: Domain::Complex,
                layout: layout(terms as isize, 1),
            },
        ],
        written: 1,
        counters: vec![Counter { layout: layout(1, 0), period: Some(outputs) }],
        scalars: 1,
        results: vec![steps.len() - 1],
        steps,
    }
}
