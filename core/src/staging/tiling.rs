//! A batch of transforms cut into tiles, each of which is packed on the device. This is plain data.
//!
//! A tile is a box of the batch: whole along the inner dimensions, a range of the next, and one
//! index of the rest. Every tile runs the same problem; the last along a dimension may fill only a
//! part of it, which is harmless as items are independent.

use std::cmp::Reverse;

use super::runs::Runs;
use crate::problem::{Dim, Domain, Kind, Placement, Problem};
use crate::{Precision, Result};

/// Keeps each array of a tile as aligned as a fresh allocation.
const ALIGNMENT: usize = 256;

/// A transform of arrays on the host. Unlike a [`Problem`]'s, its input and output may overlap
/// within an item.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub(super) kind: Kind,
    pub(super) batch: Vec<Dim>,
    pub(super) axes: Vec<Dim>,
    /// Whether the input and the output are split.
    pub(super) split: [bool; 2],
    pub(super) factor: Option<Domain>,
}

/// One operand of a tile. Its lists have the batch first, then the axes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Packed {
    element_bytes: usize,
    extents: Vec<usize>,
    host: Vec<isize>,
    device: Vec<isize>,
    /// The origin of each plane in the tile's memory: none, one, or two if the operand is split.
    pub(super) origins: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tiling {
    /// What the device runs for each tile.
    pub(super) problem: Problem,
    /// The input, the output and the factor.
    pub(super) operands: [Packed; 3],
    /// The bytes that they take together.
    pub(super) bytes: usize,
    /// The length of each batch dimension, outermost first, and that of a tile along it.
    cuts: Vec<(usize, usize)>,
}

impl Job {
    pub(super) fn of(problem: &Problem) -> Self {
        Self {
            kind: problem.kind(),
            batch: problem.batch().to_vec(),
            axes: problem.axes().to_vec(),
            split: [problem.has_split_input(), problem.has_split_output()],
            factor: problem.factor_domain(),
        }
    }

    /// The input, the output and the factor, for tiles of these batch lengths, and their size.
    fn pack(&self, precision: Precision, lengths: &[usize]) -> ([Packed; 3], usize) {
        let domains =
            [Some(self.kind.input_domain()), Some(self.kind.output_domain()), self.factor];
        let mut end = 0usize;
        let operands = std::array::from_fn(|operand| {
            let extent = |(index, dim): (usize, &Dim)| match operand {
                0 => dim.input.extent,
                1 => dim.output.extent,
                _ if self.kind == Kind::RealConvolve && index + 1 == self.axes.len() => {
                    dim.len / 2 + 1
                }
                _ => dim.len,
            };
            let stride =
                |dim: &Dim| [dim.input.stride, dim.output.stride, dim.factor_stride][operand];
            let extents = lengths.iter().copied().chain(self.axes.iter().enumerate().map(extent));
            let host: Vec<_> = self.batch.iter().chain(&self.axes).map(stride).collect();
            let mut packed = Packed {
                extents: extents.collect(),
                device: vec![0; host.len()],
                host,
                ..Packed::default()
            };
            let Some(domain) = domains[operand] else { return packed };

            // The host's order and directions are kept, so that its runs stay long.
            let mut order: Vec<_> =
                (0..packed.host.len()).filter(|&k| packed.host[k] != 0).collect();
            order.sort_by_key(|&k| packed.host[k].unsigned_abs());
            let (mut len, mut origin) = (1, 0);
            for k in order {
                packed.device[k] = packed.host[k].signum() * len as isize;
                origin += if packed.host[k] < 0 { (packed.extents[k] - 1) * len } else { 0 };
                len *= packed.extents[k];
            }
            let planes = if self.split.get(operand) == Some(&true) { 2 } else { 1 };
            packed.element_bytes = precision.bytes() * domain.parts() / planes;
            for _ in 0..planes {
                packed.origins.push(end + origin * packed.element_bytes);
                end += (len * packed.element_bytes).next_multiple_of(ALIGNMENT);
            }
            packed
        });
        (operands, end)
    }

    /// The memory that a tile of one item takes.
    pub(super) fn item_bytes(&self, precision: Precision) -> usize {
        self.pack(precision, &vec![1; self.batch.len()]).1
    }

    /// Tiles of at most `target` bytes, or of one item if that is larger. `whole` gives the
    /// precision and the scaling.
    pub(super) fn tiling(mut self, whole: &Problem, target: usize) -> Result<Tiling> {
        self.batch.sort_by_key(|dim| Reverse(dim.output.stride.unsigned_abs()));
        let (precision, mut lengths) = (whole.precision(), vec![1; self.batch.len()]);
        for (k, dim) in self.batch.iter().enumerate().rev() {
            let (mut fits, mut too_long) = (1, dim.len + 1);
            while too_long - fits > 1 {
                lengths[k] = fits.midpoint(too_long);
                let small = self.pack(precision, &lengths).1 <= target;
                *if small { &mut fits } else { &mut too_long } = lengths[k];
            }
            lengths[k] = dim.len.div_ceil(dim.len.div_ceil(fits));
            if lengths[k] < dim.len {
                break;
            }
        }
        let (operands, bytes) = self.pack(precision, &lengths);

        let batch = lengths.iter().map(|&len| Dim::new(len, 0, 0));
        let mut dims: Vec<_> = batch.chain(self.axes.iter().copied()).collect();
        for (k, dim) in dims.iter_mut().enumerate() {
            [dim.input.stride, dim.output.stride, dim.factor_stride] =
                operands.each_ref().map(|operand| operand.device[k]);
        }
        let axes = dims.split_off(lengths.len());
        let builder = Problem::builder(self.kind, precision)
            .batch(dims)
            .axes(axes)
            .scaling(whole.scaling())
            .split_input(self.split[0])
            .split_output(self.split[1])
            .windowed(whole.is_windowed() && self.factor.is_some());
        // The tile's copy of the input is ours to destroy, where its layout allows that.
        let destructive = builder.clone().placement(Placement::Destructive).build();
        let cuts = self.batch.iter().map(|dim| dim.len).zip(lengths).collect();
        Ok(Tiling { problem: destructive.or_else(|_| builder.build())?, operands, bytes, cuts })
    }
}

impl Tiling {
    pub(super) fn count(&self) -> usize {
        self.cuts.iter().map(|&(len, step)| len.div_ceil(step)).product()
    }

    /// The elements of one operand in a tile, with their offset from the whole operand's origin.
    pub(super) fn runs(&self, operand: usize, mut tile: usize) -> Runs {
        let Packed { element_bytes, extents, host, device, .. } = &self.operands[operand];
        let (mut extents, mut offset) = (extents.clone(), 0);
        for (k, &(len, step)) in self.cuts.iter().enumerate().rev() {
            let start = tile % len.div_ceil(step) * step;
            tile /= len.div_ceil(step);
            extents[k] = step.min(len - start);
            offset += start as isize * host[k];
        }
        let dims = (0..extents.len()).map(|k| (extents[k], host[k], device[k]));
        let mut runs = Runs::new(*element_bytes, dims);
        runs.host += offset * *element_bytes as isize;
        runs
    }

    /// Whether the host is read and written in runs of at least `bytes`.
    pub(super) fn has_long_runs(&self, bytes: usize) -> bool {
        (0..2).all(|operand| self.runs(operand, 0).bytes >= bytes)
    }

    /// Whether every tile has the same factor.
    pub(super) fn shares_factor(&self) -> bool {
        self.cuts
            .iter()
            .zip(&self.operands[2].host)
            .all(|(cut, &stride)| cut.0 == cut.1 || stride == 0)
    }
}
