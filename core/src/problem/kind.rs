//! The operations that a problem can describe, and its other plain choices.

/// What a problem computes, before scaling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Complex to complex, with `exp(-2πi·jk/n)`.
    Forward,
    /// Complex to complex, with `exp(+2πi·jk/n)`.
    Inverse,
    /// Real to complex. The last axis keeps `len / 2 + 1` bins.
    RealForward,
    /// Complex to real: [`Inverse`](Self::Inverse) along all axes but the last, then the Hermitian
    /// inverse along the last, which ignores the imaginary parts of its bins 0 and `len / 2`
    /// (the latter for an even length).
    RealInverse,
    /// `scipy.fft.dctn`, real to real. An inverse is the transform of the inverse type.
    Dct(TrigType),
    /// `scipy.fft.dstn`, real to real.
    Dst(TrigType),
    /// `Forward`, a product with the factor, then `Inverse`. With [`Scaling::Full`] this is the
    /// circular convolution with the filter whose spectrum is the factor.
    Convolve,
    /// `RealForward`, a product with the factor, then `RealInverse`.
    RealConvolve,
    /// An operation on each element.
    Pointwise(Pointwise),
    /// An inverse STFT: see [`OverlapAdd`](super::OverlapAdd). This is not a stable part of the
    /// interface, so a backend of another crate declines it.
    #[doc(hidden)]
    OverlapAdd { domain: Domain, hop: usize },
}

impl Kind {
    /// The type of the input's elements.
    pub fn input_domain(self) -> Domain {
        match self {
            Self::Forward | Self::Inverse | Self::RealInverse | Self::Convolve => Domain::Complex,
            Self::RealForward | Self::Dct(_) | Self::Dst(_) | Self::RealConvolve => Domain::Real,
            Self::Pointwise(pointwise) => pointwise.input,
            Self::OverlapAdd { .. } => Domain::Complex,
        }
    }

    /// The type of the output's elements.
    pub fn output_domain(self) -> Domain {
        match self {
            Self::RealForward => Domain::Complex,
            Self::RealInverse => Domain::Real,
            Self::Pointwise(pointwise) => pointwise.output,
            Self::OverlapAdd { domain, .. } => domain,
            _ => self.input_domain(),
        }
    }

    /// The periods of the input and of the output along an axis of logical length `len`.
    pub fn periods(self, len: usize, is_last_axis: bool) -> (usize, usize) {
        match self {
            Self::RealForward if is_last_axis => (len, len / 2 + 1),
            Self::RealInverse if is_last_axis => (len / 2 + 1, len),
            Self::OverlapAdd { domain, .. } if is_last_axis => {
                (domain.transforms()[1].periods(len, true).0, usize::MAX)
            }
            Self::OverlapAdd { .. } => (len, 1),
            _ => (len, len),
        }
    }

    /// Whether the last axis is halved at some point.
    pub(super) fn halves(self) -> bool {
        matches!(self, Self::RealForward | Self::RealInverse | Self::RealConvolve)
    }
}

/// The four types of cosine and sine transform, numbered as in SciPy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TrigType {
    /// Type I, its own inverse. The cosine transform needs a length of at least 2.
    I,
    /// Type II, "the" DCT; its inverse is type III.
    II,
    /// Type III; its inverse is type II.
    III,
    /// Type IV, its own inverse.
    IV,
}

impl TrigType {
    /// The type that undoes this one, up to scale.
    #[must_use]
    pub fn inverse(self) -> Self {
        match self {
            Self::II => Self::III,
            Self::III => Self::II,
            other => other,
        }
    }
}

/// Whether an operand's elements are real or complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// One number to an element.
    Real,
    /// Two numbers to an element.
    Complex,
}

impl Domain {
    /// The domain of an element type.
    pub(crate) const fn of<E: crate::Element>() -> Self {
        if E::IS_COMPLEX { Self::Complex } else { Self::Real }
    }

    /// The forward and the inverse Fourier transform of signals in this domain.
    pub(crate) const fn transforms(self) -> [Kind; 2] {
        match self {
            Self::Real => [Kind::RealForward, Kind::RealInverse],
            Self::Complex => [Kind::Forward, Kind::Inverse],
        }
    }

    /// The real numbers in one element.
    pub const fn parts(self) -> usize {
        match self {
            Self::Real => 1,
            Self::Complex => 2,
        }
    }
}

/// An operation on each element `x` of the input and `w` of the factor, with the scalar `α` of
/// [`Operands::alpha`](crate::backend::Operands::alpha).
///
/// A real operand has no imaginary part, and a real output takes the real part of the result.
/// The [`Side`](super::Side) rule applies to every batch dimension, so one `Copy` pads, crops and
/// shifts; where the input stores nothing, `x` is zero. A product may have one axis, stored whole
/// by the input, which it is summed over in rising order; the output has one element along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pointwise {
    /// The operation.
    pub op: Op,
    /// The type of `x`.
    pub input: Domain,
    /// The type of `w`, for the operations that have one.
    pub factor: Domain,
    /// The type of the output.
    pub output: Domain,
    /// Whether the result is added to the output instead of replacing it.
    pub accumulate: bool,
}

impl Pointwise {
    /// An operation that replaces the output, and whose factor, if any, has the input's type.
    pub fn new(op: Op, input: Domain, output: Domain) -> Self {
        Self { op, input, factor: input, output, accumulate: false }
    }

    /// Sets the type of the factor.
    #[must_use]
    pub fn with_factor(mut self, factor: Domain) -> Self {
        self.factor = factor;
        self
    }

    /// Adds the result to the output.
    #[must_use]
    pub fn accumulating(mut self) -> Self {
        self.accumulate = true;
        self
    }
}

/// The formula of a [`Pointwise`] problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `α`; the input is not read.
    Fill,
    /// `x`, bit for bit.
    Copy,
    /// `α·x`. A real `α` multiplies each part on its own.
    Scale,
    /// `α·conj(x)`.
    Conjugate,
    /// `α·x·w`.
    Multiply,
    /// `α·x·conj(w)`.
    MultiplyConjugate,
    /// `α·|x|`, with no overflow or underflow on the way.
    Magnitude,
    /// `α·|x|²`.
    Power,
    /// `α·x/|x|`, and zero where `x` is zero.
    Sign,
}

/// What a transform's result is divided by, in terms of `N`: the product of its logical lengths,
/// or of the periods `2(n-1)`, `2(n+1)` or `2n` of a cosine or sine transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scaling {
    /// 1.
    #[default]
    None,
    /// `√N`. A cosine or sine transform also has its end points weighted so that it is
    /// orthogonal, as SciPy's `norm="ortho"` does.
    Ortho,
    /// `N`.
    Full,
}

/// Where the output lies, and whether the input survives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// The output is elsewhere, and the input is left as it was.
    #[default]
    OutOfPlace,
    /// The output is elsewhere, and the input's elements may be used as scratch. The input is
    /// stored whole and no two of its elements overlap.
    Destructive,
    /// The input and the output have one origin, store every element, and have the same strides in
    /// bytes, except that a halved axis has stride 1 on both sides, in a row with room for its bins.
    InPlace,
}
