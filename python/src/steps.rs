//! A transform of `scipy.fft` as the library's problems: one transform, and at most one pointwise
//! pass over its output. With `x̃[j] = x[-j mod n]`, which is only another way to index `x`:
//!
//! | Function | Is |
//! | --- | --- |
//! | `ihfft(x)` | `rfft(x̃)` |
//! | `hfft(x)` | `ỹ`, for `y = irfft(x)` |
//! | `fft(x)` of real `x` | `rfft(x)`, then `X[k] = conj(X[-k])` for the other half |
//! | A cosine or sine transform of complex `x` | a batch of two real ones |
//! | The same, where `orthogonalize` departs from `norm` | the one where it does not, then a scale |

use std::iter::zip;

use crossfft::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem, Scaling, Side};
use crossfft::{Result, TrigType};

use crate::array::Layout;
use crate::transform::{Family, Transform};

/// One problem, and where its operands lie.
#[derive(Clone)]
pub struct Step {
    pub problem: Problem,
    pub source: Source,
    /// The bytes from the origin of the source to that of the problem's input.
    pub input_offset: isize,
    /// The bytes from the origin of the result to that of the problem's output.
    pub output_offset: isize,
    /// The scalar of a pointwise problem.
    pub alpha: f64,
}

/// The array that a step reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Input,
    Result,
}

impl Step {
    /// A pass over the result.
    fn pointwise(
        op: Op,
        result: &Layout,
        dims: impl IntoIterator<Item = Dim>,
        placement: Placement,
    ) -> Result<Self> {
        let kind = Kind::Pointwise(Pointwise::new(op, result.domain, result.domain));
        let problem = Problem::builder(kind, result.scalar.precision())
            .batch(dims.into_iter().filter(|dim| dim.len > 1))
            .placement(placement)
            .build()?;
        Ok(Self { problem, source: Source::Result, input_offset: 0, output_offset: 0, alpha: 1.0 })
    }

    /// A pass that changes each element of the result where it lies.
    fn on_each(op: Op, result: &Layout, alpha: f64) -> Result<Self> {
        let dims = result.dims.iter().map(|&(len, stride)| Dim::new(len, stride, stride));
        Ok(Self { alpha, ..Self::pointwise(op, result, dims, Placement::InPlace)? })
    }
}

/// The steps from `input` to a `result` that is not empty.
pub fn steps(
    transform: &Transform,
    input: &Layout,
    result: &Layout,
    placement: Placement,
) -> Result<Vec<Step>> {
    if input.is_empty() {
        return Ok(vec![Step::on_each(Op::Fill, result, 0.0)?]);
    }
    let (forward, inverse) = transform.norm.scalings();
    let scaling = if transform.is_inverse { inverse } else { forward };
    let call = Call { transform, input, result, placement, scaling };
    match (transform.family, input.domain) {
        (Family::Complex, Domain::Complex) => {
            let kind = if transform.is_inverse { Kind::Inverse } else { Kind::Forward };
            Ok(vec![call.step(kind, &transform.axes)?])
        }
        (Family::Complex, Domain::Real) => call.whole_spectrum_of_real(),
        (Family::FromReal, _) => Ok(vec![call.step(Kind::RealForward, &transform.axes)?]),
        (Family::ToReal, _) => Ok(vec![call.step(Kind::RealInverse, &transform.axes)?]),
        (Family::Cosine | Family::Sine, Domain::Real) => call.trigonometric(),
        (Family::Cosine | Family::Sine, Domain::Complex) => {
            Call { input: &input.as_parts(), result: &result.as_parts(), ..call }.trigonometric()
        }
    }
}

#[derive(Clone, Copy)]
struct Call<'a> {
    transform: &'a Transform,
    input: &'a Layout,
    result: &'a Layout,
    placement: Placement,
    scaling: Scaling,
}

impl Call<'_> {
    /// The transform from the input to the result, of which a real one halves the last of `axes`.
    fn step(&self, kind: Kind, axes: &[usize]) -> Result<Step> {
        let (mut input_origin, mut output_origin) = (0, 0);
        let mut axis_dims: Vec<_> = axes.iter().map(|&axis| self.dim(axis)).collect();
        for dim in &mut axis_dims {
            // The library's real transforms have one sign each, and reversal gives the other.
            match (kind, self.transform.is_inverse) {
                (Kind::RealForward, true) => input_origin += reverse(&mut dim.input, dim.len),
                (Kind::RealInverse, false) => output_origin += reverse(&mut dim.output, dim.len),
                _ => {}
            }
        }
        // An array may have more dimensions than a problem, but then most have length 1.
        let last = axis_dims.pop();
        axis_dims.retain(|dim| dim.len > 1 || matches!(kind, Kind::Dct(_) | Kind::Dst(_)));
        let others = (0..self.result.dims.len()).filter(|index| !axes.contains(index));
        let problem = Problem::builder(kind, self.input.scalar.precision())
            .batch(others.map(|index| self.dim(index)).filter(|dim| dim.len > 1))
            .axes(axis_dims.into_iter().chain(last))
            .scaling(self.scaling)
            .placement(self.placement)
            .build()?;
        Ok(Step {
            problem,
            source: Source::Input,
            input_offset: input_origin * self.input.element_bytes() as isize,
            output_offset: output_origin * self.result.element_bytes() as isize,
            alpha: 1.0,
        })
    }

    /// A dimension, of which the input may store less or more than the logical length.
    fn dim(&self, index: usize) -> Dim {
        let ((stored, from), (written, to)) = (self.input.dims[index], self.result.dims[index]);
        let len = zip(&self.transform.axes, &self.transform.lengths)
            .find_map(|(&axis, &len)| (axis == index).then_some(len))
            .unwrap_or(written);
        Dim::new(len, from, to).with_input_range(0, stored.min(len))
    }

    fn whole_spectrum_of_real(&self) -> Result<Vec<Step>> {
        let mut axes = self.transform.axes.clone();
        axes.sort_unstable();
        let half = self.step(Kind::RealForward, &axes)?;
        Ok([half].into_iter().chain(self.mirror_images(&axes)?).collect())
    }

    /// The pass that writes the bins above `n / 2` along the last of `axes`, if there are any.
    fn mirror_images(&self, axes: &[usize]) -> Result<Option<Step>> {
        let Some((&halved, others)) = axes.split_last() else { return Ok(None) };
        let (len, stride) = self.result.dims[halved];
        if len <= 2 {
            return Ok(None);
        }
        let count = (len - 1) / 2;
        let mut dims: Vec<_> = self.result.dims.iter().map(|&(n, s)| Dim::new(n, s, s)).collect();
        dims[halved] = Dim::new(count, -stride, stride);
        let mut input_origin = count as isize * stride;
        for &axis in others {
            let dim = &mut dims[axis];
            input_origin += reverse(&mut dim.input, dim.len);
        }
        let element = self.result.element_bytes() as isize;
        Ok(Some(Step {
            input_offset: input_origin * element,
            output_offset: (len - count) as isize * stride * element,
            ..Step::pointwise(Op::Conjugate, self.result, dims, Placement::OutOfPlace)?
        }))
    }

    /// The library weights the end points exactly when it scales by `1/√N`, as SciPy does by default.
    fn trigonometric(&self) -> Result<Vec<Step>> {
        let Transform { family, orthogonalize, axes, lengths, .. } = self.transform;
        let kind = match family {
            Family::Sine => Kind::Dst(self.transform.trig_type()),
            _ => Kind::Dct(self.transform.trig_type()),
        };
        let has_end_weights =
            !matches!(kind, Kind::Dct(TrigType::IV) | Kind::Dst(TrigType::I | TrigType::IV));
        if !has_end_weights || *orthogonalize == (self.scaling == Scaling::Ortho) {
            return Ok(vec![self.step(kind, axes)?]);
        }
        let period = |len: usize| 2 * (len - usize::from(kind == Kind::Dct(TrigType::I)));
        let root = lengths.iter().map(|&len| period(len) as f64).product::<f64>().sqrt();
        let (scaling, alpha) = match self.scaling {
            Scaling::None => (Scaling::Ortho, root),
            Scaling::Ortho => (Scaling::None, root.recip()),
            _ => (Scaling::Ortho, root.recip()),
        };
        let transform = Self { scaling, ..*self }.step(kind, axes)?;
        Ok(vec![transform, Step::on_each(Op::Scale, self.result, alpha)?])
    }
}

/// Negates the logical indices of a side, modulo `len`. Returns how many elements its origin moves.
fn reverse(side: &mut Side, len: usize) -> isize {
    let (last, stride) = (side.extent - 1, side.stride);
    (side.stride, side.start) = (-stride, (len - last) % len);
    last as isize * stride
}
