//! Sharpens a blurred field of stars by Richardson and Lucy's iteration. Nothing is read back from
//! the device until the end.
//!
//! `cargo run --release --example deconvolution`

use crossfft::expr::shaped;
use crossfft::{Buffer, Convolution, ConvolutionMode, Device, Ops, Result};

const SHAPE: [usize; 2] = [96, 128];
const RADIUS: usize = 6;
const SIDE: usize = 2 * RADIUS + 1;
const SKY: f32 = 0.01;
/// The row, the column and the brightness of each. The first two are too close to tell apart.
const STARS: [(usize, usize, f32); 4] =
    [(30, 40, 90.0), (30, 44, 70.0), (60, 100, 150.0), (75, 20, 40.0)];
const ITERATIONS: usize = 300;

fn main() -> Result<()> {
    let device = Device::best()?;
    let mut ops = Ops::new(&device);

    // A Gaussian of unit sum. It is symmetric, so the blur is its own adjoint.
    let mut spread = Buffer::<f32>::zeros(&device, SIDE * SIDE)?;
    ops.map(shaped(&mut spread, [SIDE, SIDE]), |at| {
        let [y, x] = [0, 1].map(|axis| at.index(axis) - RADIUS as f32);
        (-(x * x + y * y) / 8.0).exp()
    })?;
    let total = ops.sum(&spread, |weight| weight)?;
    ops.map(&mut spread, |weight| weight / total)?;
    let mut blur =
        Convolution::new(SHAPE, [SIDE, SIDE]).mode(ConvolutionMode::Same).plan(&device)?;
    blur.set_filter(&spread)?;

    let mut sky = vec![SKY; SHAPE[0] * SHAPE[1]];
    STARS.iter().for_each(|&(y, x, brightness)| sky[y * SHAPE[1] + x] = brightness);
    let truth = Buffer::from_slice(&device, &sky)?;
    let mut observed = truth.try_clone()?;
    blur.apply_into(&truth, &mut observed)?;

    let mut estimate = observed.try_clone()?;
    let (mut ratio, mut correction) = (truth.try_clone()?, truth.try_clone()?);
    for _ in 0..ITERATIONS {
        blur.apply_into(&estimate, &mut ratio)?;
        ops.zip(&mut ratio, &observed, |blurred, seen| seen / (blurred + 1e-12))?;
        blur.apply_into(&ratio, &mut correction)?;
        ops.zip(&mut estimate, &correction, |estimate, factor| (estimate * factor).max(0.0))?;
    }

    let before = ops.norm((&observed, &truth), |(seen, truth)| seen - truth)?;
    let after = ops.norm((&estimate, &truth), |(estimate, truth)| estimate - truth)?;
    let peak = ops.argmax(&estimate, |pixel| pixel)?;
    let peak = (peak / SHAPE[1], peak % SHAPE[1]);
    println!("{device}: the error fell from {before:.1} to {after:.1}; the peak is at {peak:?}");
    assert!(after < before / 2.0);
    assert_eq!(peak, (STARS[2].0, STARS[2].1));
    Ok(())
}
