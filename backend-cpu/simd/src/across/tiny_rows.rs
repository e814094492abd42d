//! Packed lines of one butterfly each. A vector's worth of lines is transposed into registers,
//! transformed, and transposed out again, so the data never rests in scratch memory.

use std::mem::MaybeUninit;

use crate::butterfly::{Butterfly, Fixed};
use crate::vector::{Vector, element_at, entry};

/// The longest line.
pub(crate) const MAX_POINTS: usize = 16;

/// What is done to each line.
#[derive(Clone, Copy, Debug)]
pub struct TinyRows {
    /// Whether the transform is an inverse.
    pub inverse: bool,
    /// The factor of the result.
    pub scale: f64,
}

/// The line is at least as long as a strip is wide.
#[inline(always)]
pub(crate) unsafe fn run<V: Vector, const R: usize>(
    rows: &TinyRows,
    mut from: *mut u8,
    mut to: *mut u8,
    mut lines: usize,
    distances: [isize; 2],
) where
    Fixed<R>: Butterfly,
{
    let is_plain = !rows.inverse && rows.scale == 1.0;
    let can_step_back = lines >= V::LANES && from != to;
    while lines > 0 {
        if lines < V::LANES && can_step_back {
            let back = (V::LANES - lines).wrapping_neg();
            (from, to, lines) =
                (entry(from, back, distances[0]), entry(to, back, distances[1]), V::LANES);
        }
        // Otherwise each line that is left over takes all the lanes, which then move the same data.
        let (count, lanes_apart) =
            if lines >= V::LANES { (V::LANES, distances) } else { (1, [0; 2]) };
        let mut points = [MaybeUninit::<V>::uninit(); MAX_POINTS];
        each_strip::<V, R>(
            #[inline(always)]
            |first| {
                let start = element_at::<V>(from, first);
                // SAFETY: the strip lies within `count` of the lines.
                unsafe {
                    V::load_strip(
                        #[inline(always)]
                        |lane| entry(start, lane, lanes_apart[0]),
                        #[inline(always)]
                        |column, x| _ = points[first + column].write(x),
                    );
                }
            },
        );
        if !is_plain {
            // SAFETY: the strips covered every point.
            unsafe { multiply(&mut points, R, rows.inverse, 1.0) };
        }
        let mut bins = [MaybeUninit::<V>::uninit(); MAX_POINTS];
        Fixed::<R>.run(
            // SAFETY: the strips covered every point.
            #[inline(always)]
            |index| unsafe { points[index].assume_init() },
            #[inline(always)]
            |index, x| _ = bins[index].write(x),
        );
        if !is_plain {
            // SAFETY: the butterfly put every bin.
            unsafe { multiply(&mut bins, R, rows.inverse, rows.scale) };
        }
        each_strip::<V, R>(
            #[inline(always)]
            |first| {
                let start = element_at::<V>(to, first);
                // SAFETY: the butterfly put every bin, and the strip lies within `count` lines.
                unsafe {
                    V::store_strip(
                        #[inline(always)]
                        |column| bins[first + column].assume_init(),
                        #[inline(always)]
                        |lane| entry(start, lane, lanes_apart[1]),
                    );
                }
            },
        );
        (from, to) = (entry(from, count, distances[0]), entry(to, count, distances[1]));
        lines -= count;
    }
}

/// Calls `strip` with the first column of each strip of a line. The last steps back.
#[inline(always)]
fn each_strip<V: Vector, const R: usize>(mut strip: impl FnMut(usize)) {
    for index in 0..R.div_ceil(V::STRIP) {
        strip((index * V::STRIP).min(R - V::STRIP));
    }
}

/// Scales points, and conjugates them for an inverse: that is the conjugate of the forward transform
/// of the conjugate.
///
/// # Safety
/// The first `count` points have been written.
#[inline(always)]
unsafe fn multiply<V: Vector>(
    points: &mut [MaybeUninit<V>; MAX_POINTS],
    count: usize,
    inverse: bool,
    scale: f64,
) {
    for point in &mut points[..count] {
        // SAFETY: it is one of the first `count`.
        let x = unsafe { point.assume_init() };
        point.write(x.mul(x.constant(scale, if inverse { -scale } else { scale })));
    }
}
