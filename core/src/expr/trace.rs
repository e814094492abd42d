//! Records the steps that a closure takes.
//!
//! The record is the thread's own, so that an [`Expr`](super::Expr) is `Copy` and has no lifetime.
//! Each value carries the serial number of its record, which is how a stray one is caught.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Number;
use super::table::HostTable;
use crate::formula::{Function, Operation, Step};
use crate::{Error, Result};

/// Bounds the time that a kernel takes to compile.
const MAX_STEPS: usize = 512;
/// With the arrays, these must fit the arguments of one launch.
const MAX_SCALARS: usize = 32;
pub(super) const MAX_ARRAYS: usize = 16;
/// The other two arrays of an expression with tables are its input and its output.
const MAX_TABLES: usize = MAX_ARRAYS - 2;

thread_local! {
    static CURRENT: RefCell<Option<Trace>> = const { RefCell::new(None) };
}

/// What a closure did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    serial: usize,
    fault: Option<Fault>,
    pub(super) steps: Vec<Step>,
    pub(super) scalars: Vec<f64>,
    /// What each [`Step::Index`] counts.
    pub(super) positions: Vec<Position>,
    /// The arrays from number 1 on, before or after a transform. Array 0 is the transform's own.
    pub(super) tables: Vec<HostTable>,
    pub(super) results: Vec<usize>,
}

/// An element's place along an axis, as the caller named it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub axis: isize,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    StrayValue,
    TooManySteps,
    TooManyScalars,
    TooManyTables,
}

impl Fault {
    // A second `From` for `Error` would leave the error type of many a caller's closure ambiguous.
    fn into_error(self) -> Error {
        Error::Invalid(match self {
            Self::StrayValue => "an `Expr` is used outside the closure that made it".into(),
            Self::TooManySteps => format!("the expression has more than {MAX_STEPS} steps"),
            Self::TooManyScalars => format!("the expression has more than {MAX_SCALARS} numbers"),
            Self::TooManyTables => format!("the expression has more than {MAX_TABLES} tables"),
        })
    }
}

/// Puts back the record of an enclosing closure, also after a panic.
struct Enclosing(Option<Trace>);

impl Drop for Enclosing {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Trace {
    /// Runs `compute`, and keeps the steps that lead to its result.
    pub(crate) fn of(compute: impl FnOnce() -> Number) -> Result<Self> {
        static SERIAL: AtomicUsize = AtomicUsize::new(Value::STRAY.serial + 1);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let _enclosing = Enclosing(CURRENT.replace(Some(Self { serial, ..Self::default() })));
        let result = compute();
        let mut trace = CURRENT.take().expect("a nested closure puts this record back");
        trace.results = result.parts().map(|part| trace.step_of(part)).collect();
        if let Some(fault) = trace.fault {
            return Err(fault.into_error());
        }
        trace.drop_unused_steps();
        Ok(trace)
    }

    /// Takes the same steps again in the current record, with `element` in the place of array 0.
    pub(super) fn replay(&self, element: Number) -> Number {
        let tables: Vec<_> = self.tables.iter().cloned().map(HostTable::record).collect();
        let mut values: Vec<Value> = Vec::new();
        for step in &self.steps {
            values.push(match *step {
                Step::Constant(bits) => Value::constant(f64::from_bits(bits)),
                Step::Scalar(scalar) => Value::scalar(self.scalars[scalar]),
                Step::Load { array: 0, part: 0 } => element.re,
                Step::Load { array: 0, .. } => element.imaginary_part(),
                Step::Load { array, part } => Value::load(tables[array - 1], part),
                Step::Index(position) => Value::position(self.positions[position]),
                Step::Unary(function, [a]) => values[a].apply(function),
                Step::Binary(operation, [a, b]) => values[a].with(operation, values[b]),
                Step::Select([holds, yes, no]) => values[holds].select(values[yes], values[no]),
            });
        }
        Number { re: values[self.results[0]], im: self.results.get(1).map(|&im| values[im]) }
    }

    fn step_of(&mut self, value: Value) -> usize {
        if value.serial != self.serial {
            self.fault.get_or_insert(Fault::StrayValue);
        }
        value.step
    }

    fn drop_unused_steps(&mut self) {
        let mut is_used = vec![false; self.steps.len()];
        self.results.iter().for_each(|&result| is_used[result] = true);
        for (place, step) in self.steps.iter().enumerate().rev() {
            if is_used[place] {
                step.operands().iter().for_each(|&operand| is_used[operand] = true);
            }
        }
        let mut new_places = Vec::with_capacity(is_used.len());
        for (mut step, is_used) in std::mem::take(&mut self.steps).into_iter().zip(is_used) {
            new_places.push(self.steps.len());
            if is_used {
                step.operands_mut().iter_mut().for_each(|operand| *operand = new_places[*operand]);
                self.steps.push(step);
            }
        }
        self.results.iter_mut().for_each(|result| *result = new_places[*result]);
    }
}

impl HostTable {
    /// Adds the table to the current record, and returns its number among the arrays.
    pub(super) fn record(self) -> usize {
        CURRENT.with_borrow_mut(|current| {
            let Some(trace) = current else { return 0 };
            if trace.tables.len() == MAX_TABLES {
                trace.fault.get_or_insert(Fault::TooManyTables);
            } else {
                trace.tables.push(self);
            }
            trace.tables.len()
        })
    }
}

/// The real number that one step gives.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    serial: usize,
    step: usize,
}

impl Value {
    /// The result of a step that was not recorded.
    const STRAY: Self = Self { serial: 0, step: 0 };

    fn record(make: impl FnOnce(&mut Trace) -> Step) -> Self {
        CURRENT.with_borrow_mut(|current| {
            let Some(trace) = current.as_mut().filter(|trace| trace.fault.is_none()) else {
                return Self::STRAY;
            };
            let step = make(trace);
            trace.steps.push(step);
            if trace.steps.len() > MAX_STEPS {
                trace.fault.get_or_insert(Fault::TooManySteps);
            }
            Self { serial: trace.serial, step: trace.steps.len() - 1 }
        })
    }

    /// A number that is part of the kernel.
    pub(super) fn constant(value: f64) -> Self {
        Self::record(|_| Step::Constant(value.to_bits()))
    }

    /// A number that is an argument of the kernel.
    pub(super) fn scalar(value: f64) -> Self {
        Self::record(|trace| {
            trace.scalars.push(value);
            if trace.scalars.len() > MAX_SCALARS {
                trace.fault = Some(Fault::TooManyScalars);
            }
            Step::Scalar(trace.scalars.len() - 1)
        })
    }

    pub(super) fn load(array: usize, part: usize) -> Self {
        Self::record(|_| Step::Load { array, part })
    }

    pub(super) fn position(position: Position) -> Self {
        Self::record(|trace| {
            trace.positions.push(position);
            Step::Index(trace.positions.len() - 1)
        })
    }

    pub(super) fn apply(self, function: Function) -> Self {
        Self::record(|trace| Step::Unary(function, [trace.step_of(self)]))
    }

    pub(super) fn with(self, operation: Operation, other: Self) -> Self {
        Self::record(|trace| Step::Binary(operation, [self, other].map(|x| trace.step_of(x))))
    }

    /// `yes` where this is not zero, and `no` elsewhere.
    pub(super) fn select(self, yes: Self, no: Self) -> Self {
        Self::record(|trace| Step::Select([self, yes, no].map(|x| trace.step_of(x))))
    }

    pub(super) fn less(self, other: Self) -> Self {
        self.with(Operation::Less, other)
    }

    pub(super) fn equals(self, other: Self) -> Self {
        self.with(Operation::Equal, other)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Value {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(Operation::$name, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Function::Neg)
    }
}
