//! CUDA C for NVRTC, with no headers.

use std::fmt::Write;

use crossfft_core::Precision;

use super::expression::type_name;
use super::{c, narrow};
use crate::tree::{GroupShape, Parameter, ParameterKind, Program, Statement};

/// The thread's number is read afresh at each use. Otherwise the compiler sees that two stages
/// share their indices, keeps one's twiddles in registers for the other, and spills.
const PRELUDE: &str = r#"typedef long long int64;
typedef unsigned long long uint64;
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define SHARED
#define load_streaming(element) __ldcs(&(element))
#define store_streaming(element, value) __stcs(&(element), value)
INLINE int thread() { int t; asm volatile("mov.u32 %0, %%tid.x;" : "=r"(t)); return t; }
INLINE int group() { return blockIdx.x; }
INLINE int groups() { return gridDim.x; }
INLINE void group_barrier() { __syncthreads(); }
INLINE real2 pair(real x, real y) { real2 v; v.x = x; v.y = y; return v; }
INLINE real magnitude(real x, real y) { return hypot(x, y); }
"#;

/// A release by one thread, after its group's barrier, covers the whole group's accesses: the PTX
/// memory model's causality order is transitive, and a barrier is a link in it.
const COUNTERS: &str = r#"INLINE int increment(unsigned* counter, int period) { return atomicInc(counter, period - 1); }
INLINE int release_and_increment(unsigned* counter, int period) {
  int previous;
  asm volatile("atom.release.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(previous) : "l"(__cvta_generic_to_global(counter)), "r"(period - 1) : "memory");
  return previous;
}
INLINE void await_count(unsigned* counter, int least) {
  int count;
  do asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(__cvta_generic_to_global(counter)) : "memory");
  while (count < least);
}
"#;

/// Programmatic dependent launch. The next launch starts as this one's groups end: were it let start
/// sooner, its groups would crowd onto the first units to have room, and be slower for it.
const EARLY_START: &str = r#"INLINE void await_previous_launch() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
"#;

const NARROW: &str = r#"INLINE real real_of_bits(unsigned bits) { return __uint_as_float(bits); }
INLINE unsigned bits_of_real(real x) { return __float_as_uint(x); }
INLINE real from_f16(unsigned bits) { real x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)bits)); return x; }
INLINE unsigned to_f16(real x) { unsigned short bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); return bits; }
"#;

pub(super) fn source(program: &Program) -> String {
    let mut source = c::heading(program) + PRELUDE + c::ARITHMETIC;
    source += &narrow::helpers(program, NARROW);
    if program.group.cluster > 1 {
        source += &cluster_helpers(program.precision);
    }
    if program.has(|s| matches!(s, Statement::Increment { .. } | Statement::Await { .. })) {
        source += COUNTERS;
    }
    if program.starts_early() {
        source += EARLY_START;
    }
    let (functions, main) = c::functions_and_main(program);
    format!("{source}{functions}\n{}{main}}}\n", entry(program))
}

/// Access to the shared memory of the other groups in a cluster.
fn cluster_helpers(precision: Precision) -> String {
    let (ptx, class) = if precision == Precision::Single { ("f32", 'f') } else { ("f64", 'd') };
    format!(
        r#"INLINE void cluster_barrier() {{
  asm volatile("barrier.cluster.arrive.aligned;\n\tbarrier.cluster.wait.aligned;" ::: "memory");
}}
INLINE unsigned address_in_group(int rank, real2* array, int i) {{
  unsigned a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"((unsigned)__cvta_generic_to_shared(array)), "r"(rank));
  return a + i * (unsigned)sizeof(real2);
}}
INLINE real2 load_from_group(int rank, real2* array, int i) {{
  real2 v;
  asm volatile("ld.shared::cluster.v2.{ptx} {{%0, %1}}, [%2];" : "={class}"(v.x), "={class}"(v.y) : "r"(address_in_group(rank, array, i)));
  return v;
}}
INLINE void store_to_group(int rank, real2* array, int i, real2 v) {{
  asm volatile("st.shared::cluster.v2.{ptx} [%0], {{%1, %2}};" :: "r"(address_in_group(rank, array, i)), "{class}"(v.x), "{class}"(v.y));
}}
"#
    )
}

/// The kernel's signature, and its shared arrays, which lie in the launch's dynamic shared memory.
/// Only a table is `__restrict__`, which allows loads that miss what other groups have just stored.
fn entry(program: &Program) -> String {
    let GroupShape { threads, occupancy, cluster } = program.group;
    let declare = |parameter: &Parameter| match parameter.kind {
        ParameterKind::Table => format!("const real2* __restrict__ {}", parameter.name),
        _ => c::declaration(parameter),
    };
    let parameters: Vec<_> = program.parameters.iter().map(declare).collect();
    let mut text =
        format!("extern \"C\" __global__ void __launch_bounds__({threads}, {occupancy})");
    if cluster > 1 {
        let _ = write!(text, " __cluster_dims__({cluster}, 1, 1)");
    }
    let _ = writeln!(text, "\n{}({}) {{", program.name, parameters.join(", "));
    if !program.shared.is_empty() {
        text += "  extern __shared__ real2 shared[];\n";
    }
    for (array, offset) in program.shared.iter().zip(program.shared_offsets().0) {
        let (ty, name) = (type_name(array.element), array.name);
        let _ = writeln!(text, "  {ty}* const {name} = ({ty}*)((char*)shared + {offset});");
    }
    text
}
