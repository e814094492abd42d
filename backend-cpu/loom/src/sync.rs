//! What the pool needs of threads and memory, in loom's forms. Nothing here spins or reads a clock.

pub use loom::cell::UnsafeCell;
pub use loom::sync::Arc;
pub use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
pub use loom::thread::{Thread, park, yield_now};

pub fn soon(ready: impl Fn() -> bool) -> bool {
    ready()
}

/// Lasts for one look, so that a helper is seen both awake and asleep.
pub struct Lingering(bool);

impl Lingering {
    pub fn start() -> Self {
        Self(false)
    }

    pub fn is_over(&mut self) -> bool {
        std::mem::replace(&mut self.0, true)
    }
}
