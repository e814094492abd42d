//! Sums of products of packed complex numbers, which are most of a partitioned convolution.
//!
//! With `x = a + bi` and `w = c + di`, the sums of `(a·c, b·d)` and of `(a·d, b·c)` stay interleaved as
//! the operands are. Only at the end do they become `Σac - Σbd` and `Σad + Σbc`.

use std::array;

use crossfft_core::Real;

use crate::InstructionSet;
use crate::vectorised::vectorised;

/// The real numbers whose sums stay in registers together.
const CHUNK: usize = 16;

/// Sets `to[i] = scale·Σ x[t][i]·w[t][i]`. An operand is its start, and the bytes between its terms.
///
/// # Safety
/// `to`, and each of the `terms` of both operands, has `len` complex numbers.
pub(super) unsafe fn sum<T: Real>(
    set: InstructionSet,
    operands: [(*const T, isize); 2],
    terms: usize,
    scale: T,
    to: *mut T,
    len: usize,
) {
    let whole = 2 * len / CHUNK * CHUNK;
    vectorised!(set, {
        // SAFETY: each chunk lies within the `len` numbers.
        unsafe {
            for at in (0..whole).step_by(CHUNK) {
                *to.add(at).cast() = chunk::<T, CHUNK>(operands, terms, scale, at);
            }
            for at in (whole..2 * len).step_by(2) {
                *to.add(at).cast() = chunk::<T, 2>(operands, terms, scale, at);
            }
        }
    });
}

/// # Safety
/// Each term of both operands has `N` real numbers from `at` on.
#[inline(always)]
unsafe fn chunk<T: Real, const N: usize>(
    operands: [(*const T, isize); 2],
    terms: usize,
    scale: T,
    at: usize,
) -> [T; N] {
    let (mut straight, mut crossed) = ([T::zero(); N], [T::zero(); N]);
    for term in 0..terms as isize {
        let [(x, x_step), (w, w_step)] = operands;
        // SAFETY: the caller's promise.
        let (x, w): ([T; N], [T; N]) = unsafe {
            (
                *x.byte_offset(term * x_step).add(at).cast(),
                *w.byte_offset(term * w_step).add(at).cast(),
            )
        };
        for i in 0..N {
            straight[i] += x[i] * w[i];
            crossed[i] += x[i] * w[i ^ 1];
        }
    }
    array::from_fn(|i| match i % 2 {
        0 => (straight[i] - straight[i + 1]) * scale,
        _ => (crossed[i - 1] + crossed[i]) * scale,
    })
}
