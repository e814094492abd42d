//! What stretches of a row's output should hold, in its first items and its last.
//!
//! Small items go to the conformance suite's oracle, and large ones to rustfft in `f64`. This is a
//! check that a contender does the work that it is timed for; the suite is the check of accuracy.

use crossfft::backend::PlanOptions;
use crossfft::problem::{Dim, Domain, Problem};
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Complex64, Device, Engine, Precision};

use crate::Result;
use crate::arrays::{Array, factor_numbers, input_number};
use crate::rows::Row;

const ORACLE_POINTS: usize = 1 << 15;
const STRETCH: usize = 512;

pub struct Samples {
    /// The index of the first real number of each stretch, and the numbers.
    stretches: Vec<(usize, Vec<f64>)>,
    tolerance: f64,
}

impl Samples {
    /// The samples of a row's result.
    pub fn of(row: &Row) -> Result<Self> {
        let (whole, (inputs, outputs)) = (&row.problem, row.numbers());
        let mut batch = whole.batch().to_vec();
        let mut origins = vec![(0, 0)];
        if let Some(outer) = batch.first_mut() {
            let kept = (4096 / outer.output.stride as usize).clamp(1, outer.len);
            let skipped = (outer.len - kept) as isize;
            origins.push((skipped * outer.input.stride, skipped * outer.output.stride));
            origins.dedup();
            *outer = Dim::new(kept, outer.input.stride, outer.output.stride);
        }
        let part = Problem::builder(whole.kind(), Precision::Double)
            .batch(batch)
            .axes(whole.axes().iter().copied())
            .scaling(whole.scaling())
            .windowed(whole.is_windowed())
            .build()?;

        let (from, to) = (whole.kind().input_domain(), whole.kind().output_domain());
        let mut stretches = Vec::new();
        for (input_origin, output_origin) in origins {
            let number = |index: usize| match whole.has_split_input() {
                true => input_number(input_origin as usize + index / 2 + index % 2 * inputs / 2),
                false => input_number(input_origin as usize * from.parts() + index),
            };
            let input: Vec<_> = (0..part.input_reach().len() * from.parts()).map(number).collect();
            let result = compute(&part, &input, &factor_numbers(row))?;
            let len = STRETCH.min(result.len());
            for start in (0..4).map(|third| (result.len() - len) * third / 3 / 2 * 2) {
                let numbers = &result[start..start + len];
                if whole.has_split_output() {
                    let at = output_origin as usize + start / 2;
                    stretches.push((at, numbers.iter().step_by(2).copied().collect()));
                    stretches.push((
                        at + outputs / 2,
                        numbers[1..].iter().step_by(2).copied().collect(),
                    ));
                } else {
                    stretches.push((output_origin as usize * to.parts() + start, numbers.to_vec()));
                }
            }
        }
        Ok(Self { stretches, tolerance: 4.0 * crossfft_conformance::bound(whole) })
    }

    /// The samples of a copy of the input's first real numbers.
    pub fn of_copy(numbers: usize) -> Self {
        let len = STRETCH.min(numbers);
        let stretch = |start: usize| (start, (start..start + len).map(input_number).collect());
        Self { stretches: vec![stretch(0), stretch(numbers - len)], tolerance: 0.0 }
    }

    /// Makes sure that what an earlier contender left cannot pass.
    pub fn poison(&self, output: &mut Array) -> Result<()> {
        let poison = |(start, numbers): &(usize, Vec<f64>)| {
            output.write(*start, &vec![f64::NAN; numbers.len()])
        };
        self.stretches.iter().try_for_each(poison)
    }

    pub fn check(&self, output: &Array) -> Result<()> {
        let (mut gap, mut size) = (0.0, 0.0);
        for (start, expected) in &self.stretches {
            for (actual, expected) in output.read(*start, expected.len())?.iter().zip(expected) {
                gap += (actual - expected).powi(2);
                size += expected * expected;
            }
        }
        let (error, tolerance) = ((gap / size).sqrt(), self.tolerance);
        if error <= tolerance {
            return Ok(());
        }
        Err(format!("wrong output: a relative error of {error:.1e}, over {tolerance:.1e}").into())
    }
}

/// The real numbers of the result of an `f64` problem on interleaved data.
fn compute(problem: &Problem, input: &[f64], factor: &[f64]) -> Result<Vec<f64>> {
    let (from, to) = (problem.kind().input_domain(), problem.kind().output_domain());
    if problem.points() * problem.batch_count() <= ORACLE_POINTS {
        let elements = |numbers: &[f64], domain: Option<Domain>| match domain {
            Some(Domain::Complex) => bytemuck::pod_collect_to_vec(numbers),
            _ => numbers.iter().map(Complex64::from).collect::<Vec<_>>(),
        };
        let (input, factor) =
            (elements(input, Some(from)), elements(factor, problem.factor_domain()));
        let result = crossfft_conformance::reference(problem, &input, &factor);
        return Ok(result.iter().flat_map(|z| [z.re, z.im].into_iter().take(to.parts())).collect());
    }
    let mut options = PlanOptions::default();
    options.engine = Engine::Vendor;
    let mut result = vec![0.0; problem.output_reach().len() * to.parts()];
    let arguments = Arguments::new(input, &mut result);
    let arguments = if factor.is_empty() { arguments } else { arguments.factor(factor) };
    RawPlan::new(&Device::cpu(), problem, &options)?.execute(arguments)?;
    Ok(result)
}
