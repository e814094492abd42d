//! The part of a convolution that is kept.

use crate::names::names;

/// Which part of a convolution is kept, for `n` samples and a filter of `m` along an axis. The
/// first three are those of `scipy.signal.fftconvolve`. A value parses from and prints as its name
/// in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConvolutionMode {
    /// All `n + m - 1` samples.
    #[default]
    Full,
    /// The `n` in the middle, from index `(m - 1) / 2` of the full result.
    Same,
    /// The `|n - m| + 1` that no padding reaches. One operand must be the longer along every axis.
    Valid,
    /// The `n` of a periodic signal. The filter may be shorter than the signal, but not longer.
    Circular,
}

names!(ConvolutionMode { Full: "full", Same: "same", Valid: "valid", Circular: "circular" });
