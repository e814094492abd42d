//! Where an array lies, as a function of a pass's indices.

use std::sync::Arc;

use crossfft_core::Precision;
use crossfft_core::formula::{Format, Map};

use super::tables::Table;
use crate::Slot;
use crate::tree::Caching;

/// An index made from a pass's dimensions: the sum of each `(dimension, weight)`.
pub(super) type IndexSum = Vec<(usize, usize)>;

/// The memory that holds an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    /// The input, the output or the factor.
    Operand(Slot),
    /// One of the workspace's two halves, which passes that cannot work in place alternate between.
    Workspace {
        half: usize,
    },
    /// A group's shared memory, between two passes that the group runs in turn.
    Shared,
    Table(Table),
}

/// How one element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Element {
    Real,
    Complex,
    /// In two real arrays.
    Split,
}

impl Element {
    /// The real numbers in one element.
    pub fn parts(self) -> usize {
        if self == Self::Real { 1 } else { 2 }
    }

    /// The real numbers that one load or store moves.
    pub fn width(self) -> usize {
        if self == Self::Complex { 2 } else { 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Layout {
    pub memory: Memory,
    pub element: Element,
    /// A form other than `Plain` acts on the last of these.
    pub coordinates: Vec<Coordinate>,
    pub form: Form,
    pub caching: Caching,
    /// The caller's expression, between the stored elements and those that the form has.
    pub map: Option<Arc<Map>>,
}

impl Layout {
    pub fn new(memory: Memory, element: Element, coordinates: Vec<Coordinate>, form: Form) -> Self {
        Self { memory, element, coordinates, form, caching: Caching::Normal, map: None }
    }

    pub fn format(&self) -> Format {
        self.map.as_ref().map_or(Format::Native, |map| map.format)
    }

    /// The bytes that one load or store moves.
    pub fn access_bytes(&self, precision: Precision) -> usize {
        self.element.width() * self.format().bytes(precision)
    }

    /// The elements between neighbours along a dimension of the pass, in either direction.
    pub fn stride(&self, dim: usize) -> usize {
        self.signed_stride(dim).unsigned_abs()
    }

    pub fn signed_stride(&self, dim: usize) -> isize {
        let of = |coordinate: &Coordinate| {
            let &(_, weight) = coordinate.index.iter().find(|term| term.0 == dim)?;
            Some(coordinate.stride.saturating_mul(weight as isize))
        };
        self.coordinates.iter().find_map(of).unwrap_or(0)
    }

    /// The real numbers that a whole pass moves through this layout.
    pub fn scalars(&self) -> f64 {
        let elements: f64 = self.coordinates.iter().map(|c| c.extent as f64).product();
        elements * self.element.parts() as f64
    }
}

/// One dimension of an array. Position `p < extent` holds index `(start + p) % len`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Coordinate {
    pub index: IndexSum,
    pub len: usize,
    pub start: usize,
    pub extent: usize,
    pub stride: isize,
    /// Whether Hermitian symmetry negates this index.
    pub mirrored: bool,
    /// If the array is a ring along this dimension: the positions after which it starts again.
    pub ring: Option<usize>,
}

impl Coordinate {
    pub fn whole(index: IndexSum, len: usize, stride: isize) -> Self {
        Self { index, len, start: 0, extent: len, stride, mirrored: false, ring: None }
    }

    /// Whether this is the pass's first dimension: the outermost batch, if there is one.
    pub fn is_outermost(&self) -> bool {
        self.index == [(0, 1)]
    }
}

/// How the values that a pass computes with relate to those that are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Plain,
    /// Only bins `0..=len/2` are stored; the rest are their mirror images, conjugated.
    HalfSpectrum,
    /// The samples of a cosine or sine transform: the even ones, then the odd ones reversed.
    TrigSignal(Trig),
    /// Its coefficients: bin `k`, rotated by `exp(-πi·k/2n)`, holds coefficients `k` and `n - k`.
    TrigSpectrum(Trig),
}

/// A cosine or sine transform of type II or III.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trig {
    pub sine: bool,
    pub orthogonal: bool,
}
