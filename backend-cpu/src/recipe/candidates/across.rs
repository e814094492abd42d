//! The candidates that run across lines, and the four-step transforms that are made of them.

use crossfft_core::math::divisors;
use crossfft_cpu_simd::across::transfer::Access;

use super::common::{Breadth, Length, Stages, bluestein_lengths, cheapest, shortlist};
use crate::caches::has_conflicts;
use crate::pass::Pass;
use crate::recipe::algorithm::{Across, FourStep, Method, Radices};
use crate::recipe::blocks::{accesses, cell_vectors, four_step_passes, lane_loop};
use crate::recipe::cost;
use crate::recipe::target::{Target, Unit};

/// The longest line. Its block has far fewer than 2³¹ cells, whatever the transform.
const MAX_LEN: usize = 1 << 22;

/// The divisors nearest to its square root that are tried as the columns of a four-step transform.
const FOUR_STEP_SHAPES: usize = 10;

/// The candidates for a pass, of any kind and layout.
pub(super) fn of_pass(target: &Target, pass: &Pass, breadth: Breadth) -> Vec<Across> {
    let mut candidates = Vec::new();
    // The kernel that applies a factor counts its elements from the first that is stored.
    if pass.transform.len > MAX_LEN || pass.factor.is_some() && pass.from.start != 0 {
        return candidates;
    }
    for lane_loop_index in 0..pass.loops.len() {
        let lanes = lane_loop(pass, lane_loop_index);
        let shortest_row = pass.from.numbers().min(pass.to.numbers()) / 2;
        for unit in target.units() {
            let vector = unit.kernels.lanes;
            if 2 * lanes.count > vector {
                add_methods(&mut candidates, unit, pass, lane_loop_index, breadth);
            }
            // Narrower vectors are worth pricing only where these are often part empty.
            if lanes.count >= 2 * vector && shortest_row >= vector {
                break;
            }
        }
    }
    candidates
}

fn add_methods(list: &mut Vec<Across>, unit: Unit, pass: &Pass, index: usize, breadth: Breadth) {
    let (lanes, length) = (lane_loop(pass, index), Length::new(pass.transform.complex_len()));
    let mut add = |method, radices: Radices| {
        let cells = pass.transform.len.max(radices.product());
        let usual = cell_vectors(unit.kernels, pass, lanes, cells);
        let across = Across { set: unit.set, lane_loop: index, vectors: usual, method, radices };
        list.push(across);
        if breadth == Breadth::Wide && method == Method::CooleyTukey {
            let fits = |&vectors: &usize| (1..=lanes.count / unit.kernels.lanes).contains(&vectors);
            list.extend(
                [usual / 2, usual * 2]
                    .into_iter()
                    .filter(fits)
                    .map(|vectors| Across { vectors, ..across }),
            );
        }
    };
    if let Some(mut search) = Search::new(unit, &length) {
        let [from, to] =
            accesses(unit.kernels, pass, lanes).map(|access| access == Access::Columns);
        let strides = [(from, pass.from.stride), (to, pass.to.stride)];
        let strides = strides.map(|(is_fused, stride)| is_fused.then_some(stride.unsigned_abs()));
        let radices = search.avoiding_conflicts(length.len, strides);
        add(Method::CooleyTukey, radices);
        let usual = search.best(length.len).radices;
        if usual != radices {
            add(Method::CooleyTukey, usual);
        }
    }
    if length.is_smooth() {
        return;
    }
    let radices_of = |len| Some(Search::new(unit, &Length::new(len))?.best(len).radices);
    if let Some(radices) = length.suits_rader().then(|| radices_of(length.len - 1)).flatten() {
        add(Method::Rader, radices);
    }
    for radices in bluestein_lengths(length.len, breadth).into_iter().filter_map(radices_of) {
        add(Method::Bluestein, radices);
    }
}

/// Finds the cheapest radices for the divisors of one length.
struct Search {
    /// Each radix that divides it, and what one vector costs in a twiddled stage of that radix.
    radices: Vec<(usize, f64)>,
    known: Vec<(usize, Stages)>,
}

impl Search {
    fn new(unit: Unit, length: &Length) -> Option<Self> {
        let priced = |radix| (radix, cost::across::stage(unit, radix) + unit.weights.block_twiddle);
        length.has_radices.then(|| Self {
            radices: length.radices(unit.kernels).into_iter().map(priced).collect(),
            known: vec![(1, Stages { cost: 0.0, radices: Radices::default() })],
        })
    }

    /// The largest radix comes first, since the first stage has no twiddles.
    fn best(&mut self, len: usize) -> Stages {
        if let Some(&(_, stages)) = self.known.iter().find(|known| known.0 == len) {
            return stages;
        }
        let mut best = Stages::none();
        for index in 0..self.radices.len() {
            let (radix, cost) = self.radices[index];
            if len.is_multiple_of(radix) {
                let stages = self.best(len / radix).after(radix, cost);
                best = if stages.cost < best.cost { stages } else { best };
            }
        }
        best.radices = best.radices.largest_first();
        self.known.push((len, best));
        best
    }

    /// The cheapest radices whose first and last stages can read and write columns with these
    /// strides where they lie, without overfilling a set of the cache.
    fn avoiding_conflicts(&mut self, len: usize, strides: [Option<usize>; 2]) -> Radices {
        let suits = |radix: usize, stride: Option<usize>| {
            let conflicts = |stride: usize| has_conflicts(radix, stride.wrapping_mul(len / radix));
            // An odd radix has no smaller one to take its place.
            radix % 2 == 1 || !stride.is_some_and(conflicts)
        };
        let usual = self.best(len).radices;
        let ends = [usual.first(), usual.last()].into_iter().zip(strides);
        if ends.into_iter().all(|(radix, stride)| radix.is_none_or(|&r| suits(r.into(), stride))) {
            return usual;
        }
        let suiting = |stride| self.radices.iter().copied().filter(move |end| suits(end.0, stride));
        let ends: Vec<_> = suiting(strides[0])
            .flat_map(|first| suiting(strides[1]).map(move |last| (first, last)))
            .filter(|(first, last)| len.is_multiple_of(first.0 * last.0))
            .collect();
        let options = ends.into_iter().map(|((first, first_cost), (last, last_cost))| {
            let Stages { cost, radices } = self.best(len / first / last).after(first, first_cost);
            Stages { cost: cost + last_cost, radices: radices.before(last) }
        });
        cheapest(options, |stages| stages.cost).map_or(usual, |stages| stages.radices)
    }
}

/// The four-step transforms of one whole complex line of `pass`.
pub(super) fn four_steps(target: &Target, pass: &Pass, breadth: Breadth) -> Vec<FourStep> {
    let (unit, len) = (target.widest(), pass.transform.len);
    // Both sides of the matrix have to fill a vector.
    let sides = unit.kernels.lanes.max(2)..=MAX_LEN;
    let mut column_lens = divisors(len, MAX_LEN);
    column_lens.retain(|&side| sides.contains(&side) && sides.contains(&(len / side)));
    let skew = |side: usize| (side as f64 / (len / side) as f64).log2().abs();
    column_lens.sort_by(|&a, &b| skew(a).total_cmp(&skew(b)));
    column_lens.truncate(FOUR_STEP_SHAPES);

    let best = |pass: &Pass| {
        let mut candidates = Vec::new();
        add_methods(&mut candidates, unit, pass, 0, Breadth::Likely);
        cheapest(candidates, |across| cost::across::of_pass(target, pass, across))
    };
    let priced = column_lens.into_iter().filter_map(|column_len| {
        /// Other things being equal, a square keeps both blocks small.
        const PENALTY_PER_OCTAVE: f64 = 0.01;
        let passes = four_step_passes(pass, column_len, target.width());
        let (columns, rows) = (best(&passes.columns)?, best(&passes.rows)?);
        let four_step = FourStep { column_len, columns, rows };
        let cost = cost::across::four_step(target, pass, &four_step);
        Some((cost * (1.0 + PENALTY_PER_OCTAVE * skew(column_len)), four_step))
    });
    shortlist(priced.collect(), breadth, FOUR_STEP_SHAPES / 2)
}
