//! Where a stream's state lies. Each array has one packed row for each channel.
//!
//! | Array | Holds |
//! | --- | --- |
//! | History | The last three periods of the longest level, round a ring. The last of them is also kept before the first, so that no level's two blocks wrap. |
//! | Rings | For each level, the spectra `X` of its last blocks: one more than it has partitions, so that a new filter can make the present result again. Each is stored twice, a ring apart, so that any of them in turn are neighbours. |
//! | Taps | For each level, the partitions of the filter that was set last, the last partition first |
//! | Spectra | For each level, the `H` of those partitions |
//! | Sums | For each level, its sums of products |
//! | Results | For each level, the inverse transforms: one that is being heard, and one being made |

use super::levels::{self, BINS_IN_A_LINE, Grain, Level, Rows, Schedule};
use crate::convolution::shapes::{Packed, Shapes};
use crate::problem::Domain;
use crate::shape::element_count;
use crate::{Precision, Result};

/// The periods of the longest level that the history holds: two that are read, and one being written.
const HISTORY_PERIODS: usize = 3;
/// Rows of samples are this much longer than they need be, to fall in different sets of a cache.
const ROW_PADDING: usize = 16;

/// A checked block convolution.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub precision: Precision,
    pub domain: Domain,
    pub shapes: Shapes,
    pub axis: usize,
    pub block: usize,
    /// The caller's arrays, for a whole block.
    pub signal: Packed,
    pub filter: Packed,
    pub output: Packed,
    /// Their channels: their shapes with a length of 1 along the axis.
    pub channels: [Packed; 3],
    pub rows: Rows,
    /// The head first.
    pub levels: Vec<PlacedLevel>,
    /// The lengths of the arrays that the levels share.
    pub lens: Places,
}

/// A place in each of the arrays that the levels share.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Places {
    pub rings: usize,
    pub taps: usize,
    pub spectra: usize,
    pub sums: usize,
    pub results: usize,
}

/// A level, with its work and its part of the arrays.
#[derive(Clone, Debug)]
pub(super) struct PlacedLevel {
    pub level: Level,
    pub schedule: Schedule,
    pub start: Places,
    /// The distances from one channel to the next: of spectra, and of results.
    pub bin_row: usize,
    pub result_row: usize,
}

impl PlacedLevel {
    /// The spectra in one ring.
    pub fn slots(&self) -> usize {
        self.level.partitions() + 1
    }
}

impl Layout {
    /// `shapes` has one axis.
    pub fn new(shapes: Shapes, precision: Precision, domain: Domain, grain: Grain) -> Result<Self> {
        let axis = shapes.axes[0];
        let block = shapes.signal[axis];
        let mut output: Vec<_> =
            (0..shapes.signal.len()).map(|index| shapes.broadcast(index)).collect();
        output[axis] = block;
        let channels = |shape: &[usize]| {
            let mut shape = shape.to_vec();
            shape[axis] = 1;
            Packed::new(shape)
        };
        let channels = [channels(&shapes.signal)?, channels(&shapes.filter)?, channels(&output)?];
        let rows =
            Rows { signal: channels[0].len, filter: channels[1].len, output: channels[2].len };
        let mut layout = Self {
            precision,
            domain,
            axis,
            block,
            signal: Packed::new(shapes.signal.clone())?,
            filter: Packed::new(shapes.filter.clone())?,
            output: Packed::new(output)?,
            channels,
            rows,
            levels: Vec::new(),
            lens: Places::default(),
            shapes,
        };
        for level in levels::levels(block, layout.filter.shape[axis], rows.output, grain) {
            layout.place(level, grain)?;
        }
        Ok(layout)
    }

    /// Adds a level. Arrays with no channels get room for one, so that every place in them exists.
    fn place(&mut self, level: Level, grain: Grain) -> Result<()> {
        let Rows { signal, filter, output } = self.rows;
        let bins = self.domain.transforms()[0].periods(2 * level.size, true).1;
        let bin_row = (bins + 1).next_multiple_of(BINS_IN_A_LINE);
        let result_row = 2 * level.size + ROW_PADDING;
        let start = self.lens;
        let after = |start: usize, rows: usize, [count, row]: [usize; 2]| {
            element_count(&[start + element_count(&[count, rows.max(1), row])?])
        };
        self.lens = Places {
            rings: after(start.rings, signal, [2 * (level.partitions() + 1), bin_row])?,
            taps: after(start.taps, filter, [level.partitions(), level.size])?,
            spectra: after(start.spectra, filter, [level.partitions(), bin_row])?,
            sums: after(start.sums, output, [1, bin_row])?,
            results: after(start.results, output, [2, result_row])?,
        };
        let (bins, blocks) = (bins.next_multiple_of(BINS_IN_A_LINE), level.size / self.block);
        let schedule = Schedule::new(&level, bins, blocks, self.rows, grain);
        self.levels.push(PlacedLevel { level, schedule, start, bin_row, result_row });
        Ok(())
    }

    /// The blocks in one of a level's periods.
    pub fn period(&self, level: usize) -> u64 {
        (self.levels[level].level.size / self.block) as u64
    }

    /// The samples of the history that come before its ring.
    pub fn margin(&self) -> usize {
        self.levels[self.levels.len() - 1].level.size
    }

    /// The samples in the history's ring.
    pub fn history_period(&self) -> usize {
        HISTORY_PERIODS * self.margin()
    }

    pub fn history_row(&self) -> usize {
        self.margin() + self.history_period() + ROW_PADDING
    }
}
