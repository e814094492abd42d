//! The Cooley-Tukey algorithm on packed lines that fit the cache.
//!
//! A line of `n = a·b` points is decimated in frequency:
//! `X[k + a·l] = Σ_j w_b^jl · w_n^jk · Σ_i x[i·b + j]·w_a^ik`. The first stage does the inner sums
//! for neighbouring `j` at once, and transposes them so that the lanes run over `k`. The later
//! stages do the outer sums, in the same way but with no need to transpose. The first stage reads
//! all of a line before the last writes any.

use crossfft_core::Result;
use crossfft_core::math::Roots;
use crossfft_cpu_simd::along::Batch;
use crossfft_cpu_simd::along::cooley_tukey::{LineStage, LineStageKernel, Tiles};
use crossfft_cpu_simd::{Kernels, Radix, Stream, Table};
use num_complex::Complex64;

use super::transform::{Call, LineTransform};
use crate::caches::odd_lines;
use crate::pass::Transform;
use crate::recipe::algorithm::Radices;
use crate::tables::maker::Tables;
use crate::tables::twiddles;

pub(super) struct CooleyTukey {
    first: LineStage,
    middle: Vec<LineStage>,
    last: LineStage,
}

/// What the stages of one transform are made from.
struct StageMaker<'a> {
    tables: &'a mut Tables,
    kernels: &'static Kernels,
    len: usize,
    inverse: bool,
    roots: Roots,
    tiles: Tiles,
}

impl CooleyTukey {
    /// There are at least two radices.
    pub fn new(
        tables: &mut Tables,
        kernels: &'static Kernels,
        transform: &Transform,
        radices: &Radices,
    ) -> Result<Self> {
        let (len, inverse, count) = (transform.len, transform.is_inverse(), radices.len());
        let (first, last) = (usize::from(radices[0]), usize::from(radices[count - 1]));
        let tiles = Tiles {
            transforms: first,
            count: first.div_ceil(kernels.lanes),
            vectors: len / first,
            distance: odd_lines(len / first * kernels.vector_bytes()),
        };
        let mut maker =
            StageMaker { tables, kernels, len, inverse, roots: Roots::new(len, inverse), tiles };
        // The last stage has no twiddles, so the one before it applies the scale.
        let scale = |stage: usize| if stage + 2 == count { transform.scale } else { 1.0 };

        let first = maker.first(scale(0))?;
        let (mut middle, mut span, mut sources) = (Vec::new(), tiles.vectors, vec![0]);
        for (stage, radix) in radices.each().enumerate().take(count - 1).skip(1) {
            span /= radix;
            middle.push(maker.middle(radix, span, scale(stage))?);
            let shorter = std::mem::take(&mut sources);
            sources.reserve(radix * shorter.len());
            for k in 0..radix {
                let start = (maker.output(radix, k) * span * kernels.vector_bytes()) as u32;
                sources.extend(shorter.iter().map(|source| start + source));
            }
        }
        Ok(Self { first, middle, last: maker.last(last, sources)? })
    }

    /// What the first stage, the first two middle ones and the last fetch. The four runs are spread
    /// over them in order, so that memory is kept busy throughout.
    #[inline]
    fn shares(
        &self,
        &[Stream([a, b]), Stream([c, d])]: &[Stream; 2],
        near: *const u8,
    ) -> [Stream; 4] {
        let shares = match self.middle.len() {
            0 => [[a, b], [near; 2], [near; 2], [c, d]],
            1 => [[a, b], [c, near], [near; 2], [d, near]],
            _ => [[a, near], [b, near], [c, near], [d, near]],
        };
        shares.map(Stream)
    }
}

impl StageMaker<'_> {
    /// The butterflies are all forward, so an inverse finds its output `k` in place `-k`.
    fn output(&self, radix: usize, k: usize) -> usize {
        if self.inverse && k > 0 { radix - k } else { k }
    }

    /// The butterfly stride of a stage that reads or writes the caller's line.
    fn line_stride(&self, radix: usize) -> isize {
        (self.len / radix * self.kernels.element()) as isize * if self.inverse { -1 } else { 1 }
    }

    fn first(&mut self, scale: f64) -> Result<LineStage> {
        let (Tiles { transforms: radix, vectors: columns, .. }, lanes) =
            (self.tiles, self.kernels.lanes);
        let roots = &self.roots;
        let twiddles = self.tables.write(radix * columns.next_multiple_of(lanes), |table| {
            for first in (0..columns).step_by(lanes).map(|first| first.min(columns - lanes)) {
                (0..lanes).for_each(|_| table.push(Complex64::new(scale, scale)));
                for k in 1..radix {
                    (first..first + lanes).for_each(|j| table.push(roots.get(j * k) * scale));
                }
            }
        })?;
        self.stage(radix, |kernels| kernels.first, self.line_stride(radix), Some(twiddles))
    }

    /// A stage that leaves transforms of `span` vectors to do.
    fn middle(&mut self, radix: usize, span: usize, scale: f64) -> Result<LineStage> {
        let step = self.len / (radix * span);
        let powers: Vec<_> = (1..radix).map(|place| self.output(radix, place) * step).collect();
        let roots = &self.roots;
        let twiddles = self.tables.write(span * radix, |table| {
            for j in 0..span {
                table.push(Complex64::new(scale, scale));
                powers.iter().for_each(|power| table.push(roots.get(j * power) * scale));
            }
        })?;
        let stride = (span * self.kernels.vector_bytes()) as isize;
        self.stage(radix, |kernels| kernels.middle, stride, Some(twiddles))
    }

    fn last(&mut self, radix: usize, sources: Vec<u32>) -> Result<LineStage> {
        let stage =
            self.stage(radix, |kernels| Some(kernels.last), self.line_stride(radix), None)?;
        Ok(LineStage { sources, ..stage })
    }

    fn stage(
        &mut self,
        radix: usize,
        kernel: fn(&Radix) -> Option<LineStageKernel>,
        butterfly_stride: isize,
        twiddles: Option<Table>,
    ) -> Result<LineStage> {
        let (kernels, roots) = twiddles::butterfly(self.tables, self.kernels, radix)?;
        let kernel = kernel(kernels).expect("a candidate has only radices with kernels");
        Ok(LineStage {
            kernel,
            radix,
            tiles: self.tiles,
            butterfly_stride,
            twiddles,
            roots,
            sources: Vec::new(),
        })
    }
}

impl LineTransform for CooleyTukey {
    fn scratch_bytes(&self, lines: usize) -> usize {
        lines * self.first.tiles.count * self.first.tiles.distance
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, tiles: *mut u8, call: &Call) {
        let Batch { lines, distances } = call.batch;
        let shares = call.upcoming.map(|upcoming| self.shares(upcoming, tiles));
        let near = Stream([tiles; 2]);
        let [first, second, third, last] = shares.as_ref().map_or([&near; 4], <[_; 4]>::each_ref);
        // SAFETY: the scratch memory holds the tiles of all the lines, and each stage its tables.
        unsafe {
            (self.first.kernel)(&self.first, from, tiles, first, lines, distances[0]);
            let (mut stream, mut next) = (second, third);
            for stage in &self.middle {
                (stage.kernel)(stage, to, tiles, stream, lines, distances[1]);
                (stream, next) = (next, &near);
            }
            (self.last.kernel)(&self.last, to, tiles, last, lines, distances[1]);
        }
    }
}
