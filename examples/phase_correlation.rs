//! Finds how far one picture is moved from another, from the peak of their phase correlation.

use std::error::Error;

use crossfft::{Buffer, Device, Fft, Ops};

const HEIGHT: usize = 120;
const WIDTH: usize = 150;
const MOVED: (isize, isize) = (7, -19);

/// A window on an endless noisy landscape.
fn picture((top, left): (isize, isize)) -> impl Iterator<Item = f32> {
    (0..HEIGHT * WIDTH).map(move |index| {
        let (y, x) = ((index / WIDTH) as isize + top, (index % WIDTH) as isize + left);
        fastrand::Rng::with_seed((y * 1000 + x) as u64).f32()
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let pictures: Vec<f32> = picture((0, 0)).chain(picture(MOVED)).collect();

    let mut both = Fft::real([2, HEIGHT, WIDTH]).axes([1, 2]).plan(&device)?;
    let mut spectra = Buffer::zeros(&device, both.spectrum_len())?;
    both.forward_into(&pictures, &mut spectra)?;

    let (mut first, second) = spectra.split_at_mut(both.spectrum_len() / 2)?;
    let mut ops = Ops::new(&device);
    ops.multiply_conjugate(&mut first, &second)?;
    ops.sign(&mut first)?;

    let mut correlation = vec![0.0; HEIGHT * WIDTH];
    Fft::real([HEIGHT, WIDTH]).plan(&device)?.inverse_destructive(&mut first, &mut correlation)?;
    crossfft::fftshift(&mut correlation, [HEIGHT, WIDTH], [0, 1])?;

    let highest = correlation.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    let (peak, height) = highest.ok_or("the pictures are empty")?;
    let from_centre = |position: usize, len: usize| position as isize - (len / 2) as isize;
    let found = (from_centre(peak / WIDTH, HEIGHT), from_centre(peak % WIDTH, WIDTH));
    println!("{device}: the second picture is moved by {found:?}, with a peak of {height:.2}");
    if found == MOVED { Ok(()) } else { Err(format!("it should be {MOVED:?}").into()) }
}
