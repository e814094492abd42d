//! Rader's algorithm: a transform of prime length `p` as a cyclic correlation of length `p - 1`.
//!
//! With `g` a primitive root, `X[g^s] = x[0] + Σ_q x[g^q]·ω^(g^(q+s))`. Index `g^q` is kept at position
//! `q` in shared memory and index 0 after the last, for the input and the output alike, so the
//! stages around these need only look a position up.

use super::code::below_count;
use super::index::Index;
use super::value::Value;
use super::{Emitter, Place};
use crate::generator::pass::Side;
use crate::generator::tables::{Table, generator_powers};
use crate::generator::tile::{Digit, Role};
use crate::tree::{Array, Type};

impl Emitter<'_, '_> {
    /// The position of index 0 among those of one prime-length line.
    fn rader_zero(&self) -> usize {
        let top = self.tile.digits.iter().find(|digit| digit.role == Role::Correlation);
        top.map_or(0, |digit| digit.radix * digit.stride)
    }

    /// The position of `index` among those of one line of length `prime`.
    pub(super) fn rader_position(&mut self, prime: usize, index: &Index) -> Index {
        let zero = self.rader_zero();
        let mut positions = vec![zero as i32; prime];
        for (q, power) in generator_powers(prime).enumerate() {
            let digits = self.tile.digits.iter().filter(|digit| digit.role == Role::Correlation);
            positions[power] =
                digits.map(|d| q / d.time_weight % d.radix * d.stride).sum::<usize>() as i32;
        }
        let entry = self.table_entry(Table::Positions(positions), index);
        below_count(self.code.load_once("i", Type::Int, entry), zero + 1)
    }

    /// Multiplies the last butterfly's bins by the filter's, and brings in index 0.
    pub(super) fn rader_product(
        &mut self,
        digit: &Digit,
        place: &Place,
        values: &mut [Value],
        inverse: bool,
    ) {
        let prime = self.tile.prime();
        let first = self.partial_index(place, Side::Frequency, |d| d.role == Role::Correlation);
        let table = Table::RaderSpectrum { n: prime, inverse };
        let total = values[0].expr.clone();
        for (j, value) in values.iter_mut().enumerate() {
            let bin = first.clone() + (j * digit.frequency_weight) as i64;
            let factor = self.look_up(table.clone(), &bin);
            *value = self.code.multiply(value, &factor, false);
        }

        // Adding x[0] to bin 0 adds it to every output; and X[0] is x[0] plus the others' total.
        let leads = self.code.equals(&first, 0);
        let position = self.code.expr(&(place.shared.clone() + self.rader_zero() as i64));
        let zero = Array::Shared(self.tile_array()).at(position);
        let x0 = self.code.load("v", Type::Complex, zero.clone(), &leads);
        self.code.store(zero, total + x0, &leads);
        values[0] = self.code.complex(&values[0].expr + x0);
    }
}
