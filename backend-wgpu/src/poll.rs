//! Outside a browser, callbacks run only while someone polls the device.

use std::thread;
use std::time::{Duration, Instant};

use crossfft_core::Error;
use wgpu::wgt::PollType;

use crate::gpu::{Gpu, Waiting};
use crate::signal::Signal;

/// A thread that sleeps in the driver can wake half a millisecond late. So one that blocks on a
/// discrete GPU spins for this long first, as CUDA's would throughout.
const SPIN: Duration = Duration::from_millis(20);

/// Sees to it that the signal is set: by now, or from a thread of its own.
pub(crate) fn drive(gpu: &Gpu, signal: &Signal, waiting: Waiting) {
    let on_thread = || {
        let (device, signal) = (gpu.device.clone(), signal.clone());
        thread::Builder::new().spawn(move || poll_until(&device, &signal, Duration::ZERO)).is_ok()
    };
    if waiting == Waiting::Blocking || !on_thread() {
        poll_until(&gpu.device, signal, if gpu.is_discrete { SPIN } else { Duration::ZERO });
    }
}

fn poll_until(device: &wgpu::Device, signal: &Signal, spin: Duration) {
    let start = Instant::now();
    loop {
        let how =
            if start.elapsed() < spin { PollType::Poll } else { PollType::wait_indefinitely() };
        if let Err(status) = poll(device, how) {
            signal.set(Err(Error::Driver { call: "Device::poll", status }));
        }
        // Even after a wait, another thread's poll may have taken the callback and not yet run it.
        if signal.is_set() {
            return;
        }
        thread::yield_now();
    }
}

/// wgpu's own `poll` panics if the driver loses the device, and that of the layer below does not.
fn poll(device: &wgpu::Device, how: PollType<u64>) -> Result<(), String> {
    let core = device.as_core().ok_or("a backend that is not one of wgpu's own")?;
    core.poll(how).map_err(|error| error.to_string())?;
    core.check_is_valid().map_err(|error| error.to_string())
}
