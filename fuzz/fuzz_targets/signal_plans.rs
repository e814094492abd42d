//! Any description of a convolution, a stream, an STFT or a chirp-z transform is refused as invalid or
//! too large, or runs. A stream gives what a plain convolution does, however it is cut into calls.

#![no_main]

use crossfft::cpu::Cpu;
use crossfft::{
    BlockConvolution, ChirpZ, Complex, Complex32, Convolution, ConvolutionMode, Result, Stft,
    Window,
};

/// Mostly small lengths, with some that take overlap-save and some that overflow.
fn length(byte: u8) -> usize {
    match byte {
        ..240 => usize::from(byte % 24),
        240..250 => 4000 + 37 * usize::from(byte),
        _ => usize::MAX >> (4 * (255 - byte)),
    }
}

/// What the fuzzer chose.
struct Job {
    device: Cpu,
    flag: bool,
    axis: isize,
    signal: Vec<usize>,
    /// The filter's shape, the frame and the hop, or the bins.
    other: Vec<usize>,
    numbers: [f64; 4],
    /// Whether it is small enough to run.
    runs: bool,
}

libfuzzer_sys::fuzz_target!(|input: (u8, u8, i8, [u8; 3], [u8; 3], [f64; 4], &[u8])| {
    let (kind, ranks, axis, first, second, numbers, calls) = input;
    let shape = |bytes: [u8; 3], rank: u8| bytes.map(length)[..usize::from(rank % 4)].to_vec();
    let (signal, other) = (shape(first, ranks), shape(second, ranks >> 2));
    let lengths = || signal.iter().chain(&other).map(|&len| len.max(1));
    let runs = lengths().fold(1, usize::saturating_mul) <= 1 << 18;
    // What is neither small nor impossible would only be slow.
    if !runs && lengths().all(|len| len < 1 << 40) {
        return;
    }
    let (device, flag) = (Cpu::with_threads(1).unwrap(), kind & 1 == 1);
    let job = Job { device, flag, axis: (axis % 4).into(), signal, other, numbers, runs };
    let outcome = match (kind >> 1) % 10 {
        0 => job.convolve(ConvolutionMode::Full),
        1 => job.convolve(ConvolutionMode::Same),
        2 => job.convolve(ConvolutionMode::Valid),
        3 => job.convolve(ConvolutionMode::Circular),
        4 | 5 => job.short_time(ranks >> 4),
        6 | 7 => job.chirp_z(),
        8 => job.stream(calls),
        _ => one_channel(
            &job.device,
            1 + usize::from(first[0] % 9),
            1 + 3 * usize::from(second[0]),
            calls,
        ),
    };
    if let Err(error) = outcome {
        let signs = ["bug", "plan needs", "not within", "does not describe", "overlap at stride"];
        assert!(!signs.iter().any(|sign| error.to_string().contains(sign)), "{error}");
    }
});

fn ones(shape: &[usize]) -> Vec<f32> {
    vec![1.0; shape.iter().product()]
}

impl Job {
    fn convolve(&self, mode: ConvolutionMode) -> Result<()> {
        let builder = Convolution::new(&self.signal, &self.other).mode(mode).correlate(self.flag);
        let builder = if self.axis == 3 { builder } else { builder.axes([self.axis]) };
        let mut plan = builder.plan(&self.device)?;
        if self.runs {
            plan.set_filter(&ones(&self.other))?;
            plan.apply_into(&ones(&self.signal), &mut vec![0.0; plan.output_len()])?;
        }
        Ok(())
    }

    fn short_time(&self, window: u8) -> Result<()> {
        let &[frame, hop, ..] = &self.other[..] else { return Ok(()) };
        let mut stft = Stft::new(&self.signal, frame, hop).axis(self.axis).centered(self.flag);
        let named =
            [Window::Kaiser(self.numbers[0]), Window::Tukey(self.numbers[0]), Window::FlatTop];
        if let Some(window) = named.get(usize::from(window % 4)).filter(|_| self.runs) {
            let weights = window.periodic::<f64>(frame)?;
            assert!(weights.iter().all(|weight| weight.abs() < 1.001), "{window} is {weights:?}");
            assert_eq!(window.to_string().parse(), Ok(*window));
            stft = stft.window(weights);
        }
        let mut plan = stft.plan(&self.device)?;
        if self.runs {
            let mut spectrum = vec![Complex32::ZERO; plan.spectrum_len()];
            plan.forward_into(&ones(&self.signal), &mut spectrum)?;
            plan.inverse_into(&spectrum, &mut ones(&self.signal))?;
        }
        Ok(())
    }

    fn chirp_z(&self) -> Result<()> {
        let [p, q, r, s] = self.numbers;
        let add = |builder: ChirpZ, (axis, &bins): (isize, &usize)| match self.flag {
            true => builder.zoom(axis, bins, p..=q),
            false => builder.spiral(axis, bins, Complex::new(p, q), Complex::new(r, s)),
        };
        let axes = (self.axis..).zip(&self.other);
        let mut plan = axes.fold(ChirpZ::new(&self.signal), add).plan(&self.device)?;
        if self.runs {
            let mut spectrum = vec![Complex32::ZERO; plan.spectrum_len()];
            plan.forward_into(&ones(&self.signal), &mut spectrum)?;
            assert!(!self.flag || spectrum.iter().all(|bin| bin.is_finite()));
        }
        Ok(())
    }

    fn stream(&self, calls: &[u8]) -> Result<()> {
        let builder = BlockConvolution::new(&self.signal, &self.other).axis(self.axis);
        let mut convolver = builder.plan(&self.device)?;
        if !self.runs {
            return Ok(());
        }
        let (input, mut output) = (ones(&self.signal), vec![0.0; convolver.output_len()]);
        for &call in calls.iter().take(40) {
            let (start, len) = (length(call), length(call.wrapping_mul(7)));
            match call % 8 {
                0 => convolver.reset()?,
                1 => {
                    convolver.crossfade_to(&ones(&self.other), start..start.saturating_add(len))?
                }
                2 | 3 => convolver.apply_into(&input, &mut output)?,
                // A part that is not so many whole samples is refused.
                _ => {
                    let (from, to) =
                        (input.len() * start.min(24) / 24, output.len() * start.min(24) / 24);
                    drop(convolver.apply_into(&input[..from], &mut output[..to]));
                }
            }
        }
        Ok(())
    }
}

/// Crossfades to the same filter change nothing.
fn one_channel(device: &Cpu, block: usize, taps: usize, calls: &[u8]) -> Result<()> {
    let wave = |len: usize| (0..len).map(|k| (k * k % 61) as f32 / 61.0 - 0.5).collect::<Vec<_>>();
    let (filter, signal) = (wave(taps), wave(1 + block * calls.len()));
    let mut whole = Convolution::new([signal.len()], [taps]).plan(device)?;
    let mut expected = vec![0.0; whole.output_len()];
    whole.set_filter(&filter)?;
    whole.apply_into(&signal, &mut expected)?;

    let mut convolver = BlockConvolution::new([block], [taps]).plan(device)?;
    let (mut stream, mut now) = (signal, 0);
    convolver.set_filter(&filter)?;
    for call in calls.iter().map(|&call| usize::from(call)) {
        if call >= 224 {
            let start = (1 << (call % 8)) - 1;
            convolver.crossfade_to(&filter, start..start + (call / 8 % 4).pow(4))?;
        }
        let samples = block.min(call % (2 * block));
        convolver.apply(&mut stream[now..now + samples])?;
        now += samples;
    }
    assert!(stream[..now].iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3));
    Ok(())
}
