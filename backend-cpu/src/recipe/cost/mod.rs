//! The cost model: how many nanoseconds an algorithm is expected to take on one thread.
//!
//! Every cost is a sum of counts times [`Weights`](super::weights::Weights), and never the larger of
//! two times. That is what lets the weights be fitted by least squares.

pub(super) mod across;
pub(super) mod along;
mod common;

use crossfft_core::math::is_smooth;
use crossfft_cpu_simd::CACHE_LINE;

use self::common::{by_size, copy};
use super::algorithm::Algorithm;
use super::groups::{copied_sides, group_size};
use super::target::Target;
use crate::pass::{Layout, Pass};

/// The largest prime that rustfft has vector code for.
const LARGEST_RUSTFFT_PRIME: usize = 11;

/// The time of a pass.
pub(crate) fn of_pass(target: &Target, pass: &Pass, algorithm: &Algorithm) -> f64 {
    let (weights, width, lines) = (target.widest().weights, target.width(), pass.lines() as f64);
    let own = match algorithm {
        Algorithm::Across(across) => across::of_pass(target, pass, across),
        Algorithm::ButterflyColumns(set) => across::butterfly_columns(target.unit(*set), pass),
        Algorithm::MatrixColumns(set) => across::matrix_columns(target.unit(*set), pass),
        Algorithm::Along(along) => {
            let copied = copied_sides(pass, width);
            let group = if copied == [false; 2] { group_size(pass, along, width) } else { 1 };
            let of_group = along::of_group(target, &pass.transform, along, group);
            lines * (of_group / group as f64 + layout_changes(target, pass, copied))
        }
        Algorithm::StridedFourStep(four_step) => lines * across::four_step(target, pass, four_step),
        Algorithm::Vendor => lines * rustfft_line(target, pass),
    };
    let is_bare_line = matches!(algorithm, Algorithm::Along(_)) && pass.lines() == 1;
    let bytes = pass.bytes(width);
    let data = by_size(2 * bytes, weights.l2_data_line, weights.l3_data_line);
    own + data * (bytes / CACHE_LINE) as f64 + if is_bare_line { 0.0 } else { weights.pass }
}

/// Making one line packed, and putting its result where it belongs.
fn layout_changes(target: &Target, pass: &Pass, copied: [bool; 2]) -> f64 {
    let unit = target.widest();
    let side = |(layout, is_copied): (&Layout, bool)| match is_copied {
        true => copy(unit, layout),
        false if layout.split => {
            let vectors = layout.extent.div_ceil(unit.kernels.lanes) as f64;
            unit.weights.line_call + vectors * unit.weights.product_vector
        }
        false => 0.0,
    };
    [&pass.from, &pass.to].into_iter().zip(copied).map(side).sum()
}

fn rustfft_line(target: &Target, pass: &Pass) -> f64 {
    let (weights, len) = (target.widest().weights, pass.transform.complex_len());
    let point = match len {
        _ if is_smooth(len, 3) => weights.rustfft_smooth_point,
        _ if is_smooth(len, LARGEST_RUSTFFT_PRIME) => weights.rustfft_mixed_point,
        _ => weights.rustfft_rough_point,
    };
    let single_points = (len * target.width() / size_of::<f32>()) as f64;
    let own = weights.rustfft_line + point * single_points * (len as f64).log2();
    if pass.is_packed(target.width()) && pass.transform.is_complex() {
        return own;
    }
    own + (pass.from.period + pass.to.period) as f64 * weights.rustfft_moved_element
}
