//! Both stages of a short line in one kernel, with the tiles of [`super::cooley_tukey`] in registers.

use std::mem::MaybeUninit;

use super::Batch;
use crate::Table;
use crate::butterfly::points::Points;
use crate::butterfly::{Butterfly, Fixed};
use crate::stream::prefetch_vector;
use crate::vector::{Vector, element_at, unrolled, vector_at};

/// The most vectors in a line. Longer ones are no faster than separate stages.
const MAX_VECTORS: usize = 32;

/// The largest first radix.
const MAX_FIRST_RADIX: usize = 16;

/// What is done to each line.
#[derive(Debug)]
pub struct InRegisters {
    /// Whether the transform is an inverse.
    pub inverse: bool,
    /// The lines from the one at hand to the one that is fetched meanwhile.
    pub prefetch_lines: isize,
    /// For each output of the first stage, a vector of its factors' real parts and one of their
    /// imaginary parts. The factor of a butterfly's first output is real.
    pub twiddles: Table,
}

/// Whether a line of `first` times `last` points suits the vectors. `last` is no less than `first`.
pub(crate) const fn suits<V: Vector>(first: usize, last: usize) -> bool {
    V::LANES > 1 && first.is_multiple_of(V::LANES) && first * last <= MAX_VECTORS * V::LANES
}

#[inline(always)]
pub(crate) unsafe fn run<V: Vector, const A: usize, const B: usize>(
    line: &InRegisters,
    from: *mut u8,
    to: *mut u8,
    batch: &Batch,
) where
    Fixed<A>: Butterfly,
    Fixed<B>: Butterfly,
{
    let twiddles = line.twiddles.open();
    let element = V::ELEMENT as isize * if line.inverse { -1 } else { 1 };
    let [input_ahead, output_ahead] = batch.distances.map(|d| d.wrapping_mul(line.prefetch_lines));
    batch.each(from, to, #[inline(always)] |from, to| {
        let mut tiles = [MaybeUninit::<V>::uninit(); MAX_VECTORS];
        unrolled!(vector < B.div_ceil(V::LANES) => {
            let column = (vector * V::LANES).min(B - V::LANES);
            let mut points = [MaybeUninit::<V>::uninit(); MAX_FIRST_RADIX];
            let inputs = Points::wrapping(Fixed::<A>, element_at::<V>(from, column), B as isize * element);
            Fixed::<A>.run(
                // SAFETY: the line has a vector at this column for each point.
                #[inline(always)] |index| unsafe { V::load(inputs.at(index)) },
                #[inline(always)] |index, x| {
                    let output = vector * A + index;
                    prefetch_vector::<V>(from.wrapping_offset(input_ahead), output);
                    let factor = vector_at::<V>(twiddles, 2 * output);
                    // SAFETY: the table has two vectors for each output.
                    let (re, im) = unsafe { (V::load(factor), V::load(vector_at::<V>(factor, 1))) };
                    points[index].write(if index == 0 { x.mul(re) } else { x.times_parts(re, im) });
                },
            );
            unrolled!(tile < A / V::LANES => {
                V::transpose(
                    // SAFETY: the butterfly put every point.
                    #[inline(always)] |lane| unsafe { points[tile * V::LANES + lane].assume_init() },
                    #[inline(always)] |row, x| _ = tiles[tile * B + column + row].write(x),
                );
            });
        });
        unrolled!(tile < A / V::LANES => {
            let outputs = Points::wrapping(Fixed::<B>, vector_at::<V>(to, tile), A as isize * element);
            Fixed::<B>.run(
                // SAFETY: the columns above filled every tile.
                #[inline(always)] |index| unsafe { tiles[tile * B + index].assume_init() },
                #[inline(always)] |index, x| {
                    prefetch_vector::<V>(to.wrapping_offset(output_ahead), tile * B + index);
                    // SAFETY: the line has a vector of this tile for each point.
                    unsafe { x.store(outputs.at(index)) };
                },
            );
        });
    });
}
