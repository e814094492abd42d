//! Integer expressions with known bounds.
//!
//! An index is a sum of multiples of variables, plus a constant. Keeping the constant apart lets
//! the elements of a butterfly share one address, and the bounds settle most range checks while
//! the kernel is built.

use std::ops::{Add, Mul, Sub};

use crate::tree::{Type, Variable};

/// An integer variable of the kernel, and the least and greatest values that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bounded {
    pub variable: Variable,
    pub low: i64,
    pub high: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Index {
    /// Sorted, with no variable twice and no zero weight.
    pub terms: Vec<(Bounded, i64)>,
    pub constant: i64,
}

impl Index {
    /// The least and greatest values.
    pub fn bounds(&self) -> (i64, i64) {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), (v, weight)| {
            let (a, b) = (v.low.saturating_mul(*weight), v.high.saturating_mul(*weight));
            (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
        })
    }

    /// The number of values from zero to the greatest.
    pub fn count(&self) -> usize {
        self.bounds().1 as usize + 1
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The narrowest type that holds every value.
    pub fn ty(&self) -> Type {
        let (low, high) = self.bounds();
        type_holding(low, high)
    }

    /// The sum of the terms that `keep` accepts, with no constant.
    pub fn filtered(&self, keep: impl Fn(&(Bounded, i64)) -> bool) -> Self {
        Self { terms: self.terms.iter().copied().filter(keep).collect(), constant: 0 }
    }
}

/// The narrowest type that holds `low..=high`.
pub(super) fn type_holding(low: i64, high: i64) -> Type {
    if low <= i32::MIN.into() || high > i32::MAX.into() { Type::Long } else { Type::Int }
}

impl From<Bounded> for Index {
    fn from(variable: Bounded) -> Self {
        Self { terms: vec![(variable, 1)], constant: 0 }
    }
}

impl From<usize> for Index {
    fn from(constant: usize) -> Self {
        Self { terms: Vec::new(), constant: constant as i64 }
    }
}

impl Add<&Index> for Index {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        for &(variable, weight) in &other.terms {
            match self.terms.binary_search_by_key(&variable, |term| term.0) {
                Ok(at) => self.terms[at].1 += weight,
                Err(at) => self.terms.insert(at, (variable, weight)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self + other.constant
    }
}

impl Add<i64> for Index {
    type Output = Self;

    fn add(mut self, constant: i64) -> Self {
        self.constant = self.constant.wrapping_add(constant);
        self
    }
}

impl Sub<&Index> for Index {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        self + &(other * -1)
    }
}

/// An index that a guard keeps from being used may overflow, so products wrap.
impl Mul<i64> for &Index {
    type Output = Index;

    fn mul(self, factor: i64) -> Index {
        let terms = self.terms.iter().map(|&(v, weight)| (v, weight.wrapping_mul(factor)));
        Index {
            terms: terms.filter(|term| term.1 != 0).collect(),
            constant: self.constant.wrapping_mul(factor),
        }
    }
}
