//! A plan as plain data: kernel sources, tables, and the launches that use them.

use std::sync::Arc;

use crate::tree::Program;
use crate::{Dialect, print};

/// One kernel, as a tree and as source, and the shape of its groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// What the source was printed from.
    pub program: Arc<Program>,
    /// The entry point.
    pub name: String,
    /// A whole translation unit.
    pub source: String,
    /// The work items in a group.
    pub threads: usize,
    /// The dynamic shared memory to launch with on CUDA. OpenCL source declares its own.
    pub shared_bytes: usize,
    /// The part of a compute unit's shared memory, in percent, that CUDA should keep for groups.
    /// The rest serves as cache. `None` leaves that to the driver.
    pub shared_percent: Option<u8>,
    /// The groups in a cluster. CUDA source declares this itself, so a plain launch is enough.
    pub cluster: usize,
    /// Whether it waits for the launch before it by itself, and so may be started before that ends.
    pub starts_early: bool,
}

impl Kernel {
    /// Prints a program.
    pub fn new(program: Program, dialect: Dialect, shared_percent: Option<u8>) -> Self {
        Self {
            name: program.name.clone(),
            source: print::source(&program, dialect),
            threads: program.group.threads,
            shared_bytes: program.shared_offsets().1,
            shared_percent,
            cluster: program.group.cluster,
            starts_early: program.starts_early(),
            program: Arc::new(program),
        }
    }
}

/// The memory that a pointer argument refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The input, or its real parts.
    Input,
    /// The imaginary parts of a split input.
    InputImag,
    /// The output, or its real parts.
    Output,
    /// The imaginary parts of a split output.
    OutputImag,
    /// The window or the filter's spectrum.
    Factor,
    /// The workspace.
    Workspace,
    /// The counters of kernels whose groups wait for each other.
    Counters,
    /// One of [`Recipe::tables`].
    Table(usize),
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arg {
    /// The address `offset` bytes from the origin of `slot`. On CUDA this is one pointer parameter.
    /// On OpenCL it is two: the buffer, then a `long` with the offset into it in bytes.
    Pointer {
        /// The memory.
        slot: Slot,
        /// Bytes from its origin.
        offset: isize,
    },
    /// A 64-bit integer.
    Long(i64),
    /// An `f32`.
    Float(f32),
    /// An `f64`.
    Double(f64),
}

/// One run of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    /// An index into [`Recipe::kernels`].
    pub kernel: usize,
    /// The groups in the grid, at most `i32::MAX`.
    pub groups: usize,
    /// The arguments, in order.
    pub args: Vec<Arg>,
}

/// How to run one problem with generated kernels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The kernels to compile.
    pub kernels: Vec<Kernel>,
    /// Constant data to upload, each to an allocation of its own.
    pub tables: Vec<Vec<u8>>,
    /// The launches, to be queued in order.
    pub launches: Vec<Launch>,
    /// The scratch memory that they need.
    pub workspace_bytes: usize,
    /// The counters that they need. These start as zeros, and each launch leaves them so.
    pub counter_bytes: usize,
    /// The time that they are expected to take, over that of copying the first pass's data.
    pub copies: f64,
    /// The name of its [candidate](crate::candidate).
    pub label: String,
    /// The passes, one to a line, for people to read.
    pub explanation: String,
}
