//! The costs that the two ways of vectorising share.

use crossfft_cpu_simd::ODD_GROUP;

use crate::caches::{has_conflicts, l1_bytes, l2_bytes};
use crate::pass::Layout;
use crate::recipe::target::Unit;

/// The points of a butterfly whose addresses stay in registers.
const ADDRESS_REGISTERS: usize = 8;

/// `past_l1` if `bytes` overfill the first-level cache, plus `past_l2` if they overfill the second.
/// Each sets in gradually, between the cache's size and twice that.
pub(super) fn by_size(bytes: usize, past_l1: f64, past_l2: f64) -> f64 {
    let missed = |cache: usize| (bytes as f64 / cache as f64 - 1.0).clamp(0.0, 1.0);
    missed(l1_bytes()) * past_l1 + missed(l2_bytes()) * past_l2
}

/// What one vector adds to each stage that works on `bytes`.
pub(super) fn cache_misses(unit: Unit, bytes: usize) -> f64 {
    by_size(bytes, unit.weights.l2_stage_vector, unit.weights.l3_stage_vector)
}

/// The arithmetic of one butterfly, at `operation` for each vector operation.
pub(super) fn butterfly(unit: Unit, radix: usize, operation: f64) -> f64 {
    let Unit { kernels, weights, .. } = unit;
    let Some(fixed) = kernels.fixed_radix(radix) else {
        let terms = radix / 2 * (radix / 2).next_multiple_of(ODD_GROUP);
        return terms as f64 * weights.odd_radix_term + radix as f64 * weights.odd_radix_point;
    };
    let spilled = radix.saturating_sub(kernels.registers);
    let addresses = radix.saturating_sub(ADDRESS_REGISTERS) as f64 * weights.spilled_address;
    fixed.operations as f64 * operation + spilled as f64 * weights.spilled_point + addresses
}

/// What one vector adds to a butterfly whose points lie `stride` bytes apart.
pub(super) fn conflicts(unit: Unit, radix: usize, stride: usize) -> f64 {
    match (has_conflicts(radix, stride), has_conflicts(radix + 1, stride)) {
        (true, _) => unit.weights.conflict_vector,
        (false, true) => unit.weights.full_set_vector,
        (false, false) => 0.0,
    }
}

/// Copying one line from or to a packed one.
pub(super) fn copy(unit: Unit, layout: &Layout) -> f64 {
    let weights = unit.weights;
    let is_strided = layout.stride.unsigned_abs() > unit.kernels.element();
    let element = weights.copied_element + if is_strided { weights.strided_element } else { 0.0 };
    weights.copied_line + layout.period as f64 * element
}
