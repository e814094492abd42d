//! Real transforms, of whose spectrum half is stored: `X[-k] = conj(X[k])`.
//!
//! A real pass keeps only bins `0..=r/2` of its first radix `r`, so it too computes about half of
//! the spectrum, but not the half that is stored. A bin that it computes goes to its own place or
//! to its mirror image's. No two lines are ever mixed, and the length may be odd or even.

use super::index::Index;
use super::memory::Operand;
use super::value::{Known, Value};
use super::{Elements, Emitter, Place};
use crate::generator::pass::{Flow, Symmetry};
use crate::generator::tile::{Role, Stage};
use crate::tree::Expr;

/// What a bin that the pass computes stands for.
pub(super) struct Mirror {
    /// Where it also stands for its mirror image, which is not computed.
    pub implied: Expr,
    /// Whether the radix that was halved is on another axis than the one that is stored in half.
    crosswise: bool,
}

impl Emitter<'_, '_> {
    /// What element `j` of a butterfly stands for as it is stored.
    pub(super) fn mirror(
        &mut self,
        stage: &Stage,
        place: &Place,
        elements: &Elements,
        j: usize,
    ) -> Mirror {
        let (pass, tile) = (self.pass, self.tile);
        let halved = tile.digits.iter().position(|digit| digit.role == Role::Halved);
        let (bin, n, dim) = match (halved.filter(|_| pass.flow == Flow::Forward), pass.symmetry) {
            (Some(id), _) => {
                let own = if stage.digit == Some(id) { j as i64 } else { 0 };
                (place.digits[id].clone() + own, tile.digits[id].radix, tile.digits[id].dim)
            }
            (None, Symmetry::HalvedLoop { dim, len }) => (elements.first[dim].clone(), len, dim),
            (None, _) => return Mirror { implied: Expr::FALSE, crosswise: false },
        };
        let stored = pass.store.layout.coordinates.last();
        Mirror {
            implied: !self.is_own_mirror(&bin, n),
            crosswise: stored.is_some_and(|c| c.index.iter().all(|term| term.0 != dim)),
        }
    }

    /// Whether bin `k` of `n` is its own mirror image.
    fn is_own_mirror(&mut self, k: &Index, n: usize) -> Expr {
        let nyquist = if n.is_multiple_of(2) { self.code.equals(k, n / 2) } else { Expr::FALSE };
        self.code.equals(k, 0).or(&nyquist)
    }

    /// `at` where `keep` holds, and its mirror image elsewhere, where its last index is not zero.
    fn fold(&mut self, operand: Operand, at: &[Index], keep: &Expr) -> Vec<Index> {
        let mut folded = at.to_vec();
        for (position, coordinate) in operand.layout.coordinates.iter().enumerate() {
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
    fn fold_edge(&mut self, operand: Operand, at: &[Index]) -> Vec<Index> {
        let mut image = self.fold(operand, at, &Expr::FALSE);
        image[at.len() - 1] = at[at.len() - 1].clone();
        image
    }

    fn conjugate_unless(&mut self, value: &Value, keep: &Expr) -> Value {
        match keep {
            Expr::Bool(true) => value.clone(),
            Expr::Bool(false) => value.conjugate(),
            _ => self.code.scale(value, 1.0, keep.select(1.0, -1.0)),
        }
    }

    pub(super) fn load_half_spectrum(
        &mut self,
        operand: Operand,
        at: &[Index],
        wanted: &Expr,
    ) -> Value {
        let (last, coordinates) = (at.len() - 1, &operand.layout.coordinates);
        let n = coordinates[last].len;
        let direct = self.code.below(&at[last], n / 2 + 1);
        let folded = self.fold(operand, at, &direct);
        let value = self.load(operand, &folded, wanted);
        let value = self.conjugate_unless(&value, &direct);

        // Bins 0 and n/2 are stored with their images, and only their Hermitian part counts. A bin
        // in the padding of another axis is zero, but its image need not be.
        let edge = self.is_own_mirror(&at[last], n);
        if edge == Expr::FALSE {
            return value;
        }
        let own = &value.expr;
        let hermitian = if coordinates[..last].iter().any(|c| c.mirrored) {
            let place = self.fold_edge(operand, at);
            let image = self.load(operand, &place, &wanted.and(&edge));
            if (value.known, image.known) == (Known::Zero, Known::Zero) {
                return value;
            }
            Expr::pair((own.re() + image.expr.re()) * 0.5, (own.im() - image.expr.im()) * 0.5)
        } else if value.known == Known::Zero {
            return value;
        } else {
            Expr::pair(own.re(), 0.0)
        };
        self.code.complex(edge.select(hermitian, own))
    }

    pub(super) fn store_half_spectrum(
        &mut self,
        operand: Operand,
        at: &[Index],
        wanted: &Expr,
        value: &Value,
        mirror: &Mirror,
    ) {
        let last = at.len() - 1;
        let n = operand.layout.coordinates[last].len;
        let direct = self.code.below(&at[last], n / 2 + 1);
        if mirror.implied == Expr::FALSE {
            return self.store(operand, at, &wanted.and(&direct), value);
        }
        let folded = self.fold(operand, at, &direct);
        let oriented = self.conjugate_unless(value, &direct);
        self.store(operand, &folded, &wanted.and(&direct.or(&mirror.implied)), &oriented);

        let edge = self.is_own_mirror(&at[last], n);
        if mirror.crosswise && edge != Expr::FALSE {
            let image = self.fold_edge(operand, at);
            let wanted = wanted.and(&edge).and(&mirror.implied);
            self.store(operand, &image, &wanted, &value.conjugate());
        }
    }
}
