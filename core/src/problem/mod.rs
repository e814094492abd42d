//! The description of one operation on strided arrays: all that a backend needs to plan it.
//!
//! A [`Problem`] is valid and canonical by construction. Its dimensions are in two lists: the
//! [axes](Problem::axes) that the operation works along, and the [batch](Problem::batch) of
//! independent items. An operation runs in this order:
//!
//! 1. The input is read through its [`Side`] of each dimension; what is not stored is zero.
//! 2. It is multiplied by the window, if there is one.
//! 3. The [`Kind`] of operation is applied to the logical array, and the result is scaled.
//! 4. The part that the output's `Side`s store is written.

mod builder;
mod dim;
mod kind;
pub(crate) mod map;
mod overlap_add;
mod text;

use std::ops::Range;
use std::sync::Arc;

pub use builder::ProblemBuilder;
pub use dim::{Dim, Side};
pub use kind::{Domain, Kind, Op, Placement, Pointwise, Scaling, TrigType};
#[doc(hidden)]
pub use overlap_add::OverlapAdd;

use crate::Precision;

/// The most dimensions that a problem may have.
pub const MAX_RANK: usize = 32;

/// One checked operation, in canonical form.
///
/// Canonical form drops dimensions of length 1, sorts both lists by falling output stride, and
/// merges batch dimensions that are contiguous in every operand. The halved axis of a real
/// transform stays last among the axes, cosine and sine transforms keep all of theirs unless they
/// are orthonormal, and every transform keeps at least one.
///
/// A problem prints to and parses from one short string,
/// `KIND:PRECISION:BATCH:AXES[:FLAG...]`, where a dimension is `length/input stride/output
/// stride[/factor stride][@iSTART+EXTENT][@oSTART+EXTENT]`:
///
/// ```
/// use crossfft_core::problem::{Kind, Problem};
///
/// let problem: Problem = "rfft:f32:64/1024/513:1024/1/1:ortho".parse()?;
/// assert_eq!(problem.kind(), Kind::RealForward);
/// assert_eq!(problem.axes()[0].output.extent, 513);
/// assert_eq!(problem.scale(), 1.0 / 32.0);
/// # Ok::<(), crossfft_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    kind: Kind,
    precision: Precision,
    batch: Vec<Dim>,
    axes: Vec<Dim>,
    scaling: Scaling,
    placement: Placement,
    split_input: bool,
    split_output: bool,
    windowed: bool,
    maps: [Option<Arc<map::Map>>; 2],
}

impl Problem {
    /// The operation.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The precision of every operand.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The dimensions along which items are independent.
    pub fn batch(&self) -> &[Dim] {
        &self.batch
    }

    /// The dimensions that are transformed, or that a pointwise product is summed over. A real
    /// transform halves the last.
    pub fn axes(&self) -> &[Dim] {
        &self.axes
    }

    /// The batch, then the axes.
    pub fn dims(&self) -> impl DoubleEndedIterator<Item = &Dim> + Clone {
        self.batch.iter().chain(&self.axes)
    }

    /// How the result is scaled; see [`scale`](Self::scale).
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// Where the output lies, and whether the input survives.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// Whether the input's real and imaginary parts are two real arrays with the same strides.
    pub fn has_split_input(&self) -> bool {
        self.split_input
    }

    /// Whether the output's real and imaginary parts are two real arrays with the same strides.
    pub fn has_split_output(&self) -> bool {
        self.split_output
    }

    /// Whether the input of a Fourier transform is multiplied by the real factor as it is read.
    pub fn is_windowed(&self) -> bool {
        self.windowed
    }

    /// The type of the factor operand, if there is one. It is interleaved, and is indexed by the
    /// logical index of each dimension times [`Dim::factor_stride`].
    pub fn factor_domain(&self) -> Option<Domain> {
        match self.kind {
            Kind::Convolve | Kind::RealConvolve => Some(Domain::Complex),
            Kind::Pointwise(Pointwise {
                op: Op::Multiply | Op::MultiplyConjugate, factor, ..
            }) => Some(factor),
            Kind::OverlapAdd { .. } => Some(Domain::Real),
            _ => self.windowed.then_some(Domain::Real),
        }
    }

    /// Whether there is nothing to do, because a batch dimension has length zero.
    pub fn is_empty(&self) -> bool {
        self.batch.iter().any(|dim| dim.len == 0)
    }

    /// Whether every backend must take this problem: a pointwise one, or a Fourier transform of
    /// interleaved data, perhaps padded with zeros at the end, that has no window and whose output
    /// is stored whole and unshifted.
    ///
    /// The basic problems are fixed. One with a [`Kind`], [`Op`] or [`Precision`] that a later
    /// version adds will not be basic, so a backend that declines it stays correct.
    pub fn is_basic(&self) -> bool {
        let plain = |(index, dim): (usize, &Dim)| {
            let whole = self.kind.periods(dim.len, index + 1 == self.axes.len()).1;
            dim.input.start == 0 && dim.output.start == 0 && dim.output.extent == whole
        };
        match self.kind {
            _ if self.has_maps() => false,
            Kind::Pointwise(Pointwise { op, .. }) => match op {
                Op::Fill | Op::Copy | Op::Scale | Op::Conjugate | Op::Sign => true,
                Op::Multiply | Op::MultiplyConjugate | Op::Magnitude | Op::Power => true,
            },
            Kind::Forward | Kind::Inverse | Kind::RealForward | Kind::RealInverse => {
                !(self.split_input || self.split_output || self.windowed)
                    && self.axes.iter().enumerate().all(plain)
            }
            _ => false,
        }
    }

    /// The logical points in one transform.
    pub fn points(&self) -> usize {
        self.axes.iter().map(|dim| dim.len).product()
    }

    /// The items in the batch.
    pub fn batch_count(&self) -> usize {
        self.batch.iter().map(|dim| dim.len).product()
    }

    /// The number that the unnormalised result is multiplied by.
    pub fn scale(&self) -> f64 {
        let period = |dim: &Dim| match (self.kind, dim.len as f64) {
            (Kind::Dct(TrigType::I), n) => 2.0 * (n - 1.0),
            (Kind::Dst(TrigType::I), n) => 2.0 * (n + 1.0),
            (Kind::Dct(_) | Kind::Dst(_), n) => 2.0 * n,
            (_, n) => n,
        };
        let size: f64 = self.axes.iter().map(period).product();
        match self.scaling {
            Scaling::None => 1.0,
            Scaling::Ortho => size.recip().sqrt(),
            Scaling::Full => size.recip(),
        }
    }

    /// The element offsets, from the element whose indices are all zero, that the input reaches.
    pub fn input_reach(&self) -> Range<isize> {
        reach(self.dims().map(|dim| (dim.input.extent, dim.input.stride))).unwrap_or_default()
    }

    /// The element offsets that the output reaches.
    pub fn output_reach(&self) -> Range<isize> {
        reach(self.dims().map(|dim| (dim.output.extent, dim.output.stride))).unwrap_or_default()
    }

    /// The element offsets that the factor reaches.
    pub fn factor_reach(&self) -> Range<isize> {
        reach(self.factor_layout()).unwrap_or_default()
    }

    /// The extent and stride of the factor in each dimension.
    pub(crate) fn factor_layout(&self) -> impl Iterator<Item = (usize, isize)> {
        let rank = self.batch.len() + self.axes.len();
        let table = OverlapAdd::of(self).map(|t| t.weights_len().saturating_add(t.gains_len()));
        self.dims().enumerate().map(move |(index, dim)| {
            if let Some(len) = table.filter(|_| index + 1 == rank) {
                return (len, 1);
            }
            let halved = self.kind == Kind::RealConvolve && index + 1 == rank;
            (if halved { dim.len / 2 + 1 } else { dim.len }, dim.factor_stride)
        })
    }
}

/// The offsets that dimensions of `(extent, stride)` reach, or `None` if they overflow.
fn reach(dims: impl Iterator<Item = (usize, isize)>) -> Option<Range<isize>> {
    let mut range = 0..1isize;
    for (extent, stride) in dims {
        if extent == 0 {
            return Some(0..0);
        }
        let step = isize::try_from(extent - 1).ok()?.checked_mul(stride)?;
        let end = if step < 0 { &mut range.start } else { &mut range.end };
        *end = end.checked_add(step)?;
    }
    Some(range)
}
