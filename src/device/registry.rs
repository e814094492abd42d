//! How each backend lists and opens its devices, or says that it was not compiled in.

use crossfft_core::{DeviceInfo, Error, Result};

use super::Device;

pub(super) struct Entry {
    pub(super) name: &'static str,
    pub(super) devices: fn() -> Result<Vec<DeviceInfo>>,
    pub(super) open: fn(usize) -> Result<Device>,
}

/// The one backend that a browser has, and so the one with forms that do not block.
#[cfg(feature = "wgpu")]
const ASYNC_BACKEND: &str = "wgpu";

impl Entry {
    pub(super) async fn devices_async(&self) -> Result<Vec<DeviceInfo>> {
        match self.name {
            #[cfg(feature = "wgpu")]
            ASYNC_BACKEND => crossfft_wgpu::Wgpu::devices_async().await,
            _ => (self.devices)(),
        }
    }

    pub(super) async fn open_async(&self, index: usize) -> Result<Device> {
        match self.name {
            #[cfg(feature = "wgpu")]
            ASYNC_BACKEND => crossfft_wgpu::Wgpu::new_async(index).await.map(Device::from),
            _ => (self.open)(index),
        }
    }
}

macro_rules! optional {
    ($feature:literal, $backend:ty) => {
        Entry {
            name: $feature,
            #[cfg(feature = $feature)]
            devices: <$backend>::devices,
            #[cfg(feature = $feature)]
            open: |index| <$backend>::new(index).map(Device::from),
            #[cfg(not(feature = $feature))]
            devices: || Err(unavailable($feature, optional!($feature))),
            #[cfg(not(feature = $feature))]
            open: |index| Err(unavailable(&format!("{}:{index}", $feature), optional!($feature))),
        }
    };
    ($feature:literal) => {
        concat!("crossfft was built without its `", $feature, "` feature")
    };
}

/// In order of preference.
pub(super) const BACKENDS: [Entry; 4] = [
    optional!("cuda", crossfft_cuda::Cuda),
    optional!("opencl", crossfft_opencl::OpenCl),
    optional!("wgpu", crossfft_wgpu::Wgpu),
    Entry {
        name: "cpu",
        devices: || Ok(vec![Device::cpu().info().clone()]),
        open: |index| match index {
            0 => Ok(Device::cpu()),
            _ => Err(unavailable(&format!("cpu:{index}"), "all the cores are one device, cpu")),
        },
    },
];

pub(super) fn unavailable(device: &str, reason: &str) -> Error {
    Error::Unavailable { device: device.into(), reason: reason.into() }
}
