//! The elementary functions. `library.wgsl` reduces their arguments, and ends in the Taylor series
//! that are written here, each as long as the precision needs.

use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};

use crossfft_core::Precision;

use super::expression::literal;

/// A power series, and the largest magnitude of its argument.
struct Series {
    name: &'static str,
    reach: f64,
    coefficient: fn(i32) -> f64,
}

fn inverse_factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product::<f64>().recip()
}

const SERIES: [Series; 4] = [
    // (exp(x) - 1 - x) / x², where x is at most about half of ln 2.
    Series { name: "exp_series", reach: 0.55 * LN_2, coefficient: |k| inverse_factorial(k + 2) },
    // (sinh(x) - x) / x³ as a function of x². At -x² it is (x - sin(x)) / x³.
    Series { name: "sinh_series", reach: 1.0, coefficient: |k| inverse_factorial(2 * k + 3) },
    // (cosh(x) - 1) / x², in the same way.
    Series {
        name: "cosh_series",
        reach: FRAC_PI_4 * FRAC_PI_4,
        coefficient: |k| inverse_factorial(2 * k + 2),
    },
    // (atanh(x) - x) / x³, in the same way, where x is at most tan(π/8).
    Series {
        name: "atanh_series",
        reach: (SQRT_2 - 1.0) * (SQRT_2 - 1.0),
        coefficient: |k| f64::from(2 * k + 3).recip(),
    },
];

impl Series {
    /// Its function, by Horner's rule, up to the first term that is below a quarter of ε.
    fn function(&self, precision: Precision) -> String {
        let Self { name, reach, coefficient } = *self;
        let counts = |&k: &i32| coefficient(k) * reach.powi(k) > precision.epsilon() / 4.0;
        let terms: Vec<_> = (0..).take_while(counts).map(coefficient).collect();
        let sum = (terms.into_iter().rev().map(|term| literal(term, precision)))
            .reduce(|inner, term| format!("({inner}) * x + {term}"))
            .unwrap_or_default();
        format!("fn {name}(x: real) -> real {{ return {sum}; }}\n")
    }
}

pub(super) fn source(precision: Precision) -> String {
    let series: String = SERIES.iter().map(|series| series.function(precision)).collect();
    format!("{series}\n{}", include_str!("library.wgsl"))
}
