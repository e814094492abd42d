//! Which thread takes which of a stage's butterflies.

use super::{Exchange, LINES, Stage, Tile};

/// A line is padded to whole rounds of the threads if it fills this many fifths of them.
const LEAST_FIFTHS_BUSY: usize = 3;

/// Thread `t` takes the numbers `t + j·width` that are below `count`.
#[derive(Clone, Copy, Debug)]
pub(in crate::generator) struct ThreadMapping {
    pub count: usize,
    pub width: usize,
    /// The butterflies that a thread reads before it computes any, so that their loads overlap.
    pub together: usize,
    /// The butterflies of one line, and the numbers that it takes up if that is more.
    pub padded_line: Option<(usize, usize)>,
    /// Whether a thread takes the same places in every line, and so works out its indices once.
    pub regular: bool,
}

impl ThreadMapping {
    /// The butterflies of the busiest thread.
    pub fn per_thread(&self) -> usize {
        self.count.div_ceil(self.width)
    }

    pub fn rounds(&self) -> usize {
        self.count.div_ceil(self.width * self.together)
    }

    /// Whether a thread can read `together` butterflies with no race, in a stage that writes where
    /// it reads. One that has too few left reads the last again instead of branching, and that is
    /// another thread's, which may be writing it.
    fn reads_only_its_own(&self, together: usize) -> bool {
        together == 1 || self.count.is_multiple_of(self.width * together)
    }
}

impl Tile {
    pub fn thread_mapping(&self, stage: &Stage) -> ThreadMapping {
        let count = self.butterflies(stage);
        let width = self.threads * if self.spans_cluster(stage) { self.cluster } else { 1 };
        let mut mapping =
            ThreadMapping { count, width, together: 1, padded_line: None, regular: false };
        let is_transfer = stage.loads || stage.stores;
        if stage.digit.is_none() && is_transfer && stage.order.last() == Some(&LINES) {
            self.regularize(&mut mapping);
        }
        mapping.together = match self.exchange {
            Exchange::InPlace => self.together(stage, &mapping),
            Exchange::InParts { .. } => mapping.per_thread(),
        };
        mapping
    }

    /// Moving an element is cheaper than finding it, so some idle threads are worth regularity.
    fn regularize(&self, mapping: &mut ThreadMapping) {
        let (line, width) = (mapping.count / self.lines(), mapping.width);
        let padded = line.next_multiple_of(width);
        if line <= width {
            (mapping.width, mapping.regular) = (width / line * line, true);
        } else if 5 * line >= LEAST_FIFTHS_BUSY * padded && padded / width <= self.in_flight {
            (mapping.count, mapping.regular) = (padded * self.lines(), true);
            mapping.padded_line = Some((line, padded));
        }
    }

    /// As many butterflies as a thread has room for, spread evenly over its rounds.
    fn together(&self, stage: &Stage, mapping: &ThreadMapping) -> usize {
        // A padded line is taken whole or not at all.
        let unit = mapping.padded_line.map_or(1, |(_, padded)| padded / mapping.width);
        let units = mapping.per_thread() / unit;
        // Several butterflies at once each have their own addresses and multipliers to hold.
        let is_plain = stage.digit.is_none() || (stage.loads && self.extra_multipliers == 0);
        let room = if is_plain { self.in_flight } else { self.in_flight * 2 / 3 };
        let most = (room / self.radix(stage) / unit).clamp(1, units);
        match (stage.loads, stage.stores) {
            // The pass may work in place, and then this stage too writes where it reads.
            (true, true) => 1,
            (false, false) => (1..=most).rfind(|&n| mapping.reads_only_its_own(n)).unwrap_or(1),
            _ => units.div_ceil(units.div_ceil(most)) * unit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_place_a_thread_reads_several_butterflies_only_if_every_thread_has_as_many() {
        let mapping = |count| ThreadMapping {
            count,
            width: 32,
            together: 1,
            padded_line: None,
            regular: false,
        };
        assert!(mapping(128).reads_only_its_own(2) && mapping(100).reads_only_its_own(1));
        assert!(!mapping(96).reads_only_its_own(2) && !mapping(127).reads_only_its_own(2));
    }
}
