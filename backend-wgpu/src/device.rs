//! Finding and opening devices. A device has one queue.

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

use crossfft_core::per_process::PerProcess;
use crossfft_core::{DeviceInfo, Error, Result};
use crossfft_kernels::Limits;
use crossfft_kernels::runtime::LoadedKernels;
use wgpu::{Adapter, DeviceType};

use crate::copy::Copiers;
use crate::gpu::{Gpu, IS_BROWSER, Owner};
use crate::kernel::Kernel;
use crate::limits::{DOUBLE_PRECISION, Hardware, Report};
use crate::queue::Queue;
use crate::signal::{lock, now};
use crate::{WgpuMemory, vulkan};

/// A device of wgpu, and its queue. Clones are cheap and share the queue.
#[derive(Clone)]
pub struct Wgpu(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub queue: Queue,
    pub info: DeviceInfo,
    pub limits: Limits,
    pub kernels: LoadedKernels<Kernel>,
    pub copiers: Copiers,
    stand_ins: Mutex<Vec<WgpuMemory>>,
}

/// What a process keeps of wgpu. Drivers are slow to load, and some crash when they are unloaded.
struct Process {
    instance: wgpu::Instance,
    /// The devices that are open by index, so that opening one again gives the same queue.
    open: Mutex<Vec<(usize, Weak<Shared>)>>,
}

fn process() -> Result<&'static Process> {
    static PROCESS: PerProcess<Process> = PerProcess::new();
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(unavailable("wgpu".into(), "wgpu has no graphics API for this platform"));
    }
    Ok(PROCESS.get_or_init(|| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // In a debug build the default would load the driver's slow validation layers.
        (descriptor.backends, descriptor.flags) =
            (wgpu::Backends::PRIMARY, wgpu::InstanceFlags::empty());
        Process { instance: wgpu::Instance::new(descriptor.with_env()), open: Mutex::default() }
    }))
}

impl Wgpu {
    /// Describes the adapters, without opening them: discrete GPUs first, and software last. An
    /// adapter's position in this list is its index.
    ///
    /// # Errors
    /// [`Error::Unavailable`] if there is none, and in a browser.
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        without_waiting("wgpu".into(), Self::devices_async())
    }

    /// [`devices`](Self::devices), for a browser too. A browser offers one adapter.
    pub async fn devices_async() -> Result<Vec<DeviceInfo>> {
        let describe = |(index, adapter)| report(adapter).describe(format!("wgpu:{index}"));
        Ok(adapters().await?.iter().enumerate().map(describe).collect())
    }

    /// Opens `wgpu:index`, with all the limits that its adapter allows. While a handle to it lives
    /// and the device is not lost, this gives that same queue.
    ///
    /// # Errors
    /// [`Error::Unavailable`] if there is no such adapter or it does not open, and in a browser.
    pub fn new(index: usize) -> Result<Self> {
        without_waiting(format!("wgpu:{index}"), Self::new_async(index))
    }

    /// [`new`](Self::new), for a browser too.
    pub async fn new_async(index: usize) -> Result<Self> {
        let open = &process()?.open;
        if let Some(known) = find(&mut lock(open), index) {
            return Ok(known);
        }
        let handle = Self::request(index, u32::MAX).await?;
        // Another caller may have opened it meanwhile.
        let mut open = lock(open);
        Ok(find(&mut open, index).unwrap_or_else(|| {
            open.push((index, Arc::downgrade(&handle.0)));
            handle
        }))
    }

    /// Opens `wgpu:index` anew with less memory to a group, for the benchmark.
    #[doc(hidden)]
    pub fn with_group_memory(index: usize, bytes: u32) -> Result<Self> {
        without_waiting(format!("wgpu:{index}"), Self::request(index, bytes))
    }

    async fn request(index: usize, most_group_bytes: u32) -> Result<Self> {
        let (id, adapters) = (format!("wgpu:{index}"), adapters().await?);
        let Some(adapter) = adapters.get(index) else {
            return Err(unavailable(
                id,
                &format!("the last adapter is wgpu:{}", adapters.len() - 1),
            ));
        };
        let mut required_limits = adapter.limits();
        let group_bytes = &mut required_limits.max_compute_workgroup_storage_size;
        *group_bytes = most_group_bytes.min(*group_bytes);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("crossfft"),
            required_features: adapter.features() & DOUBLE_PRECISION,
            required_limits,
            ..Default::default()
        };
        let (opened, can_draw) = match vulkan::open_for_compute(adapter, &descriptor) {
            Some(opened) => (Ok(opened), false),
            None => (adapter.request_device(&descriptor).await, true),
        };
        let (device, queue) =
            opened.map_err(|error| unavailable(id.clone(), &error.to_string()))?;
        Self::on(Gpu::new(device, queue, id, Owner::Crossfft), can_draw)
    }

    /// The handle for a device, whose queue may be one that `can_draw`.
    pub(crate) fn on(gpu: Gpu, can_draw: bool) -> Result<Self> {
        let Gpu { device, limits, id, .. } = &gpu;
        let report = Report {
            adapter: device.adapter_info(),
            features: device.features(),
            limits: limits.clone(),
            hardware: Hardware::of_device(device),
        };
        report.check()?;
        Ok(Self(Arc::new(Shared {
            info: report.describe(id.clone()),
            limits: report.kernel_limits(can_draw),
            kernels: LoadedKernels::default(),
            copiers: Copiers::new(),
            stand_ins: Mutex::default(),
            queue: Queue::new(gpu),
        })))
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.0.queue.gpu
    }

    /// So many tiny buffers, to be the operands of a rehearsal.
    pub(crate) fn stand_ins(&self, count: usize) -> Result<Vec<WgpuMemory>> {
        let mut known = lock(&self.0.stand_ins);
        while known.len() < count {
            known.push(self.gpu().allocate(0)?);
        }
        Ok(known[..count].to_vec())
    }
}

impl fmt::Debug for Wgpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wgpu")
            .field("id", &self.0.info.id)
            .field("name", &self.0.info.name)
            .finish()
    }
}

fn find(open: &mut Vec<(usize, Weak<Shared>)>, index: usize) -> Option<Wgpu> {
    let is_usable = |shared: Arc<Shared>| shared.queue.gpu.loss.get().is_none();
    open.retain(|(_, shared)| shared.upgrade().is_some_and(is_usable));
    open.iter().find(|own| own.0 == index)?.1.upgrade().map(Wgpu)
}

fn without_waiting<T>(id: String, work: impl Future<Output = Result<T>>) -> Result<T> {
    let reason = "a browser cannot block on a GPU; use `Device::open_async`, `Device::best_async` \
                  or `Wgpu::new_async`";
    (!IS_BROWSER).then(|| now(work)).flatten().unwrap_or_else(|| Err(unavailable(id, reason)))
}

/// The adapters that can run the kernels: at least one.
async fn adapters() -> Result<Vec<Adapter>> {
    let instance = &process()?.instance;
    let mut adapters = if IS_BROWSER {
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance.request_adapter(&options).await.into_iter().collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::PRIMARY).await
    };
    adapters.retain(|adapter| report(adapter).check().is_ok());
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    match (adapters.is_empty(), IS_BROWSER) {
        (false, _) => Ok(adapters),
        (true, true) => Err(unavailable("wgpu".into(), "this browser offers the page no WebGPU")),
        (true, false) => Err(unavailable(
            "wgpu".into(),
            "no driver of Vulkan, Metal or DirectX 12 reports an adapter; install your GPU's, or \
             Debian's mesa-vulkan-drivers for the CPU",
        )),
    }
}

fn report(adapter: &Adapter) -> Report {
    let (features, limits) = (adapter.features(), adapter.limits());
    Report {
        adapter: adapter.get_info(),
        features,
        limits,
        hardware: Hardware::of_adapter(adapter),
    }
}

fn unavailable(device: String, reason: &str) -> Error {
    Error::Unavailable { device, reason: reason.into() }
}
