//! Products, permutations and changes of layout, on a range of the elements of one line.

use std::ops::Range;

use crate::Table;
use crate::across::Place;
use crate::vector::scalar::Scalar;
use crate::vector::{Real, Vector, element_at, prefetch, read, write};

/// Calls `vector` at the start of each whole vector of a range, and `element` on what is left.
#[inline(always)]
fn each<V: Vector>(range: Range<usize>, vector: impl Fn(usize), element: impl Fn(usize)) {
    let mut index = range.start;
    while index + V::LANES <= range.end {
        vector(index);
        index += V::LANES;
    }
    while index < range.end {
        element(index);
        index += 1;
    }
}

#[inline(always)]
pub(crate) unsafe fn multiply<V: Vector>(
    from: *mut u8,
    to: *mut u8,
    by: &Table,
    range: Range<usize>,
) {
    #[inline(always)]
    unsafe fn at<V: Vector>([from, to, by]: [*const u8; 3], index: usize) {
        // SAFETY: the vector ends within the range, which all three arrays cover.
        unsafe {
            let x = V::load(element_at::<V>(from, index));
            x.times(V::load(element_at::<V>(by, index))).store(element_at::<V>(to, index));
        }
    }
    let arrays = [from, to, by.open()];
    // SAFETY: `each` keeps within the range.
    unsafe {
        each::<V>(
            range,
            #[inline(always)]
            |index| at::<V>(arrays, index),
            #[inline(always)]
            |index| at::<Scalar<V::Real>>(arrays, index),
        );
    }
}

#[inline(always)]
pub(crate) unsafe fn gather<V: Vector>(from: *mut u8, to: *mut u8, sources: &[u32]) {
    for (index, &source) in sources.iter().enumerate() {
        // SAFETY: `from` has every source, and `to` an element for each.
        unsafe {
            let x: [V::Real; 2] = read(element_at::<V>(from, source as usize));
            write(element_at::<V>(to, index), x);
        }
    }
}

/// Makes `len` complex numbers of two planes, and asks for the memory `ahead` bytes after each.
#[inline(always)]
pub(crate) unsafe fn interleave<V: Vector>(from: Place, to: *mut u8, len: usize, ahead: isize) {
    #[inline(always)]
    unsafe fn at<V: Vector>(from: Place, to: *mut u8, index: usize, ahead: isize) {
        let Place { re, im } = from.moved((index * V::WIDTH) as isize);
        prefetch(re.wrapping_offset(ahead));
        prefetch(im.wrapping_offset(ahead));
        // SAFETY: the vector ends within the line.
        unsafe { V::load_planes(re, im).store(element_at::<V>(to, index)) };
    }
    // SAFETY: `each` keeps within the line.
    unsafe {
        each::<V>(
            0..len,
            #[inline(always)]
            |index| at::<V>(from, to, index, ahead),
            #[inline(always)]
            |index| at::<Scalar<V::Real>>(from, to, index, ahead),
        );
    }
}

/// The inverse of [`interleave`].
#[inline(always)]
pub(crate) unsafe fn deinterleave<V: Vector>(to: Place, from: *mut u8, len: usize, ahead: isize) {
    #[inline(always)]
    unsafe fn at<V: Vector>(from: *mut u8, to: Place, index: usize, ahead: isize) {
        let Place { re, im } = to.moved((index * V::WIDTH) as isize);
        prefetch(re.wrapping_offset(ahead));
        prefetch(im.wrapping_offset(ahead));
        // SAFETY: the vector ends within the line.
        unsafe { V::load(element_at::<V>(from, index)).store_planes(re, im) };
    }
    // SAFETY: `each` keeps within the line.
    unsafe {
        each::<V>(
            0..len,
            #[inline(always)]
            |index| at::<V>(from, to, index, ahead),
            #[inline(always)]
            |index| at::<Scalar<V::Real>>(from, to, index, ahead),
        );
    }
}

/// Gives real numbers imaginary parts of zero.
#[inline(always)]
pub(crate) unsafe fn to_complex<V: Vector>(from: *mut u8, to: *mut u8, range: Range<usize>) {
    #[inline(always)]
    unsafe fn at<V: Vector>(from: *mut u8, to: *mut u8, index: usize) {
        let re = from.wrapping_add(index * V::WIDTH);
        // SAFETY: the vector ends within the range.
        unsafe {
            V::load_planes(re, re).blend(V::splat(Real::ZERO)).store(element_at::<V>(to, index))
        };
    }
    // SAFETY: `each` keeps within the range.
    unsafe {
        each::<V>(
            range,
            #[inline(always)]
            |index| at::<V>(from, to, index),
            #[inline(always)]
            |index| at::<Scalar<V::Real>>(from, to, index),
        );
    }
}

/// Keeps the real parts of complex numbers.
#[inline(always)]
pub(crate) unsafe fn to_real<V: Vector>(from: *mut u8, to: *mut u8, range: Range<usize>) {
    #[inline(always)]
    unsafe fn at<V: Vector>(from: *mut u8, to: *mut u8, index: usize) {
        let re = to.wrapping_add(index * V::WIDTH);
        // SAFETY: the vector ends within the range. Both planes get the same numbers.
        unsafe { V::load(element_at::<V>(from, index)).real().store_planes(re, re) };
    }
    // SAFETY: `each` keeps within the range.
    unsafe {
        each::<V>(
            range,
            #[inline(always)]
            |index| at::<V>(from, to, index),
            #[inline(always)]
            |index| at::<Scalar<V::Real>>(from, to, index),
        );
    }
}
