//! Threads, queues, the order of drops, and memory over many plans.
//!
//! Nearly all of it is one small transform, so that it is one kernel to compile.

use std::ops::Range;
use std::sync::Barrier;

use crossfft_core::{Buffer, Call, Complex32, FftBackend, Precision, platform};

use super::Cases;
use super::known_answers::widen;
use crate::Tier;
use crate::checks::{Checked, Stop, close, ensure};
use crate::oracle::fourier_bound;
use crate::random::Random;
use crate::target::Target;

pub(super) const LEN: usize = 16;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let mut add = |name: &str, check: fn(&Target<B>) -> Checked| {
        cases.check(format!("lifetime/{name}"), Tier::Smoke, check);
    };
    add("buffers-start-zeroed-and-copy", buffers);
    add("work-on-one-queue-is-ordered", ordered);
    add("threads-plan-one-problem-at-once", plan_at_once);
    add("a-clone-outlives-its-plan", cloned);
    add("drops-in-any-order-with-work-queued", drop_orders);
    let tier = cases.sweep_tier();
    cases.check("lifetime/memory-over-3000-lengths", tier, bounded_memory).run_alone();
}

pub(super) fn impulse(height: f32) -> [Complex32; LEN] {
    std::array::from_fn(|index| if index == 0 { height.into() } else { Complex32::ZERO })
}

pub(super) fn is_flat(spectrum: &[Complex32], height: f64) -> Checked {
    let bound = fourier_bound(Precision::Single, &[LEN]);
    close("the transform of an impulse", &widen(spectrum), &[height.into(); LEN], bound)
}

fn buffers<B: FftBackend>(target: &Target<B>) -> Checked {
    // The later rounds are likely to get the memory that the earlier ones dirtied.
    for _ in 0..3 {
        let mut buffer = Buffer::<f32, B>::zeros(&target.backend, 1001)?;
        ensure!(buffer.to_vec()? == [0.0; 1001], "a new buffer is not zero");
        let mut expected = [0.0; 1001];
        expected.iter_mut().zip(0u16..).skip(3).for_each(|(x, index)| *x = index.into());
        buffer.slice_mut(3..)?.write(&expected[3..])?;
        let copy = buffer.try_clone()?;
        buffer.write(&[f32::NAN; 1001])?;
        ensure!(copy.to_vec()? == expected, "a copy differs from what was written");
        ensure!(copy.slice(997..)?.to_vec()? == expected[997..], "a range was read wrongly");
    }
    Ok(0.0)
}

/// Writes, transforms and copies follow each other with no wait until the end.
fn ordered<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut plan = target.complex(&[LEN]).plan::<f32, B>(&target.backend)?;
    let mut signal = Buffer::zeros(&target.backend, LEN)?;
    let mut spectrum = Buffer::zeros(&target.backend, LEN)?;
    let mut copies = Vec::new();
    for height in 1..=50u8 {
        signal.write(&impulse(height.into()))?;
        plan.forward_into(&signal, &mut spectrum)?;
        copies.push((height, spectrum.try_clone()?));
    }
    copies.iter().try_fold(0.0, |_, (height, copy)| is_flat(&copy.to_vec()?, (*height).into()))
}

fn plan_at_once<B: FftBackend>(target: &Target<B>) -> Checked {
    need_threads()?;
    let start = Barrier::new(8);
    // No other case has this length, so that the threads find no kernel ready.
    let work = |height: u8| {
        start.wait();
        let mut plan = target.complex(&[18]).plan::<f32, B>(&target.backend)?;
        let mut data = [Complex32::ZERO; 18];
        data[0].re = height.into();
        plan.forward(&mut data)?;
        let bound = fourier_bound(Precision::Single, &[18]);
        close("a thread's result", &widen(&data), &[f64::from(height).into(); 18], bound)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (1..=8).map(|height| scope.spawn(move || work(height))).collect();
        threads.into_iter().try_fold(0.0, |_, thread| joined(thread.join())?)
    })
}

/// Skips a case where no thread can be started.
pub(super) fn need_threads() -> Result<(), Stop> {
    match platform::HAS_THREADS {
        true => Ok(()),
        false => Err(Stop::Skipped("the platform has no threads".into())),
    }
}

/// The result of `work`, which runs on a thread of its own if the platform has any.
fn elsewhere<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Stop> {
    if platform::HAS_THREADS { joined(std::thread::spawn(work).join()) } else { Ok(work()) }
}

pub(super) fn joined<T>(result: std::thread::Result<T>) -> Result<T, Stop> {
    result.map_err(|_| Stop::Failed("a thread panicked".into()))
}

fn cloned<B: FftBackend>(target: &Target<B>) -> Checked {
    let fft = target.complex(&[LEN]).prepare([Call::FORWARD_INTO]);
    let mut clone = fft.plan::<f32, B>(&target.backend)?.try_clone()?;
    let work = move || {
        let mut spectrum = [Complex32::ZERO; LEN];
        clone.forward_into(&impulse(3.0), &mut spectrum)?;
        is_flat(&spectrum, 3.0)
    };
    elsewhere(work)?
}

fn drop_orders<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut random = Random::new(15);
    for round in 0..8 {
        let device = target.backend.fork()?;
        let mut plan = target.complex(&[LEN]).plan::<f32, B>(&device)?;
        let signal = Buffer::from_slice(&device, &impulse(2.0))?;
        let mut spectrum = Buffer::zeros(&device, LEN)?;
        (0..20).try_for_each(|_| plan.forward_into(&signal, &mut spectrum))?;
        let mut owners: Vec<Box<dyn Send>> =
            vec![Box::new(device), Box::new(plan), Box::new(signal)];
        let mut kept = Some(spectrum);
        owners.extend(kept.take_if(|_| round % 2 == 0).map(|buffer| Box::new(buffer) as _));
        random.shuffle(&mut owners);
        for owner in owners {
            elsewhere(move || drop(owner))?;
        }
        if let Some(spectrum) = kept {
            is_flat(&spectrum.to_vec()?, 2.0)?;
        }
    }
    Ok(0.0)
}

fn bounded_memory<B: FftBackend>(target: &Target<B>) -> Checked {
    // One table of roots kept for each of the last 2500 lengths would be 200 MiB.
    const MOST: u64 = 64 << 20;
    need_threads()?;
    // On a GPU each length is a kernel to compile, so every core plans.
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(16));
    let plan_all = |lengths: Range<usize>| {
        let work = |first: usize| {
            lengths.clone().skip(first).step_by(cores).try_for_each(|len| {
                let fft = target.complex(&[len]).prepare([Call::FORWARD_INTO]);
                fft.plan::<f32, B>(&target.backend).map(drop)
            })
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..cores).map(|first| scope.spawn(move || work(first))).collect();
            threads.into_iter().try_for_each(|thread| Ok::<_, Stop>(joined(thread.join())??))
        })
    };
    plan_all(9000..9500)?;
    let settled = resident_bytes()?;
    plan_all(9500..12_000)?;
    let growth = resident_bytes()?.saturating_sub(settled);
    ensure!(growth <= MOST, "the process grew by {} MiB over 2500 plans", growth >> 20);
    Ok(0.0)
}

pub(super) fn resident_bytes() -> Result<u64, Stop> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
    kib.map(|kib| kib << 10)
        .ok_or_else(|| Stop::Skipped("the system does not report memory".into()))
}
