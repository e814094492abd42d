//! Any short transform, as the product of the real numbers of a packed line with a matrix. Each
//! number of the input is spread over the lanes, and adds its multiple of a row of the matrix.

use super::Batch;
use crate::Table;
use crate::vector::{Vector, entry, vector_at};

/// The most vectors in a line of the output.
pub const MAX_VECTORS: usize = 4;

/// A matrix that multiplies packed lines.
#[derive(Debug)]
pub struct RowMatrix {
    /// For each number of the input, what it adds to each of the output, in whole vectors.
    pub entries: Table,
    /// The real numbers of the input that count.
    pub inputs: usize,
    /// Those of the output.
    pub outputs: usize,
    /// Whether the input has a number after its first that is passed over, as the imaginary part of
    /// a real line's first bin is.
    pub skips_second: bool,
}

#[inline(always)]
pub(crate) unsafe fn run<V: Vector>(matrix: &RowMatrix, from: *mut u8, to: *mut u8, batch: &Batch) {
    // SAFETY: each arm covers a line with its vectors. Its lines give eight or more sums, which
    // hide the latency of a multiply-add.
    unsafe {
        match matrix.outputs.div_ceil(2 * V::LANES) {
            1 => all_lines::<V, 8, 1>(matrix, from, to, batch),
            2 => all_lines::<V, 4, 2>(matrix, from, to, batch),
            3 => all_lines::<V, 3, 3>(matrix, from, to, batch),
            _ => all_lines::<V, 2, MAX_VECTORS>(matrix, from, to, batch),
        }
    }
}

#[inline(always)]
unsafe fn all_lines<V: Vector, const LINES: usize, const VECTORS: usize>(
    matrix: &RowMatrix,
    mut from: *mut u8,
    mut to: *mut u8,
    &Batch { mut lines, distances }: &Batch,
) {
    while lines >= LINES {
        // SAFETY: this many lines are left.
        unsafe { some_lines::<V, LINES, VECTORS>(matrix, from, to, distances) };
        (from, to) = (entry(from, LINES, distances[0]), entry(to, LINES, distances[1]));
        lines -= LINES;
    }
    Batch { lines, distances }.each(
        from,
        to,
        // SAFETY: these are the lines that are left.
        #[inline(always)]
        |from, to| unsafe { some_lines::<V, 1, VECTORS>(matrix, from, to, distances) },
    );
}

/// # Safety
/// Both arrays have `LINES` lines, and one of the output ends in its vector number `VECTORS`.
#[inline(always)]
unsafe fn some_lines<V: Vector, const LINES: usize, const VECTORS: usize>(
    matrix: &RowMatrix,
    from: *mut u8,
    to: *mut u8,
    distances: [isize; 2],
) {
    let mut row = matrix.entries.open();
    // SAFETY: the matrix has a first row.
    let mut sums = [[unsafe { V::load(row) }; VECTORS]; LINES];
    for line in 0..LINES {
        // SAFETY: each line has a first number.
        let x = unsafe { V::load_real(entry(from, line, distances[0])) };
        for vector in 0..VECTORS {
            // SAFETY: each row of the matrix has these vectors.
            sums[line][vector] = x.mul(unsafe { V::load(vector_at::<V>(row, vector)) });
        }
    }
    let mut number = from.wrapping_add(usize::from(matrix.skips_second) * V::WIDTH);
    for _ in 1..matrix.inputs {
        (number, row) = (number.wrapping_add(V::WIDTH), vector_at::<V>(row, VECTORS));
        for line in 0..LINES {
            // SAFETY: each line has this number.
            let x = unsafe { V::load_real(entry(number, line, distances[0])) };
            for vector in 0..VECTORS {
                // SAFETY: the matrix has a row for it.
                let entries = unsafe { V::load(vector_at::<V>(row, vector)) };
                sums[line][vector] = x.mul_add(entries, sums[line][vector]);
            }
        }
    }
    let left_over = matrix.outputs % (2 * V::LANES);
    for line in 0..LINES {
        for vector in 0..VECTORS {
            let (sum, to) =
                (sums[line][vector], vector_at::<V>(entry(to, line, distances[1]), vector));
            // SAFETY: the last vector is stored only as far as the line goes.
            unsafe {
                if vector + 1 < VECTORS || left_over == 0 {
                    sum.store(to)
                } else {
                    sum.store_first(to, left_over)
                }
            }
        }
    }
}
