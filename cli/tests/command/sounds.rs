//! A convolution or an inverse is written as a WAV.

use std::f64::consts::TAU;

use crate::samples::{PCM_16, Wav, doubles, floats, npy};
use crate::sandbox::Sandbox;

/// The rate, the channels and the interleaved samples of `out.wav`, by a reader that is not ours.
fn written(sandbox: &Sandbox) -> (u32, u16, Vec<f32>) {
    let reader = hound::WavReader::open(sandbox.path("out.wav")).unwrap();
    let spec = reader.spec();
    assert_eq!((spec.sample_format, spec.bits_per_sample), (hound::SampleFormat::Float, 32));
    (spec.sample_rate, spec.channels, reader.into_samples().map(Result::unwrap).collect())
}

#[track_caller]
fn wrote(sandbox: &Sandbox, rate: u32, channels: u16, expected: &[f32]) {
    let (own_rate, own_channels, samples) = written(sandbox);
    assert_eq!((own_rate, own_channels, samples.len()), (rate, channels, expected.len()));
    let is_near = |(actual, expected): (&f32, &f32)| (actual - expected).abs() < 1e-6;
    assert!(samples.iter().zip(expected).all(is_near), "{samples:?}");
}

#[test]
fn mono_and_stereo_meet_in_a_stereo_sound() {
    let mono = PCM_16.file(&[0, 0x40, 0, 0xe0]);
    let stereo = Wav { channels: 2, bits: 8, ..PCM_16 }.file(&[192, 128, 128, 64]);
    let sandbox = Sandbox::with("mono", mono).and("stereo", stereo);
    for files in ["mono stereo", "stereo mono"] {
        assert_eq!(sandbox.warnings(&format!("convolve {files} -o out.wav")), "");
        wrote(&sandbox, 8000, 2, &[0.25, 0.0, -0.125, -0.25, 0.0, 0.125]);
    }
    sandbox.succeeds("convolve stereo stereo -o out.wav");
    wrote(&sandbox, 8000, 2, &[0.25, 0.0, 0.0, 0.0, 0.0, 0.25]);
}

#[test]
fn a_loud_result_is_kept_with_a_warning_or_scaled() {
    let sandbox =
        Sandbox::with("in", floats(44_100, &[0.5, -1.0])).and("gain", doubles("(1,)", &[4.0]));
    assert!(sandbox.warnings("convolve in gain -o out.wav").contains("--normalize"));
    wrote(&sandbox, 44_100, 1, &[2.0, -4.0]);
    assert_eq!(sandbox.warnings("convolve in gain -o out.wav --normalize"), "");
    wrote(&sandbox, 44_100, 1, &[0.5, -1.0]);
}

#[test]
fn an_array_becomes_a_sound_at_the_rate_that_it_is_given() {
    let sandbox = Sandbox::with("in", doubles("(3, 2)", &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]));
    sandbox.result("rfft in --axes 0");
    sandbox.succeeds("irfft out.npy --axes 0 --shape 3 --rate 96000 -o out.wav");
    wrote(&sandbox, 96_000, 2, &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]);
    sandbox.result("rfft in --rate 100");
    sandbox.succeeds("irfft out.npy --rate 100 -o out.wav");
    wrote(&sandbox, 100, 3, &[0.1, 0.3, 0.5, 0.2, 0.4, 0.6]);
}

#[test]
fn what_is_no_sound_is_not_written_as_one() {
    let sandbox = Sandbox::with("line", doubles("(2,)", &[0.0; 2]))
        .and("cube", npy("|u1", "(2, 2, 2)", &[0; 8]))
        .and("sound", PCM_16.file(&[0; 4]));
    for (line, cause) in [
        ("rfft sound -o out.wav", "a spectrum is not a sound"),
        ("ifft line --rate 8000 -o out.wav", "complex"),
        ("irfft line -o out.wav", "--rate"),
        ("irfft line --rate 0.5 -o out.wav", "whole number"),
        ("irfft cube --rate 8000 -o out.wav", "shape (2, 2, 2)"),
        ("convolve sound line --rate 44100 -o out.wav", "sampled at 8000 Hz, not 44100"),
        ("convolve sound line --normalize -o out.npy", "--normalize is for"),
    ] {
        sandbox.fails(line, 1, cause);
    }
    assert_eq!(sandbox.file_count(), 3);
}

#[test]
fn a_kernel_that_is_resampled_keeps_its_delay_and_its_gain() {
    const DELAY: f64 = 0.01;
    let tone = |time: f64| 0.5 * (TAU * 440.0 * time).sin();
    let input: Vec<_> = (0..1600).map(|n| tone(f64::from(n) / 16_000.0) as f32).collect();
    for rate in [8000, 44_100, 48_000] {
        // A smooth pulse, whose gain at each frequency is known.
        let width = 0.3e-3;
        let pulse = |n| (-0.5 * ((f64::from(n) / f64::from(rate) - DELAY) / width).powi(2)).exp();
        let sum = width * f64::from(rate) * TAU.sqrt();
        let kernel: Vec<_> = (0..rate / 50).map(|n| (pulse(n) / sum) as f32).collect();
        let gain = (-0.5 * (TAU * 440.0 * width).powi(2)).exp();

        let sandbox =
            Sandbox::with("in", floats(16_000, &input)).and("room", floats(rate, &kernel));
        sandbox.fails("convolve in room -o out.wav", 1, "--resample");
        sandbox.succeeds("convolve in room -o out.wav --resample");
        let (own_rate, _, samples) = written(&sandbox);
        assert_eq!((own_rate, samples.len()), (16_000, 1600 + 320 - 1));
        for (n, &sample) in samples.iter().enumerate().take(1600).skip(320) {
            let expected = gain * tone(n as f64 / 16_000.0 - DELAY);
            assert!((f64::from(sample) - expected).abs() < 1e-5, "{rate} Hz, sample {n}: {sample}");
        }
    }
}
