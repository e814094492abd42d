//! The costs of transforms along packed lines.

use crossfft_cpu_simd::along::straight_line::Form;

use super::across;
use super::common::{butterfly, by_size, cache_misses, conflicts};
use crate::pass::{Pass, Transform};
use crate::recipe::algorithm::{Along, Radices};
use crate::recipe::groups::{inner_transform, straight_line_kernel};
use crate::recipe::target::{Target, Unit};

/// The arrays that the stages of a line work on: its input, tiles, twiddles and output.
const ARRAYS_OF_A_LINE: usize = 4;

/// The independent sums that keep the multiply-add units busy.
const SUMS_IN_FLIGHT: usize = 8;

/// The time of `lines` that go through each kernel together.
pub(crate) fn of_group(target: &Target, transform: &Transform, along: &Along, lines: usize) -> f64 {
    let (unit, len) = (target.unit(along.set()), transform.len);
    let (call, count) = (unit.weights.line_call, lines as f64);
    let inner =
        |inner: &Along, lines| of_group(target, &inner_transform(transform, along), inner, lines);
    match along {
        Along::CooleyTukey(_, radices) => {
            radices.len() as f64 * call + count * cooley_tukey(unit, len, radices)
        }
        Along::InRegisters(_) => call + count * in_registers(unit, len),
        Along::ButterflyRows(_) => call + butterfly_rows(unit, len, lines),
        Along::StraightLine(_) => count * straight_line(unit, transform),
        Along::Direct(_) => call + count * direct(unit, len),
        Along::Matrix(_) => call + matrix(unit, transform, lines),
        Along::FourStep(four_step) => {
            count
                * across::four_step(target, &Pass::one_line(*transform, target.width()), four_step)
        }
        Along::Rader(convolution) => count * (2.0 * inner(convolution, 1) + rader(unit, len)),
        Along::Bluestein(padded, convolution) => {
            let products = sweep(unit, 2 * padded + len, unit.weights.product_vector);
            count * (2.0 * inner(convolution, 1) + products + unit.weights.convolution_line)
        }
        Along::EvenReal(half) => inner(half, lines) + call + count * real_split(unit, len / 2),
        Along::OddReal(whole) => {
            let copies = sweep(unit, len + len / 2, unit.weights.product_vector);
            let leftover = (len % unit.kernels.lanes) as f64 * unit.weights.leftover_element;
            inner(whole, lines) + count * (2.0 * call + copies + leftover)
        }
        Along::Makhoul(real) => {
            inner(real, lines)
                + 2.0 * call
                + count * sweep(unit, len / 2, unit.weights.makhoul_vector)
        }
    }
}

/// One trip over `len` elements, at `weight` for each vector.
fn sweep(unit: Unit, len: usize, weight: f64) -> f64 {
    let misses = cache_misses(unit, 2 * len * unit.kernels.element());
    len.div_ceil(unit.kernels.lanes) as f64 * (weight + misses)
}

fn cooley_tukey(unit: Unit, len: usize, radices: &Radices) -> f64 {
    let first = usize::from(radices[0]);
    let mut span = len / first;
    let later = radices.each().skip(1).map(|radix| {
        span /= radix;
        later_stage(unit, len, radix, span)
    });
    whole_line(unit, len, first, later.sum())
}

/// One line of `len` points, given its first radix and the cost of a vector in all its later stages.
pub(crate) fn whole_line(unit: Unit, len: usize, first: usize, later_stages: f64) -> f64 {
    let (weights, lanes, columns) = (unit.weights, unit.kernels.lanes, len / first);
    let misaligned =
        |run: usize| if run.is_multiple_of(lanes) { 0.0 } else { weights.misaligned_vector };
    let first_stage = stage(unit, len, first, weights.first_stage_vector)
        + conflicts(unit, first, columns * unit.kernels.element())
        + misaligned(columns);
    let tiles = first.div_ceil(lanes);
    // Half of a first stage's work on a vector is the transposition, which is done for whole tiles.
    let overlap = 0.5 * weights.first_stage_vector * (tiles * lanes - first) as f64;
    columns.div_ceil(lanes) as f64 * (first as f64 * first_stage + overlap)
        + (tiles * columns) as f64 * (later_stages + misaligned(first))
}

/// One vector through a stage after the first, which leaves transforms of `span` vectors to do.
pub(crate) fn later_stage(unit: Unit, len: usize, radix: usize, span: usize) -> f64 {
    let Unit { kernels, weights, .. } = unit;
    let (moves, stride) = match span {
        1 => (weights.last_stage_vector, len / radix * kernels.element()),
        _ => (weights.middle_stage_vector, span * kernels.vector_bytes()),
    };
    stage(unit, len, radix, moves)
        + conflicts(unit, radix, stride)
        + weights.line_run / (radix * span) as f64
}

fn stage(unit: Unit, len: usize, radix: usize, moves: f64) -> f64 {
    let arithmetic =
        butterfly(unit, radix, unit.weights.line_operation) + unit.weights.line_butterfly;
    let misses = cache_misses(unit, ARRAYS_OF_A_LINE * len * unit.kernels.element());
    arithmetic / radix as f64 + moves + misses
}

fn in_registers(unit: Unit, len: usize) -> f64 {
    let Unit { kernels, weights, .. } = unit;
    let radices = kernels.in_registers(len).map_or([1; 2], |(radices, _)| radices);
    let point = |radix| butterfly(unit, radix, weights.line_operation) / radix as f64;
    let (vectors, loaded) = (len / kernels.lanes, radices[0] * radices[1].div_ceil(kernels.lanes));
    let spills = vectors.saturating_sub(kernels.registers) as f64 * weights.spilled_point;
    let first_stage = loaded as f64 * (point(radices[0]) + weights.in_registers_vector);
    first_stage + vectors as f64 * point(radices[1]) + spills
}

fn butterfly_rows(unit: Unit, len: usize, lines: usize) -> f64 {
    let (weights, lanes) = (unit.weights, unit.kernels.lanes);
    let moved = len.next_multiple_of(lanes.div_ceil(2)) as f64;
    let round = butterfly(unit, len, weights.line_operation) + weights.line_butterfly;
    // Lines that are too few to fill the lanes take a round each.
    (if lines < lanes { lines } else { lines.div_ceil(lanes) }) as f64
        * (round + moved * weights.butterfly_rows_vector)
}

fn straight_line(unit: Unit, transform: &Transform) -> f64 {
    /// The operations of a real line's post-processing, for each pair of samples.
    const SPLIT_OPERATIONS: usize = 4;
    let operations =
        straight_line_kernel(unit.kernels, transform).map_or(0, |kernel| match kernel.form {
            Form::Complex => kernel.operations + kernel.radix,
            Form::Pairs => kernel.operations + SPLIT_OPERATIONS * kernel.radix,
            Form::Samples => kernel.operations,
            Form::Matrix => kernel.radix * kernel.radix.div_ceil(2),
        });
    unit.weights.straight_line + operations as f64 * unit.weights.straight_line_operation
}

fn direct(unit: Unit, len: usize) -> f64 {
    let (weights, terms) = (unit.weights, len / 2);
    let vectors = terms.div_ceil(unit.kernels.lanes);
    let term = vectors as f64 * weights.direct_term + waiting(unit, 2 * vectors);
    weights.direct_line + terms as f64 * term + 2.0 * vectors as f64 * weights.product_vector
}

fn matrix(unit: Unit, transform: &Transform, lines: usize) -> f64 {
    let (weights, [inputs, outputs]) = (unit.weights, transform.numbers());
    let per_vector = 2 * unit.kernels.lanes;
    let vectors = outputs.div_ceil(per_vector);
    let partial = if outputs.is_multiple_of(per_vector) { 0.0 } else { weights.partial_vector };
    let term = vectors as f64 * weights.matrix_term + waiting(unit, lines * vectors);
    lines as f64 * (inputs as f64 * term + vectors as f64 * weights.matrix_vector + partial)
}

/// What one step of each of `sums` adds, where they are too few to hide each other's latency.
fn waiting(unit: Unit, sums: usize) -> f64 {
    unit.weights.dependent_step * SUMS_IN_FLIGHT.saturating_sub(sums) as f64 / SUMS_IN_FLIGHT as f64
}

fn rader(unit: Unit, len: usize) -> f64 {
    let weights = unit.weights;
    let far = by_size(len * unit.kernels.element(), 0.0, weights.far_gathered_element);
    let permutations = 2.0 * len as f64 * (weights.gathered_element + far);
    permutations + sweep(unit, len, weights.product_vector) + weights.convolution_line
}

fn real_split(unit: Unit, pairs: usize) -> f64 {
    let (weights, two_vectors) = (unit.weights, 2 * unit.kernels.lanes);
    let elements = match pairs >= two_vectors {
        true => sweep(unit, pairs.next_multiple_of(two_vectors), weights.real_split_vector),
        false => pairs as f64 * weights.real_split_pair,
    };
    weights.real_split_line + elements
}
