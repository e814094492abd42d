//! The devices that the benchmark runs on.

use crossfft::Device;

use crate::Result;
use crate::rows::Row;

/// Opens a device by its name, or by `wgpu:N@KIB` with less memory to a group than it has.
pub fn open(name: &str) -> Result<Device> {
    #[cfg(feature = "wgpu")]
    if let Some((index, kib)) = name.strip_prefix("wgpu:").and_then(|rest| rest.split_once('@')) {
        let numbers = index.parse().ok().zip(kib.parse::<u16>().ok());
        let (index, kib) = numbers.ok_or_else(|| format!("`{name}` is not like wgpu:0@32"))?;
        return Ok(crossfft::wgpu::Wgpu::with_group_memory(index, u32::from(kib) << 10)?.into());
    }
    Ok(Device::open(name)?)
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
