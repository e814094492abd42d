//! What a device reports about itself. A recipe is a pure function of a problem and these.

/// What suits NVIDIA's compiler for Vulkan, which checks the bounds of every access and does not
/// count on more than one large group to a unit. On an H100, 125 is as fast, and 100 and 160 are slower.
pub const WGSL_REGISTER_PERCENT: usize = 140;

/// The language that kernels are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// CUDA C for NVRTC, with no headers.
    Cuda,
    /// OpenCL C 1.2.
    OpenCl,
    /// WGSL, for wgpu.
    Wgsl,
}

/// How a compute unit's first-level cache is divided between shared memory and cached data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CarveOut {
    /// It is not: shared memory is apart from the cache.
    None,
    /// The driver decides, as NVIDIA's OpenCL does.
    ByDriver,
    /// Each kernel says how much it wants.
    ByKernel,
}

/// The limits that generated kernels obey, and the sizes that the cost model works from.
/// Every capability is a field here; none follows from the dialect.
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
    /// The bytes of [`shared_bytes`](Self::shared_bytes) that the driver may keep for itself.
    pub reserved_shared_bytes: usize,
    /// What the shared memory of a unit is taken from.
    pub carve_out: CarveOut,
    /// The 32-bit registers of one compute unit; 65536 where the device does not say.
    pub registers_per_unit: usize,
    /// Whether a kernel can tell its compiler how many registers to use.
    pub bounds_registers: bool,
    /// The registers that its compiler takes where nothing holds it back, in percent of NVRTC's.
    pub register_percent: usize,
    /// The most work items that a compute unit holds.
    pub threads_per_unit: usize,
    /// The compute units (multiprocessors).
    pub units: usize,
    /// The bytes that device memory moves in one cycle of a unit's clock, if the device says.
    pub bytes_per_cycle: Option<usize>,
    /// How many times slower `f64` arithmetic is than `f32`; 2 where the device does not say.
    pub f64_slowdown: usize,
    /// The most groups in a cluster that shares memory; 1 without clusters.
    pub max_cluster: usize,
    /// The cache that all units share; zero where the device does not say.
    pub l2_bytes: usize,
    /// Whether a group may wait on a counter, because every group that has started keeps running.
    pub groups_can_wait: bool,
    /// Whether a launch can get ready while the one before it runs, and wait for that by itself.
    pub launches_overlap: bool,
}

impl Limits {
    /// What an H100 reports through each API, for choosing and compiling kernels without one.
    pub fn h100(dialect: Dialect) -> Self {
        let (cuda, wgsl) = (dialect == Dialect::Cuda, dialect == Dialect::Wgsl);
        Self {
            dialect,
            has_f64: true,
            is_gpu: true,
            max_threads: 1024,
            shared_bytes: if cuda { 227 << 10 } else { 48 << 10 },
            shared_bytes_per_unit: if wgsl { 102 << 10 } else { 228 << 10 },
            reserved_shared_bytes: if cuda { 0 } else { 64 },
            carve_out: match dialect {
                Dialect::Cuda => CarveOut::ByKernel,
                Dialect::OpenCl => CarveOut::ByDriver,
                Dialect::Wgsl => CarveOut::None,
            },
            registers_per_unit: 65536,
            bounds_registers: cuda,
            register_percent: if wgsl { WGSL_REGISTER_PERCENT } else { 100 },
            threads_per_unit: 2048,
            units: 132,
            bytes_per_cycle: cuda.then_some(1693),
            f64_slowdown: 2,
            max_cluster: if cuda { 8 } else { 1 },
            l2_bytes: 50 << 20,
            groups_can_wait: cuda,
            launches_overlap: cuda,
        }
    }

    /// The shared memory that one group's arrays may fill. A processor's driver offers megabytes,
    /// but a tile gains nothing from outgrowing the second-level cache.
    pub(crate) fn usable_shared_bytes(&self) -> usize {
        self.shared_bytes.min(256 << 10).saturating_sub(self.reserved_shared_bytes)
    }
}
