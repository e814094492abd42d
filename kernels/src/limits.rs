//! What a device reports about itself. A recipe is a pure function of a problem and these.

/// The language that kernels are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// CUDA C for NVRTC, with no headers.
    Cuda,
    /// OpenCL C 1.2.
    OpenCl,
}

/// The limits that generated kernels obey, and the sizes that the cost model works from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// The language to write.
    pub dialect: Dialect,
    /// Whether the device has `f64`.
    pub has_f64: bool,
    /// Whether it is a GPU, where work items are cheap and registers are scarce.
    pub is_gpu: bool,
    /// The most work items in a group.
    pub max_threads: usize,
    /// The most shared (local) memory that a group may ask for.
    pub shared_bytes: usize,
    /// The shared memory of one compute unit, which its resident groups divide.
    pub shared_bytes_per_unit: usize,
    /// The 32-bit registers of one compute unit; 65536 where the device does not say.
    pub registers_per_unit: usize,
    /// The compute units (multiprocessors).
    pub units: usize,
    /// The bytes that device memory moves in one cycle of a unit's clock, if the device says.
    pub bytes_per_cycle: Option<usize>,
    /// How many times slower `f64` arithmetic is than `f32`; 2 where the device does not say.
    pub f64_slowdown: usize,
    /// The most groups in a cluster that shares memory; 1 without clusters.
    pub max_cluster: usize,
}

impl Limits {
    /// What an H100 reports through each API, for choosing and compiling kernels without one.
    pub fn h100(dialect: Dialect) -> Self {
        let cuda = dialect == Dialect::Cuda;
        Self {
            dialect,
            has_f64: true,
            is_gpu: true,
            max_threads: 1024,
            shared_bytes: if cuda { 227 << 10 } else { 48 << 10 },
            shared_bytes_per_unit: 228 << 10,
            registers_per_unit: 65536,
            units: 132,
            bytes_per_cycle: cuda.then_some(1693),
            f64_slowdown: 2,
            max_cluster: if cuda { 8 } else { 1 },
        }
    }
}
