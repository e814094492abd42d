//! [Bluestein's algorithm](crate::tables::bluestein) on packed lines.

use crossfft_core::Result;
use crossfft_cpu_simd::{Kernels, Table};

use super::transform::{BuildInner, Call, LineTransform, Request, SharedTransform};
use crate::caches::odd_lines;
use crate::memory::check_available;
use crate::pass::Transform;
use crate::tables::bluestein::BluesteinTables;
use crate::tables::maker::Tables;

/// The most memory that the tables take while they are being made, for each point of the line and
/// for each of the convolution.
const BYTES_PER_POINT: [u128; 2] = [32, 48];

pub(super) struct Bluestein {
    kernels: &'static Kernels,
    len: usize,
    padded: usize,
    threads: usize,
    chirp: Table,
    /// The chirp times the scale, if there is one.
    scaled_chirp: Option<Table>,
    filter: Table,
    forward: SharedTransform,
    inverse: SharedTransform,
}

impl Bluestein {
    pub fn new(
        tables: &mut Tables,
        kernels: &'static Kernels,
        request: &Request,
        padded: usize,
        inner: &BuildInner,
    ) -> Result<Self> {
        let Transform { len, scale, .. } = request.transform;
        // The tables are several, so each alone may fit where all do not.
        check_available(BYTES_PER_POINT[0] * len as u128 + BYTES_PER_POINT[1] * padded as u128)?;
        let BluesteinTables { chirp, filter } =
            BluesteinTables::new(tables, len, padded, request.transform.is_inverse())?;
        let scaled_chirp =
            (scale != 1.0).then(|| tables.of(len, |k| chirp[k] * scale)).transpose()?;
        let (chirp, filter) = (tables.finish(chirp), tables.finish(filter));
        let convolution = |inverse| Request {
            transform: Transform::complex(padded, inverse),
            aliased: false,
            is_far: false,
            ..*request
        };
        let (forward, inverse) =
            (inner(tables, convolution(false))?, inner(tables, convolution(true))?);
        Ok(Self {
            kernels,
            len,
            padded,
            threads: request.threads,
            chirp,
            scaled_chirp,
            filter,
            forward,
            inverse,
        })
    }

    fn line_bytes(&self) -> usize {
        odd_lines(self.padded * self.kernels.element())
    }

    /// `to[k] = from[k] * by[k]` below `len`, and zero from there up to `padded`.
    ///
    /// # Safety
    /// `from` and the table have `len` elements, and `to` has `padded`.
    unsafe fn multiply(
        &self,
        lines: [*mut u8; 2],
        by: &Table,
        [len, padded]: [usize; 2],
        call: &Call,
    ) {
        let element = self.kernels.element();
        call.in_pieces(self.threads, lines, padded, |from, to, range| {
            let end = len.clamp(range.start, range.end);
            // SAFETY: the products end at `len`, and the zeros with the range.
            unsafe {
                (self.kernels.multiply_line)(from, to, by, range.start..end);
                if end < range.end {
                    to.add(end * element).write_bytes(0, (range.end - end) * element);
                }
            }
        });
    }
}

impl LineTransform for Bluestein {
    fn scratch_bytes(&self, _: usize) -> usize {
        2 * self.line_bytes() + self.forward.scratch_bytes(1)
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, scratch: *mut u8, call: &Call) {
        let [signal, spectrum, rest] =
            [0, 1, 2].map(|index| scratch.wrapping_add(index * self.line_bytes()));
        let (len, padded, one_line) = (self.len, self.padded, call.one_line());
        let last_chirp = self.scaled_chirp.as_ref().unwrap_or(&self.chirp);
        // SAFETY: `signal` and `spectrum` each have room for a padded line, and `rest` for what the
        // convolution's transforms need. The input has been read before the output is written.
        call.batch.each(from, to, |from, to| unsafe {
            self.multiply([from, signal], &self.chirp, [len, padded], call);
            self.forward.run(signal, spectrum, rest, &one_line);
            self.multiply([spectrum; 2], &self.filter, [padded; 2], call);
            self.inverse.run(spectrum, signal, rest, &one_line);
            self.multiply([signal, to], last_chirp, [len; 2], call);
        });
    }
}
