//! One transform of every line along one axis, as plain data. Strides and distances are in bytes.
//!
//! A pass may read and write the same lines, so an algorithm reads all of a line before it writes any.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use crossfft_core::problem::{Domain, Kind, TrigType};

use crate::operands::{Arrays, Place, Slot};

/// How a pass reads or writes a line: position `p` below `extent` holds logical index
/// `(start + p) % period`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub slot: Slot,
    pub domain: Domain,
    /// Whether the real and the imaginary parts are two arrays.
    pub split: bool,
    pub stride: isize,
    pub start: usize,
    pub extent: usize,
    pub period: usize,
}

impl Layout {
    /// A whole line in one run of memory, of real numbers of `width` bytes.
    pub fn packed(slot: Slot, domain: Domain, width: usize, len: usize) -> Self {
        let stride = (domain.parts() * width) as isize;
        Self { slot, domain, split: false, stride, start: 0, extent: len, period: len }
    }

    /// Whether the line is neither padded, cropped nor shifted.
    pub fn is_whole(&self) -> bool {
        self.start == 0 && self.extent == self.period
    }

    /// Whether what is stored of a line is one run of memory.
    pub fn is_contiguous(&self, width: usize) -> bool {
        !self.split && self.stride == (width * self.domain.parts()) as isize
    }

    /// Whether the line is whole and contiguous.
    pub fn is_packed(&self, width: usize) -> bool {
        self.is_whole() && self.is_contiguous(width)
    }

    /// Whether the line is whole, and split into two runs of memory.
    pub fn is_two_planes(&self, width: usize) -> bool {
        self.is_whole() && self.split && self.stride == width as isize
    }

    /// The real numbers that are stored of a line.
    pub fn numbers(&self) -> usize {
        self.extent * self.domain.parts()
    }

    /// The logical index at a stored position.
    #[inline(always)]
    pub fn index(&self, position: usize) -> usize {
        let index = self.start + position;
        if index < self.period { index } else { index - self.period }
    }
}

/// A dimension across the lines, with its batch distance in each operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loop {
    pub count: usize,
    pub from: isize,
    pub to: isize,
    pub factor: isize,
}

impl Loop {
    pub const ONCE: Self = Self { count: 1, from: 0, to: 0, factor: 0 };
}

/// Where one line starts in each operand.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LineStart {
    pub from: Place,
    pub to: Place,
    pub factor: *const u8,
}

impl LineStart {
    #[inline(always)]
    pub fn moved(self, along: &Loop, times: usize) -> Self {
        let times = times as isize;
        Self {
            from: self.from.moved(along.from * times),
            to: self.to.moved(along.to * times),
            factor: self.factor.wrapping_offset(along.factor * times),
        }
    }
}

/// What is done to each line, wherever it lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub kind: Kind,
    pub len: usize,
    /// The factor of the result. Every algorithm applies it in its last multiplication: any earlier,
    /// and small data would pass through subnormal numbers and lose digits.
    pub scale: f64,
    /// Whether a cosine or sine transform weights its end points to be orthogonal.
    pub ortho: bool,
}

impl Transform {
    /// An unscaled complex transform.
    pub fn complex(len: usize, inverse: bool) -> Self {
        let kind = if inverse { Kind::Inverse } else { Kind::Forward };
        Self { kind, len, scale: 1.0, ortho: false }
    }

    pub fn scaled(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.kind, Kind::Forward | Kind::Inverse)
    }

    /// Whether it is a complex or a real Fourier transform, and nothing more.
    pub fn is_fourier(&self) -> bool {
        self.is_complex() || matches!(self.kind, Kind::RealForward | Kind::RealInverse)
    }

    pub fn is_trig(&self) -> bool {
        matches!(self.kind, Kind::Dct(_) | Kind::Dst(_))
    }

    pub fn is_convolution(&self) -> bool {
        matches!(self.kind, Kind::Convolve | Kind::RealConvolve)
    }

    /// Whether the Fourier transform behind it is an inverse.
    pub fn is_inverse(&self) -> bool {
        use TrigType::III;
        matches!(self.kind, Kind::Inverse | Kind::RealInverse | Kind::Dct(III) | Kind::Dst(III))
    }

    /// The length of the complex transform behind it.
    pub fn complex_len(&self) -> usize {
        let n = self.len;
        match self.kind {
            Kind::Forward | Kind::Inverse | Kind::Convolve => n,
            Kind::Dct(TrigType::I) => n - 1,
            Kind::Dst(TrigType::I) => n + 1,
            _ if n.is_multiple_of(2) => n / 2,
            Kind::Dct(TrigType::IV) | Kind::Dst(TrigType::IV) => 2 * n,
            _ => n,
        }
    }

    /// The real numbers of a whole line, in the input and in the output.
    pub fn numbers(&self) -> [usize; 2] {
        let (input, output) = self.kind.periods(self.len, true);
        [input * self.kind.input_domain().parts(), output * self.kind.output_domain().parts()]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pass {
    pub transform: Transform,
    pub from: Layout,
    pub to: Layout,
    /// The stride of the factor along the line, if the pass has one.
    pub factor: Option<isize>,
    /// Whether the two sides may be the same memory.
    pub aliased: bool,
    /// The loops across lines, the innermost last. There is at least one.
    pub loops: Vec<Loop>,
    /// The most threads that are worth using.
    pub threads: usize,
}

impl Pass {
    /// One packed line, from the input to an output apart from it, on one thread.
    pub fn one_line(transform: Transform, width: usize) -> Self {
        let (kind, (input, output)) = (transform.kind, transform.kind.periods(transform.len, true));
        Self {
            transform,
            from: Layout::packed(Slot::Input, kind.input_domain(), width, input),
            to: Layout::packed(Slot::Output, kind.output_domain(), width, output),
            factor: None,
            aliased: false,
            loops: vec![Loop::ONCE],
            threads: 1,
        }
    }

    /// Sorts and merges the loops, and leaves at least one.
    pub fn simplified(mut self) -> Self {
        self.loops.retain(|across| across.count > 1);
        self.loops.sort_by_key(|across| Reverse(across.to.unsigned_abs()));
        self.loops.dedup_by(|inner, outer| {
            let end = |distance: isize| distance.checked_mul(inner.count as isize);
            let follows = [end(inner.from), end(inner.to), end(inner.factor)]
                == [outer.from, outer.to, outer.factor].map(Some);
            if follows {
                *outer = Loop { count: outer.count * inner.count, ..*inner };
            }
            follows
        });
        if self.loops.is_empty() {
            self.loops.push(Loop::ONCE);
        }
        self
    }

    pub fn lines(&self) -> usize {
        self.loops.iter().map(|across| across.count).product()
    }

    /// About how much data the pass works on.
    pub fn bytes(&self, width: usize) -> usize {
        self.lines().saturating_mul(self.from.numbers().max(self.to.numbers()) * width)
    }

    /// Whether each line is packed on both sides, and has no factor.
    pub fn is_packed(&self, width: usize) -> bool {
        self.factor.is_none() && self.from.is_packed(width) && self.to.is_packed(width)
    }

    /// Whether each line is whole on both sides, and has no factor.
    pub fn is_whole(&self) -> bool {
        self.factor.is_none() && self.from.is_whole() && self.to.is_whole()
    }

    pub fn inner(&self) -> &Loop {
        &self.loops[self.loops.len() - 1]
    }

    /// The same pass without its innermost loop, which is returned beside it.
    pub fn without_inner(&self) -> (Self, Loop) {
        let mut outer = self.clone();
        outer.loops.pop();
        (outer.simplified(), *self.inner())
    }

    /// The first line of one run of the innermost loop.
    #[inline]
    pub fn row(&self, arrays: &Arrays, mut row: usize) -> LineStart {
        let places = &arrays.places;
        let factor = places[Slot::Factor].re;
        let mut line = LineStart { from: places[self.from.slot], to: places[self.to.slot], factor };
        for outer in self.loops[..self.loops.len() - 1].iter().rev() {
            line = line.moved(outer, row % outer.count);
            row /= outer.count;
        }
        line
    }

    /// The count of groups of at most `size` lines into which the runs of the innermost loop fall.
    pub fn groups(&self, size: usize) -> usize {
        self.lines() / self.inner().count * self.inner().count.div_ceil(size)
    }

    /// Calls `work(first line, count)` for some of those [`groups`](Self::groups).
    #[inline(always)]
    pub fn each_group(
        &self,
        arrays: &Arrays,
        groups: Range<usize>,
        size: usize,
        mut work: impl FnMut(LineStart, usize),
    ) {
        let inner = self.inner();
        let (mut row, mut first) = match groups.start {
            0 => (0, 0),
            start => {
                let in_row = inner.count.div_ceil(size);
                (start / in_row, start % in_row * size)
            }
        };
        let mut origin = self.row(arrays, row);
        for _ in groups {
            if first >= inner.count {
                (row, first) = (row + 1, 0);
                origin = self.row(arrays, row);
            }
            work(origin.moved(inner, first), size.min(inner.count - first));
            first += size;
        }
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Transform { kind, len, .. } = self.transform;
        write!(f, "{kind} of {len} points on {} lines", self.lines())
    }
}
