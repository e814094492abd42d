//! Starts the driver, and asks it about its version and its devices.

use std::ffi::CStr;

use crossfft_core::{DeviceInfo, DeviceKind, Error, Result};
use cudarc::driver::CudaContext;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};

use crate::call::call;
use crate::libraries;

/// Makes a context this thread's. Unlike cudarc's method, it does not fail with an error that was
/// left behind by one of the caller's own objects.
#[inline]
pub(crate) fn bind(context: &CudaContext) -> Result<()> {
    let mut current = std::ptr::null_mut();
    // SAFETY: the pointer is to a local.
    unsafe { call!(cuCtxGetCurrent(&mut current)) }?;
    if current != context.cu_ctx() {
        // SAFETY: the context is alive.
        unsafe { call!(cuCtxSetCurrent(context.cu_ctx())) }?;
    }
    Ok(())
}

/// Starts the driver and counts its devices. An error is that of the device `name`.
pub(crate) fn count_devices(name: &str) -> Result<usize> {
    libraries::DRIVER.load()?;
    let mut count = 0;
    // SAFETY: the library is there, and the pointer is to a local.
    unsafe { call!(cuInit(0)).and_then(|()| call!(cuDeviceGetCount(&mut count))) }
        .map_err(|error| Error::Unavailable { device: name.into(), reason: error.to_string() })?;
    major_version(name).map(|_| count as usize)
}

/// The major and minor version of the newest CUDA that the driver runs.
pub(crate) fn version() -> Result<(u32, u32)> {
    let mut version = 0;
    // SAFETY: the library is there, and the pointer is to a local.
    unsafe { call!(cuDriverGetVersion(&mut version)) }?;
    Ok((version as u32 / 1000, version as u32 % 1000 / 10))
}

/// Its major version. A driver before 12 would allocate, but load none of our kernels.
pub(crate) fn major_version(name: &str) -> Result<u32> {
    let (major, minor) = version()?;
    if major < 12 {
        let reason = format!("its driver is for CUDA {major}.{minor}, and 12.0 or later is needed");
        return Err(Error::Unavailable { device: name.into(), reason });
    }
    Ok(major)
}

/// Describes a device of the started driver, which needs no context.
pub(crate) fn describe(ordinal: usize) -> Result<DeviceInfo> {
    let (mut device, mut bytes, mut name) = (0, 0, [0u8; 256]);
    // SAFETY: the pointers are to locals, and the name's length leaves its last zero in place.
    unsafe {
        call!(cuDeviceGet(&mut device, ordinal as i32))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        call!(cuDeviceTotalMem_v2(&mut bytes, device))?;
    }
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
    Ok(DeviceInfo::new(format!("cuda:{ordinal}"), name, DeviceKind::Gpu, bytes as u64))
}

/// One attribute of a device of the started driver.
pub(crate) fn attribute(device: sys::CUdevice, attribute: Attribute) -> Result<usize> {
    let mut value = 0;
    // SAFETY: the pointer is to a local.
    unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }?;
    Ok(value as usize)
}

/// The compute capability of a device of the started driver, such as 90.
pub(crate) fn architecture(device: sys::CUdevice) -> Result<u32> {
    let major = attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok((major * 10 + minor) as u32)
}

/// What the other libraries have to suit.
pub(crate) struct Machine {
    /// The newest CUDA that the driver runs, such as 13.
    pub driver_major: u32,
    /// The compute capability of each device.
    pub architectures: Vec<u32>,
}

impl Machine {
    pub fn survey() -> Result<Self> {
        let architecture_of = |ordinal: usize| {
            let mut device = 0;
            // SAFETY: the driver has started, and the pointer is to a local.
            unsafe { call!(cuDeviceGet(&mut device, ordinal as i32)) }?;
            architecture(device)
        };
        let architectures =
            (0..count_devices("cuda")?).map(architecture_of).collect::<Result<_>>()?;
        Ok(Self { driver_major: major_version("cuda")?, architectures })
    }
}
