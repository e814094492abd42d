//! The sums that define the transform, for one short line of any length `n`, with neighbouring
//! bins in the lanes. With `s = x[j] + x[n-j]` and `d = x[j] - x[n-j]`, bins `k` and `n - k` are
//! `x[0] + Σ s·cos(2π·jk/n)` minus and plus `i·Σ d·sin(2π·jk/n)`, for `j` from 1 to `n / 2`.

use std::mem::MaybeUninit;

use super::Batch;
use crate::Table;
use crate::vector::scalar::Scalar;
use crate::vector::{Real, Vector, element_at, vector_at};

/// The longest line.
pub const MAX_LEN: usize = 128;

/// The vectors of bins that are accumulated at once.
pub const GROUP: usize = 4;

/// A transform by direct summation.
#[derive(Debug)]
pub struct Direct {
    /// From twice the lanes to [`MAX_LEN`].
    pub len: usize,
    /// The factor of the result.
    pub scale: f64,
    /// `exp(2πi·jk/n)`, conjugated for an inverse and halved where `j = n - j`: by groups of
    /// vectors of `k`, then by `j`, then by `k`. Both run from 1 to `n / 2`.
    pub roots: Table,
}

/// The pairs `(s.re, d.im)` and `(s.im, d.re)` for each `j`. Each multiplies `(cos, sin)` part by part.
struct Terms<T>([[MaybeUninit<[T; 2]>; MAX_LEN / 2]; 2]);

#[inline(always)]
pub(crate) unsafe fn run<V: Vector>(direct: &Direct, from: *mut u8, to: *mut u8, batch: &Batch) {
    let (n, half, table) = (direct.len, direct.len / 2, direct.roots.open());
    let vectors = half.div_ceil(V::LANES);
    let mut terms = Terms([[MaybeUninit::uninit(); MAX_LEN / 2]; 2]);
    batch.each(
        from,
        to,
        // SAFETY: both lines have `n` elements, and the table has `half` rows for each vector. All
        // of the input is read before any bin is stored.
        #[inline(always)]
        |from, to| unsafe {
            let (first, total) = (V::load_complex(from), sum::<V>(from, n));
            terms.fill::<V>(from, n);
            let scale = first.constant(direct.scale, direct.scale);
            let mut bins = Bins { to, n, first, scale, roots: table, next: 0 };
            while bins.next < vectors {
                match vectors - bins.next {
                    1 => bins.accumulate::<1>(&terms),
                    2 => bins.accumulate::<2>(&terms),
                    3 => bins.accumulate::<3>(&terms),
                    _ => bins.accumulate::<GROUP>(&terms),
                }
            }
            total.mul(total.constant(direct.scale, direct.scale)).store(to);
        },
    );
}

/// The sum of a line of at least two elements.
#[inline(always)]
unsafe fn sum<V: Vector>(line: *const u8, n: usize) -> Scalar<V::Real> {
    let whole = n / V::LANES;
    // SAFETY: the whole vectors and the elements after them are the line. `lanes` is a vector.
    unsafe {
        let mut lanes = V::load(line);
        for vector in 1..whole {
            lanes = lanes.add(V::load(vector_at::<V>(line, vector)));
        }
        let mut total = Scalar::splat(V::Real::ZERO);
        for index in whole * V::LANES..n {
            total = total.add(Scalar::load(element_at::<V>(line, index)));
        }
        let lanes = (&raw const lanes).cast::<Scalar<V::Real>>();
        let mut rest = *lanes;
        for lane in 1..V::LANES {
            rest = rest.add(*lanes.add(lane));
        }
        total.add(rest)
    }
}

impl<T: Real> Terms<T> {
    /// # Safety
    /// The line has `n` elements, as [`Direct::len`] allows.
    #[inline(always)]
    unsafe fn fill<V: Vector<Real = T>>(&mut self, line: *const u8, n: usize) {
        for vector in 0..(n / 2).div_ceil(V::LANES) {
            let first = (vector * V::LANES).min(n / 2 - V::LANES);
            // SAFETY: both vectors lie within the line, and the stores within the first `n / 2` terms.
            unsafe {
                let low = V::load(element_at::<V>(line, first + 1));
                let high = V::load(element_at::<V>(line, n - first - V::LANES)).reverse();
                let (sum, difference) = (low.add(high), low.sub(high));
                let [for_re, for_im] = &mut self.0;
                for_re.as_mut_ptr().add(first).cast::<V>().write_unaligned(sum.blend(difference));
                let crossed = difference.blend(sum).swap();
                for_im.as_mut_ptr().add(first).cast::<V>().write_unaligned(crossed);
            }
        }
    }
}

/// The output line, while it is being filled.
struct Bins<V> {
    to: *mut u8,
    n: usize,
    /// `x[0]`.
    first: V,
    scale: V,
    roots: *const u8,
    /// The first vector of bins that is still to do.
    next: usize,
}

impl<V: Vector> Bins<V> {
    /// Stores the next `VECTORS` vectors of bins, and their mirror images.
    ///
    /// # Safety
    /// That many are left, and `terms` is filled.
    #[inline(always)]
    unsafe fn accumulate<const VECTORS: usize>(&mut self, terms: &Terms<V::Real>) {
        let (half, zero) = (self.n / 2, self.first.constant(0.0, 0.0));
        let (mut re, mut im) = ([zero; VECTORS], [zero; VECTORS]);
        for j in 0..half {
            // SAFETY: the first `half` terms are filled, and the table has a row for each.
            unsafe {
                let [a, b] = terms.0[0].get_unchecked(j).assume_init();
                let [c, d] = terms.0[1].get_unchecked(j).assume_init();
                let (for_re, for_im) = (V::splat_complex(a, b), V::splat_complex(c, d));
                for vector in 0..VECTORS {
                    let root = V::load(vector_at::<V>(self.roots, vector));
                    re[vector] = root.mul_add(for_re, re[vector]);
                    im[vector] = root.mul_add(for_im, im[vector]);
                }
            }
            self.roots = vector_at::<V>(self.roots, VECTORS);
        }
        for vector in 0..VECTORS {
            let k = ((self.next + vector) * V::LANES).min(half - V::LANES) + 1;
            let even = self.first.add(re[vector].blend(im[vector].swap()));
            let (odd, signs) = (re[vector].swap().blend(im[vector]), zero.constant(1.0, -1.0));
            let (low, high) = (odd.mul_add(signs, even), odd.mul_sub_from(signs, even));
            // SAFETY: bins `k` onwards lie in the first half of the line, and their images in the second.
            unsafe {
                high.mul(self.scale)
                    .reverse()
                    .store(element_at::<V>(self.to, self.n + 1 - k - V::LANES));
                low.mul(self.scale).store(element_at::<V>(self.to, k));
            }
        }
        self.next += VECTORS;
    }
}
