//! The four conventions for scaling a transform and its inverse.

use std::fmt;
use std::str::FromStr;

use crate::problem::Scaling;
use crate::{Error, Result};

/// Which direction is divided by `N`, the product of the transform's logical lengths. The names
/// are NumPy's, and a value parses from and prints as its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Both, by `√N`.
    Ortho,
    /// The forward transform.
    Forward,
    /// Neither, as in cuFFT and FFTW: a round trip multiplies by `N`.
    None,
}

impl Norm {
    /// The scaling of the forward transform, and that of the inverse.
    pub fn scalings(self) -> (Scaling, Scaling) {
        match self {
            Self::Backward => (Scaling::None, Scaling::Full),
            Self::Ortho => (Scaling::Ortho, Scaling::Ortho),
            Self::Forward => (Scaling::Full, Scaling::None),
            Self::None => (Scaling::None, Scaling::None),
        }
    }
}

impl fmt::Display for Norm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Backward => "backward",
            Self::Ortho => "ortho",
            Self::Forward => "forward",
            Self::None => "none",
        })
    }
}

impl FromStr for Norm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let all = [Self::Backward, Self::Ortho, Self::Forward, Self::None];
        all.into_iter().find(|norm| norm.to_string() == text).ok_or_else(|| {
            Error::Invalid(format!("`{text:.80}` is not backward, ortho, forward or none"))
        })
    }
}
