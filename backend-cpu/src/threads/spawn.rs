//! Starts a helper, unless the process is short of room for it.

use std::sync::mpsc;
use std::thread::{self, Thread};
use std::time::Duration;

use super::pool::Body;
use crate::host;

/// The address space that has to be free for a helper to start. Its stack and its allocator's arena
/// take a part, and a thread that lacks room for those aborts the process. The rest is left to the
/// program, which needs it more than it needs one more thread.
const ROOM_BYTES: usize = 256 << 20;

/// How long a helper may take to start running. In a child of `fork` it can wait for ever, on a
/// lock of the standard library that some other thread held.
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs `body` on a new thread. It returns once that thread has all the memory that it needs.
pub(super) fn helper(worker: usize, body: Body) -> Option<Thread> {
    if !host::has_address_space(ROOM_BYTES) {
        return None;
    }
    let (running, is_running) = mpsc::sync_channel(1);
    let helper = thread::Builder::new().name(format!("crossfft-{worker}")).spawn(move || {
        // If nobody waits any more, the pool has gone on without this thread.
        if running.send(()).is_ok() {
            drop(running);
            body();
        }
    });
    let helper = helper.ok()?;
    is_running.recv_timeout(PATIENCE).ok()?;
    Some(helper.thread().clone())
}
