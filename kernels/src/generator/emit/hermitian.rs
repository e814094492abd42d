//! The spectrum of real data, of which half is stored: `X[-k] = conj(X[k])`.
//!
//! A real pass keeps only bins `0..=r/2` of its first radix `r`, so it too computes about half of
//! the spectrum, but not the half that is stored. A bin that it computes goes to its own place or
//! to its mirror image's. No two lines are ever mixed, and the length may be odd or even.

use super::Emitter;
use super::code::{Known, Value};
use super::index::{Condition, Index};
use super::memory::Array;

/// What a bin that the pass computes stands for.
pub(super) struct Mirror {
    /// Where it also stands for its mirror image, which is not computed.
    pub implied: Condition,
    /// Whether the radix that was halved is on another axis than the one that is stored in half.
    pub crosswise: bool,
}

impl Emitter<'_> {
    /// Whether bin `k` of `n` is its own mirror image.
    pub(super) fn is_own_mirror(&mut self, k: &Index, n: usize) -> Condition {
        let nyquist =
            if n.is_multiple_of(2) { self.code.equals(k, n / 2) } else { Condition::NEVER };
        self.code.equals(k, 0).or(&nyquist)
    }

    /// `at` where `keep` holds, and its mirror image elsewhere, where its last index is not zero.
    fn fold(&mut self, array: Array, at: &[Index], keep: &Condition) -> Vec<Index> {
        let mut folded = at.to_vec();
        for (position, coordinate) in array.access.coordinates.iter().enumerate() {
            if coordinate.mirrored {
                let mut stays = keep.clone();
                if position + 1 < at.len() {
                    stays = stays.or(&self.code.equals(&at[position], 0));
                }
                let image = Index::from(coordinate.len) - &at[position];
                folded[position] = self.code.select(&stays, &at[position], &image);
            }
        }
        folded
    }

    /// The mirror image of a bin whose last index is its own mirror image.
    fn fold_edge(&mut self, array: Array, at: &[Index]) -> Vec<Index> {
        let mut image = self.fold(array, at, &Condition::NEVER);
        image[at.len() - 1] = at[at.len() - 1].clone();
        image
    }

    fn conjugate_unless(&mut self, value: &Value, keep: &Condition) -> Value {
        if *keep == Condition::ALWAYS {
            return value.clone();
        }
        self.code.stretch(value, "1", &keep.choose("(real)1", "(real)-1"))
    }

    pub(super) fn load_half(&mut self, array: Array, at: &[Index], wanted: &Condition) -> Value {
        let last = at.len() - 1;
        let n = array.access.coordinates[last].len;
        let direct = self.code.below(&at[last], n / 2 + 1);
        let folded = self.fold(array, at, &direct);
        let value = self.load(array, &folded, wanted);
        let value = self.conjugate_unless(&value, &direct);

        // Bins 0 and n/2 are stored with their images, and only their Hermitian part counts.
        let edge = self.is_own_mirror(&at[last], n);
        if edge == Condition::NEVER || value.known == Known::Zero {
            return value;
        }
        let name = &value.name;
        let hermitian = if array.access.coordinates[..last].iter().any(|c| c.mirrored) {
            let image = self.fold_edge(array, at);
            let image = self.load(array, &image, &wanted.and(&edge)).name;
            format!("pair(({name}.x + {image}.x) / 2, ({name}.y - {image}.y) / 2)")
        } else {
            format!("pair({name}.x, 0)")
        };
        self.code.value(&edge.choose(&hermitian, name), Known::Nothing)
    }

    pub(super) fn store_half(
        &mut self,
        array: Array,
        at: &[Index],
        wanted: &Condition,
        value: &Value,
        mirror: &Mirror,
    ) {
        let last = at.len() - 1;
        let n = array.access.coordinates[last].len;
        let direct = self.code.below(&at[last], n / 2 + 1);
        if mirror.implied == Condition::NEVER {
            return self.store(array, at, &wanted.and(&direct), value);
        }
        let folded = self.fold(array, at, &direct);
        let oriented = self.conjugate_unless(value, &direct);
        self.store(array, &folded, &wanted.and(&direct.or(&mirror.implied)), &oriented);

        let edge = self.is_own_mirror(&at[last], n);
        if mirror.crosswise && edge != Condition::NEVER {
            let image = self.fold_edge(array, at);
            let conjugate = self.conjugate_unless(value, &Condition::NEVER);
            self.store(array, &image, &wanted.and(&edge).and(&mirror.implied), &conjugate);
        }
    }
}
