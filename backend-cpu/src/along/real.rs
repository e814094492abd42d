//! Packed real lines, by the identities of [`crate::across::real`].

use crossfft_core::Result;
use crossfft_cpu_simd::Kernels;
use crossfft_cpu_simd::along::real::RealSplit;

use super::transform::{
    BuildInner, Call, LineTransform, Request, SharedTransform, read_number, write_number,
};
use crate::caches::{l2_bytes, odd_lines};
use crate::pass::Transform;
use crate::tables::maker::Tables;
use crate::tables::twiddles;

/// A line of even length, as a complex one of half that length.
pub(super) struct EvenReal {
    kernels: &'static Kernels,
    half: SharedTransform,
    split: RealSplit,
    threads: usize,
    /// Whether a line is long enough for threads to share its post-processing.
    is_long: bool,
}

impl EvenReal {
    pub fn new(
        tables: &mut Tables,
        kernels: &'static Kernels,
        request: &Request,
        inner: &BuildInner,
    ) -> Result<Self> {
        let (Transform { len, scale, .. }, inverse) =
            (request.transform, request.transform.is_inverse());
        let (pairs, (weight, half_scale)) =
            (len / 2, if inverse { (1.0, scale) } else { (scale / 2.0, 1.0) });
        let twiddles = tables.of(pairs / 2 + 1, twiddles::real_split(len, inverse, weight))?;
        // An inverse is pre-processed into its output, and transformed there.
        let transform = Transform::complex(pairs, inverse).scaled(half_scale);
        let half =
            inner(tables, Request { transform, aliased: request.aliased || inverse, ..*request })?;
        let (split, is_long) =
            (RealSplit { pairs, inverse, weight, twiddles }, len * kernels.width > l2_bytes());
        Ok(Self { kernels, half, split, threads: request.threads, is_long })
    }

    /// # Safety
    /// Both arrays have the call's lines, of bins on one side and of pairs on the other.
    #[inline(always)]
    unsafe fn split(&self, from: *mut u8, to: *mut u8, call: &Call) {
        if !self.is_long {
            // SAFETY: the kernel was given the length and direction of these lines.
            return unsafe { (self.kernels.real_split)(&self.split, from, to, &call.batch) };
        }
        call.batch.each(from, to, |from, to| {
            call.in_pieces(
                self.threads,
                [from, to],
                self.split.pairs / 2 + 1,
                |from, to, range| {
                    // SAFETY: the range is a part of the line, and no other has its pairs of bins.
                    unsafe { (self.kernels.real_split_part)(&self.split, from, to, range) }
                },
            );
        });
    }
}

impl LineTransform for EvenReal {
    fn scratch_bytes(&self, lines: usize) -> usize {
        self.half.scratch_bytes(lines)
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, scratch: *mut u8, call: &Call) {
        let in_output = call.at([call.batch.distances[1]; 2]);
        // SAFETY: a line of the output has room for the spectrum of the pairs, whichever side it is.
        unsafe {
            if self.split.inverse {
                self.split(from, to, call);
                self.half.run(to, to, scratch, &in_output);
            } else {
                self.half.run(from, to, scratch, call);
                self.split(to, to, &in_output);
            }
        }
    }
}

/// A line of odd length, as a complex one of the same length in scratch memory.
pub(super) struct OddReal {
    kernels: &'static Kernels,
    whole: SharedTransform,
    len: usize,
    inverse: bool,
    threads: usize,
    /// The room for each complex line.
    row_bytes: usize,
}

impl OddReal {
    pub fn new(
        tables: &mut Tables,
        kernels: &'static Kernels,
        request: &Request,
        inner: &BuildInner,
    ) -> Result<Self> {
        let (Transform { len, scale, .. }, inverse) =
            (request.transform, request.transform.is_inverse());
        // The bins that an inverse leaves out would add the conjugate of what their mirror images give.
        let transform =
            Transform::complex(len, inverse).scaled(if inverse { 2.0 * scale } else { scale });
        let whole = inner(tables, Request { transform, aliased: true, is_far: false, ..*request })?;
        let row_bytes = odd_lines(len * kernels.element());
        Ok(Self { kernels, whole, len, inverse, threads: request.threads, row_bytes })
    }

    /// Copies the bins that are stored, makes the first real, and multiplies it by `weight`.
    ///
    /// # Safety
    /// Both lines have those bins, and are apart. Returns the end of them in `to`.
    unsafe fn copy_bins(&self, from: *mut u8, to: *mut u8, weight: f64) -> *mut u8 {
        let (width, bytes) = (self.kernels.width, (self.len / 2 + 1) * self.kernels.element());
        // SAFETY: these are the bins, and the first of them.
        unsafe {
            to.copy_from_nonoverlapping(from, bytes);
            write_number(to, width, [read_number(from, width)[0] * weight, 0.0]);
            to.add(bytes)
        }
    }
}

impl LineTransform for OddReal {
    fn scratch_bytes(&self, lines: usize) -> usize {
        lines * self.row_bytes + self.whole.scratch_bytes(lines)
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, rows: *mut u8, call: &Call) {
        let (kernels, row, [from_distance, to_distance]) =
            (self.kernels, self.row_bytes as isize, call.batch.distances);
        let convert = |kernel: unsafe fn(_, _, _), lines| {
            // SAFETY: one line is real and the other complex, and both have the whole length.
            call.in_pieces(self.threads, lines, self.len, |from, to, range| unsafe {
                kernel(from, to, range)
            });
        };
        call.at([from_distance, row]).batch.each(from, rows, |from, row| match self.inverse {
            // SAFETY: the row has room for the stored bins, and for zeros in place of the others.
            true => unsafe {
                self.copy_bins(from, row, 0.5).write_bytes(0, self.len / 2 * kernels.element())
            },
            false => convert(kernels.to_complex, [from, row]),
        });
        // SAFETY: the scratch memory has a row for each line, and then what the transform needs.
        unsafe {
            self.whole.run(
                rows,
                rows,
                rows.add(call.batch.lines * self.row_bytes),
                &call.at([row; 2]),
            )
        };
        call.at([row, to_distance]).batch.each(rows, to, |row, to| match self.inverse {
            true => convert(kernels.to_real, [row, to]),
            // SAFETY: the row starts with the bins that the output has.
            false => _ = unsafe { self.copy_bins(row, to, 1.0) },
        });
    }
}
