//! A kernel as a small typed tree.
//!
//! The generator builds a [`Program`]; a printer turns it into a driver's language, and the
//! interpreter runs it on the host. The tree holds only what every GPU language can say:
//!
//! - There are no pointers. Memory is a named array and an index ([`Address`]).
//! - An [`Expr`] is pure and reads no memory, so both sides of a selection may be computed.
//! - Every access to memory is a [`Statement`] with its own guard.
//! - What some devices lack (clusters, counters) is used only where [`Limits`](crate::Limits) has it.
//!
//! It is no compiler: nothing here optimises, beyond folding conditions that are known.

mod builder;
mod expression;
mod prune;
mod statement;

use std::collections::BTreeSet;

pub use builder::Builder;
use crossfft_core::Precision;
use crossfft_core::formula::Format;
pub use expression::{Binary, Builtin, Expr, Type, Unary, Variable};
pub use statement::{Address, Array, Caching, Scope, Statement};

/// One kernel. Its grid and its groups are one-dimensional.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The name of the entry point.
    pub name: String,
    /// One line that says what it does.
    pub summary: String,
    /// The meaning of [`Type::Real`] and [`Type::Complex`].
    pub precision: Precision,
    /// What a launch passes, in order. Every function can see them.
    pub parameters: Vec<Parameter>,
    /// The memory of each group, which starts out holding anything. Every function can see it.
    pub shared: Vec<SharedArray>,
    /// The shape of its groups.
    pub group: GroupShape,
    /// Butterflies and passes. Each calls only those before it.
    pub functions: Vec<Function>,
    /// What each thread runs. It has no parameters or results of its own.
    pub main: Function,
}

impl Program {
    /// Whether any of its statements is one that `is_wanted`.
    pub fn has(&self, is_wanted: impl Fn(&Statement) -> bool) -> bool {
        let mut found = false;
        let bodies = self.functions.iter().chain([&self.main]).flat_map(|function| &function.body);
        bodies.for_each(|outer| outer.walk(&mut |statement| found |= is_wanted(statement)));
        found
    }

    /// The narrow formats that it loads or stores.
    pub fn narrow_formats(&self) -> BTreeSet<Format> {
        let mut formats = BTreeSet::new();
        let mut note = |statement: &Statement| {
            if let Statement::Load { from: address, .. } | Statement::Store { to: address, .. } =
                statement
            {
                formats.insert(address.format);
            }
        };
        let bodies = self.functions.iter().chain([&self.main]).flat_map(|function| &function.body);
        bodies.for_each(|outer| outer.walk(&mut note));
        formats.remove(&Format::Native);
        formats
    }

    /// Whether it may start before the launch before it has ended.
    pub fn starts_early(&self) -> bool {
        self.main.body.contains(&Statement::AwaitPreviousLaunch)
    }

    /// Where each shared array starts, in bytes, if they are laid out in turn; and their end.
    pub fn shared_offsets(&self) -> (Vec<usize>, usize) {
        let mut end = 0usize;
        let mut place = |array: &SharedArray| {
            let size = array.element.bytes(self.precision);
            let start = end.next_multiple_of(size);
            end = start + array.len * size;
            start
        };
        (self.shared.iter().map(&mut place).collect(), end)
    }
}

/// The threads of a group, and how groups are placed on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupShape {
    /// The threads in a group.
    pub threads: usize,
    /// The groups that a compute unit should be able to hold, which bounds a thread's registers.
    pub occupancy: usize,
    /// The consecutive groups that can reach each other's shared memory; 1 without clusters.
    pub cluster: usize,
}

/// One argument of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name in printed source.
    pub name: String,
    /// What it is.
    pub kind: ParameterKind,
}

impl Parameter {
    /// A parameter of this name and kind.
    pub fn new(name: impl Into<String>, kind: ParameterKind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// What a parameter is. An array in device memory has no type of its own: each access gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// An array that this kernel only reads, though perhaps writes through another parameter.
    Source,
    /// An array that it writes, and may read.
    Sink,
    /// An array that nothing writes while the kernel runs, and that starts where its memory does.
    Table,
    /// An array of 32-bit counters, which only [`Statement::Increment`] and [`Statement::Await`] use.
    Counters,
    /// A [`Type::Long`] or a [`Type::Real`].
    Scalar(Type),
}

/// An array in each group's shared memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedArray {
    /// Its name in printed source.
    pub name: &'static str,
    /// The type of every access to it.
    pub element: Type,
    /// Its elements.
    pub len: usize,
}

/// Statements that are run with values for some variables, and give other values back.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Its name in printed source.
    pub name: String,
    /// The variables that a call gives values to.
    pub parameters: Vec<Variable>,
    /// What it does.
    pub body: Vec<Statement>,
    /// What it gives back, computed after the body.
    pub results: Vec<Expr>,
    /// Its variables are numbered from zero to below this.
    pub variables: usize,
}
