//! Turns [`Index`] arithmetic into statements, and settles what its bounds can.

use std::ops::{Deref, DerefMut};

use super::index::{Bounded, Index, type_holding};
use crate::tree::{Builder, Expr, Type, Variable};

/// A function that is being built. An index is computed once in each block.
#[derive(Debug, Default)]
pub(super) struct Code(pub Builder);

impl Deref for Code {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.0
    }
}

impl DerefMut for Code {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.0
    }
}

/// A variable whose values lie in `0..count`, as an index.
pub(super) fn below_count(variable: Variable, count: usize) -> Index {
    if count == 1 {
        return Index::default();
    }
    Bounded { variable, low: 0, high: count as i64 - 1 }.into()
}

impl Code {
    /// The function's next parameter, whose values lie in `0..count`.
    pub fn index_parameter(&mut self, stem: &'static str, count: usize) -> Index {
        below_count(self.parameter(stem, type_holding(0, count as i64 - 1)), count)
    }

    /// Names an integer whose values lie in `low..=high`.
    pub fn define(&mut self, value: impl Into<Expr>, low: i64, high: i64) -> Index {
        if low == high {
            return Index::default() + low;
        }
        let variable = self.bind_once("i", value.into().cast(type_holding(low, high)));
        Bounded { variable, low, high }.into()
    }

    /// The value of an index: one variable, perhaps plus a constant.
    pub fn expr(&mut self, index: &Index) -> Expr {
        let varying = index.filtered(|_| true);
        let variable = match varying.terms[..] {
            [] => return index.constant.into(),
            [(bounded, 1)] => Expr::from(bounded.variable),
            _ => {
                let (sum, (low, high)) = (self.sum(&varying), varying.bounds());
                let named = self.define(sum, low, high);
                self.expr(&named)
            }
        };
        let ty = variable.ty().max(index.ty());
        match index.constant {
            0 => variable,
            constant if constant < 0 => variable.cast(ty) - constant.wrapping_neg(),
            constant => variable.cast(ty) + constant,
        }
    }

    /// The sum of some terms, with as much of it in 32 bits as fits.
    fn sum(&mut self, index: &Index) -> Expr {
        let ty = index.ty();
        let limit = i64::from(i32::MAX) / index.terms.len() as i64;
        let small = index.filtered(|(bounded, weight)| {
            let size = bounded.high.max(-bounded.low).saturating_mul(weight.saturating_abs());
            ty == Type::Long && size < limit
        });
        let product = |&(bounded, weight): &(Bounded, i64)| {
            let variable = Expr::from(bounded.variable).cast(ty);
            if weight == 1 { variable } else { variable * weight }
        };
        let mut terms: Vec<_> = (index.clone() - &small).terms.iter().map(product).collect();
        if !small.terms.is_empty() {
            terms.push(self.expr(&small));
        }
        terms.into_iter().reduce(|sum, term| sum + term).expect("the index has terms")
    }

    /// The same value, which the caller knows to lie in `0..count` wherever it is used.
    pub fn assume_below(&mut self, index: &Index, count: usize) -> Index {
        let (low, high) = index.bounds();
        if index.as_constant().is_some() || (low >= 0 && high < count as i64) {
            return index.clone();
        }
        let value = self.expr(index);
        self.define(value, low.clamp(0, count as i64 - 1), high.min(count as i64 - 1))
    }

    /// `index` where it is below `count`, and `count - 1` elsewhere.
    pub fn clamp(&mut self, index: &Index, count: usize) -> Index {
        let inside = self.below(index, count);
        let clamped = self.select(&inside, index, &(count - 1).into());
        self.assume_below(&clamped, count)
    }

    /// The quotient and remainder of an index that is not negative.
    pub fn divide(&mut self, index: &Index, divisor: usize) -> (Index, Index) {
        let n = divisor as i64;
        let mut quotient = index.filtered(|term| term.1 % n == 0) + index.constant / n * n;
        let mut rest = index.clone() - &quotient;
        if rest.bounds().0 < 0 {
            (quotient, rest) = (Index::default(), index.clone());
        }
        quotient.terms.iter_mut().for_each(|term| term.1 /= n);
        quotient.constant /= n;
        let (low, high) = rest.bounds();
        if high < n {
            return (quotient, rest);
        }
        let rest = self.expr(&rest);
        let more = self.define(&rest / n, low.max(0) / n, high / n);
        (quotient + &more, self.define(rest % n, 0, n - 1))
    }

    /// The digits of `index`, fastest first. The last is whatever the others leave.
    pub fn digits(&mut self, index: &Index, sizes: &[usize]) -> Vec<Index> {
        let mut digits = Vec::new();
        let mut rest = index.clone();
        for (position, &size) in sizes.iter().enumerate() {
            if position + 1 == sizes.len() {
                digits.push(self.assume_below(&rest, size));
            } else {
                let (quotient, digit) = self.divide(&rest, size);
                digits.push(digit);
                rest = quotient;
            }
        }
        digits
    }

    /// The condition `index < bound`.
    pub fn below(&mut self, index: &Index, bound: usize) -> Expr {
        let ((low, high), bound) = (index.bounds(), bound as i64);
        if high < bound || low >= bound {
            return Expr::Bool(high < bound);
        }
        self.expr(&index.filtered(|_| true)).less(bound - index.constant)
    }

    /// The condition `index == value`.
    pub fn equals(&mut self, index: &Index, value: usize) -> Expr {
        let ((low, high), value) = (index.bounds(), value as i64);
        if value < low || value > high || low == high {
            return Expr::Bool(low == high && low == value);
        }
        self.expr(&index.filtered(|_| true)).equals(value - index.constant)
    }

    pub fn select(&mut self, condition: &Expr, yes: &Index, no: &Index) -> Index {
        match condition {
            Expr::Bool(holds) => if *holds { yes } else { no }.clone(),
            _ if yes == no => yes.clone(),
            _ => {
                let (a, b) = (yes.bounds(), no.bounds());
                let choice = condition.select(self.expr(yes), self.expr(no));
                self.define(choice, a.0.min(b.0), a.1.max(b.1))
            }
        }
    }
}
