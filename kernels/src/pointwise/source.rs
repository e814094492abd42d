//! Completes `kernel.c` for a dialect, a precision and a way of indexing.

use std::fmt::Write;

use crossfft_core::Precision;
use crossfft_core::problem::Op;

use crate::{Dialect, Kernel};

/// The work items in a group, on a device that allows as many. Every CUDA device does.
pub(super) const THREADS: usize = 256;

/// The kernel's number for an operation is its place here.
pub(super) const OPS: [(Op, &str); 9] = [
    (Op::Fill, "FILL"),
    (Op::Copy, "COPY"),
    (Op::Scale, "SCALE"),
    (Op::Conjugate, "CONJUGATE"),
    (Op::Multiply, "MULTIPLY"),
    (Op::MultiplyConjugate, "MULTIPLY_CONJUGATE"),
    (Op::Magnitude, "MAGNITUDE"),
    (Op::Power, "POWER"),
    (Op::Sign, "SIGN"),
];

/// How an operand is stored.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Absent,
    Real,
    Interleaved,
    Split,
}

/// How a kernel finds its elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Indexing {
    Dense,
    Strided,
}

impl Indexing {
    /// The elements of one work item: enough bytes in flight to fill the memory bus.
    pub(super) fn unroll(self, precision: Precision) -> usize {
        if self == Self::Dense && precision == Precision::Single { 8 } else { 4 }
    }
}

const CUDA: &str = "\
#define KERNEL extern \"C\" __global__ void __launch_bounds__(THREADS, RESIDENT)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define POINTER(p) char *p
#define ADDRESS(type, p) ((type *)p)
#define THREAD threadIdx.x
#define GROUP blockIdx.x
typedef long long I64;
typedef unsigned U32;
";

const OPENCL: &str = "\
#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define POINTER(p) __global char *p, long p##_offset
#define ADDRESS(type, p) ((__global type *)(p + p##_offset))
#define THREAD ((uint)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
typedef long I64;
typedef uint U32;
";

pub(super) fn kernel(
    dialect: Dialect,
    precision: Precision,
    indexing: Indexing,
    threads: usize,
) -> Kernel {
    let (dense, single) = (indexing == Indexing::Dense, precision == Precision::Single);
    let name = format!("pointwise_{}_{precision}", if dense { "dense" } else { "strided" });
    let real = if single { "float" } else { "double" };
    let mut source = String::new();
    if dialect == Dialect::OpenCl && !single {
        source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    let mut define = |word: &str, meaning: &dyn std::fmt::Display| {
        let _ = writeln!(source, "#define {word} {meaning}");
    };
    define("NAME", &name);
    define("REAL", &real);
    define("PAIR", &format_args!("{real}2"));
    define("HYPOT", if single && dialect == Dialect::Cuda { &"hypotf" } else { &"hypot" });
    define("DENSE", &u8::from(dense));
    define("THREADS", &threads);
    // Left alone, the compiler spends so many registers on indices that too few loads are in flight.
    define("RESIDENT", &if single { 4 } else { 3 });
    define("UNROLL", &indexing.unroll(precision));
    define("FORM_REAL", &(Form::Real as u8));
    define("FORM_INTERLEAVED", &(Form::Interleaved as u8));
    define("FORM_SPLIT", &(Form::Split as u8));
    for (code, (_, op)) in OPS.iter().enumerate() {
        define(&format!("OP_{op}"), &code);
    }
    source += if dialect == Dialect::Cuda { CUDA } else { OPENCL };
    source += include_str!("kernel.c");
    Kernel {
        program: None,
        name,
        source,
        threads,
        shared_bytes: 0,
        shared_percent: None,
        cluster: 1,
    }
}
