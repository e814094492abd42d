//! The chirp-z transform and the zoom FFT, against their defining sums in double-double arithmetic.
//!
//! Each bin's error is measured against the size of its own terms, so along a spiral the small bins
//! count as much as the large.

use crossfft_core::{Buffer, ChirpZ, Complex64, Element, Error, FftBackend, Real};

use super::failures::refused;
use super::{Cases, widen};
use crate::Tier;
use crate::checks::direct::{ELEMENTS, indices, poisoned, position, seeded, with_element, within};
use crate::checks::{Checked, ensure};
use crate::oracle::{Exact, Wide, fourier_bound, root};
use crate::random::Random;
use crate::target::Target;

/// The ends of a band are counted in these parts of a cycle, which an `f64` holds exactly.
const BAND_UNITS: i64 = 1 << 30;
/// Of an axis with more bins than this, only so many are checked, from the first to the last.
const MOST_CHECKED: usize = 48;

#[derive(Clone, Copy, Debug)]
enum Path {
    Band {
        low: i64,
        high: i64,
        ends_on_high: bool,
    },
    /// The magnitudes and the angles of `w` and of `a`.
    Spiral([(f64, f64); 2]),
}

#[derive(Clone, Debug)]
struct Spec {
    element: &'static str,
    shape: Vec<usize>,
    /// Each axis, its bins and their path.
    axes: Vec<(usize, usize, Path)>,
}

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let band = |low: f64, high: f64, ends_on_high| {
        let [low, high] = [low, high].map(|end| (end * BAND_UNITS as f64) as i64);
        Path::Band { low, high, ends_on_high }
    };
    let spiral = |w, a| Path::Spiral([w, a]);
    let (narrow, falling) = (band(0.1, 0.13, false), band(0.02, -0.31, true));
    let chosen: [(_, _, &[usize], &[_]); 12] = [
        ("zoom", "f32", &[3, 20], &[(1, 13, narrow)]),
        ("the-plain-transform", "complex-f64", &[37], &[(0, 37, band(0.0, 1.0, false))]),
        ("two-axes", "complex-f32", &[30, 2, 17], &[(2, 40, falling), (0, 9, narrow)]),
        ("one-bin-of-one-sample", "f32", &[1, 4], &[(0, 1, falling)]),
        ("an-empty-batch", "f32", &[0, 20], &[(1, 13, narrow)]),
        ("a-few-bins-of-a-long-signal", "f32", &[50_001], &[(0, 20, narrow)]),
        ("many-bins-of-a-short-signal", "f32", &[2, 9], &[(1, 20_000, falling)]),
        ("phases-of-many-turns", "f64", &[30_000], &[(0, 20_000, band(-0.4, 7.3, true))]),
        (
            "a-rounded-unit-circle",
            "f64",
            &[30_000],
            &[(0, 20_000, spiral((1.0, 2.1), (1.0, -0.7)))],
        ),
        ("inward", "f32", &[100, 3], &[(0, 70, spiral((1.005, -0.06), (1.1, 0.3)))]),
        ("outward", "complex-f64", &[400], &[(0, 300, spiral((0.99, 0.02), (0.9, 3.0)))]),
        ("steep", "f64", &[12], &[(0, 10, spiral((-7.0, 0.0), (1e-3, 1.0)))]),
    ];
    for (number, (name, element, shape, axes)) in chosen.into_iter().enumerate() {
        let spec = Spec { element, shape: shape.to_vec(), axes: axes.to_vec() };
        let tier = if number == 0 { Tier::Smoke } else { Tier::Standard };
        cases.check(format!("chirp-z/{element}:{name}"), tier, move |target| {
            with_element!(spec.element, transform(target, &spec))
        });
    }
    for element in ELEMENTS {
        cases.check(format!("chirp-z/drawn-{element}"), cases.sweep_tier(), move |target| {
            let mut random = Random::named(element);
            (0..100).try_fold(0.0, |worst: f64, _| {
                let spec = Spec::drawn(element, &mut random);
                let share = with_element!(element, transform(target, &spec));
                Ok(worst.max(share.map_err(|stop| stop.during(&format!("{spec:?}")))?))
            })
        });
    }
    cases.check("chirp-z/refusals", Tier::Standard, refusals);
}

fn polar((magnitude, angle): (f64, f64)) -> Complex64 {
    Complex64::from_polar(magnitude, angle)
}

impl Path {
    /// `1/z` for the point `z` of bin `k`.
    fn ratio(self, k: usize, bins: usize) -> Exact {
        match self {
            Self::Band { low, high, ends_on_high } => {
                let steps = (bins - usize::from(ends_on_high)).max(1) as i128;
                let parts = i128::from(low) * steps + i128::from(high - low) * k as i128;
                let whole = i128::from(BAND_UNITS) * steps;
                root(parts.rem_euclid(whole) as u128, whole as u128)
            }
            Self::Spiral(numbers) => {
                let [w, a] = numbers.map(polar);
                // One step of Newton's method doubles the digits of a reciprocal.
                let near = Exact::from(a.inv());
                let inverse = near * (Exact::real(Wide::from(2.0)) - near * a.into());
                (0..k).fold(inverse, |power, _| power * w.into())
            }
        }
    }
}

impl Spec {
    fn drawn(element: &'static str, random: &mut Random) -> Self {
        let shape: Vec<_> = (0..=random.below(3)).map(|_| 1 + random.below(24)).collect();
        let mut axes: Vec<_> = (0..shape.len()).collect();
        random.shuffle(&mut axes);
        axes.truncate(1 + random.below(shape.len()));
        let with_path = |axis| {
            let [low, high] = [(); 2].map(|()| (random.real() * BAND_UNITS as f64) as i64);
            let band = Path::Band { low, high, ends_on_high: random.one_in(2) };
            let numbers = [0.02, 0.2].map(|most| (1.0 + most * random.real(), 4.0 * random.real()));
            (axis, 1 + random.below(30), random.pick(&[band, Path::Spiral(numbers)]))
        };
        Self { element, axes: axes.into_iter().map(with_path).collect(), shape }
    }

    fn builder(&self) -> ChirpZ {
        self.axes.iter().fold(ChirpZ::new(&self.shape), |builder, &(axis, bins, path)| {
            let cycles = |end: i64| end as f64 / BAND_UNITS as f64;
            match (axis as isize, path) {
                (axis, Path::Band { low, high, ends_on_high: true }) => {
                    builder.zoom(axis, bins, cycles(low)..=cycles(high))
                }
                (axis, Path::Band { low, high, .. }) => {
                    builder.zoom(axis, bins, cycles(low)..cycles(high))
                }
                (axis, Path::Spiral([w, a])) => builder.spiral(axis, bins, polar(w), polar(a)),
            }
        })
    }

    /// The bins that are checked: the index of each, its value, and the sum of the squares of its
    /// terms' weights.
    fn direct(&self, x: &[Complex64]) -> Vec<(Vec<usize>, Complex64, f64)> {
        let mut shape = self.shape.clone();
        let mut kept: Vec<Vec<usize>> = shape.iter().map(|&len| (0..len).collect()).collect();
        let mut values: Vec<_> = x.iter().map(|&x| (Exact::from(x), 1.0)).collect();
        for &(axis, bins, path) in &self.axes {
            let (before, count) = (shape.clone(), bins.min(MOST_CHECKED));
            kept[axis] = (0..count).map(|k| k * (bins - 1) / (count - 1).max(1)).collect();
            shape[axis] = count;
            let ratios: Vec<_> = kept[axis].iter().map(|&k| path.ratio(k, bins)).collect();
            let horner = |mut index: Vec<usize>| {
                let ratio = ratios[index[axis]];
                (0..before[axis]).rev().fold((Exact::default(), 0.0), |(sum, squares), n| {
                    index[axis] = n;
                    let (value, square) = values[position(&index, &before)];
                    (sum * ratio + value, squares * ratio.rounded().norm_sqr() + square)
                })
            };
            values = indices(&shape).map(horner).collect();
        }
        let whole = |index: Vec<usize>| index.iter().zip(&kept).map(|(&k, kept)| kept[k]).collect();
        let bins = indices(&shape).map(whole).zip(values);
        bins.map(|(index, (value, squares))| (index, value.rounded(), squares)).collect()
    }
}

fn transform<E: Element, B: FftBackend>(target: &Target<B>, spec: &Spec) -> Checked {
    let (device, mut shape) = (&target.backend, spec.shape.clone());
    spec.axes.iter().for_each(|&(axis, bins, _)| shape[axis] = bins);
    let mut plan = spec.builder().engine(target.options.engine).plan::<E, B>(device)?;
    ensure!(plan.spectrum_shape() == shape, "the shape is {:?}", plan.spectrum_shape());
    let (signal, x) = seeded::<E>(&mut Random::new(1), spec.shape.iter().product());
    let (input, mut output) =
        (Buffer::from_slice(device, &signal)?, poisoned(device, plan.spectrum_len())?);
    plan.try_clone()?.forward_into(&input, &mut output)?;
    ensure!(input.to_vec()? == signal, "the signal was changed");
    let spectrum = output.to_vec()?;
    let mut again = vec![Default::default(); spectrum.len()];
    plan.forward_into(&signal, &mut again)?;
    ensure!(again == spectrum, "host data gives another result");

    let spectrum = widen(&spectrum);
    let relative = |(index, value, squares): (Vec<usize>, Complex64, f64)| {
        (spectrum[position(&index, &shape)] / squares.sqrt(), value / squares.sqrt())
    };
    let (actual, expected): (Vec<_>, Vec<_>) = spec.direct(&x).into_iter().map(relative).unzip();
    // The bound is that of a transform whose length needs Bluestein's algorithm, and each part of a
    // sample has a mean square of a third.
    let points = spec.axes.iter().map(|&(axis, bins, _)| spec.shape[axis] + bins).product();
    let bound = 2.0 * fourier_bound(E::Real::PRECISION, &[1 << usize::ilog2(points)]);
    let size = (actual.len() as f64 * if E::IS_COMPLEX { 2.0 } else { 1.0 } / 3.0).sqrt();
    within("the spectrum", &actual, &expected, bound, size)
}

fn refusals<B: FftBackend>(target: &Target<B>) -> Checked {
    let (of, one) = (ChirpZ::new([4, 100]), Complex64::ONE);
    let wrong: [(_, _, &[&str]); 10] = [
        ("no axis", of.clone(), &["zoom"]),
        ("a missing axis", of.clone().zoom(2, 8, 0.0..0.5), &["axis 2"]),
        ("a repeated axis", of.clone().zoom(1, 8, 0.0..0.5).spiral(-1, 8, one, one), &["repeated"]),
        ("no bins", of.clone().zoom(1, 0, 0.0..=0.5), &["0 bins"]),
        ("no samples", ChirpZ::new([0]).zoom(0, 8, 0.0..0.5), &["length 0"]),
        ("an open band", of.clone().zoom(1, 8, 0.25..), &["0.25", "finite"]),
        ("a band to NaN", of.clone().zoom(1, 8, 0.0..f64::NAN), &["NaN"]),
        ("a ratio of zero", of.clone().spiral(1, 8, Complex64::ZERO, one), &["not zero"]),
        ("powers that overflow", of.clone().spiral(1, 8, 2.0 * one, one), &["2^693", "f32"]),
        ("bins that overflow", of.zoom(1, usize::MAX, 0.0..0.5), &["overflows"]),
    ];
    for (what, builder, values) in wrong {
        let error = refused(what, builder.plan::<f32, B>(&target.backend), values)?;
        ensure!(matches!(error, Error::Invalid(_)), "{what} gave {error:?}");
    }
    Ok(0.0)
}
