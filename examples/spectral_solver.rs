//! Burgers' equation `u_t + (u²/2)_x = ν·u_xx` on a circle, by a pseudo-spectral method whose data
//! stays on the device for all its steps. The square is taken on a grid 3/2 as fine, so that it
//! does not alias, and the result is checked against an exact solution.

use std::error::Error;
use std::f64::consts::TAU;

use crossfft::{Buffer, Complex64, Device, Fft, Norm, Ops, RealPlan, rfftfreq};

const N: usize = 64;
const FINE: usize = N * 3 / 2;
const VISCOSITY: f64 = 0.2;
const STEPS: u32 = 500;

/// The Cole-Hopf solution `-2ν·φ_x/φ`, where `φ = 2 + exp(-νt)·cos(x)` solves the heat equation.
fn exact(time: f64) -> Vec<f64> {
    let decay = (-VISCOSITY * time).exp();
    let at = |x: f64| 2.0 * VISCOSITY * decay * x.sin() / (2.0 + decay * x.cos());
    (0..N).map(|index| at(TAU * index as f64 / N as f64)).collect()
}

struct Burgers {
    ops: Ops,
    fine: RealPlan<f64>,
    /// The factors `-ik/2` and `-νk²`.
    advection: Buffer<Complex64>,
    diffusion: Buffer<f64>,
    fine_spectrum: Buffer<Complex64>,
    velocity: Buffer<f64>,
    square: Buffer<f64>,
    term: Buffer<Complex64>,
}

impl Burgers {
    fn new(device: &Device) -> crossfft::Result<Self> {
        let wavenumbers = rfftfreq(N, 1.0 / N as f64)?;
        let advection: Vec<_> = wavenumbers.iter().map(|k| Complex64::new(0.0, -k / 2.0)).collect();
        let diffusion: Vec<_> = wavenumbers.iter().map(|k| -VISCOSITY * k * k).collect();
        let fine = Fft::real([FINE]).norm(Norm::Forward).plan(device)?;
        Ok(Self {
            ops: Ops::new(device),
            advection: Buffer::from_slice(device, &advection)?,
            diffusion: Buffer::from_slice(device, &diffusion)?,
            fine_spectrum: Buffer::zeros(device, fine.spectrum_len())?,
            velocity: Buffer::zeros(device, FINE)?,
            square: Buffer::zeros(device, FINE)?,
            term: Buffer::zeros(device, wavenumbers.len())?,
            fine,
        })
    }

    /// Adds `dt` times the rate of change at the spectrum `at` to `state`.
    fn advance(
        &mut self,
        dt: f64,
        at: &Buffer<Complex64>,
        state: &mut Buffer<Complex64>,
    ) -> crossfft::Result<()> {
        let Self { ops, fine, fine_spectrum, velocity, square, term, .. } = self;
        ops.resize_real_spectrum(at, fine_spectrum, [N], [FINE])?;
        fine.inverse_destructive(fine_spectrum, velocity)?;
        ops.multiply_into(velocity, velocity, square)?;
        fine.forward_into(square, fine_spectrum)?;
        ops.resize_real_spectrum(fine_spectrum, term, [FINE], [N])?;
        ops.multiply(term, &self.advection)?;
        ops.axpy(dt, term, state)?;
        ops.multiply_into(at, &self.diffusion, term)?;
        ops.axpy(dt, term, state)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let mut solver = Burgers::new(&device)?;
    let mut plan = Fft::real([N]).norm(Norm::Forward).plan(&device)?;
    let mut state = Buffer::zeros(&device, plan.spectrum_len())?;
    let mut middle = state.try_clone()?;
    plan.forward_into(&exact(0.0), &mut state)?;

    // The midpoint rule, up to time 1.
    let dt = 1.0 / f64::from(STEPS);
    for _ in 0..STEPS {
        solver.ops.copy(&state, &mut middle)?;
        solver.advance(dt / 2.0, &state, &mut middle)?;
        solver.advance(dt, &middle, &mut state)?;
    }

    let mut velocity = vec![0.0; N];
    plan.inverse_into(&state, &mut velocity)?;
    let error = velocity.iter().zip(exact(1.0)).map(|(u, v)| (u - v).powi(2)).sum::<f64>().sqrt();
    println!("{device}: after {STEPS} steps the error is {error:.1e}");
    if error < 1e-6 { Ok(()) } else { Err("the solution is wrong".into()) }
}
