//! Passes on rustfft, which takes contiguous complex lines. Other lines are gathered a block at a
//! time, so that each cache line is fetched once.
//!
//! A real line of even length `2m` is read as `m` complex numbers with spectrum `Z`. Then
//! `X[k] = (Z[k] + Z*[m-k]) / 2 - i·exp(-πi·k/m)·(Z[k] - Z*[m-k]) / 2`.

use std::ops::{Range, RangeInclusive};
use std::slice;
use std::sync::Arc;

use crossfft_core::math::{Roots, is_smooth};
use crossfft_core::problem::{Domain, Kind};
use crossfft_core::{Precision, Real, Result};
use crossfft_cpu_rustfft::{Fft, FftDirection};
use num_complex::Complex;

use crate::memory::{check_available, list};
use crate::node::{Node, Task};
use crate::operands::Arrays;
use crate::pass::{LineStart, Pass};
use crate::tables::maker::Tables;
use crate::threads::Team;

/// The size of a block of gathered lines.
const BLOCK_BYTES: usize = 128 << 10;

/// rustfft has butterflies for the primes up to this one.
const LARGEST_BUTTERFLY: usize = 31;

/// The fewest lines in a block where they are strided, so that a cache line of `f32` is used whole,
/// unless they are longer than [`LONG_LINE`] points. And the most lines in any block.
const BLOCK_LINES: RangeInclusive<usize> = 8..=32;
const LONG_LINE: usize = 1 << 20;

/// The elements after each gathered line. They hold the last bin of a real line, and keep rows off
/// the same cache sets.
const ROW_SLACK: usize = 4;

trait Number: Real + crossfft_cpu_rustfft::Precision {}
impl<T: Real + crossfft_cpu_rustfft::Precision> Number for T {}

/// Builds a Fourier pass.
pub(crate) fn build(tables: &mut Tables, pass: Pass) -> Result<Node> {
    let threads = pass.threads;
    Ok(match tables.precision {
        Precision::Single => Node::task(Lines::<f32>::new(tables, pass)?, threads),
        _ => Node::task(Lines::<f64>::new(tables, pass)?, threads),
    })
}

/// One of rustfft's transforms.
fn transform<T: Number>(
    tables: &mut Tables,
    len: usize,
    direction: FftDirection,
) -> Result<Arc<dyn Fft<T>>> {
    let is_rough = !is_smooth(len, LARGEST_BUTTERFLY);
    // A rough length has a chirp, its spectrum, and the tables of a transform 3 times as long.
    let bytes = len * size_of::<Complex<T>>() * if is_rough { 7 } else { 1 };
    check_available(2 * bytes as u128)?;
    tables.bytes += bytes;
    // rustfft's f64 roots share a bias. Rader's algorithm adds it up over the whole line and
    // multiplies it by the mean of the data; Bluestein's does not.
    if is_rough && T::PRECISION == Precision::Double {
        let padded = [1, 3, 9].map(|odd| odd * (2 * len - 1).div_ceil(odd).next_power_of_two());
        return Ok(T::bluestein(len, padded.into_iter().fold(usize::MAX, usize::min), direction));
    }
    Ok(T::plan(len, direction))
}

struct Lines<T> {
    pass: Pass,
    fft: Arc<dyn Fft<T>>,
    /// Empty but for a real line of even length.
    twiddles: Vec<Complex<T>>,
    /// Whether rustfft works on the lines where they lie.
    direct: bool,
    /// The lines in a block, and the elements that each takes there.
    block: usize,
    row_len: usize,
    /// The elements of scratch memory that rustfft needs.
    spare: usize,
}

impl<T: Number> Task for Lines<T> {
    fn units(&self) -> usize {
        self.pass.groups(self.block)
    }

    fn scratch_bytes(&self) -> usize {
        (self.block * self.row_len + self.spare) * size_of::<Complex<T>>()
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, scratch: *mut u8, _: Option<&Team>) {
        let gathered = self.block * self.row_len;
        // SAFETY: this is `scratch_bytes`, and any bits are a number.
        let scratch = unsafe { slice::from_raw_parts_mut(scratch.cast(), gathered + self.spare) };
        let (rows, spare) = scratch.split_at_mut(gathered);
        let inner = self.pass.inner();
        self.pass.each_group(arrays, units, self.block, |first, count| {
            if self.direct {
                for index in 0..count {
                    // SAFETY: the line is one of the block's.
                    unsafe { self.where_it_lies(first.moved(inner, index), spare) };
                }
                return;
            }
            let rows = &mut rows[..count * self.row_len];
            // SAFETY: the block has a line for each row.
            unsafe { self.gather(first, rows) };
            rows.chunks_exact_mut(self.row_len).for_each(|row| self.transform(row, spare));
            // SAFETY: as for `gather`.
            unsafe { self.scatter(first, rows) };
        });
    }
}

/// Visits `(line, position)` for every pair, along the lines or across them.
#[inline(always)]
fn visit(lines: usize, extent: usize, along: bool, mut f: impl FnMut(usize, usize)) {
    if along {
        (0..lines).for_each(|line| (0..extent).for_each(|position| f(line, position)));
    } else {
        (0..extent).for_each(|position| (0..lines).for_each(|line| f(line, position)));
    }
}

impl<T: Number> Lines<T> {
    fn new(tables: &mut Tables, pass: Pass) -> Result<Self> {
        let (len, points, inverse) =
            (pass.transform.len, pass.transform.complex_len(), pass.transform.is_inverse());
        let fft = transform::<T>(
            tables,
            points,
            if inverse { FftDirection::Inverse } else { FftDirection::Forward },
        )?;
        let (is_halved, mut twiddles) = (points < len, Vec::new());
        if is_halved {
            let roots = Roots::new(len, false);
            let round = |root: Complex<f64>| {
                Complex::new(<T as Real>::from_f64(root.re), <T as Real>::from_f64(root.im))
            };
            twiddles = list(points / 2 + 1, |k| round(roots.get(k)))?;
            tables.bytes += size_of_val(&twiddles[..]);
        }

        let is_packed = pass.is_packed(size_of::<T>());
        let direct =
            is_packed && points > 1 && (pass.transform.is_complex() || is_halved && !inverse);
        let least = if is_packed || len > LONG_LINE { 1 } else { *BLOCK_LINES.start() };
        let fitting = BLOCK_BYTES / (len * size_of::<Complex<T>>());
        let block = fitting.clamp(least, *BLOCK_LINES.end()).min(pass.inner().count);
        let row_len = if direct { 0 } else { points + ROW_SLACK };
        let spare = fft.get_inplace_scratch_len().max(fft.get_immutable_scratch_len());
        Ok(Self { pass, fft, twiddles, direct, block, row_len, spare })
    }

    /// # Safety
    /// `line` is one of the pass's, which is `direct`.
    #[inline(always)]
    unsafe fn where_it_lies(&self, line: LineStart, spare: &mut [Complex<T>]) {
        let (points, extent) =
            (self.pass.transform.len >> usize::from(self.is_halved()), self.pass.to.extent);
        // SAFETY: the line is packed and whole.
        let to = unsafe { slice::from_raw_parts_mut(line.to.re.cast(), extent) };
        if line.from.re == line.to.re {
            self.fft.process_with_scratch(&mut to[..points], spare);
        } else {
            // SAFETY: so is this one, and lines that do not coincide do not overlap.
            let from = unsafe { slice::from_raw_parts(line.from.re.cast(), points) };
            self.fft.process_immutable_with_scratch(from, &mut to[..points], spare);
        }
        if self.is_halved() {
            self.post_process(to);
        }
        if self.pass.transform.scale != 1.0 {
            let scale = <T as Real>::from_f64(self.pass.transform.scale);
            to.iter_mut().for_each(|value| *value = value.scale(scale));
        }
    }

    fn is_halved(&self) -> bool {
        !self.twiddles.is_empty()
    }

    /// How many numbers apart a row keeps the elements of a line in `domain`.
    fn spacing(&self, domain: Domain) -> usize {
        if domain == Domain::Real && self.is_halved() { 1 } else { 2 }
    }

    /// # Safety
    /// From `first` on, the innermost loop has a line for each row.
    unsafe fn gather(&self, first: LineStart, rows: &mut [Complex<T>]) {
        let (layout, across) = (self.pass.from, *self.pass.inner());
        let spacing = self.spacing(layout.domain);
        if !layout.is_whole() || spacing != layout.domain.parts() {
            rows.fill(Complex::default());
        }
        let (lines, numbers) = (rows.len() / self.row_len, rows.as_mut_ptr().cast::<T>());
        let along = lines == 1 || layout.stride.abs() <= across.from.abs();
        visit(lines, layout.extent, along, |row, position| {
            let (line, index) = (first.moved(&across, row), layout.index(position));
            let from = line.from.moved(position as isize * layout.stride);
            // SAFETY: the position is stored, and the index is within the row and the window.
            unsafe {
                let weight = match self.pass.factor {
                    Some(stride) => *line.factor.offset(index as isize * stride).cast::<T>(),
                    None => T::one(),
                };
                let to = numbers.add(2 * row * self.row_len + spacing * index);
                *to = *from.re.cast::<T>() * weight;
                if layout.domain == Domain::Complex {
                    *to.add(1) = *from.im.cast::<T>() * weight;
                }
            }
        });
    }

    /// # Safety
    /// As for [`gather`](Self::gather).
    unsafe fn scatter(&self, first: LineStart, rows: &[Complex<T>]) {
        let (layout, across) = (self.pass.to, *self.pass.inner());
        let (spacing, scale) =
            (self.spacing(layout.domain), <T as Real>::from_f64(self.pass.transform.scale));
        let (lines, numbers) = (rows.len() / self.row_len, rows.as_ptr().cast::<T>());
        let along = lines == 1 || layout.stride.abs() <= across.to.abs();
        visit(lines, layout.extent, along, |row, position| {
            let to = first.moved(&across, row).to.moved(position as isize * layout.stride);
            // SAFETY: the position is stored, and its index is within the row.
            unsafe {
                let from = numbers.add(2 * row * self.row_len + spacing * layout.index(position));
                *to.re.cast::<T>() = *from * scale;
                if layout.domain == Domain::Complex {
                    *to.im.cast::<T>() = *from.add(1) * scale;
                }
            }
        });
    }

    fn transform(&self, row: &mut [Complex<T>], spare: &mut [Complex<T>]) {
        let (len, points) = (self.pass.transform.len, self.fft.len());
        if self.pass.transform.kind == Kind::RealInverse {
            row[0].im = T::zero();
            if self.is_halved() {
                self.pre_process(&mut row[..=points]);
            } else {
                (1..=len / 2).for_each(|k| row[len - k] = row[k].conj());
            }
        }
        // rustfft multiplies even a lone point by a root, which turns an infinity into NaN.
        if points > 1 {
            self.fft.process_with_scratch(&mut row[..points], spare);
        }
        if self.pass.transform.kind == Kind::RealForward {
            if self.is_halved() {
                self.post_process(&mut row[..=points]);
            }
            row[0].im = T::zero();
        }
    }

    /// Turns `Z` into `X`, which has one more bin.
    #[inline(never)]
    fn post_process(&self, bins: &mut [Complex<T>]) {
        let (last, half) = (bins.len() - 1, <T as Real>::from_f64(0.5));
        let ends = bins[0];
        (bins[0], bins[last]) = ((ends.re + ends.im).into(), (ends.re - ends.im).into());
        for (k, twiddle) in self.twiddles.iter().enumerate().skip(1) {
            let (low, high) = (bins[k].scale(half), bins[last - k].conj().scale(half));
            let (even, odd) = (low + high, (low - high) * Complex::new(twiddle.im, -twiddle.re));
            (bins[k], bins[last - k]) = (even + odd, (even - odd).conj());
        }
    }

    /// Turns `X` into twice `Z`.
    fn pre_process(&self, bins: &mut [Complex<T>]) {
        let last = bins.len() - 1;
        bins[0] = Complex::new(bins[0].re + bins[last].re, bins[0].re - bins[last].re);
        for (k, twiddle) in self.twiddles.iter().enumerate().skip(1) {
            let (low, high) = (bins[k], bins[last - k].conj());
            let (even, odd) = (low + high, (low - high) * Complex::new(twiddle.im, twiddle.re));
            (bins[k], bins[last - k]) = (even + odd, (even - odd).conj());
        }
    }
}
