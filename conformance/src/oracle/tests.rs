use std::f64::consts::TAU;

use super::*;
use crate::random::Random;
use crate::shorthand::problem;

fn real(values: &[f64]) -> Vec<Complex64> {
    values.iter().map(|&re| re.into()).collect()
}

#[track_caller]
fn assert_close(actual: &[Complex64], expected: &[Complex64]) {
    assert_eq!(actual.len(), expected.len());
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).norm() < 1e-11);
    assert!(close, "{actual:?} is not {expected:?}");
}

fn gap(a: Exact, b: Exact) -> f64 {
    (a - b).rounded().norm()
}

#[test]
fn roots_are_right_to_thirty_digits() {
    let half = Wide::from(0.5);
    assert!(gap(root(1, 12), Exact { re: Wide::from(0.75).sqrt(), im: -half }) < 1e-30);
    assert!(gap(root(3, 8), Exact { re: -half.sqrt(), im: -half.sqrt() }) < 1e-30);
    for k in 0..37 {
        let rough = Complex64::cis(-TAU * k as f64 / 37.0);
        assert!((root(k, 37).rounded() - rough).norm() < 2e-15);
    }
}

#[test]
fn the_fast_transform_equals_direct_sums_to_twenty_eight_digits() {
    for n in (1..=70).chain([127, 360, 1009, 2048, 2 * 37 * 41, 30_011]) {
        let mut random = Random::new(n as u64);
        let input: Vec<Exact> = (0..n).map(|_| random.complex().into()).collect();
        let mut output = input.clone();
        Fourier::new(n).forward(&mut output);
        let roots: Vec<_> = (0..n).map(|k| root(k as u128, n as u128)).collect();
        for k in (0..n).step_by(n / 40 + 1) {
            let terms = input.iter().enumerate().map(|(j, &x)| x * roots[j * k % n]);
            let sum = terms.fold(Exact::default(), |sum, term| sum + term);
            assert!(gap(sum, output[k]) < 1e-28 * (n as f64).sqrt(), "bin {k} of {n}");
        }
    }
}

#[test]
fn cosine_and_sine_transforms_are_those_of_scipy() {
    // `scipy.fft.dct` and `dst` of this input, with the default norm and with "ortho".
    let input = real(&[3.0, -1.0, 4.0, 1.5]);
    #[rustfmt::skip]
    let table = [
        ("dct1", [10.5, -3.5, 1.5, 11.5], [3.569168114656, -1.175216048535, 1.373331339962, 3.499123781644]),
        ("dct2", [15.0, -1.055195726117, 2.12132034356, 10.386845622208], [3.75, -0.373068026708, 0.75, 3.672304487301]),
        ("dct3", [7.957145481565, -6.193859711756, 0.880151212772, 9.35656301742], [3.252615592671, -1.75052027373, 0.75052027373, 3.747384407329]),
        ("dct4", [9.251605288019, -4.133994624437, 9.350123371961, 5.991083455347], [3.27093641801, -1.461587816164, 3.305767820622, 2.118167868965]),
        ("dst1", [10.996406368403, -3.024682974039, 5.032797132902, 11.273920919829], [3.477369020093, -0.95648873979, 1.591510194153, 3.565126826728]),
        ("dst2", [8.987428086354, -4.949747468306, 6.018815198411, 13.0], [3.177535672644, -1.75, 2.127972520753, 3.25]),
        ("dst3", [9.772923291908, -0.432403826226, 5.39602329852, 9.601350416654], [3.674920079972, -0.372547752978, 2.127452247022, 3.174920079972]),
        ("dst4", [9.653514205688, 0.438164576533, -1.580934514384, 11.406941805133], [3.413032678561, 0.154914571671, -0.558944757866, 4.032962951505]),
    ];
    for (kind, plain, ortho) in table {
        for (flag, expected) in [("", plain), (":ortho", ortho)] {
            let problem = problem(&format!("{kind}:f64:[4]{flag}"));
            assert_close(&reference(&problem, &input, &[]), &real(&expected));
        }
    }
}

#[test]
fn a_spectrum_that_is_not_hermitian_gives_what_numpy_gives() {
    let spectrum = [(1.0, 2.0), (3.0, -1.0), (0.0, 2.0), (0.5, 0.0), (-2.0, 1.0), (4.0, 1.0)];
    let spectrum = spectrum.map(|(re, im)| Complex64::new(re, im));
    let expected = real(&[0.9375, -0.3125, 0.4375, -0.3125, 0.8125, 1.0625, -1.6875, 0.0625]);
    assert_close(&reference(&problem("irfft:f64:[2]x[4]:scaled"), &spectrum, &[]), &expected);
}

#[test]
fn sides_windows_and_strides_follow_their_definition() {
    let problem = problem("fft:f64:2/3/-4/7:7/-1/1/1@i5+3@o6+4:windowed:ortho");
    let mut random = Random::new(1);
    let input: Vec<_> = (0..6).map(|_| random.complex()).collect();
    let window: Vec<_> = (0..14).map(|_| Complex64::from(random.real())).collect();
    let bin = |item: usize, k: usize| {
        let term = |p: usize| {
            let j = (5 + p) % 7;
            let turn = Complex64::cis(-TAU * (j * k) as f64 / 7.0);
            input[2 + 3 * item - p] * window[7 * item + j] * turn
        };
        (0..3).map(term).sum::<Complex64>() / 7f64.sqrt()
    };
    let expected: Vec<_> = (0..8).map(|at| bin(1 - at / 4, (6 + at % 4) % 7)).collect();
    assert_close(&reference(&problem, &input, &window), &expected);
}

#[test]
fn convolutions_equal_direct_sums() {
    let mut random = Random::new(2);
    let [x, h] = [(); 2].map(|()| real(&(0..15).map(|_| random.real()).collect::<Vec<_>>()));
    let before = |i: usize, j: usize| (i / 5 + 3 - j / 5) % 3 * 5 + (i % 5 + 5 - j % 5) % 5;
    let direct: Vec<_> = (0..15).map(|i| (0..15).map(|j| x[j] * h[before(i, j)]).sum()).collect();
    for (forward, convolve) in [("fft", "conv"), ("rfft", "rconv")] {
        let spectrum = reference(&problem(&format!("{forward}:f64:[3]x[5]")), &h, &[]);
        let problem = problem(&format!("{convolve}:f64:[3]x[5]:scaled"));
        assert_close(&reference(&problem, &x, &spectrum), &direct);
    }
}

#[test]
fn pointwise_problems_pad_shift_and_sum() {
    let x = real(&[1.0, 2.0, 3.0, 4.0]);
    let shifted = reference(&problem("copy-rrr:f64:5/1/1@i4+3@o3+5:"), &x, &[]);
    assert_close(&shifted, &real(&[0.0, 1.0, 2.0, 3.0, 0.0]));
    let summed = reference(&problem("mul-rrr:f64:2/2/1:2/1/0/1"), &x, &real(&[10.0, 1.0]));
    assert_close(&summed, &real(&[12.0, 34.0]));
    let magnitude = reference(&problem("abs-ccr:f64:1/1/1:"), &[Complex64::new(3.0, -4.0)], &[]);
    assert_close(&magnitude, &real(&[5.0]));
}

#[test]
fn the_bound_is_the_contracts() {
    assert_eq!(bound(&problem("fft:f64:[65536]")), 8.0 * f64::EPSILON);
    assert_eq!(bound(&problem("fft:f64:9x[2]")), 2.0 * 2f64.sqrt() * f64::EPSILON);
    let rough = 4.0 * f64::from(f32::EPSILON) * 34f64.log2().sqrt();
    assert_eq!(bound(&problem("rfft:f32:[2]x[17]")), rough);
}
