//! What happens to a block between its stages. Each kernel follows a list of cells, so that any
//! permutation comes with it for free, and takes its constants from a table in the same order.

use super::{Block, Cell};
use crate::simd::{MAX_LANES, Vector, read};

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub from: Cell,
    pub to: Cell,
}

/// Two sources and a destination.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub from: [u32; 2],
    pub to: Cell,
}

/// A window or a filter's spectrum, in the caller's memory. Distances are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Factor {
    pub start: *const u8,
    /// From the weight of a cell's real part to that of its imaginary part; or `None` if the two
    /// numbers at `start` are one complex factor.
    pub second: Option<isize>,
    /// From one cell's factor to the next.
    pub stride: isize,
    /// From one line's factor to the next.
    pub across: isize,
}

#[inline(always)]
fn entry<V: Vector>(table: *const u8, index: usize) -> *const u8 {
    table.wrapping_add(index * size_of::<[V::Real; 2]>())
}

pub(super) unsafe fn zero<V: Vector>(block: Block, cells: &[Cell]) {
    kernel! {
        for vector in 0..block.vectors {
            for &cell in cells {
                V::splat(V::Real::default()).store(block.cell::<V>(cell, vector));
            }
        }
    }
}

/// `to = from * factor`.
pub(super) unsafe fn multiply<V: Vector>(block: Block, links: &[Link], factors: *const u8) {
    kernel! {
        for vector in 0..block.vectors {
            for (index, &Link { from, to }) in links.iter().enumerate() {
                let x = V::load(block.cell::<V>(from, vector));
                x.times_one(entry::<V>(factors, index)).store(block.cell::<V>(to, vector));
            }
        }
    }
}

/// `to = from[0] + from[1]`.
pub(super) unsafe fn add<V: Vector>(block: Block, pairs: &[Pair]) {
    kernel! {
        for vector in 0..block.vectors {
            for &Pair { from: [a, b], to } in pairs {
                let sum = V::load(block.cell::<V>(a, vector)).add(V::load(block.cell::<V>(b, vector)));
                sum.store(block.cell::<V>(to, vector));
            }
        }
    }
}

/// Makes each `to` of two weighted numbers. Number `2c` is the real part of cell `c`, and `2c + 1`
/// its imaginary part.
pub(super) unsafe fn repack<V: Vector>(block: Block, pairs: &[Pair], weights: *const u8) {
    kernel! {
        for vector in 0..block.vectors {
            for (index, &Pair { from: [a, b], to }) in pairs.iter().enumerate() {
                let re = V::load(block.cell::<V>(a / 2, vector));
                let im = V::load(block.cell::<V>(b / 2, vector));
                let re = if a % 2 == 0 { re } else { re.swap() };
                let im = if b % 2 == 1 { im } else { im.swap() };
                let [first, second] = read(entry::<V>(weights, index));
                re.blend(im).mul(V::splat(first).blend(V::splat(second))).store(block.cell::<V>(to, vector));
            }
        }
    }
}

/// With `e = h·(low + conj high)` and `o = w·(low - conj high)`, gives `e + o` and `conj(e - o)`.
#[inline(always)]
pub(super) fn untangled<V: Vector>(low: V, high: V, h: V, w: [V; 2]) -> [V; 2] {
    let signs = low.constant(1.0, -1.0);
    let (sum, odd) = (high.mul_add(signs, low), high.mul_sub_from(signs, low).rotate(w[0], w[1]));
    [sum.mul_add(h, odd), sum.mul_sub_from(h, odd).mul(low.constant(-1.0, 1.0))]
}

/// Applies [`untangled`] to pairs of cells. The table has `h`, and then each `w`.
pub(super) unsafe fn untangle<V: Vector>(block: Block, pairs: &[[Link; 2]], table: *const u8) {
    kernel! {
        let h = V::splat(read(table));
        for vector in 0..block.vectors {
            for (index, &[low, high]) in pairs.iter().enumerate() {
                let [re, im] = read(entry::<V>(table, index + 1));
                let [a, b] = untangled(
                    V::load(block.cell::<V>(low.from, vector)),
                    V::load(block.cell::<V>(high.from, vector)),
                    h,
                    [V::splat(re), V::splat(im)],
                );
                b.store(block.cell::<V>(high.to, vector));
                a.store(block.cell::<V>(low.to, vector));
            }
        }
    }
}

/// `to = from * factor`, where each line may have a factor of its own.
pub(super) unsafe fn apply_factor<V: Vector>(block: Block, links: &[Link], factor: &Factor) {
    kernel! {
        let (Factor { start, second, stride, across }, width) = (*factor, size_of::<V::Real>() as isize);
        let apart = second.unwrap_or(width);
        let adjacent = across == 2 * width && apart == width && block.lines >= V::LANES;
        for (index, &Link { from, to }) in links.iter().enumerate() {
            let start = start.wrapping_offset(index as isize * stride);
            for vector in 0..block.vectors {
                let first = block.first_line::<V>(vector);
                let by = if across == 0 {
                    V::splat(read(start)).blend(V::splat(read(start.wrapping_offset(apart))))
                } else if adjacent {
                    V::load(start.wrapping_offset(first as isize * across))
                } else {
                    let mut lanes = [[V::Real::default(); 2]; MAX_LANES];
                    for (lane, parts) in lanes.iter_mut().enumerate().take(V::LANES) {
                        let at = start.wrapping_offset((first + lane).min(block.lines - 1) as isize * across);
                        *parts = [read(at), read(at.wrapping_offset(apart))];
                    }
                    V::load(lanes.as_ptr().cast())
                };
                let x = V::load(block.cell::<V>(from, vector));
                let product = if second.is_some() { x.mul(by) } else { x.times(by) };
                product.store(block.cell::<V>(to, vector));
            }
        }
    }
}
