//! The devices, queues, buffers and command encoders of wgpu 31. The caller keeps each of them.

use crossfft_core::{Error, Result, Storage, View, ViewMut};
pub use wgpu;

use crate::gpu::{Gpu, Owner};
use crate::{Wgpu, WgpuMemory};

/// A handle that works on the caller's device, within the limits and features that it was opened
/// with. Each call on it is submitted before it returns, and so is in order with the caller's own
/// submissions. The device's handlers of errors and of loss are left as they are.
///
/// It has `f64` if the device has the features `SHADER_F64` and `SHADER_INT64`.
///
/// Make one and clone it: two handles from this function do not take each other's views.
///
/// # Errors
/// [`Error::Unsupported`] if the device has no compute shaders, and [`Error::Invalid`] if the queue
/// is not the device's.
pub fn device(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Wgpu> {
    if device.queue() != *queue {
        return Err(Error::Invalid("the queue belongs to another device".into()));
    }
    let gpu = Gpu::new(device.clone(), queue.clone(), "wgpu".into(), Owner::Caller);
    Wgpu::on(gpu, true)
}

/// The caller's buffer as an input: as many elements as its whole words hold.
///
/// # Errors
/// [`Error::Invalid`] unless it has the usage `STORAGE`, which is all that it needs.
pub fn view<'a, E: Storage>(device: &Wgpu, buffer: &'a wgpu::Buffer) -> Result<View<'a, E, Wgpu>> {
    let (memory, len) = lend::<E>(buffer)?;
    // SAFETY: the view holds the buffer, which covers the elements. wgpu refuses one of another
    // device, and a write through another handle changes only memory that no reference covers.
    Ok(unsafe { View::from_memory(device.clone(), memory, 0, len) })
}

/// The caller's buffer as an output. If the elements that a call writes are also part of another of
/// its operands, the values in both are unspecified.
///
/// # Errors
/// As for [`view`].
pub fn view_mut<'a, E: Storage>(
    device: &Wgpu,
    buffer: &'a wgpu::Buffer,
) -> Result<ViewMut<'a, E, Wgpu>> {
    let (memory, len) = lend::<E>(buffer)?;
    // SAFETY: as in `view`.
    Ok(unsafe { ViewMut::from_memory(device.clone(), memory, 0, len) })
}

/// Records what `work` queues on `device` from this thread into an encoder of that device, as one
/// compute pass, and submits none of it. It runs when the caller submits the encoder.
///
/// `work` can run plans and expressions, and write and copy buffers. It cannot read or wait. A
/// plan's first call of each sort may record the setting up of its tables, so submit the encoder
/// before the plan is used again elsewhere.
///
/// # Errors
/// Those of `work`, whose calls before the one that failed are still recorded.
pub fn record<T>(
    device: &Wgpu,
    encoder: &mut wgpu::CommandEncoder,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (outcome, dispatches) = device.0.queue.capture(work);
    let encoded = device.gpu().encode(encoder, &dispatches);
    outcome.and_then(|value| encoded.map(|()| value))
}

fn lend<E: Storage>(buffer: &wgpu::Buffer) -> Result<(WgpuMemory, usize)> {
    let usage = buffer.usage();
    if !usage.contains(wgpu::BufferUsages::STORAGE) {
        return Err(Error::Invalid(format!("the buffer has {usage:?}, but needs STORAGE")));
    }
    let memory = WgpuMemory::new(buffer.clone());
    let bytes = memory.size.min(isize::MAX as u64) as usize;
    Ok((memory, bytes / size_of::<E>()))
}
