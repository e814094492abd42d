//! Data whose real and imaginary parts are separate arrays, as a radio's I and Q samples are.

use std::error::Error;
use std::f32::consts::TAU;

use crossfft::{Buffer, Complex32, Device, Fft, Ops};

const N: usize = 1024;
const TONE: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let phase = |index| TAU * (TONE * index % N) as f32 / N as f32;
    let i: Vec<f32> = (0..N).map(|index| phase(index).cos()).collect();
    let q: Vec<f32> = (0..N).map(|index| phase(index).sin()).collect();

    // A plan takes a pair wherever it takes a complex array, on either side.
    let mut plan = Fft::complex([N]).plan(&device)?;
    let mut spectrum = vec![Complex32::ZERO; N];
    plan.forward_into(&(&i, &q), &mut spectrum)?;
    let expected = |bin| if bin == TONE { N as f32 } else { 0.0 };
    if !spectrum.iter().enumerate().all(|(bin, z)| (z - expected(bin)).norm() < 1e-2) {
        return Err("the spectrum is not one tone".into());
    }

    // The same on the device, in place.
    let mut halves = (Buffer::from_slice(&device, &i)?, Buffer::from_slice(&device, &q)?);
    plan.forward(&mut halves)?;
    let mut joined = Buffer::<Complex32>::zeros(&device, N)?;
    Ops::new(&device).interleave(&halves.0, &halves.1, &mut joined)?;
    let joined = joined.to_vec()?;
    if !joined.iter().zip(&spectrum).all(|(a, b)| (a - b).norm() < 1e-2) {
        return Err("split and interleaved spectra differ".into());
    }

    // Converting is exact, on the device and on the host.
    let (mut re, mut im) = (vec![0.0; N], vec![0.0; N]);
    crossfft::deinterleave(&joined, &mut re, &mut im)?;
    if (re, im) != (halves.0.to_vec()?, halves.1.to_vec()?) {
        return Err("deinterleave did not undo interleave".into());
    }
    println!("{device}: the tone is in bin {TONE}, from split and from interleaved data");
    Ok(())
}
