//! Prints a [`Program`] in a driver's language.
//!
//! CUDA C and OpenCL C differ only in their prelude, their entry point and a few words, so they
//! share the printing of statements and expressions. The helpers that those call (`thread`,
//! `group_barrier`, `load_streaming` and so on) are defined by each prelude. WGSL has a printer
//! of its own.

mod c;
mod cuda;
mod expression;
mod narrow;
mod opencl;
pub mod wgsl;

use crate::Dialect;
use crate::tree::Program;

/// The whole translation unit of a program.
pub(crate) fn source(program: &Program, dialect: Dialect) -> String {
    match dialect {
        Dialect::Cuda => cuda::source(program),
        Dialect::OpenCl => opencl::source(program),
        Dialect::Wgsl => wgsl::source(program, &wgsl::Bindings::apart(program)),
    }
}
