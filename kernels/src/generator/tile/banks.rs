//! Lays a tile out in shared memory, padded so that neighbouring threads reach different banks.
//!
//! Only a stride's remainder modulo the number of banks matters. Each digit's is chosen in turn, by
//! counting the conflicts of every stage's first threads, until none improves. Another group's
//! memory is reached in sectors, as device memory is, so a stage that spans a cluster sets the
//! order of the digits.

use super::{Role, Stage, Tile};
use crate::generator::pass::{Pass, Side};

/// The bytes that shared memory delivers at once, and those of its narrowest access.
const ROW_BYTES: usize = 128;
const BANK_BYTES: usize = 4;
/// The accesses of each stage that are counted.
const SAMPLES: usize = 6;
/// How much more a trip to another group costs than one to a group's own memory.
const REMOTE_WEIGHT: usize = 3;
/// The most times that every digit's padding is chosen again.
const SWEEPS: usize = 3;

/// Sets every stride and `shared_elements`, within `room` bytes if the tile fits in them.
pub(in crate::generator) fn lay_out(tile: &mut Tile, pass: &Pass, room: usize) {
    if tile.stages.len() == 1 {
        return;
    }
    let nesting = nesting(tile, pass);
    let walks: Vec<_> = tile.stages.iter().map(|stage| walks(tile, stage, &nesting)).collect();
    let remainders = best_remainders(tile, &nesting, &walks, tile.positions_in(room));
    assign(tile, &nesting, &remainders);
    for (position, walks) in walks.iter().enumerate() {
        if let Some(walk) = walks.iter().min_by_key(|walk| walk.conflicts(tile)) {
            let accesses = walk.digits.len().div_ceil(banks(tile) * walk.order.len());
            tile.stages[position].bank_conflicts =
                walk.conflicts(tile) as f64 / (accesses * walk.trips) as f64;
            tile.stages[position].order.clone_from(&walk.order);
        }
    }
}

/// The accesses that one row serves.
fn banks(tile: &Tile) -> usize {
    ROW_BYTES / tile.shared_access_bytes()
}

/// The digits in the order of their strides in shared memory, the least first.
fn nesting(tile: &Tile, pass: &Pass) -> Vec<usize> {
    let mut nesting = match tile.stages.iter().find(|stage| tile.spans_cluster(stage)) {
        Some(remote) => remote.order.iter().copied().chain(remote.digit).collect(),
        None => tile.by_address(pass, &pass.time_transfer().layout, Side::Time),
    };
    // The correlation's digits stay together, in the place of the prime.
    let has_role = |id: usize, role| tile.digits[id].role == role;
    nesting.retain(|&id| !has_role(id, Role::Correlation));
    if let Some(at) = nesting.iter().position(|&id| has_role(id, Role::Prime)) {
        let correlation = (0..tile.digits.len()).filter(|&id| has_role(id, Role::Correlation));
        nesting.splice(at..=at, correlation.rev());
    }
    nesting
}

/// The remainder to pad each nested digit's stride to, if any, so that the tile fits in `room`
/// positions with the fewest conflicts.
fn best_remainders(
    tile: &mut Tile,
    nesting: &[usize],
    walks: &[Vec<Walk>],
    room: usize,
) -> Vec<Option<usize>> {
    let banks = banks(tile);
    // A padding of a digit of size one changes nothing.
    let padded: Vec<_> =
        (1..nesting.len()).rev().filter(|&at| tile.local_size(nesting[at]) > 1).collect();
    let mut best = vec![None; nesting.len()];
    let mut best_score = (true, usize::MAX, usize::MAX);
    let mut try_out = |remainders: &[Option<usize>], best_score: &mut Score| {
        assign(tile, nesting, remainders);
        score_below(*best_score, tile, walks, room).map(|score| *best_score = score).is_some()
    };
    try_out(&best, &mut best_score);
    for _ in 0..SWEEPS {
        let before = best_score;
        for &position in &padded {
            for remainder in 0..banks {
                let former = best[position].replace(remainder);
                if !try_out(&best, &mut best_score) {
                    best[position] = former;
                }
            }
        }
        let (_, conflicts, _) = best_score;
        if best_score == before || conflicts == 0 {
            break;
        }
    }
    best
}

/// Whether a layout overflows its room, its conflicts, and its size. The least is the best.
type Score = (bool, usize, usize);

/// The score of a tile's layout, if that is below `best`. Most are not, and are given up early.
fn score_below(best: Score, tile: &Tile, walks: &[Vec<Walk>], room: usize) -> Option<Score> {
    let first = (tile.shared_elements > room, 0, tile.shared_elements);
    let add_stage = |(overflows, conflicts, size): Score, stage: &Vec<Walk>| {
        let mut least = usize::MAX;
        for walk in stage {
            if least > 0 {
                least = least.min(walk.conflicts(tile));
            }
        }
        Some((overflows, conflicts + least, size)).filter(|score| *score < best)
    };
    walks.iter().try_fold(Some(first).filter(|score| *score < best)?, add_stage)
}

/// Nests the digits, each at the least stride that has its remainder.
fn assign(tile: &mut Tile, nesting: &[usize], remainders: &[Option<usize>]) {
    let banks = banks(tile);
    let top = tile.digits.iter().position(|digit| digit.role == Role::Correlation);
    let (mut extent, mut unit) = (1, None);
    for (&id, remainder) in nesting.iter().zip(remainders) {
        let size = tile.local_size(id);
        let padding = remainder.map_or(0, |r| (r + banks - extent % banks) % banks);
        let stride = if size == 1 { extent } else { extent + padding };
        tile.digits[id].stride = stride;
        if tile.digits[id].role == Role::Correlation {
            unit.get_or_insert(extent);
        }
        // Rader's index 0 lies after the correlation's elements.
        extent = stride * size + unit.filter(|_| top == Some(id)).unwrap_or(0);
    }
    tile.shared_elements = extent;
}

/// One order in which a stage could map its butterflies to threads, and the digits of its first threads.
struct Walk {
    order: Vec<usize>,
    digits: Vec<usize>,
    /// How often the stage passes through shared memory.
    trips: usize,
    remote: bool,
}

/// A stage that touches device memory has one order. Any other may start with any digit.
fn walks(tile: &Tile, stage: &Stage, nesting: &[usize]) -> Vec<Walk> {
    let is_end = stage.loads || stage.stores;
    let mut orders = vec![stage.order.clone()];
    let remote = tile.spans_cluster(stage);
    let reads_filter = stage.operation.reads_filter();
    if !is_end && !remote && !reads_filter {
        for &id in nesting.iter().filter(|&&id| stage.order[1..].contains(&id)) {
            let mut order = stage.order.clone();
            order.sort_by_key(|&other| other != id);
            orders.push(order);
        }
    }
    let threads = (SAMPLES * banks(tile)).min(tile.butterflies(stage));
    let walk = |order: Vec<usize>| {
        let mut digits = Vec::new();
        for mut rest in 0..threads {
            for &id in &order {
                digits.push(rest % tile.local_size(id));
                rest /= tile.local_size(id);
            }
        }
        Walk {
            order,
            digits,
            trips: if is_end { 1 } else { 2 } * if remote { REMOTE_WEIGHT } else { 1 },
            remote,
        }
    };
    orders.into_iter().map(walk).collect()
}

impl Walk {
    /// The extra rows that the sampled accesses take. Rader's positions are as good as random
    /// whatever the padding, so they count as consecutive.
    fn conflicts(&self, tile: &Tile) -> usize {
        let banks = banks(tile);
        let innermost = tile.digits.last().map_or(0, |digit| digit.stride);
        let stride = |&id: &usize| match tile.digits[id].role {
            Role::Prime => innermost,
            _ => tile.digits[id].stride,
        };
        let strides: Vec<_> = self.order.iter().map(stride).collect();
        let extra = |access: &[usize]| {
            let position = |thread: &[usize]| thread.iter().zip(&strides).map(|(d, s)| d * s).sum();
            let positions = access.chunks(strides.len()).map(position);
            if self.remote {
                let step =
                    |last: &mut usize, at: usize| Some(std::mem::replace(last, at) + 1 != at);
                return positions.scan(0, step).skip(1).filter(|&jumps| jumps).count();
            }
            let mut hits = [0; ROW_BYTES / BANK_BYTES];
            positions.for_each(|at: usize| hits[at & (banks - 1)] += 1);
            hits.into_iter().max().unwrap_or(1) - 1
        };
        self.trips * self.digits.chunks(banks * strides.len()).map(extra).sum::<usize>()
    }
}
