//! How a pass along lines meets memory: which lines are copied, and how many go through each kernel
//! together. Choosing and building both follow these rules.

use crossfft_core::problem::Kind;
use crossfft_cpu_simd::Kernels;
use crossfft_cpu_simd::along::straight_line::{Form, StraightLineKernel};

use super::algorithm::Along;
use crate::caches::{l1_bytes, l2_bytes};
use crate::pass::{Pass, Transform};

/// The lines that go through each kernel together. Short ones share the cost of the calls.
pub(crate) fn group_size(pass: &Pass, along: &Along, width: usize) -> usize {
    let is_one_kernel = matches!(
        along,
        Along::InRegisters(_)
            | Along::ButterflyRows(_)
            | Along::StraightLine(_)
            | Along::Direct(_)
            | Along::Matrix(_)
    );
    // One kernel by itself leaves nothing in the cache for the next.
    let room = if is_one_kernel && pass.is_packed(width) { l1_bytes() } else { l1_bytes() / 16 };
    let fitting = room / (2 * pass.transform.complex_len() * width);
    // A power of two fills the lanes of a kernel that has a line in each.
    (1 << fitting.max(1).ilog2()).min(pass.inner().count)
}

/// Whether the lines come from beyond the core's own caches, and are worth fetching early.
pub(crate) fn is_far(pass: &Pass, width: usize) -> bool {
    pass.bytes(width) > l2_bytes() / 2
}

/// Whether the input, and whether the output, goes through a general copy, a line at a time.
pub(crate) fn copied_sides(pass: &Pass, width: usize) -> [bool; 2] {
    let sides = [&pass.from, &pass.to];
    if pass.factor.is_none() && sides.iter().all(|s| s.is_packed(width) || s.is_two_planes(width)) {
        return [false; 2];
    }
    [pass.factor.is_some() || !pass.from.is_packed(width), !pass.to.is_packed(width)]
}

/// The straight-line kernel that does a whole transform.
pub(crate) fn straight_line_kernel(
    kernels: &Kernels,
    transform: &Transform,
) -> Option<StraightLineKernel> {
    let does_it = |kernel: &StraightLineKernel| match (kernel.form, transform.kind) {
        (Form::Complex, Kind::Forward | Kind::Inverse) | (Form::Samples, Kind::RealForward) => {
            kernel.radix == transform.len
        }
        (Form::Pairs, Kind::RealForward | Kind::RealInverse) => 2 * kernel.radix == transform.len,
        (Form::Matrix, Kind::Dct(_) | Kind::Dst(_)) => kernel.radix == transform.len,
        _ => false,
    };
    kernels.straight_lines.iter().copied().find(does_it)
}

/// The unscaled transform that a wrapping algorithm hands on.
pub(crate) fn inner_transform(outer: &Transform, along: &Along) -> Transform {
    let (len, inverse) = (outer.len, outer.is_inverse());
    match along {
        Along::Rader(_) => Transform::complex(len - 1, false),
        Along::Bluestein(padded, _) => Transform::complex(*padded, false),
        Along::Makhoul(_) => real_transform(len, inverse),
        _ => Transform::complex(outer.complex_len(), inverse),
    }
}

pub(crate) fn real_transform(len: usize, inverse: bool) -> Transform {
    let kind = if inverse { Kind::RealInverse } else { Kind::RealForward };
    Transform { kind, len, scale: 1.0, ortho: false }
}
