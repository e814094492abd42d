//! A short cosine or sine transform down the columns of a real array, as the product with a matrix.
//! Here each half of a lane is a line of its own.

use std::mem::MaybeUninit;

use crate::Table;
use crate::along::Batch;
use crate::vector::{Vector, entry};

/// The longest column.
pub const MAX_LEN: usize = 32;

/// The outputs that are accumulated at once.
pub const GROUP: usize = 8;

/// A square matrix that multiplies the columns of arrays.
#[derive(Debug)]
pub struct ColumnMatrix {
    /// By whole groups of outputs, then by input, then by output.
    pub entries: Table,
    /// The numbers in a column.
    pub len: usize,
    /// The adjacent columns of one array.
    pub columns: usize,
    /// The bytes from one number of a column to the next, in the input and in the output.
    pub strides: [isize; 2],
}

/// Each line of the batch is an array.
#[inline(always)]
pub(crate) unsafe fn run<V: Vector>(
    matrix: &ColumnMatrix,
    from: *mut u8,
    to: *mut u8,
    batch: &Batch,
) {
    let (&ColumnMatrix { len, columns, strides, .. }, table) = (matrix, matrix.entries.open());
    let mut inputs = [MaybeUninit::<V>::uninit(); MAX_LEN];
    let inputs = &mut inputs[..len];
    batch.each(
        from,
        to,
        #[inline(always)]
        |from, to| {
            let mut column = 0;
            while column < columns {
                let count = (columns - column).min(2 * V::LANES);
                let is_whole = count == 2 * V::LANES;
                let (from, to) =
                    (from.wrapping_add(column * V::WIDTH), to.wrapping_add(column * V::WIDTH));
                for (row, input) in inputs.iter_mut().enumerate() {
                    let at = entry(from, row, strides[0]);
                    // SAFETY: each row has `count` columns from here.
                    input.write(unsafe {
                        if is_whole { V::load(at) } else { V::load_first(at, count) }
                    });
                }
                let (mut entries, mut first) = (table, 0);
                while first < len {
                    // SAFETY: every input has been written, and the table has a group for each.
                    let sums = unsafe { accumulate(inputs, &mut entries) };
                    for output in 0..GROUP {
                        if first + output < len {
                            let (sum, at) = (sums[output], entry(to, first + output, strides[1]));
                            // SAFETY: this is a row of the output, which has `count` columns from here.
                            unsafe {
                                if is_whole { sum.store(at) } else { sum.store_first(at, count) }
                            };
                        }
                    }
                    first += GROUP;
                }
                column += count;
            }
        },
    );
}

/// One group of outputs. It moves `entries` on to the next.
///
/// # Safety
/// The inputs have been written, and `entries` has a group of numbers for each.
#[inline(always)]
unsafe fn accumulate<V: Vector>(inputs: &[MaybeUninit<V>], entries: &mut *const u8) -> [V; GROUP] {
    // SAFETY: the caller vouches for the instruction set.
    let mut sums = [unsafe { V::splat(crate::vector::Real::ZERO) }; GROUP];
    for input in inputs {
        for output in 0..GROUP {
            // SAFETY: the input has been written, and this is one of its group of numbers.
            let (x, by) = unsafe {
                (input.assume_init(), V::load_real(entries.wrapping_add(output * V::WIDTH)))
            };
            sums[output] = x.mul_add(by, sums[output]);
        }
        *entries = entries.wrapping_add(GROUP * V::WIDTH);
    }
    sums
}
