//! How a group of threads transforms a few lines on chip.
//!
//! A tile is a small array whose dimensions are *digits*: each transformed length is written in
//! mixed radix, and one more digit counts the lines. A stage transforms one digit, with each
//! butterfly in one thread's registers, and writes it back where it lay, so a stage needs one
//! barrier and any number of threads will do. As in Stockham's algorithm nothing sorts the result:
//! a digit has one weight on the time side and another on the frequency side, and a stage that
//! touches device memory maps its butterflies to threads in the order of that side's addresses.

mod banks;
mod digits;
mod mapping;
mod occupancy;
mod radices;
mod stages;

use std::fmt;

pub(super) use banks::lay_out;
pub(super) use digits::{Digit, LINES, Role};
pub(super) use mapping::ThreadMapping;
pub(super) use occupancy::{Residency, WARP};
pub(super) use radices::{Factoring, factorings, largest_prime};
pub(super) use stages::{Operation, Stage};

use super::layout::Layout;
use super::pass::{Pass, Side};
use crate::Limits;
use crate::tree::GroupShape;

/// The bytes of twiddles for one stage that stay in the first-level cache beside streaming data.
const CACHED_TWIDDLE_BYTES: usize = 2048;
/// The bytes that a thread should have in flight, to keep the memory bus busy.
const IN_FLIGHT_BYTES: usize = 96;
/// The elements that a processor's work item holds at once.
const IN_FLIGHT_ON_A_CPU: usize = 8;

/// A pass and the tile that runs it. For Bluestein's algorithm on chip, the pass is the padded one.
#[derive(Clone, Debug)]
pub(super) struct TiledPass {
    pub pass: Pass,
    pub tile: Tile,
}

impl TiledPass {
    pub fn tiles_per_item(&self) -> usize {
        self.pass.lines_per_item().div_ceil(self.tile.lines())
    }
}

/// Where a tile lies between its stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exchange {
    /// In shared memory.
    InPlace,
    /// In registers. Its real and imaginary parts each pass through shared memory in so many windows.
    InParts { windows: usize },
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
    pub occupancy: usize,
    pub exchange: Exchange,
    /// The positions that one group's part of the tile takes, with padding.
    pub shared_elements: usize,
    pub element_bytes: usize,
    /// The elements that a thread may hold at once, from one butterfly or several.
    in_flight: usize,
    /// The multipliers besides its own twiddles that an element meets: a filter, a four-step twiddle.
    extra_multipliers: usize,
}

impl Tile {
    /// A tile of one line, for one thread, that is not yet laid out in shared memory.
    pub fn new(pass: &Pass, factoring: &Factoring, limits: &Limits) -> Self {
        let convolves = pass.filter.is_some() || !factoring.correlation.is_empty();
        let mut tile = Self {
            digits: digits::digits(pass, factoring),
            stages: Vec::new(),
            threads: 1,
            cluster: 1,
            spread: None,
            occupancy: 1,
            exchange: Exchange::InPlace,
            shared_elements: 0,
            element_bytes: 2 * pass.precision.bytes(),
            in_flight: IN_FLIGHT_ON_A_CPU,
            extra_multipliers: usize::from(convolves)
                + usize::from(pass.time_transfer().twiddle.is_some()),
        };
        tile.stages = stages::stages(&tile, pass, factoring);
        if limits.is_gpu {
            // A thread may hold as much as its largest butterfly needs anyway.
            let radices = tile.stages.iter().map(|stage| tile.radix(stage));
            tile.in_flight = radices.fold(IN_FLIGHT_BYTES / tile.element_bytes, usize::max);
        }
        tile
    }

    /// The elements of an array between neighbours along a digit.
    pub fn address_stride(&self, pass: &Pass, layout: &Layout, side: Side, id: usize) -> usize {
        match (id, pass.loops.first()) {
            (LINES, Some(&dim)) => layout.stride(dim),
            (LINES, None) => usize::MAX,
            _ => layout.stride(self.digits[id].dim).saturating_mul(self.digits[id].weight(side)),
        }
    }

    /// The digits, from the one with the least stride in an array to the one with the greatest.
    pub fn by_address(&self, pass: &Pass, layout: &Layout, side: Side) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.digits.len()).collect();
        order.sort_by_key(|&id| match self.address_stride(pass, layout, side, id) {
            // A digit that the array is broadcast along keeps the rank that the data gives it.
            0 => self.address_stride(pass, &pass.store.layout, Side::Time, id),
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

    /// The size of one access to shared memory.
    pub fn shared_access_bytes(&self) -> usize {
        if self.exchange == Exchange::InPlace { self.element_bytes } else { self.element_bytes / 2 }
    }

    /// The times that the tile's positions go round shared memory.
    pub fn windows(&self) -> usize {
        if let Exchange::InParts { windows } = self.exchange { windows } else { 1 }
    }

    /// The positions that shared memory holds at a time.
    pub fn window_len(&self) -> usize {
        self.shared_elements.div_ceil(self.windows())
    }

    pub fn shared_bytes(&self) -> usize {
        self.window_len() * self.shared_access_bytes()
    }

    /// The shared memory that it would take with no padding. A single stage needs none.
    pub fn unpadded_bytes(&self) -> usize {
        let elements = if self.stages.len() == 1 { 0 } else { self.elements() };
        elements.div_ceil(self.windows()) * self.shared_access_bytes()
    }

    /// The positions that fit in so many bytes of shared memory.
    pub fn positions_in(&self, bytes: usize) -> usize {
        bytes / self.shared_access_bytes() * self.windows()
    }

    pub fn group_shape(&self) -> GroupShape {
        GroupShape { threads: self.threads, occupancy: self.occupancy, cluster: self.cluster }
    }

    /// Whether a stage looks up all of its `count` twiddles, which is cheaper than their products
    /// as long as they stay in the cache.
    pub fn looks_up_all(&self, count: usize) -> bool {
        count.saturating_mul(self.element_bytes) <= CACHED_TWIDDLE_BYTES
    }

    /// The digit that a stage transforms.
    pub fn digit(&self, stage: &Stage) -> Option<&Digit> {
        stage.digit.map(|id| &self.digits[id])
    }

    pub fn radix(&self, stage: &Stage) -> usize {
        self.digit(stage).map_or(1, |digit| digit.radix)
    }

    pub fn butterflies(&self, stage: &Stage) -> usize {
        stage.order.iter().map(|&id| self.local_size(id)).product()
    }

    /// Whether each of a stage's butterflies has elements in every group of the cluster.
    pub fn spans_cluster(&self, stage: &Stage) -> bool {
        stage.digit.is_some() && stage.digit == self.spread
    }

    pub fn describe_stage(&self, stage: &Stage) -> String {
        match (stage.digit, stage.operation.multiplies()) {
            (None, false) => "move".into(),
            (None, true) => "product".into(),
            (Some(_), false) => format!("radix {}", self.radix(stage)),
            (Some(_), true) => format!("radix {0}, product, radix {0}", self.radix(stage)),
        }
    }

    /// The stages, as in `move 16 (16) 16 move`. A radix in brackets runs there and back around a
    /// product, `r` marks a real one, and `/n` one that a cluster shares out.
    pub fn describe_stages(&self) -> String {
        let describe = |stage: &Stage| {
            let digit = self.digit(stage);
            let mut text = digit.map_or("move".into(), |digit| digit.radix.to_string());
            if digit.is_some_and(|digit| digit.role == Role::Halved) {
                text.push('r');
            }
            if self.spans_cluster(stage) {
                text += &format!("/{}", self.cluster);
            }
            if stage.operation.multiplies() { format!("({text})") } else { text }
        };
        self.stages.iter().map(describe).collect::<Vec<_>>().join(" ")
    }
}

/// The stages, then the shape of a group and how many a unit holds. Tuning files store this.
impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stages, lines) = (self.describe_stages(), self.lines());
        write!(f, "{stages} by {lines} lines on {} threads x{}", self.threads, self.occupancy)?;
        match self.exchange {
            Exchange::InPlace => Ok(()),
            Exchange::InParts { windows } => write!(f, " in {} parts", 2 * windows),
        }
    }
}
