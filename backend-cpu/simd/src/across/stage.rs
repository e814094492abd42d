//! One stage of a transform that is decimated in time: a list of butterflies of one radix, on every
//! vector of a block. Either side may be the caller's array, if neighbouring lines are adjacent there.

use crate::butterfly::Butterfly;
use crate::butterfly::points::Points;
use crate::stream::prefetch_vector;
use crate::vector::{Vector, element_at, entry, prefetch};
use crate::{CACHE_LINE, Table};

/// Runs a stage.
///
/// # Safety
/// Both sides have the points of every butterfly, and the tables hold what [`Stage`] says.
pub type StageKernel = unsafe fn(&Stage);

/// Where one butterfly finds its data.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The element of its first input.
    pub from: u32,
    /// The element of its first output.
    pub to: u32,
    /// The index of its first twiddle.
    pub twiddles: u32,
}

/// What a stage reads or writes. Distances are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    /// The first vector of element 0.
    pub start: *mut u8,
    /// From one element to the next.
    pub stride: isize,
    /// From one point of a butterfly to the next.
    pub butterfly_stride: isize,
    /// From the first vector of an element to the last, which steps back if it has to.
    pub last_vector: usize,
    /// From each address to one worth fetching early, or zero.
    pub prefetch_offset: isize,
}

/// The arguments of a [`StageKernel`].
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    /// What it reads.
    pub from: Side,
    /// What it writes.
    pub to: Side,
    /// The vectors in an element.
    pub vectors: usize,
    /// The butterflies.
    pub sites: &'a [Site],
    /// The points of each.
    pub radix: usize,
    /// Whether their outputs, but the first, are stored in reverse.
    pub inverse: bool,
    /// For each butterfly a real scale for its first input, then a factor for each of the others.
    pub twiddles: &'a Option<Table>,
    /// The roots of a radix that has no butterfly of its own.
    pub roots: &'a Option<Table>,
    /// Memory to fetch meanwhile, as much of it as the stage reads; or null.
    pub stream: *const u8,
}

impl Side {
    #[inline(always)]
    fn prefetch(&self, first: *const u8, radix: usize) {
        if self.prefetch_offset != 0 {
            let mut point = first.wrapping_offset(self.prefetch_offset);
            for _ in 0..radix {
                prefetch(point);
                point = point.wrapping_offset(self.butterfly_stride);
            }
        }
    }
}

/// `is_twiddled` says whether the stage has twiddles, and is a constant where it can be.
#[inline(always)]
pub(crate) unsafe fn run<V: Vector, B: Butterfly>(stage: &Stage, butterfly: B, is_twiddled: bool) {
    let (&Stage { from, to, vectors, sites, inverse, .. }, radix) = (stage, butterfly.radix());
    let table = stage.twiddles.as_ref().map_or(std::ptr::null(), Table::open);
    let prefetches = from.prefetch_offset | to.prefetch_offset != 0;
    // Fetching what is already near costs less than a branch inside the butterfly.
    let (mut stream, stream_step) = match stage.stream.is_null() {
        true => (to.start.cast_const(), 0),
        false => (stage.stream, radix * V::BYTES),
    };
    let (wrap, output_stride) = match inverse {
        true => (radix as isize * to.butterfly_stride, -to.butterfly_stride),
        false => (0, to.butterfly_stride),
    };
    for site in sites {
        let first_inputs = entry(from.start, site.from as usize, from.stride);
        let first_outputs = entry(to.start, site.to as usize, to.stride);
        let twiddles = element_at::<V>(table, site.twiddles as usize);
        for vector in 0..vectors {
            let offset = vector * V::BYTES;
            let input = first_inputs.wrapping_add(offset.min(from.last_vector));
            let output = first_outputs.wrapping_add(offset.min(to.last_vector));
            let inputs = Points::new(butterfly, input, from.butterfly_stride);
            let outputs =
                Points::from_base::<B>(output, output.wrapping_offset(wrap), output_stride);
            if prefetches && offset & (CACHE_LINE - 1) == 0 {
                from.prefetch(input, radix);
                to.prefetch(output, radix);
            }
            butterfly.run(
                #[inline(always)]
                |index| {
                    let twiddle = element_at::<V>(twiddles, index);
                    // SAFETY: `index` is below the radix, so the site has this point and twiddle.
                    unsafe {
                        let x = V::load(inputs.at(index));
                        match (is_twiddled, index) {
                            (false, _) => x,
                            (true, 0) => x.mul(V::load_real(twiddle)),
                            (true, _) => x.times_number_at(twiddle),
                        }
                    }
                },
                #[inline(always)]
                |index, x: V| {
                    prefetch_vector::<V>(stream, index);
                    // SAFETY: `index` is below the radix, so the site has this point.
                    unsafe { x.store(outputs.at(index)) }
                },
            );
            stream = stream.wrapping_add(stream_step);
        }
    }
}
