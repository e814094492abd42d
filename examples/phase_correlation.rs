//! Finds how far one picture is moved from another, to a small part of a pixel.
//!
//! The peak of their phase correlation gives the nearest pixel. A zoom FFT of the same spectrum then
//! gives the correlation on a fine grid round that pixel, which zero padding would give only with
//! 10,000 times the points.

use std::error::Error;

use crossfft::{Buffer, ChirpZ, Complex32, Device, Fft, Ops, Window};

const HEIGHT: usize = 120;
const WIDTH: usize = 150;
const MOVED: [f64; 2] = [7.37, -18.64];
/// The fine grid has this many steps to a pixel, for a pixel on each side.
const STEPS: usize = 100;
const GRID: usize = 2 * STEPS + 1;
/// How far off the result may be, in pixels.
const TOLERANCE: f64 = 0.05;

/// A view of an endless field of stars, one to a cell of 4×4 pixels.
fn picture([top, left]: [f64; 2]) -> impl Iterator<Item = f32> {
    (0..HEIGHT * WIDTH).map(move |index| {
        let (y, x) = ((index / WIDTH) as f64 + top, (index % WIDTH) as f64 + left);
        let star = |near: i64| {
            let (row, column) =
                ((y / 4.0).floor() as i64 + near / 3 - 1, (x / 4.0).floor() as i64 + near % 3 - 1);
            let mut random = fastrand::Rng::with_seed((row * 1000 + column) as u64);
            let (dy, dx) =
                (4.0 * (row as f64 + random.f64()) - y, 4.0 * (column as f64 + random.f64()) - x);
            random.f64() * (-(dy * dy + dx * dx) / 2.0).exp()
        };
        (0..9).map(star).sum::<f64>() as f32
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let mut ops = Ops::new(&device);
    // The transform joins opposite edges, and a taper hides the seam.
    let (down, across) =
        (Window::Hann.periodic::<f32>(HEIGHT)?, Window::Hann.periodic::<f32>(WIDTH)?);
    let taper: Vec<_> = down.iter().flat_map(|y| across.iter().map(move |x| y * x)).collect();
    let mut pictures: Vec<f32> = picture([0.0; 2]).chain(picture(MOVED)).collect();
    ops.multiply(&mut pictures, &taper)?;

    let mut both = Fft::real([2, HEIGHT, WIDTH]).axes([1, 2]).plan(&device)?;
    let mut spectra = Buffer::zeros(&device, both.spectrum_len())?;
    both.forward_into(&pictures, &mut spectra)?;
    let (mut phases, second) = spectra.split_at_mut(both.spectrum_len() / 2)?;
    ops.multiply_conjugate(&mut phases, &second)?;
    ops.sign(&mut phases)?;

    let mut correlation = Buffer::<f32>::zeros(&device, HEIGHT * WIDTH)?;
    Fft::real([HEIGHT, WIDTH]).plan(&device)?.inverse_into(&phases, &mut correlation)?;
    let peak = ops.argmax(&correlation, |height| height)?;
    let signed = |place: usize, len: usize| ((place + len / 2) % len) as f64 - (len / 2) as f64;
    let nearest = [signed(peak / WIDTH, HEIGHT), signed(peak % WIDTH, WIDTH)];

    // The inverse transform at a shift of `s` is the forward one at `-s / len` cycles per sample. With
    // its rows in the order of their frequencies, half of the spectrum has the same peak as all of it.
    let shape = [HEIGHT, WIDTH / 2 + 1];
    let mut centred = Buffer::<Complex32>::zeros(&device, phases.len())?;
    ops.fftshift_into(&phases, &mut centred, shape, [0])?;
    let round = |shift: f64, len: usize| (1.0 - shift) / len as f64..=(-1.0 - shift) / len as f64;
    let zoom = ChirpZ::new(shape).zoom(0, GRID, round(nearest[0], HEIGHT));
    let mut zoom = zoom.zoom(1, GRID, round(nearest[1], WIDTH)).plan(&device)?;
    let mut fine = Buffer::zeros(&device, zoom.spectrum_len())?;
    zoom.forward_into(&centred, &mut fine)?;
    let peak = ops.argmax(&fine, |height| height.norm_sqr())?;
    let steps = [peak / GRID, peak % GRID];
    let found = [0, 1].map(|axis| nearest[axis] - 1.0 + steps[axis] as f64 / STEPS as f64);

    println!("{device}: the second picture is moved by {found:.2?}, nearest to {nearest:?}");
    let is_right = found.iter().zip(MOVED).all(|(found, moved)| (found - moved).abs() <= TOLERANCE);
    if is_right { Ok(()) } else { Err(format!("it should be {MOVED:?}").into()) }
}
