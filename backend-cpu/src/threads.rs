//! Sharing independent units of work between rayon's threads. Which thread takes a unit never
//! changes the result.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The least work, in bytes moved through the first-level cache, that pays for waking a thread.
const GRAIN: usize = 2 << 20;

/// How many of `threads` a job that moves `bytes` can use.
pub(crate) fn worth(threads: usize, bytes: usize) -> usize {
    threads.min(bytes / GRAIN).max(1)
}

/// The threads to use across `blocks` and within each: across them, if they share out evenly.
pub(crate) fn divide(threads: usize, blocks: usize) -> (usize, usize) {
    let even = blocks >= 4 * threads || blocks.is_multiple_of(threads);
    if even { (threads, 1) } else { (1, threads) }
}

/// Calls `work(worker, range)` for ranges that cover `0..units` once. No two calls with the same
/// `worker`, which is below `workers`, run at the same time.
pub(crate) fn share(workers: usize, units: usize, work: &(dyn Fn(usize, Range<usize>) + Sync)) {
    // Several chunks to a worker let the others make up for one that starts late.
    let chunk = units.div_ceil(8 * workers);
    let next = AtomicUsize::new(0);
    fork(0..workers, &|worker| {
        loop {
            let start = next.fetch_add(chunk, Ordering::Relaxed);
            if start >= units {
                break;
            }
            work(worker, start..units.min(start + chunk));
        }
    });
}

fn fork(workers: Range<usize>, work: &(dyn Fn(usize) + Sync)) {
    if workers.len() == 1 {
        return work(workers.start);
    }
    let middle = workers.start.midpoint(workers.end);
    rayon::join(|| fork(workers.start..middle, work), || fork(middle..workers.end, work));
}
