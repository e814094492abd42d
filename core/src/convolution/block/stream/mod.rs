//! A stream's state, and the order in which its programs run on it.
//!
//! During a [crossfade](fade) there are two [`Filter`]s. They share the input's spectra, and each has
//! the result that it would have had all along.

mod fade;

use fade::Fade;

use super::layout::Layout;
use super::levels::Job;
use super::programs::{OfLevel, Whole};
use crate::memory::zeroed_vec;
use crate::program::Arguments;
use crate::raw::PlanSet;
use crate::shape::element_count;
use crate::{Buffer, Complex, Complex64, Element, FftBackend, Input, Result, View};

/// One filter, and what it has made of the input.
#[derive(Debug)]
struct Filter<E: Element, B: FftBackend> {
    spectra: Buffer<Complex<E::Real>, B>,
    sums: Buffer<Complex<E::Real>, B>,
    results: Buffer<E, B>,
}

/// The places of the filter that was set last, and of the one that is fading out.
const NEW: usize = 0;
const OLD: usize = 1;

#[derive(Debug)]
pub(super) struct Stream<E: Element, B: FftBackend> {
    history: Buffer<E, B>,
    rings: Buffer<Complex<E::Real>, B>,
    taps: Buffer<E, B>,
    filters: [Filter<E, B>; 2],
    /// Each filter's share of each sample of a block, on the host and on the device.
    gains: (Vec<E::Real>, Buffer<E::Real, B>),
    fade: Option<Fade>,
    /// For each level, the steps towards the new filter's first result that have been taken.
    prepared: Vec<usize>,
    /// The whole blocks so far, and the samples of the next.
    blocks: u64,
    filled: usize,
}

/// The programs, and the layout that they were planned for.
pub(super) struct Machine<'a, B: FftBackend> {
    pub set: &'a mut PlanSet<B>,
    pub layout: &'a Layout,
}

impl<B: FftBackend> Machine<'_, B> {
    pub fn run(&mut self, program: Whole, arguments: Arguments<'_, B>) -> Result<()> {
        self.set.run(program.slot(), &arguments)
    }

    pub fn clear<E: Element>(&mut self, program: Whole, array: &mut Buffer<E, B>) -> Result<()> {
        self.run(program, Arguments::in_place(array).alpha(Complex64::ZERO))
    }
}

impl<E: Element, B: FftBackend> Stream<E, B> {
    pub fn new(device: &B, layout: &Layout) -> Result<Self> {
        let filter = || {
            Ok::<_, crate::Error>(Filter {
                spectra: Buffer::zeros(device, layout.lens.spectra)?,
                sums: Buffer::zeros(device, layout.lens.sums)?,
                results: Buffer::zeros(device, layout.lens.results)?,
            })
        };
        let history = element_count(&[layout.rows.signal.max(1), layout.history_row()])?;
        Ok(Self {
            history: Buffer::zeros(device, history)?,
            rings: Buffer::zeros(device, layout.lens.rings)?,
            taps: Buffer::zeros(device, layout.lens.taps)?,
            filters: [filter()?, filter()?],
            gains: (zeroed_vec(2 * layout.block)?, Buffer::zeros(device, 2 * layout.block)?),
            fade: None,
            prepared: vec![0; layout.levels.len()],
            blocks: 0,
            filled: 0,
        })
    }

    /// The device memory that it holds.
    pub fn bytes(&self) -> usize {
        let Filter { spectra, sums, results } = &self.filters[NEW];
        (self.history.len() + self.taps.len() + 2 * results.len()) * size_of::<E>()
            + (self.rings.len() + 2 * (spectra.len() + sums.len())) * size_of::<Complex<E::Real>>()
    }

    /// The samples that the present block has.
    pub fn filled(&self) -> usize {
        self.filled
    }

    /// Runs every job on both filters, so that no later call is the first to need some memory.
    pub fn warm(&mut self, machine: &mut Machine<'_, B>, zeros: &Buffer<E, B>) -> Result<()> {
        for _ in [NEW, OLD] {
            self.change_filter(machine, zeros, 0..0)?;
            for (number, placed) in machine.layout.levels.iter().enumerate() {
                for &(_, job) in &placed.schedule.jobs {
                    self.run_job(machine, number, job, NEW, 0)?;
                }
            }
        }
        self.reset(machine)
    }

    pub fn reset(&mut self, machine: &mut Machine<'_, B>) -> Result<()> {
        self.finish_loading(machine)?;
        (self.blocks, self.filled, self.fade) = (0, 0, None);
        machine.clear(Whole::ClearHistory, &mut self.history)?;
        machine.clear(Whole::ClearRings, &mut self.rings)?;
        let mut filters = self.filters.iter_mut();
        filters.try_for_each(|filter| machine.clear(Whole::ClearResults, &mut filter.results))
    }

    /// The samples so far.
    fn now(&self, layout: &Layout) -> u64 {
        self.blocks * layout.block as u64 + self.filled as u64
    }

    /// A level's present period, and the blocks of it that have passed.
    fn time(&self, layout: &Layout, level: usize) -> (u64, usize) {
        let blocks = layout.period(level);
        (self.blocks / blocks, (self.blocks % blocks) as usize)
    }

    /// Records the present block, in which the samples that have not come are zero.
    pub fn take(
        &mut self,
        machine: &mut Machine<'_, B>,
        block: &(impl Input<E, B> + ?Sized),
    ) -> Result<()> {
        let layout = machine.layout;
        let (margin, period) = (layout.margin(), layout.history_period());
        let place = margin + (self.blocks % (period / layout.block) as u64) as usize * layout.block;
        for start in [Some(place), place.checked_sub(period)].into_iter().flatten() {
            machine
                .run(Whole::Take, Arguments::new(block, &mut self.history.slice_mut(start..)?))?;
        }
        Ok(())
    }

    /// The output of the present block, as rows of the head's result. It is right for the samples
    /// that were [taken](Self::take) last.
    pub fn compute(&mut self, machine: &mut Machine<'_, B>) -> Result<View<'_, E, B>> {
        let layout = machine.layout;
        for &(_, job) in &layout.levels[0].schedule.jobs {
            self.run_for_all(machine, 0, job, self.blocks)?;
        }
        for filter in self.heard() {
            for (number, placed) in layout.levels.iter().enumerate().skip(1) {
                let (period, passed) = self.time(layout, number);
                let start = result_start(layout, number, period) + placed.level.size;
                let results = &mut self.filters[filter].results;
                let (mut head, level) = results.split_at_mut(start + passed * layout.block)?;
                let mut head = head.slice_mut(layout.block..)?;
                machine.set.run(OfLevel::Add.slot(number), &Arguments::new(&level, &mut head))?;
            }
        }
        self.blend(machine)?;
        self.filters[*self.heard().start()].results.slice(layout.block..)
    }

    /// Moves on by some samples of the present block. At its end, the later levels do their share.
    pub fn advance(&mut self, machine: &mut Machine<'_, B>, samples: usize) -> Result<()> {
        let layout = machine.layout;
        self.filled += samples;
        if self.filled == layout.block {
            let result = (1..layout.levels.len()).try_for_each(|number| {
                let (period, passed) = self.time(layout, number);
                let mut due = layout.levels[number].schedule.due(passed..passed + 1);
                due.try_for_each(|job| self.run_for_all(machine, number, job, period))
            });
            (self.blocks, self.filled) = (self.blocks + 1, 0);
            result?;
        }
        self.follow_fade(machine)
    }

    /// Runs a job once if the filters share it, and otherwise for each that is heard.
    fn run_for_all(
        &mut self,
        machine: &mut Machine<'_, B>,
        level: usize,
        job: Job,
        period: u64,
    ) -> Result<()> {
        let mut filters = if let Job::Forward(_) = job { NEW..=NEW } else { self.heard() };
        filters.try_for_each(|filter| self.run_job(machine, level, job, filter, period))
    }

    /// Runs a job of one of a level's periods. The head works on the input of this very period, and
    /// any other level on that of the one before, for the output of the one after.
    fn run_job(
        &mut self,
        machine: &mut Machine<'_, B>,
        level: usize,
        job: Job,
        filter: usize,
        period: u64,
    ) -> Result<()> {
        let (layout, set) = (machine.layout, &mut *machine.set);
        let (placed, Filter { spectra, sums, results }) =
            (&layout.levels[level], &mut self.filters[filter]);
        let (start, size, slots) = (placed.start, placed.level.size, placed.slots() as u64);
        // The periods of input that are complete, or being filled.
        let inputs = period + u64::from(level == 0);
        let slot = |number: u64| {
            start.rings + (number % slots) as usize * layout.rows.signal * placed.bin_row
        };
        match job {
            Job::Forward(row) => {
                let periods = (layout.history_period() / size) as u64;
                let newest = ((inputs + periods - 1) % periods) as usize * size;
                let from = row * layout.history_row() + layout.margin() + newest - size;
                let mut to = self.rings.slice_mut(slot(inputs) + row * placed.bin_row..)?;
                let from = self.history.slice(from..)?;
                set.run(OfLevel::Forward.slot(level), &Arguments::new(&from, &mut to))
            }
            Job::Products(bin) => {
                // The slot after the newest is the spare one.
                let oldest = self.rings.slice(slot(inputs + 2) + bin..)?;
                let mut to = sums.slice_mut(start.sums + bin..)?;
                let partitions = spectra.slice(start.spectra + bin..)?;
                let arguments = Arguments::new(&oldest, &mut to).factor(&partitions);
                set.run(OfLevel::Products.slot(level), &arguments)
            }
            Job::Inverse(row) => {
                let from = sums.slice(start.sums + row * placed.bin_row..)?;
                let to = result_start(layout, level, period + 1) + row * placed.result_row;
                let mut to = results.slice_mut(to..)?;
                set.run(OfLevel::Inverse.slot(level), &Arguments::new(&from, &mut to))
            }
        }
    }
}

/// Where the result lies that is heard in one of a level's periods. The head needs only one place.
fn result_start(layout: &Layout, level: usize, period: u64) -> usize {
    let placed = &layout.levels[level];
    let place = if level == 0 { 0 } else { (period % 2) as usize };
    placed.start.results + place * layout.rows.output * placed.result_row
}
