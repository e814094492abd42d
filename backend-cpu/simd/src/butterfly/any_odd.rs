//! The butterfly of an odd radix `n` that is known only at run time: outputs `k` and `n - k` are
//! `x[0] + Σ cos·(x[j] + x[n-j])` minus and plus `i·Σ sin·(x[j] - x[n-j])`.

use std::mem::MaybeUninit;

use super::Butterfly;
use crate::Table;
use crate::vector::{Vector, element_at, unrolled};

/// The largest odd radix.
pub const MAX_ODD_RADIX: usize = 127;

/// The pairs of outputs that are accumulated at once.
pub const ODD_GROUP: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct AnyOdd {
    radix: usize,
    roots: *const u8,
}

impl AnyOdd {
    /// # Safety
    /// `radix` is odd and at most [`MAX_ODD_RADIX`]. `roots` outlives the result, and holds
    /// `exp(2πi·jk/radix)` for `j` and `k` from 1 to `radix / 2`: by whole groups of `k`, then by
    /// `j`, then by `k`.
    #[inline(always)]
    pub unsafe fn new(radix: usize, roots: &Option<Table>) -> Self {
        Self { radix, roots: roots.as_ref().map_or(std::ptr::null(), Table::open) }
    }
}

impl Butterfly for AnyOdd {
    #[inline(always)]
    fn radix(self) -> usize {
        self.radix
    }

    #[inline(always)]
    fn run<V: Vector>(self, get: impl Fn(usize) -> V, mut put: impl FnMut(usize, V)) {
        let (radix, half) = (self.radix, self.radix / 2);
        let mut terms = [MaybeUninit::<[V; 2]>::uninit(); MAX_ODD_RADIX / 2];
        let terms = &mut terms[..half];
        let first = get(0);
        let mut total = first;
        for (j, term) in terms.iter_mut().enumerate() {
            let (low, high) = (get(j + 1), get(radix - 1 - j));
            term.write([low.add(high), low.sub(high).swap().mul(low.constant(1.0, -1.0))]);
            total = total.add(low.add(high));
        }
        put(0, total);
        let (mut roots, mut group) = (self.roots, 0);
        while group < half {
            let (mut even, mut odd) = ([first; ODD_GROUP], [first.constant(0.0, 0.0); ODD_GROUP]);
            for term in &*terms {
                // SAFETY: the loop above wrote every term.
                let [sum, difference] = unsafe { term.assume_init() };
                unrolled!(k < ODD_GROUP => {
                    let root = element_at::<V>(roots, k);
                    // SAFETY: `new` was promised a root for each term and each `k` of a group.
                    let (cos, sin) = unsafe { (V::load_real(root), V::load_real(root.wrapping_add(V::WIDTH))) };
                    even[k] = sum.mul_add(cos, even[k]);
                    odd[k] = difference.mul_add(sin, odd[k]);
                });
                roots = element_at::<V>(roots, ODD_GROUP);
            }
            unrolled!(k < ODD_GROUP => {
                if group + k < half {
                    put(group + k + 1, even[k].add(odd[k]));
                    put(radix - 1 - group - k, even[k].sub(odd[k]));
                }
            });
            group += ODD_GROUP;
        }
    }
}
