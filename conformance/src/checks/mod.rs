//! The ways of checking a result, by the size of the problem: [`runner`] holds every element to
//! the oracle, [`identities`] takes one long line, and [`separable`] and [`impulses`] make their
//! data on the device and take any size that it holds.

mod arrays;
pub(crate) mod direct;
pub(crate) mod identities;
pub(crate) mod impulses;
pub(crate) mod metered;
pub(crate) mod runner;
pub(crate) mod separable;

use crossfft_core::{Complex64, Error};

pub(crate) use arrays::Plane;

/// The largest share of its bound that an error took, or why the check stopped.
pub(crate) type Checked = Result<f64, Stop>;

/// Why a check did not pass.
#[derive(Debug)]
pub(crate) enum Stop {
    Failed(String),
    /// The backend answered [`Error::Unsupported`], which only some engines and devices may.
    Declined(String),
    /// The machine lacks something that the check needs.
    Skipped(String),
}

impl Stop {
    /// Says which part of a check failed.
    pub fn during(self, part: &str) -> Self {
        match self {
            Self::Failed(reason) => Self::Failed(format!("in {part}, {reason}")),
            other => other,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Unsupported(reason) => Self::Declined(reason),
            other => Self::Failed(other.to_string()),
        }
    }
}

/// Fails the check, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::checks::Stop::Failed(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// The L2 norm.
pub(crate) fn norm(values: &[Complex64]) -> f64 {
    values.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt()
}

/// Checks that the relative L2 error of `actual` is within `bound`.
pub(crate) fn close(
    what: &str,
    actual: &[Complex64],
    expected: &[Complex64],
    bound: f64,
) -> Checked {
    let lengths = (actual.len(), expected.len());
    ensure!(lengths.0 == lengths.1, "{what} has {} elements, not {}", lengths.0, lengths.1);
    let gaps: Vec<_> = actual.iter().zip(expected).map(|(a, b)| a - b).collect();
    let error = norm(&gaps) / norm(expected).max(f64::MIN_POSITIVE);
    ensure!(error <= bound, "{}", {
        let worst = (0..gaps.len()).max_by(|&a, &b| gaps[a].norm().total_cmp(&gaps[b].norm()));
        let worst = worst.unwrap_or(0);
        format!(
            "{what} has a relative error of {error:.2e}, over the bound of {bound:.2e}; element \
             {worst} is {:e}, not {:e}",
            actual[worst], expected[worst]
        )
    });
    Ok(if error > 0.0 { error / bound } else { 0.0 })
}
