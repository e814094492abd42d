//! How a stage's butterflies are dealt to threads.

use super::{LINES, Stage, Tile};

/// Thread `t` takes the numbers `t + j·width` that are below `count`.
#[derive(Clone, Copy, Debug)]
pub(in crate::generator) struct Deal {
    pub count: usize,
    pub width: usize,
    /// The butterflies that a thread reads before it computes any, so that their loads overlap.
    pub together: usize,
    /// The butterflies of one line, and the numbers that it takes up if that is more.
    pub padded_line: Option<(usize, usize)>,
    /// Whether a thread takes the same places in every line, and so works out its indices once.
    pub regular: bool,
}

impl Deal {
    pub fn rounds(&self) -> usize {
        self.count.div_ceil(self.width * self.together)
    }
}

impl Tile {
    pub fn deal(&self, stage: &Stage) -> Deal {
        let count = self.butterflies(stage);
        let width = if self.is_remote(stage) { self.threads * self.cluster } else { self.threads };
        let mut deal = Deal { count, width, together: 1, padded_line: None, regular: false };

        // Moving an element is cheaper than finding it, so some idle threads are worth regularity.
        let mut steps_per_line = 1;
        if stage.digit.is_none() && stage.order.last() == Some(&LINES) {
            let line = count / self.lines();
            let padded = line.next_multiple_of(width);
            if line <= width {
                (deal.width, deal.regular) = (width / line * line, true);
            } else if 5 * line >= 3 * padded && padded / width <= self.in_flight {
                (deal.count, deal.padded_line) = (padded * self.lines(), Some((line, padded)));
                (deal.regular, steps_per_line) = (true, padded / width);
            }
        }

        // A thread with too few butterflies reads the last one again instead of branching. That
        // would race in a stage that writes where it reads, which takes several only if they divide.
        let each = deal.count.div_ceil(deal.width) / steps_per_line;
        // Several butterflies at once each have their own addresses and factors to hold.
        let is_plain = stage.digit.is_none() || (stage.reads_source && self.extra_factors == 0);
        let room = if is_plain { self.in_flight } else { self.in_flight * 2 / 3 };
        let most = (room / self.radix(stage) / steps_per_line).clamp(1, each);
        deal.together = match (stage.reads_source, stage.writes_sink) {
            (true, true) => 1,
            (false, false) => (1..=most).rfind(|n| count.is_multiple_of(width * n)).unwrap_or(1),
            _ => each.div_ceil(each.div_ceil(most)) * steps_per_line,
        };
        deal
    }
}
