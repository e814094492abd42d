//! The stages of a tile: which digit each transforms, and in what order threads take the rest.

use super::{Factoring, Role, Tile};
use crate::generator::pass::{Flow, Pass, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::generator) enum Operation {
    /// From the time side to the frequency side.
    DecimateInFrequency,
    /// Back again.
    DecimateInTime,
    /// Both, with a product with the pass's filter between them.
    Convolve,
    /// Both, with the product of Rader's correlation between them, for a transform of either direction.
    Correlate { inverse: bool },
}

impl Operation {
    pub fn reads_filter(self) -> bool {
        self == Self::Convolve
    }

    /// Whether it runs there and back around a product.
    pub fn multiplies(self) -> bool {
        matches!(self, Self::Convolve | Self::Correlate { .. })
    }
}

#[derive(Clone, Debug)]
pub(in crate::generator) struct Stage {
    /// The digit to transform. With none, the stage only moves elements, in memory order.
    pub digit: Option<usize>,
    pub operation: Operation,
    /// The other digits, which number the butterflies; the fastest first.
    pub order: Vec<usize>,
    /// Whether it is the pass's first load, and whether it is its last store.
    pub loads: bool,
    pub stores: bool,
    /// The further accesses that bank conflicts add to each, once the tile is laid out.
    pub bank_conflicts: f64,
}

/// The digit and the operation of a stage.
type Action = (Option<usize>, Operation);

/// The stages of a tile that has its digits.
pub(super) fn stages(tile: &Tile, pass: &Pass, factoring: &Factoring) -> Vec<Stage> {
    let actions = actions(tile, pass.flow, factoring);
    let stage = |(position, &(digit, operation)): (usize, &Action)| {
        let (loads, stores) = (position == 0, position + 1 == actions.len());
        let (layout, side) = match &pass.filter {
            _ if loads => (&pass.load.layout, pass.flow.load_side()),
            _ if stores => (&pass.store.layout, pass.flow.store_side()),
            Some(filter) if operation.reads_filter() => (filter, Side::Frequency),
            _ => (&pass.time_transfer().layout, Side::Time),
        };
        // A prime and the digits of its correlation are two views of the same elements.
        let correlates = digit.is_some_and(|id| tile.digits[id].role == Role::Correlation);
        let hidden = if correlates { Role::Prime } else { Role::Correlation };
        let mut order = tile.by_address(pass, layout, side);
        order.retain(|&id| Some(id) != digit && tile.digits[id].role != hidden);
        Stage { digit, operation, order, loads, stores, bank_conflicts: 0.0 }
    };
    actions.iter().enumerate().map(stage).collect()
}

fn actions(tile: &Tile, flow: Flow, factoring: &Factoring) -> Vec<Action> {
    let [forward, backward] = [false, true].map(|inverse| one_way(tile, factoring, inverse));
    match flow {
        Flow::Forward => forward,
        Flow::Backward => backward,
        Flow::Convolve => there_and_back(forward, &backward, Operation::Convolve),
    }
}

/// The stages from the time side to the frequency side, or the other way if `inverse`.
fn one_way(tile: &Tile, factoring: &Factoring, inverse: bool) -> Vec<Action> {
    let operation =
        if inverse { Operation::DecimateInTime } else { Operation::DecimateInFrequency };
    let last = factoring.digits.len();
    let is_prime = |id: usize| tile.digits[id].role == Role::Prime;
    let of_digit = |id: usize| {
        if !is_prime(id) {
            return vec![(Some(id), operation)];
        }
        let correlation = last + 1..tile.digits.len();
        let there = correlation.clone().map(|id| (Some(id), Operation::DecimateInFrequency));
        let back: Vec<_> =
            correlation.rev().map(|id| (Some(id), Operation::DecimateInTime)).collect();
        there_and_back(there.collect(), &back, Operation::Correlate { inverse })
    };
    // Rader's stages keep their own order when the whole runs backward.
    let mut runs: Vec<_> = (1..=last).map(of_digit).collect();
    if factoring.moves_time_side || is_prime(1) {
        runs.insert(0, vec![(None, operation)]);
    }
    if factoring.moves_frequency_side || is_prime(last) {
        runs.push(vec![(None, operation)]);
    }
    if inverse {
        runs.reverse();
    }
    runs.concat()
}

/// `there` and `back`, whose last and first stages become one, which does `turn`.
fn there_and_back(mut there: Vec<Action>, back: &[Action], turn: Operation) -> Vec<Action> {
    there.last_mut().into_iter().for_each(|last| last.1 = turn);
    [&there, &back[1..]].concat()
}
