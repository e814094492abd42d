//! [`Device`]: any compiled-in backend, chosen at run time.

pub(crate) mod erased;
mod registry;

use std::fmt;
use std::str::FromStr;

use crossfft_core::{DeviceInfo, DeviceKind, Error, FftBackend, Result};
use crossfft_cpu::Cpu;
use erased::AnyBackend;
use registry::BACKENDS;

/// The environment variable that overrides [`Device::best`].
const OVERRIDE: &str = "CROSSFFT_DEVICE";

/// The names of the devices of the backends that are [listed](Device::list).
const NAMES: &str = if cfg!(feature = "wgpu") {
    "cpu, cuda:N, opencl:N or wgpu:N"
} else {
    "cpu, cuda:N or opencl:N"
};

/// A CPU, CUDA, OpenCL or wgpu device with one in-order queue.
///
/// A clone, or the same name opened again, is another handle to the same queue. Buffers and plans
/// work together if they are on one queue.
#[derive(Clone, Debug)]
pub struct Device(AnyBackend);

/// A backend that a [`Device`] can hold, and that converts into one with `From`. The trait is
/// sealed.
pub trait Backend: erased::Variant {}

/// What one backend offers on this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// `cuda`, `opencl`, `wgpu` or `cpu`.
    pub backend: &'static str,
    /// Its devices, of which there is at least one, or the reason why there are none.
    pub devices: Result<Vec<DeviceInfo>>,
}

impl Device {
    /// The device that `CROSSFFT_DEVICE` names, if that is set. Otherwise the first that opens of
    /// the CUDA GPUs, the OpenCL GPUs, wgpu's GPUs and the CPU. It is never a software adapter, and
    /// it may lack `f64`. In a browser it is the CPU: see [`best_async`](Self::best_async).
    ///
    /// # Errors
    /// Only if `CROSSFFT_DEVICE` is set, and then those of [`open`](Self::open).
    pub fn best() -> Result<Self> {
        Self::first(is_gpu)
    }

    /// As [`best`](Self::best), but it passes over the GPUs that have no `f64`, such as Apple's. A
    /// device that `CROSSFFT_DEVICE` names is taken as it is.
    pub fn best_with_f64() -> Result<Self> {
        Self::first(|info| is_gpu(info) && info.supports_f64)
    }

    fn first(is_wanted: fn(&DeviceInfo) -> bool) -> Result<Self> {
        if let Some(name) = overriding_name() {
            return Self::open(&name).map_err(blaming_override);
        }
        let present = BACKENDS.iter().flat_map(|backend| (backend.devices)().unwrap_or_default());
        let mut wanted = present.filter(is_wanted);
        Ok(wanted.find_map(|info| Self::open(&info.id).ok()).unwrap_or_else(Self::cpu))
    }

    /// [`best`](Self::best) as a future, which in a browser finds the GPU too.
    pub async fn best_async() -> Result<Self> {
        if let Some(name) = overriding_name() {
            return Self::open_async(&name).await.map_err(blaming_override);
        }
        for backend in &BACKENDS {
            for info in backend.devices_async().await.unwrap_or_default().into_iter().filter(is_gpu)
            {
                if let Ok(device) = Self::open_async(&info.id).await {
                    return Ok(device);
                }
            }
        }
        Ok(Self::cpu())
    }

    /// The CPU, with a thread for each core. For another count, convert
    /// [`Cpu::with_threads`].
    pub fn cpu() -> Self {
        Cpu::new().into()
    }

    /// Opens the device with this name, such as `cpu`, `cuda:0`, `opencl:1` or `wgpu:0`. A backend's
    /// name alone means its first device. No other device is ever used in its place.
    ///
    /// # Errors
    /// [`Error::Unavailable`] if there is no such device or its backend was not compiled in, and
    /// [`Error::MissingLibrary`] if its driver is not installed.
    pub fn open(name: &str) -> Result<Self> {
        let (backend, index) = parse(name)?;
        (backend.open)(index)
    }

    /// [`open`](Self::open) as a future, which a browser needs for `wgpu`.
    pub async fn open_async(name: &str) -> Result<Self> {
        let (backend, index) = parse(name)?;
        backend.open_async(index).await
    }

    /// Every backend, in the order that [`best`](Self::best) tries them. CUDA and OpenCL are listed
    /// whether compiled in or not, and wgpu only with its feature.
    pub fn list() -> Vec<Listing> {
        let list = |entry: &registry::Entry| {
            let devices = (entry.devices)().and_then(|devices| match devices.is_empty() {
                true => Err(registry::unavailable(entry.name, "no device was found")),
                false => Ok(devices),
            });
            Listing { backend: entry.name, devices }
        };
        // A program that does not ask for wgpu sees the list that the first release gave it.
        let is_listed = |entry: &&registry::Entry| cfg!(feature = "wgpu") || entry.name != "wgpu";
        BACKENDS.iter().filter(is_listed).map(list).collect()
    }

    /// Describes the device.
    pub fn info(&self) -> &DeviceInfo {
        FftBackend::info(self)
    }

    /// Waits for all the work queued on the device, and reports whether any of it failed.
    pub fn synchronize(&self) -> Result<()> {
        FftBackend::synchronize(self)
    }

    /// [`synchronize`](Self::synchronize) as a future, which a browser needs.
    pub async fn synchronize_async(&self) -> Result<()> {
        FftBackend::synchronize_async(self).await
    }

    /// The backend's own handle, if the device is one of `B`'s.
    ///
    /// ```
    /// use crossfft::{Device, cpu::Cpu};
    ///
    /// let device = Device::from(Cpu::with_threads(1)?);
    /// assert_eq!(device.backend::<Cpu>().map(Cpu::threads), Some(1));
    /// # Ok::<(), crossfft::Error>(())
    /// ```
    pub fn backend<B: Backend>(&self) -> Option<&B> {
        B::of(self)
    }
}

fn is_gpu(info: &DeviceInfo) -> bool {
    info.kind == DeviceKind::Gpu
}

fn overriding_name() -> Option<String> {
    let name = std::env::var_os(OVERRIDE).filter(|name| !name.is_empty())?;
    Some(name.to_string_lossy().into_owned())
}

/// Says where the name of a device that is not there came from.
fn blaming_override(error: Error) -> Error {
    match error {
        Error::Unavailable { device, reason } => {
            Error::Unavailable { device: format!("{device} (from {OVERRIDE})"), reason }
        }
        other => other,
    }
}

/// The backend and the index in a device's name.
fn parse(name: &str) -> Result<(&'static registry::Entry, usize)> {
    let (backend, index) = name.split_once(':').unwrap_or((name, "0"));
    let index = index.parse().ok().filter(|_| !index.starts_with('+'));
    BACKENDS.iter().find(|entry| entry.name == backend).zip(index).ok_or_else(|| {
        Error::Unavailable {
            device: format!("`{name:.80}`"),
            reason: format!("a device's name is {NAMES}"),
        }
    })
}

/// The name that opens the device.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.info().id)
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::open(name)
    }
}
