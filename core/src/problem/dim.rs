//! One dimension of a problem: its logical length, and how each operand stores it.

/// How the input or the output stores one dimension.
///
/// Stored position `p`, for `p < extent`, lies `p * stride` elements from the origin and holds
/// logical index `(start + p) % period`. The period is the dimension's length, or `len / 2 + 1`
/// on the spectrum's side of a halved axis. This one rule gives zero padding (a short input),
/// cropping (a short output) and centring (a `start` of about half the length).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Side {
    /// The distance between neighbours, in elements of this operand's type.
    pub stride: isize,
    /// The logical index of the first stored element.
    pub start: usize,
    /// How many elements are stored. [`ProblemBuilder::build`](super::ProblemBuilder::build)
    /// crops an extent longer than the period to it.
    pub extent: usize,
}

/// One dimension of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Dim {
    /// The logical length; for a halved axis, the real one.
    pub len: usize,
    /// How the input stores it.
    pub input: Side,
    /// How the output stores it.
    pub output: Side,
    /// The distance between neighbours in the factor; zero broadcasts it.
    pub factor_stride: isize,
}

impl Dim {
    /// A dimension that the input and the output both store whole.
    pub fn new(len: usize, input_stride: isize, output_stride: isize) -> Self {
        let side = |stride| Side { stride, start: 0, extent: len };
        Self { len, input: side(input_stride), output: side(output_stride), factor_stride: 0 }
    }

    /// The input stores `extent` elements from logical index `start`; the rest are zero.
    #[must_use]
    pub fn with_input_range(mut self, start: usize, extent: usize) -> Self {
        (self.input.start, self.input.extent) = (start, extent);
        self
    }

    /// The output stores `extent` elements from logical index `start`; the rest are dropped.
    #[must_use]
    pub fn with_output_range(mut self, start: usize, extent: usize) -> Self {
        (self.output.start, self.output.extent) = (start, extent);
        self
    }

    /// The factor varies along this dimension.
    #[must_use]
    pub fn with_factor_stride(mut self, stride: isize) -> Self {
        self.factor_stride = stride;
        self
    }

    /// Whether both sides store all `len` elements, in order.
    pub(super) fn is_whole(&self) -> bool {
        [self.input, self.output].iter().all(|side| side.start == 0 && side.extent == self.len)
    }

    /// The one dimension that walks `inner` inside `self`, if every operand allows that.
    pub(super) fn merged(&self, inner: &Self) -> Option<Self> {
        let strides = |dim: &Self| [dim.input.stride, dim.output.stride, dim.factor_stride];
        let follows = std::iter::zip(strides(self), strides(inner))
            .all(|(outer, stride)| stride.checked_mul(inner.len as isize) == Some(outer));
        (follows && self.is_whole() && inner.is_whole()).then(|| {
            Self::new(self.len * inner.len, inner.input.stride, inner.output.stride)
                .with_factor_stride(inner.factor_stride)
        })
    }
}
