//! Many threads, many plans, and a device with no memory left.
//!
//! The trait cannot tell how much of a GPU's memory is free, so the cases that need to know take it
//! all. They are in the slow tier, and run alone.

use std::sync::{Mutex, PoisonError};

use crossfft_core::{Buffer, Call, Complex32, ComplexPlan, DeviceKind, FftBackend, Precision};

use super::lifetimes::{joined, need_threads, resident_bytes};
use super::{Cases, widen};
use crate::Tier;
use crate::checks::{Checked, Stop, close, ensure};
use crate::oracle::fourier_bound;
use crate::random::Random;
use crate::target::Target;

/// Short, smooth, prime and long: between them they have tables and a workspace on any backend.
const LENGTHS: [usize; 4] = [16, 360, 257, 32768];
const MIB: usize = 1 << 20;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    cases.check("stress/sixteen-threads-in-random-order", Tier::Standard, threads);
    // A vendor's library takes milliseconds over each plan.
    let tier = if cases.computes_on_host() { cases.sweep_tier() } else { Tier::Slow };
    cases.check("stress/ten-thousand-plans", tier, many_plans).run_alone();
    cases.check("stress/memory-runs-out-while-planning", Tier::Slow, starved).run_alone();
}

fn planned<B: FftBackend>(
    target: &Target<B>,
    len: usize,
) -> crossfft_core::Result<ComplexPlan<f32, B>> {
    target.complex(&[len]).prepare([Call::FORWARD_INTO]).plan(&target.backend)
}

/// Transforms an impulse on the device.
fn works<B: FftBackend>(plan: &mut ComplexPlan<f32, B>, height: f32) -> Checked {
    let len = plan.signal_len();
    let (mut signal, mut spectrum) =
        (Buffer::zeros(plan.device(), len)?, Buffer::zeros(plan.device(), len)?);
    signal.slice_mut(..1)?.write(&[Complex32::from(height)])?;
    plan.forward_into(&signal, &mut spectrum)?;
    let (flat, bound) =
        (vec![f64::from(height).into(); len], fourier_bound(Precision::Single, &[len]));
    close("the transform of an impulse", &widen(&spectrum.to_vec()?), &flat, bound)
}

/// The threads pass plans to each other through a pool, so each is made, run, cloned and dropped on
/// whichever thread picks it up.
fn threads<B: FftBackend>(target: &Target<B>) -> Checked {
    need_threads()?;
    let pool = Mutex::new(Vec::new());
    let lock = || pool.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |seed: u8| {
        let (mut random, mut worst) = (Random::new(seed.into()), 0.0f64);
        for _ in 0..24 {
            let taken = if random.one_in(3) { None } else { lock().pop() };
            let mut plan = taken.map_or_else(|| planned(target, random.pick(&LENGTHS)), Ok)?;
            if !random.one_in(4) {
                worst = worst.max(works(&mut plan, seed.into())?);
            }
            let clone = random.one_in(4).then(|| plan.try_clone()).transpose()?;
            let kept = random.one_in(2).then_some(plan);
            lock().extend(clone.into_iter().chain(kept));
        }
        Ok::<_, Stop>(worst)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (1..=16).map(|seed| scope.spawn(move || work(seed))).collect();
        threads
            .into_iter()
            .try_fold(0.0, |worst: f64, thread| Ok(worst.max(joined(thread.join())??)))
    })
}

fn many_plans<B: FftBackend>(target: &Target<B>) -> Checked {
    const MOST: u64 = 16 << 20;
    let churn = |count: usize| {
        (0..count).try_for_each(|index| {
            let mut plan = planned(target, LENGTHS[if index % 49 == 0 { 3 } else { index % 3 }])?;
            if index % 7 == 0 { works(&mut plan, 1.0).map(drop) } else { Ok(()) }
        })
    };
    let ballast = match ballast(&target.backend) {
        Err(Stop::Skipped(_)) => None,
        taken => Some(taken?),
    };
    let free = || match ballast {
        Some(_) => fill(&target.backend).map(|chunks| total_bytes(&chunks)),
        None => Ok(0),
    };
    churn(500)?;
    let (device, host) = (free()?, resident_bytes()?);
    churn(10_000)?;
    let host = resident_bytes()?.saturating_sub(host);
    let device = device.saturating_sub(free()?);
    ensure!(host <= MOST, "the process grew by {} MiB", host >> 20);
    ensure!(device <= MOST, "the device lost {} MiB", device >> 20);
    Ok(0.0)
}

/// Plans with more and more room, so that memory runs out at one step of planning after another.
///
/// A workspace is allocated by the first run, so only the tables can run out here, and only if the
/// backend makes its driver allocate them at once.
fn starved<B: FftBackend>(target: &Target<B>) -> Checked {
    // A prime, whose tables take about 100 MiB: more than a driver's pool of memory has to spare.
    const LEN: usize = 4_000_037;
    let (_ballast, mut refusals) = (ballast(&target.backend)?, 0);
    for room in [0, 32, 96, 224] {
        let spare = Buffer::<f32, B>::zeros(&target.backend, room * MIB / 4)?;
        let chunks = fill(&target.backend)?;
        drop(spare);
        target.backend.synchronize()?;
        let plan = planned(target, LEN);
        drop(chunks);
        target.backend.synchronize()?;
        refusals += usize::from(plan.is_err());
        // A plan that was made with little room must be as good as the next.
        let mut plan = plan.or_else(|_| planned(target, LEN))?;
        works(&mut plan, 1.0)
            .map_err(|stop| stop.during(&format!("a plan after {room} MiB of room")))?;
    }
    if refusals == 0 {
        Err(Stop::Skipped("planning never ran out of memory".into()))
    } else {
        Ok(0.0)
    }
}

fn total_bytes<B: FftBackend>(chunks: &[Buffer<f32, B>]) -> u64 {
    chunks.iter().map(|chunk| 4 * chunk.len() as u64).sum()
}

/// Buffers that leave a GiB or two free. Filling a whole GPU takes seconds, and the rest does not.
fn ballast<B: FftBackend>(device: &B) -> Result<Vec<Buffer<f32, B>>, Stop> {
    let mut chunks = fill(device)?;
    let kept = total_bytes(&chunks).saturating_sub(1024 * MIB as u64);
    while total_bytes(&chunks) > kept {
        chunks.pop();
    }
    device.synchronize()?;
    Ok(chunks)
}

/// Buffers that take all of a GPU's free memory, to the nearest MiB.
fn fill<B: FftBackend>(device: &B) -> Result<Vec<Buffer<f32, B>>, Stop> {
    let info = device.info();
    if info.kind != DeviceKind::Gpu {
        return Err(Stop::Skipped("the device's memory is the host's".into()));
    }
    let (mut chunks, mut bytes, mut total) = (Vec::new(), 1024 * MIB, 0);
    while bytes >= MIB {
        match Buffer::zeros(device, bytes / 4)
            .and_then(|chunk| device.synchronize().map(|()| chunk))
        {
            Ok(chunk) => {
                chunks.push(chunk);
                total += bytes as u64;
            }
            Err(_) => bytes /= 2,
        }
        if total > info.memory_bytes {
            return Err(Stop::Skipped(
                "the device pages its memory out instead of running out".into(),
            ));
        }
    }
    Ok(chunks)
}
