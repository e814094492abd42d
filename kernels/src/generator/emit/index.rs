//! Integer expressions with known bounds.
//!
//! An index is a sum of multiples of variables, plus a constant. Keeping the constant apart lets
//! the elements of a butterfly share one address, and the bounds settle most range checks while
//! the source is written.

use std::ops::{Add, Mul, Sub};

/// A variable of the generated source, and the least and greatest values that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable {
    pub id: usize,
    pub low: i64,
    pub high: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Index {
    /// Sorted, with no variable twice and no zero weight.
    pub terms: Vec<(Variable, i64)>,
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

    /// Whether a value may need 64 bits.
    pub fn is_wide(&self) -> bool {
        let (low, high) = self.bounds();
        low <= i32::MIN.into() || high > i32::MAX.into()
    }

    /// The sum of the terms that `keep` accepts, with no constant.
    pub fn filtered(&self, keep: impl Fn(&(Variable, i64)) -> bool) -> Self {
        Self { terms: self.terms.iter().copied().filter(keep).collect(), constant: 0 }
    }
}

impl From<Variable> for Index {
    fn from(variable: Variable) -> Self {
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

/// A condition that may be known while the source is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Known(bool),
    Text(String),
}

impl Condition {
    pub const ALWAYS: Self = Self::Known(true);
    pub const NEVER: Self = Self::Known(false);

    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Known(false), _) | (_, Self::Known(false)) => Self::NEVER,
            (Self::Known(true), rest) | (rest, Self::Known(true)) => rest.clone(),
            (Self::Text(a), Self::Text(b)) => Self::Text(format!("({a} && {b})")),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Self::Text(format!("({a} || {b})")),
            (Self::Known(false), rest) | (rest, Self::Known(false)) => rest.clone(),
            _ => Self::ALWAYS,
        }
    }

    pub fn not(&self) -> Self {
        match self {
            Self::Known(value) => Self::Known(!value),
            Self::Text(text) => Self::Text(format!("!{text}")),
        }
    }

    /// The source of `yes` where this holds and of `no` elsewhere.
    pub fn choose(&self, yes: &str, no: &str) -> String {
        match self {
            Self::Known(value) => if *value { yes } else { no }.to_owned(),
            Self::Text(text) => format!("({text} ? {yes} : {no})"),
        }
    }
}
