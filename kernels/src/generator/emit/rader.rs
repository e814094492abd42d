//! Rader's algorithm: a transform of prime length `p` as a cyclic correlation of length `p - 1`.
//!
//! With `g` a primitive root, `X[g^s] = x[0] + Σ_q x[g^q]·ω^(g^(q+s))`. Index `g^q` is kept at place
//! `q` in shared memory and index 0 after the last, for the input and the output alike, so the
//! stages around these need only look a place up.

use super::Emitter;
use super::code::{Known, Value};
use super::index::Index;
use super::stage::Place;
use crate::generator::integers::primitive_powers;
use crate::generator::pass::Flow;
use crate::generator::tables::Table;
use crate::generator::tile::{Role, Side};

impl Emitter<'_> {
    /// The place of index 0 among those of one prime-length line.
    fn rader_zero(&self) -> i64 {
        let top = self.tile.digits.iter().find(|digit| digit.role == Role::Correlation);
        top.map_or(0, |digit| (digit.radix * digit.stride) as i64)
    }

    /// The place of `index` among those of one line of length `prime`.
    pub(super) fn rader_place(&mut self, prime: usize, index: &Index) -> Index {
        let zero = self.rader_zero();
        let mut places = vec![zero as i32; prime];
        for (q, power) in primitive_powers(prime).into_iter().enumerate() {
            let digits = self.tile.digits.iter().filter(|digit| digit.role == Role::Correlation);
            places[power] =
                digits.map(|d| q / d.time_weight % d.radix * d.stride).sum::<usize>() as i32;
        }
        let index = index.clone() + self.tables.offset(Table::Positions(places));
        let index = self.code.text(&index);
        self.code.define(&format!("((GLOBAL const int*)tables)[{index}]"), 0, zero)
    }

    /// Multiplies the last butterfly's bins by the kernel's, and brings in index 0.
    pub(super) fn rader_product(&mut self, place: &Place, weight: usize, values: &mut [Value]) {
        let prime = self.tile.prime();
        let first = self.partial_index(place, Side::Frequency, |d| d.role == Role::Correlation);
        let table = Table::RaderSpectrum { n: prime, inverse: self.pass.flow == Flow::Backward };
        let total = values[0].name.clone();
        for (j, value) in values.iter_mut().enumerate() {
            let factor = self.look_up(table.clone(), &(first.clone() + (j * weight) as i64));
            *value = self.code.multiply(value, &factor, false);
        }

        // Adding x[0] to bin 0 adds it to every output; and X[0] is x[0] plus the others' total.
        let leads = self.code.equals(&first, 0);
        let zero = self.code.text(&(place.shared.clone() + self.rader_zero()));
        let x0 = leads.choose(&format!("tile[{zero}]"), &Value::zero().name);
        let x0 = self.code.value(&x0, Known::Nothing).name;
        self.code.line_if(&leads, &format!("tile[{zero}] = plus({x0}, {total});"));
        values[0] = self.code.value(&format!("plus({}, {x0})", values[0].name), Known::Nothing);
    }
}
