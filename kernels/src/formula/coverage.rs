//! What some of a launch's groups reach of each array. A device that cannot reach a whole array at
//! once runs the launch a few groups at a time.

use std::ops::Range;

use crossfft_core::formula::{Formula, Layout, Walk};

/// Which outputs and terms the groups of a launch take. The groups are the cells of a table, with a
/// row for each run of outputs and a column for each chunk of their terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coverage {
    /// The outputs from the first of one row to the first of the next.
    pub row_len: usize,
    /// How many more outputs a row may reach, before and after those.
    pub margin: usize,
    pub chunk_len: usize,
    pub chunks: usize,
    /// Whether neighbouring groups are in one row.
    pub is_row_major: bool,
}

impl Coverage {
    /// Each group takes every term of so many outputs.
    pub fn of_rows(formula: &Formula, outputs: usize) -> Self {
        let chunk_len = formula.terms;
        Self { row_len: outputs, margin: 0, chunk_len, chunks: 1, is_row_major: true }
    }

    /// Bounds on the offsets that some of a launch's groups, of which it has `count`, reach.
    pub fn reach(
        &self,
        formula: &Formula,
        layout: &Layout,
        (groups, count): (&Range<usize>, usize),
    ) -> Range<isize> {
        let (rows, chunks) = if self.is_row_major {
            digits(groups, self.chunks)
        } else {
            let (chunks, rows) = digits(groups, count / self.chunks);
            (rows, chunks)
        };
        let start = (rows.start * self.row_len).saturating_sub(self.margin);
        let outputs = clamped(start..rows.end * self.row_len + self.margin, formula.outputs);
        let terms = chunks.start * self.chunk_len..chunks.end * self.chunk_len;
        let kept = offsets(&layout.kept, outputs);
        let reduced = offsets(&layout.reduced, clamped(terms, formula.terms));
        kept.start + reduced.start..kept.end + reduced.end - 1
    }
}

/// The part of `places` that is below `count`, or else the last place.
fn clamped(places: Range<usize>, count: usize) -> Range<usize> {
    places.start.min(count - 1)..places.end.min(count)
}

/// The ranges of the quotients and of the remainders of some places.
fn digits(places: &Range<usize>, base: usize) -> (Range<usize>, Range<usize>) {
    let (first, last) = (places.start, places.end - 1);
    let quotients = first / base..last / base + 1;
    let remainders = if quotients.len() == 1 { first % base..last % base + 1 } else { 0..base };
    (quotients, remainders)
}

/// Bounds on a walk's offsets at some places.
fn offsets(walk: &Walk, mut places: Range<usize>) -> Range<isize> {
    let mut bounds = 0..1;
    for &(len, stride) in walk.0.iter().rev() {
        let (outer, indices) = digits(&places, len);
        let [first, last] = [indices.start, indices.end - 1].map(|index| index as isize * stride);
        bounds = bounds.start + first.min(last)..bounds.end + first.max(last);
        places = outer;
    }
    bounds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_hold_every_offset_of_their_places() {
        let walk = Walk(vec![(3, 40), (2, 0), (4, 1), (2, 5)]);
        for places in (0..48).flat_map(|start| (start + 1..=48).map(move |end| start..end)) {
            let bounds = offsets(&walk, places.clone());
            assert!(places.clone().all(|place| bounds.contains(&walk.offset(place))), "{places:?}");
        }
        assert_eq!(offsets(&walk, 16..32), 40..49);
    }
}
