//! The candidates that run along packed lines.

use crossfft_core::problem::{Kind, TrigType};
use crossfft_cpu_simd::along::{direct, matrix};

use super::across::four_steps;
use super::common::{Breadth, Length, Stages, bluestein_lengths, cheapest, shortlist};
use crate::pass::{Pass, Transform};
use crate::recipe::algorithm::{Along, Radices};
use crate::recipe::cost;
use crate::recipe::groups::{real_transform, straight_line_kernel};
use crate::recipe::target::{Target, Unit};

/// The longest line with stages of its own. Its tiles and its twiddles are each as long again, and
/// a longer line is worth sharing between threads.
const MAX_STAGED_BYTES: usize = 1 << 20;

/// Up to this size, a line that has stages of its own is no faster in four steps.
const MIN_FOUR_STEP_BYTES: usize = MAX_STAGED_BYTES / 4;

/// Up to this length, Bluestein's algorithm is no faster than Rader's with a smooth convolution.
const MAX_SURE_RADER_LEN: usize = 1 << 15;

/// The orders of radices that a wide search gives for each instruction set.
const WIDE_RADICES: usize = 8;

/// The candidates for packed lines of any kind.
pub(super) fn of_line(target: &Target, transform: &Transform, breadth: Breadth) -> Vec<Along> {
    let (len, inverse) = (transform.len, transform.is_inverse());
    if len == 1 || transform.is_convolution() {
        return Vec::new();
    }
    let wrap = |inner: Transform, wrapper: fn(Box<Along>) -> Along| -> Vec<Along> {
        let mut inners = of_line(target, &inner, breadth);
        // A matrix would do better to take the whole transform. A straight line's stores are too
        // narrow for the next kernel to load without a wait.
        inners.retain(|inner| !matches!(inner, Along::Matrix(_) | Along::StraightLine(_)));
        inners.into_iter().map(|inner| wrapper(Box::new(inner))).collect()
    };
    let mut candidates = match transform.kind {
        Kind::Forward | Kind::Inverse => complex(target, transform, breadth),
        Kind::RealForward | Kind::RealInverse => {
            let wrapper = if len.is_multiple_of(2) { Along::EvenReal } else { Along::OddReal };
            wrap(Transform::complex(transform.complex_len(), inverse), wrapper)
        }
        Kind::Dct(TrigType::II | TrigType::III) | Kind::Dst(TrigType::II | TrigType::III) => {
            let mut candidates = wrap(real_transform(len, inverse), Along::Makhoul);
            candidates.retain(|along| len / 2 >= target.unit(along.set()).kernels.lanes);
            candidates
        }
        _ => Vec::new(),
    };
    let fits = |unit: &Unit| transform.numbers()[1] <= matrix::MAX_VECTORS * 2 * unit.kernels.lanes;
    candidates.extend(target.vector_units().filter(fits).map(|unit| Along::Matrix(unit.set)));
    let straight =
        target.units().filter(|unit| straight_line_kernel(unit.kernels, transform).is_some());
    candidates.extend(straight.map(|unit| Along::StraightLine(unit.set)));
    candidates
}

fn complex(target: &Target, transform: &Transform, breadth: Breadth) -> Vec<Along> {
    let length = Length::new(transform.len);
    let mut candidates = by_factors(target, &length, breadth);
    if length.is_smooth() {
        return candidates;
    }
    // A convolution within a convolution would be slow, and lose accuracy.
    let convolution = |length: &Length| {
        let transform = Transform::complex(length.len, false);
        let inners = by_factors(target, length, Breadth::Likely);
        cheapest(inners, |inner| cost::along::of_group(target, &transform, inner, 1)).map(Box::new)
    };
    let len = length.len;
    let less = length.suits_rader().then(|| Length::new(len - 1)).filter(|less| less.has_radices);
    candidates.extend(less.as_ref().and_then(convolution).map(Along::Rader));
    let is_rader_sure = less.is_some_and(|less| less.is_smooth()) && len <= MAX_SURE_RADER_LEN;
    if breadth == Breadth::Wide || !is_rader_sure {
        let bluestein = |len| Some(Along::Bluestein(len, convolution(&Length::new(len))?));
        candidates.extend(bluestein_lengths(len, breadth).into_iter().filter_map(bluestein));
    }
    candidates
}

/// The candidates for a complex line that do not make a convolution of it.
fn by_factors(target: &Target, length: &Length, breadth: Breadth) -> Vec<Along> {
    let (len, mut candidates) = (length.len, Vec::new());
    let has_butterfly =
        |unit: &Unit| unit.kernels.fixed_radix(len).is_some_and(|radix| radix.tiny_rows.is_some());
    candidates
        .extend(target.units().filter(has_butterfly).map(|unit| Along::ButterflyRows(unit.set)));
    for unit in target.vector_units() {
        let Unit { set, kernels, .. } = unit;
        if kernels.in_registers(len).is_some() {
            candidates.push(Along::InRegisters(set));
        }
        if (2 * kernels.lanes..=direct::MAX_LEN).contains(&len) {
            candidates.push(Along::Direct(set));
        }
        let radices = radices(unit, length, breadth);
        candidates.extend(radices.into_iter().map(|radices| Along::CooleyTukey(set, radices)));
    }
    let has_stages = candidates.iter().any(|along| matches!(along, Along::CooleyTukey(..)));
    if len > direct::MAX_LEN && (!has_stages || len * target.element() > MIN_FOUR_STEP_BYTES) {
        let line = Pass::one_line(Transform::complex(len, false), target.width());
        candidates.extend(four_steps(target, &line, breadth).into_iter().map(Along::FourStep));
    }
    candidates
}

/// The cheapest orders of radices for a line.
fn radices(unit: Unit, length: &Length, breadth: Breadth) -> Vec<Radices> {
    let (len, kernels) = (length.len, unit.kernels);
    let least = kernels.lanes.max(2);
    if !length.has_radices || len < least * least || len > MAX_STAGED_BYTES / kernels.element() {
        return Vec::new();
    }
    let radices = length.radices(kernels);
    let mut search = Search { unit, len, radices: &radices, known: Vec::new() };
    let mut options = Vec::new();
    for &first in &radices {
        let has_kernel = kernels.fixed_radix(first).is_none_or(|radix| radix.first.is_some());
        let span = len / first;
        if !has_kernel || first < kernels.lanes || span < least {
            continue;
        }
        let mut add = |later: Stages| {
            let cost = cost::along::whole_line(unit, len, first, later.cost);
            let calls = later.radices.len() as f64 * unit.weights.line_call;
            options.push((cost + calls, later.radices.after(first)));
        };
        match breadth {
            Breadth::Likely => add(search.best(span)),
            Breadth::Wide => radices.iter().for_each(|&next| add(search.starting_with(next, span))),
        }
    }
    shortlist(options, breadth, WIDE_RADICES)
}

/// Finds the cheapest stages after the first, for one length.
struct Search<'a> {
    unit: Unit<'a>,
    len: usize,
    radices: &'a [usize],
    known: Vec<(usize, Stages)>,
}

impl Search<'_> {
    /// The stages that finish transforms of `span` vectors, and their cost for one vector.
    fn best(&mut self, span: usize) -> Stages {
        if let Some(&(_, stages)) = self.known.iter().find(|known| known.0 == span) {
            return stages;
        }
        let mut best = Stages::none();
        for &radix in self.radices {
            let stages = self.starting_with(radix, span);
            best = if stages.cost < best.cost { stages } else { best };
        }
        self.known.push((span, best));
        best
    }

    fn starting_with(&mut self, radix: usize, span: usize) -> Stages {
        let rest = span / radix;
        let has_middle =
            self.unit.kernels.fixed_radix(radix).is_none_or(|own| own.middle.is_some());
        let later = match rest {
            _ if rest * radix != span => return Stages::none(),
            1 => Stages { cost: 0.0, radices: Radices::default() },
            _ if has_middle => self.best(rest),
            _ => return Stages::none(),
        };
        later.after(radix, cost::along::later_stage(self.unit, self.len, radix, rest))
    }
}
