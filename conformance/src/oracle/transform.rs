//! Transforms and convolutions, one item of the batch at a time: gather the logical array,
//! work along each axis, scale, and keep what the output stores.

use crossfft_core::problem::{Dim, Domain, Kind, Problem, Scaling, Side};

use super::roots::Roots;
use super::{Exact, Expected, Fourier, Reader, Wide, offsets, outer_sum, trig};

/// The tables for the axes of one problem.
pub(super) struct Transform<'p> {
    problem: &'p Problem,
    /// The distance between neighbours along each axis of the packed logical array.
    steps: Vec<usize>,
    fouriers: Vec<Fourier>,
    scale: Wide,
}

impl<'p> Transform<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let axes = problem.axes();
        let periods = axes.iter().map(|dim| trig::period(problem.kind(), dim.len));
        let reciprocal = periods.clone().fold(Wide::ONE, |all, period| all.over(period as f64));
        let step = |axis: usize| axes[axis + 1..].iter().map(|dim| dim.len).product();
        Self {
            problem,
            steps: (0..axes.len()).map(step).collect(),
            fouriers: periods.map(Fourier::new).collect(),
            scale: match problem.scaling() {
                Scaling::None => Wide::ONE,
                Scaling::Ortho => reciprocal.sqrt(),
                _ => reciprocal,
            },
        }
    }

    pub fn evaluate(&self, input: Reader<'_>, factor: Reader<'_>) -> Expected {
        let (problem, kind) = (self.problem, self.problem.kind());
        let (axes, batch) = (problem.axes(), problem.batch());
        let loads = self.stored(|dim, last| (dim.input, kind.periods(dim.len, last).0));
        let stores = self.stored(|dim, last| (dim.output, kind.periods(dim.len, last).1));
        let weights = self.stored(|dim, last| {
            let halved = last && kind == Kind::RealConvolve;
            let extent = if halved { dim.len / 2 + 1 } else { dim.len };
            (Dim::new(extent, dim.factor_stride, 0).input, extent)
        });
        let origins = |stride: fn(&Dim) -> isize| offsets(batch.iter().map(|d| (d.len, stride(d))));
        let (from, to) = (origins(|dim| dim.input.stride), origins(|dim| dim.output.stride));
        let filters = origins(|dim| dim.factor_stride);
        let points = axes.iter().map(|dim| dim.len).product();
        let scale = self.scale.rounded();

        let mut expected = Expected { item_len: stores.len(), ..Expected::default() };
        for ((from, to), filter) in from.into_iter().zip(to).zip(filters) {
            let mut array = vec![Exact::default(); points];
            loads.iter().for_each(|&(index, offset)| array[index] = input(from + offset).into());
            let mut largest = 0.0f64;
            let mut weigh = |array: &mut [Exact]| {
                for &(index, offset) in &weights {
                    let weight = factor(filter + offset);
                    largest = largest.max(weight.norm());
                    array[index] = array[index] * weight.into();
                }
            };
            if problem.is_windowed() {
                weigh(&mut array);
            }
            let before = norm(&array);
            let least_size = match kind {
                Kind::Forward | Kind::RealForward => {
                    self.each_line(&mut array, Fourier::forward);
                    0.0
                }
                Kind::Inverse | Kind::RealInverse => {
                    self.inverse(&mut array);
                    before * scale * (points as f64).sqrt()
                }
                Kind::Convolve | Kind::RealConvolve => {
                    self.each_line(&mut array, Fourier::forward);
                    weigh(&mut array);
                    self.inverse(&mut array);
                    before * largest * scale * points as f64
                }
                _ => {
                    self.trig(&mut array);
                    0.0
                }
            };
            let size = if kind == Kind::RealForward {
                self.half_norm(&array) * scale
            } else {
                norm(&array) * scale
            };
            expected.sizes.push(size.max(least_size));
            expected.offsets.extend(stores.iter().map(|store| to + store.1));
            expected.values.extend(stores.iter().map(|store| array[store.0].scaled(self.scale)));
        }
        expected
    }

    /// The index in the logical array, and the offset in memory, of each stored element.
    fn stored(&self, side: impl Fn(&Dim, bool) -> (Side, usize)) -> Vec<(usize, isize)> {
        let axes = self.problem.axes();
        let sides: Vec<_> =
            axes.iter().enumerate().map(|(axis, dim)| side(dim, axis + 1 == axes.len())).collect();
        let indices = outer_sum(sides.iter().zip(&self.steps).map(|(&(side, period), step)| {
            (0..side.extent).map(|p| ((side.start + p) % period * step) as isize).collect()
        }));
        let offsets = offsets(sides.iter().map(|(side, _)| (side.extent, side.stride)));
        indices.into_iter().map(|index| index as usize).zip(offsets).collect()
    }

    fn along(&self, axis: usize, array: &mut [Exact], work: impl Fn(&Fourier, &mut [Exact])) {
        let (len, step) = (self.problem.axes()[axis].len, self.steps[axis]);
        for block in array.chunks_exact_mut(len * step) {
            for first in 0..step {
                let mut line: Vec<_> = block[first..].iter().step_by(step).copied().collect();
                work(&self.fouriers[axis], &mut line);
                block[first..].iter_mut().step_by(step).zip(line).for_each(|(to, x)| *to = x);
            }
        }
    }

    fn each_line(&self, array: &mut [Exact], work: fn(&Fourier, &mut [Exact])) {
        (0..self.steps.len()).for_each(|axis| self.along(axis, array, work));
    }

    /// A Hermitian inverse is the real part of the complex inverse of the half spectrum, with each
    /// bin that stands for its mirror image too counted twice.
    fn inverse(&self, array: &mut [Exact]) {
        if self.problem.kind().output_domain() == Domain::Complex {
            return self.each_line(array, Fourier::inverse);
        }
        let len = self.last_len();
        for (index, value) in array.iter_mut().enumerate() {
            match 2 * (index % len) {
                twice if twice > len => *value = Exact::default(),
                twice if twice == 0 || twice == len => {}
                _ => *value = *value + *value,
            }
        }
        self.each_line(array, Fourier::inverse);
        array.iter_mut().for_each(|value| *value = Exact::real(value.re));
    }

    fn trig(&self, array: &mut [Exact]) {
        let (kind, ortho) = (self.problem.kind(), self.problem.scaling() == Scaling::Ortho);
        for (axis, dim) in self.problem.axes().iter().enumerate() {
            let roots = Roots::new(4 * trig::period(kind, dim.len));
            self.along(axis, array, |fourier, line| {
                trig::apply(kind, ortho, fourier, &roots, line)
            });
        }
    }

    fn last_len(&self) -> usize {
        self.problem.axes().last().map_or(1, |dim| dim.len)
    }

    fn half_norm(&self, array: &[Exact]) -> f64 {
        let len = self.last_len();
        array.chunks(len).map(|row| norm(&row[..=len / 2]).powi(2)).sum::<f64>().sqrt()
    }
}

fn norm(array: &[Exact]) -> f64 {
    array.iter().map(|value| value.rounded().norm_sqr()).sum::<f64>().sqrt()
}
