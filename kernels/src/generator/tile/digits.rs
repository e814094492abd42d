//! The digits of a tile: its lengths in mixed radix, and its lines.

use super::radices::Factoring;
use crate::generator::pass::{Pass, Side};

/// The digit that counts lines.
pub(in crate::generator) const LINES: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::generator) enum Role {
    Lines,
    Plain,
    /// Real on the time side, so only bins `0..=radix/2` are kept.
    Halved,
    /// A prime that Rader's algorithm transforms. Its own stages see it as `Correlation` digits.
    Prime,
    /// A digit of the length of Rader's correlation.
    Correlation,
}

#[derive(Clone, Debug)]
pub(in crate::generator) struct Digit {
    /// The dimension of the pass that it is a digit of.
    pub dim: usize,
    pub role: Role,
    pub radix: usize,
    /// The values that it takes on chip.
    pub size: usize,
    pub time_weight: usize,
    pub frequency_weight: usize,
    /// The elements between neighbours in shared memory.
    pub stride: usize,
}

impl Digit {
    /// The digit that follows others whose radices multiply to `before`, in a transform of `len`.
    fn new(dim: usize, role: Role, radix: usize, before: usize, len: usize) -> Self {
        let size = if role == Role::Halved { radix / 2 + 1 } else { radix };
        let (time_weight, frequency_weight) = (len / before / radix, before);
        Self { dim, role, radix, size, time_weight, frequency_weight, stride: 0 }
    }

    pub fn weight(&self, side: Side) -> usize {
        if side == Side::Time { self.time_weight } else { self.frequency_weight }
    }

    /// Whether this is a digit of the index along `dim`.
    pub fn is_of(&self, dim: usize) -> bool {
        self.dim == dim && !matches!(self.role, Role::Lines | Role::Correlation)
    }

    /// Whether this digit belongs to the same transform as `other` and comes later in it.
    pub fn follows(&self, other: &Self) -> bool {
        let related = match other.role {
            Role::Correlation => self.role == Role::Correlation,
            _ => self.is_of(other.dim),
        };
        related && self.time_weight < other.time_weight
    }
}

/// One line, then the digits of a factoring in order, then those of its correlation.
pub(super) fn digits(pass: &Pass, factoring: &Factoring) -> Vec<Digit> {
    let mut digits = vec![Digit::new(0, Role::Lines, 1, 1, 1)];
    let mut before = vec![1; pass.lens.len()];
    for (position, &(dim, radix)) in factoring.digits.iter().enumerate() {
        let role = match position {
            _ if Some(radix) == factoring.prime() => Role::Prime,
            0 if factoring.halved => Role::Halved,
            _ => Role::Plain,
        };
        digits.push(Digit::new(dim, role, radix, before[dim], pass.lens[dim]));
        before[dim] *= radix;
    }
    if let Some(&Digit { dim, radix: prime, .. }) = digits.iter().find(|d| d.role == Role::Prime) {
        let mut before = 1;
        for &radix in &factoring.correlation {
            digits.push(Digit::new(dim, Role::Correlation, radix, before, prime - 1));
            before *= radix;
        }
    }
    digits
}
