//! Chooses a schedule: first how to cut each axis, then which axes share a pass.

use std::collections::HashMap;

use crossfft_core::problem::Problem;

use super::{Passes, Schedule, Transform, Treatment, passes};
use crate::Limits;
use crate::generator::bluestein;
use crate::generator::integers::{divisors, small_factors};
use crate::generator::pass::{Flow, Pass};
use crate::generator::tile::{LAUNCH_CYCLES, estimate, floor, largest_prime};

/// The most axes in one pass.
const MOST_JOINED: usize = 3;

/// A schedule that the device can run.
#[derive(Clone, Debug)]
pub(in crate::generator) struct Plan {
    pub schedule: Schedule,
    pub passes: Passes,
    pub cycles: f64,
}

struct Search<'a> {
    problem: &'a Problem,
    transform: Transform,
    limits: &'a Limits,
    tiles: HashMap<Pass, Option<f64>>,
    plans: Vec<Plan>,
    best: Schedule,
    /// The passes of `best` that fit no tile, and the cycles of the others.
    best_cost: (usize, f64),
    /// The cycles that one pass takes at the least.
    floor: f64,
}

/// The schedules that were costed and that the device can run, the best first.
pub(in crate::generator) fn plans(
    problem: &Problem,
    transform: Transform,
    limits: &Limits,
) -> Vec<Plan> {
    let simplest = Schedule::simplest(problem, transform);
    let (axes, best) = (simplest.0.len(), simplest.clone());
    let (tiles, plans, best_cost) = (HashMap::new(), Vec::new(), (usize::MAX, 0.0));
    let mut search =
        Search { problem, transform, limits, tiles, plans, best, best_cost, floor: 0.0 };
    search.consider(simplest.clone());
    for axis in 0..axes {
        search.cut(axis, &simplest.0[axis]);
    }
    if transform.trig.is_none() && axes > 1 {
        search.join();
        search.share_second_axis(&simplest);
    }
    search.plans.sort_by(|a, b| a.cycles.total_cmp(&b.cycles));
    search.plans
}

/// Up to `breadth` ways to write `n` as `count` pieces of about equal length.
fn cuts(n: usize, count: u32, breadth: usize) -> Vec<Vec<usize>> {
    if count == 1 {
        return vec![vec![n]];
    }
    let even = (n as f64).powf(f64::from(count).recip());
    let mut firsts = divisors(n, ((even * 64.0) as usize).min(1 << 15));
    firsts.retain(|&first| first > 1 && first < n);
    // Pieces that are multiples of a sector's worth of elements keep every access aligned.
    let misfit = |d: usize| f64::from(2 - d.trailing_zeros().min(2)) * 0.2;
    let distance = |&d: &usize| (d as f64 / even).ln().abs() + misfit(d) + misfit(n / d);
    firsts.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let cut = |first: usize| Some([vec![first], cuts(n / first, count - 1, 1).pop()?].concat());
    firsts.into_iter().filter_map(cut).take(breadth).collect()
}

impl Search<'_> {
    fn consider(&mut self, schedule: Schedule) {
        let Some(passes) = passes(self.problem, self.transform, &schedule) else { return };
        if self.plans.iter().any(|plan| plan.schedule == schedule) {
            return;
        }
        self.floor =
            if self.floor == 0.0 { floor(&passes.passes[0], self.limits) } else { self.floor };
        let best = |pass: &Pass| {
            let search = |pass: &Pass| estimate(pass, self.limits);
            *self.tiles.entry(pass.clone()).or_insert_with_key(search)
        };
        let costs: Vec<_> = passes.passes.iter().filter_map(best).collect();
        let cycles = costs.iter().map(|cycles| cycles + LAUNCH_CYCLES).sum();
        let cost = (passes.passes.len() - costs.len(), cycles);
        if cost < self.best_cost {
            (self.best, self.best_cost) = (schedule.clone(), cost);
        }
        if cost.0 == 0 {
            self.plans.push(Plan { schedule, passes, cycles });
        }
    }

    /// Whether `extra` more passes than axes could still beat the best so far.
    fn might_gain(&self, extra: usize) -> bool {
        let ways = if self.transform.flow == Flow::Convolve { 2 } else { 1 };
        let passes = (self.best.0.len() + extra - 1) * ways + 1;
        self.best_cost.0 > 0
            || self.best_cost.1 > passes as f64 * (self.floor * 1.05 + LAUNCH_CYCLES)
    }

    fn try_pieces(&mut self, axis: usize, pieces: Vec<usize>, chirped: bool) {
        let mut schedule = self.best.clone();
        (schedule.0[axis].pieces, schedule.0[axis].chirped) = (pieces, chirped);
        self.consider(schedule);
    }

    fn cut(&mut self, axis: usize, whole: &Treatment) {
        let n = whole.pieces[0];
        // Pieces shorter than this waste a pass.
        let counts = |n: usize| {
            (2..=12)
                .filter(move |&count| n >= 1 << (4 * count) >> 2)
                .skip_while(move |&count| n.ilog2() > 13 * count)
                .take(4)
        };
        for count in counts(n) {
            if self.might_gain(count as usize - 1) {
                for pieces in cuts(n, count, if count == 2 { 6 } else { 3 }) {
                    self.try_pieces(axis, pieces, false);
                }
            }
        }
        let prime = largest_prime(self.problem.precision(), self.limits);
        if self.transform.flow == Flow::Convolve || small_factors(n, prime).1 == 1 {
            return;
        }
        for m in bluestein::paddings(n, 2) {
            for count in counts(m) {
                if self.might_gain(4 * count as usize - 4) {
                    for pieces in cuts(m, count, 3) {
                        self.try_pieces(axis, pieces, true);
                    }
                }
            }
        }
    }

    /// Tries each run of axes in one pass. Joins stay once they gain, so later ones add to them.
    fn join(&mut self) {
        let apart = self.best.clone();
        let can_join = |t: &Treatment| !(t.chirped || t.real && t.pieces.len() > 1);
        for start in 0..apart.0.len() - 1 {
            let bases = [self.best.clone(), apart.clone()];
            for mut schedule in bases {
                schedule.0[start].joined &= schedule.0[start].pieces.len() > 1;
                for axis in start + 1..apart.0.len().min(start + MOST_JOINED) {
                    if !(can_join(&apart.0[axis - 1]) && can_join(&apart.0[axis])) {
                        break;
                    }
                    schedule.0[axis].joined = true;
                    self.consider(schedule.clone());
                }
            }
        }
    }

    /// Tries the first axis with one piece of the second, and its other piece with the third.
    fn share_second_axis(&mut self, simplest: &Schedule) {
        let lens: Vec<_> = simplest.0.iter().map(|treatment| treatment.pieces[0]).collect();
        if lens.len() > 3 || self.best_cost.0 == 0 && self.best_cost.1 < self.floor * 2.2 {
            return;
        }
        // The second pass also holds a few lines, for the sake of its accesses.
        let (inner, outer) = (lens[0] as f64, 8.0 * lens.get(2).map_or(1.0, |&n| n as f64));
        let even = (lens[1] as f64 * outer / inner).sqrt();
        let mut firsts = divisors(lens[1], 1024);
        firsts.retain(|&first| first > 1 && first < lens[1]);
        firsts.sort_by_key(|&first| ((first as f64 / even).ln().abs() * 1e6) as u64);
        for first in firsts.into_iter().take(3) {
            let mut schedule = simplest.clone();
            schedule.0[1].pieces = vec![first, lens[1] / first];
            schedule.0[1..].iter_mut().for_each(|treatment| treatment.joined = true);
            self.consider(schedule);
        }
    }
}
