//! What a reduction knows of the terms so far, for a row of independent lanes.

use crossfft_core::Real;
use crossfft_core::formula::{POSITION_BASE, Reduction};

use super::block::{maximum, minimum, vectorised, zip};
use crate::InstructionSet;

/// For each lane: the parts of a sum; an extreme; or a greatest value and its position. What a
/// reduction does not use is empty.
#[derive(Default)]
pub(super) struct Row<T> {
    parts: [Vec<T>; 2],
    positions: Vec<usize>,
}

/// Merges rows pairwise as they come, as a binary counter carries.
pub(super) struct Cascade<T> {
    reduction: Reduction,
    set: InstructionSet,
    /// The first `depth` hold ever fewer terms. The others are kept for their memory.
    rows: Vec<Row<T>>,
    depth: usize,
    count: usize,
}

impl<T: Real> Cascade<T> {
    pub fn new(reduction: Reduction, set: InstructionSet) -> Self {
        Self { reduction, set, rows: Vec::new(), depth: 0, count: 0 }
    }

    /// Adds a term to each lane, at positions that start from `first` and are `stride` apart.
    /// Only the last row may be narrower than the others.
    pub fn push_terms(&mut self, parts: [&[T]; 2], first: usize, stride: usize) {
        let positions = if self.reduction == Reduction::ArgMax { parts[0].len() } else { 0 };
        if positions == 0 && self.count % 2 == 1 {
            // It would be merged at once, so it need not be copied.
            let top = &mut self.rows[self.depth - 1];
            merge(self.reduction, self.set, top.lanes(), Lanes { parts, positions: &[] });
            self.count += 1;
            return self.carry(self.count.trailing_zeros() - 1);
        }
        self.push(parts, (0..positions).map(|lane| first + lane * stride));
    }

    pub fn push_row(&mut self, row: &Row<T>) {
        self.push([&row.parts[0], &row.parts[1]], row.positions.iter().copied());
    }

    fn push(&mut self, parts: [&[T]; 2], positions: impl Iterator<Item = usize>) {
        self.rows.resize_with(self.rows.len().max(self.depth + 1), Row::default);
        let row = &mut self.rows[self.depth];
        for (own, part) in row.parts.iter_mut().zip(parts) {
            part.clone_into(own);
        }
        row.positions.clear();
        row.positions.extend(positions);
        (self.depth, self.count) = (self.depth + 1, self.count + 1);
        self.carry(self.count.trailing_zeros());
    }

    fn carry(&mut self, merges: u32) {
        for _ in 0..merges {
            self.depth -= 1;
            let [.., earlier, later] = &mut self.rows[..=self.depth] else { unreachable!() };
            let later = Lanes {
                parts: [&later.parts[0][..], &later.parts[1]],
                positions: &later.positions[..],
            };
            merge(self.reduction, self.set, earlier.lanes(), later);
        }
    }

    /// The state of all that was pushed, after which the cascade starts afresh.
    pub fn finish(&mut self) -> &mut Row<T> {
        self.carry(self.depth as u32 - 1);
        (self.depth, self.count) = (0, 0);
        &mut self.rows[0]
    }
}

impl<T: Real> Row<T> {
    fn lanes(&mut self) -> Lanes<&mut [T], &mut [usize]> {
        let [first, second] = &mut self.parts;
        Lanes { parts: [first, second], positions: &mut self.positions }
    }

    /// Merges the lanes into one, by halving.
    pub fn fold(&mut self, reduction: Reduction, set: InstructionSet) {
        fn halves<V>(values: &mut [V], middle: usize) -> (&mut [V], &[V]) {
            let (lower, upper) = values.split_at_mut(middle.min(values.len()));
            (lower, upper)
        }
        while self.parts[0].len() > 1 {
            let middle = self.parts[0].len().div_ceil(2);
            let [first, second] = self.parts.each_mut().map(|part| halves(part, middle));
            let positions = halves(&mut self.positions, middle);
            let lower = Lanes { parts: [first.0, second.0], positions: positions.0 };
            let upper = Lanes { parts: [first.1, second.1], positions: positions.1 };
            merge(reduction, set, lower, upper);
            self.parts.iter_mut().for_each(|part| part.truncate(middle));
            self.positions.truncate(middle);
        }
    }

    /// The parts of each lane's result. A position is two digits if the output `is_complex`.
    pub fn conclude(&mut self, reduction: Reduction, is_complex: bool) -> [&[T]; 2] {
        let [first, second] = &mut self.parts;
        let real = |position: usize| T::from_f64(position as f64);
        match reduction {
            Reduction::Sum | Reduction::Min | Reduction::Max => {}
            Reduction::RootOfSum => first.iter_mut().for_each(|sum| *sum = sum.sqrt()),
            Reduction::ArgMax => {
                let base = if is_complex { POSITION_BASE } else { usize::MAX };
                first.clear();
                first.extend(self.positions.iter().map(|position| real(position % base)));
                second.extend(self.positions.iter().map(|position| real(position / base)));
            }
        }
        [first, second]
    }
}

/// A borrowed row.
struct Lanes<P, Q> {
    parts: [P; 2],
    positions: Q,
}

/// Merges each lane of `other` into the same lane of `own`.
fn merge<T: Real>(
    reduction: Reduction,
    set: InstructionSet,
    own: Lanes<&mut [T], &mut [usize]>,
    other: Lanes<&[T], &[usize]>,
) {
    let ([first, second], [other_first, other_second]) = (own.parts, other.parts);
    let (positions, other_positions) = (own.positions, other.positions);
    vectorised!(set, {
        match reduction {
            Reduction::Sum | Reduction::RootOfSum => {
                zip(first, [None, Some(other_first)], T::add);
                zip(second, [None, Some(other_second)], T::add);
            }
            Reduction::Min => zip(first, [None, Some(other_first)], minimum),
            Reduction::Max => zip(first, [None, Some(other_first)], maximum),
            Reduction::ArgMax => {
                let others = other_first.iter().zip(other_positions);
                for ((a, at), (&b, &other_at)) in first.iter_mut().zip(positions).zip(others) {
                    let is_tie = (*a == b) | (a.is_nan() & b.is_nan());
                    let keeps = if is_tie { *at < other_at } else { (*a > b) | a.is_nan() };
                    (*a, *at) = if keeps { (*a, *at) } else { (b, other_at) };
                }
            }
        }
    });
}
