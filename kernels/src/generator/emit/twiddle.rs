//! Roots of unity in a kernel: a few are looked up, and the rest are their products.

use super::Emitter;
use super::code::{Known, Value};
use super::index::Index;
use crate::generator::tables::Table;

/// The most entries in a table of roots. Beyond it a root is the product of two from short tables.
const LONGEST_TABLE: usize = 1 << 15;

/// The bytes of twiddles for one stage that stay in the first-level cache beside streaming data.
/// Up to here each is looked up, which is cheaper than a product.
const CACHED_BYTES: usize = 2048;

/// Whether a stage looks up all of its `count` twiddles.
pub(in crate::generator) fn looks_up_all(count: usize, element_bytes: usize) -> bool {
    count.saturating_mul(element_bytes) <= CACHED_BYTES
}

impl Emitter<'_> {
    /// An entry of a table of complex numbers.
    pub(super) fn look_up(&mut self, table: Table, index: &Index) -> String {
        let index = index.clone() + self.tables.offset(table);
        let index = self.code.text(&index);
        self.code.constant(&format!("tables[{index}]"))
    }

    /// `index` where it is below `count`, and a value that is elsewhere.
    pub(super) fn clamp(&mut self, index: &Index, count: usize) -> Index {
        let inside = self.code.below(index, count);
        let clamped = self.code.select(&inside, index, &(count - 1).into());
        self.code.assume_below(&clamped, count)
    }

    /// `exp(-2πi·step·j/n)`, for a `j` below `count`.
    pub(super) fn power(&mut self, n: usize, step: usize, j: &Index, count: usize) -> String {
        if count <= LONGEST_TABLE {
            return self.look_up(Table::Powers { n, step, count }, j);
        }
        self.two_level_root(n, &(j * step as i64))
    }

    /// `exp(-2πi·row·column/n)`.
    fn root(&mut self, n: usize, row: &Index, column: &Index) -> String {
        let (rows, columns) = (row.count(), column.count());
        if rows.saturating_mul(columns) <= LONGEST_TABLE {
            let index = row * columns as i64 + column;
            return self.look_up(Table::Grid { n, rows, columns }, &index);
        }
        let most = (rows - 1) * (columns - 1);
        let cast = if most > i32::MAX as usize { "(wide)" } else { "" };
        let product = format!("{cast}{} * {}", self.code.text(row), self.code.text(column));
        let exponent = self.code.define(&product, 0, most as i64);
        self.two_level_root(n, &exponent)
    }

    fn two_level_root(&mut self, n: usize, exponent: &Index) -> String {
        let exponent = self.code.divide(exponent, n).1;
        let step = n.isqrt().next_power_of_two();
        let (high, low) = self.code.divide(&exponent, step);
        let high = self.look_up(Table::Powers { n, step, count: n.div_ceil(step) }, &high);
        let low = self.look_up(Table::Powers { n, step: 1, count: step }, &low);
        self.code.constant(&format!("times({high}, {low})"))
    }

    /// Multiplies value `j` by `exp(∓2πi·(first + j·step)·column/n)`.
    pub(super) fn twiddle(
        &mut self,
        values: &mut [Value],
        n: usize,
        (first, step): (&Index, usize),
        column: &Index,
        inverse: bool,
    ) {
        if column.as_constant() == Some(0) {
            return;
        }
        let from_zero = first.as_constant() == Some(0);
        let all = from_zero && looks_up_all(values.len() * column.count(), self.tile.element_bytes);
        let used = values.iter().rposition(|value| value.known != Known::Zero).map_or(0, |j| j + 1);
        let mut roots = vec![(!from_zero).then(|| self.root(n, first, column))];
        for j in 1..used {
            // Building on the lowest bit keeps few roots alive at a time.
            let bit = if all { j } else { 1 << j.trailing_zeros() };
            let root = if step == 0 {
                roots[0].clone()
            } else {
                let factor = self.power(n, bit * step, column, column.count());
                Some(match &roots[j - bit] {
                    Some(lower) => self.code.constant(&format!("times({lower}, {factor})")),
                    None => factor,
                })
            };
            roots.push(root);
        }
        for (value, root) in values.iter_mut().zip(roots) {
            if let Some(root) = root {
                *value = self.code.multiply(value, &root, inverse);
            }
        }
    }
}
