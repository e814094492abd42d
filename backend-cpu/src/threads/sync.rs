//! What the pool needs of threads and memory. Its model checker has a file of the same name that
//! gives the pool its own forms of these.

pub(super) use std::sync::Arc;
pub(super) use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
pub(super) use std::thread::{Thread, park, yield_now};
use std::time::{Duration, Instant};

/// How long a helper stays awake for the next pass: a few times what it would take to wake it.
pub(super) const LINGER: Duration = Duration::from_micros(100);

/// The spins that take a microsecond or so.
const SPINS: usize = 64;

/// Whether `ready` comes true within [`SPINS`].
pub(super) fn soon(ready: impl Fn() -> bool) -> bool {
    (0..SPINS).any(|_| {
        let is_ready = ready();
        if !is_ready {
            std::hint::spin_loop();
        }
        is_ready
    })
}

/// The time for which a helper stays awake.
pub(super) struct Lingering(Instant);

impl Lingering {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn is_over(&mut self) -> bool {
        self.0.elapsed() >= LINGER
    }
}

pub(super) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
