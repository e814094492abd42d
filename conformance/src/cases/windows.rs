//! The named windows, against SciPy's numbers and against their definitions in double-double
//! arithmetic, and as a device's STFT applies them.

use crossfft_core::{Complex32, Complex64, FftBackend, Precision, Stft, Window};

use super::Cases;
use super::failures::refused;
use crate::Tier;
use crate::checks::direct::within;
use crate::checks::{Checked, ensure};
use crate::oracle::{Wide, fourier_bound, root};
use crate::target::Target;

/// Each name, and the second and third of 7 weights from SciPy 1.17: periodic, then symmetric.
const SCIPY: [(&str, [f64; 4]); 9] = [
    ("boxcar", [1.0, 1.0, 1.0, 1.0]),
    ("hann", [0.18825509907063326, 0.6112604669781572, 0.25, 0.75]),
    ("hamming", [0.25319469114498266, 0.6423596296199047, 0.31, 0.77]),
    ("blackman", [0.09045342435412808, 0.45918295754596367, 0.13, 0.63]),
    ("blackmanharris", [0.0333917234781512, 0.33283350429856506, 0.055645, 0.520575]),
    ("flattop", [-0.03684078115492349, 0.010703716716153475, -0.051263156, 0.19821053]),
    (
        "kaiser:8.6",
        [0.09113651292826536, 0.45964377459338085, 0.13040194654166437, 0.6304119273359405],
    ),
    (
        "kaiser:40",
        [7.311903648889993e-6, 0.022179080387981307, 4.371963599445059e-5, 0.10455961162188736],
    ),
    ("tukey:0.7", [0.3577362066844838, 0.9190440524459204, 0.4626349532067881, 0.9944154131125642]),
];

/// The most that a weight may be off.
const WEIGHT_BOUND: f64 = 16.0 * f64::EPSILON;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    cases.check("windows/as-scipy-gives-them", Tier::Smoke, |_| as_scipy_gives_them());
    cases.check("windows/definitions", Tier::Standard, |_| definitions());
    cases.check("windows/limits-and-names", Tier::Smoke, |_| limits_and_names());
    cases.check("windows/the-spectrum-of-a-cosine-sum", Tier::Standard, spectrum_of_a_cosine_sum);
}

fn as_scipy_gives_them() -> Checked {
    for (name, expected) in SCIPY {
        let window: Window = name.parse()?;
        ensure!(window.to_string() == name, "{name} prints as {window}");
        let (periodic, symmetric) = (window.periodic::<f64>(7)?, window.symmetric::<f64>(7)?);
        let actual = [periodic[1], periodic[2], symmetric[1], symmetric[2]];
        let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= WEIGHT_BOUND);
        ensure!(is_close, "{name} has {actual:?}, not {expected:?}");
        ensure!(symmetric.iter().eq(symmetric.iter().rev()), "{name} is not symmetric");
        ensure!(window.symmetric::<f64>(8)?[..7] == periodic, "{name} is not periodic");
        let shortest = [window.periodic::<f32>(1)?, window.symmetric(1)?, window.symmetric(0)?];
        ensure!(shortest == [vec![1.0], vec![1.0], vec![]], "{name} gives {shortest:?}");
    }
    Ok(0.0)
}

/// `I₀(x)` from its power series, given `x²`.
fn bessel_i0(square: Wide) -> f64 {
    let terms = (1..400).scan(Wide::ONE, |term, k| {
        *term = (*term * square).over(f64::from(4 * k * k));
        Some(*term)
    });
    terms.fold(Wide::ONE, |sum, term| sum + term).rounded()
}

fn definitions() -> Checked {
    const PERIOD: usize = 1000;
    let cosine = |k: usize, period: usize| root(k as u128, period as u128).re.rounded();
    let kaiser = |beta: f64, j: usize| {
        let square = Wide::from(beta) * Wide::from(beta);
        let share = Wide::from((4 * j * (PERIOD - j)) as f64).over((PERIOD * PERIOD) as f64);
        bessel_i0(square * share) / bessel_i0(square)
    };
    let blackman = |j| 0.42 - 0.5 * cosine(j, PERIOD) + 0.08 * cosine(2 * j, PERIOD);
    let tukey = |j: usize| 0.5 - 0.5 * cosine(j.min(PERIOD - j).min(125), 250);
    let holds = |window: Window, exact: &dyn Fn(usize) -> f64| -> Checked {
        let weights = window.periodic::<f64>(PERIOD)?;
        let worst = (0..PERIOD).map(|j| (weights[j] - exact(j)).abs()).fold(0.0, f64::max);
        ensure!(worst <= WEIGHT_BOUND, "a weight of {window} is {worst:e} off");
        Ok(worst / WEIGHT_BOUND)
    };
    let worst = holds(Window::Blackman, &blackman)?.max(holds(Window::Tukey(0.25), &tukey)?);
    [0.0, 0.5, -8.6, 19.9, 20.0, 25.0, 300.0].into_iter().try_fold(worst, |worst, beta| {
        Ok(worst.max(holds(Window::Kaiser(beta), &|j| kaiser(beta, j))?))
    })
}

fn limits_and_names() -> Checked {
    for (window, same) in [
        (Window::Tukey(0.0), Window::Boxcar),
        (Window::Tukey(-1.0), Window::Boxcar),
        (Window::Tukey(1.5), Window::Hann),
        ("Blackman-Harris".parse()?, Window::BlackmanHarris),
        ("flat top".parse()?, Window::FlatTop),
        ("tukey".parse()?, Window::Tukey(0.5)),
    ] {
        ensure!(window.symmetric::<f32>(9)? == same.symmetric(9)?, "{window} is not {same}");
    }
    ensure!(Window::Blackman.periodic::<f64>(9)?[0] == 0.0, "Blackman's does not start at zero");
    let spike = Window::Kaiser(f64::MAX).symmetric::<f64>(3)?;
    ensure!(spike == [0.0, 1.0, 0.0], "Kaiser's with a huge β is {spike:?}");
    for (text, values) in [
        ("hanning", &["hanning", "hamming", "kaiser:BETA"][..]),
        ("kaiser", &["kaiser:8.6"]),
        ("kaiser:wide", &["wide", "number"]),
        ("kaiser:inf", &["inf", "finite"]),
        ("hann:2", &["hann:2", "parameter"]),
    ] {
        refused(text, text.parse::<Window>(), values)?;
    }
    refused("a taper of NaN", Window::Tukey(f64::NAN).periodic::<f32>(8), &["NaN"])?;
    refused("a huge window", Window::Hann.periodic::<f32>(usize::MAX), &["allocate"])?;
    Ok(0.0)
}

/// A frame of ones has the window's coefficients as its first bins, and nothing else.
fn spectrum_of_a_cosine_sum<B: FftBackend>(target: &Target<B>) -> Checked {
    let window = Window::BlackmanHarris.periodic::<f32>(16)?;
    let stft = Stft::new([16], 16, 16).centered(false).window(window).engine(target.options.engine);
    let mut bins = [Complex32::ZERO; 9];
    stft.plan::<f32, B>(&target.backend)?.forward_into(&[1.0; 16], &mut bins)?;
    let expected = [0.7175, -0.48829, 0.14128, -0.01168, 0.0, 0.0, 0.0, 0.0, 0.0];
    let expected = expected.map(|coefficient| Complex64::from(8.0 * coefficient));
    within("the spectrum", &bins, &expected, fourier_bound(Precision::Single, &[16]), 0.0)
}
