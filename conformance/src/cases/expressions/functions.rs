//! Each function of an expression, held to the accuracy that the manual states.

use std::f64::consts::PI;

use crossfft_core::expr::Expr;
use crossfft_core::{Complex, Complex32, Complex64, Element, FftBackend, Ops, Real};

use crate::cases::widen;
use crate::checks::{Checked, ensure};
use crate::random::Random;
use crate::target::Target;

const SAMPLES: usize = 2000;
/// What the host's own `f64` functions, which are the oracle, may add to an error in `f64`, in ε.
const ORACLE_ERROR: f64 = 1.0;

/// A function's name, its bound in ε, and itself as an expression and on the host.
type Function<E, V> = (&'static str, f64, fn(Expr<E>, Expr<E>) -> Expr<E>, fn(V, V) -> V);

/// Checks each element's error against `bound·ε·size(expected)`.
fn within<E: Element>(
    (name, bound): (&str, f64),
    actual: &[E],
    expected: impl Iterator<Item = Complex64>,
    size: impl Fn(Complex64) -> f64,
) -> Checked {
    let epsilon = E::Real::PRECISION.epsilon();
    let bound = bound * epsilon + ORACLE_ERROR * f64::EPSILON;
    let mut worst = 0.0f64;
    for (actual, expected) in widen(actual).into_iter().zip(expected) {
        let error = (actual - expected).norm();
        let share = if error == 0.0 { 0.0 } else { error / (bound * size(expected)) };
        ensure!(share <= 1.0, "{name} gives {actual:e}, not {expected:e}: {share:.1} of its bound");
        worst = worst.max(share);
    }
    Ok(worst)
}

pub(super) fn real<T: Real, B: FftBackend>(target: &Target<B>) -> Checked {
    // `x` is positive and of any size, and `y` is of either sign and below 4.
    let functions: [Function<T, f64>; 12] = [
        ("a quotient", 3.0, |x, y| y / x, |x, y| y / x),
        ("sqrt", 3.0, |x, _| x.sqrt(), |x, _| x.sqrt()),
        ("exp", 3.0, |_, y| (y * T::from_f64(16.0)).exp(), |_, y| (y * 16.0).exp()),
        ("ln", 3.0, |x, _| x.ln(), |x, _| x.ln()),
        ("ln near 1", 3.0, |_, y| y.abs().ln(), |_, y| y.abs().ln()),
        ("log10", 3.0, |x, _| x.log10(), |x, _| x.log10()),
        ("powf", 16.0, |x, y| x.powf(y), |x, y| x.powf(y)),
        ("sin", 4.0, |x, _| (-x).sin(), |x, _| (-x).sin()),
        ("cos", 4.0, |x, _| x.cos(), |x, _| x.cos()),
        ("cis", 4.0, |_, y| y.cis().im(), |_, y| y.sin()),
        ("abs", 4.0, |x, y| x.with_im(y).abs(), |x, y| x.hypot(y)),
        ("arg", 6.0, |x, y| y.with_im(x).arg(), |x, y| x.atan2(y)),
    ];
    let mut random = Random::new(1);
    let x: Vec<_> = (0..SAMPLES).map(|_| T::from_f64((30.0 * random.real()).exp2())).collect();
    let y: Vec<_> = (0..SAMPLES).map(|_| T::from_f64(4.0 * random.real())).collect();
    let (mut ops, mut actual, mut worst) = (Ops::new(&target.backend), x.clone(), 0.0f64);
    for (name, bound, expression, oracle) in functions {
        ops.map_into((&x, &y), &mut actual, |(x, y)| expression(x, y))?;
        let expected = x.iter().zip(&y).map(|(x, y)| oracle(x.into_f64(), y.into_f64()).into());
        worst = worst.max(within((name, bound), &actual, expected, Complex64::norm)?);
    }
    Ok(worst)
}

pub(super) fn complex<T: Real, B: FftBackend>(target: &Target<B>) -> Checked {
    const EXPONENT: f64 = 1.5;
    let functions: [Function<Complex<T>, Complex64>; 10] = [
        ("a product", 2.0, |z, w| z * w, |z, w| z * w),
        ("a quotient", 8.0, |z, w| z / w, |z, w| z / w),
        ("a real over a complex", 8.0, |z, w| z.re() / w, |z, w| z.re / w),
        ("sqrt", 12.0, |z, _| z.sqrt(), |z, _| z.sqrt()),
        ("exp", 12.0, |z, _| z.exp(), |z, _| z.exp()),
        ("sin", 12.0, |z, _| z.sin(), |z, _| z.sin()),
        ("cos", 12.0, |z, _| z.cos(), |z, _| z.cos()),
        ("ln", 12.0, |z, _| z.ln(), |z, _| z.ln()),
        ("log10", 12.0, |z, _| z.log10(), |z, _| z.log10()),
        (
            "powf",
            24.0 * (1.0 + EXPONENT),
            |z, _| z.powf(T::from_f64(EXPONENT)),
            |z, _| z.powf(EXPONENT),
        ),
    ];
    let mut random = Random::new(2);
    let mut draw = |_| {
        let z = Complex64::from_polar((8.0 * random.real() - 4.0).exp2(), PI * random.real());
        Complex::new(T::from_f64(z.re), T::from_f64(z.im))
    };
    let [z, w] = [(); 2].map(|()| (0..SAMPLES).map(&mut draw).collect::<Vec<_>>());
    let (mut ops, mut actual, mut worst) = (Ops::new(&target.backend), z.clone(), 0.0f64);
    for (name, bound, expression, oracle) in functions {
        ops.map_into((&z, &w), &mut actual, |(z, w)| expression(z, w))?;
        let expected = widen(&z).into_iter().zip(widen(&w)).map(|(z, w)| oracle(z, w));
        let least_size = if name.starts_with('l') { 1.0 } else { 0.0 };
        worst = worst.max(within((name, bound), &actual, expected, |z| z.norm().max(least_size))?);
    }
    Ok(worst)
}

/// Whether two lists agree to a few ε, with their infinities and NaNs in the same places.
pub(super) fn agree(what: &str, actual: &[f32], expected: &[f32]) -> Checked {
    let is_near = |(a, b): (&f32, &f32)| match b.is_finite() {
        true => (a - b).abs() <= 16.0 * f32::EPSILON * b.abs(),
        false => a == b || a.is_nan() && b.is_nan(),
    };
    let agrees = actual.len() == expected.len() && actual.iter().zip(expected).all(is_near);
    ensure!(agrees, "{what} is {actual:?}, not {expected:?}");
    Ok(0.0)
}

pub(super) fn special_values<B: FftBackend>(target: &Target<B>) -> Checked {
    const INF: f32 = f32::INFINITY;
    let x = [0.0, -0.0, 1.0, -1.0, 200.0, -200.0, 3e38, INF, -INF, f32::NAN];
    let functions: [Function<f32, f32>; 7] = [
        ("exp", 0.0, |x, _| x.exp(), |x, _| x.exp()),
        ("ln", 0.0, |x, _| x.ln(), |x, _| x.ln()),
        ("cos", 0.0, |x, _| x.cos(), |x, _| x.cos()),
        ("arg", 0.0, |x, _| x.arg(), |x, _| 0.0f32.atan2(x)),
        ("abs", 0.0, |x, y| x.with_im(y).abs(), f32::hypot),
        ("min", 0.0, |x, y| x.min(y), |x, y| if (x * 0.5 + y).is_nan() { x + y } else { x.min(y) }),
        ("max", 0.0, |x, y| x.max(y), |x, y| if (x * 0.5 + y).is_nan() { x + y } else { x.max(y) }),
    ];
    let (mut ops, mut actual, mut y) = (Ops::new(&target.backend), x, x);
    y.reverse();
    for (name, _, expression, oracle) in functions {
        ops.map_into((&x, &y), &mut actual, |(x, y)| expression(x, y))?;
        agree(name, &actual, &std::array::from_fn::<_, 10, _>(|k| oracle(x[k], y[k])))?;
    }

    let mut z =
        [[-4.0, 0.0], [-4.0, -0.0], [0.0, 0.0], [0.0, 2e38]].map(|[x, y]| Complex32::new(x, y));
    ops.map(&mut z, |z| z.sqrt())?;
    agree("sqrt", bytemuck::cast_slice(&z), &[0.0, 2.0, 0.0, -2.0, 0.0, 0.0, 1e19, 1e19])?;
    let mut z = [[4e30, 2e30], [4e-30, 2e-30], [1.0, -1.0]].map(|[x, y]| Complex32::new(x, y));
    let w = [[1e30, 1e30], [0.0, 2e-30], [0.0, 0.0]].map(|[x, y]| Complex32::new(x, y));
    ops.zip(&mut z, &w, |z, w| z / w)?;
    agree("a quotient", bytemuck::cast_slice(&z), &[3.0, -1.0, 1.0, -2.0, INF, -INF])
}

pub(super) fn conditions<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut x = [0.0f32, 1.0, 2.0, f32::NAN];
    // Each condition is one binary digit of the result.
    Ops::new(&target.backend).map(&mut x, |x| {
        let (low, high) = (x.le(1.0), x.ge(1.0));
        let conditions = [x.lt(1.0), low, x.gt(1.0), high, low & high, low | high, !x.equals(x)];
        conditions.into_iter().fold(Expr::from(0.0), |sum, c| 2.0 * sum + c.select(1.0, 0.0))
    })?;
    agree("the digits", &x, &[0b1100010u8, 0b0101110, 0b0011010, 0b0000001].map(f32::from))
}

/// One plan serves every value of its scalars, on either side of an operator.
pub(super) fn scalars<B: FftBackend>(target: &Target<B>) -> Checked {
    let mut ops = Ops::new(&target.backend);
    for (real, complex) in [(2.0f32, Complex32::new(1.0, -3.0)), (-0.5, Complex32::I)] {
        let mut z = [Complex32::new(1.0, 2.0), Complex32::new(-4.0, 0.5)];
        let expected = z.map(|z| (real - z) * complex + complex * z.re - z / real);
        ops.map(&mut z, |z| (real - z) * complex + complex * z.re() - z / real)?;
        agree("the result", bytemuck::cast_slice(&z), bytemuck::cast_slice(&expected))?;
    }
    Ok(0.0)
}

/// The data is each operand of each kind of last step, and also the result.
pub(super) fn real_in_place<B: FftBackend>(target: &Target<B>) -> Checked {
    let functions: [Function<f32, f32>; 8] = [
        ("itself", 0.0, |y, _| y, |y, _| y),
        ("the other", 0.0, |_, x| x, |_, x| x),
        ("the left operand", 0.0, |y, x| y - x, |y, x| y - x),
        ("the right operand", 0.0, |y, x| x * x - y, |y, x| x * x - y),
        ("both operands", 0.0, |y, _| y * y, |y, _| y * y),
        ("a function of it", 0.0, |y, _| y.sin(), |y, _| y.sin()),
        ("a function of a sum", 0.0, |y, x| (y + x).sqrt(), |y, x| (y + x).sqrt()),
        ("a choice", 0.0, |y, x| x.lt(9.0).select(y, x), |y, x| if x < 9.0 { y } else { x }),
    ];
    let mut ops = Ops::new(&target.backend);
    for len in [1, 1025] {
        let x: Vec<_> = (0..len).map(|k| (k % 17) as f32).collect();
        for (name, _, expression, oracle) in functions {
            let mut y: Vec<_> = (1..=len).map(|k| k as f32 * 4096.0).collect();
            let expected: Vec<_> = y.iter().zip(&x).map(|(&y, &x)| oracle(y, x)).collect();
            ops.zip(&mut y, &x, expression)?;
            agree(name, &y, &expected)?;
        }
    }
    Ok(0.0)
}
