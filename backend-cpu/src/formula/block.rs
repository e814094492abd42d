//! One step on a block of values: plain loops, which the compiler vectorises for each instruction set.

use crossfft_core::Real;
use crossfft_core::formula::{Function, Operation};

use super::elementary;
use crate::InstructionSet;
pub(super) use crate::vectorised::vectorised;

#[inline(always)]
pub(super) fn map<T: Copy>(to: &mut [T], a: &[T], f: impl Fn(T) -> T) {
    for (to, &a) in to.iter_mut().zip(a) {
        *to = f(a);
    }
}

/// An operand that is `None` is the destination's own values.
#[inline(always)]
pub(super) fn zip<T: Copy>(to: &mut [T], operands: [Option<&[T]>; 2], f: impl Fn(T, T) -> T) {
    match operands {
        [Some(a), Some(b)] => {
            for ((to, &a), &b) in to.iter_mut().zip(a).zip(b) {
                *to = f(a, b);
            }
        }
        [None, Some(b)] => {
            for (to, &b) in to.iter_mut().zip(b) {
                *to = f(*to, b);
            }
        }
        [Some(a), None] => {
            for (to, &a) in to.iter_mut().zip(a) {
                *to = f(a, *to);
            }
        }
        [None, None] => {
            for to in to {
                *to = f(*to, *to);
            }
        }
    }
}

#[inline(always)]
pub(super) fn minimum<T: Real>(a: T, b: T) -> T {
    if (a < b) | a.is_nan() { a } else { b }
}

#[inline(always)]
pub(super) fn maximum<T: Real>(a: T, b: T) -> T {
    if (a > b) | a.is_nan() { a } else { b }
}

pub(super) fn unary<T: Real>(set: InstructionSet, function: Function, to: &mut [T], a: &[T]) {
    vectorised!(set, {
        match function {
            Function::Neg => map(to, a, T::neg),
            Function::Abs => map(to, a, T::abs),
            Function::Sqrt => map(to, a, T::sqrt),
            Function::Exp => elementary::exp(to, a),
            Function::Ln => elementary::ln(to, a),
            Function::Log10 => elementary::log10(to, a),
            Function::Sin => elementary::sin(to, a),
            Function::Cos => elementary::cos(to, a),
            Function::Sinh => map(to, a, T::sinh),
            Function::Cosh => map(to, a, T::cosh),
        }
    });
}

pub(super) fn binary<T: Real>(
    set: InstructionSet,
    operation: Operation,
    to: &mut [T],
    operands: [Option<&[T]>; 2],
) {
    let truth = |holds| if holds { T::one() } else { T::zero() };
    vectorised!(set, {
        match operation {
            Operation::Add => zip(to, operands, T::add),
            Operation::Sub => zip(to, operands, T::sub),
            Operation::Mul => zip(to, operands, T::mul),
            Operation::Div => zip(to, operands, T::div),
            Operation::Hypot => zip(to, operands, elementary::hypot),
            Operation::Atan2 => zip(to, operands, T::atan2),
            Operation::Powf => zip(to, operands, T::powf),
            Operation::CopySign => zip(to, operands, T::copysign),
            Operation::Minimum => zip(to, operands, minimum),
            Operation::Maximum => zip(to, operands, maximum),
            Operation::Less => zip(to, operands, |a, b| truth(a < b)),
            Operation::Equal => zip(to, operands, |a, b| truth(a == b)),
        }
    });
}

pub(super) fn select<T: Real>(set: InstructionSet, to: &mut [T], [holds, yes, no]: [&[T]; 3]) {
    vectorised!(set, {
        for (((to, &holds), &yes), &no) in to.iter_mut().zip(holds).zip(yes).zip(no) {
            *to = if holds == T::zero() { no } else { yes };
        }
    });
}

/// Copies one part of each of some packed elements, which are real or complex.
pub(super) fn gather<T: Real>(set: InstructionSet, to: &mut [T], from: &[T], part: usize) {
    let (pairs, _) = from.as_chunks::<2>();
    vectorised!(set, {
        match part {
            _ if from.len() == to.len() => to.copy_from_slice(from),
            0 => to.iter_mut().zip(pairs).for_each(|(to, pair)| *to = pair[0]),
            _ => to.iter_mut().zip(pairs).for_each(|(to, pair)| *to = pair[1]),
        }
    });
}

pub(super) fn interleave<T: Real>(set: InstructionSet, to: &mut [T], re: &[T], im: &[T]) {
    vectorised!(set, {
        for ((pair, &re), &im) in to.as_chunks_mut().0.iter_mut().zip(re).zip(im) {
            *pair = [re, im];
        }
    });
}
