//! How well a tile's loads or stores fill the sectors and the cache lines that they touch.

use super::Constants;
use crate::generator::layout::{Form, Memory};
use crate::generator::pass::{Pass, Side, Transfer};
use crate::generator::tile::{LINES, Role, Stage, Tile, WARP};

/// A line of the first-level cache, and a row of shared memory.
pub(super) const CACHE_LINE_BYTES: f64 = 128.0;
/// The least that device memory moves.
const SECTOR_BYTES: usize = 32;
const PAGE_BYTES: usize = 2 << 20;
/// The pages whose translations a unit keeps at hand.
const MAPPED_PAGES: usize = 64;

/// The constants in which loads and stores differ.
pub(super) struct Costs {
    run_waste: f64,
    run_split_waste: f64,
    tile_waste: f64,
    tile_split_waste: f64,
    mirrored_waste: f64,
    pub hold_cycles: f64,
    pub l2_bytes_per_cycle: f64,
}

/// A pass's load or store, as a tile's digits see it.
pub(super) struct Stream {
    pub costs: Costs,
    /// Whether the array is in shared memory.
    pub is_on_chip: bool,
    /// Whether an access takes every other element, as the samples of a cosine transform's rows are.
    alternates: bool,
    /// Whether it is on the frequency side, and whether it is a real pass's that keeps every bin.
    is_spectrum: bool,
    is_unhalved: bool,
    /// The useful bytes of one line.
    pub line_bytes: f64,
    /// The stride of each digit, in elements; and the digits from the least stride up.
    strides: Vec<usize>,
    by_address: Vec<usize>,
    /// The lines that lie evenly spaced, and the bitwise or of the strides between the rest.
    even_lines: usize,
    uneven_strides: usize,
    /// The bytes of one access.
    width: usize,
    /// The pages that one line touches.
    pages: usize,
}

/// Contiguous bytes, and the power of two that the start of each such run is a multiple of.
pub(super) struct Run {
    pub bytes: usize,
    alignment: usize,
}

impl Run {
    /// The bytes that it wastes for each useful one, of `waste` and of `split_waste` more if it
    /// splits a sector.
    fn waste(&self, waste: f64, split_waste: f64) -> f64 {
        (waste + if self.alignment < SECTOR_BYTES { split_waste } else { 0.0 }) / self.bytes as f64
    }
}

/// For each useful byte: the bytes of device memory that are wasted, and those of the cache that are taken.
pub(super) struct Traffic {
    pub waste: f64,
    pub cache_bytes: f64,
}

impl Stream {
    /// The load and the store.
    pub fn both(pass: &Pass, tile: &Tile, constants: &Constants) -> [Self; 2] {
        let load = Costs {
            run_waste: constants.load_run_waste,
            run_split_waste: constants.load_run_split_waste,
            tile_waste: constants.load_tile_waste,
            tile_split_waste: constants.load_tile_split_waste,
            mirrored_waste: constants.mirrored_load_waste,
            hold_cycles: constants.load_hold_cycles,
            l2_bytes_per_cycle: constants.l2_load_bytes_per_cycle,
        };
        let store = Costs {
            run_waste: constants.store_run_waste,
            run_split_waste: constants.store_run_split_waste,
            tile_waste: constants.store_tile_waste,
            tile_split_waste: constants.store_tile_split_waste,
            mirrored_waste: constants.mirrored_run_waste,
            hold_cycles: constants.store_hold_cycles,
            l2_bytes_per_cycle: constants.l2_store_bytes_per_cycle,
        };
        [
            Self::new(pass, tile, &pass.load, pass.flow.load_side(), load),
            Self::new(pass, tile, &pass.store, pass.flow.store_side(), store),
        ]
    }

    fn new(pass: &Pass, tile: &Tile, transfer: &Transfer, side: Side, costs: Costs) -> Self {
        let layout = &transfer.layout;
        let strides: Vec<_> =
            (0..tile.digits.len()).map(|id| tile.address_stride(pass, layout, side, id)).collect();
        let mut by_address = tile.by_address(pass, layout, side);
        by_address.retain(|&id| tile.digits[id].role != Role::Correlation);
        let (mut even_lines, mut uneven_strides) = (1, 0);
        for &dim in &pass.loops {
            if layout.stride(dim) == strides[LINES].saturating_mul(even_lines) {
                even_lines *= pass.lens[dim];
            } else {
                uneven_strides |= layout.stride(dim);
            }
        }
        let width = layout.access_bytes(pass.precision);
        let pages_along = |&dim: &usize| {
            let span = layout.stride(dim).saturating_mul(pass.lens[dim]).saturating_mul(width);
            (span / PAGE_BYTES).min(pass.lens[dim])
        };
        Self {
            costs,
            is_on_chip: layout.memory == Memory::Shared,
            alternates: matches!(layout.form, Form::TrigSignal(_))
                && layout.coordinates.last().is_some_and(|axis| axis.stride.abs() == 1),
            is_spectrum: side == Side::Frequency,
            is_unhalved: pass.is_real()
                && tile.digits.iter().all(|digit| digit.role != Role::Halved),
            line_bytes: pass.bytes(transfer) / pass.lines() as f64,
            strides,
            by_address,
            even_lines,
            uneven_strides,
            width,
            pages: pass.axes.iter().map(pages_along).max().unwrap_or(0),
        }
    }

    pub fn traffic(&self, tile: &Tile, stage: &Stage, constants: &Constants) -> Traffic {
        let mut of_warp = self.run(tile, &stage.order);
        of_warp.bytes = of_warp.bytes.min(WARP * self.width);
        let of_tile = self.run(tile, &self.by_address);

        let leads = stage.order.first().map(|&id| tile.digits[id].role);
        let is_mirrored = leads == Some(Role::Halved) && self.is_spectrum;
        let mirrored = if is_mirrored { self.costs.mirrored_waste } else { 0.0 };
        let far = if self.pages > MAPPED_PAGES { constants.far_run_waste } else { 0.0 };
        let is_repeated = stage.loads && self.is_spectrum && self.is_unhalved;
        let repeated = if is_repeated { constants.repeated_load_waste } else { 0.0 };
        let waste = repeated
            + of_warp.waste(self.costs.run_waste + mirrored, self.costs.run_split_waste)
            + of_tile.waste(self.costs.tile_waste + far, self.costs.tile_split_waste);

        let (run, in_one_line) = (of_warp.bytes as f64, CACHE_LINE_BYTES.min(of_warp.bytes as f64));
        let straddling = (in_one_line - of_warp.alignment as f64).max(0.0);
        let taken = run.max(CACHE_LINE_BYTES) + straddling * constants.straddle_waste;
        if self.alternates {
            let cache_bytes = constants.alternate_lines * taken / run;
            return Traffic { waste: waste + constants.alternate_waste, cache_bytes };
        }
        Traffic { waste, cache_bytes: taken / run }
    }

    /// The run that `digits` cover in turn.
    pub fn run(&self, tile: &Tile, digits: &[usize]) -> Run {
        /// No alignment past this many elements matters.
        const AMPLE_ALIGNMENT: usize = 128;
        let (mut elements, mut steps) = (1, self.uneven_strides);
        for &id in digits {
            let size = tile.local_size(id);
            if self.strides[id] == elements {
                elements *= if id == LINES { size.min(self.even_lines) } else { size };
            } else if size > 1 || (id == LINES && self.even_lines > 1) {
                steps |= self.strides[id];
            }
        }
        let alignment = self.width << (steps | elements | AMPLE_ALIGNMENT).trailing_zeros();
        Run { bytes: elements * self.width, alignment }
    }
}
