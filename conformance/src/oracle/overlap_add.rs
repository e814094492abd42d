//! The problem of an inverse STFT: each frame's transform, weighted and added up.

use crossfft_core::problem::{Dim, OverlapAdd, Problem};

use super::transform::Transform;
use super::{Exact, Expected, Sources, Wide, offsets};

pub(super) fn evaluate(problem: &Problem, sizes: &OverlapAdd, sources: &Sources<'_>) -> Expected {
    let &OverlapAdd { frame, hop, count, ref places, .. } = sizes;
    let (frame_stride, stride) = (problem.axes()[0].input.stride, problem.axes()[1].output.stride);
    let one_frame = sizes.transform(problem, [] as [Dim; 0]).expect("it is a part of a problem");
    let weight = |index: usize| (sources.factor)(index as isize).re;
    // The pieces from the first that has every frame up to the last have one row of gains.
    let gain = |place: usize| {
        let steady = sizes.overlap() - 1;
        let skipped = (place / hop).min(count - 1).saturating_sub(steady);
        weight(sizes.weights_len() + place - skipped * hop)
    };

    let mut expected = Expected { item_len: places.len(), ..Expected::default() };
    let inputs = offsets(problem.batch().iter().map(|dim| (dim.len, dim.input.stride)));
    let outputs = offsets(problem.batch().iter().map(|dim| (dim.len, dim.output.stride)));
    for (from, to) in inputs.into_iter().zip(outputs) {
        let (mut sums, mut size) = (vec![Exact::default(); places.len()], 0.0);
        for t in 0..count {
            let bins = |offset| (sources.input)(from + t as isize * frame_stride + offset);
            let samples = Transform::new(&one_frame).evaluate(&bins, sources.factor);
            for (&j, sample) in samples.offsets.iter().zip(samples.values) {
                let place = t * hop + j as usize;
                if places.contains(&place) {
                    let by = Wide::from(weight(j as usize)) * Wide::from(gain(place));
                    sums[place - places.start] = sums[place - places.start] + sample.scaled(by);
                    size += (by.rounded() * samples.sizes[0]).powi(2) / frame as f64;
                }
            }
        }
        expected.offsets.extend((0..places.len() as isize).map(|place| to + place * stride));
        expected.values.extend(sums);
        expected.sizes.push(size.sqrt());
    }
    expected
}
