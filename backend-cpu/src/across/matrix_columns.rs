//! A short cosine or sine transform of adjacent real columns, as the product with a matrix.

use std::ops::Range;

use crossfft_core::Result;
use crossfft_cpu_simd::BatchKernel;
use crossfft_cpu_simd::across::matrix::{ColumnMatrix, GROUP};
use crossfft_cpu_simd::along::Batch;
use num_complex::Complex64;

use crate::caches::l1_bytes;
use crate::isa::InstructionSet;
use crate::node::{Node, Task};
use crate::operands::Arrays;
use crate::pass::Pass;
use crate::tables::maker::Tables;
use crate::tables::matrix::Matrix;
use crate::threads::Team;

struct MatrixColumns {
    kernel: BatchKernel<ColumnMatrix>,
    matrix: ColumnMatrix,
    /// The pass, with an array of columns for each line.
    arrays: Pass,
    /// The arrays in one call of the kernel.
    group: usize,
}

pub(crate) fn build(tables: &mut Tables, pass: &Pass, set: InstructionSet) -> Result<Node> {
    let (kernels, len, definition) =
        (tables.kernels(set), pass.transform.len, Matrix::new(&pass.transform));
    let entry = |j, k| if k < len { definition.entry(j, k) } else { 0.0 };
    let entries = tables.write(len * len.next_multiple_of(GROUP) / 2, |table| {
        for first in (0..len).step_by(GROUP) {
            for j in 0..len {
                for k in (first..first + GROUP).step_by(2) {
                    table.push(Complex64::new(entry(j, k), entry(j, k + 1)));
                }
            }
        }
    })?;
    let (arrays, columns) = pass.without_inner();
    let strides = [pass.from.stride, pass.to.stride];
    let matrix = ColumnMatrix { entries, len, columns: columns.count, strides };
    let group = (l1_bytes() / (columns.count * len * kernels.width)).max(1);
    Ok(Node::task(
        MatrixColumns { kernel: kernels.column_matrix, matrix, arrays, group },
        pass.threads,
    ))
}

impl Task for MatrixColumns {
    fn units(&self) -> usize {
        self.arrays.groups(self.group)
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, _: *mut u8, _: Option<&Team>) {
        let distances = [self.arrays.inner().from, self.arrays.inner().to];
        self.arrays.each_group(arrays, units, self.group, |first, lines| {
            // SAFETY: the batch is a group of the pass's arrays.
            unsafe {
                (self.kernel)(&self.matrix, first.from.re, first.to.re, &Batch { lines, distances })
            }
        });
    }
}
