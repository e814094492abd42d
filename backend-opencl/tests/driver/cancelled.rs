//! Commands that a failed event cancels.

use std::thread;
use std::time::Duration;

use crossfft_core::{Complex32, Engine, Fft, FftBackend, Result};
use crossfft_opencl::OpenCl;
use crossfft_opencl::objects::*;

use crate::refused;

crate::tests![
    a_new_buffer_is_zero_whatever_is_cancelled,
    a_cancelled_read_fails,
    nothing_is_queued_behind_a_failed_event,
    a_cancelled_transform_is_reported,
];

const RW: MemoryFlags = MemoryFlags::READ_WRITE;
const FAILURE: i32 = -5;

/// A handle with a context of its own, which a driver may give up on after a failure.
fn apart(cl: &OpenCl) -> Result<OpenCl> {
    let context = Context::new(std::slice::from_ref(cl.device()))?;
    OpenCl::from_queue(&Queue::new(&context, cl.device())?)
}

fn a_new_buffer_is_zero_whatever_is_cancelled(cl: &OpenCl) -> Result<()> {
    let cl = apart(cl)?;
    drop(crossfft_core::Buffer::from_slice(&cl, &[7.0f32; 4096])?);
    let gate = UserEvent::new(cl.context())?;
    cl.queue().barrier(&[gate.event()])?;
    let fresh = crossfft_core::Buffer::<f32, _>::zeros(&cl, 4096)?;
    gate.fail(FAILURE)?;
    refused(cl.synchronize(), "cancelled");
    assert_eq!(fresh.to_vec()?, [0.0; 4096]);
    Ok(())
}

fn a_cancelled_read_fails(cl: &OpenCl) -> Result<()> {
    for behind_a_barrier in [false, true] {
        let cl = apart(cl)?;
        let (queue, gate) = (cl.queue(), UserEvent::new(cl.context())?);
        let (data, mut wait) = (Buffer::from_slice(cl.context(), RW, &[3; 4])?, vec![gate.event()]);
        if behind_a_barrier {
            queue.barrier(&std::mem::take(&mut wait))?;
        }
        let failing = thread::spawn(|| {
            thread::sleep(Duration::from_millis(50));
            gate.fail(FAILURE)
        });
        assert!(data.read(queue, 0, &mut [0; 4], &wait).is_err());
        failing.join().unwrap()?;
        assert_eq!(*data.map(queue, ..)?, [3; 4]);
    }
    Ok(())
}

fn nothing_is_queued_behind_a_failed_event(cl: &OpenCl) -> Result<()> {
    let cl = apart(cl)?;
    let (queue, gate) = (cl.queue(), UserEvent::new(cl.context())?);
    let (data, failed) = (Buffer::from_slice(cl.context(), RW, &[3; 4])?, [gate.event()]);
    gate.fail(FAILURE)?;
    refused(data.read(queue, 0, &mut [0; 4], &failed), "CL_OUT_OF_RESOURCES");
    refused(data.write(queue, 0, &[4; 4], &failed), "CL_OUT_OF_RESOURCES");
    refused(data.fill(queue, .., 5, &failed), "CL_OUT_OF_RESOURCES");
    refused(cl.after(&failed, || Ok(())), "CL_OUT_OF_RESOURCES");
    assert_eq!(*data.map(queue, ..)?, [3; 4]);
    Ok(())
}

fn a_cancelled_transform_is_reported(cl: &OpenCl) -> Result<()> {
    crate::other_drivers::engines().try_for_each(|engine| cancel_a_transform(apart(cl)?, engine))
}

fn cancel_a_transform(cl: OpenCl, engine: Engine) -> Result<()> {
    let mut plan = Fft::complex([4]).engine(engine).plan(&cl)?;
    let signal = crossfft_core::Buffer::from_slice(&cl, &[Complex32::ONE; 4])?;
    let mut spectrum = crossfft_core::Buffer::zeros(&cl, 4)?;
    let gate = UserEvent::new(cl.context())?;
    cl.after(&[gate.event()], || plan.forward_into(&signal, &mut spectrum))?;
    gate.fail(FAILURE)?;
    refused(spectrum.to_vec(), "cancelled");
    plan.forward_into(&signal, &mut spectrum)?;
    assert_eq!(spectrum.to_vec()?, [4.0, 0.0, 0.0, 0.0].map(Complex32::from));
    Ok(())
}
