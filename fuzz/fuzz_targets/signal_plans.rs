//! Any description of a convolution or an STFT is refused as invalid or too large, or runs.

#![no_main]

use crossfft::cpu::Cpu;
use crossfft::{BlockConvolution, Complex32, Convolution, ConvolutionMode, Result, Stft};

/// Mostly small lengths, with some that take overlap-save and some that overflow.
fn length(byte: u8) -> usize {
    match byte {
        ..240 => usize::from(byte % 24),
        240..250 => 4000 + 37 * usize::from(byte),
        _ => usize::MAX >> (4 * (255 - byte)),
    }
}

fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count: usize, &len| count.saturating_mul(len))
}

libfuzzer_sys::fuzz_target!(|input: (u8, i8, [u8; 3], [u8; 3])| {
    let (choice, axis, first, second) = input;
    let shape = |bytes: [u8; 3], rank: u8| bytes.map(length)[..usize::from(rank % 4)].to_vec();
    if let Err(error) =
        run(choice >> 4, (axis % 4).into(), &shape(first, choice), &shape(second, choice >> 2))
    {
        assert!(
            !error.to_string().contains("bug") && !error.to_string().contains("plan needs"),
            "{error}"
        );
    }
});

fn run(choice: u8, axis: isize, signal: &[usize], other: &[usize]) -> Result<()> {
    // What is neither small nor impossible would only be slow.
    let sizes = signal.iter().chain(other).map(|&len| len.max(1)).fold(1, usize::saturating_mul);
    let small = sizes <= 1 << 18;
    if !small && signal.iter().chain(other).all(|&len| len < 1 << 40) {
        return Ok(());
    }
    let (device, flag) = (Cpu::with_threads(1)?, choice & 1 == 1);
    let ones = |shape: &[usize]| vec![1.0f32; count(shape)];
    match (choice >> 1, other) {
        (mode @ ..=3, _) => {
            let mode = [
                ConvolutionMode::Full,
                ConvolutionMode::Same,
                ConvolutionMode::Valid,
                ConvolutionMode::Circular,
            ][usize::from(mode)];
            let builder = Convolution::new(signal, other).mode(mode).correlate(flag);
            let mut plan = if axis == 3 { builder } else { builder.axes([axis]) }.plan(&device)?;
            if small {
                plan.set_filter(&ones(other))?;
                plan.apply_into(&ones(signal), &mut vec![0.0; plan.output_len()])?;
            }
        }
        (5.., &[frame, hop, ..]) => {
            let mut plan = Stft::new(signal, frame, hop).axis(axis).centered(flag).plan(&device)?;
            if small {
                let mut spectrum = vec![Complex32::ZERO; plan.spectrum_len()];
                plan.forward_into(&ones(signal), &mut spectrum)?;
                plan.inverse_into(&spectrum, &mut ones(signal))?;
            }
        }
        _ => drop(BlockConvolution::new(signal, other).axis(axis).plan::<f32, _>(&device)?),
    }
    Ok(())
}
