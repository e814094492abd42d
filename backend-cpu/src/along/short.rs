//! The algorithms for short lines, each of which is one kernel and its table.

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_core::problem::Kind;
use crossfft_cpu_simd::across::tiny_rows::TinyRows;
use crossfft_cpu_simd::along::direct::{self, Direct};
use crossfft_cpu_simd::along::in_registers::InRegisters;
use crossfft_cpu_simd::along::matrix::RowMatrix;
use crossfft_cpu_simd::{BatchKernel, Kernels};
use num_complex::Complex64;

use super::transform::{Call, LineTransform, Request};
use crate::pass::Transform;
use crate::tables::maker::Tables;
use crate::tables::matrix::Matrix;

/// How far ahead lines are fetched, where they come from beyond the core's own caches.
const PREFETCH_BYTES: usize = 4096;

const HAS_KERNEL: &str = "a candidate has a kernel for its length";

pub(super) struct OneKernel<A> {
    kernel: BatchKernel<A>,
    arguments: A,
}

impl<A: Send + Sync + 'static> LineTransform for OneKernel<A> {
    fn scratch_bytes(&self, _: usize) -> usize {
        0
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, _: *mut u8, call: &Call) {
        // SAFETY: the arguments were made for this kernel, which reads all of a line before it
        // writes any.
        unsafe { (self.kernel)(&self.arguments, from, to, &call.batch) }
    }
}

/// Both stages of [`super::cooley_tukey`] in registers.
pub(super) fn in_registers(
    tables: &mut Tables,
    kernels: &Kernels,
    request: &Request,
) -> Result<OneKernel<InRegisters>> {
    let (Transform { len, scale, .. }, inverse) =
        (request.transform, request.transform.is_inverse());
    let ([first_radix, columns], kernel) = kernels.in_registers(len).expect(HAS_KERNEL);
    let (roots, lanes) = (Roots::new(len, inverse), kernels.lanes);
    let twiddles = tables.write(2 * first_radix * columns.next_multiple_of(lanes), |table| {
        for first in (0..columns).step_by(lanes).map(|first| first.min(columns - lanes)) {
            for k in 0..first_radix {
                let twiddles = (first..first + lanes).map(|j| roots.get(j * k) * scale);
                twiddles.clone().for_each(|w| table.push(Complex64::new(w.re, w.re)));
                twiddles.for_each(|w| table.push(Complex64::new(w.im, w.im)));
            }
        }
    })?;
    let prefetch_lines =
        if request.is_far { PREFETCH_BYTES / (len * kernels.element()) } else { 0 };
    let arguments = InRegisters { inverse, prefetch_lines: prefetch_lines as isize, twiddles };
    Ok(OneKernel { kernel, arguments })
}

/// One butterfly, on lines that are transposed in registers.
pub(super) fn butterfly_rows(kernels: &Kernels, transform: &Transform) -> OneKernel<TinyRows> {
    let kernel =
        kernels.fixed_radix(transform.len).and_then(|radix| radix.tiny_rows).expect(HAS_KERNEL);
    OneKernel {
        kernel,
        arguments: TinyRows { inverse: transform.is_inverse(), scale: transform.scale },
    }
}

/// The sums that define a complex transform.
pub(super) fn direct(
    tables: &mut Tables,
    kernels: &Kernels,
    transform: &Transform,
) -> Result<OneKernel<Direct>> {
    let (len, half, lanes) = (transform.len, transform.len / 2, kernels.lanes);
    let (all, vectors) = (Roots::new(len, !transform.is_inverse()), half.div_ceil(lanes));
    let roots = tables.write(half * vectors * lanes, |table| {
        for group in (0..vectors).step_by(direct::GROUP) {
            for j in 1..=half {
                // The middle sample of an even length is added to itself.
                let weight = if 2 * j == len { 0.5 } else { 1.0 };
                for vector in group..vectors.min(group + direct::GROUP) {
                    let mut power = j * ((vector * lanes).min(half - lanes) + 1) % len;
                    for _ in 0..lanes {
                        table.push(all.get(power) * weight);
                        power = if power + j < len { power + j } else { power + j - len };
                    }
                }
            }
        }
    })?;
    Ok(OneKernel {
        kernel: kernels.direct,
        arguments: Direct { len, scale: transform.scale, roots },
    })
}

/// The product with the matrix of any kind of transform.
pub(super) fn matrix(
    tables: &mut Tables,
    kernels: &Kernels,
    transform: &Transform,
) -> Result<OneKernel<RowMatrix>> {
    let (definition, [numbers, outputs]) = (Matrix::new(transform), transform.numbers());
    // A real inverse ignores the imaginary parts of the bins that are their own mirror images: the
    // first, and for an even length the last.
    let skips_second = transform.kind == Kind::RealInverse;
    let inputs = if skips_second { transform.len } else { numbers };
    let row_pairs = outputs.div_ceil(2).next_multiple_of(kernels.lanes);
    let entries = tables.write(inputs * row_pairs, |table| {
        for j in (0..inputs).map(|input| input + usize::from(skips_second && input > 0)) {
            definition.row(j, row_pairs).for_each(|pair| table.push(pair));
        }
    })?;
    Ok(OneKernel {
        kernel: kernels.row_matrix,
        arguments: RowMatrix { entries, inputs, outputs, skips_second },
    })
}
