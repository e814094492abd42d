//! One CUDA context: its device's description and limits, and what waits to be released in it.

use std::sync::Arc;

use crossfft_core::{DeviceInfo, Result};
use crossfft_kernels::{CarveOut, Dialect, Limits};
use cudarc::driver::CudaContext;
use cudarc::driver::sys::CUdevice_attribute as Attribute;

use crate::driver;
use crate::retired::Retired;

/// Hopper, the first architecture with clusters.
const FIRST_WITH_CLUSTERS: u32 = 90;
/// The largest cluster that every device with clusters can run.
const PORTABLE_CLUSTER: usize = 8;
/// The compute capabilities of two architectures.
const VOLTA: u32 = 70;
const HOPPER: u32 = 90;
/// The first CUDA whose graphs can hold a launch that starts early.
const CAPTURES_EARLY_STARTS: (u32, u32) = (12, 3);

#[derive(Debug)]
pub(crate) struct Context {
    pub raw: Arc<CudaContext>,
    pub info: DeviceInfo,
    pub limits: Limits,
    /// The compute capability, such as 90.
    pub architecture: u32,
    /// The newest CUDA that the driver runs, such as 13.
    pub driver_major: u32,
    pub has_pools: bool,
    pub retired: Arc<Retired>,
}

impl Context {
    pub fn new(raw: &Arc<CudaContext>) -> Result<Self> {
        let info = driver::describe(raw.ordinal())?;
        let driver_major = driver::major_version(&info.id)?;
        let get = |attribute| driver::attribute(raw.cu_device(), attribute);
        let architecture = driver::architecture(raw.cu_device())?;
        let clusters = architecture >= FIRST_WITH_CLUSTERS
            && get(Attribute::CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == Ok(1);
        let shared_bytes = get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?
            .max(get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?);
        let bytes_per_cycle = || {
            let memory_clock = get(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE).ok()?;
            let bits = get(Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH).ok()?;
            let clock = get(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE).ok()?;
            // Memory moves data on both edges of its clock.
            (2 * memory_clock * bits / 8).checked_div(clock).filter(|&bytes| bytes > 0)
        };
        // From Volta on, shared memory is part of the first-level cache, every thread that has
        // started is promised progress, and PTX has acquiring loads.
        let is_volta_or_later = architecture >= VOLTA;
        let limits = Limits {
            dialect: Dialect::Cuda,
            has_f64: true,
            is_gpu: true,
            max_threads: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            shared_bytes,
            shared_bytes_per_unit: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            )?,
            registers_per_unit: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
            )?,
            units: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            bytes_per_cycle: bytes_per_cycle(),
            f64_slowdown: get(Attribute::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)
                .unwrap_or(2),
            max_cluster: if clusters { PORTABLE_CLUSTER } else { 1 },
            reserved_shared_bytes: 0,
            carve_out: if is_volta_or_later { CarveOut::ByKernel } else { CarveOut::None },
            bounds_registers: true,
            register_percent: 100,
            threads_per_unit: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            l2_bytes: get(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            groups_can_wait: is_volta_or_later,
            launches_overlap: architecture >= HOPPER && driver::version()? >= CAPTURES_EARLY_STARTS,
        };
        Ok(Self {
            raw: Arc::clone(raw),
            info,
            limits,
            architecture,
            driver_major,
            has_pools: get(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == Ok(1),
            retired: Retired::new(raw),
        })
    }

    #[inline]
    pub fn bind(&self) -> Result<()> {
        driver::bind(&self.raw)
    }
}
