//! The ways to do one pass, as plain data.
//!
//! Each prints as its label, which is what `explain` shows and what the tuning file stores. So a
//! label, once released, has to keep its meaning.

use std::fmt;
use std::ops::Deref;

use crate::isa::InstructionSet;

/// How the lines of a pass are transformed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Algorithm {
    /// One line to a lane, through a block of scratch memory. It takes any kind and layout.
    Across(Across),
    /// Adjacent complex columns of one butterfly each, where they lie.
    ButterflyColumns(InstructionSet),
    /// Adjacent real columns times a matrix.
    MatrixColumns(InstructionSet),
    /// A packed line at a time. Lines that are not packed are copied.
    Along(Along),
    /// Long complex lines that are strided or split, where they lie.
    StridedFourStep(FourStep),
    /// rustfft.
    Vendor,
}

/// A pass with one line to a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Across {
    pub set: InstructionSet,
    /// The loop of the pass whose lines fill the lanes, counted from the innermost.
    pub lane_loop: usize,
    /// The vectors in each cell of a block.
    pub vectors: usize,
    /// How the complex transform behind the pass is done.
    pub method: Method,
    /// The radices of that transform, or of its convolution.
    pub radices: Radices,
}

/// The algorithm of a complex transform across lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    CooleyTukey,
    Rader,
    Bluestein,
}

/// A transform of packed lines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Along {
    /// A stage for each radix, through scratch memory.
    CooleyTukey(InstructionSet, Radices),
    /// Two stages in registers.
    InRegisters(InstructionSet),
    /// One butterfly, on a vector's worth of lines that are transposed in registers.
    ButterflyRows(InstructionSet),
    /// One butterfly, with a number to a register, for a complex line or a real one.
    StraightLine(InstructionSet),
    /// The sums that define a complex transform.
    Direct(InstructionSet),
    /// The product with a real matrix, for any kind.
    Matrix(InstructionSet),
    FourStep(FourStep),
    /// A prime length, by transforms of one point fewer.
    Rader(Box<Along>),
    /// Any length, by transforms of this longer one.
    Bluestein(usize, Box<Along>),
    /// A real line, by a complex transform of half its length.
    EvenReal(Box<Along>),
    /// A real line, by a complex transform of its whole length.
    OddReal(Box<Along>),
    /// A cosine or sine transform of type II or III, by a real transform.
    Makhoul(Box<Along>),
}

/// One line as a matrix, whose columns and then rows are transformed across lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FourStep {
    pub column_len: usize,
    pub columns: Across,
    pub rows: Across,
}

impl Along {
    /// The instruction set of the complex transform at its heart. What is wrapped round that uses the
    /// same, as a load has to wait for recent stores that are narrower than itself.
    pub fn set(&self) -> InstructionSet {
        match self {
            Self::CooleyTukey(set, _)
            | Self::InRegisters(set)
            | Self::ButterflyRows(set)
            | Self::StraightLine(set)
            | Self::Direct(set)
            | Self::Matrix(set) => *set,
            Self::FourStep(four_step) => four_step.columns.set,
            Self::Rader(inner)
            | Self::Bluestein(_, inner)
            | Self::EvenReal(inner)
            | Self::OddReal(inner)
            | Self::Makhoul(inner) => inner.set(),
        }
    }

    /// The transform at its heart.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Rader(inner)
            | Self::Bluestein(_, inner)
            | Self::EvenReal(inner)
            | Self::OddReal(inner)
            | Self::Makhoul(inner) => inner.innermost(),
            _ => self,
        }
    }
}

/// The radices of a transform, in the order of its stages.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Radices {
    len: u8,
    list: [u8; Self::MOST],
}

impl Radices {
    /// No line that takes radices has more prime factors than this, counting 4 as one.
    const MOST: usize = 23;

    /// The same stages after one of `radix`.
    #[must_use]
    pub fn after(mut self, radix: usize) -> Self {
        self.list.copy_within(..Self::MOST - 1, 1);
        (self.list[0], self.len) = (radix as u8, self.len + 1);
        self
    }

    /// The same stages before one of `radix`.
    #[must_use]
    pub fn before(mut self, radix: usize) -> Self {
        self.list[usize::from(self.len)] = radix as u8;
        self.len += 1;
        self
    }

    #[must_use]
    pub fn largest_first(mut self) -> Self {
        self.list[..usize::from(self.len)].sort_unstable_by(|a, b| b.cmp(a));
        self
    }

    pub fn each(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        self.iter().map(|&radix| usize::from(radix))
    }

    /// The length of the transform.
    pub fn product(&self) -> usize {
        self.each().product()
    }
}

impl Deref for Radices {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.list[..usize::from(self.len)]
    }
}

impl fmt::Display for Radices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "radix {}", self.first().unwrap_or(&1))?;
        self.iter().skip(1).try_for_each(|radix| write!(f, "x{radix}"))
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Across(across) => across.fmt(f),
            Self::ButterflyColumns(set) => write!(f, "butterfly-columns {set}"),
            Self::MatrixColumns(set) => write!(f, "matrix-columns {set}"),
            Self::Along(along) => along.fmt(f),
            Self::StridedFourStep(four_step) => write!(f, "strided {four_step}"),
            Self::Vendor => f.write_str("rustfft"),
        }
    }
}

impl fmt::Display for Across {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { set, lane_loop, vectors, method, radices } = self;
        write!(f, "across {set} by {vectors} ")?;
        if *lane_loop > 0 {
            write!(f, "of loop {lane_loop} ")?;
        }
        match method {
            Method::CooleyTukey => radices.fmt(f),
            Method::Rader => write!(f, "Rader({radices})"),
            Method::Bluestein => write!(f, "Bluestein({radices})"),
        }
    }
}

impl fmt::Display for Along {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CooleyTukey(set, radices) => write!(f, "along {set} {radices}"),
            Self::InRegisters(set) => write!(f, "in-registers {set}"),
            Self::ButterflyRows(set) => write!(f, "butterfly-rows {set}"),
            Self::StraightLine(set) => write!(f, "straight-line {set}"),
            Self::Direct(set) => write!(f, "direct {set}"),
            Self::Matrix(set) => write!(f, "matrix-rows {set}"),
            Self::FourStep(four_step) => four_step.fmt(f),
            Self::Rader(inner) => write!(f, "Rader({inner})"),
            Self::Bluestein(padded, inner) => write!(f, "Bluestein({padded}, {inner})"),
            Self::EvenReal(inner) => write!(f, "even-real({inner})"),
            Self::OddReal(inner) => write!(f, "odd-real({inner})"),
            Self::Makhoul(inner) => write!(f, "Makhoul({inner})"),
        }
    }
}

impl fmt::Display for FourStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "four-step({}, {}, {})", self.column_len, self.columns, self.rows)
    }
}
