//! The whole first pass of a four-step transform whose columns are one butterfly long: it is
//! twiddled and transposed in registers.

use std::mem::MaybeUninit;

use super::butterfly::Butterfly;
use super::scaled::Scaled;
use crate::memory::LINE;
use crate::simd::{Vector, prefetch};

/// A packed matrix with a row for each point of the butterfly, and where its columns go as rows.
#[derive(Clone, Copy)]
pub(crate) struct Turning {
    pub from: *const u8,
    /// At least a vector's lanes.
    pub columns: usize,
    pub inverse: bool,
    pub to: *mut u8,
    /// From one row of the result to the next, in bytes.
    pub pitch: usize,
    /// A factor for each element of the result, packed.
    pub twiddles: *const u8,
    /// As much memory as the matrix, to fetch meanwhile.
    pub stream: *const u8,
}

/// The radix is a multiple of the lanes.
pub(super) unsafe fn turning<V: Vector, B: Butterfly>(turning: &Turning) {
    kernel! {
        let Turning { from, columns, inverse, to, pitch, twiddles, stream } = *turning;
        let element = size_of::<[V::Real; 2]>();
        // An inverse butterfly is a forward one with its inputs, but the first, in reverse.
        let leg = (columns * element) as isize;
        let (skip, leg) = if inverse { (B::RADIX as isize * leg, -leg) } else { (0, leg) };
        for next in 0..columns.div_ceil(V::LANES) {
            let column = (next * V::LANES).min(columns - V::LANES);
            let (first, to) = (from.wrapping_add(column * element), to.wrapping_add(column * pitch));
            let (rest, packed) = (first.wrapping_offset(skip), column * B::RADIX * element);
            let (twiddles, stream) = (twiddles.wrapping_add(packed), stream.wrapping_add(packed));
            let mut points = [MaybeUninit::<V>::uninit(); 32];
            B::run(
                #[inline(always)] |index| {
                    let later = rest.wrapping_offset(leg.wrapping_mul(index as isize));
                    Scaled::new(V::load(if index == 0 { first } else { later }))
                },
                #[inline(always)] |index, x| {
                    if index.wrapping_mul(size_of::<V>()) & (LINE - 1) == 0 {
                        prefetch(stream.wrapping_add(index.wrapping_mul(size_of::<V>())));
                    }
                    points[index].write(x.settled());
                },
            );
            for tile in 0..B::RADIX / V::LANES {
                let offset = tile * size_of::<V>();
                V::transpose(
                    #[inline(always)] |index| points.as_ptr().wrapping_add(tile * V::LANES + index).cast(),
                    #[inline(always)] |row, x| {
                        let twiddle = twiddles.wrapping_add(row * B::RADIX * element + offset);
                        x.times_at(twiddle).store(to.wrapping_add(row * pitch + offset));
                    },
                );
            }
        }
    }
}
