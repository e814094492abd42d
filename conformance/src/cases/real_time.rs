//! The block convolver as an audio host drives it: calls of any length, and filters that change,
//! against the direct sum in double-double arithmetic.

use std::ops::Range;

use crossfft_core::{
    BlockConvolution, BlockConvolver, Buffer, Complex64, Element, FftBackend, Real,
};

use super::failures::refused;
use super::{Cases, widen};
use crate::Tier;
use crate::checks::direct::{ELEMENTS, indices, poisoned, position, seeded, with_element, within};
use crate::checks::{Checked, Stop, ensure};
use crate::oracle::{Exact, fourier_bound};
use crate::random::Random;
use crate::target::Target;

/// A filter of more taps than this has only `SPARSE_TAPS` that are not zero, for the oracle's sake.
const MOST_DENSE_TAPS: usize = 700;
const SPARSE_TAPS: usize = 6;
/// About how often the filter changes in a stream.
const CHANGES: usize = 8;

/// Two shapes of one rank, and their axis of time.
#[derive(Clone, Debug)]
struct Spec {
    element: &'static str,
    block: Vec<usize>,
    filter: Vec<usize>,
    axis: usize,
}

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let spec = |element, block: &[usize], filter: &[usize], axis| Spec {
        element,
        block: block.to_vec(),
        filter: filter.to_vec(),
        axis,
    };
    let chosen = [
        (Tier::Smoke, spec("f32", &[2, 4], &[2, 50], 1)),
        (Tier::Standard, spec("f32", &[2, 4], &[2, 600], 1)),
        (Tier::Standard, spec("f64", &[5, 3], &[650, 1], 0)),
        (Tier::Standard, spec("complex-f32", &[2, 3, 1], &[1, 200, 2], 1)),
        (Tier::Standard, spec("f32", &[1], &[140], 0)),
        (Tier::Standard, spec("f32", &[0, 4], &[1, 50], 1)),
        // So many channels that jobs take slices of them, and that a GPU's partitions grow.
        (Tier::Standard, spec("f32", &[64, 97], &[13_000, 97], 0)),
    ];
    for (tier, spec) in chosen {
        cases.check(format!("convolve/live-{}", spec.name()), tier, move |target| {
            with_element!(spec.element, live(target, &spec))
        });
    }
    for element in ELEMENTS {
        cases.check(format!("convolve/live-drawn-{element}"), cases.sweep_tier(), move |target| {
            let mut random = Random::named(element);
            (0..25).try_fold(0.0, |worst: f64, _| {
                let spec = Spec::drawn(element, &mut random);
                let share = with_element!(element, live(target, &spec));
                Ok(worst.max(share.map_err(|stop| stop.during(&spec.name()))?))
            })
        });
    }
    cases.check("convolve/live-refusals", Tier::Standard, refusals);
}

impl Spec {
    fn name(&self) -> String {
        let list =
            |shape: &[usize]| shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
        format!("{}:{}:{}:axis={}", self.element, list(&self.block), list(&self.filter), self.axis)
    }

    fn drawn(element: &'static str, random: &mut Random) -> Self {
        let rank = 1 + random.below(3);
        let pair = |random: &mut Random| {
            let len = 1 + random.below(3);
            random.pick(&[(len, len), (len, 1), (1, len)])
        };
        let (mut block, mut filter): (Vec<_>, Vec<_>) = (0..rank).map(|_| pair(random)).unzip();
        let (axis, longest) = (random.below(rank), random.pick(&[20, 200, 5000]));
        (block[axis], filter[axis]) = (1 + random.below(20), 1 + random.below(longest));
        Self { element, block, filter, axis }
    }

    /// A shape with so many samples along the axis.
    fn lasting(&self, shape: &[usize], samples: usize) -> Vec<usize> {
        let mut shape = shape.to_vec();
        shape[self.axis] = samples;
        shape
    }

    /// The position of a sample in an array, whose channels are broadcast to those of `index`.
    fn locate(&self, index: &[usize], sample: usize, shape: &[usize]) -> usize {
        let own = |(dim, (&at, &len)): (usize, (&usize, &usize))| match dim == self.axis {
            true => sample,
            false => at % len,
        };
        position(&index.iter().zip(shape).enumerate().map(own).collect::<Vec<_>>(), shape)
    }

    /// The distance between the samples of a channel, in an array of this shape.
    fn stride(&self, shape: &[usize]) -> usize {
        shape[self.axis + 1..].iter().product()
    }
}

/// A filter, and the places along it that are not zero.
struct Filter {
    weights: Vec<Complex64>,
    taps: Vec<usize>,
}

/// The filters that have been set, and how much of each is heard.
#[derive(Default)]
struct Mixer {
    filters: Vec<Filter>,
    /// The shares of the earlier ones when the last was set.
    earlier: Vec<f64>,
    /// The samples of the last one's crossfade, and those that have passed, since it was set.
    fade: Range<usize>,
    passed: usize,
}

impl Mixer {
    /// The share of each filter, so many samples ahead.
    fn shares(&self, ahead: usize) -> Vec<f64> {
        let (sample, Range { start, end }) = (self.passed + ahead, self.fade.clone());
        let rise = sample.saturating_sub(start) as f64 / (end - start).max(1) as f64;
        let new = if sample >= end { 1.0 } else { rise };
        self.earlier.iter().map(|share| share * (1.0 - new)).chain([new]).collect()
    }

    /// Gives the convolver a new filter, over so many samples.
    fn change<E: Element, B: FftBackend>(
        &mut self,
        convolver: &mut BlockConvolver<E, B>,
        spec: &Spec,
        random: &mut Random,
        samples: Range<usize>,
    ) -> Result<(), Stop> {
        let (len, stride) = (spec.filter[spec.axis], spec.stride(&spec.filter));
        let mut taps: Vec<_> = (0..len).collect();
        if len > MOST_DENSE_TAPS {
            // Each scale of the filter is as likely as any other.
            taps = (1..SPARSE_TAPS).map(|_| random.below(len) >> random.below(8)).collect();
            taps.push(len - 1);
            taps.sort_unstable();
            taps.dedup();
        }
        let mut filter = seeded::<E>(random, spec.filter.iter().product()).0;
        for (at, weight) in filter.iter_mut().enumerate() {
            if taps.binary_search(&(at / stride % len)).is_err() {
                *weight = E::default();
            }
        }
        match samples.end {
            0 => convolver.set_filter(&filter),
            _ => convolver
                .crossfade_to(&Buffer::from_slice(convolver.device(), &filter)?, samples.clone()),
        }?;
        if !self.filters.is_empty() {
            self.earlier = self.shares(0);
        }
        (self.fade, self.passed) = (samples, 0);
        self.filters.push(Filter { weights: widen(&filter), taps });
        Ok(())
    }

    /// The output of a call of this `shape` that starts at sample `now` of the signal `x`, and the
    /// sum of the squares of its terms' weights.
    fn expected(
        &self,
        spec: &Spec,
        (x, signal): (&[Complex64], &[usize]),
        now: usize,
        shape: &[usize],
    ) -> (Vec<Complex64>, f64) {
        let (step, tap_step, mut size) = (spec.stride(signal), spec.stride(&spec.filter), 0.0);
        let shares: Vec<_> = (0..shape[spec.axis]).map(|ahead| self.shares(ahead)).collect();
        let sample = |index: Vec<usize>| {
            let (ahead, mut sum) = (index[spec.axis], Exact::default());
            let [first, first_tap] = [signal, &spec.filter].map(|of| spec.locate(&index, 0, of));
            for (filter, &share) in self.filters.iter().zip(&shares[ahead]).filter(|f| *f.1 > 0.0) {
                for &tap in &filter.taps {
                    let weight = filter.weights[first_tap + tap * tap_step];
                    size += share * weight.norm_sqr();
                    if let Some(at) = (now + ahead).checked_sub(tap) {
                        let product = Exact::from(x[first + at * step]) * Exact::from(weight);
                        sum = sum + product.scaled(share.into());
                    }
                }
            }
            sum.rounded()
        };
        let values = indices(shape).map(sample).collect();
        (values, size)
    }
}

/// One call, on the host or on the device, and in place or not.
fn call<E: Element, B: FftBackend>(
    convolver: &mut BlockConvolver<E, B>,
    random: &mut Random,
    mut input: Vec<E>,
    output_len: usize,
) -> Result<Vec<E>, Stop> {
    let device = convolver.device().clone();
    if input.len() == output_len && random.one_in(3) {
        convolver.apply(&mut input)?;
        return Ok(input);
    }
    let mut output = poisoned(&device, output_len)?;
    match random.one_in(2) {
        true => convolver.apply_into(&input, &mut output),
        false => convolver.apply_into(&Buffer::from_slice(&device, &input)?, &mut output),
    }?;
    Ok(output.to_vec()?)
}

/// A stream that outlasts its filter, after one that is cut off while a new filter is being prepared.
fn live<E: Element, B: FftBackend>(target: &Target<B>, spec: &Spec) -> Checked {
    let (mut random, mut mixer) = (Random::named(&spec.name()), Mixer::default());
    let builder = BlockConvolution::new(&spec.block, &spec.filter).axis(spec.axis as isize);
    let mut convolver = builder.engine(target.options.engine).plan::<E, B>(&target.backend)?;
    let (block, taps) = (spec.block[spec.axis], spec.filter[spec.axis]);
    let total = 6 * block + if taps > MOST_DENSE_TAPS { taps + taps / 2 } else { 3 * taps };
    let (signal_shape, output_shape) =
        (spec.lasting(&spec.block, total), convolver.output_shape().to_vec());
    let (signal, x) = seeded::<E>(&mut random, signal_shape.iter().product());
    let part = |now: usize, samples: usize| -> Vec<E> {
        let at = |index: Vec<usize>| spec.locate(&index, now + index[spec.axis], &signal_shape);
        indices(&spec.lasting(&spec.block, samples)).map(|index| signal[at(index)]).collect()
    };
    let output_len = |samples: usize| spec.lasting(&output_shape, samples).iter().product();

    mixer.change(&mut convolver, spec, &mut random, 3 * block..total)?;
    for samples in [block, block / 2] {
        call(&mut convolver, &mut random, part(1, samples), output_len(samples))?;
    }
    convolver.reset()?;
    mixer.fade = 0..0;

    let (mut now, mut actual, mut expected, mut size) = (0, Vec::new(), Vec::new(), 0.0);
    while now < total {
        if random.one_in((total / block / CHANGES).max(2)) {
            let [delay, len] = [(); 2].map(|()| {
                let longest = random.pick(&[0, block, total / 5]);
                random.below(longest + 1)
            });
            mixer.change(&mut convolver, spec, &mut random, delay..delay + len)?;
        }
        // Some calls bring the stream back to the start of a block, where whole ones are quickest.
        let any = random.below(block + 1);
        let samples = random.pick(&[block, block, any, block - now % block]).min(total - now);
        actual.extend(call(&mut convolver, &mut random, part(now, samples), output_len(samples))?);
        let shape = spec.lasting(&output_shape, samples);
        let (values, squares) = mixer.expected(spec, (&x, &signal_shape), now, &shape);
        expected.extend(values);
        (now, mixer.passed, size) = (now + samples, mixer.passed + samples, size + squares);
    }
    // Each part of a sample has a mean square of a third.
    let size = (size * if E::IS_COMPLEX { 2.0 } else { 1.0 } / 3.0).sqrt();
    within("the stream", &actual, &expected, fourier_bound(E::Real::PRECISION, &[2 * block]), size)
}

/// No refused call moves the stream on, or changes its filter.
fn refusals<B: FftBackend>(target: &Target<B>) -> Checked {
    let builder = BlockConvolution::new([2, 4], [2, 50]).engine(target.options.engine);
    let mut convolver = builder.plan::<f32, B>(&target.backend)?;
    let mut delay = [0.0; 100];
    (delay[1], delay[51]) = (1.0, 1.0);
    convolver.set_filter(&delay)?;
    convolver.apply(&mut [3.0, 5.0])?;
    let mut output = [7.0; 10];
    refused("a long block", convolver.apply(&mut output), &["block", "10", "8"])?;
    refused("part of a sample", convolver.apply(&mut output[..3]), &["block", "3"])?;
    let unequal = convolver.apply_into(&[1.0; 4], &mut output[..8]);
    refused("a longer output", unequal, &["output", "8", "4"])?;
    refused("a short filter", convolver.crossfade_to(&delay[1..], 0..9), &["filter", "99", "100"])?;
    let backward = convolver.crossfade_to(&[0.0; 100], Range { start: 9, end: 5 });
    refused("a crossfade that runs backward", backward, &["9..5"])?;
    ensure!(output == [7.0; 10], "a refused call wrote its output");
    convolver.apply(&mut output[..2])?;
    let bound = fourier_bound(f32::PRECISION, &[8]);
    within("the next sample", &output[..2], &[3.0.into(), 5.0.into()], bound, 0.0)
}
