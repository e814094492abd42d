//! Arrays of any size that the device holds, with a few lines' worth of work on the host.
//!
//! The input is the outer product of one random line for each dimension, multiplied out on the
//! device from values coarse enough for the products to be exact. The result is then the outer
//! product of the lines' transforms, which the oracle gives. Stretches of it are read back, among
//! them those at which 32-bit counts of elements and bytes wrap round.

use std::ops::Range;

use crossfft_core::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem};
use crossfft_core::{Complex64, FftBackend, Precision};

use super::{Checked, Plane, Stop, close};
use crate::oracle::{self, Exact, Fourier, Wide};
use crate::random::Random;
use crate::shorthand;
use crate::target::{Memory, Target};

/// Checks the shorthand of a Fourier transform or a complex convolution in 2 to 4 dimensions, with
/// no padding. One plan runs twice, on other memory and other data.
pub(crate) fn check<B: FftBackend>(target: &Target<B>, text: &str) -> Checked {
    let problem = shorthand::problem(text);
    let (kind, precision) = (problem.kind(), problem.precision());
    let (from, to) = (kind.input_domain(), kind.output_domain());
    let in_place = problem.placement() == Placement::InPlace;
    let mut random = Random::named(text);
    let mut lines = Lines::new(text, &problem, &mut random);
    let inputs = count(&lines.input) * lines.rows.0 * from.parts();
    let outputs = count(&lines.output) * lines.rows.1 * to.parts();
    let (_room, mut plan) =
        target.plan_large(&problem, [inputs, if in_place { 0 } else { outputs }])?;

    let mut share = 0.0f64;
    let mut earlier = None;
    for run in ["the first run", "the second run"] {
        let input = multiply_out(target, precision, from, &lines.input, lines.rows.0)?;
        // Freed only now, so that the second run cannot have the same addresses.
        drop(earlier.take());
        let factor = match &lines.filter[..] {
            [] => None,
            [.., last] => Some(multiply_out(target, precision, from, &lines.filter, last.len())?),
        };
        let (input, mut output) =
            if in_place { (None, input) } else { (Some(input), target.zeros(precision, outputs)?) };
        output.compute(&mut plan, input.as_ref(), factor.as_ref())?;

        let row = lines.rows.1;
        let (mut actual, mut expected) = (Vec::new(), Vec::new());
        for stretch in stretches(count(&lines.output) * row, 4096, &mut random) {
            let plane = output.read(stretch.start * to.parts(), stretch.len() * to.parts())?;
            lines.pair(stretch, &plane.unpacked(to), to, &mut actual, &mut expected);
        }
        let bound = oracle::bound(&problem) * lines.headroom;
        let checked = close("the sampled output", &actual, &expected, bound);
        share = share.max(checked.map_err(|stop| stop.during(run))?);
        earlier = input;
        lines = Lines::new(text, &problem, &mut random);
    }
    Ok(share)
}

/// The rows of the outer product of `lines`.
fn count<T>(lines: &[Vec<T>]) -> usize {
    lines[..lines.len() - 1].iter().map(Vec::len).product()
}

/// The one-dimensional factors of each operand.
struct Lines {
    input: Vec<Vec<Complex64>>,
    filter: Vec<Vec<Complex64>>,
    output: Vec<Vec<Exact>>,
    /// The elements from one row to the next in the input and in the output.
    rows: (usize, usize),
    /// The size of a convolution's operands over that of its result.
    headroom: f64,
}

impl Lines {
    fn new(text: &str, problem: &Problem, random: &mut Random) -> Self {
        let (kind, shape) = (problem.kind(), shorthand::shape(text).unwrap_or_default());
        let bits = 20 / shape.len() as u32 - 1;
        let last_axis = shape.iter().rposition(|length| length.is_axis);
        let mut draw = |len: usize| -> Vec<Complex64> {
            let real = kind.input_domain() == Domain::Real;
            let value = |x: Complex64| if real { x.re.into() } else { x };
            (0..len).map(|_| value(random.coarse(bits))).collect()
        };
        let (input, filter, output) = Default::default();
        let mut lines = Self { input, filter, output, rows: (0, 0), headroom: 1.0 };
        for (index, length) in shape.iter().enumerate() {
            let (len, last) = (length.len, Some(index) == last_axis);
            lines.rows = kind.periods(len, last);
            let input = draw(lines.rows.0);
            let mut line: Vec<Exact> = input.iter().map(|&x| x.into()).collect();
            if length.is_axis {
                let fourier = Fourier::new(len);
                if !matches!(kind, Kind::Inverse | Kind::RealInverse) {
                    fourier.forward(&mut line);
                }
                if kind == Kind::Convolve {
                    let filter = draw(len);
                    line.iter_mut().zip(&filter).for_each(|(x, &w)| *x = *x * w.into());
                    let largest = filter.iter().map(|w| w.norm()).fold(0.0, f64::max);
                    lines.headroom *= largest * (len as f64).sqrt() / super::norm(&filter);
                    lines.filter.push(filter);
                }
                if kind == Kind::RealInverse && last {
                    line[1..len.div_ceil(2)].iter_mut().for_each(|bin| *bin = *bin + *bin);
                    line.resize(len, Exact::default());
                }
                if !matches!(kind, Kind::Forward | Kind::RealForward) {
                    fourier.inverse(&mut line);
                }
                line.truncate(lines.rows.1);
            }
            lines.input.push(input);
            lines.output.push(line);
        }
        let scale = Wide::from(problem.scale());
        lines.output[0].iter_mut().for_each(|value| *value = value.scaled(scale));
        match (kind, problem.placement()) {
            (Kind::RealForward, Placement::InPlace) => lines.rows.0 = 2 * lines.rows.1,
            (Kind::RealInverse, Placement::InPlace) => lines.rows.1 = 2 * lines.rows.0,
            _ => {}
        }
        lines
    }

    /// Appends the `values` of a stretch of the output, and what they should be, less any padding.
    fn pair(
        &self,
        stretch: Range<usize>,
        values: &[Complex64],
        domain: Domain,
        actual: &mut Vec<Complex64>,
        expected: &mut Vec<Complex64>,
    ) {
        let (outer, last) = self.output.split_at(self.output.len() - 1);
        for (at, &value) in stretch.zip(values) {
            let Some(&element) = last[0].get(at % self.rows.1) else { continue };
            let times = |(product, rest): (Exact, usize), line: &Vec<Exact>| {
                (product * line[rest % line.len()], rest / line.len())
            };
            let exact = outer.iter().rev().fold((element, at / self.rows.1), times).0.rounded();
            actual.push(value);
            expected.push(if domain == Domain::Real { exact.re.into() } else { exact });
        }
    }
}

/// The outer product of at least two `lines`, in rows that are `row` elements apart. The host
/// multiplies out two halves of the dimensions, and the device multiplies those.
fn multiply_out<B: FftBackend>(
    target: &Target<B>,
    precision: Precision,
    domain: Domain,
    lines: &[Vec<Complex64>],
    row: usize,
) -> Result<Memory<B>, Stop> {
    let mut lines = lines.to_vec();
    lines.last_mut().into_iter().for_each(|last| last.resize(row, Complex64::ZERO));
    let size = |lines: &[Vec<Complex64>]| lines.iter().map(Vec::len).product::<usize>();
    let cut = (1..lines.len()).min_by_key(|&cut| size(&lines[..cut]) + size(&lines[cut..]));
    let (outer, inner) = lines.split_at(cut.unwrap_or(1));
    let upload = |lines: &[Vec<Complex64>]| {
        let product = lines.iter().fold(vec![Complex64::ONE], |all, line| {
            all.iter().flat_map(|a| line.iter().map(move |b| a * b)).collect()
        });
        target.upload(&Plane::packed(precision, domain, &product))
    };
    let kind = Kind::Pointwise(Pointwise::new(Op::Multiply, domain, domain));
    let (rows, columns) = (size(outer), size(inner));
    let dims = [Dim::new(rows, 1, columns as isize), Dim::new(columns, 0, 1).with_factor_stride(1)];
    let product = Problem::builder(kind, precision).batch(dims).build()?;
    let mut memory = target.zeros(precision, rows * columns * domain.parts())?;
    memory.compute(&mut target.plan(&product)?, Some(&upload(outer)?), Some(&upload(inner)?))?;
    Ok(memory)
}

/// Stretches of `len` elements of an array of `total`: all of a small array, or else both ends,
/// those round each large power of two, and others at random.
pub(super) fn stretches(total: usize, len: usize, random: &mut Random) -> Vec<Range<usize>> {
    if total <= 1024 * len {
        return std::iter::once(0..total).collect();
    }
    let powers = (24..usize::BITS).map(|bits| 1usize << bits).filter(|&power| power < total);
    let centres = [0, total].into_iter().chain(powers).chain((0..96).map(|_| random.below(total)));
    centres.map(|centre| centre.saturating_sub(len / 2)..total.min(centre + len / 2)).collect()
}
