//! Cosine and sine transforms as one Fourier transform between strided products.
//!
//! Padding and cropping are peeled off first, then the axes are taken one at a time. Along one axis
//! of length `n`, with `ω(t) = exp(-iπt)` and `v` the even samples followed by the odd ones reversed:
//!
//! | | |
//! | --- | --- |
//! | I | the real transform of the even (DCT) or odd (DST) extension |
//! | II | `y[k] - i·y[n-k] = 2·ω(k/2n)·V[k]` (Makhoul), and III is the same read backward |
//! | IV, even `n` | `y[2k] - i·y[n-1-2k] = 2·ω(k/n)·F[(x[2j] + i·x[n-1-2j])·ω((4j+1)/4n)]` |
//! | IV, odd `n` | `y[k] = 2·Re(ω((2k+1)/4n)·F[v[j]·ω(j/n)])`, with the odd samples negated |
//!
//! A DST of type II or IV is the DCT of the signal with its odd samples negated, read backward.
//! Every rule reads all of its input before it writes any output, so each works in place.

use std::f64::consts::{PI, SQRT_2};
use std::iter::zip;

use super::composition::{Composition, Location, Step, packed_like};
use crate::problem::{
    Dim, Domain, Kind, Op, Placement, Pointwise, Problem, Scaling, Side, TrigType,
};
use crate::{Complex64, Result};

pub(super) fn simplify(problem: &Problem) -> Result<Composition> {
    if !problem.axes().iter().all(|dim| dim.input.extent == dim.len && dim.output.extent == dim.len)
    {
        return pad_and_crop(problem);
    }
    let [axis] = problem.axes() else {
        return axis_by_axis(problem);
    };
    let mut rule = Rule { steps: Composition::new(problem.precision()), problem, n: axis.len };
    let operand = |at, side: fn(&Dim) -> Side| Line {
        at,
        domain: Domain::Real,
        stride: side(axis).stride,
        batch: problem.batch().iter().map(|dim| side(dim).stride).collect(),
    };
    let x = operand(Location::INPUT, |dim| dim.input);
    let y = operand(Location::OUTPUT, |dim| dim.output);
    let last = axis.len - 1;
    match problem.kind() {
        Kind::Dct(kind) | Kind::Dst(kind) if axis.len == 1 => rule.one_point(&x, &y, kind),
        Kind::Dct(TrigType::I) => rule.cosine_1(&x, &y),
        Kind::Dst(TrigType::I) => rule.sine_1(&x, &y),
        Kind::Dct(TrigType::II) => rule.type_2(&x, &y, 1.0),
        Kind::Dst(TrigType::II) => rule.type_2(&x, &y.from(last, -1), -1.0),
        Kind::Dct(TrigType::III) => rule.type_3(&x, &y, 1.0),
        Kind::Dst(TrigType::III) => rule.type_3(&x.from(last, -1), &y, -1.0),
        Kind::Dst(TrigType::IV) => rule.type_4(&x, &y.from(last, -1), -1.0),
        _ => rule.type_4(&x, &y, 1.0),
    }?;
    Ok(rule.steps)
}

/// Copies into scratch memory, transforms there, and copies out.
fn pad_and_crop(problem: &Problem) -> Result<Composition> {
    let mut steps = Composition::new(problem.precision());
    let lengths: Vec<_> = problem.dims().map(|dim| dim.len).collect();
    let (strides, len) = packed_like(problem, &lengths);
    let middle = steps.scratch(len, Domain::Real);
    let whole: Vec<_> = zip(lengths, strides).map(|(len, at)| Dim::new(len, at, at)).collect();
    let pairs = || zip(problem.dims(), &whole);
    let padding = pairs().map(|(dim, whole)| Dim { input: dim.input, ..*whole });
    let cropping = pairs().map(|(dim, whole)| Dim { output: dim.output, ..*whole });
    let (batch, axes) = whole.split_at(problem.batch().len());
    let rest = problem.to_builder().batch(batch.to_vec()).axes(axes.to_vec());
    steps.map(Op::Copy, Domain::Real, padding, [Location::INPUT, middle])?;
    steps.push(rest.placement(Placement::InPlace).build()?, middle, middle);
    steps.map(Op::Copy, Domain::Real, cropping, [middle, Location::OUTPUT])?;
    Ok(steps)
}

/// Transforms the innermost axis into the output, and the others where they then lie.
fn axis_by_axis(problem: &Problem) -> Result<Composition> {
    let mut steps = Composition::new(problem.precision());
    let (axes, gain) = without_irrational_points(problem);
    let mut dims: Vec<_> = problem.batch().iter().copied().chain(axes).collect();
    let (mut from, mut placement) = (Location::INPUT, problem.placement());
    for index in (problem.batch().len()..dims.len()).rev() {
        let mut batch = dims.clone();
        let axis = batch.remove(index);
        let pass = problem.to_builder().batch(batch).axes([axis]).placement(placement);
        steps.push(pass.build()?, from, Location::OUTPUT);
        dims.iter_mut().for_each(|dim| dim.input = dim.output);
        (from, placement) = (Location::OUTPUT, Placement::InPlace);
    }
    if gain != 1.0 {
        steps.map(Op::Scale, Domain::Real, dims, [Location::OUTPUT; 2])?.alpha(gain);
    }
    Ok(steps)
}

/// Type IV multiplies an axis of one point by √2. The bound grows only with the points, so it has
/// no room to round that for each of several such axes.
pub(crate) fn has_irrational_points(problem: &Problem) -> bool {
    matches!(problem.kind(), Kind::Dct(TrigType::IV) | Kind::Dst(TrigType::IV))
        && problem.axes().iter().filter(|dim| dim.len == 1).count() > 1
}

/// At least one of the axes, and the one factor that stands for the rest.
fn without_irrational_points(problem: &Problem) -> (Vec<Dim>, f64) {
    let mut axes = problem.axes().to_vec();
    if has_irrational_points(problem) {
        axes.retain(|dim| dim.len > 1);
        axes.resize(axes.len().max(1), Dim::new(1, 1, 1));
    }
    let octaves = (problem.axes().len() - axes.len()) as f64 / 2.0;
    (axes, if problem.scaling() == Scaling::Full { -octaves } else { octaves }.exp2())
}

/// The rows of an array along the one axis.
#[derive(Clone)]
struct Line {
    at: Location,
    domain: Domain,
    stride: isize,
    batch: Vec<isize>,
}

impl Line {
    /// Every `step`th element from `start`.
    fn from(&self, start: usize, step: isize) -> Self {
        let at = self.at.moved(start as isize * self.stride, self.domain);
        Self { at, stride: self.stride * step, ..self.clone() }
    }
}

/// `exp(-iπ·top/bottom)`.
fn omega(top: usize, bottom: usize) -> Complex64 {
    Complex64::cis(-PI * (top as f64 / bottom as f64))
}

/// The steps for one whole axis of length `n`. `odd_sign` is -1 for a sine transform.
struct Rule<'a> {
    steps: Composition,
    problem: &'a Problem,
    n: usize,
}

impl Rule<'_> {
    /// A real product. Any detour through complex numbers would turn an infinity into NaN.
    fn one_point(&mut self, x: &Line, y: &Line, kind: TrigType) -> Result<()> {
        let weight = match (kind, self.is_ortho()) {
            (TrigType::I, _) | (TrigType::II, false) => 2.0,
            (TrigType::III, false) => 1.0,
            _ => SQRT_2,
        };
        let copy = self.scratch(1, Domain::Real);
        self.scale(x, &copy, 1, 1.0)?;
        self.scale(&copy, y, 1, weight * self.problem.scale())
    }

    fn cosine_1(&mut self, x: &Line, y: &Line) -> Result<()> {
        let (n, scale, ortho) = (self.n, self.problem.scale(), self.is_ortho());
        let weight = move |j, end, inner| if ortho && (j == 0 || j == n - 1) { end } else { inner };
        let extended = self.scratch(2 * (n - 1), Domain::Real);
        let weights = self.steps.real_table(n, |j| weight(j, SQRT_2, 1.0))?;
        self.weigh(x, &extended, n, weights)?;
        self.scale(&x.from(n - 2, -1), &extended.from(n, 1), n - 2, 1.0)?;
        let spectrum = self.fourier(Kind::RealForward, &extended, 2 * (n - 1))?;
        // This is the scale over √2. As a product of two roots its error would add up over the axes.
        let end = (0.25 / (n - 1) as f64).sqrt();
        let weights = self.steps.real_table(n, |k| weight(k, end, scale))?;
        self.weigh(&spectrum, y, n, weights)
    }

    fn sine_1(&mut self, x: &Line, y: &Line) -> Result<()> {
        let n = self.n;
        let extended = self.scratch(2 * (n + 1), Domain::Real);
        let between_zeros = Dim::new(n + 2, x.stride, extended.stride).with_input_range(1, n);
        self.push(
            Kind::Pointwise(Pointwise::new(Op::Copy, x.domain, x.domain)),
            x,
            &extended,
            between_zeros,
        )?;
        self.scale(&x.from(n - 1, -1), &extended.from(n + 2, 1), n, -1.0)?;
        let spectrum = self.fourier(Kind::RealForward, &extended, 2 * (n + 1))?;
        self.scale(&spectrum.from(1, 1), y, n, Complex64::I * self.problem.scale())
    }

    fn type_2(&mut self, x: &Line, y: &Line, odd_sign: f64) -> Result<()> {
        let n = self.n;
        let v = self.scratch(n, Domain::Real);
        self.scale(&x.from(0, 2), &v, n.div_ceil(2), 1.0)?;
        self.scale(&x.from(1, 2), &v.from(n - 1, -1), n / 2, odd_sign)?;
        let spectrum = self.fourier(Kind::RealForward, &v, n)?;
        let scale = 2.0 * self.problem.scale();
        let first = if self.is_ortho() { (n as f64).recip().sqrt() } else { scale };
        let twiddle = |k| omega(k, 2 * n) * if k == 0 { first } else { scale };
        let twiddles = self.steps.complex_table(n / 2 + 1, twiddle)?;
        self.rotate(&spectrum, y, n / 2 + 1, twiddles, false)?;
        let rest = twiddles.moved(1, Domain::Complex);
        self.rotate(&spectrum.from(1, 1), &y.from(n - 1, -1), (n - 1) / 2, rest, false)?
            .alpha(Complex64::I);
        Ok(())
    }

    fn type_3(&mut self, x: &Line, y: &Line, odd_sign: f64) -> Result<()> {
        let n = self.n;
        let spectrum = self.scratch(n / 2 + 1, Domain::Complex);
        let (first, scale) = (if self.is_ortho() { SQRT_2 } else { 1.0 }, self.problem.scale());
        let twiddle = |k| omega(k, 2 * n).conj() * if k == 0 { first } else { 1.0 };
        let twiddles = self.steps.complex_table(n / 2 + 1, twiddle)?;
        self.rotate(x, &spectrum, n / 2 + 1, twiddles, false)?;
        let rest = twiddles.moved(1, Domain::Complex);
        self.rotate(&x.from(n - 1, -1), &spectrum.from(1, 1), n / 2, rest, true)?
            .alpha(-Complex64::I);
        let v = self.fourier(Kind::RealInverse, &spectrum, n)?;
        // The scale comes last, or small data would pass through subnormal numbers.
        self.scale(&v, &y.from(0, 2), n.div_ceil(2), scale)?;
        self.scale(&v.from(n - 1, -1), &y.from(1, 2), n / 2, odd_sign * scale)
    }

    fn type_4(&mut self, x: &Line, y: &Line, odd_sign: f64) -> Result<()> {
        let (n, half, scale) = (self.n, self.n / 2, 2.0 * self.problem.scale());
        if n.is_multiple_of(2) {
            let z = self.scratch(half, Domain::Complex);
            let before = self.steps.complex_table(half, |j| omega(4 * j + 1, 4 * n))?;
            self.rotate(&x.from(0, 2), &z, half, before, false)?;
            self.rotate(&x.from(n - 1, -2), &z, half, before, true)?.alpha(Complex64::I * odd_sign);
            let spectrum = self.fourier(Kind::Forward, &z, half)?;
            let after = self.steps.complex_table(half, |k| omega(k, n) * scale)?;
            self.rotate(&spectrum, &y.from(0, 2), half, after, false)?;
            self.rotate(&spectrum, &y.from(n - 1, -2), half, after, false)?.alpha(Complex64::I);
        } else {
            let z = self.scratch(n, Domain::Complex);
            let before = self.steps.complex_table(n, |j| omega(j, n))?;
            self.rotate(&x.from(0, 2), &z, half + 1, before, false)?;
            let rest = before.moved(half as isize + 1, Domain::Complex);
            let odd_reversed = x.from(n.saturating_sub(2), -2);
            self.rotate(&odd_reversed, &z.from(half + 1, 1), half, rest, false)?.alpha(-odd_sign);
            let spectrum = self.fourier(Kind::Forward, &z, n)?;
            let after = self.steps.complex_table(n, |k| omega(2 * k + 1, 4 * n) * scale)?;
            self.rotate(&spectrum, y, n, after, false)?;
        }
        Ok(())
    }

    fn is_ortho(&self) -> bool {
        self.problem.scaling() == Scaling::Ortho
    }

    /// Rows of `len` for the whole batch.
    fn scratch(&mut self, len: usize, domain: Domain) -> Line {
        let extents: Vec<_> = self.problem.batch().iter().map(|dim| dim.len).chain([len]).collect();
        let (mut batch, count) = packed_like(self.problem, &extents);
        let stride = batch.pop().unwrap_or(1);
        Line { at: self.steps.scratch(count, domain), domain, stride, batch }
    }

    /// Transforms scratch rows of logical length `len`, which are lost, and returns the result.
    fn fourier(&mut self, kind: Kind, from: &Line, len: usize) -> Result<Line> {
        let to = match kind {
            Kind::Forward => from.clone(),
            _ => self.scratch(kind.periods(len, true).1, kind.output_domain()),
        };
        let placement = if from.at == to.at { Placement::InPlace } else { Placement::Destructive };
        let problem = Problem::builder(kind, self.problem.precision())
            .batch(self.batch(from, &to))
            .axes([Dim::new(len, from.stride, to.stride)])
            .placement(placement);
        self.steps.push(problem.build()?, from.at, to.at);
        Ok(to)
    }

    /// `to = alpha·from`, over `len` elements.
    fn scale(
        &mut self,
        from: &Line,
        to: &Line,
        len: usize,
        alpha: impl Into<Complex64>,
    ) -> Result<()> {
        let kind = Kind::Pointwise(Pointwise::new(Op::Scale, from.domain, to.domain));
        self.push(kind, from, to, Dim::new(len, from.stride, to.stride))?.alpha(alpha);
        Ok(())
    }

    /// `to = from·table`, for a real table.
    fn weigh(&mut self, from: &Line, to: &Line, len: usize, table: Location) -> Result<()> {
        let product =
            Pointwise::new(Op::Multiply, from.domain, to.domain).with_factor(Domain::Real);
        let axis = Dim::new(len, from.stride, to.stride).with_factor_stride(1);
        self.push(Kind::Pointwise(product), from, to, axis)?.factor(table);
        Ok(())
    }

    /// `to = from·table`, or `to += from·table`, for a complex table.
    fn rotate(
        &mut self,
        from: &Line,
        to: &Line,
        len: usize,
        table: Location,
        accumulate: bool,
    ) -> Result<&mut Step> {
        let product =
            Pointwise::new(Op::Multiply, from.domain, to.domain).with_factor(Domain::Complex);
        let axis = Dim::new(len, from.stride, to.stride).with_factor_stride(1);
        Ok(self
            .push(Kind::Pointwise(Pointwise { accumulate, ..product }), from, to, axis)?
            .factor(table))
    }

    fn push(&mut self, kind: Kind, from: &Line, to: &Line, axis: Dim) -> Result<&mut Step> {
        let dims = self.batch(from, to).into_iter().chain([axis]);
        let problem = Problem::builder(kind, self.problem.precision()).batch(dims).build()?;
        Ok(self.steps.push(problem, from.at, to.at))
    }

    fn batch(&self, from: &Line, to: &Line) -> Vec<Dim> {
        let dim = |(dim, (&from, &to)): (&Dim, _)| Dim::new(dim.len, from, to);
        zip(self.problem.batch(), zip(&from.batch, &to.batch)).map(dim).collect()
    }
}
