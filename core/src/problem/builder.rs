//! The one place where a problem is checked and put in canonical form.

use std::cmp::Reverse;

use super::{Dim, Domain, Kind, MAX_RANK, Op, Placement, Problem, Scaling, Side, TrigType, reach};
use crate::{Error, Precision, Result};

/// The most elements that a problem may count or reach: 16-byte elements still fit in `isize`.
const MAX_ELEMENTS: usize = isize::MAX as usize >> 5;

/// A [`Problem`] that has not been checked yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct ProblemBuilder(Problem);

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(Error::Invalid(format!($($message)+)));
        }
    };
}

impl Problem {
    /// Starts an unscaled, out-of-place problem on interleaved data, with no dimensions yet.
    pub fn builder(kind: Kind, precision: Precision) -> ProblemBuilder {
        ProblemBuilder::new(kind, precision)
    }

    /// A builder that starts as this problem.
    pub fn to_builder(&self) -> ProblemBuilder {
        ProblemBuilder::from_problem(self.clone())
    }
}

impl ProblemBuilder {
    fn new(kind: Kind, precision: Precision) -> Self {
        Self(Problem {
            kind,
            precision,
            batch: Vec::new(),
            axes: Vec::new(),
            scaling: Scaling::None,
            placement: Placement::OutOfPlace,
            split_input: false,
            split_output: false,
            windowed: false,
            maps: [None, None],
        })
    }

    fn from_problem(problem: Problem) -> Self {
        Self(problem)
    }

    /// Sets the operation.
    pub fn kind(mut self, kind: Kind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Sets the dimensions along which items are independent.
    pub fn batch(mut self, dims: impl IntoIterator<Item = Dim>) -> Self {
        self.0.batch = dims.into_iter().collect();
        self
    }

    /// Sets the dimensions to transform. A real transform halves the last.
    pub fn axes(mut self, dims: impl IntoIterator<Item = Dim>) -> Self {
        self.0.axes = dims.into_iter().collect();
        self
    }

    /// Sets how a transform's result is scaled.
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.0.scaling = scaling;
        self
    }

    /// Sets where the output lies.
    pub fn placement(mut self, placement: Placement) -> Self {
        self.0.placement = placement;
        self
    }

    /// Sets whether a complex input is two real arrays.
    pub fn split_input(mut self, split: bool) -> Self {
        self.0.split_input = split;
        self
    }

    /// Sets whether a complex output is two real arrays.
    pub fn split_output(mut self, split: bool) -> Self {
        self.0.split_output = split;
        self
    }

    /// Sets whether a Fourier transform multiplies its input by a real factor.
    pub fn windowed(mut self, windowed: bool) -> Self {
        self.0.windowed = windowed;
        self
    }

    /// Checks the problem and puts it in canonical form.
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the values at fault.
    pub fn build(self) -> Result<Problem> {
        let mut problem = self.0;
        problem.check_options()?;
        problem.settle_sides()?;
        if let Kind::OverlapAdd { .. } = problem.kind {
            super::overlap_add::check(&problem)?;
        }
        if problem.is_empty() {
            problem.batch = vec![Dim::new(0, 0, 0)];
            problem.check_size()?;
            return Ok(problem);
        }
        problem.check_size()?;
        problem.check_placement()?;
        problem.canonicalize();
        Ok(problem)
    }
}

impl Problem {
    fn check_options(&self) -> Result<()> {
        let (kind, rank) = (self.kind, self.batch.len() + self.axes.len());
        require!(rank <= MAX_RANK, "{rank} dimensions are more than the limit of {MAX_RANK}");
        require!(
            !self.split_input || kind.input_domain() == Domain::Complex,
            "the input of {kind} is real, so it cannot be split"
        );
        require!(
            !self.split_output || kind.output_domain() == Domain::Complex,
            "the output of {kind} is real, so it cannot be split"
        );
        require!(
            !self.windowed || matches!(kind, Kind::Forward | Kind::Inverse | Kind::RealForward),
            "{kind} takes no window"
        );
        if let Kind::Pointwise(pointwise) = kind {
            let most = usize::from(matches!(pointwise.op, Op::Multiply | Op::MultiplyConjugate));
            let count = self.axes.len();
            require!(count <= most, "{kind} sums over at most {most} axes, not {count}");
            require!(self.scaling == Scaling::None, "{kind} is scaled by alpha alone");
        } else {
            require!(!self.axes.is_empty(), "a transform needs at least one axis");
        }
        Ok(())
    }

    /// Crops each extent to its period, and checks what is left.
    fn settle_sides(&mut self) -> Result<()> {
        let (kind, count) = (self.kind, self.axes.len());
        let pointwise = matches!(kind, Kind::Pointwise(_));
        let has_factor = self.factor_domain().is_some();
        for (index, dim) in self.axes.iter_mut().enumerate() {
            require!(dim.len > 0, "an axis of {kind} has length 0");
            require!(
                dim.len > 1 || kind != Kind::Dct(TrigType::I),
                "a type I cosine transform needs a length of at least 2, not 1"
            );
            let (input, output) = kind.periods(dim.len, index + 1 == count);
            let trig = matches!(kind, Kind::Dct(_) | Kind::Dst(_));
            let spectrum = [Kind::RealInverse, Kind::RealForward]
                .map(|halving| kind == halving && index + 1 == count);
            settle(&mut dim.input, input, !(trig || pointwise || spectrum[0]), "input")?;
            if pointwise {
                require!(dim.input.extent == dim.len, "a summed axis must be stored whole");
                dim.output = Side { stride: 0, start: 0, extent: 1 };
            } else {
                settle(&mut dim.output, output, !(trig || spectrum[1]), "output")?;
            }
        }
        for dim in self.batch.iter_mut().filter(|dim| dim.len > 0) {
            settle(&mut dim.input, dim.len, true, "input")?;
            settle(&mut dim.output, dim.len, true, "output")?;
            require!(
                pointwise || dim.is_whole(),
                "a batch dimension of length {} cannot be padded, cropped or shifted",
                dim.len
            );
        }
        for dim in self.batch.iter_mut().chain(&mut self.axes) {
            if !has_factor || dim.len == 1 {
                dim.factor_stride = 0;
            }
            // A stride that is never stepped along may hold anything, even a value that overflows.
            if dim.len == 1 && dim.output.extent == 1 {
                (dim.input.stride, dim.output.stride) = (1, 1);
            }
            for side in [&mut dim.input, &mut dim.output] {
                if side.extent == 1 && side.stride.unsigned_abs() > MAX_ELEMENTS {
                    side.stride = 1;
                }
            }
        }
        Ok(())
    }

    fn check_size(&self) -> Result<()> {
        let count = self.dims().try_fold(1usize, |count, dim| count.checked_mul(dim.len.max(1)));
        require!(
            count.is_some_and(|count| count <= MAX_ELEMENTS),
            "the size of lengths {:?} overflows",
            self.dims().map(|dim| dim.len).collect::<Vec<_>>()
        );
        let layouts = [
            ("input", self.layout(|dim| dim.input)),
            ("output", self.layout(|dim| dim.output)),
            ("factor", self.factor_layout().collect()),
        ];
        for (operand, layout) in layouts {
            require!(
                reach(layout.iter().copied())
                    .is_some_and(|r| r.end.abs_diff(r.start) <= MAX_ELEMENTS),
                "the offsets of the {operand} overflow: its (length, stride) pairs are {layout:?}"
            );
        }
        Ok(())
    }

    fn check_placement(&self) -> Result<()> {
        let kind = self.kind;
        let (input, output) = (self.layout(|dim| dim.input), self.layout(|dim| dim.output));
        check_disjoint("output", output)?;
        if self.placement == Placement::OutOfPlace {
            return Ok(());
        }
        check_disjoint("input", input)?;
        let in_place = self.placement == Placement::InPlace;
        let parts = [kind.input_domain(), kind.output_domain()].map(|d| d.parts() as isize);
        let halves = matches!(kind, Kind::RealForward | Kind::RealInverse);
        if in_place {
            require!(
                self.split_input == self.split_output,
                "in place, the input and the output are both split or both interleaved"
            );
            require!(halves || parts[0] == parts[1], "{kind} cannot run in place");
        }
        let rank = self.batch.len() + self.axes.len();
        for (index, dim) in self.dims().enumerate() {
            let last = index + 1 == rank;
            let (periods, len) = (kind.periods(dim.len, last), dim.len);
            require!(
                dim.input.extent == periods.0 && (!in_place || dim.output.extent == periods.1),
                "a problem that overwrites its input cannot pad or crop: a dimension of length \
                 {len} stores {} elements of input and {} of output",
                dim.input.extent,
                dim.output.extent
            );
            if !in_place || len == 1 {
                continue;
            }
            let (from, to) = (dim.input.stride, dim.output.stride);
            if halves && last {
                require!(
                    from == 1 && to == 1,
                    "in place, the halved axis needs stride 1, not {from} in and {to} out"
                );
            } else {
                require!(
                    from * parts[0] == to * parts[1],
                    "in place, strides must be the same in bytes, but a dimension of length {len} \
                     has {from} in and {to} out"
                );
            }
            require!(
                !matches!(kind, Kind::Pointwise(_)) || dim.input.start == dim.output.start,
                "{kind} cannot shift a dimension in place"
            );
        }
        Ok(())
    }

    fn layout(&self, side: impl Fn(&Dim) -> Side) -> Vec<(usize, isize)> {
        self.dims().map(side).map(|side| (side.extent, side.stride)).collect()
    }

    fn canonicalize(&mut self) {
        let order = |dim: &Dim| {
            let (input, output) = (dim.input.stride, dim.output.stride);
            Reverse((output.unsigned_abs(), input.unsigned_abs(), dim.len))
        };
        self.batch.retain(|dim| dim.len > 1);
        self.batch.sort_by_key(order);
        self.batch.dedup_by(|inner, outer| outer.merged(inner).map(|both| *outer = both).is_some());
        if let Kind::OverlapAdd { .. } = self.kind {
            return;
        }

        let halved = if self.kind.halves() { self.axes.pop() } else { None };
        // Along one point a transform is the identity, but for an unnormalised cosine or sine.
        if !matches!(self.kind, Kind::Dct(_) | Kind::Dst(_)) || self.scaling == Scaling::Ortho {
            self.axes.retain(|dim| dim.len > 1);
        }
        self.axes.sort_by_key(order);
        self.axes.extend(halved);
        if self.axes.is_empty() && !matches!(self.kind, Kind::Pointwise(_)) {
            self.axes.push(Dim::new(1, 1, 1));
        }
    }
}

fn settle(side: &mut Side, period: usize, may_shift: bool, operand: &str) -> Result<()> {
    let start = side.start;
    side.extent = side.extent.min(period);
    require!(side.extent > 0, "the {operand} stores no element of a dimension of length {period}");
    require!(start < period, "the {operand} starts at {start} in a dimension of length {period}");
    require!(may_shift || start == 0, "the {operand} cannot start at {start} along this axis");
    Ok(())
}

/// Accepts layouts in which each stride steps over all that the smaller strides reach. That is
/// every layout made by slicing, reversing and transposing an array.
fn check_disjoint(operand: &str, layout: Vec<(usize, isize)>) -> Result<()> {
    let mut dims: Vec<_> = layout.iter().filter(|dim| dim.0 > 1).collect();
    dims.sort_by_key(|dim| dim.1.unsigned_abs());
    let mut span = 1;
    for &(extent, stride) in dims {
        require!(
            stride.unsigned_abs() >= span,
            "the {operand}'s elements overlap at stride {stride}: its (length, stride) pairs are \
             {layout:?}"
        );
        span += (extent - 1) * stride.unsigned_abs();
    }
    Ok(())
}
