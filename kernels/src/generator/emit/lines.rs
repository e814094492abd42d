//! From a butterfly's number to its place in the tile, and from there to the pass's indices.

use super::index::Index;
use super::{Elements, Emitter, Place};
use crate::generator::pass::{Batching, Side};
use crate::generator::tile::{Digit, LINES, Role, Stage};
use crate::tree::Expr;

impl Emitter<'_, '_> {
    pub(super) fn place(&mut self, stage: &Stage, number: &Index) -> Place {
        let tile = self.tile;
        let sizes: Vec<_> = stage.order.iter().map(|&digit| tile.local_size(digit)).collect();
        let mut place =
            Place { digits: vec![Index::default(); tile.digits.len()], shared: Index::default() };
        for (&id, mut value) in stage.order.iter().zip(self.code.digits(number, &sizes)) {
            let digit = &tile.digits[id];
            let position = match digit.role {
                Role::Prime => self.rader_position(digit.radix, &value),
                _ => &value * digit.stride as i64,
            };
            place.shared = place.shared + &position;
            if tile.spread == Some(id) {
                value = value + &(&self.rank * tile.local_size(id) as i64);
            }
            place.digits[id] = value;
        }
        place
    }

    /// The sum of the chosen digits, each with its weight on one side of the transform.
    pub(super) fn partial_index(
        &self,
        place: &Place,
        side: Side,
        chosen: impl Fn(&Digit) -> bool,
    ) -> Index {
        let digits = self.tile.digits.iter().zip(&place.digits).filter(|pair| chosen(pair.0));
        digits.fold(Index::default(), |sum, (d, value)| sum + &(value * d.weight(side) as i64))
    }

    fn line(&self, place: &Place) -> Index {
        self.first_line.clone() + &place.digits[LINES]
    }

    /// Whether a line of the last tile is still part of the pass.
    pub(super) fn line_exists(&mut self, place: &Place) -> Expr {
        let Some(count) = self.line_count.clone() else { return Expr::TRUE };
        let line = self.line(place);
        self.code.expr(&line).less(count)
    }

    /// A butterfly's elements, to load. A line past the last is read as the last, with no branch.
    pub(super) fn elements_to_load(
        &mut self,
        stage: &Stage,
        place: &Place,
        side: Side,
    ) -> Elements {
        let mut line = self.line(place);
        if let Some(count) = self.line_count.clone() {
            let clamped = self.line_exists(place).select(self.code.expr(&line), count - 1);
            line = self.code.define(clamped, 0, line.bounds().1);
        }
        self.elements(stage, place, &line, side)
    }

    /// The elements of a butterfly whose line exists, to store.
    pub(super) fn elements_to_store(&mut self, stage: &Stage, place: &Place) -> Elements {
        self.elements(stage, place, &self.line(place), self.pass.flow.store_side())
    }

    fn elements(&mut self, stage: &Stage, place: &Place, line: &Index, side: Side) -> Elements {
        let (pass, item) = (self.pass, self.item.clone());
        let mut first = vec![Index::default(); pass.lens.len()];
        let (line_loops, item_loops) = pass.split_loops();
        for (loops, number, is_open) in
            [(line_loops, line, pass.batching == Batching::Open), (item_loops, &item, true)]
        {
            let mut sizes: Vec<_> = loops.iter().map(|&dim| pass.lens[dim]).collect();
            if let Some(slowest) = sizes.last_mut().filter(|_| is_open) {
                *slowest = number.count();
            }
            for (&dim, index) in loops.iter().zip(self.code.digits(number, &sizes)) {
                first[dim] = index;
            }
        }
        for &dim in &pass.axes {
            first[dim] = self.partial_index(place, side, |digit| digit.is_of(dim));
        }
        match self.tile.digit(stage) {
            Some(digit) => {
                let count = if side == Side::Time { digit.radix } else { digit.size };
                Elements { first, dim: digit.dim, step: digit.weight(side), count }
            }
            None => Elements { first, dim: 0, step: 0, count: 1 },
        }
    }
}
