//! Problems drawn from fixed seeds: any kind, shape, choice of axes and layout.

use crossfft_core::problem::{
    Dim, Domain, Kind, Op, Placement, Pointwise, Problem, Scaling, TrigType,
};
use crossfft_core::{FftBackend, Precision};

use super::Cases;
use crate::Tier;
use crate::random::Random;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for seed in 0..24 {
        cases.problem("drawn", Tier::Standard, &draw(seed).to_string());
    }
    for first in (1000..3000).step_by(250) {
        let texts = (first..first + 250).map(|seed| draw(seed).to_string()).collect();
        cases.sweep(format!("drawn/seeds-{first}-{}", first + 249), cases.sweep_tier(), texts);
    }
}

/// The first valid problem that a seed gives.
fn draw(seed: u64) -> Problem {
    let mut random = Random::new(seed);
    let kind = kind(&mut random);
    loop {
        if let Some(problem) = attempt(kind, &mut random) {
            return problem;
        }
    }
}

fn kind(random: &mut Random) -> Kind {
    use Op::*;
    let trig = random.pick(&[TrigType::I, TrigType::II, TrigType::III, TrigType::IV]);
    let [input, factor, output] = [(); 3].map(|()| random.pick(&[Domain::Real, Domain::Complex]));
    let op =
        random.pick(&[Fill, Copy, Scale, Conjugate, Multiply, MultiplyConjugate, Magnitude, Power]);
    let pointwise = Pointwise::new(op, input, output).with_factor(factor);
    match random.below(12) {
        0 => random.pick(&[Kind::Convolve, Kind::RealConvolve]),
        1 => Kind::Dct(trig),
        2 => Kind::Dst(trig),
        3 if random.one_in(3) => Kind::Pointwise(pointwise.accumulating()),
        3 => Kind::Pointwise(pointwise),
        _ => random.pick(&[Kind::Forward, Kind::Inverse, Kind::RealForward, Kind::RealInverse]),
    }
}

fn attempt(kind: Kind, random: &mut Random) -> Option<Problem> {
    let pointwise = matches!(kind, Kind::Pointwise(_));
    let rank = 1 + random.below(4);
    let axes = if pointwise { random.below(2) } else { 1 + random.below(rank) };
    let longest = [600, 70, 20, 9][rank - 1];
    let placement = match random.below(6) {
        0 => Placement::Destructive,
        1 | 2 => Placement::InPlace,
        _ => Placement::OutOfPlace,
    };
    let (fancy, free) = (random.one_in(4), placement == Placement::OutOfPlace);

    let mut dims: Vec<_> = (0..rank).map(|_| Dim::new(1 + random.below(longest), 0, 0)).collect();
    for (index, dim) in dims.iter_mut().enumerate() {
        let periods = kind.periods(dim.len, index + 1 == rank);
        (dim.input.extent, dim.output.extent) = periods;
        if free && (index >= rank - axes) != pointwise {
            if random.one_in(4) {
                dim.input.extent = 1 + random.below(periods.0);
            }
            if fancy && random.one_in(2) {
                dim.output.extent = 1 + random.below(periods.1);
            }
            for (side, period) in [(&mut dim.input, periods.0), (&mut dim.output, periods.1)] {
                if fancy && random.one_in(3) {
                    side.start = random.below(period);
                }
            }
        }
    }

    let extents = |extent: fn(&Dim) -> usize| dims.iter().map(extent).collect::<Vec<_>>();
    let (inputs, outputs) = (extents(|dim| dim.input.extent), extents(|dim| dim.output.extent));
    let halved_in_place =
        placement == Placement::InPlace && matches!(kind, Kind::RealForward | Kind::RealInverse);
    let (mut from, mut to) = (strides(&inputs, random), strides(&outputs, random));
    if halved_in_place {
        let bins = (dims[rank - 1].len / 2 + 1 + random.below(2)) as isize;
        let rows = strides(&inputs[..rank - 1], random);
        let side = |domain: Domain| {
            let row = 2 * bins / domain.parts() as isize;
            rows.iter().map(|stride| stride * row).chain([1]).collect()
        };
        (from, to) = (side(kind.input_domain()), side(kind.output_domain()));
    } else if placement == Placement::InPlace {
        to = from.clone();
    } else if free && random.one_in(8) {
        from[random.below(rank)] = random.pick(&[0, 1]);
    }
    let factor = strides(&extents(|dim| dim.len), random);
    for (index, dim) in dims.iter_mut().enumerate() {
        (dim.input.stride, dim.output.stride) = (from[index], to[index]);
        dim.factor_stride = if random.one_in(3) { 0 } else { factor[index] };
    }

    let scaling = random.pick(&[Scaling::None, Scaling::Ortho, Scaling::Full]);
    Problem::builder(kind, random.pick(&[Precision::Single, Precision::Double]))
        .axes(dims.split_off(rank - axes))
        .batch(dims)
        .scaling(if pointwise { Scaling::None } else { scaling })
        .placement(placement)
        .split_input(fancy && random.one_in(3))
        .split_output(fancy && random.one_in(3))
        .windowed(fancy && random.one_in(3))
        .build()
        .ok()
}

/// The strides of an array that has been transposed, and perhaps sliced and reversed.
fn strides(extents: &[usize], random: &mut Random) -> Vec<isize> {
    let mut order: Vec<_> = (0..extents.len()).rev().collect();
    if random.one_in(2) {
        random.shuffle(&mut order);
    }
    let packed = random.one_in(2);
    let (mut strides, mut span) = (vec![0; extents.len()], 1);
    for index in order {
        let stride = span + if packed { 0 } else { random.pick(&[0, 0, 1, 2]) };
        strides[index] = if !packed && random.one_in(4) { -stride } else { stride };
        span = stride * extents[index] as isize;
    }
    strides
}
