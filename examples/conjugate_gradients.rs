//! Solves `-∇²u + V·u = f` on a torus by conjugate gradients, with the Laplacian taken by
//! transforms. The dot products stay on the device as arrays of one element, so the loop never waits.
//!
//! `cargo run --release --example conjugate_gradients`

use std::f32::consts::TAU;

use crossfft::expr::{Expr, shaped};
use crossfft::{Buffer, Complex32, Device, Fft, Ops, RealPlan, Result};

const N: usize = 64;
const SHAPE: [usize; 2] = [N, N];
const ITERATIONS: usize = 12;
/// The mean of `V`, which the preconditioner takes in its place.
const MEAN_POTENTIAL: f32 = 3.0;

/// The coordinates of the element being computed, from 0 to 2π.
fn point(at: Expr<f32>) -> [Expr<f32>; 2] {
    [0, 1].map(|axis| at.index(axis) * (TAU / N as f32))
}

fn potential([y, x]: [Expr<f32>; 2]) -> Expr<f32> {
    MEAN_POTENTIAL + 2.0 * x.cos() * y.sin()
}

/// The solution, `exp(sin x)·cos 2y`.
fn exact([y, x]: [Expr<f32>; 2]) -> Expr<f32> {
    x.sin().exp() * (2.0 * y).cos()
}

/// The right-hand side that has this solution.
fn source([y, x]: [Expr<f32>; 2]) -> Expr<f32> {
    (4.0 + x.sin() - x.cos() * x.cos() + potential([y, x])) * exact([y, x])
}

/// Multiplies a field's spectrum by a function of the squared wavenumber, with no table.
struct Filter {
    plan: RealPlan<f32>,
    spectrum: Buffer<Complex32>,
}

impl Filter {
    fn apply(
        &mut self,
        ops: &mut Ops,
        (from, to): (&Buffer<f32>, &mut Buffer<f32>),
        gain: impl FnOnce(Expr<f32>) -> Expr<f32>,
    ) -> Result<()> {
        self.plan.forward_into(from, &mut self.spectrum)?;
        ops.map(shaped(&mut self.spectrum, [N, N / 2 + 1]), |bin| {
            bin * gain(bin.frequency(0).norm_sqr() + bin.index(1).norm_sqr())
        })?;
        self.plan.inverse_into(&self.spectrum, to)
    }
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let mut ops = Ops::new(&device);
    let plan = Fft::real(SHAPE).plan(&device)?;
    let mut filter = Filter { spectrum: Buffer::zeros(&device, plan.spectrum_len())?, plan };
    let field = || Buffer::<f32>::zeros(&device, N * N);
    let scalar = || Buffer::<f32>::zeros(&device, 1);
    let (mut u, mut r, mut z, mut p, mut q) = (field()?, field()?, field()?, field()?, field()?);
    let (mut rz, mut last_rz, mut pq) = (scalar()?, scalar()?, scalar()?);
    // Zero where the divisor is: on the first round, and once nothing is left to solve.
    let ratio = |a: Expr<f32>, b: Expr<f32>| b.gt(0.0).select(a / b, 0.0);

    ops.map(shaped(&mut r, SHAPE), |at| source(point(at)))?;
    for _ in 0..ITERATIONS {
        filter.apply(&mut ops, (&r, &mut z), |k2| 1.0 / (k2 + MEAN_POTENTIAL))?;
        std::mem::swap(&mut rz, &mut last_rz);
        ops.dot_into(&r, &z, &mut rz)?;
        ops.zip(&mut p, (&z, &rz, &last_rz), |p, (z, rz, last)| z + ratio(rz, last) * p)?;

        filter.apply(&mut ops, (&p, &mut q), |k2| k2)?;
        ops.zip(shaped(&mut q, SHAPE), shaped(&p, SHAPE), |q, p| q + potential(point(p)) * p)?;
        ops.dot_into(&p, &q, &mut pq)?;
        ops.zip(&mut u, (&p, &rz, &pq), |u, (p, rz, pq)| u + ratio(rz, pq) * p)?;
        ops.zip(&mut r, (&q, &rz, &pq), |r, (q, rz, pq)| r - ratio(rz, pq) * q)?;
    }

    let error = ops.max(shaped(&u, SHAPE), |u| (u - exact(point(u))).abs())?;
    println!("{device}: after {ITERATIONS} iterations the largest error is {error:.1e}");
    assert!(error < 1e-4);
    Ok(())
}
