//! Transforms with expressions, beside the same transforms without them.

use crossfft::expr::{Expr, shaped, table};
use crossfft::{Buffer, Complex32, Device, Effort, Fft, FilterBank, Ops, Result, Stft, along};

use crate::{GPU_LEN, assert_near, numbers, race};

/// The shape of one transform, of which a batch fills the array.
const SHAPES: [&[usize]; 7] = [&[256], &[400], &[1024], &[4096], &[65536], &[64, 64], &[512, 512]];
/// Is added to each power, so that the logarithms of bins that hold only rounding can be compared.
const FLOOR: f32 = 1.0;

/// A Hann window along the last axis before the transform, and the logarithm of the power after it.
pub fn window_and_log_power(device: &Device, effort: Effort, explains: bool) -> Result<()> {
    let host: Vec<_> = numbers(GPU_LEN, 5).iter().map(|number| number - 1.5).collect();
    let input = Buffer::from_slice(device, &host)?;
    macro_rules! race {
        ($kind:ident, $sample:ty, $shape:expr) => {{
            let (points, row): (usize, _) = ($shape.iter().product(), $shape[$shape.len() - 1]);
            let items = size_of_val(&host[..]) / size_of::<$sample>() / points;
            let batch_of = |items| {
                Fft::$kind([&[items], $shape].concat())
                    .axes(along(Vec::from_iter(1..=$shape.len())))
                    .effort(effort)
            };
            let window = crossfft::Window::Hann.periodic::<f32>(row)?;
            let mut plain = batch_of(items).plan(device)?;
            let mut fused = batch_of(items)
                .before(|x: Expr<$sample>| x * table([row], &window))
                .after(|bin| (bin.norm_sqr() + FLOOR).log10())
                .plan::<$sample, f32, _>(device)?;
            let signal = input
                .slice(..items * points * size_of::<$sample>() / size_of::<f32>())?
                .cast::<$sample>()?;
            let mut spectra = Buffer::<Complex32>::zeros(device, plain.spectrum_len())?;
            let mut levels = Buffer::zeros(device, fused.output_len())?;
            let name = format!("window, log: {} {:?}", stringify!($kind), $shape);
            let mut ours = || fused.apply_into(&signal, &mut levels);
            race(device, &name, [&mut ours, &mut || plain.forward_into(&signal, &mut spectra)])?;
            if explains {
                println!("{}{}", fused.explain(), plain.explain());
            }

            let last = signal.slice((items - 1) * points..)?.to_vec()?;
            let windowed: Vec<$sample> =
                last.iter().zip(window.iter().cycle()).map(|(x, w)| x * w).collect();
            let mut bins = vec![Complex32::ZERO; spectra.len() / items];
            batch_of(1).plan(device)?.forward_into(&windowed, &mut bins)?;
            let expected: Vec<_> =
                bins.iter().map(|bin| (bin.norm_sqr() + FLOOR).log10()).collect();
            assert_near(&name, &levels.slice(levels.len() - bins.len()..)?.to_vec()?, &expected);
        }};
    }
    for shape in SHAPES {
        race!(real, f32, shape);
        race!(complex, Complex32, shape);
    }
    Ok(())
}

/// The log-mel of 128 clips of 30 seconds. The peer is its short-time transform alone.
pub fn log_mel(device: &Device) -> Result<()> {
    const CLIPS: usize = 128;
    const CLIP_LEN: usize = 480_000;
    const BANDS: usize = 80;
    const BINS: usize = 201;
    let mel = |bin: usize| (bin as f32 * 40.0 / 700.0).ln_1p();
    let weight = |at: usize| {
        let distance = mel(at % BINS) / mel(BINS - 1) * (BANDS + 1) as f32 - (at / BINS + 1) as f32;
        (1.0 - distance.abs()).max(0.0)
    };
    let weights: Vec<_> = (0..BANDS * BINS).map(weight).collect();
    let bank = FilterBank::from_dense([BANDS, BINS], &weights)?;
    let sound = Buffer::from_slice(device, &numbers(CLIPS * CLIP_LEN, 4))?;
    let stft = Stft::new([CLIPS, CLIP_LEN], 400, 160);
    let mut alone = stft.plan::<f32, _>(device)?;
    let mut power = stft.after(|bin| bin.norm_sqr()).plan(device)?;
    let (mut ops, frames) = (Ops::new(device), power.output_len() / BINS);
    let mut other = Buffer::<Complex32>::zeros(device, frames * BINS)?;
    let mut powers = Buffer::<f32>::zeros(device, frames * BINS)?;
    let mut features = Buffer::<f32>::zeros(device, frames * BANDS)?;

    let mut whole = || {
        power.apply_into(&sound, &mut powers)?;
        let (from, to) = (shaped(&powers, [frames, BINS]), shaped(&mut features, [frames, BANDS]));
        ops.filter_bank_into(&bank, -1, from, to, |power| power)?;
        ops.map(&mut features, |energy| energy.max(1e-10).log10())
    };
    race(
        device,
        "log-mel, beside its STFT",
        [&mut whole, &mut || alone.forward_into(&sound, &mut other)],
    )?;

    let last = other.slice((frames - 1) * BINS..)?.to_vec()?;
    let energy =
        |band: &[f32]| band.iter().zip(&last).map(|(w, bin)| w * bin.norm_sqr()).sum::<f32>();
    let expected: Vec<_> =
        weights.chunks(BINS).map(|band| energy(band).max(1e-10).log10()).collect();
    assert_near("the log-mel", &features.slice((frames - 1) * BANDS..)?.to_vec()?, &expected);
    Ok(())
}
