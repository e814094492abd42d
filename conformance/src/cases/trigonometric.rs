//! The typed cosine and sine plans, against SciPy's definitions as direct sums.

use crossfft_core::{Complex64, Fft, FftBackend, Norm, Real, TrigType};

use super::failures::refused;
use super::{Cases, widen};
use crate::Tier;
use crate::checks::direct::{seeded, within};
use crate::checks::{Checked, ensure};
use crate::oracle::{Wide, fourier_bound, root};
use crate::random::Random;
use crate::target::Target;

const TYPES: [TrigType; 4] = [TrigType::I, TrigType::II, TrigType::III, TrigType::IV];

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for (sine, name) in [(false, "dct"), (true, "dst")] {
        for (number, kind) in (1..).zip(TYPES) {
            let n = [9, 12, 15, 20][(number + usize::from(sine)) % 4];
            let norm = [Norm::Backward, Norm::Forward][number % 2];
            cases.check(
                format!("trigonometric/plan-{name}{number}-{n}-{norm}"),
                Tier::Standard,
                move |target| columns::<f32, B>(target, sine, kind, n, norm),
            );
            cases.check(
                format!("trigonometric/plans-{name}{number}-f64"),
                cases.sweep_tier(),
                move |target| {
                    let norms = [Norm::Backward, Norm::Ortho, Norm::Forward];
                    let mut all = (2..=21).flat_map(|n| norms.map(|norm| (n, norm)));
                    all.try_fold(0.0, |worst: f64, (n, norm)| {
                        let share = columns::<f64, B>(target, sine, kind, n, norm);
                        Ok(worst.max(
                            share.map_err(|stop| stop.during(&format!("length {n}, {norm}")))?,
                        ))
                    })
                },
            );
        }
    }
    cases.check("trigonometric/a-length-that-type-1-does-not-allow", Tier::Smoke, |target| {
        let plan = Fft::dct([4, 1], TrigType::I).plan::<f32, B>(&target.backend);
        refused("a type I cosine transform of one sample", plan, &["at least 2"]).map(|_| 0.0)
    });
}

/// Transforms the three columns of a matrix, and then back in place.
fn columns<T: Real, B: FftBackend>(
    target: &Target<B>,
    sine: bool,
    kind: TrigType,
    n: usize,
    norm: Norm,
) -> Checked {
    let builder = if sine { Fft::dst([n, 3], kind) } else { Fft::dct([n, 3], kind) };
    let mut plan =
        builder.axes([0]).norm(norm).engine(target.options.engine).plan::<T, B>(&target.backend)?;
    ensure!(plan.spectrum_shape() == [n, 3], "the shape is {:?}", plan.spectrum_shape());
    let period = match kind {
        TrigType::I if sine => 2 * (n + 1),
        TrigType::I => 2 * (n - 1),
        _ => 2 * n,
    };
    // Twice the offset of an index in the angle, and the indices that lie on a mirror.
    let whole = if sine { (2, [n - 1; 2]) } else { (0, [0; 2]) };
    let (from, to) = match kind {
        TrigType::I if sine => ((2, [n; 2]), (2, [n; 2])),
        TrigType::I => ((0, [0, n - 1]), (0, [0, n - 1])),
        TrigType::II => ((1, [n; 2]), whole),
        TrigType::III => (whole, (1, [n; 2])),
        _ => ((1, [n; 2]), (1, [n; 2])),
    };
    let direct = |x: &[Complex64],
                  (a, ends): (usize, [usize; 2]),
                  (b, mirrors): (usize, [usize; 2]),
                  scaled: bool| {
        let (two, ortho) = (Wide::from(2.0), norm == Norm::Ortho);
        let element = |index: usize| {
            let k = index / 3;
            let term = |j: usize| {
                let turn = root(((2 * j + a) * (2 * k + b)) as u128, 4 * period as u128);
                let weight = if !ends.contains(&j) {
                    two
                } else if ortho {
                    two.sqrt()
                } else {
                    1.0.into()
                };
                weight * Wide::from(x[3 * j + index % 3].re) * if sine { -turn.im } else { turn.re }
            };
            let sum = (0..n).fold(Wide::default(), |sum, j| sum + term(j));
            let halved = if mirrors.contains(&k) { 2 } else { 1 };
            Complex64::from(match ortho {
                true => (sum * Wide::from(1.0).over((halved * period) as f64).sqrt()).rounded(),
                false => sum.over(if scaled { period as f64 } else { 1.0 }).rounded(),
            })
        };
        (0..3 * n).map(element).collect::<Vec<_>>()
    };

    let bound = fourier_bound(T::PRECISION, &[if kind == TrigType::I { period / 2 } else { n }]);
    let (signal, x) = seeded::<T>(&mut Random::new(n as u64), 3 * n);
    let mut data = vec![T::from_f64(f64::NAN); 3 * n];
    plan.forward_into(&signal, &mut data)?;
    let forward =
        within("the spectrum", &data, &direct(&x, from, to, norm == Norm::Forward), bound, 0.0)?;
    let expected = direct(&widen(&data), to, from, norm == Norm::Backward);
    plan.inverse(&mut data)?;
    Ok(forward.max(within("the inverse", &data, &expected, bound, 0.0)?))
}
