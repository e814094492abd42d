//! How a pass across lines meets memory: the way that its lines are moved, and the size of its
//! blocks. Choosing and building both follow these rules.

use crossfft_core::problem::Domain;
use crossfft_cpu_simd::across::transfer::Access;
use crossfft_cpu_simd::{CACHE_LINE, Kernels};

use crate::caches::{l1_bytes, l1_way_bytes, l2_bytes, odd_lines};
use crate::operands::Slot;
use crate::pass::{Layout, Loop, Pass, Transform};

/// The most vectors in a cell, where lines are rows. More would only lengthen the loops.
const MAX_ROW_VECTORS: usize = 8;

/// Where lines come from memory, a block this large has runs that are long enough.
const FAR_BLOCK_BYTES: usize = 512 << 10;

/// The loop whose lines fill the lanes, counted from the innermost.
pub(crate) fn lane_loop(pass: &Pass, from_innermost: usize) -> Loop {
    pass.loops[pass.loops.len() - 1 - from_innermost]
}

/// The ways to load and to store the lines of a loop.
pub(crate) fn accesses(kernels: &Kernels, pass: &Pass, lanes: Loop) -> [Access; 2] {
    let access = |layout: &Layout, distance: isize| {
        let is_interleaved = layout.domain == Domain::Complex && !layout.split;
        let fills_a_strip = layout.numbers() / 2 >= kernels.lanes.div_ceil(2);
        if lanes.count < kernels.lanes {
            Access::Scattered
        } else if is_interleaved && distance == kernels.element() as isize {
            Access::Columns
        } else if layout.is_contiguous(kernels.width) && fills_a_strip {
            Access::Rows
        } else if distance == kernels.width as isize {
            Access::Planes
        } else {
            Access::Scattered
        }
    };
    [access(&pass.from, lanes.from), access(&pass.to, lanes.to)]
}

/// The vectors in a cell of a block of about `cells`. A block should stay in the first-level cache,
/// but strided lines that come from further out need long runs of memory more than that.
pub(crate) fn cell_vectors(kernels: &Kernels, pass: &Pass, lanes: Loop, cells: usize) -> usize {
    let vector = kernels.vector_bytes();
    let fitting = |room: usize| -> usize { 1 << (room / (cells * vector)).max(1).ilog2() };
    let cache_lines = |count: usize| count * CACHE_LINE / vector;
    let in_l1 = fitting(l1_bytes() / 2);
    let wanted = if accesses(kernels, pass, lanes) == [Access::Rows; 2] {
        in_l1.min(MAX_ROW_VECTORS)
    } else {
        in_l1.max(match pass.lines() * pass.transform.len * kernels.element() {
            bytes if bytes <= l2_bytes() / 4 => cache_lines(1),
            bytes if bytes <= l2_bytes() => {
                fitting(l2_bytes() / 8).clamp(cache_lines(1), cache_lines(4))
            }
            _ => fitting(far_block_bytes()).clamp(cache_lines(2), cache_lines(8)),
        })
    };
    let whole = (lanes.count / kernels.lanes).max(1);
    // Two blocks for each thread leave room to even out their loads.
    let shared = whole * (pass.lines() / lanes.count) / (2 * pass.threads);
    wanted.min(whole).min(if pass.threads > 1 { shared.max(1) } else { whole })
}

/// A block that outgrows the second-level cache in any case may as well have still longer runs.
fn far_block_bytes() -> usize {
    if l2_bytes() >= FAR_BLOCK_BYTES { FAR_BLOCK_BYTES } else { 2 * FAR_BLOCK_BYTES }
}

/// The two passes of a four-step transform, and the matrix between them.
pub(crate) struct FourStepPasses {
    /// Transforms the columns of the line, and stores them as the rows of the matrix.
    pub columns: Pass,
    /// Transforms what were the rows of the line.
    pub rows: Pass,
    /// The bytes of the matrix, if it is in [`Slot::Between`]; or else it is the output.
    pub temporary_bytes: Option<usize>,
}

/// The bytes from one row of a matrix to the next. Rows that are together no larger than a way of
/// the first-level cache cannot meet in a set of it.
pub(crate) fn padded_row(bytes: usize, rows: usize) -> usize {
    if bytes * rows <= l1_way_bytes() { bytes } else { odd_lines(bytes) }
}

/// Splits one whole complex line, from the input to the output, into columns of `column_len`.
pub(crate) fn four_step_passes(line: &Pass, column_len: usize, width: usize) -> FourStepPasses {
    let (row_len, element) = (line.transform.len / column_len, 2 * width);
    // A small matrix is better off in scratch memory, which is aligned and can be padded.
    let is_large = line.transform.len * element > l2_bytes() / 4;
    let in_output = is_large && !line.aliased && line.to.is_contiguous(width);
    let (slot, row_bytes) = match in_output {
        true => (Slot::Output, column_len * element),
        false => (Slot::Between, padded_row(column_len * element, row_len)),
    };
    let matrix = Layout::packed(slot, Domain::Complex, width, column_len);
    let strided =
        |layout: Layout, stride, len| Layout { stride, extent: len, period: len, ..layout };
    let lines = |count, from, to| vec![Loop { count, from, to, factor: 0 }];
    let columns = Pass {
        transform: Transform { len: column_len, scale: 1.0, ..line.transform },
        from: strided(line.from, line.from.stride * row_len as isize, column_len),
        to: matrix,
        aliased: false,
        loops: lines(row_len, line.from.stride, row_bytes as isize),
        ..*line
    };
    let rows = Pass {
        transform: Transform { len: row_len, ..line.transform },
        from: strided(matrix, row_bytes as isize, row_len),
        to: strided(line.to, line.to.stride * column_len as isize, row_len),
        aliased: in_output,
        loops: lines(column_len, matrix.stride, line.to.stride),
        ..*line
    };
    FourStepPasses { columns, rows, temporary_bytes: (!in_output).then_some(row_len * row_bytes) }
}
