//! WAV headers as recorders write them: each gives the tone's spectrum, or names its faulty fields.

use std::f64::consts::TAU;

use crate::sandbox::Sandbox;

/// The fields of a plain header of one channel at 8 kHz.
#[derive(Clone, Copy)]
struct Fields {
    riff_size: u32,
    byte_rate: u32,
    block_align: u16,
    bits: u16,
    data_size: u32,
}

const CLEAN: Fields =
    Fields { riff_size: 836, byte_rate: 16_000, block_align: 2, bits: 16, data_size: 800 };

/// 400 samples of 440 Hz at half scale, each at the bottom of `bytes`.
fn tone(fields: Fields, bytes: usize) -> Vec<u8> {
    let scale = f64::from(1 << (fields.bits - 2));
    let sample = |n| (scale * (TAU * 440.0 * f64::from(n) / 8000.0).sin()).round() as i32;
    let header = [
        &b"RIFF"[..],
        &fields.riff_size.to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &8000u32.to_le_bytes(),
        &fields.byte_rate.to_le_bytes(),
        &fields.block_align.to_le_bytes(),
        &fields.bits.to_le_bytes(),
        b"data",
        &fields.data_size.to_le_bytes(),
    ];
    let samples = (0..400).flat_map(|n| sample(n).to_le_bytes().into_iter().take(bytes));
    header.concat().into_iter().chain(samples).collect()
}

/// Checks the spectrum, and returns the warnings.
#[track_caller]
fn gives_the_spectrum(fields: Fields) -> String {
    let sandbox = Sandbox::with("in", tone(fields, 2));
    let spectrum = sandbox.result("rfft in");
    assert_eq!(spectrum.form, "c8 (201,)");
    for (bin, value) in spectrum.values.iter().enumerate() {
        let expected = if bin == 22 { 100.0 } else { 0.0 };
        assert!((value.norm() - expected).abs() < 0.01, "bin {bin} is {value}");
    }
    sandbox.warnings("rfft in -o out.npy")
}

#[test]
fn sizes_that_were_left_open_are_the_files() {
    assert_eq!(gives_the_spectrum(CLEAN), "");
    for data_size in [0x7fff_f000, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0] {
        let riff_size = data_size.saturating_add(36);
        assert_eq!(gives_the_spectrum(Fields { riff_size, data_size, ..CLEAN }), "");
    }
}

#[test]
fn harmless_contradictions_get_a_warning() {
    let warning = gives_the_spectrum(Fields { data_size: 844, ..CLEAN });
    assert!(warning.contains("data size is 844 bytes, but it holds 800"), "{warning}");
    let warning = gives_the_spectrum(Fields { byte_rate: 8000, ..CLEAN });
    assert!(warning.contains("byte rate, 8000"), "{warning}");
}

#[test]
fn fields_that_leave_the_samples_in_doubt_are_named() {
    let in_words =
        Fields { riff_size: 1636, byte_rate: 32_000, block_align: 4, bits: 24, data_size: 1600 };
    for (file, bits) in [(tone(Fields { block_align: 4, ..CLEAN }, 2), 16), (tone(in_words, 4), 24)]
    {
        let cause =
            format!("block align is 4 bytes, but its channels (1) and bits per sample ({bits})");
        Sandbox::with("in", file).fails("rfft in -o out.npy", 1, &cause);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_to_its_end() {
    use std::io::Write;
    use std::process::Stdio;

    let sandbox = Sandbox::with("in", tone(CLEAN, 2));
    sandbox.succeeds("rfft in -o clean.npy");
    let mut command = sandbox.command("rfft /dev/stdin -o piped.npy");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let piped = tone(Fields { riff_size: 0x7fff_f024, data_size: 0x7fff_f000, ..CLEAN }, 2);
    child.stdin.take().unwrap().write_all(&piped).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.read("piped.npy"), sandbox.read("clean.npy"));
}
