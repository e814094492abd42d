//! An [expression](crate::expr) as a backend gets it: a list of steps on real numbers, with the
//! arrays that it walks. Complex arithmetic, broadcasting and axes have all been worked out.
//!
//! Only crossfft's own backends use this. It may change in any release.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crate::problem::Domain;
pub use crate::problem::map::{Map, Numbers, Table};
pub use crate::storage::Format;
use crate::{Error, Precision, Real, Result};

/// A complex output holds the result of [`Reduction::ArgMax`] as two digits of this base, the low
/// one first, so that it is exact in either precision.
pub const POSITION_BASE: usize = 1 << f32::MANTISSA_DIGITS;

/// For each of `outputs` elements, the `steps` are computed for each of `terms` terms, and their
/// results are reduced to one. Neither count is zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// That of every step, and of every array that is not narrow.
    pub precision: Precision,
    /// The elements of the output, which is packed unless there is no reduction.
    pub outputs: usize,
    /// The terms of each: one, if there is no reduction.
    pub terms: usize,
    /// Whether neighbouring terms lie closer in memory than the terms of neighbouring outputs.
    pub terms_are_inner: bool,
    /// How the terms become one.
    pub reduction: Option<Reduction>,
    /// The weights of a sum that takes only some of its terms, which are then a bank's bins.
    pub bank: Option<Bank>,
    /// The output, then the inputs. A split array is two real ones.
    pub arrays: Vec<Operand>,
    /// How many of the arrays are the output's. A step may load them if there is no reduction.
    pub written: usize,
    /// What [`Step::Index`] counts.
    pub counters: Vec<Counter>,
    /// How many scalars a call gives.
    pub scalars: usize,
    /// Each uses only those before it, and all lead to a result.
    pub steps: Vec<Step>,
    /// The steps that give the real part of a term and, if it has one, the imaginary part.
    pub results: Vec<usize>,
}

/// One array of a formula.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// Its numbers.
    pub format: Format,
    /// Its elements. Complex ones are interleaved, and aligned only to a real number.
    pub domain: Domain,
    /// Which of them each term uses.
    pub layout: Layout,
}

impl Operand {
    /// The size of an element.
    pub fn element_bytes(&self, precision: Precision) -> usize {
        self.domain.parts() * self.format.bytes(precision)
    }
}

/// A filter bank in its place. The outputs are *slabs* of `[bands, inner]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bank {
    /// The weights.
    pub rows: Arc<SparseRows>,
    /// The elements of the axes after the filtered one.
    pub inner: usize,
}

impl Bank {
    /// The outputs in a slab.
    pub fn slab_len(&self) -> usize {
        self.rows.bands() * self.inner
    }
}

/// A matrix as compressed sparse rows. Every number fits an `i32`.
#[derive(Debug, PartialEq, Eq)]
pub struct SparseRows {
    /// The first entry of each band, then the count of entries.
    pub starts: Vec<u32>,
    /// The bin of each entry.
    pub bins: Vec<u32>,
    /// The bits of each entry's weight, an `f64`.
    pub weight_bits: Vec<u64>,
}

impl SparseRows {
    /// The number of rows.
    pub fn bands(&self) -> usize {
        self.starts.len() - 1
    }

    /// The bin and the weight of each entry of a band.
    #[inline]
    pub fn entries<T: Real>(&self, band: usize) -> impl Iterator<Item = (usize, T)> {
        let range = self.starts[band] as usize..self.starts[band + 1] as usize;
        let entries = self.bins[range.clone()].iter().zip(&self.weight_bits[range]);
        entries.map(|(&bin, &bits)| (bin as usize, T::from_f64(f64::from_bits(bits))))
    }
}

/// A position along one axis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Counter {
    /// The position of each term.
    pub layout: Layout,
    /// For a signed frequency, the axis's length, which is taken from positions in its upper half.
    pub period: Option<usize>,
}

/// An offset for each term of each output: the sum of two walks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// Over the outputs.
    pub kept: Walk,
    /// Over the terms.
    pub reduced: Walk,
}

impl Layout {
    /// Whether every offset is zero.
    pub fn is_uniform(&self) -> bool {
        self.reach() == (0..1)
    }

    /// Whether the outputs lie one after another.
    pub fn is_packed(&self) -> bool {
        matches!(self.kept.0[..], [] | [(_, 1)])
    }

    /// The offsets that it reaches.
    pub fn reach(&self) -> Range<isize> {
        let dimensions = self.kept.0.iter().chain(&self.reduced.0);
        let steps = dimensions.map(|&(len, stride)| (len as isize - 1) * stride);
        steps.fold(0..1, |reach, step| reach.start + step.min(0)..reach.end + step.max(0))
    }
}

/// The length and the stride of each dimension of a row-major count, the outermost first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Walk(pub Vec<(usize, isize)>);

impl Walk {
    /// The same walk in the fewest dimensions.
    pub(crate) fn merged(dimensions: impl Iterator<Item = (usize, isize)>) -> Self {
        let mut merged: Vec<(usize, isize)> = Vec::new();
        for (len, stride) in dimensions.filter(|&(len, _)| len != 1) {
            match merged.last_mut() {
                Some(outer) if outer.1 == len as isize * stride => *outer = (outer.0 * len, stride),
                _ => merged.push((len, stride)),
            }
        }
        Self(merged)
    }

    /// The offset at a place in the count.
    pub fn offset(&self, mut place: usize) -> isize {
        let Some((outermost, inner)) = self.0.split_first() else { return 0 };
        let mut offset = 0;
        for (len, stride) in inner.iter().rev() {
            offset += (place % len) as isize * stride;
            place /= len;
        }
        offset + place as isize * outermost.1
    }
}

/// One real number for each term. Its operands are earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// The bits of a finite `f64`.
    Constant(u64),
    /// One of the call's scalars.
    Scalar(usize),
    /// A part of an array's element.
    Load {
        /// The array's place in [`Formula::arrays`].
        array: usize,
        /// Zero for the real part, and one for the imaginary part.
        part: usize,
    },
    /// One of [`Formula::counters`].
    Index(usize),
    /// A function of one number.
    Unary(Function, [usize; 1]),
    /// A function of two.
    Binary(Operation, [usize; 2]),
    /// The second operand where the first is not zero, and the third elsewhere.
    Select([usize; 3]),
}

impl Step {
    /// The steps that this one uses.
    pub fn operands(&self) -> &[usize] {
        match self {
            Self::Unary(_, operands) => operands,
            Self::Binary(_, operands) => operands,
            Self::Select(operands) => operands,
            _ => &[],
        }
    }

    pub(crate) fn operands_mut(&mut self) -> &mut [usize] {
        match self {
            Self::Unary(_, operands) => operands,
            Self::Binary(_, operands) => operands,
            Self::Select(operands) => operands,
            _ => &mut [],
        }
    }
}

/// The function of `f64` that has this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Function {
    Neg,
    Abs,
    Sqrt,
    Exp,
    Ln,
    Log10,
    Sin,
    Cos,
    Sinh,
    Cosh,
}

/// The operation of `f64` that has this name. A comparison gives one or zero, and a minimum or a
/// maximum is NaN if either operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Hypot,
    Atan2,
    Powf,
    CopySign,
    Minimum,
    Maximum,
    Less,
    Equal,
}

/// How terms become one. The order of the work must depend only on the formula and the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Their pairwise sum.
    Sum,
    /// The square root of that.
    RootOfSum,
    /// The least, or NaN if there is one.
    Min,
    /// The greatest, or NaN if there is one.
    Max,
    /// The number of the first NaN or, with none, of the first greatest term.
    ArgMax,
}

/// A formula that a backend has made ready.
#[derive(Debug)]
pub struct FormulaPlan {
    /// The scratch memory that each run needs.
    pub workspace_bytes: usize,
    own: Box<dyn Any + Send + Sync>,
}

impl FormulaPlan {
    /// Wraps the backend's own plan.
    pub fn new(own: impl Any + Send + Sync, workspace_bytes: usize) -> Self {
        Self { workspace_bytes, own: Box::new(own) }
    }

    /// What was wrapped.
    pub fn own<P: Any>(&self) -> Result<&P> {
        let foreign = || Error::Invalid("the expression was planned by another backend".into());
        self.own.downcast_ref().ok_or_else(foreign)
    }
}
