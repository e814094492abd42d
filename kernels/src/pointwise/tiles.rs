//! Divides a strided problem among groups.
//!
//! A group covers a tile whose sides are powers of two, so a thread finds its place in it from
//! bits of its index, and only the group's own index is divided. The tile is long along the
//! dimensions in which the output and the input are contiguous, so both move whole cache sectors.

use crossfft_core::problem::Dim;

/// The dimensions that a launch takes as arguments. The rest are in a table.
pub(super) const DIRECT_RANK: usize = 4;

/// The log of the run of neighbouring elements that makes good use of the memory bus.
const RUN_BITS: u32 = 4;

/// One dimension, and the bits of a thread's index that run along it.
pub(super) struct Tiled {
    dim: Dim,
    shift: u32,
    bits: u32,
}

/// What a kernel is told about a dimension. A thread's place in a tile is `bits` bits of its
/// number, from `shift` up.
pub(super) struct Fields<T> {
    pub shift: T,
    pub bits: T,
    pub len: T,
    pub input_start: T,
    pub input_extent: T,
    pub input_stride: T,
    pub output_start: T,
    pub output_extent: T,
    pub output_stride: T,
    pub factor_stride: T,
}

/// The number of [`Fields`].
pub(super) const FIELDS: usize = 10;

impl<T> Fields<T> {
    /// Makes each field, in order, from its place and its name.
    pub(super) fn from_fn(mut field: impl FnMut(usize, &'static str) -> T) -> Self {
        Self {
            shift: field(0, "shift"),
            bits: field(1, "bits"),
            len: field(2, "len"),
            input_start: field(3, "input_start"),
            input_extent: field(4, "input_extent"),
            input_stride: field(5, "input_stride"),
            output_start: field(6, "output_start"),
            output_extent: field(7, "output_extent"),
            output_stride: field(8, "output_stride"),
            factor_stride: field(9, "factor_stride"),
        }
    }
}

impl Tiled {
    /// The values of its [`Fields`], in order.
    pub(super) fn fields(&self) -> [i64; FIELDS] {
        let Dim { len, input: x, output: y, factor_stride, .. } = self.dim;
        [
            self.shift.into(),
            self.bits.into(),
            len as i64,
            x.start as i64,
            x.extent as i64,
            x.stride as i64,
            y.start as i64,
            y.extent as i64,
            y.stride as i64,
            factor_stride as i64,
        ]
    }
}

/// At least [`DIRECT_RANK`] dimensions, of which each thread covers `unroll` elements of the
/// first, and the number of groups. `batch` is in canonical order.
pub(super) fn tile(batch: &[Dim], threads: usize, unroll: usize) -> (Vec<Tiled>, usize) {
    let mut dims: Vec<Dim> = batch.iter().rev().copied().collect();
    dims.sort_by_key(|dim| dim.output.extent == 1);
    let read_fastest = (0..dims.len())
        .filter(|&k| dims[k].input.stride != 0 && dims[k].output.extent > 1)
        .min_by_key(|&k| dims[k].input.stride.unsigned_abs());
    let transposes = read_fastest.filter(|&k| k > 0).map(|k| dims[1..=k].rotate_right(1)).is_some();
    dims.resize(dims.len().max(DIRECT_RANK), Dim::new(1, 0, 0));

    let longest = (0..DIRECT_RANK).rev().max_by_key(|&k| dims[k].output.extent).unwrap_or(0);
    let steps = |k: usize| dims[k].output.extent.div_ceil(if k == longest { unroll } else { 1 });
    let mut bits = vec![0; dims.len()];
    let mut left = threads.ilog2();
    for (k, bits) in bits.iter_mut().enumerate() {
        let most = if k == 0 && transposes { left.min(RUN_BITS) } else { left };
        let most = most.min(steps(k).next_power_of_two().ilog2());
        let least = if k <= usize::from(transposes) { most.min(RUN_BITS) } else { 0 };
        let wastes_little = |b: &u32| steps(k).next_multiple_of(1 << b) * 4 <= steps(k) * 5;
        *bits = (least..=most).rev().find(wastes_little).unwrap_or(least);
        left -= *bits;
    }
    bits[longest] += left;

    let groups = (0..dims.len()).map(|k| steps(k).div_ceil(1 << bits[k])).product();
    let shift = |k: usize| bits[..k].iter().sum();
    let mut tiled: Vec<_> =
        (0..dims.len()).map(|k| Tiled { dim: dims[k], shift: shift(k), bits: bits[k] }).collect();
    tiled[..=longest].rotate_right(1);
    (tiled, groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lanes_used(batch: &[Dim]) -> f64 {
        let elements: usize = batch.iter().map(|dim| dim.output.extent).product();
        elements as f64 / (tile(batch, 256, 4).1 * 1024) as f64
    }

    #[test]
    fn few_threads_idle() {
        for row in [2, 3, 17, 100, 513, 4099, 1 << 20] {
            let batch = [Dim::new(10_000, row as isize + 1, row as isize), Dim::new(row, 1, 1)];
            assert!(lanes_used(&batch) > 0.5, "rows of {row}: {}", lanes_used(&batch));
        }
    }

    #[test]
    fn a_transposition_is_tiled_along_both_sides() {
        let batch =
            [Dim::new(1024, 1, 1 << 18), Dim::new(512, 1 << 19, 512), Dim::new(512, 1024, 1)];
        let (tiled, _) = tile(&batch, 256, 4);
        let bits = |pick: fn(&Dim) -> isize| tiled.iter().find(|t| pick(&t.dim) == 1).unwrap().bits;
        assert_eq!((bits(|dim| dim.input.stride), bits(|dim| dim.output.stride)), (4, 4));
    }
}
