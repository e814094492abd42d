//! Solves Poisson's equation `-∇²u = f` on a grid in two ways, and checks each by applying the
//! five-point Laplacian to its answer.
//!
//! `cargo run --release --example poisson`

use std::f64::consts::PI;

use crossfft::{Complex64, Convolution, ConvolutionMode, Device, Fft, Result, TrigType};

/// Even, for the periodic grid, and one less than a smooth number, for the walled one.
const N: usize = 224;

/// The eigenvalue of the second difference, negated, for a wave of this angle per point.
fn eigenvalue(angle: f64) -> f64 {
    4.0 * (angle / 2.0).sin().powi(2)
}

/// On a torus the solver is a circular convolution, whose filter is known by its spectrum.
fn periodic(device: &Device, f: &[f64]) -> Result<Vec<f64>> {
    let mut plan = Convolution::new([N, N], [N, N]).mode(ConvolutionMode::Circular).plan(device)?;
    let bins = plan.spectrum_shape()[1];
    let along = |k: usize| eigenvalue(2.0 * PI * k as f64 / N as f64);
    // The mean of `u` is free, and is set to zero.
    let green = |at| if at == 0 { 0.0 } else { (along(at / bins) + along(at % bins)).recip() };
    plan.set_spectrum(&(0..N * bins).map(green).map(Complex64::from).collect::<Vec<_>>())?;
    let mut u = f.to_vec();
    plan.apply(&mut u)?;
    Ok(u)
}

/// Between walls where `u` is zero, the waves of the type I sine transform are the eigenvectors.
fn walled(device: &Device, f: &[f64]) -> Result<Vec<f64>> {
    let mut plan = Fft::dst([N, N], TrigType::I).plan(device)?;
    let along = |k: usize| eigenvalue(PI * (k + 1) as f64 / (N + 1) as f64);
    let mut u = vec![0.0; N * N];
    plan.forward_into(f, &mut u)?;
    u.iter_mut().enumerate().for_each(|(at, term)| *term /= along(at / N) + along(at % N));
    plan.inverse(&mut u)?;
    Ok(u)
}

/// The L2 norm of `-∇²u - f`.
fn residual(u: &[f64], f: &[f64], wraps: bool) -> f64 {
    // The indices are one period up, so that a neighbour is never negative.
    let at = |y: usize, x: usize| {
        if wraps || (y / N, x / N) == (1, 1) { u[y % N * N + x % N] } else { 0.0 }
    };
    let square = |(index, f): (usize, &f64)| {
        let (y, x) = (index / N + N, index % N + N);
        (4.0 * at(y, x) - at(y - 1, x) - at(y + 1, x) - at(y, x - 1) - at(y, x + 1) - f).powi(2)
    };
    f.iter().enumerate().map(square).sum::<f64>().sqrt()
}

fn main() -> Result<()> {
    let mut charges = vec![0.0; N * N];
    (charges[60 * N + 70], charges[150 * N + 160]) = (1.0, -1.0);

    let device = Device::best()?;
    for (name, u, wraps) in [
        ("periodic", periodic(&device, &charges)?, true),
        ("walled", walled(&device, &charges)?, false),
    ] {
        let residual = residual(&u, &charges, wraps);
        println!("{device}: the {name} solution has a residual of {residual:.1e}");
        assert!(residual < 1e-11);
    }
    Ok(())
}
