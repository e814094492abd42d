//! The addresses of the points of one butterfly.
//!
//! Left to itself, the optimiser works out every multiple of the stride ahead of the loop, and x86
//! has too few registers to hold them. So each four points share a base that it cannot see through,
//! and are reached from there by the processor's own addressing.

use super::{Butterfly, MAX_FIXED_RADIX};
use crate::vector::entry;

/// The points that share a base.
const GROUP: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Points {
    first: *mut u8,
    bases: [*mut u8; MAX_FIXED_RADIX / GROUP],
    stride: isize,
    is_grouped: bool,
}

impl Points {
    /// Points that lie `stride` bytes apart.
    #[inline(always)]
    pub fn new<B: Butterfly>(_: B, first: *mut u8, stride: isize) -> Self {
        Self::from_base::<B>(first, first, stride)
    }

    /// The same, but a negative `stride` stands for an inverse, which takes all points but the first
    /// in reverse.
    #[inline(always)]
    pub fn wrapping<B: Butterfly>(butterfly: B, first: *mut u8, stride: isize) -> Self {
        Self::from_base::<B>(first, entry(first, butterfly.radix(), -stride.min(0)), stride)
    }

    /// Point `index > 0` lies `index` strides from `base`.
    #[inline(always)]
    pub fn from_base<B: Butterfly>(first: *mut u8, base: *mut u8, stride: isize) -> Self {
        let mut bases = [opaque(base); MAX_FIXED_RADIX / GROUP];
        for group in 1..B::FIXED_RADIX.div_ceil(GROUP) {
            bases[group] = opaque(entry(bases[group - 1], GROUP, stride));
        }
        Self { first, bases, stride, is_grouped: B::FIXED_RADIX > 0 }
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> *mut u8 {
        match (index, self.is_grouped) {
            (0, _) => self.first,
            (_, true) => entry(self.bases[index / GROUP], index % GROUP, self.stride),
            (_, false) => entry(self.bases[0], index, self.stride),
        }
    }
}

/// The same address, at no cost.
#[inline(always)]
fn opaque(address: *mut u8) -> *mut u8 {
    #[cfg(target_arch = "x86_64")]
    let address = {
        let mut address = address;
        // SAFETY: there is no instruction, and the register keeps its value.
        #[allow(clippy::pointers_in_nomem_asm_block)]
        unsafe {
            std::arch::asm!("/* {} */", inout(reg) address, options(pure, nomem, nostack, preserves_flags));
        }
        address
    };
    address
}
