//! A device of the caller's own, and the backend on it.

use std::sync::OnceLock;

use crossfft_wgpu::Wgpu;
use crossfft_wgpu::interop::wgpu_31::{self, wgpu};
use pollster::block_on;

pub struct Rig {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub backend: Wgpu,
}

/// The bytes of a binding on [`Rig::with_small_bindings`].
pub const SMALL_BINDING: usize = 64 << 10;

pub fn adapter() -> &'static wgpu::Adapter {
    static ADAPTER: OnceLock<wgpu::Adapter> = OnceLock::new();
    ADAPTER.get_or_init(|| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        block_on(wgpu::Instance::new(descriptor).request_adapter(&options)).unwrap()
    })
}

/// A device with no optional feature. It panics on any error that the backend does not catch.
pub fn open(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    block_on(adapter().request_device(&descriptor)).unwrap()
}

impl Rig {
    pub fn new(limits: wgpu::Limits) -> Self {
        let (device, queue) = open(limits);
        Self { backend: wgpu_31::device(&device, &queue).unwrap(), device, queue }
    }

    pub fn with_defaults() -> &'static Self {
        static RIG: OnceLock<Rig> = OnceLock::new();
        RIG.get_or_init(|| Self::new(wgpu::Limits::defaults()))
    }

    /// Bindings and grids so small that a test can outgrow them at little cost.
    pub fn with_small_bindings() -> &'static Self {
        static RIG: OnceLock<Rig> = OnceLock::new();
        RIG.get_or_init(|| {
            Self::new(wgpu::Limits {
                max_storage_buffer_binding_size: SMALL_BINDING as u64,
                max_compute_workgroups_per_dimension: 32,
                ..wgpu::Limits::defaults()
            })
        })
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }
}

/// Checks that a call failed with each of these words in its message.
#[track_caller]
pub fn refused<T>(result: crossfft_core::Result<T>, words: &[&str]) -> crossfft_core::Error {
    let Err(error) = result else { panic!("the call was accepted") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{words:?}: {error}");
    error
}
