//! How a long filter is cut into partitions that grow along it, and when each part of the work is due.
//!
//! A *level* is some partitions of one size `S`, filtered by overlap-save: block `t` of its result is
//! the second half of `F⁻¹(Σ X[t - p]·H[p])`, where `X[t]` is the spectrum of input blocks `t - 1` and
//! `t`, and `H[p]` that of partition `p` padded to `2S`.
//!
//! The first level, the *head*, has the caller's block as its size, and is computed in each call. Any
//! other starts at tap `2S`. Its input is then complete a whole *period* of `S` samples before its
//! result is wanted, and its jobs are spread over the caller's blocks in that time.

use std::ops::Range;

/// No partition but the head's is longer than this, in samples. One channel's transform is the least
/// job, and at this size it takes about a third of a millisecond.
const LONGEST_PARTITION: usize = 1 << 17;
/// Rows of bins are multiplied in whole cache lines of at least this many.
pub(super) const BINS_IN_A_LINE: usize = 8;
/// A job multiplies at least this many bins of a row, so that memory is read in long runs.
const LEAST_BINS: usize = 256;
/// The time of a product of two bins, over that of one sample's share of a transform.
const PRODUCT_COST: f64 = 0.4;

/// What suits a sort of device.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grain {
    /// How many times as long each level's partitions are as those of the one before.
    growth: usize,
    /// The products that a further level must save in each block.
    least_saving: usize,
    /// The least points or products that are worth a job of their own.
    least_job: usize,
}

impl Grain {
    /// A level's six partitions cost about as much as its transforms, and a step a few hundred points.
    pub(super) const PROCESSOR: Self = Self { growth: 4, least_saving: 0, least_job: 1 << 11 };
    /// A launch takes as long as a quarter of a million products, and a level needs several.
    pub(super) const GPU: Self = Self { growth: 16, least_saving: 1 << 20, least_job: 1 << 21 };
}

/// The channels of the signal, of the filter and of the output.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows {
    pub signal: usize,
    pub filter: usize,
    pub output: usize,
}

/// Neighbouring partitions of one size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Level {
    /// The taps in a partition, and the samples in a period.
    pub size: usize,
    pub taps: Range<usize>,
}

/// The levels of a filter of so many `taps`, the head first.
pub(super) fn levels(block: usize, taps: usize, channels: usize, grain: Grain) -> Vec<Level> {
    let mut levels = vec![Level { size: block, taps: 0..taps }];
    loop {
        let last = levels.len() - 1;
        let size = levels[last].size.saturating_mul(grain.growth);
        let later = taps.saturating_sub(size.saturating_mul(2));
        let saving = (later / (levels[last].size / block)).saturating_mul(channels.max(1));
        // Taps that do not fill one partition would not pay for its transforms.
        if later < size || size > LONGEST_PARTITION || saving < grain.least_saving {
            return levels;
        }
        levels[last].taps.end = 2 * size;
        levels.push(Level { size, taps: 2 * size..taps });
    }
}

impl Level {
    pub(super) fn partitions(&self) -> usize {
        self.taps.len().div_ceil(self.size)
    }
}

/// A range cut into equal slices. The last starts early, and does part of the one before again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slices {
    whole: usize,
    pub len: usize,
}

impl Slices {
    /// At most `most` slices of about `least` or more, each a multiple of `unit`, as `whole` is.
    fn new(whole: usize, unit: usize, least: usize, most: usize) -> Self {
        let count = (whole / least.max(unit)).clamp(1, most);
        Self { whole, len: whole.div_ceil(count).next_multiple_of(unit) }
    }

    pub fn count(self) -> usize {
        self.whole.div_ceil(self.len.max(1))
    }

    pub fn start(self, number: usize) -> usize {
        (number * self.len).min(self.whole - self.len)
    }

    fn starts(self) -> impl Iterator<Item = usize> {
        (0..self.count()).map(move |number| self.start(number))
    }
}

/// One step of a level's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    /// The spectra of a slice of the signal's channels, from this one on.
    Forward(usize),
    /// The sums of products for a slice of the bins.
    Products(usize),
    /// The results of a slice of the output's channels.
    Inverse(usize),
}

/// The work of one period of a level.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    /// The partitions of every channel of a new filter, which are transformed once.
    pub load: Slices,
    pub forward: Slices,
    pub products: Slices,
    pub inverse: Slices,
    /// In order, each with the block of the period at whose end it runs.
    pub jobs: Vec<(usize, Job)>,
}

impl Schedule {
    /// For a level with so many `bins`, in whole lines, whose period has so many `blocks`.
    pub(super) fn new(level: &Level, bins: usize, blocks: usize, rows: Rows, grain: Grain) -> Self {
        let least_rows = grain.least_job.div_ceil(2 * level.size);
        let terms = rows.output.saturating_mul(level.partitions());
        let least_bins = LEAST_BINS.max(grain.least_job / terms.max(1));
        let partitions = rows.filter * level.partitions();
        let load = Slices::new(partitions, 1, least_rows, usize::MAX);
        let forward = Slices::new(rows.signal, 1, least_rows, blocks);
        let products = Slices::new(bins, BINS_IN_A_LINE, least_bins, blocks);
        let inverse = Slices::new(rows.output, 1, least_rows, blocks);

        let cost = |job: Job| match job {
            Job::Forward(_) => forward.len as f64 * level.size as f64,
            Job::Products(_) => PRODUCT_COST * terms as f64 * products.len as f64,
            Job::Inverse(_) => inverse.len as f64 * level.size as f64,
        };
        let jobs: Vec<_> = (forward.starts().map(Job::Forward))
            .chain(products.starts().map(Job::Products))
            .chain(inverse.starts().map(Job::Inverse))
            .collect();
        let (total, mut done) = (jobs.iter().map(|&job| cost(job)).sum::<f64>(), 0.0);
        let with_block = |job: Job| {
            let middle = done + cost(job) / 2.0;
            done += cost(job);
            (((middle / total * blocks as f64) as usize).min(blocks - 1), job)
        };
        Self { load, forward, products, inverse, jobs: jobs.into_iter().map(with_block).collect() }
    }

    /// The jobs of some blocks of a period.
    pub(super) fn due(&self, blocks: Range<usize>) -> impl Iterator<Item = Job> {
        let first = self.jobs.partition_point(|job| job.0 < blocks.start);
        self.jobs[first..].iter().take_while(move |job| job.0 < blocks.end).map(|job| job.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(block: usize, taps: usize, channels: usize, grain: Grain) -> Vec<(usize, usize)> {
        let levels = levels(block, taps, channels, grain);
        levels.iter().map(|level| (level.size, level.partitions())).collect()
    }

    #[test]
    fn partitions_grow_where_that_saves_work() {
        let three_seconds = [(64, 8), (256, 6), (1024, 6), (4096, 6), (16384, 7)];
        assert_eq!(shape(64, 144_000, 8, Grain::PROCESSOR), three_seconds);
        assert_eq!(shape(64, 512, 8, Grain::PROCESSOR), [(64, 8)]);
        assert_eq!(shape(1 << 15, 1 << 22, 1, Grain::PROCESSOR), [(1 << 15, 8), (1 << 17, 30)]);
        assert_eq!(shape(64, 144_000, 1, Grain::GPU), [(64, 2250)]);
        assert_eq!(shape(64, 144_000, 8, Grain::GPU), [(64, 32), (1024, 139)]);
    }

    #[test]
    fn no_block_has_two_of_a_large_levels_transforms() {
        let level = Level { size: 16384, taps: 32768..144_000 };
        let rows = Rows { signal: 8, filter: 8, output: 8 };
        let schedule = Schedule::new(&level, 16392, 256, rows, Grain::PROCESSOR);
        assert_eq!((schedule.forward.len, schedule.inverse.len), (1, 1));
        assert!((0..256).all(|block| schedule.due(block..block + 1).count() <= 1));
        assert_eq!(schedule.due(0..256).count(), schedule.jobs.len());
    }
}
