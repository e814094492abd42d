//! Each command and option means what it does in SciPy.

use std::f64::consts::SQRT_2;

use crossfft::Complex64;

use crate::samples::{PCM_16, doubles, npy};
use crate::sandbox::Sandbox;

fn matrix() -> Sandbox {
    Sandbox::with("in", doubles("(2, 2)", &[0.0, 1.0, 2.0, 3.0]))
}

#[test]
fn axes_and_norms() {
    let sandbox = matrix();
    sandbox.result("fft in").is("c16 (2, 2)", &[6.0, -2.0, -4.0, 0.0]);
    sandbox.result("fft in --axes=-2,-1 --norm ortho").is("c16 (2, 2)", &[3.0, -1.0, -2.0, 0.0]);
    sandbox.result("fft in --axes -2 --norm forward").is("c16 (2, 2)", &[1.0, 2.0, -1.0, -1.0]);
    sandbox.result("ifft in --axes 1").is("c16 (2, 2)", &[0.5, -0.5, 2.5, -0.5]);
    sandbox.result("ifft in --axes 1 --norm none").is("c16 (2, 2)", &[1.0, -1.0, 5.0, -1.0]);
}

#[test]
fn shapes_pad_and_crop_the_input() {
    let (sandbox, c) = (matrix(), Complex64::new);
    let padded = [c(1., 0.), c(0., -1.), c(-1., 0.), c(5., 0.), c(2., -3.), c(-1., 0.)];
    sandbox.result("rfft in --shape 4").is("c16 (2, 3)", &padded);
    sandbox.result("fft in --shape 1,-1").is("c16 (1, 2)", &[1.0, -1.0]);
    sandbox.result("ifft in --shape 1 --axes 0").is("c16 (1, 2)", &[0.0, 1.0]);
    let inverse = [c(0.25, 0.), c(0., 0.25), c(-0.25, 0.), c(0., -0.25)];
    sandbox.result("ifft in --shape 1,4").is("c16 (1, 4)", &inverse);
}

#[test]
fn a_real_transform_halves_the_last_axis_listed_and_comes_back() {
    let values = [1.0, 2.0, 3.0, 4.0, 5.0, 7.0];
    let sandbox = Sandbox::with("in", doubles("(3, 2)", &values));
    assert_eq!(sandbox.result("rfft in --axes 1,0").form, "c16 (2, 2)");
    sandbox.result("irfft out.npy --axes 1,0 --shape 2,3").is("f8 (3, 2)", &values);
    sandbox.result("rfft in");
    sandbox.result("irfft out.npy").is("f8 (3, 2)", &values);
}

#[test]
fn cosine_and_sine_transforms() {
    let sandbox = Sandbox::with("in", doubles("(2,)", &[3.0, 1.0]));
    sandbox.result("dct in").is("f8 (2,)", &[8.0, 2.0 * SQRT_2]);
    sandbox.result("dct in --type 1").is("f8 (2,)", &[4.0, 2.0]);
    sandbox.result("dct in --type 3").is("f8 (2,)", &[3.0 + SQRT_2, 3.0 - SQRT_2]);
    sandbox.result("dst in --norm ortho").is("f8 (2,)", &[2.0 * SQRT_2, SQRT_2]);
    for name in ["dct", "dst"] {
        for kind in 1..=4 {
            sandbox.result(&format!("{name} in --type {kind}"));
            sandbox.result(&format!("i{name} out.npy --type {kind}")).is("f8 (2,)", &[3.0, 1.0]);
        }
    }
}

#[test]
fn convolution_modes() {
    let sandbox = Sandbox::with("in", doubles("(4,)", &[1.0, 2.0, 3.0, 4.0]))
        .and("kernel", npy("|i1", "(3,)", &[1, 0, 2]))
        .and("rows", npy("|i1", "(2, 1)", &[1, 2]));
    sandbox.result("convolve in kernel").is("f8 (6,)", &[1.0, 2.0, 5.0, 8.0, 6.0, 8.0]);
    sandbox.result("convolve in kernel --mode same").is("f8 (4,)", &[2.0, 5.0, 8.0, 6.0]);
    sandbox.result("convolve in kernel --mode valid").is("f8 (2,)", &[5.0, 8.0]);
    sandbox.result("convolve in kernel --mode circular").is("f8 (4,)", &[7.0, 10.0, 5.0, 8.0]);
    sandbox.result("convolve in kernel --mode valid --correlate").is("f8 (2,)", &[7.0, 10.0]);
    sandbox.result("convolve rows rows --axes 0").is("f8 (3, 1)", &[1.0, 4.0, 4.0]);
    sandbox.result("convolve rows rows --axes 1").is("f8 (2, 1)", &[1.0, 4.0]);
}

#[test]
fn sounds_at_two_rates_are_not_convolved() {
    let mut faster = PCM_16.file(&[0; 4]);
    faster[24..28].copy_from_slice(&44_100u32.to_le_bytes());
    faster[28..32].copy_from_slice(&88_200u32.to_le_bytes());
    let sandbox = Sandbox::with("in", PCM_16.file(&[0; 4])).and("kernel", faster);
    sandbox.fails("convolve in kernel -o out.npy", 1, "44100 Hz");
}

#[test]
fn frames_are_reflected_and_windowed() {
    let (sandbox, c) =
        (Sandbox::with("in", doubles("(4,)", &[1.0, 2.0, 4.0, 8.0])), Complex64::new);
    let centred = [c(3., 0.), c(-1., 0.), c(-1., 0.), c(12., 0.), c(-8., 0.), c(4., 0.)];
    sandbox.result("stft in --n-fft 4 --hop 3").is("c16 (2, 3)", &centred);
    let whole = [c(9., 0.), c(-4., 3.), c(-1., 0.)];
    sandbox.result("stft in --n-fft 4 --no-center").is("c16 (1, 3)", &whole);
}
