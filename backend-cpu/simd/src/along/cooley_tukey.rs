//! The stages of a packed line that is decimated in frequency.
//!
//! Between stages a line lies in scratch memory as *tiles*: runs of vectors, each lane of which is
//! a shorter transform of its own. The first stage makes them, and the last stores them in order.

use std::mem::MaybeUninit;

use crate::butterfly::Butterfly;
use crate::butterfly::points::Points;
use crate::vector::{Vector, element_at, entry, vector_at};
use crate::{Stream, Table};

/// Runs a stage on some lines. The arguments are the caller's array, if the stage has one; the
/// tiles; memory to fetch meanwhile, about as much as the lines hold; the count of lines; and the
/// distance in bytes between them in the caller's array.
///
/// # Safety
/// The array has these lines, there is room for the tiles of each, and the tables hold what
/// [`LineStage`] says.
pub type LineStageKernel = unsafe fn(&LineStage, *mut u8, *mut u8, &Stream, usize, isize);

/// How one line lies in scratch memory.
#[derive(Clone, Copy, Debug)]
pub struct Tiles {
    /// The first radix, which is the count of the shorter transforms. It is at least the lanes.
    pub transforms: usize,
    /// The tiles that hold them.
    pub count: usize,
    /// The vectors of a tile, which are at least the lanes too.
    pub vectors: usize,
    /// The bytes from one tile to the next.
    pub distance: usize,
}

/// What one stage does to each line.
#[derive(Debug)]
pub struct LineStage {
    /// The first, a middle or the last stage of this radix.
    pub kernel: LineStageKernel,
    /// The points of a butterfly.
    pub radix: usize,
    /// The same for all the stages of a transform.
    pub tiles: Tiles,
    /// The bytes from one point of a butterfly to the next: in the caller's array, if the stage has
    /// one, and there negated for an inverse.
    pub butterfly_stride: isize,
    /// The factors of each butterfly's outputs, in the order of use: vectors in the first stage,
    /// and numbers in a middle one. That of a first output is a real scale, in both parts.
    pub twiddles: Option<Table>,
    /// The roots of a radix that has no butterfly of its own.
    pub roots: Option<Table>,
    /// For the last stage: the byte of a tile at which each butterfly's inputs start.
    pub sources: Vec<u32>,
}

impl LineStage {
    #[inline(always)]
    fn open_twiddles(&self) -> *const u8 {
        self.twiddles.as_ref().map_or(std::ptr::null(), Table::open)
    }
}

/// Butterflies on neighbouring elements of a line, which are twiddled and transposed into tiles.
/// The radix is at most `POINTS`.
#[inline(always)]
pub(crate) unsafe fn first<V: Vector, const POINTS: usize>(
    stage: &LineStage,
    butterfly: impl Butterfly,
    [mut line, mut tiles]: [*mut u8; 2],
    &(mut stream): &Stream,
    (lines, distance): (usize, isize),
) {
    let (radix, Tiles { vectors: columns, distance: tile_distance, .. }) =
        (butterfly.radix(), stage.tiles);
    let (stride, table) = (stage.butterfly_stride, stage.open_twiddles());
    let tile_count = radix.div_ceil(V::LANES);
    for _ in 0..lines {
        let (mut twiddles, mut next) = (table, 0);
        while next < columns {
            let column = next.min(columns - V::LANES);
            let inputs = Points::wrapping(butterfly, element_at::<V>(line, column), stride);
            let mut outputs = [MaybeUninit::<V>::uninit(); POINTS];
            butterfly.run(
                // SAFETY: the line has a vector at this column for each point.
                #[inline(always)]
                |index| unsafe { V::load(inputs.at(index)) },
                #[inline(always)]
                |index, x| {
                    stream.fetch::<V>(index);
                    // SAFETY: the table has a vector for each output of each butterfly.
                    let twiddle = unsafe { V::load(vector_at::<V>(twiddles, index)) };
                    let twiddled = if index == 0 { x.mul(twiddle) } else { x.times(twiddle) };
                    outputs[index].write(twiddled).pin();
                },
            );
            for tile in 0..tile_count {
                let first = (tile * V::LANES).min(radix - V::LANES);
                let to = vector_at::<V>(tiles.wrapping_add(tile * tile_distance), column);
                V::transpose(
                    // SAFETY: the butterfly put every output below the radix.
                    #[inline(always)]
                    |lane| unsafe { outputs[first + lane].assume_init() },
                    // SAFETY: the tile has a vector for each column.
                    #[inline(always)]
                    |row, x| unsafe { x.store(vector_at::<V>(to, row)) },
                );
            }
            twiddles = vector_at::<V>(twiddles, radix);
            stream.advance::<V>(radix);
            next += V::LANES;
        }
        line = line.wrapping_offset(distance);
        tiles = tiles.wrapping_add(tile_count * tile_distance);
    }
}

/// Butterflies within each tile, in place.
#[inline(always)]
pub(crate) unsafe fn middle<V: Vector>(
    stage: &LineStage,
    butterfly: impl Butterfly,
    tiles: *mut u8,
    &(mut stream): &Stream,
    lines: usize,
) {
    let (radix, stride, table) = (butterfly.radix(), stage.butterfly_stride, stage.open_twiddles());
    let Tiles { count, vectors, distance, .. } = stage.tiles;
    for tile in 0..lines * count {
        let mut first = tiles.wrapping_add(tile * distance);
        let tile_end = vector_at::<V>(first, vectors);
        while first < tile_end {
            let (mut twiddles, run_end) = (table, first.wrapping_offset(stride));
            while first < run_end {
                let points = Points::new(butterfly, first, stride);
                butterfly.run(
                    // SAFETY: the points of each butterfly lie within the tile.
                    #[inline(always)]
                    |index| unsafe { V::load(points.at(index)) },
                    #[inline(always)]
                    |index, x| {
                        stream.fetch::<V>(index);
                        let twiddle = element_at::<V>(twiddles, index);
                        // SAFETY: so does this one, and the table has a number for each output.
                        unsafe {
                            let x = match index {
                                0 => x.mul(V::load_real(twiddle)),
                                _ => x.times_number_at(twiddle),
                            };
                            x.store(points.at(index));
                        }
                    },
                );
                twiddles = element_at::<V>(twiddles, radix);
                first = vector_at::<V>(first, 1);
                stream.advance::<V>(radix);
            }
            first = entry(first, radix - 1, stride);
        }
    }
}

/// Butterflies on neighbouring vectors of each tile, which are stored in the caller's lines.
#[inline(always)]
pub(crate) unsafe fn last<V: Vector>(
    stage: &LineStage,
    butterfly: impl Butterfly,
    [mut line, mut tiles]: [*mut u8; 2],
    &(mut stream): &Stream,
    (lines, distance): (usize, isize),
) {
    let (radix, Tiles { transforms, count, distance: tile_distance, .. }) =
        (butterfly.radix(), stage.tiles);
    let (stride, sources) = (stage.butterfly_stride, &stage.sources[..]);
    // Each source gives one bin of every shorter transform, and those are neighbours in the line.
    let run_bytes = transforms * V::ELEMENT;
    for _ in 0..lines {
        let mut run = line;
        for &source in sources {
            let (mut from, mut next) = (tiles.wrapping_add(source as usize), 0);
            while next < run_bytes {
                let to = run.wrapping_add(next.min(run_bytes - V::BYTES));
                let outputs = Points::wrapping(butterfly, to, stride);
                butterfly.run(
                    // SAFETY: the tile has a vector for each point after each source.
                    #[inline(always)]
                    |index| unsafe { V::load(vector_at::<V>(from, index)) },
                    #[inline(always)]
                    |index, x| {
                        stream.fetch::<V>(index);
                        // SAFETY: the vector ends within a run of the line.
                        unsafe { x.store(outputs.at(index)) };
                    },
                );
                from = from.wrapping_add(tile_distance);
                stream.advance::<V>(radix);
                next += V::BYTES;
            }
            run = run.wrapping_add(run_bytes);
        }
        line = line.wrapping_offset(distance);
        tiles = tiles.wrapping_add(count * tile_distance);
    }
}
