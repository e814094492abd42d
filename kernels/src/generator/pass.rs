//! One trip through device memory, as plain data: what is loaded, transformed and stored.
//!
//! A pass has a list of dimensions. The transformed ones make a *line*, which is held on chip;
//! the others are loops over lines. Everything that differs between complex, real, cosine, padded,
//! split and long transforms is in how its two [`Transfer`]s map those dimensions to memory.

use crossfft_core::Precision;

use super::layout::{IndexSum, Layout};

/// What happens on chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Flow {
    /// From the time side to the frequency side, with `exp(-2πi·jk/n)`.
    Forward,
    /// The same stages in reverse, with `exp(+2πi·jk/n)`.
    Backward,
    /// Forward, a product with the filter, and backward.
    Convolve,
}

impl Flow {
    /// The side that is loaded.
    pub fn load_side(self) -> Side {
        if self == Self::Backward { Side::Frequency } else { Side::Time }
    }

    /// The side that is stored.
    pub fn store_side(self) -> Side {
        if self == Self::Forward { Side::Frequency } else { Side::Time }
    }
}

/// The two sides of a transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Time,
    Frequency,
}

/// How much of a pass's loops is fixed in its kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Batching {
    /// The slowest loop is the outermost batch, and its length is left to the launch, so that one
    /// kernel serves any batch. A tile may straddle two of its items.
    Open,
    /// So many of the slowest loops count items, and the rest are fixed. A tile lies in one item.
    Items { loops: usize },
}

impl Batching {
    /// Every loop is fixed: the whole pass is one item.
    pub const FIXED: Self = Self::Items { loops: 0 };
}

/// What a pass gains from data that is real on the time side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symmetry {
    None,
    /// It transforms the real data itself, so half of its spectrum is enough.
    RealAxis,
    /// Its loop `dim` holds only bins `0..=len/2` of an earlier real pass.
    HalvedLoop {
        dim: usize,
        len: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pass {
    pub precision: Precision,
    pub flow: Flow,
    /// The length of each dimension.
    pub lens: Vec<usize>,
    /// For each, the dimension of the problem that it is, or is a four-step factor of.
    pub problem_dims: Vec<usize>,
    /// The dimensions that are transformed.
    pub axes: Vec<usize>,
    /// The other dimensions, fastest first. Lines are numbered in this order.
    pub loops: Vec<usize>,
    pub batching: Batching,
    pub symmetry: Symmetry,
    pub load: Transfer,
    pub store: Transfer,
    /// The spectrum that [`Flow::Convolve`] multiplies by.
    pub filter: Option<Layout>,
}

impl Pass {
    /// The elements of one line.
    pub fn points(&self) -> usize {
        self.axes.iter().fold(1, |points, &dim| self.lens[dim].saturating_mul(points))
    }

    pub fn lines(&self) -> usize {
        self.product(&self.loops)
    }

    /// The loops within an item, and those that count items.
    pub fn split_loops(&self) -> (&[usize], &[usize]) {
        match self.batching {
            Batching::Open => (&self.loops, &[]),
            Batching::Items { loops } => self.loops.split_at(self.loops.len() - loops),
        }
    }

    pub fn items(&self) -> usize {
        self.product(self.split_loops().1)
    }

    pub fn lines_per_item(&self) -> usize {
        self.product(self.split_loops().0)
    }

    /// The product of some dimensions' lengths.
    pub fn product(&self, dims: &[usize]) -> usize {
        dims.iter().map(|&dim| self.lens[dim]).product()
    }

    pub fn is_real(&self) -> bool {
        self.symmetry == Symmetry::RealAxis
    }

    /// The transfer on the time side; the load, if both are.
    pub fn time_transfer(&self) -> &Transfer {
        if self.flow == Flow::Backward { &self.store } else { &self.load }
    }

    /// The bytes that one of its transfers moves in all.
    pub fn bytes(&self, transfer: &Transfer) -> f64 {
        transfer.layout.scalars() * transfer.layout.format().bytes(self.precision) as f64
    }
}

/// A pass's first load or last store. A load applies these in the order listed, and a store in
/// reverse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Transfer {
    pub layout: Layout,
    /// Real weights, which only a load has.
    pub window: Option<Layout>,
    pub scaling: LaunchScaling,
    pub twiddle: Option<Twiddle>,
    pub chirp: Option<Chirp>,
}

impl Transfer {
    pub fn new(layout: Layout) -> Self {
        Self { layout, window: None, scaling: LaunchScaling::None, twiddle: None, chirp: None }
    }
}

/// Which of a launch's two scalars a transfer multiplies by. The sign multiplies imaginary parts:
/// conjugating both ends turns a forward transform into the inverse, so the two share kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum LaunchScaling {
    None,
    Sign,
    Scale,
    SignAndScale,
}

/// The four-step twiddle `exp(∓2πi·j·column/n)` between two passes over one axis, for index `j` of
/// `dim`. The sign is minus at a load and plus at a store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Twiddle {
    pub n: usize,
    pub dim: usize,
    pub column: IndexSum,
}

/// Bluestein's chirp `exp(∓πi·j²/n)`. Indices from `n` up are zero at a load and are dropped at a
/// store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Chirp {
    pub n: usize,
    pub inverse: bool,
    pub index: IndexSum,
}
