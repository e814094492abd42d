//! OpenCL C 1.2, which has no clusters, no cache hints, and no promise that lets a group wait.

use std::fmt::Write;

use crossfft_core::Precision;

use super::expression::type_name;
use super::{c, narrow};
use crate::tree::{Parameter, ParameterKind, Program};

/// NVIDIA's compiler is made to read the thread's number afresh, as in CUDA. The barrier's global
/// fence orders a group's loads before its stores when it works in place.
const PRELUDE: &str = r#"typedef long int64;
typedef ulong uint64;
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
#define load_streaming(element) (element)
#define store_streaming(element, value) (element) = (value)
#ifdef __NV_CL_C_VERSION
INLINE int thread(void) { int t; asm volatile("mov.u32 %0, %%tid.x;" : "=r"(t)); return t; }
#else
INLINE int thread(void) { return get_local_id(0); }
#endif
INLINE int group(void) { return get_group_id(0); }
INLINE int groups(void) { return get_num_groups(0); }
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
INLINE real2 pair(real x, real y) { return (real2)(x, y); }
INLINE real magnitude(real x, real y) { return hypot(x, y); }
"#;

/// These need no extension: `half` is only a format in memory.
const NARROW: &str = "\
INLINE real real_of_bits(unsigned bits) { return as_float(bits); }
INLINE unsigned bits_of_real(real x) { return as_uint(x); }
INLINE real from_f16(unsigned bits) { const ushort own = bits; return vload_half(0, (const half*)&own); }
INLINE unsigned to_f16(real x) { ushort bits; vstore_half_rte(x, 0, (half*)&bits); return bits; }
";

pub(super) fn source(program: &Program) -> String {
    let extension = match program.precision {
        Precision::Single => "",
        _ => "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
    };
    let heading = c::heading(program);
    let arithmetic = c::ARITHMETIC.to_owned() + &narrow::helpers(program, NARROW);
    let (functions, main) = c::functions_and_main(program);
    format!("{extension}{heading}{PRELUDE}{arithmetic}{functions}\n{}{main}}}\n", entry(program))
}

/// The kernel's signature, and its arrays. Each in device memory is two parameters: a whole
/// buffer, and an offset in bytes, which for a table is zero.
fn entry(program: &Program) -> String {
    let (mut parameters, mut arrays) = (Vec::new(), String::new());
    for parameter @ Parameter { name, kind } in &program.parameters {
        let ty = c::parameter_type(*kind);
        match kind {
            ParameterKind::Scalar(_) => parameters.push(c::declaration(parameter)),
            ParameterKind::Table => {
                parameters.push(format!("{ty} restrict {name}, int64 {name}_offset"));
            }
            ParameterKind::Source | ParameterKind::Sink | ParameterKind::Counters => {
                parameters.push(format!("GLOBAL char* {name}_buffer, int64 {name}_offset"));
                let origin = format!("({ty})({name}_buffer + {name}_offset)");
                let _ = writeln!(arrays, "  {ty} const {name} = {origin};");
            }
        }
    }
    for array in &program.shared {
        let (ty, name, len) = (type_name(array.element), array.name, array.len);
        let _ = writeln!(arrays, "  SHARED {ty} {name}[{len}];");
    }
    format!(
        "__kernel __attribute__((reqd_work_group_size({}, 1, 1)))\nvoid {}({}) {{\n{arrays}",
        program.group.threads,
        program.name,
        parameters.join(", "),
    )
}
