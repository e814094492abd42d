//! A [`Cpu`] that starts no threads of its own, and is helped by those of a rayon pool.
//!
//! The thread that calls a plan starts on it at once, and the pool's threads join in as they come
//! free. The caller never waits for one that is busy, and never runs another of the pool's tasks
//! meanwhile, so plans may be run from inside the pool. Asking for a helper takes one small
//! allocation of rayon's.

use std::sync::Arc;

use rayon_core::ThreadPool;

use crate::device::Cpu;
use crate::threads::Threads;

/// A handle whose plans use as many threads as `pool` has, the caller's among them.
pub fn on_pool(pool: Arc<ThreadPool>) -> Cpu {
    Cpu::on(Threads::borrowed(pool.current_num_threads(), Arc::new(move |task| pool.spawn(task))))
}

/// A handle whose plans use the pool that they are run from, or else rayon's global one. They are
/// planned for as many threads as this call's own pool has.
pub fn on_current_pool() -> Cpu {
    Cpu::on(Threads::borrowed(rayon_core::current_num_threads(), Arc::new(rayon_core::spawn)))
}
