//! One trip through device memory, as plain data: what is read, transformed and written.
//!
//! A pass has a list of dimensions. The transformed ones make a *line*, which is held on chip;
//! the others are loops over lines. Everything that differs between complex, real, cosine, padded,
//! split and long transforms is in how its two [`End`]s map indices of those dimensions to memory.

use crossfft_core::Precision;

use super::tables::Table;
use crate::Slot;

/// An index made from a pass's dimensions: the sum of each `(dimension, weight)`.
pub(super) type Parts = Vec<(usize, usize)>;

/// What happens on chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Flow {
    /// From the time side to the frequency side, with `exp(-2πi·jk/n)`.
    Forward,
    /// The same steps in reverse, with `exp(+2πi·jk/n)`.
    Backward,
    /// Forward, a product with the factor, and backward.
    Convolve,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pass {
    pub precision: Precision,
    pub flow: Flow,
    /// The length of each dimension.
    pub lens: Vec<usize>,
    /// The dimensions that are transformed.
    pub axes: Vec<usize>,
    /// The other dimensions, fastest first. Lines are numbered in this order.
    pub loops: Vec<usize>,
    /// Whether the slowest loop's length is left to the launch, so that one kernel serves any batch.
    pub open: bool,
    /// Whether the time side is real, so that half the spectrum is enough.
    pub real: bool,
    /// A loop that holds only bins `0..=n/2` of an earlier real pass of length `n`.
    pub halved_loop: Option<(usize, usize)>,
    pub source: End,
    pub sink: End,
    /// The spectrum that [`Flow::Convolve`] multiplies by.
    pub factor: Option<Access>,
}

impl Pass {
    pub fn lines(&self) -> usize {
        self.loops.iter().map(|&dim| self.lens[dim]).product()
    }

    pub fn points(&self) -> usize {
        self.axes.iter().fold(1, |points, &dim| self.lens[dim].saturating_mul(points))
    }

    /// The end on the time side; the source, if both are.
    pub fn time_end(&self) -> &End {
        if self.flow == Flow::Backward { &self.sink } else { &self.source }
    }
}

/// A pass's first load or last store. The source applies these in the order listed, and the sink
/// in reverse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct End {
    pub access: Access,
    /// Real weights.
    pub window: Option<Access>,
    /// Multiplies by the launch's scale.
    pub scaled: bool,
    /// Multiplies the imaginary part by the launch's sign. Conjugating both ends turns a forward
    /// transform into the inverse, so the two share their kernels.
    pub signed: bool,
    pub twiddle: Option<Twiddle>,
    pub chirp: Option<Chirp>,
}

impl End {
    pub fn new(access: Access) -> Self {
        Self { access, window: None, scaled: false, signed: false, twiddle: None, chirp: None }
    }
}

/// The factor `exp(∓2πi·j·column/n)` between two passes over one axis, for index `j` of `dim`.
/// The sign is minus at a source and plus at a sink.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Twiddle {
    pub n: usize,
    pub dim: usize,
    pub column: Parts,
}

/// Bluestein's factor `exp(∓πi·j²/n)`. Indices from `n` up are zero at a source and are dropped at
/// a sink.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Chirp {
    pub n: usize,
    pub inverse: bool,
    pub index: Parts,
}

/// Where an array lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    /// So many bytes into an operand.
    Operand(Slot, usize),
    Table(Table),
}

/// How one element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Element {
    Real,
    Complex,
    /// Two real arrays.
    Split,
}

impl Element {
    /// The real numbers in one element.
    pub fn parts(self) -> usize {
        if self == Self::Real { 1 } else { 2 }
    }

    /// The real numbers that one load or store moves.
    pub fn width(self) -> usize {
        if matches!(self, Self::Real | Self::Split) { 1 } else { 2 }
    }
}

/// An array as a function of a pass's indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Access {
    pub memory: Memory,
    pub element: Element,
    /// A form other than `Plain` acts on the last of these.
    pub coordinates: Vec<Coordinate>,
    pub form: Form,
}

impl Access {
    /// The elements between neighbours along a dimension of the pass.
    pub fn stride(&self, dim: usize) -> usize {
        let of = |coordinate: &Coordinate| {
            let part = coordinate.index.iter().find(|part| part.0 == dim)?;
            Some(coordinate.stride.unsigned_abs().saturating_mul(part.1))
        };
        self.coordinates.iter().find_map(of).unwrap_or(0)
    }

    /// The real numbers that a whole pass moves through this access.
    pub fn scalars(&self) -> f64 {
        let elements: f64 = self.coordinates.iter().map(|c| c.extent as f64).product();
        elements * self.element.parts() as f64
    }
}

/// One dimension of an array. Position `p < extent` holds index `(start + p) % len`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Coordinate {
    pub index: Parts,
    pub len: usize,
    pub start: usize,
    pub extent: usize,
    pub stride: isize,
    /// Whether Hermitian symmetry negates this index.
    pub mirrored: bool,
}

impl Coordinate {
    pub fn whole(index: Parts, len: usize, stride: isize) -> Self {
        Self { index, len, start: 0, extent: len, stride, mirrored: false }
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
    /// Its coefficients: bin `k`, turned by `exp(-πi·k/2n)`, holds coefficients `k` and `n - k`.
    TrigSpectrum(Trig),
}

/// A transform of type II or III.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trig {
    pub sine: bool,
    pub orthogonal: bool,
}
