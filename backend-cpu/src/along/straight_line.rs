//! Lines of one butterfly or one small matrix, a line to a call.

use crossfft_core::Result;
use crossfft_cpu_simd::along::straight_line::{Form, StraightLine, StraightLineKernel};
use crossfft_cpu_simd::{Kernels, Table};
use num_complex::Complex64;

use super::transform::{Call, LineTransform};
use crate::pass::Transform;
use crate::recipe::groups::straight_line_kernel;
use crate::tables::maker::Tables;
use crate::tables::matrix::Matrix;
use crate::tables::twiddles;

pub(crate) struct StraightLineTransform {
    kernel: StraightLineKernel,
    arguments: StraightLine,
}

impl StraightLineTransform {
    pub fn new(tables: &mut Tables, kernels: &Kernels, transform: &Transform) -> Result<Self> {
        let kernel = straight_line_kernel(kernels, transform).expect("a candidate has a kernel");
        let constants = match kernel.form {
            Form::Matrix => matrix_rows(tables, transform)?,
            _ => butterfly_constants(tables, &kernel, transform)?,
        };
        Ok(Self { kernel, arguments: StraightLine { inverse: transform.is_inverse(), constants } })
    }

    /// # Safety
    /// Each address has a line of its side.
    #[inline(always)]
    pub unsafe fn run_line(&self, from: *mut u8, to: *mut u8) {
        // SAFETY: the arguments were made for this kernel, which reads all of a line before it
        // writes any.
        unsafe { (self.kernel.run)(&self.arguments, from, to) }
    }
}

impl LineTransform for StraightLineTransform {
    fn scratch_bytes(&self, _: usize) -> usize {
        0
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, _: *mut u8, call: &Call) {
        // SAFETY: both arrays have the call's lines.
        call.batch.each(from, to, |from, to| unsafe { self.run_line(from, to) });
    }
}

fn butterfly_constants(
    tables: &mut Tables,
    kernel: &StraightLineKernel,
    transform: &Transform,
) -> Result<Table> {
    let (&Transform { len, scale, .. }, inverse) = (transform, transform.is_inverse());
    let (weight, has_pairs) = (if inverse { 1.0 } else { scale / 2.0 }, kernel.form == Form::Pairs);
    let twiddle_count = if has_pairs { kernel.radix.div_ceil(2) } else { 0 };
    tables.write(2 + twiddle_count, |table| {
        table.push(Complex64::new(scale, scale));
        table.push(Complex64::new(weight, weight));
        if has_pairs {
            let twiddle = twiddles::real_split(len, inverse, weight);
            (0..twiddle_count).for_each(|k| table.push(twiddle(k)));
        }
    })
}

fn matrix_rows(tables: &mut Tables, transform: &Transform) -> Result<Table> {
    let (definition, len) = (Matrix::new(transform), transform.len);
    tables.write(len * len.div_ceil(2), |table| {
        (0..len).flat_map(|j| definition.row(j, len.div_ceil(2))).for_each(|pair| table.push(pair));
    })
}
