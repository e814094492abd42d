//! Padding and cropping of each axis in turn, for each kind of transform.
//!
//! An engine may skip what it knows to be zero or unwanted. A real transform must not skip its
//! mirror image too, whether or not the axis is the one that is halved.

use crossfft_core::problem::{Dim, Kind, Problem, TrigType};
use crossfft_core::{Complex32, FftBackend, Precision};

use super::{Cases, widen};
use crate::Tier;
use crate::checks::direct::seeded;
use crate::checks::{Checked, close};
use crate::oracle::{bound, reference};
use crate::random::Random;
use crate::shorthand::problem;
use crate::target::Target;

/// `irfftn(x, s=(8, 4), axes=(1, 0))` of a (3, 4) spectrum.
pub(super) const PADDED_INNER_AXIS: &str = "irfft:f32::8/1/1@i0+4,4/4/8:scaled";
/// `irfftn(x, s=(648, 2), axes=(1, 2))` of a (3, 324, 3) spectrum.
pub(super) const PADDED_OUTER_AXIS: &str = "irfft:f32:3/972/1296:648/3/2@i0+324,2/1/1:scaled";

const ITEMS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resize {
    /// The input holds only the first half of the axis.
    Pad,
    /// The input holds more than the axis, and the output only its first part.
    Crop,
}

/// Which axis runs fastest in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Innermost {
    Last,
    First,
}

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    cases.check("resized/inverse-real-3x4-to-4x8", Tier::Smoke, |target| {
        inverse_real(target, [&[3, 4], &[4, 8]], [1, 0], PADDED_INNER_AXIS)
    });
    cases.check("resized/inverse-real-3x324x3-to-3x648x2", Tier::Smoke, |target| {
        inverse_real(target, [&[3, 324, 3], &[3, 648, 2]], [1, 2], PADDED_OUTER_AXIS)
    });

    let mut add = |kind, lengths: &[usize], innermost| {
        for axis in 0..lengths.len() {
            for resize in [Resize::Pad, Resize::Crop] {
                let problem = resized(kind, lengths, innermost, axis, resize);
                cases.problem("resized", Tier::Standard, &problem.to_string());
            }
        }
    };
    let real = [Kind::RealForward, Kind::RealInverse, Kind::RealConvolve];
    let types = [TrigType::I, TrigType::II, TrigType::III, TrigType::IV];
    let kinds = [Kind::Forward, Kind::Inverse, Kind::Convolve].into_iter().chain(real);
    for kind in kinds.chain(types.map(Kind::Dct)).chain(types.map(Kind::Dst)) {
        add(kind, &[16, 10], Innermost::Last);
    }
    for kind in real {
        add(kind, &[12, 9], Innermost::First);
        add(kind, &[8, 15, 4], Innermost::Last);
    }
}

/// A batch of packed arrays, of which one axis is resized.
fn resized(
    kind: Kind,
    lengths: &[usize],
    innermost: Innermost,
    axis: usize,
    resize: Resize,
) -> Problem {
    let mut nesting: Vec<_> = (0..lengths.len()).collect();
    if innermost == Innermost::Last {
        nesting.reverse();
    }
    let (mut axes, mut strides) = (vec![Dim::new(1, 0, 0); lengths.len()], [1; 3]);
    for index in nesting {
        let len = lengths[index];
        let (mut input, mut output) = kind.periods(len, index + 1 == lengths.len());
        match (index == axis).then_some(resize) {
            Some(Resize::Pad) => input /= 2,
            Some(Resize::Crop) => (input, output) = (input + 3, output / 2 + 1),
            None => {}
        }
        axes[index] = Dim::new(len, strides[0], strides[1])
            .with_input_range(0, input)
            .with_output_range(0, output)
            .with_factor_stride(strides[2]);
        for (stride, extent) in strides.iter_mut().zip([input, output, len]) {
            *stride *= extent as isize;
        }
    }
    let batch = [Dim::new(ITEMS, strides[0], strides[1])];
    let problem = Problem::builder(kind, Precision::Single).batch(batch).axes(axes).build();
    problem.expect("any axis may be padded and cropped")
}

/// Checks a typed plan, between a spectrum and a signal of these shapes, against `same`.
fn inverse_real<B: FftBackend>(
    target: &Target<B>,
    [spectrum_shape, signal_shape]: [&[usize]; 2],
    axes: [isize; 2],
    same: &str,
) -> Checked {
    let bins = spectrum_shape.iter().product();
    let (spectrum, wide) = seeded::<Complex32>(&mut Random::named(same), bins);
    let mut signal = vec![f32::NAN; signal_shape.iter().product()];
    let fft = target.real(signal_shape).axes(axes).spectrum_shape(spectrum_shape);
    fft.plan::<f32, B>(&target.backend)?.inverse_into(&spectrum, &mut signal)?;
    let same = problem(same);
    let expected = reference(&same, &wide, &[]);
    close("the signal", &widen(&signal), &expected, bound(&same))
}
