//! The arithmetic of an expression's steps, which is the same in its own kernel and in a transform's.

use crossfft_core::formula::{Function, Operation, Step};

use crate::tree::{Binary, Expr, Unary};

/// What a call of the driver's mathematical library counts for, in plain steps.
const LIBRARY_CALL_STEPS: usize = 24;

/// About how many instructions the steps take.
pub(crate) fn cost(steps: &[Step]) -> usize {
    let cost = |step: &Step| match step {
        Step::Unary(Function::Neg | Function::Abs | Function::Sqrt, _) => 1,
        Step::Unary(..) => LIBRARY_CALL_STEPS,
        Step::Binary(Operation::Hypot | Operation::Atan2 | Operation::Powf, _) => {
            LIBRARY_CALL_STEPS
        }
        _ => 1,
    };
    steps.iter().map(cost).sum()
}

/// The value of a step that needs only the `values` of those before it.
pub(crate) fn computed(step: Step, values: &[Expr]) -> Expr {
    match step {
        Step::Constant(bits) => Expr::Real(bits),
        Step::Unary(function, [a]) => unary(function, &values[a]),
        Step::Binary(operation, [a, b]) => binary(operation, &values[a], &values[b]),
        Step::Select([holds, yes, no]) => {
            values[holds].equals(0.0).select(&values[no], &values[yes])
        }
        Step::Scalar(_) | Step::Load { .. } | Step::Index(_) => {
            unreachable!("{step:?} comes from outside")
        }
    }
}

/// An index as a real number. With a period it is a signed frequency.
pub(crate) fn position(index: Expr, period: Option<usize>) -> Expr {
    match period {
        Some(period) => index.less(period.div_ceil(2)).select(&index, &index - period),
        None => index,
    }
    .to_real()
}

pub(super) fn unary(function: Function, a: &Expr) -> Expr {
    Expr::Unary(Unary::Function(function), Box::new(a.clone()))
}

fn binary(operation: Operation, a: &Expr, b: &Expr) -> Expr {
    let operation = match operation {
        Operation::Less => return a.less(b).select(1.0, 0.0),
        Operation::Equal => return a.equals(b).select(1.0, 0.0),
        Operation::Minimum => return a.less(b).or(&!a.equals(a)).select(a, b),
        Operation::Maximum => return b.less(a).or(&!a.equals(a)).select(a, b),
        Operation::Add => Binary::Add,
        Operation::Sub => Binary::Subtract,
        Operation::Mul => Binary::Multiply,
        Operation::Div => Binary::Divide,
        Operation::Hypot => Binary::Hypot,
        Operation::Atan2 => Binary::Atan2,
        Operation::Powf => Binary::Power,
        Operation::CopySign => Binary::CopySign,
    };
    Expr::binary(operation, a.clone(), b.clone())
}
