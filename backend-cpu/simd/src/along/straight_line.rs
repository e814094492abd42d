//! One line of one butterfly or matrix, with a number to a register and no loop: for a call that is
//! over in nanoseconds. Every kernel reads all of its line before it writes any, and `V` has one lane.

// Only x86 has such a vector beside its wider ones.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

use std::mem::MaybeUninit;

use super::real::split_pair;
use crate::Table;
use crate::butterfly::points::Points;
use crate::butterfly::{Butterfly, Fixed};
use crate::vector::{Real, Vector, element_at, write};

/// Where the constants lie in the table.
const SCALE: usize = 0;
const WEIGHT: usize = 1;
const TWIDDLES: usize = 2;

/// What is done to the line.
#[derive(Debug)]
pub struct StraightLine {
    /// Whether the transform is an inverse.
    pub inverse: bool,
    /// The scale, in both parts. For [pairs](Form::Pairs) then the `h` of [`super::real`], in both
    /// parts, and each `w`. For a [matrix](Form::Matrix), only its rows, each in whole pairs.
    pub constants: Table,
}

/// What the points of the butterfly are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The elements of a complex line.
    Complex,
    /// The pairs of samples of a real line.
    Pairs,
    /// The samples of a real line, in a forward transform.
    Samples,
    /// The samples of a cosine or sine transform, which has a square matrix for a butterfly.
    Matrix,
}

/// The kernel of one form and radix.
#[derive(Clone, Copy, Debug)]
pub struct StraightLineKernel {
    /// What its points are.
    pub form: Form,
    /// How many there are.
    pub radix: usize,
    /// The vector operations in its butterfly.
    pub operations: usize,
    /// Takes a line from the first address to the second, which may be the same.
    pub run: unsafe fn(&StraightLine, *mut u8, *mut u8),
}

#[inline(always)]
pub(crate) unsafe fn complex<V: Vector, const R: usize>(
    line: &StraightLine,
    from: *mut u8,
    to: *mut u8,
) where
    Fixed<R>: Butterfly,
{
    let (scale, outputs) =
        (element_at::<V>(line.constants.open(), SCALE), bins::<V, R>(to, line.inverse));
    // SAFETY: both lines have `R` elements, and the table has the scale.
    unsafe {
        let scale = V::load(scale);
        Fixed::<R>.run(
            #[inline(always)]
            |index| V::load(element_at::<V>(from, index)),
            #[inline(always)]
            |index, x| x.mul(scale).store(outputs.at(index)),
        );
    }
}

/// The places of a forward butterfly's outputs in a line.
#[inline(always)]
fn bins<V: Vector, const R: usize>(line: *mut u8, inverse: bool) -> Points
where
    Fixed<R>: Butterfly,
{
    Points::wrapping(Fixed::<R>, line, V::ELEMENT as isize * if inverse { -1 } else { 1 })
}

/// The optimiser drops the work for the bins that are not stored.
#[inline(always)]
pub(crate) unsafe fn samples<V: Vector, const R: usize>(
    line: &StraightLine,
    from: *mut u8,
    to: *mut u8,
) where
    Fixed<R>: Butterfly,
{
    // SAFETY: the lines have `R` samples and `R / 2 + 1` bins, and the table has the scale.
    unsafe {
        let scale = V::load(element_at::<V>(line.constants.open(), SCALE));
        Fixed::<R>.run(
            #[inline(always)]
            |index| V::load_first(from.wrapping_add(index * V::WIDTH), 1),
            #[inline(always)]
            |index, x| {
                if index <= R / 2 {
                    x.mul(scale).store(element_at::<V>(to, index));
                }
            },
        );
    }
}

/// Each sample adds its multiple of a row of the matrix, two outputs to a register.
#[inline(always)]
pub(crate) unsafe fn matrix<V: Vector, const R: usize>(
    line: &StraightLine,
    from: *mut u8,
    to: *mut u8,
) {
    let (entries, pairs) = (line.constants.open(), R.div_ceil(2));
    // SAFETY: both lines have `R` numbers, and the table has `R` rows.
    unsafe {
        let entry = |row, pair| V::load(element_at::<V>(entries, row * pairs + pair));
        let mut samples = [V::load_real(from); R];
        for index in 1..R {
            samples[index] = V::load_real(from.wrapping_add(index * V::WIDTH));
        }
        for pair in 0..pairs {
            let mut sum = samples[0].mul(entry(0, pair));
            for row in 1..R {
                sum = samples[row].mul_add(entry(row, pair), sum);
            }
            let to = element_at::<V>(to, pair);
            if 2 * pair + 1 < R { sum.store(to) } else { sum.store_first(to, 1) }
        }
    }
}

/// The steps of [`super::real`] happen in registers, before or after the one butterfly.
#[inline(always)]
pub(crate) unsafe fn pairs<V: Vector, const R: usize>(
    line: &StraightLine,
    from: *mut u8,
    to: *mut u8,
) where
    Fixed<R>: Butterfly,
{
    let constants = line.constants.open();
    let (mut points, mut outputs) =
        ([MaybeUninit::<V>::uninit(); R], [MaybeUninit::<V>::uninit(); R]);
    // SAFETY: the direction says which line has `R` pairs and which `R + 1` bins. Every point is
    // written before the butterfly, which puts every output.
    unsafe {
        if line.inverse {
            load_half_spectrum(&mut points, from, constants);
        } else {
            for index in 0..R {
                points[index].write(V::load(element_at::<V>(from, index)));
            }
        }
        Fixed::<R>.run(
            #[inline(always)]
            |index| points[index].assume_init(),
            #[inline(always)]
            |index, x| _ = outputs[index].write(x),
        );
        if line.inverse {
            let scale = V::load(element_at::<V>(constants, SCALE));
            for index in 0..R {
                outputs[(R - index) % R].assume_init().mul(scale).store(element_at::<V>(to, index));
            }
        } else {
            store_half_spectrum(&outputs, to, constants);
        }
    }
}

/// Makes the spectrum of the pairs from the bins of a real line.
///
/// # Safety
/// The line has `R + 1` bins, and the table its constants.
#[inline(always)]
unsafe fn load_half_spectrum<V: Vector, const R: usize>(
    points: &mut [MaybeUninit<V>; R],
    from: *const u8,
    constants: *const u8,
) {
    // SAFETY: no bin is past `R`, and no twiddle past the middle.
    unsafe {
        let (first, last) = (V::load_real(from), V::load_real(element_at::<V>(from, R)));
        points[0].write(last.mul_add(first.constant(1.0, -1.0), first));
        for k in 1..R.div_ceil(2) {
            let (low, high) = (element_at::<V>(from, k), element_at::<V>(from, R - k));
            let [low, high] = split(V::load(low), V::load(high), constants, k);
            (points[k], points[R - k]) = (MaybeUninit::new(low), MaybeUninit::new(high));
        }
        if R.is_multiple_of(2) {
            let middle = V::load(element_at::<V>(from, R / 2));
            points[R / 2].write(middle.mul(middle.constant(2.0, -2.0)));
        }
    }
}

/// Stores the bins of a real line, given the spectrum of its pairs.
///
/// # Safety
/// All of that has been written, the line has `R + 1` bins, and the table its constants.
#[inline(always)]
unsafe fn store_half_spectrum<V: Vector, const R: usize>(
    spectrum: &[MaybeUninit<V>; R],
    to: *mut u8,
    constants: *const u8,
) {
    // SAFETY: no bin is past `R`, and no twiddle past the middle.
    unsafe {
        let (first, scale) =
            (spectrum[0].assume_init(), V::load(element_at::<V>(constants, SCALE)));
        let signs = first.constant(1.0, -1.0);
        let [low, high] = first.imag().mul_add(signs, first.real()).mul(scale).first();
        write(to, [low, Real::ZERO]);
        write(element_at::<V>(to, R), [high, Real::ZERO]);
        for k in 1..R.div_ceil(2) {
            let [low, high] =
                split(spectrum[k].assume_init(), spectrum[R - k].assume_init(), constants, k);
            low.store(element_at::<V>(to, k));
            high.store(element_at::<V>(to, R - k));
        }
        if R.is_multiple_of(2) {
            spectrum[R / 2].assume_init().mul(scale.mul(signs)).store(element_at::<V>(to, R / 2));
        }
    }
}

/// # Safety
/// The table has twiddle `k`.
#[inline(always)]
unsafe fn split<V: Vector>(low: V, high: V, constants: *const u8, k: usize) -> [V; 2] {
    let twiddle = element_at::<V>(constants, TWIDDLES + k);
    // SAFETY: these are the weight, and the two parts of the twiddle.
    unsafe {
        let parts = [V::load_real(twiddle), V::load_real(twiddle.wrapping_add(V::WIDTH))];
        split_pair(low, high, V::load(element_at::<V>(constants, WEIGHT)), parts)
    }
}
