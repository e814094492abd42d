//! The threads that help the caller with a pass.
//!
//! The caller starts on the work at once, and offers a share to each helper. It takes back the
//! offers that are still open when the work runs out, so it never waits for a thread to wake. A
//! pool that makes the caller sleep, as rayon's does, made jobs of 0.1 ms slower on two threads
//! than on one. Nothing here allocates or locks once the threads have started.

use std::mem;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{
    Arc, AtomicBool, AtomicU8, AtomicUsize, Lingering, Thread, UnsafeCell, park, soon, yield_now,
};

/// A worker's own units are claimed in this many chunks, so that others can take over what is left.
const CHUNKS: usize = 16;

/// The states of a [`Seat`]. Only its helper leaves `TAKEN`.
const IDLE: u8 = 0;
const OFFERED: u8 = 1;
const TAKEN: u8 = 2;

/// `work(worker, units)`.
pub(crate) type Work<'a> = dyn Fn(usize, Range<usize>) + Sync + 'a;

/// What a helping thread runs.
pub(crate) type Body = Box<dyn FnOnce() + Send>;

/// Has a thread of another pool run something, sooner or later.
pub(crate) type Borrow = std::sync::Arc<dyn Fn(Body) + Send + Sync>;

/// A worker's part of the shared state, on cache lines of its own. Worker 0 is the caller.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    state: AtomicU8,
    /// How many of the worker's own units have been claimed, by it or by others.
    claimed: AtomicUsize,
    /// The seat's own thread, if it has one.
    thread: OnceLock<Thread>,
    /// Whether a borrowed one is on its way, so that a busy pool is not asked again and again.
    is_awaited: AtomicBool,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    workers: usize,
    units: usize,
    work: &'a Work<'a>,
}

struct Shared {
    seats: Box<[Seat]>,
    /// Whether a caller has the helpers.
    busy: AtomicBool,
    job: UnsafeCell<Option<Job<'static>>>,
    panicked: AtomicBool,
    closed: AtomicBool,
}

// SAFETY: `job` is written only by the caller that set `busy`, while every seat is idle, and read
// only by a helper whose seat is taken.
unsafe impl Sync for Shared {}

/// Some threads, which end when this is dropped.
pub(super) struct Pool {
    shared: Arc<Shared>,
    /// The caller, and the helpers that started.
    threads: usize,
    borrow: Option<Borrow>,
}

impl Pool {
    /// A pool that starts no threads, and has `borrow` send one to each seat that it has an offer for.
    pub fn borrowing(threads: usize, borrow: Borrow) -> Self {
        Self { shared: Shared::new(threads), threads, borrow: Some(borrow) }
    }

    /// Starts all but one of `threads` by `spawn(worker, body)`, or as many as that will start.
    pub fn start(threads: usize, spawn: impl Fn(usize, Body) -> Option<Thread>) -> Self {
        let shared = Shared::new(threads);
        let starts = |&worker: &usize| {
            let own = shared.clone();
            let helper = spawn(worker, Box::new(move || own.help(worker)));
            helper.is_some_and(|helper| shared.seats[worker].thread.set(helper).is_ok())
        };
        let threads = 1 + (1..threads).take_while(starts).count();
        Self { shared, threads, borrow: None }
    }

    /// Calls `work` on ranges that cover `0..units` once. No two calls with the same worker, which
    /// is below `workers`, run at the same time. A caller that finds the helpers busy works alone.
    pub fn share(&self, workers: usize, units: usize, work: &Work) {
        let shared = &*self.shared;
        if shared.busy.swap(true, Acquire) {
            return work(0, 0..units);
        }
        let job = Job { workers: workers.min(self.threads), units, work };
        let offers = Offers { shared, workers: job.workers };
        // SAFETY: we set `busy`, and `offers` outlasts every helper's use of the job.
        shared
            .job
            .with_mut(|own| unsafe { *own = Some(mem::transmute::<Job<'_>, Job<'static>>(job)) });
        let seats = &shared.seats[..job.workers];
        seats.iter().for_each(|seat| seat.claimed.store(0, Relaxed));
        // In this order, whoever is woken by another helper has its offer already.
        seats[1..].iter().rev().for_each(|seat| seat.state.store(OFFERED, Release));
        if let Some(borrow) = &self.borrow {
            (1..job.workers).for_each(|worker| self.send_for(worker, borrow));
        }
        shared.work(0, job);
        drop(offers);
    }

    fn send_for(&self, worker: usize, borrow: &Borrow) {
        if !self.shared.seats[worker].is_awaited.swap(true, Relaxed) {
            let shared = self.shared.clone();
            borrow(Box::new(move || {
                shared.seats[worker].is_awaited.store(false, Relaxed);
                shared.take_offer(worker);
            }));
        }
    }
}

/// Takes back the open offers and waits for the others when it is dropped, on a panic too.
struct Offers<'a> {
    shared: &'a Shared,
    workers: usize,
}

impl Drop for Offers<'_> {
    fn drop(&mut self) {
        for Seat { state, .. } in &self.shared.seats[1..self.workers] {
            if state.compare_exchange(OFFERED, IDLE, Acquire, Acquire) == Err(TAKEN) {
                while !soon(|| state.load(Acquire) == IDLE) {
                    yield_now();
                }
            }
        }
        let panicked = self.shared.panicked.swap(false, Relaxed);
        self.shared.busy.store(false, Release);
        assert!(!panicked || std::thread::panicking(), "one of crossfft's threads panicked");
    }
}

impl Shared {
    fn new(threads: usize) -> Arc<Self> {
        Arc::new(Self {
            seats: (0..threads).map(|_| Seat::default()).collect(),
            busy: AtomicBool::new(false),
            job: UnsafeCell::new(None),
            panicked: AtomicBool::new(false),
            closed: AtomicBool::new(false),
        })
    }

    /// Does a share of the job, if this seat's offer is still open.
    fn take_offer(&self, worker: usize) -> bool {
        let state = &self.seats[worker].state;
        if state.compare_exchange(OFFERED, TAKEN, Acquire, Relaxed).is_err() {
            return false;
        }
        // SAFETY: the job is set, and stays valid, while this seat is taken.
        let job = self.job.with(|job| unsafe { *job });
        if catch_unwind(AssertUnwindSafe(|| job.map(|job| self.work(worker, job)))).is_err() {
            self.panicked.store(true, Relaxed);
        }
        state.store(IDLE, Release);
        true
    }

    /// The life of one of the pool's own threads.
    fn help(&self, worker: usize) {
        let (state, mut lingering) = (&self.seats[worker].state, Lingering::start());
        while !self.closed.load(Relaxed) {
            if soon(|| state.load(Relaxed) == OFFERED) && self.take_offer(worker) {
                lingering = Lingering::start();
            } else if !lingering.is_over() {
                yield_now();
            } else {
                park();
                lingering = Lingering::start();
            }
        }
    }

    /// Does the worker's own units, which its cache may still hold from the last pass, and then
    /// what is left of the others'.
    fn work(&self, worker: usize, Job { workers, units, work }: Job) {
        // Each worker wakes two more, so that the caller makes few system calls.
        for seat in self.seats[..workers].iter().skip(2 * worker + 1).take(2) {
            seat.thread.get().map(Thread::unpark);
        }
        let boundary = |owner: usize| units / workers * owner + owner.min(units % workers);
        let chunk = units.div_ceil(CHUNKS * workers);
        for owner in (worker..workers).chain(0..worker) {
            let (claimed, first, end) =
                (&self.seats[owner].claimed, boundary(owner), boundary(owner + 1));
            while first + claimed.load(Relaxed) < end {
                let start = first + claimed.fetch_add(chunk, Relaxed);
                if start < end {
                    work(worker, start..end.min(start + chunk));
                }
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.closed.store(true, Relaxed);
        self.shared.seats.iter().filter_map(|seat| seat.thread.get()).for_each(Thread::unpark);
    }
}
