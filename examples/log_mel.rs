//! The log-mel features that speech models take: a short-time transform, its power through a filter
//! bank, and a logarithm that is floored 80 dB below each clip's peak. Only the features come back
//! from the device. They are checked against the definition, in `f64`.
//!
//! `cargo run --release --example log_mel`

use std::f64::consts::{PI, TAU};

use crossfft::expr::shaped;
use crossfft::{Buffer, Complex64, Device, FilterBank, Ops, Result, Stft};

const RATE: f64 = 16_000.0;
const CLIPS: usize = 3;
const SAMPLES: usize = 8_000;
const FRAME: usize = 400;
const HOP: usize = 160;
const FRAMES: usize = SAMPLES / HOP + 1;
const BINS: usize = FRAME / 2 + 1;
const BANDS: usize = 80;
const LEAST_ENERGY: f32 = 1e-10;
/// The range that is kept, in powers of ten.
const RANGE: f32 = 8.0;

fn log_mel(device: &Device, sound: &[f32], bank: &FilterBank) -> Result<Vec<f32>> {
    let mut ops = Ops::new(device);
    let mut power =
        Stft::new([CLIPS, SAMPLES], FRAME, HOP).after(|bin| bin.norm_sqr()).plan(device)?;
    let mut powers = Buffer::<f32>::zeros(device, power.output_len())?;
    let mut mel = Buffer::<f32>::zeros(device, CLIPS * FRAMES * BANDS)?;
    let mut peaks = Buffer::<f32>::zeros(device, CLIPS)?;
    let (shape, per_clip) = ([CLIPS, FRAMES, BANDS], [CLIPS, 1, 1]);

    power.apply_into(sound, &mut powers)?;
    let powers = shaped(&powers, power.output_shape());
    ops.filter_bank_into(bank, -1, powers, shaped(&mut mel, shape), |power| power)?;
    ops.max_into(shaped(&mel, shape), shaped(&mut peaks, per_clip), |energy| energy)?;
    ops.zip(shaped(&mut mel, shape), shaped(&peaks, per_clip), |energy, peak| {
        energy.max((peak * 10f32.powf(-RANGE)).max(LEAST_ENERGY)).log10()
    })?;
    mel.to_vec()
}

/// Triangles that are evenly spaced on the mel scale.
fn weight(band: usize, bin: usize) -> f64 {
    let mel = |bin: usize| (bin as f64 * RATE / FRAME as f64 / 700.0).ln_1p();
    let distance = mel(bin) / mel(BINS - 1) * (BANDS + 1) as f64 - (band + 1) as f64;
    (1.0 - distance.abs()).max(0.0)
}

/// The same features of one clip, by plain sums.
fn by_definition(clip: &[f32]) -> Vec<f64> {
    let mut levels = Vec::new();
    for frame in 0..FRAMES {
        let sample = |j: usize| {
            let reflected = (frame * HOP + j).abs_diff(FRAME / 2);
            let hann = (PI * j as f64 / FRAME as f64).sin().powi(2);
            hann * f64::from(clip[reflected.min(2 * (SAMPLES - 1) - reflected)])
        };
        let samples: Vec<_> = (0..FRAME).map(sample).collect();
        let power = |bin: usize| {
            let turn = Complex64::cis(TAU * bin as f64 / FRAME as f64);
            samples.iter().fold(Complex64::ZERO, |sum, sample| sum * turn + sample).norm_sqr()
        };
        let powers: Vec<_> = (0..BINS).map(power).collect();
        let energy = |band| (0..BINS).map(|bin| weight(band, bin) * powers[bin]).sum::<f64>();
        levels.extend((0..BANDS).map(|band| energy(band).max(LEAST_ENERGY.into()).log10()));
    }
    let floor = levels.iter().copied().fold(f64::MIN, f64::max) - f64::from(RANGE);
    levels.into_iter().map(|level| level.max(floor)).collect()
}

fn main() -> Result<()> {
    // Chirps, each quieter and steeper than the last.
    let chirp = |place: usize| {
        let (clip, time) = ((place / SAMPLES + 1) as f64, (place % SAMPLES) as f64 / RATE);
        ((TAU * 2000.0 * clip * time * time).sin() / clip.powi(3)) as f32
    };
    let sound: Vec<_> = (0..CLIPS * SAMPLES).map(chirp).collect();
    let weights: Vec<_> = (0..BANDS * BINS).map(|at| weight(at / BINS, at % BINS)).collect();

    let device = Device::best()?;
    let features = log_mel(&device, &sound, &FilterBank::from_dense([BANDS, BINS], &weights)?)?;
    let expected = sound.chunks(SAMPLES).flat_map(by_definition);
    let errors =
        features.iter().zip(expected).map(|(&ours, exact)| (f64::from(ours) - exact).abs());
    let error = errors.max_by(f64::total_cmp).unwrap_or(f64::NAN);
    println!(
        "{device}: {CLIPS} clips of {FRAMES} frames and {BANDS} bands, within {error:.1e} in log10"
    );
    assert!(error < 2e-3);
    Ok(())
}
