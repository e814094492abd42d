//! Finding and opening devices. A handle is one in-order queue; its forks share the context and
//! the compiled kernels.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crossfft_core::{DeviceInfo, DeviceKind, Error, Result};
use crossfft_kernels::Limits;

use crate::compile::Compiler;
use crate::limits::{self, Restrictions};
use crate::objects::{
    Context, Device, DeviceType, Platform, Queue, QueueProperties, after_user_events,
};
use crate::requirements;

/// The devices that are open by index, so that opening one again gives the same queue.
static OPEN: Mutex<Vec<(usize, Weak<Lane>)>> = Mutex::new(Vec::new());

/// An OpenCL device and one in-order queue on it. Clones are cheap and share the queue.
#[derive(Clone)]
pub struct OpenCl(pub(crate) Arc<Lane>);

pub(crate) struct Lane {
    pub(crate) queue: Queue,
    pub(crate) compiler: Arc<Compiler>,
    pub(crate) limits: Limits,
    pub(crate) info: DeviceInfo,
    owns_queue: bool,
}

impl Drop for Lane {
    fn drop(&mut self) {
        // A process that exits while a driver's threads are at work can crash in the driver.
        if self.owns_queue {
            let queue = self.queue.clone();
            after_user_events(move || _ = queue.finish());
        }
    }
}

impl OpenCl {
    /// Describes the devices of every platform, without opening them. A device's position in this
    /// list is its index. One that cannot run the kernels, such as one of OpenCL 1.1, is left out.
    ///
    /// # Errors
    /// [`Error::MissingLibrary`] with no loader, [`Error::Unavailable`] with no device.
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        all()?.iter().enumerate().map(|(index, device)| describe(device, Some(index))).collect()
    }

    /// Opens `opencl:index`. While a handle to it lives, this gives that same queue.
    pub fn new(index: usize) -> Result<Self> {
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|(_, lane)| lane.strong_count() > 0);
        if let Some(lane) = open.iter().filter(|own| own.0 == index).find_map(|own| own.1.upgrade())
        {
            return Ok(Self(lane));
        }
        let devices = all()?;
        let device = devices.get(index).ok_or_else(|| Error::Unavailable {
            device: format!("opencl:{index}"),
            reason: format!("the last OpenCL device is opencl:{}", devices.len() - 1),
        })?;
        let queue = Queue::new(&Context::new(std::slice::from_ref(device))?, device)?;
        let handle = Self::open(queue, Some(index), true)?;
        open.push((index, Arc::downgrade(&handle.0)));
        Ok(handle)
    }

    /// A handle that works on the caller's queue, in order with the caller's own commands.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for an out-of-order queue: give it an in-order one on the same
    /// context, and order the two by events. The same for a device that cannot run the kernels.
    pub fn from_queue(queue: &Queue) -> Result<Self> {
        if queue.properties()?.contains(QueueProperties::OUT_OF_ORDER) {
            return Err(Error::Unsupported(
                "the queue is out of order; use an in-order queue on the same context, and order \
                 the two by events"
                    .into(),
            ));
        }
        let device = queue.device()?;
        requirements::check(&device)?;
        Self::open(queue.clone(), all()?.iter().position(|own| *own == device), false)
    }

    fn open(queue: Queue, index: Option<usize>, owns_queue: bool) -> Result<Self> {
        let device = queue.device()?;
        let (limits, info) = (limits::reported(&device)?, describe(&device, index)?);
        queue.mark_used();
        let compiler = Arc::new(Compiler::new(queue.context()?, device)?);
        Ok(Self(Arc::new(Lane { queue, compiler, limits, info, owns_queue })))
    }

    /// A new queue on the same device, whose plans keep within lower limits.
    pub fn restricted(&self, restrictions: Restrictions) -> Result<Self> {
        let queue = Queue::new(self.context(), self.device())?;
        Ok(self.derived(Some(queue), restrictions.apply(&self.0.limits)))
    }

    /// A handle with other limits, on a queue of its own or on this one.
    pub(crate) fn derived(&self, queue: Option<Queue>, limits: Limits) -> Self {
        let mut info = self.0.info.clone();
        info.supports_f64 = limits.has_f64;
        let owns_queue = queue.is_some();
        let queue = queue.unwrap_or_else(|| self.queue().clone());
        let compiler = Arc::clone(&self.0.compiler);
        Self(Arc::new(Lane { queue, compiler, limits, info, owns_queue }))
    }

    /// The queue that all its work goes to.
    pub fn queue(&self) -> &Queue {
        &self.0.queue
    }

    /// The context that holds its memory.
    pub fn context(&self) -> &Context {
        &self.0.compiler.context
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.0.compiler.device
    }
}

impl fmt::Debug for OpenCl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenCl").field("id", &self.0.info.id).field("queue", self.queue()).finish()
    }
}

/// The usable devices of every platform: at least one. A broken driver does not hide the others.
fn all() -> Result<Vec<Device>> {
    let (mut devices, mut failure) = (Vec::new(), None);
    for platform in Platform::all()? {
        let own = platform.devices(DeviceType::ALL);
        for device in own.unwrap_or_else(|error| {
            failure = Some(error.to_string());
            Vec::new()
        }) {
            match requirements::check(&device) {
                Ok(()) => devices.push(device),
                Err(error) => failure = Some(error.to_string()),
            }
        }
    }
    if devices.is_empty() {
        let reason = failure.unwrap_or_else(|| {
            "no OpenCL driver reports a device; install your device's, or Debian's pocl-opencl-icd \
             for the CPU"
                .into()
        });
        return Err(Error::Unavailable { device: "opencl".into(), reason });
    }
    Ok(devices)
}

/// A sub-device has no index.
fn describe(device: &Device, index: Option<usize>) -> Result<DeviceInfo> {
    let kind = match device.device_type()? {
        sort if sort.contains(DeviceType::GPU) => DeviceKind::Gpu,
        sort if sort.contains(DeviceType::CPU) => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    };
    let id = index.map_or_else(|| "opencl".into(), |index| format!("opencl:{index}"));
    let mut info = DeviceInfo::new(id, device.name()?.trim(), kind, device.global_memory_size()?);
    info.supports_f64 = limits::has_f64(device);
    // A kernel adds a signed offset to the start of a buffer, in the width of the device's addresses.
    let reach = if device.address_bits()? < 64 { i32::MAX as u64 } else { u64::MAX };
    info.max_allocation_bytes = device.max_allocation_size()?.min(reach);
    Ok(info)
}
