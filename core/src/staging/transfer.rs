//! Moving one operand between the host and a device, a window of the device's memory at a time.
//!
//! A window passes through a pinned buffer, unless the host's own memory does as well. Windows are
//! disjoint, so threads can share them out; the gaps within one are ours on the device.

use std::ops::Range;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::runs::Runs;
use crate::backend::{PinnedMemory, RawView};
use crate::memory::zeroed_vec;
use crate::pinned::is_pinned;
use crate::{FftBackend, Result};

/// Long enough to hide a transfer's latency, and short enough to stay in the host's cache.
pub(super) const WINDOW_BYTES: usize = 4 << 20;
/// Runs this long are worth a transfer each; shorter ones are gathered into one.
const LONG_RUN_BYTES: usize = 1 << 16;
/// From this size on, pinning memory and starting threads pay for themselves.
pub(super) const LARGE_BYTES: usize = 8 << 20;

/// The origin of an operand on the host.
#[derive(Clone, Copy)]
pub(super) struct Host(pub(super) *mut u8);

// SAFETY: the call that borrows the elements waits for its threads, which write disjoint ones.
unsafe impl Send for Host {}
// SAFETY: as for `Send`.
unsafe impl Sync for Host {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// One thread's buffer for a window.
#[derive(Default)]
pub(super) struct Bounce {
    memory: Option<PinnedMemory>,
    /// Whether pinned memory was asked for, and whether it was given.
    asked: bool,
    pinned: bool,
}

impl Bounce {
    pub(super) fn bytes(&self) -> usize {
        self.memory.as_ref().map_or(0, |memory| memory.len())
    }

    fn reserve<B: FftBackend>(&mut self, device: &B, bytes: usize, pin: bool) -> Result<()> {
        if self.bytes() < bytes || (pin && !self.asked) {
            // Pinned memory is scarce, and going without it costs only time.
            let pinned = pin.then(|| device.allocate_pinned(bytes).ok()?).flatten();
            *self = Self { asked: pin, pinned: pinned.is_some(), memory: pinned };
            if !self.pinned {
                self.memory = Some(Box::new(zeroed_vec(bytes)?));
            }
        }
        Ok(())
    }
}

/// One copy of an operand's elements.
pub(super) struct Transfer<'a, B: FftBackend> {
    pub(super) direction: Direction,
    pub(super) host: Host,
    /// The operand's origin on the device.
    pub(super) view: RawView<'a, B::Memory>,
    pub(super) runs: &'a Runs,
    /// Whether the whole call is large.
    pub(super) large: bool,
}

impl<B: FftBackend> Transfer<'_, B> {
    pub(super) fn windows(&self) -> usize {
        self.runs.span.div_ceil(WINDOW_BYTES)
    }

    /// Copies one window, and gives its size.
    ///
    /// # Safety
    /// Both origins cover the runs, and the view, gaps included, is ours and is `device`'s. Nothing
    /// else writes the host's elements, or, when they are written here, reads them.
    pub(super) unsafe fn copy(
        &self,
        device: &B,
        bounce: &mut Bounce,
        index: usize,
    ) -> Result<usize> {
        let Self { direction, runs, .. } = *self;
        let window = index * WINDOW_BYTES..runs.span.min((index + 1) * WINDOW_BYTES);
        let (host, view) = (self.host.0.wrapping_offset(runs.host), self.view.moved(runs.device));
        // SAFETY: a run consists of the operand's own elements, and one is borrowed at a time.
        let read =
            |at, run: &Range<usize>| unsafe { slice::from_raw_parts(host.add(at), run.len()) };
        // SAFETY: the same; this is used only on the way down.
        let write =
            |at, run: &Range<usize>| unsafe { slice::from_raw_parts_mut(host.add(at), run.len()) };
        let place = |range: &Range<usize>| view.moved(range.start as isize);

        let long = runs.are_long(LONG_RUN_BYTES);
        let needs_none = long && (!self.large || is_pinned(host));
        if !needs_none {
            bounce.reserve(device, runs.span.min(WINDOW_BYTES), self.large)?;
        }
        match (&mut bounce.memory, direction) {
            (Some(buffer), _) if !needs_none && (bounce.pinned || !long) => {
                let image = &mut buffer[..window.len()];
                let within = |run: &Range<usize>| run.start - window.start..run.end - window.start;
                if direction == Direction::Up {
                    runs.visit(&window, |at, run| {
                        image[within(&run)].copy_from_slice(read(at, &run));
                        Ok(())
                    })?;
                    // SAFETY: the view covers the window.
                    unsafe { device.upload(image, place(&window)) }
                } else {
                    // SAFETY: the view covers the window.
                    unsafe { device.download(place(&window), image) }?;
                    runs.visit(&window, |at, run| {
                        write(at, &run).copy_from_slice(&image[within(&run)]);
                        Ok(())
                    })
                }
            }
            (_, Direction::Up) => runs.visit(&window, |at, run| {
                // SAFETY: the view covers every run.
                unsafe { device.upload(read(at, &run), place(&run)) }
            }),
            (_, Direction::Down) => runs.visit(&window, |at, run| {
                // SAFETY: the view covers every run.
                unsafe { device.download(place(&run), write(at, &run)) }
            }),
        }?;
        Ok(window.len())
    }
}

/// The threads to copy with. One moves about a quarter of what the bus does, and waits for the
/// device part of the time; even a single core needs a few to overlap transfers.
pub(super) fn threads() -> usize {
    thread::available_parallelism().map_or(1, usize::from).clamp(3, 8)
}

/// Runs `job` for each index below `count`, on a thread for each worker, until one fails.
pub(super) fn share<W: Send>(
    workers: &mut [W],
    count: usize,
    job: &(dyn Fn(&mut W, usize) -> Result<()> + Sync),
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = |worker: &mut W| {
        let mut indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let result = indices.by_ref().take_while(|&i| i < count).try_for_each(|i| job(worker, i));
        result.inspect_err(|_| next.store(count, Ordering::Relaxed))
    };
    let busy = workers.len().min(count);
    match &mut workers[..busy] {
        [] => Ok(()),
        [alone] => work(alone),
        [own, others @ ..] => thread::scope(|scope| {
            // The rest take the share of a thread that cannot be started.
            let start =
                |worker| thread::Builder::new().spawn_scoped(scope, move || work(worker)).ok();
            let threads: Vec<_> = others.iter_mut().filter_map(start).collect();
            threads.into_iter().fold(work(own), |result, thread| {
                result.and(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        }),
    }
}
