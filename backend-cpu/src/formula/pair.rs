//! Two arithmetic steps in one loop, as in `y + a·x`.
//!
//! A short expression takes the time of its arrays' trip from memory, but only while they are all on
//! their way at once. In separate loops, one would wait while the other ran. Each step still rounds
//! as it would alone.

use std::hint::black_box;

use crossfft_core::Real;
use crossfft_core::formula::{Operation, Step};

use super::block::{maximum, minimum};
use crate::InstructionSet;
use crate::vectorised::vectorised;

/// The numbers that are read before any is written: the widest vector of `f32`.
const CHUNK: usize = 16;

/// `second(first(a, b), c)`, for the steps `[a, b, c]`.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    first: First,
    second: Second,
    pub operands: [usize; 3],
}

#[derive(Clone, Copy)]
enum First {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy)]
enum Second {
    Add,
    Subtract,
    SubtractFrom,
    Multiply,
    DivideBy,
    DivideInto,
    Minimum,
    Maximum,
}

impl Pair {
    /// The step `outer` with the one at its operand `side`, if there is a loop for those two.
    pub fn of(steps: &[Step], outer: Step, side: usize) -> Option<Self> {
        let Step::Binary(second, operands) = outer else { return None };
        let Step::Binary(first, [a, b]) = steps[operands[side]] else { return None };
        let first = match first {
            Operation::Add => First::Add,
            Operation::Sub => First::Subtract,
            Operation::Mul => First::Multiply,
            _ => return None,
        };
        let second = match (second, side) {
            (Operation::Add, _) => Second::Add,
            (Operation::Mul, _) => Second::Multiply,
            (Operation::Sub, 0) => Second::Subtract,
            (Operation::Sub, _) => Second::SubtractFrom,
            (Operation::Div, 0) => Second::DivideBy,
            (Operation::Div, _) => Second::DivideInto,
            (Operation::Minimum, 0) => Second::Minimum,
            (Operation::Maximum, 0) => Second::Maximum,
            _ => return None,
        };
        Some(Self { first, second, operands: [a, b, operands[1 - side]] })
    }

    /// # Safety
    /// `to` and each operand have `len` numbers. An operand is apart from `to`, or is the very same.
    pub unsafe fn run<T: Real>(
        self,
        set: InstructionSet,
        to: *mut T,
        from: [*const T; 3],
        len: usize,
    ) {
        let block = Block { to, from, len };
        vectorised!(set, {
            match self.first {
                First::Add => block.with_first(self.second, T::add),
                First::Subtract => block.with_first(self.second, T::sub),
                First::Multiply => block.with_first(self.second, T::mul),
            }
        });
    }
}

/// Arrays as [`Pair::run`] asks for them.
struct Block<T> {
    to: *mut T,
    from: [*const T; 3],
    len: usize,
}

impl<T: Real> Block<T> {
    #[inline(always)]
    fn with_first(&self, second: Second, first: impl Fn(T, T) -> T) {
        match second {
            Second::Add => self.each(first, T::add),
            Second::Subtract => self.each(first, T::sub),
            Second::SubtractFrom => self.each(first, |inner, c| c - inner),
            Second::Multiply => self.each(first, T::mul),
            Second::DivideBy => self.each(first, T::div),
            Second::DivideInto => self.each(first, |inner, c| c / inner),
            Second::Minimum => self.each(first, minimum),
            Second::Maximum => self.each(first, maximum),
        }
    }

    #[inline(always)]
    fn each(&self, first: impl Fn(T, T) -> T, second: impl Fn(T, T) -> T) {
        let Self { to, from: [a, b, c], len } = *self;
        // SAFETY: every place is below `len`, and is read before it is written.
        unsafe {
            for chunk in 0..len / CHUNK {
                let read = |from: *const T| *from.cast::<[T; CHUNK]>().add(chunk);
                let (mut values, b, c) = (read(a), read(b), read(c));
                for at in 0..CHUNK {
                    values[at] = second(first(values[at], b[at]), c[at]);
                }
                *to.cast::<[T; CHUNK]>().add(chunk) = values;
                // Without this the compiler gathers one lane from each of several chunks.
                black_box(());
            }
            for at in len - len % CHUNK..len {
                *to.add(at) = second(first(*a.add(at), *b.add(at)), *c.add(at));
            }
        }
    }
}
