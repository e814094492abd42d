//! The named windows of `scipy.signal.get_window`.
//!
//! Each is a function of a place `j` in a period `n`, and is even about `n / 2`. A periodic window of
//! `len` weights has the period `len`, and a symmetric one `len - 1`.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::str::FromStr;

use crate::math::root_of_unity;
use crate::memory::zeroed_vec;
use crate::{Error, Real, Result};

/// A named window, with the weights of `scipy.signal.get_window`.
///
/// A value parses from and prints as SciPy's name for it, followed by a colon and its parameter if
/// it has one: `hann`, `blackmanharris`, `kaiser:8.6`. Parsing ignores the name's case, and any `-`,
/// `_` or space in it.
///
/// ```
/// use crossfft_core::{Stft, Window};
///
/// assert_eq!(Window::Tukey(0.5).symmetric::<f32>(5)?, [0.0, 1.0, 1.0, 1.0, 0.0]);
/// let window: Window = "kaiser:8.6".parse()?;
/// let stft = Stft::new([16_000], 400, 160).window(window.periodic::<f64>(400)?);
/// # Ok::<(), crossfft_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Window {
    /// All ones: `boxcar`, or `rectangular`.
    Boxcar,
    /// A raised cosine that falls to zero. Its highest side lobe is at -31 dB.
    Hann,
    /// A raised cosine that falls to 0.08. Its highest side lobe is at -43 dB.
    Hamming,
    /// Three cosines, with the highest side lobe at -58 dB.
    Blackman,
    /// Four cosines, with the highest side lobe at -92 dB.
    BlackmanHarris,
    /// Five cosines, which give a tone its true amplitude wherever it falls between two bins.
    FlatTop,
    /// Kaiser's, with this β. Zero gives a boxcar, and a larger one lower side lobes and a wider peak.
    Kaiser(f64),
    /// Flat, with this fraction of its length in two cosine tapers: a boxcar at 0 or below, and Hann's
    /// at 1 or above. `tukey` alone parses as 0.5.
    Tukey(f64),
}

/// The unit of the cosine sums' coefficients, in which they are integers and so cancel exactly.
const BILLION: f64 = 1e9;
const HANN: [i32; 2] = [500_000_000, -500_000_000];
const HAMMING: [i32; 2] = [540_000_000, -460_000_000];
const BLACKMAN: [i32; 3] = [420_000_000, -500_000_000, 80_000_000];
const BLACKMAN_HARRIS: [i32; 4] = [358_750_000, -488_290_000, 141_280_000, -11_680_000];
const FLAT_TOP: [i32; 5] = [215_578_950, -416_631_580, 277_263_158, -83_578_947, 6_947_368];

/// SciPy's default for the tapered fraction of a Tukey window.
const USUAL_TAPER: f64 = 0.5;

impl Window {
    /// The weights for spectral analysis, as in an [`Stft`](crate::Stft): those of the symmetric
    /// window that is one longer, without its last. This is what `get_window` gives by default.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the parameter is not finite, and [`Error::OutOfMemory`].
    pub fn periodic<T: Real>(self, len: usize) -> Result<Vec<T>> {
        self.weights(len, len)
    }

    /// The weights for filter design, which read the same backward: `get_window` with
    /// `fftbins=False`.
    ///
    /// # Errors
    /// As for [`periodic`](Self::periodic).
    pub fn symmetric<T: Real>(self, len: usize) -> Result<Vec<T>> {
        self.weights(len, len.saturating_sub(1))
    }

    fn weights<T: Real>(self, len: usize, period: usize) -> Result<Vec<T>> {
        self.check()?;
        let mut weights = zeroed_vec(len)?;
        for (place, weight) in weights.iter_mut().enumerate() {
            *weight = if len == 1 { T::one() } else { T::from_f64(self.weight(place, period)) };
        }
        Ok(weights)
    }

    fn check(self) -> Result<Self> {
        match self {
            Self::Kaiser(parameter) | Self::Tukey(parameter) if !parameter.is_finite() => {
                Err(Error::Invalid(format!("the parameter of the window `{self}` is not finite")))
            }
            _ => Ok(self),
        }
    }

    /// The weight at `place`, which is no further than the end of the period.
    pub(crate) fn weight(self, place: usize, period: usize) -> f64 {
        let place = place.min(period - place);
        let from_end = place as f64 / period as f64;
        match self {
            Self::Boxcar => 1.0,
            Self::Hann => cosine_sum(&HANN, place, period),
            Self::Hamming => cosine_sum(&HAMMING, place, period),
            Self::Blackman => cosine_sum(&BLACKMAN, place, period),
            Self::BlackmanHarris => cosine_sum(&BLACKMAN_HARRIS, place, period),
            Self::FlatTop => cosine_sum(&FLAT_TOP, place, period),
            Self::Kaiser(beta) => kaiser(beta.abs(), place, period),
            Self::Tukey(taper) if 2.0 * from_end >= taper => 1.0,
            Self::Tukey(taper) => (PI * from_end / taper.min(1.0)).sin().powi(2),
        }
    }
}

/// `Σ a[k]·cos(kθ)`, as `Σ a[k] - 2·Σ a[k]·sin²(kθ/2)`. The small weights near the ends, which an
/// inverse STFT divides by, then keep their relative accuracy.
fn cosine_sum(coefficients: &[i32], place: usize, period: usize) -> f64 {
    let fall = |(k, &coefficient): (usize, &i32)| {
        2.0 * f64::from(coefficient) / BILLION * root_of_unity(k * place, 2 * period).im.powi(2)
    };
    let at_end = f64::from(coefficients.iter().sum::<i32>()) / BILLION;
    at_end - coefficients.iter().enumerate().skip(1).map(fall).sum::<f64>()
}

/// `I₀(β·r) / I₀(β)`, where `r² = 1 - u²` and `u` runs from -1 to 1. No β overflows it.
fn kaiser(beta: f64, place: usize, period: usize) -> f64 {
    let u = (period - 2 * place) as f64 / period as f64;
    let r = 2.0 * (place as f64 * (period - place) as f64).sqrt() / period as f64;
    scaled_bessel_i0(beta * r) / scaled_bessel_i0(beta) * (-beta * u * u / (1.0 + r)).exp()
}

/// `exp(-x)·I₀(x)`, for `x ≥ 0`.
fn scaled_bessel_i0(x: f64) -> f64 {
    /// From here on, the terms of the asymptotic series fall below a rounding before they rise.
    const ASYMPTOTIC_FROM: f64 = 20.0;
    if x < ASYMPTOTIC_FROM {
        series(|k| (x / (2.0 * k)).powi(2)) * (-x).exp()
    } else {
        series(|k| (2.0 * k - 1.0).powi(2) / (8.0 * k) / x) / (TAU.sqrt() * x.sqrt())
    }
}

/// The sum of a series of positive terms, from 1, in which term `k` is `ratio(k)` times the last.
fn series(ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > sum * f64::EPSILON / 4.0 {
        term *= ratio(k);
        sum += term;
        k += 1.0;
    }
    sum
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boxcar => f.pad("boxcar"),
            Self::Hann => f.pad("hann"),
            Self::Hamming => f.pad("hamming"),
            Self::Blackman => f.pad("blackman"),
            Self::BlackmanHarris => f.pad("blackmanharris"),
            Self::FlatTop => f.pad("flattop"),
            Self::Kaiser(beta) => f.pad(&format!("kaiser:{beta}")),
            Self::Tukey(taper) => f.pad(&format!("tukey:{taper}")),
        }
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |why: &str| Error::Invalid(format!("`{text:.80}` is not a window: {why}"));
        let (name, parameter) = match text.split_once(':') {
            Some((name, parameter)) => (name, Some(parameter.trim())),
            None => (text, None),
        };
        let parameter = (parameter.map(str::parse::<f64>).transpose())
            .map_err(|_| invalid("what follows the colon must be a number"))?;
        let plain = |window| match parameter {
            None => Ok(window),
            Some(_) => Err(invalid("only kaiser and tukey take a parameter")),
        };
        match name.replace(['-', '_', ' '], "").to_ascii_lowercase().as_str() {
            "boxcar" | "rectangular" => plain(Self::Boxcar),
            "hann" => plain(Self::Hann),
            "hamming" => plain(Self::Hamming),
            "blackman" => plain(Self::Blackman),
            "blackmanharris" => plain(Self::BlackmanHarris),
            "flattop" => plain(Self::FlatTop),
            "kaiser" => {
                parameter.map(Self::Kaiser).ok_or_else(|| invalid("give its β, as in kaiser:8.6"))
            }
            "tukey" => Ok(Self::Tukey(parameter.unwrap_or(USUAL_TAPER))),
            _ => Err(invalid(
                "use boxcar, hann, hamming, blackman, blackmanharris, flattop, kaiser:BETA or \
                 tukey:FRACTION",
            )),
        }?
        .check()
    }
}
