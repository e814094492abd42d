//! What wgpu would panic on is an error here.

use crossfft_core::{Buffer, Complex32, Error, Fft, FftBackend, Ops};
use crossfft_wgpu::Wgpu;
use crossfft_wgpu::interop::wgpu_31::{self, wgpu};
use pollster::block_on;
use wgpu::BufferUsages;

use crate::rig::{Rig, open, refused};
use crate::{Checked, Test};

pub const TESTS: &[Test] = &[
    ("errors/buffers-that-wgpu-refuses", invalid_buffers),
    ("errors/a-lost-device", lost_device),
    ("errors/no-memory", no_memory),
    ("errors/no-f64", no_f64),
    ("errors/devices-that-cannot-be-had", no_device),
];

fn invalid_buffers() -> Checked {
    let rig = Rig::with_defaults();
    let mut plan = Fft::complex([16]).plan::<f32, _>(&rig.backend)?;
    let vertices = rig.buffer(128, BufferUsages::VERTEX);
    refused(wgpu_31::view::<f32>(&rig.backend, &vertices), &["VERTEX", "STORAGE"]);

    let destroyed = rig.buffer(128, BufferUsages::STORAGE);
    destroyed.destroy();
    let foreign = Rig::with_small_bindings().buffer(128, BufferUsages::STORAGE);
    for (buffer, cause) in [(destroyed, "destroyed"), (foreign, "Device")] {
        let mut view = wgpu_31::view_mut::<Complex32>(&rig.backend, &buffer)?;
        let error = refused(plan.forward(&mut view), &["validation error", cause]);
        assert!(matches!(error, Error::Driver { .. }));
        refused(view.to_vec(), &["validation error"]);
    }
    let mut ones = [Complex32::ONE; 16];
    plan.forward(&mut ones)?;
    assert_eq!(ones[0].re, 16.0);
    Ok(())
}

fn lost_device() -> Checked {
    let rig = Rig::new(wgpu::Limits::defaults());
    let mut plan = Fft::complex([16]).plan::<f32, _>(&rig.backend)?;
    let mut data = Buffer::from_slice(&rig.backend, &[Complex32::ONE; 16])?;
    plan.forward(&mut data)?;
    rig.device.destroy();
    refused(plan.forward(&mut data), &["lost"]);
    refused(data.to_vec(), &["lost"]);
    refused(block_on(data.to_vec_async()), &["lost"]);
    refused(data.write(&[Complex32::I; 16]), &["lost"]);
    refused(rig.backend.synchronize(), &["lost"]);
    refused(block_on(rig.backend.synchronize_async()), &["lost"]);
    refused(Buffer::<f32, _>::zeros(&rig.backend, 1), &["lost"]);
    refused(Fft::complex([24]).plan::<f32, _>(&rig.backend), &["lost"]);
    Ok(())
}

fn no_memory() -> Checked {
    let device = &Rig::with_defaults().backend;
    let bytes = (256 << 20) + 16;
    let error = refused(device.allocate(bytes), &[&bytes.to_string()]);
    assert!(matches!(error, Error::OutOfMemory { .. }));
    Ok(device.allocate(1 << 20).map(drop)?)
}

fn no_f64() -> Checked {
    let device = &Rig::with_defaults().backend;
    assert!(!device.info().supports_f64);
    refused(Fft::complex([16]).plan::<f64, _>(device), &["no f64"]);
    refused(Ops::new(device).map(&mut [1.0f64], |x| x * x), &["no f64"]);
    Ok(())
}

fn no_device() -> Checked {
    refused(Wgpu::new(999), &["wgpu:999", "the last adapter"]);
    let (device, queue) = open(wgpu::Limits::downlevel_webgl2_defaults());
    refused(wgpu_31::device(&device, &queue), &["compute shaders"]);
    refused(wgpu_31::device(&Rig::with_defaults().device, &queue), &["another device"]);
    Ok(())
}
