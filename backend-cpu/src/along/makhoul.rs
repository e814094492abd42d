//! Packed cosine and sine transforms of type II or III, by Makhoul's reordering
//! round a real transform. [`crate::across::trig`] has the identities.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_core::problem::Kind;
use crossfft_cpu_simd::along::makhoul::Makhoul;
use crossfft_cpu_simd::{BatchKernel, Kernels};
use num_complex::Complex64;

use super::transform::{BuildInner, Call, LineTransform, Request, SharedTransform};
use crate::caches::odd_lines;
use crate::pass::Transform;
use crate::recipe::groups::real_transform;
use crate::tables::maker::Tables;

pub(super) struct MakhoulTransform {
    steps: Makhoul,
    before: BatchKernel<Makhoul>,
    real: SharedTransform,
    after: BatchKernel<Makhoul>,
    /// The room for each line of the real transform, which is done in place in scratch memory.
    row_bytes: usize,
}

impl MakhoulTransform {
    pub fn new(
        tables: &mut Tables,
        kernels: &'static Kernels,
        request: &Request,
        inner: &BuildInner,
    ) -> Result<Self> {
        let Transform { kind, len, scale, ortho } = request.transform;
        let (inverse, is_sine) = (request.transform.is_inverse(), matches!(kind, Kind::Dst(_)));
        let (weight, real_scale, end_weight) =
            if inverse { (1.0, scale, SQRT_2) } else { (2.0 * scale, 1.0, FRAC_1_SQRT_2) };
        // The coefficients of a sine transform lie in reverse, so the two of each bin change places.
        let exchange = if inverse { -Complex64::I } else { Complex64::I };
        let (roots, factor) = (
            Roots::new(4 * len, inverse),
            if is_sine { exchange } else { Complex64::ONE } * weight,
        );
        let factors = tables.of(len / 2, |k| roots.get(k + 1) * factor)?;
        let first_factor = if ortho { weight * end_weight } else { weight };

        let transform = real_transform(len, inverse).scaled(real_scale);
        let real = inner(tables, Request { transform, aliased: true, is_far: false, ..*request })?;
        let samples = kernels.makhoul_samples[usize::from(inverse)];
        let coefficients = kernels.makhoul_coefficients[usize::from(inverse)];
        let (before, after) =
            if inverse { (coefficients, samples) } else { (samples, coefficients) };
        let row_bytes = odd_lines((len / 2 + 1) * kernels.element());
        Ok(Self {
            steps: Makhoul { len, is_sine, first_factor, factors },
            before,
            real,
            after,
            row_bytes,
        })
    }
}

impl LineTransform for MakhoulTransform {
    fn scratch_bytes(&self, lines: usize) -> usize {
        lines * self.row_bytes + self.real.scratch_bytes(lines)
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, rows: *mut u8, call: &Call) {
        let (row, [from_distance, to_distance]) = (self.row_bytes as isize, call.batch.distances);
        // SAFETY: the scratch memory has a row for each line, which holds a real line or its
        // spectrum, and then what the real transform needs.
        unsafe {
            (self.before)(&self.steps, from, rows, &call.at([from_distance, row]).batch);
            self.real.run(
                rows,
                rows,
                rows.add(call.batch.lines * self.row_bytes),
                &call.at([row; 2]),
            );
            (self.after)(&self.steps, rows, to, &call.at([row, to_distance]).batch);
        }
    }
}
