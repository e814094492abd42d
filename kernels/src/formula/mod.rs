//! Kernels for the caller's own expressions, and for reductions and filter banks of them.
//!
//! A kernel depends on the steps and on how the arrays broadcast. The scalars and the outermost
//! lengths are its arguments, so a flat array of another length seldom needs another kernel.

mod bank;
mod coverage;
mod map;
mod memory;
mod reduce;
mod state;
pub(crate) mod steps;
mod terms;

use crossfft_core::formula::Formula;
use crossfft_core::{Error, Result};

use self::coverage::Coverage;
use crate::tree::{
    Builder, Expr, GroupShape, Parameter, ParameterKind, Program, SharedArray, Type,
};
use crate::{Kernel, Limits};

/// The threads in a group, on a device that allows as many.
const THREADS: usize = 256;
/// The work that a thread's unrolled terms may add up to, in steps. It bounds the time to compile.
const UNROLLED_STEPS: usize = 384;

/// The launches that compute a formula, in order.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// The kernel of each launch.
    pub kernels: Vec<Kernel>,
    pub(crate) launches: Vec<Launch>,
    pub(crate) tables: Vec<Vec<u8>>,
    pub(crate) workspace_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub groups: usize,
    pub coverage: Coverage,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Argument {
    /// One of the formula's arrays.
    Array(usize),
    /// So many bytes into the workspace.
    Workspace(usize),
    /// One of the schedule's tables.
    Table(usize),
    /// One of the call's scalars.
    Scalar(usize),
    Count(usize),
}

/// How to compute a formula on a device with these limits.
pub fn schedule(formula: &Formula, limits: &Limits) -> Result<Schedule> {
    let threads = THREADS.min(1 << limits.max_threads.max(1).ilog2());
    let mut schedule = Schedule::default();
    let drafts = match (&formula.bank, formula.reduction) {
        (Some(bank), _) => {
            schedule.tables = bank::tables(bank, formula.precision);
            vec![bank::draft(formula, bank, threads)]
        }
        (None, None) => vec![map::draft(formula, threads)],
        (None, Some(reduction)) => {
            reduce::drafts(formula, reduction, threads, limits, &mut schedule.workspace_bytes)
        }
    };
    for draft in drafts {
        let (program, launch) = draft.finish();
        if launch.groups > i32::MAX as usize {
            let groups = launch.groups;
            return Err(Error::Unsupported(format!("a launch of {groups} groups is too large")));
        }
        schedule.kernels.push(Kernel::new(program, limits.dialect, None));
        schedule.launches.push(launch);
    }
    Ok(schedule)
}

/// A kernel that is being built, with the arguments of its launch.
struct Draft<'a> {
    formula: &'a Formula,
    name: &'static str,
    threads: usize,
    groups: usize,
    coverage: Coverage,
    /// The type of every count and offset.
    index: Type,
    code: Builder,
    parameters: Vec<Parameter>,
    arguments: Vec<Argument>,
    shared: Vec<SharedArray>,
}

impl<'a> Draft<'a> {
    fn new(formula: &'a Formula, name: &'static str, threads: usize, groups: usize) -> Self {
        // An offset counts real numbers, and the last group may count past the end.
        const INT_ELEMENTS: usize = 1 << 29;
        let counted_terms = if formula.bank.is_some() { 1 } else { formula.terms };
        let is_small = formula.outputs * counted_terms <= INT_ELEMENTS
            && formula.arrays.iter().all(|array| array.layout.reach().len() <= INT_ELEMENTS);
        Self {
            formula,
            name,
            threads,
            groups,
            coverage: Coverage::of_rows(formula, formula.outputs),
            index: if is_small { Type::Int } else { Type::Long },
            code: Builder::default(),
            parameters: Vec::new(),
            arguments: Vec::new(),
            shared: Vec::new(),
        }
    }

    /// The place of the parameter of this name, which is added if it is new.
    fn parameter(&mut self, name: String, kind: ParameterKind, argument: Argument) -> usize {
        self.parameters.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.parameters.push(Parameter::new(name, kind));
            self.arguments.push(argument);
            self.parameters.len() - 1
        })
    }

    /// A count that the launch gives.
    fn count(&mut self, name: &str, value: usize) -> Expr {
        let kind = ParameterKind::Scalar(Type::Long);
        let place = self.parameter(name.into(), kind, Argument::Count(value));
        Expr::Parameter(place, Type::Long).cast(self.index)
    }

    fn named(&mut self, stem: &'static str, value: Expr) -> Expr {
        self.code.bind_once(stem, value).into()
    }

    fn finish(self) -> (Program, Launch) {
        let program = Program {
            name: self.name.into(),
            summary: format!("the {} of an expression", self.name.replace('_', " ")),
            precision: self.formula.precision,
            parameters: self.parameters,
            shared: self.shared,
            group: GroupShape { threads: self.threads, occupancy: 1, cluster: 1 },
            functions: Vec::new(),
            main: self.code.finish(self.name, Vec::new()),
        };
        (
            program,
            Launch { groups: self.groups, coverage: self.coverage, arguments: self.arguments },
        )
    }
}

/// How many terms one thread can take, as a power of two, before its code grows too long.
fn affordable_unroll(formula: &Formula) -> usize {
    1 << (UNROLLED_STEPS / steps::cost(&formula.steps).max(1)).max(1).ilog2()
}
