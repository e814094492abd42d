//! The nonlinear Schrödinger equation `i·ψ_t + ψ_xx/2 + |ψ|²·ψ = 0` by the split-step method, checked
//! against a moving soliton. Each step is two transforms and two expressions, all on the device.
//!
//! `cargo run --release --example schroedinger`

use std::f32::consts::TAU;

use crossfft::expr::Expr;
use crossfft::{Buffer, Complex32, Device, Fft, Ops, Result};

const N: usize = 512;
const LENGTH: f32 = 50.0;
const SPEED: f32 = 1.5;
const DURATION: f32 = 4.0;
const STEPS: usize = 400;

/// `sech(x - vt)·exp(i·(vx + (1 - v²)·t/2))`, at the element being computed.
fn soliton(at: Expr<Complex32>, time: f32) -> Expr<Complex32> {
    let x = at.index(0) * (LENGTH / N as f32) - LENGTH / 2.0;
    let growth = (x - SPEED * time).exp();
    2.0 / (growth + 1.0 / growth) * (SPEED * x + (1.0 - SPEED * SPEED) * time / 2.0).cis()
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let mut ops = Ops::new(&device);
    let mut plan = Fft::complex([N]).plan(&device)?;
    let mut psi = Buffer::<Complex32>::zeros(&device, N)?;
    ops.map(&mut psi, |at| soliton(at, 0.0))?;
    let mass = ops.sum(&psi, |z| z.norm_sqr())?;

    // Strang's splitting starts and ends with half a step, which is the same kernel with another `dt`.
    let dt = DURATION / STEPS as f32;
    let focus = |dt: f32| move |z: Expr<Complex32>| z * (z.norm_sqr() * dt).cis();
    for step in 0..STEPS {
        ops.map(&mut psi, focus(if step == 0 { dt / 2.0 } else { dt }))?;
        plan.forward(&mut psi)?;
        ops.map(&mut psi, |bin| {
            let k = bin.frequency(0) * (TAU / LENGTH);
            bin * (k * k * (-dt / 2.0)).cis()
        })?;
        plan.inverse(&mut psi)?;
    }
    ops.map(&mut psi, focus(dt / 2.0))?;

    let drift = ops.sum(&psi, |z| z.norm_sqr())? / mass - 1.0;
    let error = ops.max(&psi, |z| (z - soliton(z, DURATION)).abs())?;
    println!("{device}: the largest error is {error:.1e}, and the mass has drifted by {drift:.1e}");
    assert!(error < 2e-3 && drift.abs() < 1e-3);
    Ok(())
}
