//! A value for each thread of a cluster.
//!
//! Thread `t` of the group of rank `r` has lane `r·threads + t`. An operation is computed for the
//! first `span` lanes, which cover all that are active; what the others get is never used.

use std::iter::repeat_n;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub(super) enum Lanes<T> {
    /// The same in every lane.
    Uniform(T),
    Varying(Rc<[T]>),
}

impl<T: Copy> Lanes<T> {
    /// `value(lane)` in each of the first `span` lanes.
    pub fn from_fn(span: usize, value: impl FnMut(usize) -> T) -> Self {
        Self::Varying((0..span).map(value).collect())
    }

    /// The given values in their lanes, and the default in the rest of the first `span`.
    pub fn scattered(span: usize, values: impl Iterator<Item = (usize, T)>) -> Self
    where
        T: Default,
    {
        let mut all: Rc<[T]> = repeat_n(T::default(), span).collect();
        let lanes = Rc::make_mut(&mut all);
        values.for_each(|(lane, value)| lanes[lane] = value);
        Self::Varying(all)
    }

    /// The lanes that it has a value for, unless that is all there may be.
    pub fn span(&self) -> Option<usize> {
        if let Self::Varying(values) = self { Some(values.len()) } else { None }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> T {
        match self {
            Self::Uniform(value) => *value,
            Self::Varying(values) => values[lane],
        }
    }

    pub fn map<U>(&self, span: usize, f: impl Fn(T) -> U) -> Lanes<U> {
        match self {
            Self::Uniform(a) => Lanes::Uniform(f(*a)),
            Self::Varying(a) if span == 1 => Lanes::Uniform(f(a[0])),
            Self::Varying(a) => Lanes::Varying(a[..span].iter().map(|&a| f(a)).collect()),
        }
    }

    pub fn zip<U>(&self, other: &Self, span: usize, f: impl Fn(T, T) -> U) -> Lanes<U> {
        match (self, other) {
            (_, &Self::Uniform(b)) => self.map(span, |a| f(a, b)),
            (&Self::Uniform(a), _) => other.map(span, |b| f(a, b)),
            (Self::Varying(a), Self::Varying(b)) if span == 1 => Lanes::Uniform(f(a[0], b[0])),
            (Self::Varying(a), Self::Varying(b)) => {
                Lanes::Varying(a[..span].iter().zip(&b[..span]).map(|(&a, &b)| f(a, b)).collect())
            }
        }
    }

    /// `self` where `condition` holds, and `other` elsewhere.
    pub fn or_else(&self, other: &Self, condition: &[bool]) -> Self {
        Self::from_fn(condition.len(), |lane| if condition[lane] { self } else { other }.get(lane))
    }
}

/// The lanes that are active, in rising order.
pub(super) type Mask = [usize];

/// The lanes up to the last that is active.
pub(super) fn span(mask: &Mask) -> usize {
    mask.last().map_or(0, |last| last + 1)
}
