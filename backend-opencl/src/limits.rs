//! What a device allows its kernels, from its own reports and the caller's restrictions.

use crossfft_core::Result;
use crossfft_kernels::{CarveOut, Dialect, Limits};

use crate::objects::{Device, DeviceType};

/// The local memory that a driver may keep for itself, of what it reports.
const RESERVED_LOCAL_BYTES: usize = 64;

/// Limits below a device's own, to run the kernels that a smaller device would get. See
/// [`OpenCl::restricted`](crate::OpenCl::restricted).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Restrictions {
    local_memory: Option<usize>,
    work_items: Option<usize>,
    without_f64: bool,
    like_gpu: bool,
}

impl Restrictions {
    /// No restrictions.
    pub fn new() -> Self {
        Self::default()
    }

    /// At most this many bytes of local memory to a group.
    pub fn local_memory(self, bytes: usize) -> Self {
        Self { local_memory: Some(bytes), ..self }
    }

    /// At most this many work items to a group.
    pub fn work_items(self, count: usize) -> Self {
        Self { work_items: Some(count), ..self }
    }

    /// Refuses `f64`.
    pub fn without_f64(self) -> Self {
        Self { without_f64: true, ..self }
    }

    /// Chooses kernels and pins host memory as for a GPU, even on a CPU or a simulator.
    pub fn like_gpu(self) -> Self {
        Self { like_gpu: true, ..self }
    }

    pub(crate) fn apply(self, limits: &Limits) -> Limits {
        let mut limits = limits.clone();
        if self.like_gpu && !limits.is_gpu {
            let gpu = Limits::h100(Dialect::OpenCl);
            limits = Limits {
                has_f64: limits.has_f64,
                max_threads: gpu.max_threads.min(limits.max_threads),
                shared_bytes: gpu.shared_bytes.min(limits.shared_bytes),
                ..gpu
            };
        }
        limits.shared_bytes = limits.shared_bytes.min(self.local_memory.unwrap_or(usize::MAX));
        limits.max_threads = limits.max_threads.min(self.work_items.unwrap_or(usize::MAX)).max(1);
        limits.has_f64 &= !self.without_f64;
        limits
    }
}

pub(crate) fn has_f64(device: &Device) -> bool {
    // The kernels enable the extension by name.
    device.has_extension("cl_khr_fp64")
        && device.double_fp_config().is_ok_and(|config| !config.is_empty())
}

/// NVIDIA's driver reports the sum of its first-level caches, so this is about what each
/// generation has of the second level for each compute unit.
fn nvidia_l2_bytes(device: &Device) -> Result<usize> {
    let per_unit = match device.nvidia_capability() {
        Some([8, 0 | 9] | [(9..), _]) => 384 << 10,
        _ => 64 << 10,
    };
    Ok(per_unit * device.max_compute_units()? as usize)
}

pub(crate) fn reported(device: &Device) -> Result<Limits> {
    let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
    let along_first = device.max_work_item_sizes()?.first().copied().unwrap_or(1);
    let shared_bytes = size(device.local_memory_size()?);
    // OpenCL has no query for a unit's local memory, and NVIDIA's units hold several groups' worth.
    let per_unit = match device.nvidia_capability() {
        Some([9..=11, _]) => 228 << 10,
        Some([8, 0 | 7]) => 164 << 10,
        Some([(8..), _]) => 100 << 10,
        Some([(5..), _]) => 64 << 10,
        _ => 0,
    };
    Ok(Limits {
        dialect: Dialect::OpenCl,
        has_f64: has_f64(device),
        is_gpu: device.device_type()?.contains(DeviceType::GPU),
        // CPU drivers allow thousands, at no gain and with a stack frame for each.
        max_threads: device.max_work_group_size()?.min(along_first).clamp(1, 1024),
        shared_bytes,
        shared_bytes_per_unit: shared_bytes.max(per_unit),
        reserved_shared_bytes: RESERVED_LOCAL_BYTES,
        carve_out: if per_unit > 0 { CarveOut::ByDriver } else { CarveOut::None },
        registers_per_unit: 65536,
        bounds_registers: false,
        register_percent: 100,
        threads_per_unit: 2048,
        units: device.max_compute_units()?.max(1) as usize,
        bytes_per_cycle: None,
        f64_slowdown: 2,
        max_cluster: 1,
        l2_bytes: if per_unit > 0 { nvidia_l2_bytes(device)? } else { size(device.cache_size()?) },
        // OpenCL does not promise that a group makes progress while another waits for it.
        groups_can_wait: false,
        launches_overlap: false,
    })
}
