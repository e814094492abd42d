//! `X[k] = Σ x[n]·a^-n·w^nk` along one axis, as convolutions.
//!
//! Since `2ij = i² + j² - (j - i)²`, with `h² = w` the sum is a product with `h^i²`, a convolution with
//! `h^-d²`, and a product with `h^j²`. It is cut into blocks, with `n = n₀ + i` and `k = k₀ + j`:
//!
//! `X[k] = Σ_n₀ (w^k/a)^n₀·h^j² · Σ_i x[n]·(w^k₀/a)^i·h^i² · h^-(j-i)²`
//!
//! Off the unit circle that keeps the chirps from growing so much that the rounding of their large end
//! drowns the small one. On it, one block is enough, unless one side is far longer than the other and
//! short transforms are quicker.

use super::logarithm::Logarithm;
use crate::compose::{Composition, Location, SumOfProducts};
use crate::convolution::padded_len;
use crate::problem::{Dim, Domain, Kind, Op, Pointwise, Problem, Scaling};
use crate::shape::element_count;
use crate::{Complex64, Result};

/// The most that a chirp's magnitude changes within a block, in octaves.
const MOST_CHIRP_OCTAVES: f64 = 0.5;
/// For speed, the longer side is cut for transforms of at least this length, and at least
/// `SHORT_SIDES_PER_BLOCK` times the shorter side, if that makes `LEAST_BLOCKS` or more.
const LEAST_BLOCK: usize = 4096;
const SHORT_SIDES_PER_BLOCK: usize = 4;
const LEAST_BLOCKS: usize = 4;

/// A length cut into blocks, of which the last may be short.
#[derive(Clone, Copy, Debug)]
struct Blocks {
    whole: usize,
    len: usize,
}

impl Blocks {
    fn count(self) -> usize {
        self.whole.div_ceil(self.len)
    }

    /// The whole blocks, and then a short one: each as its first block, their count and their length.
    fn parts(self) -> impl Iterator<Item = (usize, usize, usize)> {
        let (count, rest) = (self.whole / self.len, self.whole % self.len);
        [(0, count, self.len), (count, 1, rest)].into_iter().filter(|part| part.1 * part.2 > 0)
    }
}

/// The transform along the middle axis of a packed array `[outer, samples, inner]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    outer: usize,
    inner: usize,
    samples: Blocks,
    bins: Blocks,
    w: Logarithm,
    a: Logarithm,
    /// The length of the convolutions.
    pub(super) len: usize,
}

/// Where a pass finds its arrays.
pub(super) struct Places {
    pub(super) input: (Location, Domain),
    /// Scratch memory for the convolutions' input and output.
    pub(super) blocks: [Location; 2],
    /// The spectrum of the [`filter`](Pass::filter).
    pub(super) spectrum: Location,
    pub(super) output: Location,
}

impl Pass {
    pub(super) fn new(shape: &[usize], axis: usize, bins: usize, [w, a]: [Logarithm; 2]) -> Self {
        let steady =
            ((2.0 * MOST_CHIRP_OCTAVES / w.octaves().abs()).sqrt() as usize).saturating_add(1);
        let sides = [shape[axis], bins].map(|whole| Blocks { whole, len: whole.min(steady) });
        let shorter = sides[0].len.min(sides[1].len);
        let quick = (SHORT_SIDES_PER_BLOCK * shorter).max(LEAST_BLOCK).next_power_of_two();
        let [samples, bins] = sides.map(|side| match side.len / quick >= LEAST_BLOCKS {
            true => Blocks { len: quick + 1 - shorter, ..side },
            false => side,
        });
        let (outer, inner) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
        Self {
            outer,
            inner,
            samples,
            bins,
            w,
            a,
            len: padded_len(samples.len + bins.len - 1, false),
        }
    }

    /// The logarithm of the largest `|a^-n·w^nk|`, to base 2.
    pub(super) fn peak_octaves(&self) -> f64 {
        let last = |k| self.ratio(k).pow(self.samples.whole as i128 - 1).octaves();
        last(0).max(last(self.bins.whole - 1))
    }

    pub(super) fn output_len(&self) -> usize {
        self.outer * self.bins.whole * self.inner
    }

    /// The elements in each of the two arrays of blocks.
    pub(super) fn blocks_lens(&self) -> Result<[usize; 2]> {
        let Self { outer, inner, samples, bins, .. } = *self;
        let len = |row| element_count(&[outer, bins.count(), samples.count(), row, inner]);
        Ok([len(samples.len)?, len(bins.len)?])
    }

    /// The weight of the convolutions' filter at a place, round which negative lags wrap.
    pub(super) fn filter(&self, place: usize) -> Complex64 {
        match place < self.bins.len {
            true => self.chirp(place).pow(-1).value(),
            false if self.len - place < self.samples.len => {
                self.chirp(self.len - place).pow(-1).value()
            }
            false => Complex64::ZERO,
        }
    }

    /// `h^d²`.
    fn chirp(&self, d: usize) -> Logarithm {
        self.w.sqrt().pow(d as i128 * d as i128)
    }

    /// `w^k/a`: bin `k`'s weight of a sample over that of the one before.
    fn ratio(&self, k: usize) -> Logarithm {
        self.w.pow(k as i128) * self.a.pow(-1)
    }

    /// The strides of `[outer, blocks of bins, blocks of samples, row]` in an array of blocks.
    fn strides(&self, row: usize) -> [isize; 4] {
        let block = row * self.inner;
        let blocks = block * self.samples.count();
        [blocks * self.bins.count(), blocks, block, self.inner].map(|stride| stride as isize)
    }

    pub(super) fn write(&self, steps: &mut Composition, places: &Places) -> Result<()> {
        self.weigh_samples(steps, places)?;
        self.convolve(steps, places)?;
        self.weigh_bins(steps, places)
    }

    fn weigh_samples(&self, steps: &mut Composition, places: &Places) -> Result<()> {
        let (Self { outer, inner, samples, bins, .. }, (input, domain)) = (*self, places.input);
        let weights = steps.complex_table(bins.count() * samples.len, |index| {
            let (first_bin, i) = (index / samples.len * bins.len, index % samples.len);
            (self.ratio(first_bin).pow(i as i128) * self.chirp(i)).value()
        })?;
        let (to, block) = (self.strides(samples.len), (samples.len * inner) as isize);
        let multiply = Pointwise::new(Op::Multiply, domain, Domain::Complex);
        let multiply = Kind::Pointwise(multiply.with_factor(Domain::Complex));
        for (first, count, len) in samples.parts() {
            let product = Problem::builder(multiply, steps.precision).batch([
                Dim::new(outer, (samples.whole * inner) as isize, to[0]),
                Dim::new(bins.count(), 0, to[1]).with_factor_stride(samples.len as isize),
                Dim::new(count, block, to[2]),
                Dim::new(samples.len, to[3], to[3]).with_input_range(0, len).with_factor_stride(1),
                Dim::new(inner, 1, 1),
            ]);
            let offset = first as isize * block;
            let blocks = places.blocks[0].moved(offset, Domain::Complex);
            steps.push(product.build()?, input.moved(offset, domain), blocks).factor(weights);
        }
        Ok(())
    }

    fn convolve(&self, steps: &mut Composition, places: &Places) -> Result<()> {
        let Self { outer, inner, samples, bins, len, .. } = *self;
        let (from, to) = (self.strides(samples.len), self.strides(bins.len));
        let line = Dim::new(len, from[3], to[3]).with_factor_stride(1);
        let convolution = Problem::builder(Kind::Convolve, steps.precision)
            .batch([
                Dim::new(outer * bins.count() * samples.count(), from[2], to[2]),
                Dim::new(inner, 1, 1),
            ])
            .axes([line.with_input_range(0, samples.len).with_output_range(0, bins.len)])
            .scaling(Scaling::Full);
        let [input, output] = places.blocks;
        steps.push(convolution.build()?, input, output).factor(places.spectrum);
        Ok(())
    }

    fn weigh_bins(&self, steps: &mut Composition, places: &Places) -> Result<()> {
        let Self { outer, inner, samples, bins, .. } = *self;
        let weights = steps.complex_table(samples.count() * bins.whole, |index| {
            let (first_sample, k) = (index / bins.whole * samples.len, index % bins.whole);
            (self.ratio(k).pow(first_sample as i128) * self.chirp(k % bins.len)).value()
        })?;
        let (from, block) = (self.strides(bins.len), (bins.len * inner) as isize);
        for (first, count, len) in bins.parts() {
            let moved =
                |at: Location, step: isize| at.moved(first as isize * step, Domain::Complex);
            let sum = SumOfProducts {
                domain: Domain::Complex,
                factor_domain: Domain::Complex,
                batch: vec![
                    Dim::new(outer, from[0], (bins.whole * inner) as isize),
                    Dim::new(count, from[1], block).with_factor_stride(bins.len as isize),
                    Dim::new(len, from[3], from[3]).with_factor_stride(1),
                    Dim::new(inner, 1, 1),
                ],
                terms: Dim::new(samples.count(), from[2], 0)
                    .with_factor_stride(bins.whole as isize),
                input: moved(places.blocks[1], from[1]),
                factor: moved(weights, bins.len as isize),
            };
            sum.write(steps, moved(places.output, block))?;
        }
        Ok(())
    }
}
