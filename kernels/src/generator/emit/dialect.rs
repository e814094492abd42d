//! The words in which CUDA C and OpenCL C differ, and the helpers that every kernel starts with.

use crossfft_core::Precision;

use crate::Dialect;

pub(super) struct Words {
    /// Defines `INLINE`, `GLOBAL`, `wide`, `unsigned_wide`, `pair` and `thread`, given `real` and
    /// `real2`. NVIDIA's compilers are made to read the thread's number afresh in each stage, or
    /// they keep one stage's twiddles in registers for another, and spill.
    pub prelude: &'static str,
    pub group: &'static str,
    pub groups: &'static str,
    pub barrier: &'static str,
}

const CUDA: Words = Words {
    prelude: "#define INLINE static __device__ __forceinline__
#define GLOBAL
typedef long long wide;
typedef unsigned long long unsigned_wide;
INLINE real2 pair(real x, real y) { real2 v; v.x = x; v.y = y; return v; }
INLINE int thread() { int t; asm volatile(\"mov.u32 %0, %%tid.x;\" : \"=r\"(t)); return t; }
",
    group: "blockIdx.x",
    groups: "gridDim.x",
    barrier: "__syncthreads();",
};

const OPENCL: Words = Words {
    prelude: "#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
typedef long wide;
typedef ulong unsigned_wide;
INLINE real2 pair(real x, real y) { return (real2)(x, y); }
#ifdef __NV_CL_C_VERSION
INLINE int thread() { int t; asm volatile(\"mov.u32 %0, %%tid.x;\" : \"=r\"(t)); return t; }
#else
INLINE int thread() { return get_local_id(0); }
#endif
",
    group: "(int)get_group_id(0)",
    groups: "(int)get_num_groups(0)",
    // The global fence orders a group's loads before its stores when it works in place.
    barrier: "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
};

const HELPERS: &str = "INLINE real2 stretch(real2 v, real x, real y) { return pair(v.x * x, v.y * y); }
INLINE real2 plus(real2 a, real2 b) { return pair(a.x + b.x, a.y + b.y); }
INLINE real2 times(real2 a, real2 b) { return pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE real2 times_conjugate(real2 a, real2 b) { return pair(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y); }
#ifdef UNALIGNED
INLINE real2 load(GLOBAL const real* p, wide i) { return pair(p[2 * i], p[2 * i + 1]); }
INLINE void store(GLOBAL real* p, wide i, real2 v) { p[2 * i] = v.x; p[2 * i + 1] = v.y; }
#else
INLINE real2 load(GLOBAL const real* p, wide i) { return ((GLOBAL const real2*)p)[i]; }
INLINE void store(GLOBAL real* p, wide i, real2 v) { ((GLOBAL real2*)p)[i] = v; }
#endif
";

pub(super) fn words(dialect: Dialect) -> &'static Words {
    match dialect {
        Dialect::Cuda => &CUDA,
        Dialect::OpenCl => &OPENCL,
    }
}

pub(super) fn prelude(dialect: Dialect, precision: Precision) -> String {
    let real = if precision == Precision::Single { "float" } else { "double" };
    let extension = if dialect == Dialect::OpenCl && precision != Precision::Single {
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    } else {
        ""
    };
    let prelude = words(dialect).prelude;
    format!("{extension}typedef {real} real;\ntypedef {real}2 real2;\n{prelude}{HELPERS}")
}

/// Access to the shared memory of the other groups in a cluster, which only CUDA has.
pub(super) fn cluster_helpers(precision: Precision) -> String {
    let (ptx, class) = if precision == Precision::Single { ("f32", 'f') } else { ("f64", 'd') };
    format!(
        r#"INLINE void cluster_barrier() {{
  asm volatile("barrier.cluster.arrive.aligned;\n\tbarrier.cluster.wait.aligned;" ::: "memory");
}}
INLINE unsigned remote(real2* tile, int rank, int i) {{
  unsigned a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"((unsigned)__cvta_generic_to_shared(tile)), "r"(rank));
  return a + i * (unsigned)sizeof(real2);
}}
INLINE real2 load_remote(real2* tile, int rank, int i) {{
  real2 v;
  asm volatile("ld.shared::cluster.v2.{ptx} {{%0, %1}}, [%2];" : "={class}"(v.x), "={class}"(v.y) : "r"(remote(tile, rank, i)));
  return v;
}}
INLINE void store_remote(real2* tile, int rank, int i, real2 v) {{
  asm volatile("st.shared::cluster.v2.{ptx} [%0], {{%1, %2}};" :: "r"(remote(tile, rank, i)), "{class}"(v.x), "{class}"(v.y));
}}
"#
    )
}

/// A real constant, with every digit that the precision holds.
pub(super) fn literal(value: f64, precision: Precision) -> String {
    match precision {
        Precision::Single => format!("{:?}f", value as f32),
        _ => format!("{value:?}"),
    }
}
