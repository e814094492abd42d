//! Kernels whose lanes run along one packed complex line. Each may work in place.

use crossfft_core::Real;

use super::cells::untangled;
use crate::simd::{Scalar, Vector};

/// Elements `start..end` of two lines and of a table.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub from: *const u8,
    pub to: *mut u8,
    pub table: *const u8,
    pub start: usize,
    pub end: usize,
}

impl Row {
    #[inline(always)]
    unsafe fn multiply<V: Vector>(&mut self) {
        while self.start + V::LANES <= self.end {
            let at = self.start * size_of::<[V::Real; 2]>();
            // SAFETY: the caller's, as the vector ends within the range.
            unsafe {
                let product = V::load(self.from.add(at)).times(V::load(self.table.add(at)));
                product.store(self.to.add(at));
            }
            self.start += V::LANES;
        }
    }

    #[inline(always)]
    unsafe fn untangle<V: Vector>(&mut self, len: usize, h: f64) {
        while self.start + V::LANES <= self.end {
            let low = self.start * size_of::<[V::Real; 2]>();
            let high = (len + 1 - self.start - V::LANES) * size_of::<[V::Real; 2]>();
            // SAFETY: the caller's, as both vectors lie within the range or its mirror image.
            unsafe {
                let (w, h) = (V::load(self.table.add(low)), V::splat(Real::from_f64(h)));
                let (a, b) = (V::load(self.from.add(low)), V::load(self.from.add(high)).reverse());
                let [a, b] = untangled(a, b, h, [w.real(), w.imag()]);
                b.reverse().store(self.to.add(high));
                a.store(self.to.add(low));
            }
            self.start += V::LANES;
        }
    }
}

/// `to[k] = from[k] * table[k]`.
pub(super) unsafe fn multiply<V: Vector>(row: &Row) {
    kernel! {
        let mut row = *row;
        row.multiply::<V>();
        row.multiply::<Scalar<V::Real>>();
    }
}

/// Applies [`untangled`] to elements `k` and `len - k`, for `k` in a range within `1..=len / 2`.
pub(super) unsafe fn untangle<V: Vector>(row: &Row, len: usize, h: f64) {
    kernel! {
        let mut row = *row;
        row.untangle::<V>(len, h);
        row.untangle::<Scalar<V::Real>>(len, h);
    }
}
