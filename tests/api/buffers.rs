//! Buffers, their views, and carrying views between a backend and a `Device`.

use crossfft::cpu::Cpu;
use crossfft::{Buffer, Complex32, Device, Fft, Result, interop};

use crate::assert_fails;

#[test]
fn views_are_checked_ranges() -> Result<()> {
    let mut buffer = Buffer::from_slice(&Device::cpu(), &[0.0f32, 1.0, 2.0, 3.0, 4.0])?;
    assert_eq!(buffer.slice(1..)?.slice(1..=2)?.to_vec()?, [2.0, 3.0]);
    assert_eq!(buffer.slice(1..3)?.cast::<Complex32>()?.to_vec()?, [Complex32::new(1.0, 2.0)]);
    assert!(buffer.slice(5..)?.is_empty());
    assert_fails(buffer.slice(2..6), "the range 2..6 is not within a buffer of 5 elements");
    assert!(buffer.slice(..=usize::MAX).is_err() && buffer.split_at_mut(6).is_err());
    assert_fails(
        buffer.view().cast::<Complex32>(),
        "5 real numbers do not pair up as complex ones",
    );
    assert_fails(buffer.write(&[0.0]), "the slice has 1 elements, but the buffer has 5");
    Ok(())
}

#[test]
fn views_cross_between_a_backend_and_its_device() -> Result<()> {
    let cpu = Cpu::new();
    let device = Device::from(cpu.clone());
    let own = Buffer::from_slice(&cpu, &[9.0f32, 1.0, 2.0])?;
    let mut own_bins = Buffer::zeros(&cpu, 2)?;
    Fft::real([2]).plan(&device)?.forward_into(
        &interop::to_device(&own.slice(1..)?),
        &mut interop::to_device_mut(&mut own_bins.view_mut()),
    )?;
    assert_eq!(own_bins.to_vec()?, [3.0, -1.0].map(Complex32::from));

    let mut erased = Buffer::<f32>::zeros(&device, 3)?;
    let mut tail = erased.slice_mut(1..)?;
    Fft::real([2]).plan(&cpu)?.inverse_into(&own_bins, &mut interop::to_backend_mut(&mut tail)?)?;
    assert_eq!(interop::to_backend::<Cpu, _>(&erased.view())?.to_vec()?, [0.0, 1.0, 2.0]);
    Ok(())
}

/// A feature that took one of these traits away would break the crates that build without it.
#[test]
fn handles_and_plans_are_send_and_sync_on_every_backend() {
    use crossfft::*;
    fn share<T: Send + Sync + 'static>() {}
    fn on<B: FftBackend>() {
        share::<(B, Buffer<f32, B>, Workspace<B>, PlanCache<B>, Ops<B>)>();
        share::<(ComplexPlan<f32, B>, RealPlan<f64, B>, TrigPlan<f32, B>, classic::R2C<B>)>();
        share::<(ConvolutionPlan<f32, B>, BlockConvolver<f32, B>, StftPlan<f32, B>)>();
        share::<ChirpZPlan<f32, B>>();
    }
    on::<Device>();
    share::<(PinnedBuffer<f32>, Error)>();
}
