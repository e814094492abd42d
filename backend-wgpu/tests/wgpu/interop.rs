//! The caller's own device, buffers and encoder, and the forms that do not block.

use crossfft_core::{Buffer, Complex32, Fft, FftBackend, Ops};
use crossfft_wgpu::Wgpu;
use crossfft_wgpu::interop::wgpu_31::{self, wgpu};
use pollster::block_on;
use wgpu::BufferUsages;

use crate::rig::{Rig, refused};
use crate::{Checked, Test};

pub const TESTS: &[Test] = &[
    ("interop/calls-are-in-order-with-the-callers", in_order),
    ("interop/a-transform-inside-a-frame", inside_a_frame),
    ("interop/recording-takes-one-thread", one_thread),
    ("interop/async-forms", async_forms),
];

const BYTES: u64 = 16 * 8;

fn in_order() -> Checked {
    let rig = Rig::with_defaults();
    let buffer = rig.buffer(BYTES, BufferUsages::STORAGE | BufferUsages::COPY_DST);
    let (mut data, mut plan) = (
        wgpu_31::view_mut::<Complex32>(&rig.backend, &buffer)?,
        Fft::complex([16]).plan(&rig.backend)?,
    );
    rig.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&Complex32::I));
    plan.forward(&mut data)?;
    rig.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&Complex32::ONE));
    assert_eq!(data.slice(..3)?.to_vec()?, [Complex32::ONE, Complex32::I, Complex32::I]);
    Ok(())
}

/// Two frames are recorded before either is submitted, each between the caller's own copies.
fn inside_a_frame() -> Checked {
    let rig = Rig::with_defaults();
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let [signal, work, result] = [(); 3].map(|()| rig.buffer(2 * BYTES, usage));
    rig.queue.write_buffer(&signal, 0, bytemuck::bytes_of(&Complex32::ONE));
    let (mut plan, mut ops) = (Fft::complex([16]).plan(&rig.backend)?, Ops::new(&rig.backend));
    let mut data = wgpu_31::view_mut::<Complex32>(&rig.backend, &work)?;
    let mut frames = Vec::new();
    for (frame, gain) in [(0, 2.0), (1, 3.0)] {
        let mut encoder = rig.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&signal, 0, &work, 0, BYTES);
        wgpu_31::record(&rig.backend, &mut encoder, || {
            plan.forward(&mut data.slice_mut(..16)?)?;
            data.slice_mut(15..16)?.write(&[Complex32::I])?;
            refused(data.to_vec(), &["recorded"]);
            refused(rig.backend.synchronize(), &["recorded"]);
            ops.map(&mut data, |z| z * gain)
        })?;
        encoder.copy_buffer_to_buffer(&work, 0, &result, frame * BYTES, BYTES);
        frames.push(encoder.finish());
    }
    assert_eq!(data.to_vec()?, [Complex32::ZERO; 32], "something ran before its submission");
    rig.queue.submit(frames);
    let spectra = wgpu_31::view::<Complex32>(&rig.backend, &result)?.to_vec()?;
    for (spectrum, gain) in spectra.chunks(16).zip([2.0, 3.0]) {
        assert_eq!((&spectrum[..15], spectrum[15]), (&[gain.into(); 15][..], gain * Complex32::I));
    }
    Ok(())
}

fn one_thread() -> Checked {
    let rig = Rig::with_defaults();
    let mut encoder = rig.device.create_command_encoder(&Default::default());
    let elsewhere = || {
        let mut ones = [Complex32::ONE; 16];
        Fft::complex([16]).plan(&rig.backend)?.forward(&mut ones).map(|()| ones[0])
    };
    let sum = wgpu_31::record(&rig.backend, &mut encoder, || {
        std::thread::scope(|scope| scope.spawn(elsewhere).join().unwrap())
    })?;
    assert_eq!(sum.re, 16.0);
    Ok(())
}

fn async_forms() -> Checked {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let spectrum = block_on(sendable(async {
        let device = Wgpu::new_async(0).await?;
        assert!(device.same_queue(&Wgpu::new(0)?));
        assert_eq!(Wgpu::devices_async().await?[0], *device.info());
        let mut data = Buffer::from_slice(&device, &[Complex32::ONE; 16])?;
        Fft::complex([16]).plan(&device)?.forward(&mut data)?;
        device.synchronize_async().await?;
        refused(data.read_async(&mut []).await, &["0 elements", "16"]);
        data.slice(..2)?.to_vec_async().await
    }))?;
    assert_eq!(spectrum, [16.0.into(), Complex32::ZERO]);
    Ok(())
}
