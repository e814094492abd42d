//! [Rader's algorithm](crate::tables::rader) on packed lines.

use crossfft_core::Result;
use crossfft_cpu_simd::{Kernels, Table};

use super::transform::{
    BuildInner, Call, LineTransform, Request, SharedTransform, read_number, write_number,
};
use crate::caches::odd_lines;
use crate::memory::{check_available, list};
use crate::pass::Transform;
use crate::tables::maker::Tables;
use crate::tables::rader::RaderTables;

/// The most memory that the tables take for each point, while they are being made.
const BYTES_PER_POINT: u128 = 48;

pub(super) struct Rader {
    kernels: &'static Kernels,
    len: usize,
    scale: f64,
    threads: usize,
    /// The sample at each place of the convolution.
    powers: Vec<u32>,
    /// The place of each bin there. That of bin 0 is just past its end.
    logarithms: Vec<u32>,
    filter: Table,
    first: SharedTransform,
    /// The same transform, with the scale.
    second: SharedTransform,
}

impl Rader {
    pub fn new(
        tables: &mut Tables,
        kernels: &'static Kernels,
        request: &Request,
        inner: &BuildInner,
    ) -> Result<Self> {
        let Transform { len, scale, .. } = request.transform;
        // The tables are several, so each alone may fit where all do not.
        check_available(BYTES_PER_POINT * len as u128)?;
        let RaderTables { powers, filter } =
            RaderTables::new(tables, len, request.transform.is_inverse())?;
        let filter = tables.finish(filter);
        let mut logarithms = list(len, |_| len as u32 - 1)?;
        powers.iter().zip(0..).for_each(|(&power, j)| logarithms[power as usize] = j);
        tables.bytes += size_of_val(&powers[..]) + size_of_val(&logarithms[..]);

        let convolution = |scale| {
            let transform = Transform::complex(len - 1, false).scaled(scale);
            Request { transform, aliased: false, is_far: false, ..*request }
        };
        let first = inner(tables, convolution(1.0))?;
        let second = if scale == 1.0 { first.clone() } else { inner(tables, convolution(scale))? };
        Ok(Self {
            kernels,
            len,
            scale,
            threads: request.threads,
            powers,
            logarithms,
            filter,
            first,
            second,
        })
    }

    fn line_bytes(&self) -> usize {
        odd_lines(self.len * self.kernels.element())
    }

    /// `to[k] = from[sources[k]]`.
    ///
    /// # Safety
    /// `from` has every source, and `to` an element for each.
    unsafe fn permute(&self, lines: [*mut u8; 2], sources: &[u32], call: &Call) {
        call.in_pieces(self.threads, lines, sources.len(), |from, to, range| {
            let to = to.wrapping_add(range.start * self.kernels.element());
            // SAFETY: this is a part of the permutation.
            unsafe { (self.kernels.gather)(from, to, &sources[range]) }
        });
    }
}

impl LineTransform for Rader {
    fn scratch_bytes(&self, _: usize) -> usize {
        2 * self.line_bytes() + self.first.scratch_bytes(1)
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, scratch: *mut u8, call: &Call) {
        let [signal, spectrum, rest] =
            [0, 1, 2].map(|index| scratch.wrapping_add(index * self.line_bytes()));
        let (kernels, len, one_line) = (self.kernels, self.len - 1, call.one_line());
        // SAFETY: `signal` and `spectrum` each have room for a whole line, and `rest` for what the
        // convolution's transforms need. The input has been read before the output is written.
        call.batch.each(from, to, |from, to| unsafe {
            self.permute([from, signal], &self.powers, call);
            self.first.run(signal, spectrum, rest, &one_line);
            let (head, sum) =
                (read_number(from, kernels.width), read_number(spectrum, kernels.width));
            call.in_pieces(self.threads, [spectrum; 2], len, |from, to, range| {
                (kernels.multiply_line)(from, to, &self.filter, range);
            });
            // Adding `x[0]` to the second transform's first input adds it to all its outputs.
            write_number(
                spectrum,
                kernels.width,
                [0, 1].map(|part| head[part] - sum[part] / len as f64),
            );
            self.second.run(spectrum, signal, rest, &one_line);
            let first_bin = [0, 1].map(|part| (head[part] + sum[part]) * self.scale);
            write_number(signal.add(len * kernels.element()), kernels.width, first_bin);
            self.permute([signal, to], &self.logarithms, call);
        });
    }
}
