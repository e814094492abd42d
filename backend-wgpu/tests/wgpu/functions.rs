//! Our own elementary functions, where they are hardest. The suite has their ordinary arguments.

use std::f64::consts::FRAC_PI_2;

use crossfft_core::expr::Expr;
use crossfft_core::{FftBackend, Ops, Real};
use crossfft_wgpu::Wgpu;

use crate::{Checked, Test};

pub const TESTS: &[Test] = &[
    ("functions/hard-arguments-f32", hard::<f32>),
    ("functions/hard-arguments-f64", hard::<f64>),
    ("functions/nearest-to-a-quarter-turn", nearest_to_a_quarter_turn),
];

/// A function's name, its bound in ε, and itself as an expression and on the host.
type Function<T> = (&'static str, f64, fn(Expr<T>, Expr<T>) -> Expr<T>, fn(f64, f64) -> f64);

/// Every pair of special values, and numbers of every size, near multiples of π/2, and whose powers
/// are almost too large.
fn arguments<T: Real>() -> Vec<[T; 2]> {
    let largest = T::max_value().into_f64();
    let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 88.5, 709.5, largest, f64::INFINITY, f64::NAN];
    let special: Vec<_> = sizes.into_iter().flat_map(|x| [x, -x]).collect();
    let mut pairs: Vec<_> =
        special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).collect();
    // The `f32` that is nearest to a multiple of π/2.
    pairs.push([16367173.0 * 2f64.powi(72), 1.0]);
    for step in 1..2000 {
        let share = f64::from(step) / 2000.0;
        let (any, near_one) = (largest.powf(1.96 * share - 0.98), 0.5 + 1.5 * share + 1e-4);
        pairs.extend([
            [any, 1.0 / any],
            [-any, 0.7 * any],
            [f64::from(step * step) * FRAC_PI_2, share],
        ]);
        pairs.push([near_one, 0.98 * largest.ln() / near_one.ln()]);
        pairs.push([(2.0 * share - 1.0) * 0.98 * largest.ln(), f64::from(step % 9 - 4)]);
    }
    pairs.into_iter().map(|pair| pair.map(T::from_f64)).collect()
}

fn device_for<T>() -> Result<Wgpu, Box<dyn std::error::Error>> {
    let device = Wgpu::new(0)?;
    if size_of::<T>() == 8 && !device.info().supports_f64 {
        return Err(crate::Lacking("the adapter has no f64").into());
    }
    Ok(device)
}

fn hard<T: Real>() -> Checked {
    let device = device_for::<T>()?;
    let functions: [Function<T>; 9] = [
        ("a quotient", 3.0, |x, y| x / y, |x, y| x / y),
        ("exp", 3.0, |x, _| x.exp(), |x, _| x.exp()),
        ("ln", 3.0, |x, _| x.ln(), |x, _| x.ln()),
        ("log10", 3.0, |x, _| x.log10(), |x, _| x.log10()),
        ("powf", 16.0, |x, y| x.powf(y), f64::powf),
        ("sin", 4.0, |x, _| x.sin(), |x, _| x.sin()),
        ("cos", 4.0, |x, _| x.cos(), |x, _| x.cos()),
        ("abs", 4.0, |x, y| x.with_im(y).abs(), f64::hypot),
        ("arg", 6.0, |x, y| x.with_im(y).arg(), |x, y| y.atan2(x)),
    ];
    let (x, y): (Vec<T>, Vec<T>) = arguments().into_iter().map(<(T, T)>::from).unzip();
    let (mut ops, mut actual, mut wrong) = (Ops::new(&device), x.clone(), Vec::new());
    for (name, bound, expression, oracle) in functions {
        ops.map_into((&x, &y), &mut actual, |(x, y)| expression(x, y))?;
        for index in 0..x.len() {
            let [x, y, actual] = [x[index], y[index], actual[index]].map(T::into_f64);
            let expected = T::from_f64(oracle(x, y)).into_f64();
            // A device may flush a subnormal result to zero.
            let allowed = (bound * T::PRECISION.epsilon() * expected.abs())
                .max(T::min_positive_value().into_f64());
            let is_right = match expected.is_finite() {
                true => (actual - expected).abs() <= allowed,
                false => actual == expected || actual.is_nan() && expected.is_nan(),
            };
            if !is_right {
                wrong.push(format!("{name} of {x:e} and {y:e} is {actual:e}, not {expected:e}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{} are wrong:\n{:.3000}", wrong.len(), wrong.join("\n"));
    Ok(())
}

/// The `f64` that is nearest to a multiple of π/2. glibc's own cosine of it is 8 units out.
fn nearest_to_a_quarter_turn() -> Checked {
    let mut x = [6381956970095103.0 * 2f64.powi(797)];
    Ops::new(&device_for::<f64>()?).map(&mut x, |x| x.cos())?;
    assert!((x[0] / -4.687165924254628e-19 - 1.0).abs() <= 4.0 * f64::EPSILON, "{x:?}");
    Ok(())
}
