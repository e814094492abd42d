//! Times expressions beside their peers, in turn, with every output checked.
//!
//! `cargo bench --bench expressions -- [DEVICE] [--tune] [--explain]`
//!
//! On the CPU, with one thread, the peer of each of the examples' expressions is a plain loop. On
//! another device it is a copy that moves as many bytes, or the transform without its expressions.
//! On CUDA, transforms of `f16` are also timed beside cuFFT's. `--tune` plans the transforms with a
//! window with `Effort::Measure`, and `--explain` prints their plans.

#[cfg(feature = "cuda")]
mod half_precision;
mod transforms;

use std::hint::black_box;
use std::time::Instant;

use crossfft::cpu::Cpu;
use crossfft::expr::Expr;
use crossfft::{Buffer, Complex32, Device, Effort, FftBackend, Ops, Result};

const CPU_LEN: usize = 1 << 20;
const GPU_LEN: usize = 1 << 27;
const SAMPLES: usize = 11;
/// The calls in a sample. They are queued together, so that waiting for the device counts little.
const CALLS: usize = 8;

fn main() -> Result<()> {
    let name = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let device = name.as_deref().map_or_else(Device::best, Device::open)?;
    println!("{:34}{:>10}{:>10}{:>8}", device.to_string(), "ours, µs", "peer, µs", "ratio");
    if device.backend::<Cpu>().is_some() {
        return against_loops(&Cpu::with_threads(1)?.into());
    }
    against_copies(&device)?;
    let has = |flag: &str| std::env::args().any(|argument| argument == flag);
    let effort = if has("--tune") { Effort::Measure } else { Effort::Estimate };
    transforms::window_and_log_power(&device, effort, has("--explain"))?;
    transforms::log_mel(&device)?;
    #[cfg(feature = "cuda")]
    if let Some(cuda) = device.backend() {
        half_precision::against_cufft(&device, cuda)?;
    }
    Ok(())
}

/// Prints the median time of each of two calls, and their ratio, which it returns.
fn race(
    device: &Device,
    name: &str,
    mut calls: [&mut dyn FnMut() -> Result<()>; 2],
) -> Result<f64> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..SAMPLES {
        for (call, times) in calls.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..CALLS).try_for_each(|_| call())?;
            device.synchronize()?;
            times.push(start.elapsed().as_secs_f64() * 1e6 / CALLS as f64);
        }
    }
    let [ours, peer] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[SAMPLES / 2]
    });
    println!("{name:34}{ours:10.1}{peer:10.1}{:8.2}", ours / peer);
    Ok(ours / peer)
}

/// Numbers from 1 to 2.
fn numbers(len: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| 1.0 + random.f32()).collect()
}

fn assert_near(name: &str, actual: &[f32], expected: &[f32]) {
    let is_near = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-3 * b.abs().max(1.0);
    assert!(actual.iter().zip(expected).all(is_near), "{name} is wrong");
}

fn against_loops(device: &Device) -> Result<()> {
    let mut ops = Ops::new(device);
    let x = numbers(CPU_LEN, 1);
    let (dt, ratio) = black_box((0.01f32, ([0.001f32], [4.0f32])));

    // Both sides change their data in place, equally often, so they must end up alike.
    macro_rules! in_place {
        ($name:literal, $start:expr, |$ours:ident| $call:expr, |$peer:ident, $k:pat_param| $value:expr) => {
            let (mut $ours, mut peers) = ($start, $start);
            let mut plain = || {
                for ($k, element) in x.iter().enumerate().zip(&mut peers) {
                    let $peer = *element;
                    *element = $value;
                }
                black_box(&mut peers);
                Ok(())
            };
            race(device, $name, [&mut || $call, &mut plain])?;
            assert_near($name, bytemuck::cast_slice(&$ours), bytemuck::cast_slice(&peers));
        };
    }
    let real = || numbers(CPU_LEN, 2);
    let complex = || bytemuck::cast_slice::<_, Complex32>(&numbers(2 * CPU_LEN, 3)).to_vec();
    in_place!(
        "deconvolution: quotient",
        real(),
        |y| ops.zip(&mut y, &x, |y, x| x / (y + 1e-12)),
        |y, (_, x)| x / (y + 1e-12)
    );
    in_place!(
        "deconvolution: clipped product",
        real(),
        |y| ops.zip(&mut y, &x, |y, x| (y * x).max(0.0)),
        |y, (_, x)| (y * x).max(0.0)
    );
    in_place!(
        "conjugate_gradients: step",
        real(),
        |y| ops.zip(&mut y, (&x, &ratio.0, &ratio.1), |y, (x, a, b)| y + a / b * x),
        |y, (_, x)| y + ratio.0[0] / ratio.1[0] * x
    );
    in_place!(
        "log_mel: logarithm",
        real(),
        |y| ops.zip(&mut y, &x, |y, x| (y + x).max(1e-10).log10()),
        |y, (_, x)| (y + x).max(1e-10).log10()
    );
    in_place!(
        "schroedinger: nonlinear step",
        complex(),
        |z| ops.map(&mut z, |z| z * (z.norm_sqr() * dt).cis()),
        |z, _| z * Complex32::cis(z.norm_sqr() * dt)
    );
    let phase = |k: Expr<f32>| (k * k * (-1e-10 * dt)).cis();
    let frequency = |k: usize| k as f32 - if k < CPU_LEN / 2 { 0.0 } else { CPU_LEN as f32 };
    in_place!(
        "schroedinger: linear step",
        complex(),
        |z| ops.map(&mut z, |z| z * phase(z.frequency(0))),
        |z, (k, _)| z * Complex32::cis(frequency(k).powi(2) * (-1e-10 * dt))
    );

    let (y, mut ours, mut peer) = (real(), 0.0, 0.0);
    let mut plain = || {
        peer = black_box(&x).iter().zip(&y).map(|(x, y)| f64::from(x * y)).sum::<f64>() as f32;
        Ok(())
    };
    let mut dot = || ops.dot(&x, &y).map(|dot| ours = dot);
    race(device, "conjugate_gradients: dot", [&mut dot, &mut plain])?;
    assert_near("the dot product", &[ours], &[peer]);
    Ok(())
}

/// A call that reads and writes `bytes` in all, as the device's own copy.
fn copier(device: &Device, bytes: usize) -> Result<impl FnMut() -> Result<()>> {
    let len = bytes / 2 / size_of::<f32>();
    let (from, to) = (Buffer::<f32>::zeros(device, len)?, Buffer::<f32>::zeros(device, len)?);
    // SAFETY: they are two buffers of this device and this size, which nothing else uses.
    Ok(move || unsafe { device.copy(from.as_raw(), to.as_raw(), bytes / 2) })
}

fn against_copies(device: &Device) -> Result<()> {
    let mut ops = Ops::new(device);
    let (host, bytes) = (numbers(GPU_LEN, 1), GPU_LEN * size_of::<f32>());
    let x = Buffer::from_slice(device, &host)?;
    let (mut y, mut sum) = (x.try_clone()?, Buffer::<f32>::zeros(device, 1)?);
    let tail = |y: &Buffer<f32>| y.slice(GPU_LEN - 2..)?.to_vec();
    let (re, im) = (host[GPU_LEN - 2], host[GPU_LEN - 1]);

    let mut copy = copier(device, 2 * bytes)?;
    race(device, "map: 2x + 1", [&mut || ops.map_into(&x, &mut y, |x| 2.0 * x + 1.0), &mut copy])?;
    assert_near("the real map", &tail(&y)?, &[2.0 * re + 1.0, 2.0 * im + 1.0]);
    let mut turn = || {
        let (z, mut w) = (x.view().cast::<Complex32>()?, y.view_mut().cast::<Complex32>()?);
        ops.map_into(&z, &mut w, |z| z * (z.norm_sqr() * 0.01).cis())
    };
    race(device, "map: z·cis(|z|²·dt)", [&mut turn, &mut copy])?;
    let turned = Complex32::new(re, im) * Complex32::cis((re * re + im * im) * 0.01);
    assert_near("the complex map", &tail(&y)?, &[turned.re, turned.im]);

    let total = |f: fn(f64) -> f64| host.iter().map(|&x| f(x.into())).sum::<f64>() as f32;
    let mut half_copy = copier(device, bytes)?;
    race(device, "sum", [&mut || ops.sum_into(&x, &mut sum, |x| x), &mut half_copy])?;
    assert_near("the sum", &sum.to_vec()?, &[total(|x| x)]);
    ops.copy(&x, &mut y)?;
    race(device, "dot", [&mut || ops.dot_into(&x, &y, &mut sum), &mut copy])?;
    assert_near("the dot product", &sum.to_vec()?, &[total(|x| x * x)]);
    Ok(())
}
