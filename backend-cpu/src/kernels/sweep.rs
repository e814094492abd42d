//! One stage of a transform: a list of butterflies of one radix, on every vector of a block. Either
//! end may be the caller's array, where neighbouring lines are adjacent in it.
//!
//! The butterflies are all forward. An inverse stores their outputs, but the first, in reverse.

use std::mem::MaybeUninit;

use super::butterfly::Butterfly;
use super::scaled::Scaled;
use crate::memory::LINE;
use crate::simd::{Vector, prefetch, read, unrolled};

/// The largest radix of [`any_odd`].
pub(crate) const MAX_ODD: usize = 127;

/// The pairs of outputs that [`any_odd`] accumulates at once.
pub(crate) const GROUP: usize = 4;

/// One butterfly: the elements where its first input and output lie, and where its twiddles start.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub from: u32,
    pub to: u32,
    pub twiddles: u32,
}

/// What a sweep reads or writes. Distances are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub start: *mut u8,
    /// From one element to the next.
    pub stride: isize,
    /// From one point of a butterfly to the next.
    pub leg: isize,
    /// From the first vector of an element to the last.
    pub last: usize,
    /// From each address to one worth fetching early, or zero.
    pub ahead: isize,
}

#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub from: End,
    pub to: End,
    pub vectors: usize,
    pub jobs: &'a [Job],
    pub radix: usize,
    pub inverse: bool,
    /// For each butterfly a real scale for its first input, then a factor for each of the others.
    /// Null if there are none.
    pub twiddles: *const u8,
    /// For [`any_odd`]: `exp(2πi·jk/radix)` from `j = k = 1`, by group of `k`, then `j`, then `k`.
    pub roots: *const u8,
    /// Memory to fetch meanwhile, as much of it as the sweep reads; or null.
    pub stream: *const u8,
}

/// The memory of one butterfly on one vector.
struct Points {
    from: *const u8,
    from_leg: isize,
    first: *mut u8,
    /// Output `k > 0` lies `k` legs from here.
    rest: *mut u8,
    to_leg: isize,
    twiddles: *const u8,
    stream: *const u8,
}

impl Points {
    #[inline(always)]
    unsafe fn get<V: Vector>(&self, index: usize, twiddled: bool) -> V {
        // SAFETY: the caller's, as `index` is below the radix.
        unsafe {
            let x = V::load(self.from.wrapping_offset(self.from_leg.wrapping_mul(index as isize)));
            let twiddle = self.twiddles.wrapping_add(index.wrapping_mul(size_of::<[V::Real; 2]>()));
            match (twiddled, index) {
                (false, _) => x,
                (true, 0) => x.mul(V::splat(read(twiddle))),
                (true, _) => x.times_one(twiddle),
            }
        }
    }

    #[inline(always)]
    unsafe fn put<V: Vector>(&self, index: usize, x: V) {
        let offset = index.wrapping_mul(size_of::<V>());
        if offset & (LINE - 1) == 0 {
            prefetch(self.stream.wrapping_add(offset));
        }
        let later = self.rest.wrapping_offset(self.to_leg.wrapping_mul(index as isize));
        // SAFETY: the caller's, as `index` is below the radix.
        unsafe { x.store(if index == 0 { self.first } else { later }) }
    }
}

impl End {
    #[inline(always)]
    fn fetch(&self, at: *const u8, radix: usize) {
        if self.ahead != 0 {
            let mut at = at.wrapping_offset(self.ahead);
            for _ in 0..radix {
                prefetch(at);
                at = at.wrapping_offset(self.leg);
            }
        }
    }
}

impl Sweep<'_> {
    #[inline(always)]
    fn each<V: Vector>(self, radix: usize, mut butterfly: impl FnMut(&Points)) {
        let Self { from, to, .. } = self;
        let fetching = from.ahead | to.ahead != 0;
        // Fetching what is already near costs less than a branch inside the butterfly.
        let (mut stream, step) = match self.stream.is_null() {
            true => (to.start.cast_const(), 0),
            false => (self.stream, radix * size_of::<V>()),
        };
        let (skip, to_leg) =
            if self.inverse { (radix as isize * to.leg, -to.leg) } else { (0, to.leg) };
        for job in self.jobs {
            let input = from.start.wrapping_offset(job.from as isize * from.stride);
            let output = to.start.wrapping_offset(job.to as isize * to.stride);
            let twiddles = job.twiddles as usize * size_of::<[V::Real; 2]>();
            for vector in 0..self.vectors {
                let offset = vector * size_of::<V>();
                let input = input.wrapping_add(offset.min(from.last));
                let first = output.wrapping_add(offset.min(to.last));
                if fetching && offset & (LINE - 1) == 0 {
                    from.fetch(input, radix);
                    to.fetch(first, radix);
                }
                butterfly(&Points {
                    from: input,
                    from_leg: from.leg,
                    first,
                    rest: first.wrapping_offset(skip),
                    to_leg,
                    twiddles: self.twiddles.wrapping_add(twiddles),
                    stream,
                });
                stream = stream.wrapping_add(step);
            }
        }
    }
}

pub(super) unsafe fn sweep<V: Vector, B: Butterfly, const TWIDDLED: bool>(sweep: &Sweep) {
    kernel! {
        sweep.each::<V>(B::RADIX, #[inline(always)] |points| B::run(
            #[inline(always)] |index| Scaled::new(points.get::<V>(index, TWIDDLED)),
            #[inline(always)] |index, x| points.put(index, x.settled()),
        ));
    }
}

/// The butterfly of [`Odd`](super::butterfly::Odd) for a radix known only at run time.
pub(super) unsafe fn any_odd<V: Vector>(sweep: &Sweep) {
    kernel! {
        let (radix, half, twiddled) = (sweep.radix, sweep.radix / 2, !sweep.twiddles.is_null());
        let mut terms = [MaybeUninit::<[V; 2]>::uninit(); MAX_ODD / 2];
        let terms = &mut terms[..half];
        sweep.each::<V>(radix, #[inline(always)] |points| {
            let first: V = points.get(0, twiddled);
            let mut total = first;
            for (j, term) in terms.iter_mut().enumerate() {
                let low: V = points.get(j + 1, twiddled);
                let high: V = points.get(radix - 1 - j, twiddled);
                term.write([low.add(high), low.sub(high).swap().mul(low.constant(1.0, -1.0))]);
                total = total.add(low.add(high));
            }
            points.put(0, total);
            let mut roots = sweep.roots.cast::<[[V::Real; 2]; GROUP]>();
            for group in (0..half).step_by(GROUP) {
                let (mut even, mut odd) = ([first; GROUP], [first.constant(0.0, 0.0); GROUP]);
                for term in &*terms {
                    let [sum, difference] = term.assume_init();
                    unrolled!(k < GROUP => {
                        even[k] = sum.mul_add(V::splat((*roots)[k][0]), even[k]);
                        odd[k] = difference.mul_add(V::splat((*roots)[k][1]), odd[k]);
                    });
                    roots = roots.wrapping_add(1);
                }
                unrolled!(k < GROUP => {
                    if group + k < half {
                        points.put(group + k + 1, even[k].add(odd[k]));
                        points.put(radix - 1 - group - k, even[k].sub(odd[k]));
                    }
                });
            }
        });
    }
}
