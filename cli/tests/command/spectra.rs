//! Windows, rates, bands and peaks.

use std::f64::consts::TAU;

use crate::samples::{PCM_16, Wav, doubles, floats, hum, npy, tone};
use crate::sandbox::Sandbox;

/// The rows of the table of peaks, without its heading.
#[track_caller]
fn peaks(sandbox: &Sandbox, line: &str) -> Vec<Vec<f64>> {
    let text = sandbox.succeeds(line);
    let rows = text.lines().skip_while(|line| !line.contains("level (dB)")).skip(1);
    rows.map(|row| row.split_whitespace().map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[track_caller]
fn near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

#[test]
fn a_window_spans_the_samples_that_are_transformed() {
    let sandbox = Sandbox::with("in", doubles("(4,)", &[1.0; 4]));
    sandbox.result("rfft in --window hann").is("c16 (3,)", &[2.0, -1.0, 0.0]);
    sandbox.result("fft in --window hamming").is("c16 (4,)", &[2.16, -0.92, 0.0, -0.92]);
    sandbox.result("rfft in --window hann --shape 2").is("c16 (2,)", &[1.0, -1.0]);
    sandbox.result("rfft in --window hann --shape 8");
    let padded = [0.0, 0.5, 1.0, 0.5, 0.0, 0.0, 0.0, 0.0];
    sandbox.result("irfft out.npy").is("f8 (8,)", &padded);
    let frame = "stft in --n-fft 4 --no-center --window";
    sandbox.result(&format!("{frame} hamming")).is("c16 (1, 3)", &[2.16, -0.92, 0.0]);
    sandbox.result(&format!("{frame} kaiser:0")).is("c16 (1, 3)", &[4.0, 0.0, 0.0]);
    sandbox.fails("rfft in -o out.npy --window gauss", 2, "blackman");
}

#[test]
fn a_window_lies_along_each_axis_that_is_transformed() {
    let sandbox = Sandbox::with("in", doubles("(2, 2)", &[1.0, 2.0, 3.0, 4.0]));
    sandbox.result("fft in --window hann").is("c16 (2, 2)", &[4.0, -4.0, -4.0, 4.0]);
    sandbox.result("fft in --window hann --axes 0").is("c16 (2, 2)", &[3.0, 4.0, -3.0, -4.0]);
}

#[test]
fn the_mains_frequencies_are_told_apart() {
    let sandbox = Sandbox::with("in", hum());
    let text = sandbox.succeeds("rfft in --peaks 2 --band 40:70");
    let table = "band: 61 bins from 40.00 to 70.00 Hz, 0.50 apart\n\
                 frequency (Hz)  level (dB)  amplitude\n         \
                 50.00       85.67     0.4000\n         \
                 60.00       79.65     0.2000\n";
    assert!(text.ends_with(table), "{text}");
    // A spectrogram's frames grow until they resolve what is asked for.
    for view in ["--band 40:70", "--band :200", "--log-frequency"] {
        let found = peaks(&sandbox, &format!("stft in --peaks 2 {view}"));
        near(found[0][0], 50.0, 1.5);
        near(found[1][0], 60.0, 1.5);
    }
    assert_eq!(sandbox.result("stft in --band :200 --n-fft 1024").form, "c8 (376, 5)");
    assert_eq!(sandbox.result("stft in").form, "c8 (376, 513)");
}

#[test]
fn a_peak_gives_its_tones_amplitude() {
    // 441 Hz is halfway between two bins, where only the flat top is true.
    let sandbox = Sandbox::with("in", tone(441.0));
    for options in ["rfft", "fft", "rfft --norm ortho", "fft --norm forward --shape 5000"] {
        let found = peaks(&sandbox, &format!("{options} in --window flattop --peaks 2"));
        near(found[0][0], 441.0, 1.0);
        near(found[0][2], 0.5, 1e-3);
        assert!(found[1][2] < 1e-4, "{options}: a real tone is listed once: {found:?}");
    }
    near(peaks(&sandbox, "stft in --window flattop --no-center --peaks")[0][2], 0.5, 1e-3);
    near(peaks(&sandbox, "fft in --band -500:-400 --peaks 1")[0][0], -441.0, 1.0);
}

#[test]
fn peaks_at_the_ends_and_in_each_channel() {
    let stereo = Wav { channels: 2, bits: 8, ..PCM_16 }.file(&[192, 160, 192, 96].repeat(4));
    let found = peaks(&Sandbox::with("in", stereo), "rfft in --peaks");
    assert_eq!(found, [[0.0, 0.0, 12.04, 0.5], [1.0, 4000.0, 6.02, 0.25]]);

    let highest: Vec<_> = (0..5).map(|n| (TAU * 0.4 * f64::from(n) + 1.0).cos()).collect();
    let sandbox = Sandbox::with("in", doubles("(5,)", &highest));
    for command in ["fft", "rfft"] {
        assert_eq!(peaks(&sandbox, &format!("{command} in --peaks 1")), [[0.4, 7.96, 1.0]]);
    }
    let silence = Sandbox::with("in", doubles("(4,)", &[0.0; 4]));
    assert!(silence.succeeds("rfft in --peaks").ends_with("no peaks\n"));
}

#[test]
fn peaks_of_complex_data_and_of_a_plane_wave() {
    let clockwise = [1f32, 0.0, 0.0, -1.0, -1.0, 0.0, 0.0, 1.0].map(f32::to_le_bytes).concat();
    let sandbox = Sandbox::with("in", npy("<c8", "(4,)", &clockwise));
    assert_eq!(peaks(&sandbox, "fft in --rate 2e6 --peaks"), [[-5e5, 12.04, 1.0]]);

    let wave = |at: i32| 3.0 * (TAU * f64::from(at % 10 * 3 - at / 10 * 2) / 10.0).cos();
    let sandbox = Sandbox::with("in", doubles("(10, 10)", &(0..100).map(wave).collect::<Vec<_>>()));
    for command in ["fft", "rfft"] {
        let found = peaks(&sandbox, &format!("{command} in --peaks 2"));
        assert_eq!(found[0], [-0.2, 0.3, 43.52, 3.0]);
        assert!(found[1][3] < 1e-12, "{found:?}");
    }
    sandbox.fails("fft in --band 0:0.1 -o out.png", 1, "one axis, not 2");
}

#[test]
fn a_band_is_cut_from_an_array_in_rising_frequency() {
    let spectrum = [1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 20.0, 30.0, 40.0, 50.0];
    let sandbox = Sandbox::with("in", doubles("(2, 5)", &spectrum));
    sandbox.succeeds("ifft in --axes 1 -o signal.npy");
    let band = |band: &str| sandbox.result(&format!("fft signal.npy --rate 0.5 --band {band}"));
    band("-0.1:0.1").is("c16 (2, 3)", &[5.0, 1.0, 2.0, 50.0, 10.0, 20.0]);
    band("0.15:").is("c16 (2, 1)", &[3.0, 30.0]);
    for (options, status, cause) in [
        ("--axes 1 --band 40:70", 1, "--rate gives them in Hz"),
        ("--rate 500 --band 40:70", 1, "100.0 apart; a longer transform"),
        ("--band 70:40", 2, "below"),
        ("--band 40", 2, "such as 40:70"),
        ("--rate 0", 2, "positive"),
    ] {
        sandbox.fails(&format!("fft in -o out.npy {options}"), status, cause);
    }
    sandbox.fails("fft in", 2, "--output");
}

#[test]
fn values_that_are_not_finite_get_a_warning() {
    let values = [0.0, 1.0, 2.0, 3.0, f64::NAN, f64::INFINITY];
    let sandbox = Sandbox::with("bad", doubles("(2, 3)", &values))
        .and("good", doubles("(1,)", &[1.0]))
        .and("sound", floats(8000, &[0.0, f32::NAN]));
    for line in ["fft bad -o out.png", "dct bad -o out.npy", "convolve good bad -o out.npy"] {
        let warning = sandbox.warnings(line);
        let expected = "bad: NaN or infinity in 2 of its 6 values, first at index (1, 1)";
        assert!(warning.contains(expected), "{line}: {warning}");
    }
    assert!(sandbox.warnings("rfft sound --peaks").contains("first at index (1,)"));
    assert_eq!(sandbox.warnings("fft good -o out.png"), "");
}
