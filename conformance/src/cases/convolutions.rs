//! The typed convolution plans, against the direct sum in double-double arithmetic.

use crossfft_core::{
    BlockConvolution, Buffer, Complex, Complex64, Convolution, ConvolutionMode, Element,
    FftBackend, Precision, Real,
};

use super::failures::refused;
use super::{Cases, widen};
use crate::Tier;
use crate::checks::direct::{ELEMENTS, indices, poisoned, position, seeded, with_element, within};
use crate::checks::{Checked, Stop, ensure, norm};
use crate::oracle::{Exact, fourier_bound, root};
use crate::random::Random;
use crate::target::Target;

/// A convolution whose two shapes have one rank.
#[derive(Clone, Debug)]
struct Spec {
    element: &'static str,
    signal: Vec<usize>,
    filter: Vec<usize>,
    axes: Vec<usize>,
    mode: ConvolutionMode,
    correlate: bool,
}

fn spec(
    element: &'static str,
    signal: &[usize],
    filter: &[usize],
    axes: &[usize],
    mode: ConvolutionMode,
) -> Spec {
    let (signal, filter, axes) = (signal.to_vec(), filter.to_vec(), axes.to_vec());
    Spec { element, signal, filter, axes, mode, correlate: false }
}

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    use ConvolutionMode::{Circular, Full, Same, Valid};
    let correlation = |spec| Spec { correlate: true, ..spec };
    let chosen = [
        (Tier::Smoke, spec("f32", &[3, 50], &[1, 12], &[1], Same)),
        (Tier::Standard, spec("f64", &[3, 100], &[3, 31], &[1], Full)),
        (Tier::Standard, spec("complex-f32", &[1, 7], &[4, 40], &[1], Valid)),
        (Tier::Standard, spec("f32", &[37, 45, 3], &[5, 8, 1], &[0, 1], Same)),
        (Tier::Standard, spec("complex-f32", &[3, 449], &[1, 449], &[1], Circular)),
        (Tier::Standard, spec("f32", &[2, 9000], &[2, 129], &[1], Full)),
        (Tier::Standard, spec("f64", &[0, 20], &[1, 5], &[1], Full)),
        (Tier::Standard, correlation(spec("complex-f64", &[5000, 2], &[30, 1], &[0], Same))),
        (Tier::Standard, correlation(spec("f32", &[21, 30], &[4, 7], &[1, 0], Valid))),
        (Tier::Standard, correlation(spec("f64", &[12, 15], &[12, 4], &[0, 1], Circular))),
    ];
    for (tier, spec) in chosen {
        cases.check(format!("convolve/{}", spec.name()), tier, move |target| {
            with_element!(spec.element, whole(target, &spec))
        });
    }
    let streams = [
        (Tier::Smoke, spec("f32", &[2, 16], &[2, 70], &[1], Full)),
        (Tier::Standard, spec("f64", &[25, 3], &[9, 1], &[0], Full)),
        (Tier::Standard, spec("complex-f32", &[1, 64], &[3, 512], &[1], Full)),
    ];
    for (tier, spec) in streams {
        cases.check(format!("convolve/blocks-of-{}", spec.name()), tier, move |target| {
            with_element!(spec.element, stream(target, &spec))
        });
    }
    for element in ELEMENTS {
        cases.check(format!("convolve/drawn-{element}"), cases.sweep_tier(), move |target| {
            let mut random = Random::named(element);
            (0..150).try_fold(0.0, |worst: f64, round| {
                let spec = Spec::drawn(element, &mut random, round % 10 == 0);
                let share = match round % 5 {
                    4 => with_element!(element, stream(target, &spec.along_one_axis())),
                    _ => with_element!(element, whole(target, &spec)),
                };
                Ok(worst.max(share.map_err(|stop| stop.during(&spec.name()))?))
            })
        });
    }
    cases.check("convolve/blocks-through-a-long-average", Tier::Standard, long_average);
    cases.check("convolve/a-given-spectrum", Tier::Standard, given_spectrum);
    cases.check("convolve/refusals", Tier::Standard, refusals);
}

impl Spec {
    fn name(&self) -> String {
        let Self { element, signal, filter, axes, mode, correlate } = self;
        let list =
            |items: &[usize], by| items.iter().map(usize::to_string).collect::<Vec<_>>().join(by);
        let (signal, filter, axes) = (list(signal, "x"), list(filter, "x"), list(axes, ","));
        format!(
            "{element}:{signal}:{filter}:axes={axes}:{mode}{}",
            if *correlate { ":correlate" } else { "" }
        )
    }

    fn drawn(element: &'static str, random: &mut Random, long: bool) -> Self {
        let (rank, mode) = (
            1 + random.below(if long { 2 } else { 3 }),
            random.pick(&[
                ConvolutionMode::Full,
                ConvolutionMode::Same,
                ConvolutionMode::Valid,
                ConvolutionMode::Circular,
            ]),
        );
        let mut axes: Vec<_> = (0..rank).collect();
        random.shuffle(&mut axes);
        axes.truncate(1 + random.below(rank));
        let (mut signal, mut filter) = (vec![], vec![]);
        let swapped = !long && mode != ConvolutionMode::Circular && random.one_in(4);
        for index in 0..rank {
            let n = if long && index == axes[0] {
                4096 + random.below(2100)
            } else {
                1 + random.below(if long { 3 } else { 12 })
            };
            let m = if axes.contains(&index) {
                1 + random.below(n.min(20))
            } else {
                random.pick(&[1, n])
            };
            signal.push(if swapped { m } else { n });
            filter.push(if swapped { n } else { m });
        }
        Self { element, signal, filter, axes, mode, correlate: random.one_in(2) }
    }

    fn along_one_axis(&self) -> Self {
        let mut spec = Self {
            axes: vec![self.axes[0]],
            mode: ConvolutionMode::Full,
            correlate: false,
            ..self.clone()
        };
        self.axes[1..].iter().for_each(|&axis| spec.filter[axis] = 1);
        spec
    }

    /// The index in the full result of the first sample kept along a dimension, and their count.
    fn kept(&self, index: usize) -> (usize, usize) {
        let (n, m) = (self.signal[index], self.filter[index]);
        match self.mode {
            _ if !self.axes.contains(&index) => (0, if n == 1 { m } else { n }),
            ConvolutionMode::Full => (0, n + m - 1),
            ConvolutionMode::Same => ((m - 1) / 2, n),
            ConvolutionMode::Valid => (n.min(m) - 1, n.abs_diff(m) + 1),
            _ => (0, n),
        }
    }

    fn output_shape(&self) -> Vec<usize> {
        (0..self.signal.len()).map(|index| self.kept(index).1).collect()
    }

    /// The result, and the size of the operands: the product of their norms, over all channels.
    fn direct(&self, x: &[Complex64], h: &[Complex64]) -> (Vec<Complex64>, f64) {
        let rank = self.signal.len();
        let span: Vec<_> =
            (0..rank).map(|i| if self.axes.contains(&i) { self.filter[i] } else { 1 }).collect();
        let taps: Vec<_> = indices(&span).collect();
        let (mut from, mut weight) = (vec![0; rank], vec![0; rank]);
        let mut sample = |at: Vec<usize>| {
            let mut sum = Exact::default();
            'taps: for tap in &taps {
                for i in 0..rank {
                    let (n, m, k) = (self.signal[i], self.filter[i], at[i] + self.kept(i).0);
                    (from[i], weight[i]) = match (self.mode, self.correlate) {
                        _ if !self.axes.contains(&i) => (k % n, k % m),
                        (ConvolutionMode::Circular, false) => ((k + n - tap[i]) % n, tap[i]),
                        (ConvolutionMode::Circular, true) => ((k + tap[i]) % n, tap[i]),
                        (_, false) => (k.wrapping_sub(tap[i]), tap[i]),
                        (_, true) => ((k + tap[i]).wrapping_sub(m - 1), tap[i]),
                    };
                    if from[i] >= n {
                        continue 'taps;
                    }
                }
                let w = Exact::from(h[position(&weight, &self.filter)]);
                sum = sum
                    + Exact::from(x[position(&from, &self.signal)])
                        * if self.correlate { w.conj() } else { w };
            }
            sum.rounded()
        };
        let shape = self.output_shape();
        let channels = |shape: &[usize]| {
            (0..rank)
                .filter(|i| !self.axes.contains(i))
                .map(|i| shape[i].max(1) as f64)
                .product::<f64>()
        };
        let shared = channels(&shape) / (channels(&self.signal) * channels(&self.filter));
        (indices(&shape).map(&mut sample).collect(), norm(x) * norm(h) * shared.sqrt())
    }

    fn builder<B>(&self, target: &Target<B>) -> Convolution {
        let axes: Vec<_> = self.axes.iter().map(|&axis| axis as isize).collect();
        let builder = Convolution::new(&self.signal, &self.filter).axes(axes).mode(self.mode);
        builder
            .correlate(self.correlate)
            .engine(target.options.engine)
            .effort(target.options.effort)
    }
}

/// Filters on the device, then replaces the filter and does it again on the host, in place if the
/// shapes allow.
fn whole<E: Element, B: FftBackend>(target: &Target<B>, spec: &Spec) -> Checked {
    let (device, mut random) = (&target.backend, Random::named(&spec.name()));
    let mut plan = spec.builder(target).plan::<E, B>(device)?;
    let shape = spec.output_shape();
    ensure!(plan.output_shape() == shape, "the shape is {:?}, not {shape:?}", plan.output_shape());
    let bound = fourier_bound(E::Real::PRECISION, plan.lengths());
    let (signal, x) = seeded::<E>(&mut random, spec.signal.iter().product());

    let (filter, h) = seeded::<E>(&mut random, spec.filter.iter().product());
    let (input, mut output) =
        (Buffer::from_slice(device, &signal)?, poisoned(device, plan.output_len())?);
    plan.set_filter(&Buffer::from_slice(device, &filter)?)?;
    plan.try_clone()?.apply_into(&input, &mut output)?;
    ensure!(input.to_vec()? == signal, "the signal was changed");
    let (expected, size) = spec.direct(&x, &h);
    let first = within("the result", &output.to_vec()?, &expected, bound, size)?;

    let (filter, h) = seeded::<E>(&mut random, filter.len());
    plan.set_filter(&filter)?;
    let mut result = output.to_vec()?;
    if shape == spec.signal {
        result = signal;
        plan.apply(&mut result)?;
    } else {
        plan.apply_into(&signal, &mut result)?;
    }
    let (expected, size) = spec.direct(&x, &h);
    Ok(first.max(within("the result with a second filter", &result, &expected, bound, size)?))
}

/// Runs a stream round the ring more than once, after a reset and with a wrong call among the right.
fn stream<E: Element, B: FftBackend>(target: &Target<B>, spec: &Spec) -> Checked {
    let (axis, mut random) = (spec.axes[0], Random::named(&spec.name()));
    let builder = BlockConvolution::new(&spec.signal, &spec.filter).axis(axis as isize);
    let mut convolver = builder.engine(target.options.engine).plan::<E, B>(&target.backend)?;
    let (block, shape) = (spec.signal[axis], convolver.output_shape().to_vec());
    let blocks = 2 * spec.filter[axis].div_ceil(block) + 2;
    let mut long = spec.clone();
    long.signal[axis] *= blocks;
    let (signal, x) = seeded::<E>(&mut random, long.signal.iter().product());
    let (filter, h) = seeded::<E>(&mut random, spec.filter.iter().product());
    let (full, size) = long.direct(&x, &h);
    let part = |number: usize, of: &[usize], within: &[usize]| -> Vec<usize> {
        let moved = |mut index: Vec<usize>| {
            index[axis] += number * block;
            position(&index, within)
        };
        indices(of).map(moved).collect()
    };

    let mut output = vec![E::default(); convolver.output_len()];
    convolver.set_filter(&filter)?;
    convolver.apply_into(&signal[..signal.len() / blocks], &mut output)?;
    convolver.reset()?;
    let (mut actual, mut expected) = (Vec::new(), Vec::new());
    for number in 0..blocks {
        let input: Vec<_> =
            part(number, &spec.signal, &long.signal).iter().map(|&at| signal[at]).collect();
        refused("a short output", convolver.apply_into(&input, &mut output[1..]), &["output"])?;
        if number % 2 == 1 && shape == spec.signal {
            output = input;
            convolver.apply(&mut output)?;
        } else {
            convolver.apply_into(&input, &mut output)?;
        }
        actual.extend_from_slice(&output);
        expected.extend(part(number, &shape, &long.output_shape()).iter().map(|&at| full[at]));
    }
    within("the stream", &actual, &expected, fourier_bound(E::Real::PRECISION, &[2 * block]), size)
}

/// Every partition of a moving average adds the same to a steady signal's sum, so that the
/// roundings of one long sum would all lean one way.
fn long_average<B: FftBackend>(target: &Target<B>) -> Checked {
    const BLOCK: usize = 64;
    const TAPS: usize = 144_000;
    let (level, tap, device) = (0.7f32, 1.0 / TAPS as f32, &target.backend);
    let builder = BlockConvolution::new([BLOCK], [TAPS]).engine(target.options.engine);
    let mut convolver = builder.plan::<f32, B>(device)?;
    convolver.set_filter(&vec![tap; TAPS])?;
    let (input, mut output) =
        (Buffer::from_slice(device, &[level; BLOCK])?, poisoned(device, BLOCK)?);
    let (bound, mut worst) = (fourier_bound(Precision::Single, &[2 * BLOCK]), 0.0f64);
    for number in 0..TAPS / BLOCK + 2 {
        convolver.apply_into(&input, &mut output)?;
        if number % 50 == 1 {
            let sum =
                |at| f64::from(level) * f64::from(tap) * TAPS.min(number * BLOCK + at + 1) as f64;
            let expected: Vec<_> = (0..BLOCK).map(|at| sum(at).into()).collect();
            let what = format!("block {number}");
            worst = worst.max(within(&what, &output.to_vec()?, &expected, bound, 0.0)?);
        }
    }
    Ok(worst)
}

/// The spectrum of a delay must delay, and in a correlation advance.
fn given_spectrum<B: FftBackend>(target: &Target<B>) -> Checked {
    const N: usize = 60;
    let (signal, _) = seeded::<f32>(&mut Random::new(1), N);
    let bin = |k: usize| root(7 * k as u128, N as u128).rounded();
    let delay: Vec<_> =
        (0..=N / 2).map(bin).map(|w| Complex::new(w.re as f32, w.im as f32)).collect();
    [false, true].into_iter().try_fold(0.0, |worst: f64, correlate| {
        let spec = Spec { correlate, ..spec("f32", &[N], &[N], &[0], ConvolutionMode::Circular) };
        let mut plan = spec.builder(target).plan::<f32, B>(&target.backend)?;
        ensure!(plan.spectrum_shape() == [delay.len()], "the shape is {:?}", plan.spectrum_shape());
        plan.set_spectrum(&delay)?;
        let (mut result, mut expected) = (vec![f32::NAN; N], widen(&signal));
        plan.apply_into(&signal, &mut result)?;
        expected.rotate_right(if correlate { N - 7 } else { 7 });
        Ok(worst.max(within(
            "the result",
            &result,
            &expected,
            fourier_bound(f32::PRECISION, &[N]),
            0.0,
        )?))
    })
}

fn refusals<B: FftBackend>(target: &Target<B>) -> Result<f64, Stop> {
    let huge = usize::MAX / 64;
    // The second is for 32-bit addresses.
    let too_long = (huge / 16).max(1 << 25);
    let wrong: [(_, _, &[&str]); 7] = [
        ("an empty filter", Convolution::new([8], [0]), &["length 0"]),
        ("no axes", Convolution::new([8], []), &["one axis"]),
        ("channels that differ", Convolution::new([3, 8], [2, 4]).axes([1]), &["[3, 8]", "[2, 4]"]),
        (
            "a long circular filter",
            Convolution::new([8], [9]).mode(ConvolutionMode::Circular),
            &["[8]", "[9]"],
        ),
        (
            "no valid part",
            Convolution::new([3, 8], [4, 4]).mode(ConvolutionMode::Valid),
            &["[3, 8]", "[4, 4]"],
        ),
        ("a result that overflows", Convolution::new([huge, 1], [1, huge]), &["overflows"]),
        ("a filter too large to hold", Convolution::new([8], [too_long]), &["allocate"]),
    ];
    for (what, builder, values) in wrong {
        refused(what, builder.plan::<f32, B>(&target.backend), values)?;
    }
    let mut plan = spec("f32", &[3, 50], &[1, 12], &[1], ConvolutionMode::Full)
        .builder(target)
        .plan::<f32, B>(&target.backend)?;
    let (mut signal, mut output) = ([1.0; 150], [5.0; 183]);
    refused("a run with no filter", plan.apply_into(&signal, &mut output), &["set_filter"])?;
    refused("a short filter", plan.set_filter(&[1.0; 11]), &["filter", "11", "12"])?;
    plan.set_filter(&[1.0; 12])?;
    refused("a short signal", plan.apply_into(&signal[1..], &mut output), &["149", "150"])?;
    refused("a longer result in place", plan.apply(&mut signal), &["[3, 50]", "[3, 61]"])?;
    ensure!(output == [5.0; 183] && signal == [1.0; 150], "a refused call wrote its output");
    Ok(0.0)
}
