//! What a device allows its kernels, from what wgpu and the API under it report.

use crossfft_core::{DeviceInfo, DeviceKind, Error, Result};
use crossfft_kernels::{CarveOut, Dialect, Limits, WGSL_REGISTER_PERCENT};
use wgpu::{Backend, DeviceType, Features};

use crate::memory::binding_bytes;

/// What `f64` needs. WGSL reaches the bits of one only through an integer as wide.
pub(crate) const DOUBLE_PRECISION: Features = Features::SHADER_F64.union(Features::SHADER_INT64);
/// WebGPU rounds each of a kernel's two shared arrays up to 16 bytes.
const RESERVED_SHARED_BYTES: usize = 32;
/// The memory and the compute units that are assumed where no API says: those of a laptop's GPU.
const USUAL_MEMORY_BYTES: u64 = 2 << 30;
const USUAL_UNITS: usize = 16;
/// Cards with so many units have a large L2 cache.
const LEAST_SERVER_UNITS: usize = 96;
/// The bindings of a pointwise kernel, and the group of a copy.
const LEAST_BINDINGS: u32 = 4;
const LEAST_THREADS: u32 = 128;

/// What is known of an adapter, or of a device that was opened with some of its limits.
pub(crate) struct Report {
    pub adapter: wgpu::AdapterInfo,
    pub features: Features,
    pub limits: wgpu::Limits,
    pub hardware: Hardware,
}

/// What wgpu does not report, where the API under it does.
#[derive(Default)]
pub(crate) struct Hardware {
    pub memory_bytes: Option<u64>,
    /// The multiprocessors of one of NVIDIA's cards, and the threads that each holds.
    pub nvidia_units: Option<(usize, usize)>,
}

impl Report {
    fn threads(&self) -> u32 {
        let limits = &self.limits;
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x)
    }

    /// Refuses a device that cannot run the kernels, such as one with the limits of WebGL.
    pub fn check(&self) -> Result<()> {
        let (threads, bindings) =
            (self.threads(), self.limits.max_storage_buffers_per_shader_stage);
        if threads >= LEAST_THREADS && bindings >= LEAST_BINDINGS {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "the device allows compute shaders {threads} threads and {bindings} storage buffers; \
             the kernels need {LEAST_THREADS} and {LEAST_BINDINGS}"
        )))
    }

    pub fn describe(&self, id: String) -> DeviceInfo {
        let kind = match self.adapter.device_type {
            DeviceType::Cpu => DeviceKind::Cpu,
            _ => DeviceKind::Gpu,
        };
        let api = match self.adapter.backend {
            Backend::Vulkan => "Vulkan",
            Backend::Metal => "Metal",
            Backend::Dx12 => "DirectX 12",
            Backend::BrowserWebGpu => "WebGPU",
            other => other.to_str(),
        };
        // A browser keeps the hardware's name to itself.
        let name = match self.adapter.name.trim() {
            "" => api.to_owned(),
            name => format!("{name} on {api}"),
        };
        let largest = self.limits.max_buffer_size;
        let memory = self.hardware.memory_bytes.unwrap_or(largest.max(USUAL_MEMORY_BYTES));
        let mut info = DeviceInfo::new(id, name, kind, memory);
        info.supports_f64 = self.features.contains(DOUBLE_PRECISION);
        // WGSL has no way to ask for them, and NVIDIA's driver flushes them.
        info.keeps_subnormals = false;
        info.max_allocation_bytes = largest.min(memory);
        info.max_transform_bytes = binding_bytes(&self.limits).min(memory);
        info
    }

    /// No API says. NVIDIA's driver was seen to give an H100's groups 48 KiB of each unit on a queue
    /// that can draw, and 100 on one that cannot. The cost model takes a KiB off for each group,
    /// which this driver does not, so there are two or three more here.
    fn shared_bytes_per_unit(&self, can_draw: bool) -> usize {
        match self.hardware.nvidia_units {
            Some(_) if can_draw => 51 << 10,
            Some((_, 1536) | (LEAST_SERVER_UNITS.., _)) => 102 << 10,
            _ => 64 << 10,
        }
    }

    /// The limits for a queue that can draw, or for one that only computes.
    pub fn kernel_limits(&self, can_draw: bool) -> Limits {
        let shared_bytes = self.limits.max_compute_workgroup_storage_size as usize;
        let (units, threads_per_unit) = self.hardware.nvidia_units.unwrap_or((USUAL_UNITS, 2048));
        Limits {
            dialect: Dialect::Wgsl,
            has_f64: self.features.contains(DOUBLE_PRECISION),
            // A software adapter is for tests, which should see the kernels that a GPU gets.
            is_gpu: true,
            max_threads: self.threads().min(1024) as usize,
            shared_bytes,
            shared_bytes_per_unit: shared_bytes.max(self.shared_bytes_per_unit(can_draw)),
            reserved_shared_bytes: RESERVED_SHARED_BYTES,
            carve_out: CarveOut::None,
            registers_per_unit: 65536,
            bounds_registers: false,
            register_percent: WGSL_REGISTER_PERCENT,
            threads_per_unit,
            units,
            bytes_per_cycle: None,
            f64_slowdown: 2,
            max_cluster: 1,
            l2_bytes: units * if units >= LEAST_SERVER_UNITS { 384 << 10 } else { 64 << 10 },
            // WebGPU does not promise that a group makes progress while another waits for it.
            groups_can_wait: false,
            launches_overlap: false,
        }
    }
}
