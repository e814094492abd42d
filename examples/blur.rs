//! Blurs a colour image with a Gaussian, and checks some pixels against the direct sum.
//!
//! `cargo run --release --example blur`

use crossfft::{Convolution, ConvolutionMode, Device};

const HEIGHT: usize = 480;
const WIDTH: usize = 640;
const RADIUS: usize = 15;
const SIDE: usize = 2 * RADIUS + 1;

fn main() -> crossfft::Result<()> {
    // Three planes, each a chequerboard of its own size.
    let shade =
        |plane: usize, y: usize, x: usize| (((x >> (4 + plane)) ^ (y >> (4 + plane))) & 1) as f32;
    let pixels = 0..3 * HEIGHT * WIDTH;
    let image: Vec<_> =
        pixels.map(|at| shade(at / (HEIGHT * WIDTH), at / WIDTH % HEIGHT, at % WIDTH)).collect();

    let bell = |offset: usize| (-(offset.abs_diff(RADIUS).pow(2) as f32) / 50.0).exp();
    let area = (0..SIDE).map(bell).sum::<f32>().powi(2);
    let kernel: Vec<_> =
        (0..SIDE * SIDE).map(|at| bell(at / SIDE) * bell(at % SIDE) / area).collect();

    // The kernel has two dimensions, so it is used along the image's last two, for every plane.
    let device = Device::best()?;
    let mut plan = Convolution::new([3, HEIGHT, WIDTH], [SIDE, SIDE])
        .mode(ConvolutionMode::Same)
        .plan(&device)?;
    plan.set_filter(&kernel)?;
    let mut blurred = vec![0.0; plan.output_len()];
    plan.apply_into(&image, &mut blurred)?;

    let mut worst = 0.0f64;
    for at in (0..image.len()).step_by(997) {
        let (plane, y, x) = (at / (HEIGHT * WIDTH), at / WIDTH % HEIGHT, at % WIDTH);
        let term = |(tap, &weight): (usize, &f32)| {
            let y = (y + RADIUS).checked_sub(tap / SIDE).filter(|&y| y < HEIGHT)?;
            let x = (x + RADIUS).checked_sub(tap % SIDE).filter(|&x| x < WIDTH)?;
            Some(f64::from(weight * shade(plane, y, x)))
        };
        let direct: f64 = kernel.iter().enumerate().filter_map(term).sum();
        let error = (direct - f64::from(blurred[at])).abs();
        assert!(error < 1e-5, "pixel {at} is {}, not {direct}", blurred[at]);
        worst = worst.max(error);
    }
    println!(
        "{device}: blurred with transforms of {:?}; the largest error is {worst:.1e}",
        plan.lengths()
    );
    Ok(())
}
