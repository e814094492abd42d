//! What Vulkan says of a device and wgpu does not pass on, and its queues for compute alone.

use ash::vk;
use wgpu::hal::api::Vulkan;
use wgpu::hal::vulkan::{CreateDeviceCallback, InstanceShared};

use crate::limits::Hardware;

const WARP: usize = 32;

impl Hardware {
    pub fn of_adapter(adapter: &wgpu::Adapter) -> Self {
        // SAFETY: the handle is only asked about.
        let Some(own) = (unsafe { adapter.as_hal::<Vulkan>() }) else { return Self::default() };
        // SAFETY: both are the adapter's.
        unsafe { Self::query(own.shared_instance(), own.raw_physical_device()) }
    }

    pub fn of_device(device: &wgpu::Device) -> Self {
        // SAFETY: the handle is only asked about.
        let Some(own) = (unsafe { device.as_hal::<Vulkan>() }) else { return Self::default() };
        // SAFETY: both are the device's.
        unsafe { Self::query(own.shared_instance(), own.raw_physical_device()) }
    }

    /// # Safety
    /// The device is one of the instance's.
    unsafe fn query(shared: &InstanceShared, device: vk::PhysicalDevice) -> Self {
        let instance = shared.raw_instance();
        // SAFETY: the caller's promise.
        let (memory, extensions) = unsafe {
            let extensions = instance.enumerate_device_extension_properties(device);
            (instance.get_physical_device_memory_properties(device), extensions.unwrap_or_default())
        };
        let heaps = memory.memory_heaps_as_slice().iter();
        let own_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));

        let wanted = Ok(ash::nv::shader_sm_builtins::NAME);
        let counts_units = shared.instance_api_version() >= vk::API_VERSION_1_1
            && extensions.iter().any(|extension| extension.extension_name_as_c_str() == wanted);
        let nvidia_units = counts_units.then(|| {
            let mut units = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut units);
            // SAFETY: the instance has this function, and the device this extension.
            unsafe { instance.get_physical_device_properties2(device, &mut properties) };
            (units.shader_sm_count.max(1) as usize, units.shader_warps_per_sm as usize * WARP)
        });
        Self { memory_bytes: own_heaps.map(|heap| heap.size).max(), nvidia_units }
    }
}

/// Opens one of NVIDIA's cards on a queue that cannot draw. Its driver then gives the groups twice
/// as much of each compute unit's memory.
pub(crate) fn open_for_compute(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    Hardware::of_adapter(adapter).nvidia_units?;
    // SAFETY: the handle is only asked about, and used to open a device.
    let own = unsafe { adapter.as_hal::<Vulkan>() }?;
    let instance = own.shared_instance().raw_instance();
    // SAFETY: both are the adapter's.
    let families =
        unsafe { instance.get_physical_device_queue_family_properties(own.raw_physical_device()) };
    let family = families.iter().position(|family| {
        family.queue_flags & (vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS)
            == vk::QueueFlags::COMPUTE
    })?;
    let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } =
        descriptor;
    // SAFETY: the features and limits are the adapter's own. Nobody else gets the device, and this
    // crate queues only dispatches and copies between buffers, which such a queue takes.
    unsafe {
        let choose: Box<CreateDeviceCallback<'_>> = Box::new(|arguments| {
            arguments.queue_create_infos[0].queue_family_index = family as u32
        });
        let opened =
            own.open_with_callback(*required_features, required_limits, memory_hints, Some(choose));
        adapter.create_device_from_hal(opened.ok()?, descriptor).ok()
    }
}
