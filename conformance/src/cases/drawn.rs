//! Problems drawn from fixed seeds: any kind, shape, choice of axes and layout.

use crossfft_core::math::{is_smooth, prime_factors};
use crossfft_core::problem::{
    Dim, Domain, Kind, Op, Placement, Pointwise, Problem, Scaling, TrigType,
};
use crossfft_core::{FftBackend, Precision};

use super::Cases;
use crate::Tier;
use crate::random::Random;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for seed in 0..24 {
        cases.problem("drawn", Tier::Standard, &draw(seed, &SUITE).to_string());
    }
    for first in (1000..3000).step_by(250) {
        let texts = (first..first + 250).map(|seed| draw(seed, &SUITE).to_string()).collect();
        cases.sweep(format!("drawn/seeds-{first}-{}", first + 249), cases.sweep_tier(), texts);
    }
}

/// A problem of a wider mix than the suite's, for a backend that can afford thousands. Which one a
/// seed gives may change in any release.
#[doc(hidden)]
pub fn drawn_problem(seed: u64) -> Problem {
    draw(seed, &WIDE)
}

/// What problems are drawn from.
struct Mix {
    ops: &'static [Op],
    most_rank: usize,
    /// The lengths of a shape of the given rank.
    lengths: fn(usize, &mut Random) -> Vec<usize>,
    /// One attempt in this many may be cropped, shifted, split and windowed.
    fancy_one_in: usize,
    /// Whether a problem that overwrites its input may be shifted too.
    shifts_in_place: bool,
}

const SUITE: Mix = Mix {
    ops: OPS.split_at(8).0,
    most_rank: 4,
    lengths: even_lengths,
    fancy_one_in: 4,
    shifts_in_place: false,
};

const WIDE: Mix = Mix {
    ops: &OPS,
    most_rank: 6,
    lengths: uneven_lengths,
    fancy_one_in: 2,
    shifts_in_place: true,
};

const OPS: [Op; 9] = {
    use Op::*;
    [Fill, Copy, Scale, Conjugate, Multiply, MultiplyConjugate, Magnitude, Power, Sign]
};

/// Lengths that are uniform up to one limit.
fn even_lengths(rank: usize, random: &mut Random) -> Vec<usize> {
    let longest = [600, 70, 20, 9][rank - 1];
    (0..rank).map(|_| 1 + random.below(longest)).collect()
}

/// Lengths that share out a number of points at random. Half are smooth, and some are prime.
fn uneven_lengths(rank: usize, random: &mut Random) -> Vec<usize> {
    // The range of the log of the points. A few problems are too large for one group of any GPU.
    let (least, most) = if random.one_in(400) { (13.0, 16.5) } else { (3.0, 12.0) };
    let log_points = least + (most - least) * random.real().abs();
    let weights: Vec<_> = (0..rank).map(|_| 0.05 + random.real().powi(2)).collect();
    let log_per_weight = log_points / weights.iter().sum::<f64>();
    let length = |weight: &f64| {
        let near = (weight * log_per_weight).exp2().round() as usize;
        let is_wanted: fn(usize) -> bool = match random.below(8) {
            0 => usize::is_power_of_two,
            1..=3 => |n| is_smooth(n, 7),
            4 => |n| prime_factors(n).len() == 1,
            _ => |_| true,
        };
        (2..=near).rfind(|&n| is_wanted(n)).unwrap_or(near)
    };
    weights.iter().map(length).collect()
}

/// The first valid problem that a seed gives.
fn draw(seed: u64, mix: &Mix) -> Problem {
    let mut random = Random::new(seed);
    let kind = kind(mix, &mut random);
    loop {
        if let Some(problem) = attempt(kind, mix, &mut random) {
            return problem;
        }
    }
}

fn kind(mix: &Mix, random: &mut Random) -> Kind {
    let trig = random.pick(&[TrigType::I, TrigType::II, TrigType::III, TrigType::IV]);
    let [input, factor, output] = [(); 3].map(|()| random.pick(&[Domain::Real, Domain::Complex]));
    let pointwise = Pointwise::new(random.pick(mix.ops), input, output).with_factor(factor);
    match random.below(12) {
        0 => random.pick(&[Kind::Convolve, Kind::RealConvolve]),
        1 => Kind::Dct(trig),
        2 => Kind::Dst(trig),
        3 if random.one_in(3) => Kind::Pointwise(pointwise.accumulating()),
        3 => Kind::Pointwise(pointwise),
        _ => random.pick(&[Kind::Forward, Kind::Inverse, Kind::RealForward, Kind::RealInverse]),
    }
}

fn attempt(kind: Kind, mix: &Mix, random: &mut Random) -> Option<Problem> {
    let pointwise = matches!(kind, Kind::Pointwise(_));
    let rank = 1 + random.below(mix.most_rank);
    let axes = if pointwise { random.below(2) } else { 1 + random.below(rank) };
    let placement = match random.below(6) {
        0 => Placement::Destructive,
        1 | 2 => Placement::InPlace,
        _ => Placement::OutOfPlace,
    };
    let (fancy, free) = (random.one_in(mix.fancy_one_in), placement == Placement::OutOfPlace);

    let lengths = (mix.lengths)(rank, random);
    let mut dims: Vec<_> = lengths.into_iter().map(|len| Dim::new(len, 0, 0)).collect();
    for (index, dim) in dims.iter_mut().enumerate() {
        let periods = kind.periods(dim.len, index + 1 == rank);
        (dim.input.extent, dim.output.extent) = periods;
        if (free || mix.shifts_in_place) && (index >= rank - axes) != pointwise {
            if free && random.one_in(4) {
                dim.input.extent = 1 + random.below(periods.0);
            }
            if free && fancy && random.one_in(2) {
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
