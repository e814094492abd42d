//! In the place of `vulkan.rs`, where wgpu has another API.

use crate::limits::Hardware;

impl Hardware {
    pub fn of_adapter(_: &wgpu::Adapter) -> Self {
        Self::default()
    }

    pub fn of_device(_: &wgpu::Device) -> Self {
        Self::default()
    }
}

pub(crate) fn open_for_compute(
    _: &wgpu::Adapter,
    _: &wgpu::DeviceDescriptor<'_>,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}
