//! How a group of threads transforms a few lines on chip.
//!
//! A tile is a small array whose dimensions are *digits*: each transformed length is written in
//! mixed radix, and one more digit counts the lines. A stage transforms one digit, with each
//! butterfly in one thread's registers, and writes it back where it lay, so a stage needs one
//! barrier and any number of threads will do. As in Stockham's algorithm no pass sorts the result:
//! a digit has one weight on the time side and another on the frequency side, and a stage that
//! touches device memory deals its butterflies to threads in the order of that side's addresses.

mod banks;
mod cost;
mod deal;
mod occupancy;
mod radices;
mod search;

use std::fmt;

pub(super) use cost::{LAUNCH_CYCLES, floor};
pub(super) use deal::Deal;
pub(super) use radices::{largest_prime, roughness};
pub(super) use search::{Choice, choices, estimate};

use super::pass::{Access, Flow, Pass};

/// The digit that counts lines.
pub(super) const LINES: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Time,
    Frequency,
}

impl Side {
    pub fn of_source(flow: Flow) -> Self {
        if flow == Flow::Backward { Self::Frequency } else { Self::Time }
    }

    pub fn of_sink(flow: Flow) -> Self {
        if flow == Flow::Forward { Self::Frequency } else { Self::Time }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Lines,
    Plain,
    /// Real on the time side, so only bins `0..=radix/2` are kept.
    Halved,
    /// A prime that Rader's algorithm transforms. Its own stages see it as `Correlation` digits.
    Prime,
    /// A digit of the length of Rader's correlation.
    Correlation,
}

#[derive(Clone, Debug)]
pub(super) struct Digit {
    /// The dimension of the pass that it is a digit of.
    pub dim: usize,
    pub role: Role,
    pub radix: usize,
    /// The values that it takes on chip.
    pub size: usize,
    pub time_weight: usize,
    pub frequency_weight: usize,
    /// The elements between neighbours in shared memory.
    pub stride: usize,
}

impl Digit {
    pub fn weight(&self, side: Side) -> usize {
        if side == Side::Time { self.time_weight } else { self.frequency_weight }
    }

    /// Whether this is a digit of the index along `dim`.
    pub fn is_of(&self, dim: usize) -> bool {
        self.dim == dim && !matches!(self.role, Role::Lines | Role::Correlation)
    }

    /// Whether this digit belongs to the same transform as `other` and comes later in it.
    pub fn follows(&self, other: &Self) -> bool {
        let related = match other.role {
            Role::Correlation => self.role == Role::Correlation,
            _ => self.is_of(other.dim),
        };
        related && self.time_weight < other.time_weight
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    /// From the time side to the frequency side.
    Split,
    /// Back again.
    Join,
    /// Both, with a product between them.
    Product,
}

#[derive(Clone, Debug)]
pub(super) struct Stage {
    /// The digit to transform. With none, the stage only moves elements, in memory order.
    pub digit: Option<usize>,
    pub operation: Operation,
    /// The other digits, which number the butterflies; the fastest first.
    pub order: Vec<usize>,
    pub reads_source: bool,
    pub writes_sink: bool,
    /// The accesses to shared memory that each one turns into, once the tile is laid out.
    pub replays: f64,
}

/// The choices that fix a tile's digits and stages.
#[derive(Clone, Debug, Default)]
pub(super) struct Factoring {
    /// A dimension and a radix for each digit, from the time side to the frequency side.
    pub digits: Vec<(usize, usize)>,
    /// The radices of one less than the prime that takes Rader's algorithm, if any does.
    pub correlation: Vec<usize>,
    /// Whether a stage that only moves elements stands at the time side and at the frequency side.
    pub staged: (bool, bool),
    /// Whether a real pass keeps half of its first digit. That halves the work but scatters the bins.
    pub halved: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub digits: Vec<Digit>,
    pub stages: Vec<Stage>,
    pub threads: usize,
    /// The groups that hold the tile between them, and the digit whose values they share out.
    pub cluster: usize,
    pub spread: Option<usize>,
    /// The groups that a compute unit is expected to hold.
    pub resident: usize,
    /// The shared memory of one group, with padding.
    pub shared_elements: usize,
    pub element_bytes: usize,
    /// The elements that a thread may hold at once, from one butterfly or several.
    pub in_flight: usize,
    /// The factors besides its own twiddles that an element meets: a product's, and another pass's.
    extra_factors: usize,
}

impl Tile {
    /// A tile of one line, for one thread, that is not yet laid out in shared memory.
    pub fn new(pass: &Pass, factoring: &Factoring) -> Self {
        let mut tile = Self {
            digits: digits(pass, factoring),
            stages: Vec::new(),
            threads: 1,
            cluster: 1,
            spread: None,
            resident: 1,
            shared_elements: 0,
            element_bytes: 2 * pass.precision.bytes(),
            in_flight: 1,
            extra_factors: usize::from(pass.factor.is_some() || !factoring.correlation.is_empty())
                + usize::from(pass.time_end().twiddle.is_some()),
        };
        let steps = tile.steps(pass.flow, factoring);
        for (position, &(digit, operation)) in steps.iter().enumerate() {
            let (reads_source, writes_sink) = (position == 0, position + 1 == steps.len());
            let correlating = digit.is_some_and(|id| tile.digits[id].role == Role::Correlation);
            let hidden = if correlating { Role::Prime } else { Role::Correlation };
            let (access, side) = match &pass.factor {
                _ if reads_source => (&pass.source.access, Side::of_source(pass.flow)),
                _ if writes_sink => (&pass.sink.access, Side::of_sink(pass.flow)),
                Some(factor) if operation == Operation::Product => (factor, Side::Frequency),
                _ => (&pass.time_end().access, Side::Time),
            };
            let mut order = tile.by_address(pass, access, side);
            order.retain(|&id| Some(id) != digit && tile.digits[id].role != hidden);
            tile.stages.push(Stage {
                digit,
                operation,
                order,
                reads_source,
                writes_sink,
                replays: 1.0,
            });
        }
        tile
    }

    /// The digit and the operation of each stage.
    fn steps(&self, flow: Flow, factoring: &Factoring) -> Vec<(Option<usize>, Operation)> {
        let there_and_back = |mut there: Vec<(Option<usize>, Operation)>| {
            let back: Vec<_> = there.iter().rev().skip(1).map(|s| (s.0, Operation::Join)).collect();
            there.last_mut().into_iter().for_each(|turn| turn.1 = Operation::Product);
            [there, back].concat()
        };
        let operation = if flow == Flow::Backward { Operation::Join } else { Operation::Split };
        let count = factoring.digits.len();
        let correlation = (count + 1..self.digits.len()).map(|id| (Some(id), Operation::Split));
        let is_prime = |id: usize| self.digits[id].role == Role::Prime;
        let mut steps: Vec<_> = (1..=count)
            .map(|id| match is_prime(id) {
                true => there_and_back(correlation.clone().collect()),
                false => vec![(Some(id), operation)],
            })
            .collect();
        if factoring.staged.0 || is_prime(1) {
            steps.insert(0, vec![(None, operation)]);
        }
        if factoring.staged.1 || is_prime(count) {
            steps.push(vec![(None, operation)]);
        }
        if flow == Flow::Backward {
            steps.reverse();
        }
        if flow == Flow::Convolve { there_and_back(steps.concat()) } else { steps.concat() }
    }

    /// The elements of an array between neighbours along a digit.
    pub fn address_stride(&self, pass: &Pass, access: &Access, side: Side, id: usize) -> usize {
        match (id, pass.loops.first()) {
            (LINES, Some(&dim)) => access.stride(dim),
            (LINES, None) => usize::MAX,
            _ => access.stride(self.digits[id].dim).saturating_mul(self.digits[id].weight(side)),
        }
    }

    /// The digits, from the one with the least stride in an array to the one with the greatest.
    fn by_address(&self, pass: &Pass, access: &Access, side: Side) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.digits.len()).collect();
        order.sort_by_key(|&id| match self.address_stride(pass, access, side, id) {
            // A digit that the array is broadcast along keeps the rank that the data gives it.
            0 => self.address_stride(pass, &pass.sink.access, Side::Time, id),
            stride => stride,
        });
        order
    }

    pub fn lines(&self) -> usize {
        self.digits[LINES].size
    }

    /// The length that Rader's algorithm transforms, or 1.
    pub fn prime(&self) -> usize {
        self.digits.iter().find(|digit| digit.role == Role::Prime).map_or(1, |digit| digit.radix)
    }

    /// The values of a digit that one group holds.
    pub fn local_size(&self, id: usize) -> usize {
        let size = self.digits[id].size;
        if self.spread == Some(id) { size / self.cluster } else { size }
    }

    /// The elements that one group holds.
    pub fn elements(&self) -> usize {
        let whole = (0..self.digits.len()).filter(|&id| self.digits[id].role != Role::Correlation);
        whole.map(|id| self.local_size(id)).product()
    }

    pub fn shared_bytes(&self) -> usize {
        self.shared_elements * self.element_bytes
    }

    /// Whether a stage's butterflies span the cluster.
    pub fn is_remote(&self, stage: &Stage) -> bool {
        stage.digit.is_some() && stage.digit == self.spread
    }

    pub fn butterflies(&self, stage: &Stage) -> usize {
        stage.order.iter().map(|&id| self.local_size(id)).product()
    }

    pub fn radix(&self, stage: &Stage) -> usize {
        stage.digit.map_or(1, |id| self.digits[id].radix)
    }

    pub fn describe_stage(&self, stage: &Stage) -> String {
        match (stage.digit, stage.operation) {
            (None, _) => "move".into(),
            (_, Operation::Product) => format!("radix {0}, product, radix {0}", self.radix(stage)),
            _ => format!("radix {}", self.radix(stage)),
        }
    }
}

fn digits(pass: &Pass, factoring: &Factoring) -> Vec<Digit> {
    let digit = |dim, role, radix, time_weight, frequency_weight| {
        let size = if role == Role::Halved { radix / 2 + 1 } else { radix };
        Digit { dim, role, radix, size, time_weight, frequency_weight, stride: 0 }
    };
    let period: usize = factoring.correlation.iter().product();
    let mut digits = vec![digit(0, Role::Lines, 1, 0, 0)];
    let mut done = vec![1; pass.lens.len()];
    for (position, &(dim, radix)) in factoring.digits.iter().enumerate() {
        let role = match position {
            _ if period > 1 && radix == period + 1 => Role::Prime,
            0 if factoring.halved => Role::Halved,
            _ => Role::Plain,
        };
        digits.push(digit(dim, role, radix, pass.lens[dim] / done[dim] / radix, done[dim]));
        done[dim] *= radix;
    }
    let dim = digits.iter().find(|digit| digit.role == Role::Prime).map_or(0, |digit| digit.dim);
    let mut done = 1;
    for &radix in &factoring.correlation {
        digits.push(digit(dim, Role::Correlation, radix, period / done / radix, done));
        done *= radix;
    }
    digits
}

/// The stages, as in `move 16 (16) 16 move`, then the shape of a group and how many a unit holds.
/// A radix in brackets runs
/// there and back around a product, `r` marks a real one, and `/n` one that a cluster shares out.
impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stage in &self.stages {
            let Some(digit) = stage.digit.map(|id| &self.digits[id]) else {
                f.write_str("move ")?;
                continue;
            };
            let real = if digit.role == Role::Halved { "r" } else { "" };
            let spread =
                if self.is_remote(stage) { format!("/{}", self.cluster) } else { "".into() };
            match stage.operation {
                Operation::Product => write!(f, "({}{real}{spread}) ", digit.radix)?,
                _ => write!(f, "{}{real}{spread} ", digit.radix)?,
            }
        }
        write!(f, "by {} lines on {} threads x{}", self.lines(), self.threads, self.resident)
    }
}
