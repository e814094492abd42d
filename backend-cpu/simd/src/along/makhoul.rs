//! What turns a real transform of length `n` into a cosine or sine transform of type II or III:
//! a reordering of the samples, and a product that turns bin `k` into coefficients `k` and `n - k`.
//!
//! Both pair element `k` of a complex line with numbers `k` and `-k` of a real one.

use super::Batch;
use crate::Table;
use crate::vector::{Real, Vector, element_at, read, write};

/// The two steps round the real transform.
#[derive(Debug)]
pub struct Makhoul {
    /// `n`, which is at least twice the lanes.
    pub len: usize,
    /// Whether it is a sine transform, whose samples alternate in sign and whose coefficients lie
    /// in reverse.
    pub is_sine: bool,
    /// The factor of bin 0.
    pub first_factor: f64,
    /// Those of bins 1 to `n / 2`.
    pub factors: Table,
}

/// A complex line, and the real one that holds its real parts in order and its imaginary parts in
/// reverse. The two do not overlap.
#[derive(Clone, Copy)]
struct Folding {
    complex: *mut u8,
    len: usize,
    /// Where the two parts of the first element lie in the real line.
    re: *mut u8,
    im: *mut u8,
    /// The sign of the imaginary parts there.
    sign: f64,
}

impl Folding {
    /// Moves the elements to the real line if `TO_REAL`, or else from it, times any factors.
    #[inline(always)]
    unsafe fn run<V: Vector, const TO_REAL: bool>(self, factors: Option<*const u8>) {
        for vector in 0..self.len.div_ceil(V::LANES) {
            let first = (vector * V::LANES).min(self.len - V::LANES);
            let re = self.re.wrapping_add(first * V::WIDTH);
            let im = self.im.wrapping_sub((first + V::LANES - 1) * V::WIDTH);
            let complex = element_at::<V>(self.complex, first);
            // SAFETY: the vector ends within the complex line and the table, and so do its parts
            // within the real line.
            unsafe {
                let x = if TO_REAL { V::load(complex) } else { V::load_planes(re, im) };
                let signs = x.constant(1.0, self.sign);
                let x = if TO_REAL { x } else { x.blend(x.reverse()).mul(signs) };
                let x = match factors {
                    Some(factors) => x.times(V::load(element_at::<V>(factors, first))),
                    None => x,
                };
                match TO_REAL {
                    true => x.blend(x.reverse()).mul(signs).store_planes(re, im),
                    false => x.store(complex),
                }
            }
        }
    }
}

/// Moves samples to the real transform's line, or back if `INVERSE`: the even ones, followed by the
/// odd ones in reverse.
#[inline(always)]
pub(crate) unsafe fn samples<V: Vector, const INVERSE: bool>(
    makhoul: &Makhoul,
    from: *mut u8,
    to: *mut u8,
    batch: &Batch,
) {
    let (n, sign) = (makhoul.len, if makhoul.is_sine { -1.0 } else { 1.0 });
    batch.each(
        from,
        to,
        #[inline(always)]
        |from, to| {
            let (samples, reordered) = if INVERSE { (to, from) } else { (from, to) };
            let im = reordered.wrapping_add((n - 1) * V::WIDTH);
            let folding = Folding { complex: samples, len: n / 2, re: reordered, im, sign };
            if n % 2 == 1 {
                // The last sample is in no pair, and lies where the two halves meet.
                let places = [
                    samples.wrapping_add((n - 1) * V::WIDTH),
                    reordered.wrapping_add(n / 2 * V::WIDTH),
                ];
                let [from, to] = if INVERSE { [places[1], places[0]] } else { places };
                // SAFETY: both lines have `n` real numbers.
                unsafe { write::<V::Real>(to, read(from)) };
            }
            // SAFETY: both lines have `n` real numbers.
            unsafe {
                if INVERSE { folding.run::<V, false>(None) } else { folding.run::<V, true>(None) }
            }
        },
    );
}

/// Turns the real transform's bins into coefficients, or back if `INVERSE`.
#[inline(always)]
pub(crate) unsafe fn coefficients<V: Vector, const INVERSE: bool>(
    makhoul: &Makhoul,
    from: *mut u8,
    to: *mut u8,
    batch: &Batch,
) {
    let (n, factors) = (makhoul.len, Some(makhoul.factors.open()));
    let first_factor = V::Real::from_f64(makhoul.first_factor);
    // Where the coefficients of bin 0 and of the real part of bin 1 lie, and the sign of the others.
    let (lone, paired, sign) = if makhoul.is_sine { (n - 1, 0, 1.0) } else { (0, 1, -1.0) };
    batch.each(
        from,
        to,
        #[inline(always)]
        |from, to| {
            let (bins, line) = if INVERSE { (to, from) } else { (from, to) };
            let number = |index: usize| line.wrapping_add(index * V::WIDTH);
            let (re, im) = (number(paired), number(paired + n - 2));
            let folding = Folding { complex: element_at::<V>(bins, 1), len: n / 2, re, im, sign };
            // SAFETY: there are `n` coefficients, and `n / 2 + 1` bins.
            unsafe {
                if INVERSE {
                    folding.run::<V, false>(factors);
                    write(bins, [read::<V::Real>(number(lone)) * first_factor, Real::ZERO]);
                } else {
                    folding.run::<V, true>(factors);
                    write(number(lone), read::<V::Real>(bins) * first_factor);
                }
            }
        },
    );
}
