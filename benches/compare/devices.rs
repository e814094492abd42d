//! The devices that the benchmark runs on.

use crossfft::Device;

use crate::Result;
use crate::rows::Row;

/// Opens a device by its name, or by `wgpu:N@KIB` with less memory to a group than it has.
pub fn open(name: &str) -> Result<Device> {
    match name.split_once('@') {
        #[cfg(feature = "wgpu")]
        Some((name, kib)) if name.starts_with("wgpu") => {
            let kib: u16 = kib.parse().map_err(|_| format!("`{kib}` is not a number of KiB"))?;
            with_group_memory(&Device::open(name)?, u32::from(kib) << 10)
        }
        _ => Ok(Device::open(name)?),
    }
}

/// The same adapter again, opened as a caller of its own would.
#[cfg(feature = "wgpu")]
fn with_group_memory(like: &Device, bytes: u32) -> Result<Device> {
    use crossfft::wgpu::interop::wgpu_31::{self, wgpu};
    use pollster::block_on;

    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor);
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY)).into_iter();
    let is_same = |adapter: &wgpu::Adapter| like.info().name.starts_with(&adapter.get_info().name);
    let adapter = adapters.find(is_same).ok_or("the adapter was not found again")?;
    let double_precision = wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features() & double_precision,
        required_limits: wgpu::Limits {
            max_compute_workgroup_storage_size: bytes,
            ..adapter.limits()
        },
        ..Default::default()
    }))?;
    Ok(wgpu_31::device(&device, &queue)?.into())
}

/// Whether one transform of a row is within the device's limit. It says so if not.
pub fn takes(device: &Device, row: &Row) -> bool {
    let ((inputs, outputs), limit) = (row.numbers(), device.info().max_transform_bytes);
    let bytes = (inputs.max(outputs) / row.batch.max(1) * row.precision.bytes()) as u64;
    if bytes > limit {
        eprintln!("{row} is left out: one transform has {bytes} bytes, and {device} takes {limit}");
    }
    bytes <= limit
}
