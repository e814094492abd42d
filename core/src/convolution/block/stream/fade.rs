//! Changing a stream's filter.
//!
//! Before a new filter is heard, each level must transform its partitions, and then do what it would
//! have done with them in the period before the crossfade starts and in that period so far. Those
//! steps are shared out evenly over the blocks until then, in which only the old filter is heard.

use std::ops::{Range, RangeInclusive};

use super::{Machine, NEW, OLD, Stream};
use crate::convolution::block::programs::{OfLevel, Whole};
use crate::program::Arguments;
use crate::{Buffer, Element, FftBackend, Input, Real, Result};

/// A crossfade, in samples from the start of the stream.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fade {
    start: u64,
    end: u64,
    /// The block in which it was asked for, and the one that it starts in.
    asked: u64,
    first_block: u64,
}

impl Fade {
    /// The new filter's share of a sample.
    fn share(self, sample: u64) -> f64 {
        match sample >= self.end {
            true => 1.0,
            false => {
                sample.saturating_sub(self.start) as f64 / (self.end - self.start).max(1) as f64
            }
        }
    }

    /// How many of some `steps` are to be done by the start of a block.
    fn quota(self, steps: usize, block: u64) -> usize {
        let (passed, all) = (block - self.asked, self.first_block - self.asked);
        if passed >= all { steps } else { (steps as u128 * passed as u128 / all as u128) as usize }
    }
}

impl<E: Element, B: FftBackend> Stream<E, B> {
    /// The filters that the present block hears.
    pub(super) fn heard(&self) -> RangeInclusive<usize> {
        match self.fade {
            None => NEW..=NEW,
            Some(fade) if self.blocks < fade.first_block => OLD..=OLD,
            Some(_) => NEW..=OLD,
        }
    }

    /// Replaces the filter over some `samples`, which are counted from now and may be none.
    pub fn change_filter(
        &mut self,
        machine: &mut Machine<'_, B>,
        filter: &(impl Input<E, B> + ?Sized),
        samples: Range<usize>,
    ) -> Result<()> {
        // This comes first, as it checks the argument.
        machine.run(Whole::TakeFilter, Arguments::new(filter, &mut self.taps))?;
        let now = self.now(machine.layout);
        match self.fade.filter(|_| samples.end > 0) {
            None => self.filters.swap(NEW, OLD),
            Some(fade) if fade.share(now) > 0.0 => self.freeze(machine, fade.share(now))?,
            Some(_) => {}
        }
        let [start, end] =
            [samples.start, samples.end].map(|ahead| now.saturating_add(ahead as u64));
        let first_block = start / machine.layout.block as u64;
        self.fade = Some(Fade { start, end, asked: self.blocks, first_block });
        self.prepared.fill(0);
        self.follow_fade(machine)
    }

    /// Makes the old filter the blend of the two in which the new one has this `share`.
    fn freeze(&mut self, machine: &mut Machine<'_, B>, share: f64) -> Result<()> {
        fn mix<E: Element, B: FftBackend>(
            machine: &mut Machine<'_, B>,
            [scale, add]: [Whole; 2],
            (new, old): (&Buffer<E, B>, &mut Buffer<E, B>),
            share: f64,
        ) -> Result<()> {
            machine.run(scale, Arguments::in_place(old).alpha((1.0 - share).into()))?;
            machine.run(add, Arguments::new(new, old).alpha(share.into()))
        }
        let [new, old] = &mut self.filters;
        mix(
            machine,
            [Whole::ScaleSpectra, Whole::AddSpectra],
            (&new.spectra, &mut old.spectra),
            share,
        )?;
        mix(machine, [Whole::ScaleSums, Whole::AddSums], (&new.sums, &mut old.sums), share)?;
        mix(
            machine,
            [Whole::ScaleResults, Whole::AddResults],
            (&new.results, &mut old.results),
            share,
        )
    }

    /// Does what a crossfade needs done by now: more of its preparation, or its end.
    pub(super) fn follow_fade(&mut self, machine: &mut Machine<'_, B>) -> Result<()> {
        let Some(fade) = self.fade else { return Ok(()) };
        if self.blocks <= fade.first_block {
            (0..self.prepared.len()).try_for_each(|level| self.prepare(machine, level, fade))?;
        }
        self.fade = self.fade.filter(|_| self.now(machine.layout) < fade.end);
        Ok(())
    }

    /// Takes the steps of one level that are due, as far as their input has come.
    fn prepare(&mut self, machine: &mut Machine<'_, B>, level: usize, fade: Fade) -> Result<()> {
        let (schedule, blocks) =
            (&machine.layout.levels[level].schedule, machine.layout.period(level));
        let (period, passed) = (fade.first_block / blocks, (fade.first_block % blocks) as usize);
        // The input's spectra are there for both filters, and the head keeps no results.
        let jobs = if level == 0 { &[] } else { &schedule.jobs[schedule.forward.count()..] };
        // Before the first period there was silence, whose results a reset leaves.
        let earlier = if period == 0 { &[] } else { jobs };
        let later = &jobs[..jobs.partition_point(|job| job.0 < passed)];
        let loads = schedule.load.count();

        for step in
            self.prepared[level]..fade.quota(loads + earlier.len() + later.len(), self.blocks)
        {
            if let Some(number) = step.checked_sub(loads) {
                let ((block, job), period) = match number.checked_sub(earlier.len()) {
                    None => (earlier[number], period - 1),
                    Some(number) => (later[number], period),
                };
                if period * blocks + block as u64 >= self.blocks {
                    break;
                }
                self.run_job(machine, level, job, NEW, period)?;
            } else {
                self.load(machine, level, step)?;
            }
            self.prepared[level] += 1;
        }
        Ok(())
    }

    /// Transforms what is left of the new filter's partitions.
    pub(super) fn finish_loading(&mut self, machine: &mut Machine<'_, B>) -> Result<()> {
        for (level, placed) in machine.layout.levels.iter().enumerate() {
            for step in self.prepared[level]..placed.schedule.load.count() {
                self.load(machine, level, step)?;
                self.prepared[level] += 1;
            }
        }
        Ok(())
    }

    /// Transforms one slice of a level's partitions.
    fn load(&mut self, machine: &mut Machine<'_, B>, level: usize, slice: usize) -> Result<()> {
        let placed = &machine.layout.levels[level];
        let (start, row) = (placed.start, placed.schedule.load.start(slice));
        let taps = self.taps.slice(start.taps + row * placed.level.size..)?;
        let mut spectra =
            self.filters[NEW].spectra.slice_mut(start.spectra + row * placed.bin_row..)?;
        machine.set.run(OfLevel::Load.slot(level), &Arguments::new(&taps, &mut spectra))
    }

    /// Mixes the old filter's output into the new one's, if both are heard.
    pub(super) fn blend(&mut self, machine: &mut Machine<'_, B>) -> Result<()> {
        let Some(fade) = self.fade.filter(|_| self.heard() == (NEW..=OLD)) else { return Ok(()) };
        let (block, (host, gains)) = (machine.layout.block, &mut self.gains);
        for sample in 0..block {
            let share = fade.share(self.blocks * block as u64 + sample as u64);
            host[sample] = E::Real::from_f64(share);
            host[block + sample] = E::Real::from_f64(1.0 - share);
        }
        gains.write(host)?;
        let [new, old] = &mut self.filters;
        let (mut new, old) = (new.results.slice_mut(block..)?, old.results.slice(block..)?);
        machine.run(Whole::Fade, Arguments::in_place(&mut new).factor(gains))?;
        machine.run(Whole::AddFaded, Arguments::new(&old, &mut new).factor(&gains.slice(block..)?))
    }
}
