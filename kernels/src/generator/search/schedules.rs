//! Chooses a schedule: first how to cut each axis, then which axes share a pass.

use crossfft_core::math::{divisors, is_smooth};

use super::tiles::TileSearch;
use super::{Costed, Grouping, Outline, Planner};
use crate::generator::bluestein;
use crate::generator::pass::Flow;
use crate::generator::schedule::{Method, Schedule, four_step};
use crate::generator::tile::largest_prime;

/// The most axes in one pass.
const MOST_JOINED: usize = 3;
/// The ways to cut an axis that are tried: in two, and otherwise.
const CUTS_IN_TWO: usize = 6;
const OTHER_CUTS: usize = 3;
/// The padded lengths that are tried for Bluestein's convolution across passes.
const PADDINGS: usize = 2;
/// The least that a pass takes in practice, in copies; and a further one that is pipelined.
const LEAST_COPIES: f64 = 1.05;
const LEAST_PIPELINED_COPIES: f64 = 0.35;
/// The longest factor of a second axis that joins the first.
const LONGEST_SHARED_FACTOR: usize = 1024;
/// A pass along strided axes holds about this many lines, for the sake of its accesses.
const STRIDED_LINES: f64 = 8.0;

struct Search<'s, 'a> {
    planner: &'s Planner<'a>,
    tiles: &'s mut TileSearch<'a>,
    grouping: Grouping,
    /// The cycles of one copy of the problem's data, from wherever that lies.
    copy_cycles: f64,
    tried: Vec<Schedule>,
    feasible: Vec<Costed<Outline>>,
    best: Schedule,
    /// The passes of `best` that fit no tile, and the cycles of the others.
    best_cost: (usize, f64),
}

/// The schedules that were costed and that the device can run, the best first.
pub(super) fn outlines<'a>(
    planner: &Planner<'a>,
    tiles: &mut TileSearch<'a>,
    grouping: Grouping,
) -> Vec<Costed<Outline>> {
    let simplest = Schedule::simplest(planner.problem, planner.transform);
    let mut search = Search {
        planner,
        tiles,
        grouping,
        copy_cycles: planner.least_copy_cycles(),
        tried: Vec::new(),
        feasible: Vec::new(),
        best: simplest.clone(),
        best_cost: (usize::MAX, 0.0),
    };
    search.consider(simplest.clone());
    if !matches!(grouping, Grouping::OnChip { .. }) {
        for (axis, whole) in simplest.0.iter().enumerate() {
            search.cut(axis, whole.factors[0]);
        }
    }
    if !planner.transform.is_trig() && simplest.0.len() > 1 {
        search.join();
        search.share_second_axis(&simplest);
    }
    search.feasible.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
    search.feasible
}

impl Search<'_, '_> {
    fn consider(&mut self, schedule: Schedule) {
        if self.tried.contains(&schedule) {
            return;
        }
        self.tried.push(schedule.clone());
        let Some(outline) = self.planner.outline(schedule, self.grouping) else { return };
        let (mut unfit, mut cycles) = (0, 0.0);
        for launch in &outline.launches {
            match self.tiles.estimate(launch) {
                Some(own) => cycles += own,
                None => unfit += self.tiles.unfit_passes(launch),
            }
        }
        let cycles = self.planner.call(cycles, &outline.workspace, &outline.launches).call_cycles;
        if (unfit, cycles) < self.best_cost {
            (self.best, self.best_cost) = (outline.schedule.clone(), (unfit, cycles));
        }
        if unfit == 0 {
            self.feasible.push(Costed { cycles, value: outline });
        }
    }

    /// Whether a schedule with so many passes each way could still beat the best so far.
    fn might_gain(&self, passes_one_way: usize) -> bool {
        let convolves = self.planner.transform.flow == Flow::Convolve;
        let passes = if convolves { 2 * passes_one_way - 1 } else { passes_one_way };
        let (further_copies, launches) = match self.grouping {
            Grouping::Separate => (LEAST_COPIES, passes),
            Grouping::Sequential => (LEAST_COPIES, 1),
            Grouping::Pipelined { .. } | Grouping::OnChip { .. } => (LEAST_PIPELINED_COPIES, 1),
        };
        let further =
            further_copies * self.copy_cycles + self.planner.model.constants.pass_wait_cycles;
        let least = LEAST_COPIES * self.copy_cycles + (passes - 1) as f64 * further;
        let (unfit, cycles) = self.best_cost;
        unfit > 0 || cycles > self.planner.model.call(least, launches).call_cycles
    }

    /// Tries an axis of length `n` in several passes, by the four-step algorithm or Bluestein's.
    fn cut(&mut self, axis: usize, n: usize) {
        let others = self.best.0.len() - 1;
        for count in four_step::counts(n) {
            if self.might_gain(others + count as usize) {
                let breadth = if count == 2 { CUTS_IN_TWO } else { OTHER_CUTS };
                self.try_factors(axis, four_step::factors(n, count, breadth), Method::OwnPasses);
            }
        }
        let Planner { problem, transform, model } = self.planner;
        if transform.flow == Flow::Convolve
            || is_smooth(n, largest_prime(problem.precision(), model.limits))
        {
            return;
        }
        for m in bluestein::paddings(n, PADDINGS) {
            for count in four_step::counts(m) {
                // It runs there and back on twice the data, but for half of its first and last trips.
                if self.might_gain(others + 4 * count as usize - 3) {
                    self.try_factors(
                        axis,
                        four_step::factors(m, count, OTHER_CUTS),
                        Method::Bluestein,
                    );
                }
            }
        }
    }

    fn try_factors(&mut self, axis: usize, options: Vec<Vec<usize>>, method: Method) {
        for factors in options {
            let mut schedule = self.best.clone();
            (schedule.0[axis].factors, schedule.0[axis].method) = (factors, method);
            self.consider(schedule);
        }
    }

    /// Tries each run of axes in one pass. Joins stay once they gain, so later ones add to them.
    fn join(&mut self) {
        let Schedule(apart) = self.best.clone();
        for start in 0..apart.len() - 1 {
            for mut axes in [self.best.0.clone(), apart.clone()] {
                if axes[start].factors.len() == 1 {
                    axes[start].method = Method::OwnPasses;
                }
                let run = start + 1..apart.len().min(start + MOST_JOINED);
                for axis in
                    run.take_while(|&axis| apart[axis - 1].can_join() && apart[axis].can_join())
                {
                    axes[axis].method = Method::JoinsPrevious;
                    self.consider(Schedule(axes.clone()));
                }
            }
        }
    }

    /// Tries the first axis with one factor of the second, and its other factor with the third.
    fn share_second_axis(&mut self, simplest: &Schedule) {
        let lens: Vec<_> = simplest.0.iter().map(|axis| axis.factors[0]).collect();
        if lens.len() > MOST_JOINED || !self.might_gain(2) {
            return;
        }
        // The factor that gives the two passes tiles of one size.
        let outer = STRIDED_LINES * lens.get(2).map_or(1.0, |&n| n as f64);
        let even = (lens[1] as f64 * outer / lens[0] as f64).sqrt();
        let distance = |&first: &usize| (first as f64 / even).ln().abs();
        let mut firsts = divisors(lens[1], LONGEST_SHARED_FACTOR);
        firsts.retain(|&first| first > 1 && first < lens[1]);
        firsts.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        for first in firsts.into_iter().take(OTHER_CUTS) {
            let mut schedule = simplest.clone();
            schedule.0[1].factors = vec![first, lens[1] / first];
            schedule.0[1..].iter_mut().for_each(|axis| axis.method = Method::JoinsPrevious);
            self.consider(schedule);
        }
    }
}
