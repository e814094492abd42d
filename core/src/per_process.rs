//! A value that is made on first use, and made afresh in a child of `fork`.
//!
//! A child has only the thread that forked, so a lock that any other held stays held for ever.
//! `OnceLock` is such a lock too, while it is being filled. [`PerProcess`] never waits.
//!
//! This module is internal to crossfft's own crates. It may change in any release.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::{fmt, ptr};

/// How many forks lie between this process and the first of its line to use this module.
static GENERATION: AtomicUsize = AtomicUsize::new(0);

/// A cell that each process fills for itself. What a child inherits is neither used nor dropped.
pub struct PerProcess<T> {
    entry: AtomicPtr<Entry<T>>,
    /// Any thread may make the value, use it or drop it, as with an `Arc`.
    shared: PhantomData<std::sync::Arc<T>>,
}

struct Entry<T> {
    generation: usize,
    value: T,
}

impl<T> PerProcess<T> {
    /// An empty cell.
    pub const fn new() -> Self {
        Self { entry: AtomicPtr::new(ptr::null_mut()), shared: PhantomData }
    }

    /// This process's value. Threads that find none at the same time each make one, and all but one
    /// of those are dropped.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let Ok(value) = self.get_or_try_init(|| Ok::<_, Infallible>(make()));
        value
    }

    /// The same, where making it can fail. The cell then stays empty.
    #[inline]
    pub fn get_or_try_init<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        let seen = self.entry.load(Acquire);
        // SAFETY: an entry is freed only when the cell is dropped.
        match unsafe { seen.as_ref() } {
            Some(entry) if entry.generation == GENERATION.load(Relaxed) => Ok(&entry.value),
            _ => Ok(self.replace(seen, make()?)),
        }
    }

    #[cold]
    fn replace(&self, seen: *mut Entry<T>, value: T) -> &T {
        count_forks();
        let new = Box::into_raw(Box::new(Entry { generation: GENERATION.load(Relaxed), value }));
        let kept = self.entry.compare_exchange(seen, new, AcqRel, Acquire).map_or_else(
            |winner| {
                // SAFETY: no other thread has seen this box.
                drop(unsafe { Box::from_raw(new) });
                winner
            },
            |_| new,
        );
        // SAFETY: an entry is freed only when the cell is dropped.
        unsafe { &(*kept).value }
    }
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        let entry = *self.entry.get_mut();
        // SAFETY: an entry is a box that the cell owns, and nothing borrows the cell now.
        unsafe {
            if entry.as_ref().is_some_and(|entry| entry.generation == GENERATION.load(Relaxed)) {
                drop(Box::from_raw(entry));
            }
        }
    }
}

impl<T> fmt::Debug for PerProcess<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PerProcess").finish_non_exhaustive()
    }
}

/// Sees to it that every child from now on has a generation of its own.
#[cfg(unix)]
fn count_forks() {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Release;

    type Handler = Option<extern "C" fn()>;
    unsafe extern "C" {
        safe fn pthread_atfork(
            prepare: Handler,
            parent: Handler,
            child: Handler,
        ) -> std::ffi::c_int;
    }
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Relaxed);
    }
    static IS_COUNTING: AtomicBool = AtomicBool::new(false);
    // Two threads may both register it, which only makes the count go up by two.
    if !IS_COUNTING.load(Acquire) && pthread_atfork(None, None, Some(in_child)) == 0 {
        IS_COUNTING.store(true, Release);
    }
}

#[cfg(not(unix))]
fn count_forks() {}
