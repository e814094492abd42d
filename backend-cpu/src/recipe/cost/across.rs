//! The costs of transforms across lines.

use crossfft_core::problem::Kind;
use crossfft_cpu_simd::CACHE_LINE;
use crossfft_cpu_simd::across::matrix;
use crossfft_cpu_simd::across::transfer::Access;

use super::common::{butterfly, by_size, cache_misses, conflicts};
use crate::pass::{Layout, Pass, Transform};
use crate::recipe::algorithm::{Across, FourStep, Method};
use crate::recipe::blocks::{accesses, four_step_passes, lane_loop};
use crate::recipe::target::{Target, Unit};

/// The work on one vector of lines, and the calls that do it for a whole block.
#[derive(Default)]
struct Work {
    time: f64,
    calls: usize,
}

impl Work {
    fn add(&mut self, vectors: usize, each: f64) {
        self.time += vectors as f64 * each;
        self.calls += 1;
    }
}

pub(crate) fn of_pass(target: &Target, pass: &Pass, across: &Across) -> f64 {
    let (unit, lanes) = (target.unit(across.set), lane_loop(pass, across.lane_loop));
    let block_bytes = across.radices.product() * across.vectors * unit.kernels.vector_bytes();
    let misses = cache_misses(unit, block_bytes + block_bytes / 2);
    let mut work = Work::default();
    for _ in 0..if pass.transform.is_convolution() { 2 } else { 1 } {
        complex_transform(&mut work, unit, across, pass.transform.complex_len(), misses);
    }
    for _ in 0..cell_sweeps(pass) {
        work.add(pass.transform.complex_len(), unit.weights.cell_vector + misses);
    }
    let outer_radices = [across.radices.first(), across.radices.last()];
    let sides = [&pass.from, &pass.to].into_iter().zip(accesses(unit.kernels, pass, lanes));
    for ((layout, access), radix) in sides.zip(outer_radices) {
        let pairs = layout.numbers().div_ceil(2);
        work.time += pairs as f64 * far_data(unit, pass, access);
        let is_fused = access == Access::Columns && layout.is_whole();
        match radix.filter(|_| is_fused && across.method == Method::CooleyTukey) {
            Some(&radix) => work.time += pairs as f64 * where_they_lie(unit, layout, radix.into()),
            None => work.add(moved_vectors(unit, access, pairs), transfer(unit, access) + misses),
        }
    }
    let vectors = lanes.count.div_ceil(unit.kernels.lanes);
    let calls = (vectors / across.vectors).max(1) * (work.calls + 1);
    let row = vectors as f64 * work.time + calls as f64 * unit.weights.block_call;
    (pass.lines() / lanes.count) as f64 * row
}

fn complex_transform(work: &mut Work, unit: Unit, across: &Across, len: usize, misses: f64) {
    let (padded, product) = (across.radices.product(), unit.weights.cell_vector + misses);
    let (transforms, products) = match across.method {
        Method::CooleyTukey => (1, &[][..]),
        Method::Rader => (2, &[padded, 2, 2][..]),
        Method::Bluestein => (2, &[padded - len, len, padded, len][..]),
    };
    for _ in 0..transforms {
        for (index, radix) in across.radices.each().enumerate() {
            let twiddle = if index == 0 { 0.0 } else { unit.weights.block_twiddle };
            let site = unit.weights.block_site / (radix * across.vectors) as f64;
            work.add(padded, stage(unit, radix) + twiddle + site + misses);
        }
    }
    products.iter().for_each(|&cells| work.add(cells, product));
}

/// One vector through one stage, but for its twiddle.
pub(crate) fn stage(unit: Unit, radix: usize) -> f64 {
    let weights = unit.weights;
    let arithmetic = butterfly(unit, radix, weights.block_operation) + weights.block_butterfly;
    arithmetic / radix as f64 + weights.block_stage_vector
}

/// How often a block's cells are gone through outside its complex transforms.
fn cell_sweeps(pass: &Pass) -> usize {
    let Transform { kind, len, .. } = pass.transform;
    let of_kind = match kind {
        Kind::Forward | Kind::Inverse | Kind::Convolve => 0,
        // The post-processing of an even length, or the repacking of an odd one.
        Kind::RealForward | Kind::RealInverse => 1,
        Kind::RealConvolve => 2,
        // Repacking on both sides, a product, and for an even length the post-processing.
        _ => 3 + usize::from(len.is_multiple_of(2)),
    };
    of_kind + usize::from(pass.factor.is_some())
}

/// The vectors that are moved for a line of `pairs`. Rows are moved in whole squares or strips.
fn moved_vectors(unit: Unit, access: Access, pairs: usize) -> usize {
    let lanes = unit.kernels.lanes;
    match access {
        Access::Rows if pairs < lanes => pairs.next_multiple_of(lanes.div_ceil(2)),
        Access::Rows => pairs.next_multiple_of(lanes),
        _ => pairs,
    }
}

/// Moving one vector between an array and a block.
fn transfer(unit: Unit, access: Access) -> f64 {
    match access {
        Access::Rows => unit.weights.rows_vector,
        Access::Columns => unit.weights.columns_vector,
        Access::Planes => unit.weights.planes_vector,
        Access::Scattered => unit.weights.scattered_pair * unit.kernels.lanes as f64,
    }
}

/// What one vector adds where the data lies beyond the core's own caches.
fn far_data(unit: Unit, pass: &Pass, access: Access) -> f64 {
    let Unit { kernels, weights, .. } = unit;
    let line =
        if access == Access::Rows { weights.far_rows_line } else { weights.far_columns_line };
    by_size(pass.bytes(kernels.width), 0.0, line) * kernels.vector_bytes() as f64
        / CACHE_LINE as f64
}

/// What one vector adds to a stage that reads or writes whole columns where they lie.
fn where_they_lie(unit: Unit, layout: &Layout, radix: usize) -> f64 {
    let stride = layout.stride.unsigned_abs();
    let is_aligned = stride.is_multiple_of(unit.kernels.vector_bytes());
    let misaligned = if is_aligned { 0.0 } else { unit.weights.misaligned_column };
    conflicts(unit, radix, stride.wrapping_mul(layout.extent / radix)) + misaligned
}

/// One of the lines of `pass`.
pub(crate) fn four_step(target: &Target, pass: &Pass, four_step: &FourStep) -> f64 {
    let unit = target.unit(four_step.columns.set);
    let passes = four_step_passes(pass, four_step.column_len, target.width());
    let vectors = pass.transform.len.div_ceil(unit.kernels.lanes) as f64;
    of_pass(target, &passes.columns, &four_step.columns)
        + of_pass(target, &passes.rows, &four_step.rows)
        + vectors * unit.weights.four_step_twiddle
        + 2.0 * unit.weights.pass
}

pub(crate) fn butterfly_columns(unit: Unit, pass: &Pass) -> f64 {
    let (weights, len, columns) = (unit.weights, pass.transform.len, pass.inner().count);
    let sides = where_they_lie(unit, &pass.from, len) + where_they_lie(unit, &pass.to, len);
    let vector = stage(unit, len) + sides + 2.0 * far_data(unit, pass, Access::Columns);
    let mut array =
        (columns.div_ceil(unit.kernels.lanes) * len) as f64 * vector + weights.block_site;
    let mut calls = 1.0;
    if pass.aliased && !columns.is_multiple_of(unit.kernels.lanes) {
        // The last vector is set aside, and copied back.
        array += len as f64 * weights.columns_vector + 2.0 * weights.block_site;
        calls += 2.0;
    }
    calls * weights.block_call + (pass.lines() / columns) as f64 * array
}

pub(crate) fn matrix_columns(unit: Unit, pass: &Pass) -> f64 {
    let (weights, len, columns) = (unit.weights, pass.transform.len, pass.inner().count);
    let per_vector = 2 * unit.kernels.lanes;
    let terms = len.next_multiple_of(matrix::GROUP) as f64 * weights.matrix_term;
    let row = columns.div_ceil(per_vector) as f64 * (terms + 2.0 * weights.matrix_vector);
    let partial = if columns.is_multiple_of(per_vector) { 0.0 } else { weights.partial_vector };
    weights.line_call + (pass.lines() / columns * len) as f64 * (row + partial)
}
