//! Lists the algorithms that can do a pass.

mod across;
mod along;
mod common;

use crossfft_core::Engine;
use crossfft_cpu_simd::across::matrix;

pub(crate) use self::common::{Breadth, cheapest};
use super::algorithm::Algorithm;
use super::groups::copied_sides;
use super::target::{Target, Unit};
use crate::caches::l2_bytes;
use crate::isa::InstructionSet;
use crate::pass::Pass;

/// The most adjacent columns whose butterflies are done where they lie. More would be too much for
/// one thread's share, and fill the loops of a block anyway.
const MAX_BUTTERFLY_COLUMNS: usize = 256;

/// Lines of at least this length that can be taken as they lie are no faster across lines, unless
/// their length needs a convolution.
const MIN_ALONG_ONLY_LEN: usize = 1024;

/// The algorithms that can do a pass. A Fourier transform always has one.
pub(crate) fn of_pass(
    target: &Target,
    pass: &Pass,
    engine: Engine,
    breadth: Breadth,
) -> Vec<Algorithm> {
    let mut candidates = Vec::new();
    if engine != Engine::Vendor {
        add_own(&mut candidates, target, pass, breadth);
    }
    // Where the two have been timed rustfft seldom wins, and the model cannot tell when. Only timing
    // picks it there.
    let is_outrun = !matches!(target.set, InstructionSet::Scalar | InstructionSet::Neon);
    let has_a_chance = engine == Engine::Auto && (!is_outrun || breadth == Breadth::Wide);
    if pass.transform.is_fourier() && (engine == Engine::Vendor || has_a_chance) {
        candidates.push(Algorithm::Vendor);
    }
    candidates
}

fn add_own(candidates: &mut Vec<Algorithm>, target: &Target, pass: &Pass, breadth: Breadth) {
    let (transform, width) = (&pass.transform, target.width());
    let is_wide = breadth == Breadth::Wide;
    for unit in target.vector_units() {
        if suits_butterfly_columns(unit, pass) {
            candidates.push(Algorithm::ButterflyColumns(unit.set));
        }
        if suits_matrix_columns(unit, pass) {
            candidates.push(Algorithm::MatrixColumns(unit.set));
        }
    }
    // Copying lines one by one is never the way for those that fill vectors and fit the cache.
    let is_copied = copied_sides(pass, width) != [false; 2];
    let fills_blocks = pass.inner().count >= 2 * target.widest().kernels.lanes
        && transform.len * target.widest().kernels.vector_bytes() <= l2_bytes()
        && (pass.factor.is_none() || pass.from.start == 0)
        && !pass.from.is_contiguous(width);
    let mut has_along = false;
    if !(is_copied && fills_blocks) {
        let along = along::of_line(target, transform, breadth);
        has_along = !along.is_empty();
        candidates.extend(along.into_iter().map(Algorithm::Along));
        if transform.is_complex() && pass.is_whole() && !pass.is_packed(width) {
            let four_steps = across::four_steps(target, pass, breadth);
            candidates.extend(four_steps.into_iter().map(Algorithm::StridedFourStep));
        }
    }
    let is_long_and_smooth = transform.len >= MIN_ALONG_ONLY_LEN
        && transform.len.is_multiple_of(2)
        && common::Length::new(transform.len).is_smooth();
    let is_along_sure = has_along && !is_copied && (pass.lines() == 1 || is_long_and_smooth);
    if !is_along_sure || is_wide && transform.len < MIN_ALONG_ONLY_LEN {
        candidates
            .extend(across::of_pass(target, pass, breadth).into_iter().map(Algorithm::Across));
    }
}

/// Whether the lines of the innermost loop are whole columns that lie `bytes` apart on both sides.
fn has_adjacent_columns(pass: &Pass, bytes: usize) -> bool {
    let (inner, is_split) = (pass.inner(), pass.from.split || pass.to.split);
    pass.is_whole() && !is_split && [inner.from, inner.to] == [bytes as isize; 2]
}

fn suits_butterfly_columns(Unit { kernels, .. }: Unit, pass: &Pass) -> bool {
    let columns = pass.inner().count;
    pass.transform.is_complex()
        && kernels.fixed_radix(pass.transform.len).is_some()
        && has_adjacent_columns(pass, kernels.element())
        && (kernels.lanes..=MAX_BUTTERFLY_COLUMNS).contains(&columns)
}

fn suits_matrix_columns(Unit { kernels, .. }: Unit, pass: &Pass) -> bool {
    let transform = &pass.transform;
    transform.is_trig()
        && transform.len <= matrix::MAX_LEN
        && has_adjacent_columns(pass, kernels.width)
}
