//! The post-processing that turns the spectrum `Z` of a real line's `m` pairs of samples into its
//! own spectrum `X`, and the pre-processing that turns `X` back. With `a` and `b` the elements
//! `k` and `m - k`, where `Z[m]` is `Z[0]`, both give `e + o` and `(e - o)*`, for `e = h·(a + b*)` and
//! `o = w·(a - b*)`.

use std::ops::Range;

use super::Batch;
use crate::Table;
use crate::vector::scalar::Scalar;
use crate::vector::{Real, Vector, element_at, read, vector_at, write};

/// The post-processing or pre-processing of a real line of even length.
#[derive(Debug)]
pub struct RealSplit {
    /// The pairs of samples, `m`.
    pub pairs: usize,
    /// Whether it goes from `X`, which has `m + 1` elements, to `Z`, which has `m`.
    pub inverse: bool,
    /// `h`.
    pub weight: f64,
    /// `w`, for `k` from 0 to `m / 2`.
    pub twiddles: Table,
}

/// With `e = h·(low + conj high)` and `o = w·(low - conj high)`, gives `e + o` and `conj(e - o)`.
/// `w` comes as its real and its imaginary parts.
#[inline(always)]
pub(crate) fn split_pair<V: Vector>(low: V, high: V, h: V, [re, im]: [V; 2]) -> [V; 2] {
    let signs = low.constant(1.0, -1.0);
    let (sum, odd) = (high.mul_add(signs, low), high.mul_sub_from(signs, low).times_parts(re, im));
    [sum.mul_add(h, odd), sum.mul_sub_from(h, odd).mul(low.constant(-1.0, 1.0))]
}

/// One line of the input and of the output, which may start together.
#[derive(Clone, Copy)]
struct Line {
    from: *const u8,
    to: *mut u8,
    m: usize,
    weight: f64,
    twiddles: *const u8,
}

impl Line {
    #[inline(always)]
    fn new(split: &RealSplit, from: *const u8, to: *mut u8) -> Self {
        Self { from, to, m: split.pairs, weight: split.weight, twiddles: split.twiddles.open() }
    }

    /// # Safety
    /// A vector from `k` ends at `m / 2` at the latest.
    #[inline(always)]
    unsafe fn split<V: Vector>(self, k: usize, low: V, high: V) -> [V; 2] {
        // SAFETY: the table goes up to `m / 2`.
        let twiddle = unsafe { V::load(element_at::<V>(self.twiddles, k)) };
        let h = low.constant(self.weight, self.weight);
        split_pair(low, high, h, [twiddle.real(), twiddle.imag()])
    }

    /// The results for a vector from `k`, and for its mirror image.
    ///
    /// # Safety
    /// The vector lies within `1..=m / 2`.
    #[inline(always)]
    unsafe fn load_split<V: Vector>(self, k: usize) -> [V; 2] {
        // SAFETY: the vector and its mirror image lie within `1..m`.
        unsafe {
            let high = V::load(element_at::<V>(self.from, self.m + 1 - k - V::LANES));
            self.split(k, V::load(element_at::<V>(self.from, k)), high.reverse())
        }
    }

    /// # Safety
    /// As for [`load_split`](Self::load_split).
    #[inline(always)]
    unsafe fn store<V: Vector>(self, k: usize, [low, high]: [V; 2]) {
        // SAFETY: the vector and its mirror image lie within `1..m`.
        unsafe {
            high.reverse().store(element_at::<V>(self.to, self.m + 1 - k - V::LANES));
            low.store(element_at::<V>(self.to, k));
        }
    }

    /// `Z[0]`, from the real parts of `X[0]` and `X[m]`. Their imaginary parts are ignored.
    ///
    /// # Safety
    /// The input is `X`.
    #[inline(always)]
    unsafe fn first_pair<V: Vector>(self) -> [V::Real; 2] {
        // SAFETY: `X` has both of these bins.
        let (low, high): (V::Real, V::Real) =
            unsafe { (read(self.from), read(element_at::<V>(self.from, self.m))) };
        let h = V::Real::from_f64(self.weight);
        [(low + high) * h, (low - high) * h]
    }

    /// Stores `X[0]` and `X[m]`, which are real.
    ///
    /// # Safety
    /// The output is `X`.
    #[inline(always)]
    unsafe fn store_end_bins<V: Vector>(self, [re, im]: [V::Real; 2]) {
        let weight = V::Real::from_f64(2.0 * self.weight);
        // SAFETY: `X` has both of these bins.
        unsafe {
            write(self.to, [(re + im) * weight, Real::ZERO]);
            write(element_at::<V>(self.to, self.m), [(re - im) * weight, Real::ZERO]);
        }
    }

    /// The `k` of `range`, which lies within `0..=m / 2`.
    #[inline(always)]
    unsafe fn part<V: Vector>(self, inverse: bool, range: Range<usize>) {
        let mut k = range.start.max(1);
        // SAFETY: the loops keep within the range and above 0, and `inverse` says which side is `X`.
        unsafe {
            while k + V::LANES <= range.end {
                self.store::<V>(k, self.load_split(k));
                k += V::LANES;
            }
            while k < range.end {
                self.store::<Scalar<V::Real>>(k, self.load_split(k));
                k += 1;
            }
            match (range.start, inverse) {
                (0, true) => write(self.to, self.first_pair::<V>()),
                (0, false) => self.store_end_bins::<V>(read(self.from)),
                _ => {}
            }
        }
    }

    /// All of a line of at least two vectors. It is moved in the vectors that the transform before or
    /// after it uses, counted from both ends, as a load that straddles two recent stores has to wait.
    #[inline(always)]
    unsafe fn whole<V: Vector>(self, inverse: bool) {
        let (m, vectors) = (self.m, self.m / 2 / V::LANES);
        let (middle, end) = (m / 2 + 1 - V::LANES, element_at::<V>(self.from, m));
        let below =
            |end: *const u8, vectors: usize| end.wrapping_sub(vectors * V::BYTES).cast_mut();
        // SAFETY: `vectors` from each end do not cross, and the vector at `middle` covers what they
        // leave between them. Each element is loaded before it is overwritten.
        unsafe {
            let meets_evenly = m == 2 * vectors * V::LANES;
            let between: [V; 2] = if meets_evenly {
                // There `w = -h`, so the one element is conjugated.
                let x = V::load_complex(element_at::<V>(self.from, m / 2));
                [x.mul(x.constant(2.0 * self.weight, -2.0 * self.weight)); 2]
            } else {
                self.load_split(middle)
            };
            let first_pair = inverse.then(
                #[inline(always)]
                || self.first_pair::<V>(),
            );
            let mut above = V::load_complex(if inverse { end } else { self.from });
            let (output_end, mut pending) = (element_at::<V>(self.to, m), above);
            for vector in 0..vectors {
                let (low, high) =
                    (V::load(vector_at::<V>(self.from, vector)), V::load(below(end, vector + 1)));
                let [low, mirrored] = self.split(vector * V::LANES, low, high.reverse_from(above));
                low.store(vector_at::<V>(self.to, vector));
                if vector > 0 {
                    pending.reverse_from(mirrored).store(below(output_end, vector));
                } else if !inverse {
                    write(output_end, mirrored.first());
                }
                (above, pending) = (high, mirrored);
            }
            pending.reverse_from(between[0]).store(below(output_end, vectors));
            if !meets_evenly {
                self.store(middle, between);
            }
            if let Some(pair) = first_pair {
                write(self.to, pair);
            }
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn whole<V: Vector>(
    split: &RealSplit,
    from: *mut u8,
    to: *mut u8,
    batch: &Batch,
) {
    let (first, inverse) = (Line::new(split, from, to), split.inverse);
    batch.each(
        from,
        to,
        #[inline(always)]
        |from, to| {
            let line = Line { from, to, ..first };
            // SAFETY: these are the lines `X` and `Z`, and only long ones go whole.
            unsafe {
                match line.m >= 2 * V::LANES {
                    true => line.whole::<V>(inverse),
                    false => line.part::<V>(inverse, 0..line.m / 2 + 1),
                }
            }
        },
    );
}

#[inline(always)]
pub(crate) unsafe fn part<V: Vector>(
    split: &RealSplit,
    from: *mut u8,
    to: *mut u8,
    range: Range<usize>,
) {
    // SAFETY: these are the lines `X` and `Z`, and the range is within `0..=m / 2`.
    unsafe { Line::new(split, from, to).part::<V>(split.inverse, range) }
}
