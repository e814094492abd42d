//! A mel spectrogram that never leaves the GPU: frames, power, then a sparse filter bank.
//!
//! ```text
//! cargo run --features cuda --example filter_bank [SOUND.wav [BANK.npy]]
//! ```
//!
//! The bank is a C-order `float32` array of (bands, bins); a frame has `2 * (bins - 1)` samples.
//! Without one, it is 80 triangles on the mel scale. Without a sound, it is a chirp. The result is
//! checked against the same steps on the CPU.

use std::error::Error;
use std::f32::consts::TAU;

use crossfft::cuda::Cuda;
use crossfft::cuda::sparse::{CsrMatrix, Cusparse};
use crossfft::{Buffer, Complex32, Device, Ops, Stft};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut paths = std::env::args().skip(1);
    let (sound, rate) = paths.next().map_or_else(|| Ok(chirp()), |path| read_wav(&path))?;
    let (bank, [bands, bins]) =
        paths.next().map_or_else(|| Ok(mel_bank(rate)), |path| read_npy(&path))?;
    let frame = 2 * (bins - 1);
    let stft = Stft::new([sound.len()], frame, (2 * frame).div_ceil(5));

    let mut reference = stft.plan::<f32, _>(&Device::cpu())?;
    let mut spectra = vec![Complex32::ZERO; reference.spectrum_len()];
    reference.forward_into(&sound, &mut spectra)?;
    let frames = spectra.len() / bins;
    let energy = |spectrum: &[Complex32], band: &[f32]| -> f64 {
        spectrum.iter().zip(band).map(|(bin, weight)| f64::from(bin.norm_sqr() * weight)).sum()
    };
    let expected = spectra.chunks(bins).flat_map(|s| bank.chunks(bins).map(move |b| energy(s, b)));
    println!(
        "{} samples at {rate} Hz: {frames} frames of {bins} bins, into {bands} bands",
        sound.len()
    );

    let gpu = Cuda::new(0).map_err(|error| error.to_string())?;
    let matrix = CsrMatrix::from_dense(&gpu, [bands, bins], &bank)?;
    let signal = Buffer::from_slice(&gpu, &sound)?;
    let mut spectrum = Buffer::<Complex32, _>::zeros(&gpu, frames * bins)?;
    let mut power = Buffer::zeros(&gpu, frames * bins)?;
    let mut mel = Buffer::zeros(&gpu, frames * bands)?;
    stft.plan::<f32, _>(&gpu)?.forward_into(&signal, &mut spectrum)?;
    Ops::new(&gpu).power_into(&spectrum, &mut power)?;
    Cusparse::new(&gpu)?.multiply(1.0, &matrix, power.view(), 0.0, mel.view_mut())?;

    let (mut error, mut size) = (0.0, f64::MIN_POSITIVE);
    for (actual, expected) in mel.to_vec()?.into_iter().zip(expected) {
        error += (f64::from(actual) - expected).powi(2);
        size += expected * expected;
    }
    let error = (error / size).sqrt();
    println!(
        "{} weights applied on the GPU, with a relative error of {error:.1e}",
        matrix.stored()
    );
    if error < 1e-5 { Ok(()) } else { Err("the GPU and the CPU disagree".into()) }
}

/// Two seconds that rise from 0 to 4 kHz, and the sample rate.
fn chirp() -> (Vec<f32>, f32) {
    let rate = 16_000.0;
    ((0..32_000).map(|i| (TAU * 1000.0 * (i as f32 / rate).powi(2)).sin()).collect(), rate)
}

fn mel_bank(rate: f32) -> (Vec<f32>, [usize; 2]) {
    let [bands, bins] = [80, 201];
    let mel = |bin: usize| (bin as f32 / (bins - 1) as f32 * rate / 2.0 / 700.0).ln_1p();
    let weight = |band: usize, bin| {
        let distance = mel(bin) / mel(bins - 1) * (bands + 1) as f32 - (band + 1) as f32;
        (1.0 - distance.abs()).max(0.0)
    };
    ((0..bands * bins).map(|k| weight(k / bins, k % bins)).collect(), [bands, bins])
}

/// The first channel, and the sample rate.
fn read_wav(path: &str) -> Result<(Vec<f32>, f32)> {
    let mut reader = hound::WavReader::open(path).map_err(|error| format!("{path}: {error}"))?;
    let spec = reader.spec();
    let unit = 0.5f32.powi(i32::from(spec.bits_per_sample) - 1);
    let samples: hound::Result<Vec<f32>> = match spec.sample_format {
        hound::SampleFormat::Float => reader.samples().collect(),
        hound::SampleFormat::Int => reader.samples::<i32>().map(|x| Ok(x? as f32 * unit)).collect(),
    };
    Ok((samples?.into_iter().step_by(spec.channels.into()).collect(), spec.sample_rate as f32))
}

fn read_npy(path: &str) -> Result<(Vec<f32>, [usize; 2])> {
    let file = std::fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    let parse = || {
        let (len, rest) = file.strip_prefix(b"\x93NUMPY\x01\x00")?.split_first_chunk()?;
        let (header, data) = rest.split_at_checked(u16::from_le_bytes(*len).into())?;
        let start = "{'descr': '<f4', 'fortran_order': False, 'shape': (";
        let shape = str::from_utf8(header).ok()?.strip_prefix(start)?.split_once(')')?.0;
        let (bands, bins) = shape.split_once(", ")?;
        let [bands, bins]: [usize; 2] = [bands.parse().ok()?, bins.parse().ok()?];
        let bank: Vec<_> = data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        (bins > 1 && bands.checked_mul(bins)? == bank.len()).then_some((bank, [bands, bins]))
    };
    Ok(parse().ok_or(format!("{path} is not a C-order float32 array of (bands, bins)"))?)
}
