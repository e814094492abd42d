//! What a thread does: naming values, reaching memory, and meeting other threads.

use crossfft_core::Precision;
use crossfft_core::formula::Format;

use super::{Expr, Type, Variable};

/// An array that a kernel can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Array {
    /// Device memory: the parameter at this place. An index may be negative.
    Device(usize),
    /// The shared array at this place, in the thread's own group.
    Shared(usize),
    /// A shared array of one group of the thread's cluster, which may be its own.
    Cluster {
        /// The place of the shared array.
        shared: usize,
        /// The group's place in the cluster.
        rank: usize,
    },
}

impl Array {
    /// The element at `index`.
    pub fn at(self, index: impl Into<Expr>) -> Address {
        Address {
            array: self,
            index: index.into(),
            caching: Caching::Normal,
            format: Format::Native,
        }
    }
}

/// One element of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// The array.
    pub array: Array,
    /// An integer, which counts elements of the type that is loaded or stored.
    pub index: Expr,
    /// A hint, for device memory.
    pub caching: Caching,
    /// How a real or complex element of device memory is stored. A load widens a narrow one, and a
    /// store rounds to the nearest `f16` or `bf16`. Its neighbours may be another thread's.
    pub format: Format,
}

impl Address {
    /// The same element of an array in this format.
    #[must_use]
    pub fn stored_as(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The size of an element of this type here, which it is also aligned to.
    pub fn element_bytes(&self, ty: Type, precision: Precision) -> usize {
        match (self.format, ty) {
            (Format::Native, _) => ty.bytes(precision),
            (narrow, Type::Complex) => 2 * narrow.bytes(precision),
            (narrow, _) => narrow.bytes(precision),
        }
    }
}

/// How long an element is worth keeping in a cache. It never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Caching {
    /// As the device sees fit.
    #[default]
    Normal,
    /// It is not used again, so it should be evicted first.
    Streaming,
}

/// The threads that meet at a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of one group.
    Group,
    /// Those of one cluster.
    Cluster,
}

/// One step of a thread. A variable lives to the end of the block that gives it its first value.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// A line for people to read.
    Comment(String),
    /// Names a value.
    Let(Variable, Expr),
    /// Gives its first value to a variable that may be assigned to.
    Declare(Variable, Expr),
    /// Changes a declared variable.
    Assign(Variable, Expr),
    /// Names an element where `guard` holds. Elsewhere nothing is read, and the value is zero.
    Load {
        /// The name, whose type is that of the element.
        to: Variable,
        /// The element.
        from: Address,
        /// Where to read.
        guard: Expr,
    },
    /// Writes an element where `guard` holds.
    Store {
        /// The element, whose type is that of the value.
        to: Address,
        /// What to write.
        value: Expr,
        /// Where to write.
        guard: Expr,
    },
    /// Statements whose variables end with them.
    Block(Vec<Statement>),
    /// A branch.
    If {
        /// Which way each thread goes.
        condition: Expr,
        /// What runs where it holds.
        then: Vec<Statement>,
        /// What runs elsewhere.
        otherwise: Vec<Statement>,
    },
    /// Runs `body` with `counter` from zero to below `count`. It is not unrolled.
    Loop {
        /// The number of the round.
        counter: Variable,
        /// The rounds, which the body does not change.
        count: Expr,
        /// What each round runs.
        body: Vec<Statement>,
    },
    /// Runs one of the program's functions.
    Call {
        /// Its place among them.
        function: usize,
        /// A value for each of its parameters.
        arguments: Vec<Expr>,
        /// A name for each of its results.
        results: Vec<Variable>,
    },
    /// Waits for every thread of the scope, and orders their accesses to any memory before it with
    /// those after it. A cluster's shared memory may be reached only between two of its barriers.
    Barrier(Scope),
    /// Atomically adds one to a counter, which goes back to zero when it reaches `period`.
    Increment {
        /// The counter.
        counter: Address,
        /// An `Int`.
        period: Expr,
        /// A name for the value that it had.
        previous: Option<Variable>,
        /// Whether the accesses that are ordered before this are ordered before whatever follows
        /// an [`Await`](Self::Await) that sees it.
        releases: bool,
    },
    /// Waits until a counter has reached `least`. The groups that will raise it must have started.
    Await {
        /// The counter.
        counter: Address,
        /// An `Int`.
        least: Expr,
    },
    /// Waits until the launch before this one has ended and its stores can be seen. A kernel that
    /// has this may start before then, so up to here it touches nothing that others write.
    AwaitPreviousLaunch,
}

impl Statement {
    /// Calls `visit` with this statement and each within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let blocks: [&[Self]; 2] = match self {
            Self::Block(body) | Self::Loop { body, .. } => [body, &[]],
            Self::If { then, otherwise, .. } => [then, otherwise],
            _ => return,
        };
        blocks.into_iter().flatten().for_each(|statement| statement.walk(visit));
    }
}
