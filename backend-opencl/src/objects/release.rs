//! Gives references back to the driver, when OpenCL allows it.
//!
//! Releasing an object while a command waits for a user event is undefined: a driver may wait for
//! that command, on the thread that was to set the event. So releases are put off until no
//! [`UserEvent`](super::UserEvent) is pending.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Release = unsafe fn(*mut c_void) -> Result<(), i32>;

struct Backlog {
    holds: usize,
    actions: Vec<Box<dyn FnOnce() + Send>>,
}

fn backlog() -> MutexGuard<'static, Backlog> {
    static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { holds: 0, actions: Vec::new() });
    BACKLOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the backlog has holds, for those who ask too often to take its lock.
static IS_HELD: AtomicBool = AtomicBool::new(false);

/// Whether a [`UserEvent`](super::UserEvent) is pending, so that commands may yet be cancelled.
#[inline]
pub(crate) fn user_event_is_pending() -> bool {
    IS_HELD.load(Ordering::Acquire)
}

/// Runs `action` now, or once no user event is pending.
pub(crate) fn after_user_events(action: impl FnOnce() + Send + 'static) {
    let mut backlog = backlog();
    if backlog.holds > 0 {
        return backlog.actions.push(Box::new(action));
    }
    drop(backlog);
    action();
}

/// Puts releases off for as long as it lives.
#[derive(Debug)]
pub(super) struct Hold(());

impl Hold {
    pub(super) fn new() -> Self {
        let mut backlog = backlog();
        backlog.holds += 1;
        IS_HELD.store(true, Ordering::Release);
        Self(())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut backlog = backlog();
        backlog.holds -= 1;
        IS_HELD.store(backlog.holds > 0, Ordering::Release);
        let due =
            if backlog.holds == 0 { std::mem::take(&mut backlog.actions) } else { Vec::new() };
        drop(backlog);
        due.into_iter().for_each(after_user_events);
    }
}

/// One of the driver's references to an object. Any thread may use it: every OpenCL call is
/// thread-safe but `clSetKernelArg`, for which the owner of a kernel locks.
#[derive(Debug)]
pub(super) struct Reference {
    address: usize,
    release: Release,
}

impl Reference {
    /// # Safety
    /// The caller hands over a reference to `raw`, which is of the kind that `release` takes.
    pub(super) unsafe fn new(raw: *mut c_void, release: Release) -> Self {
        Self { address: raw as usize, release }
    }

    pub(super) fn as_raw(&self) -> *mut c_void {
        self.address as _
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        let Self { address, release } = *self;
        // SAFETY: this gives up the one reference that `self` holds.
        after_user_events(move || _ = unsafe { release(address as _) });
    }
}

impl PartialEq for Reference {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl Eq for Reference {}

impl Hash for Reference {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}
