//! Times the signal tools, with every output checked.
//!
//! `cargo bench --bench signal -- [DEVICE] [stft] [blocks] [--tune] [--explain] [--quick]`
//!
//! `stft` times inverse STFTs beside their forward transforms, in turn. `blocks` times each call of a
//! block convolver. The CPU has one thread. `--tune` plans with `Effort::Measure`, `--explain` prints
//! the plans, and `--quick` takes only the first rows.

use std::ops::Range;
use std::time::Instant;

use crossfft::cpu::Cpu;
use crossfft::{BlockConvolution, Buffer, Call, Device, Effort, Result, Stft, Window};

/// The channels, the frame, the hop, and the samples in a channel on a CPU and on any other device.
const SHORT_TIME: [(usize, usize, usize, [usize; 2]); 10] = [
    (1, 400, 160, [16_000, 16_000]),
    (1, 1024, 256, [480_000, 33_000_000]),
    (1, 2048, 512, [2_880_000, 33_000_000]),
    (128, 400, 160, [16_000, 480_000]),
    (16, 512, 128, [160_000, 160_000]),
    (2, 4096, 1024, [480_000, 10_000_000]),
    (2, 4096, 2048, [480_000, 10_000_000]),
    (8, 960, 480, [96_000, 4_800_000]),
    (4, 256, 32, [48_000, 2_000_000]),
    (32, 64, 16, [8_000, 1_000_000]),
];
const SAMPLES: usize = 9;
/// About how long a sample lasts, in seconds. Its calls are queued together.
const SAMPLE_SECONDS: f64 = 0.004;

/// The channels, the block, the taps, and the samples in a call.
const STREAMS: [[usize; 4]; 7] = [
    [8, 64, 1_440, 64],
    [8, 64, 144_000, 64],
    [8, 64, 144_000, 47],
    [1, 64, 14_400, 64],
    [1, 64, 1_440_000, 64],
    [2, 512, 4_800, 512],
    [2, 512, 480_000, 512],
];
/// A stream is timed for at least this many samples, once its filter has been filled.
const TIMED_SAMPLES: usize = 1 << 18;

/// A crossfade of a tenth of a second at 48 kHz, a quarter of a second ahead.
const FADE: Range<usize> = 12_000..16_800;

struct Options {
    device: Device,
    effort: Effort,
    explains: bool,
    rows: usize,
}

fn main() -> Result<()> {
    let mut words: Vec<_> = std::env::args().skip(1).collect();
    let mut has = |flag: &str| words.extract_if(.., |word| word == flag).count() > 0;
    let (stft, blocks, explains) = (has("stft"), has("blocks"), has("--explain"));
    let effort = if has("--tune") { Effort::Measure } else { Effort::Estimate };
    let rows = if has("--quick") { 1 } else { usize::MAX };
    let name = words.iter().find(|word| !word.starts_with("--"));
    let mut device = name.map_or_else(Device::best, |name| Device::open(name))?;
    if device.backend::<Cpu>().is_some() {
        device = Cpu::with_threads(1)?.into();
    }
    println!("{device}");
    let options = Options { device, effort, explains, rows };
    if stft || !blocks {
        println!("{:>32}{:>13}{:>13}{:>8}", "STFT", "forward, µs", "inverse, µs", "ratio");
        SHORT_TIME.into_iter().take(options.rows).try_for_each(|row| short_time(&options, row))?;
    }
    if blocks || !stft {
        let columns = ["mean, µs", "99%, µs", "worst, µs", "set_filter, µs", "fade's worst, µs"];
        println!("{:>32}{}", "blocks", columns.map(|name| format!("{name:>17}")).concat());
        STREAMS.into_iter().take(options.rows).try_for_each(|row| stream(&options, row))?;
    }
    Ok(())
}

fn noise(len: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.f32() - 0.5).collect()
}

/// The microseconds that each of so many calls takes.
fn time(device: &Device, calls: usize, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    (0..calls).try_for_each(|_| call())?;
    device.synchronize()?;
    Ok(start.elapsed().as_secs_f64() * 1e6 / calls as f64)
}

fn quantile(times: &mut [f64], share: f64) -> f64 {
    times.sort_by(f64::total_cmp);
    times[((times.len() - 1) as f64 * share) as usize]
}

fn short_time(options: &Options, row: (usize, usize, usize, [usize; 2])) -> Result<()> {
    let (device, (channels, frame, hop, lens)) = (&options.device, row);
    let len = lens[usize::from(device.backend::<Cpu>().is_none())];
    let stft =
        Stft::new([channels, len], frame, hop).window(Window::Hamming.periodic::<f64>(frame)?);
    let stft = stft.effort(options.effort).prepare([Call::FORWARD_INTO, Call::INVERSE_INTO]);
    let (mut plan, sound) = (stft.plan::<f32, _>(device)?, noise(channels * len, 1));
    let signal = Buffer::from_slice(device, &sound)?;
    let mut spectrum = Buffer::zeros(device, plan.spectrum_len())?;
    let mut again = Buffer::zeros(device, signal.len())?;

    let (mut forward, mut inverse, mut calls) = (Vec::new(), Vec::new(), 1);
    for _ in 0..=SAMPLES {
        forward.push(time(device, calls, || plan.forward_into(&signal, &mut spectrum))?);
        inverse.push(time(device, calls, || plan.inverse_into(&spectrum, &mut again))?);
        calls = (SAMPLE_SECONDS * 1e6 / forward[forward.len() - 1]).ceil() as usize;
    }
    let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-4;
    assert!(again.to_vec()?.iter().zip(&sound).all(is_near), "the inverse is wrong");
    let [forward, inverse] = [forward, inverse].map(|mut times| quantile(&mut times[1..], 0.5));
    let name = format!("{channels}×{len}, {frame} by {hop}");
    println!("{name:>32}{forward:13.1}{inverse:13.1}{:8.2}", inverse / forward);
    if options.explains {
        println!("{}", plan.explain());
    }
    Ok(())
}

fn stream(options: &Options, [channels, block, taps, samples]: [usize; 4]) -> Result<()> {
    let device = &options.device;
    let convolution = BlockConvolution::new([channels, block], [channels, taps]);
    let mut convolver = convolution.effort(options.effort).plan::<f32, _>(device)?;
    let (response, sound) = (noise(channels * taps, 1), noise(channels * samples, 2));
    let (filter, input) =
        (Buffer::from_slice(device, &response)?, Buffer::from_slice(device, &sound)?);
    let mut output = Buffer::zeros(device, input.len())?;
    convolver.set_filter(&filter)?;

    // Each call is waited for, as an audio callback must.
    let mut call = || time(device, 1, || convolver.apply_into(&input, &mut output));
    (0..taps.div_ceil(samples)).try_for_each(|_| call().map(drop))?;
    let mut times = (0..TIMED_SAMPLES / samples).map(|_| call()).collect::<Result<Vec<_>>>()?;
    // The input repeats, so tap `k` meets the same sample as tap `k + samples`.
    let term = |k: usize| f64::from(response[k] * sound[samples - 1 - k % samples]);
    let error = (0..taps).map(term).sum::<f64>() - f64::from(output.to_vec()?[samples - 1]);
    assert!(error.abs() < 1e-5 * (taps as f64).sqrt(), "the output is wrong");

    let at_once = time(device, 1, || convolver.set_filter(&filter))?;
    let mut fading = vec![time(device, 1, || convolver.crossfade_to(&filter, FADE))?];
    for _ in 0..FADE.end.div_ceil(samples) {
        fading.push(time(device, 1, || convolver.apply_into(&input, &mut output))?);
    }
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    let figures = [
        mean,
        quantile(&mut times, 0.99),
        quantile(&mut times, 1.0),
        at_once,
        quantile(&mut fading, 1.0),
    ];
    let name = format!("{channels}×{samples} of {block}, {taps} taps");
    println!("{name:>32}{}", figures.map(|figure| format!("{figure:17.1}")).concat());
    if options.explains {
        println!("{}", convolver.explain());
    }
    Ok(())
}
