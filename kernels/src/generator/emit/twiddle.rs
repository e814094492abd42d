//! Roots of unity in a kernel: a few are looked up, and the rest are their products.

use super::Emitter;
use super::index::{Index, type_holding};
use super::value::{Known, Value};
use crate::generator::tables::Table;
use crate::tree::{Address, Expr, Type};

/// The most entries in a table of roots. Beyond it a root is the product of two from short tables.
const LONGEST_TABLE: usize = 1 << 15;

impl Emitter<'_, '_> {
    pub(super) fn table_entry(&mut self, table: Table, index: &Index) -> Address {
        let index = index.clone() + self.kernel.tables.offset(table);
        self.kernel.table_array().at(self.code.expr(&index))
    }

    /// An entry of a table of complex numbers.
    pub(super) fn look_up(&mut self, table: Table, index: &Index) -> Expr {
        let entry = self.table_entry(table, index);
        self.code.load_once("w", Type::Complex, entry).into()
    }

    /// `exp(-2πi·step·j/n)`, for a `j` below `count`.
    pub(super) fn power(&mut self, n: usize, step: usize, j: &Index, count: usize) -> Expr {
        if count <= LONGEST_TABLE {
            return self.look_up(Table::Powers { n, step, count }, j);
        }
        self.two_level_root(n, &(j * step as i64))
    }

    /// `exp(-2πi·row·column/n)`.
    fn root(&mut self, n: usize, row: &Index, column: &Index) -> Expr {
        let (rows, columns) = (row.count(), column.count());
        if rows.saturating_mul(columns) <= LONGEST_TABLE {
            let index = row * columns as i64 + column;
            return self.look_up(Table::Grid { n, rows, columns }, &index);
        }
        let most = ((rows - 1) * (columns - 1)) as i64;
        let product = self.code.expr(row).cast(type_holding(0, most)) * self.code.expr(column);
        let exponent = self.code.define(product, 0, most);
        self.two_level_root(n, &exponent)
    }

    fn two_level_root(&mut self, n: usize, exponent: &Index) -> Expr {
        let exponent = self.code.divide(exponent, n).1;
        let step = n.isqrt().next_power_of_two();
        let (high, low) = self.code.divide(&exponent, step);
        let high = self.look_up(Table::Powers { n, step, count: n.div_ceil(step) }, &high);
        let low = self.look_up(Table::Powers { n, step: 1, count: step }, &low);
        self.code.bind_once("w", high * low).into()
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
        let looks_up_all = from_zero && self.tile.looks_up_all(values.len() * column.count());
        let used = values.iter().rposition(|value| value.known != Known::Zero).map_or(0, |j| j + 1);
        // `None` is a root of one.
        let mut roots = vec![(!from_zero).then(|| self.root(n, first, column))];
        for j in 1..used {
            // Building on the lowest bit keeps few roots alive at a time.
            let bit = if looks_up_all { j } else { 1 << j.trailing_zeros() };
            let root = if step == 0 {
                roots[0].clone()
            } else {
                let factor = self.power(n, bit * step, column, column.count());
                Some(match &roots[j - bit] {
                    Some(lower) => self.code.bind_once("w", lower * factor).into(),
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
