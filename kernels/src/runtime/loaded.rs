//! The kernels that a device keeps in memory, so that plans with the same source share them.
//!
//! It holds at most [`CAPACITY`], dropping the one unused for longest; a plan keeps its own alive.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, thread};

use crossfft_core::Result;

use crate::Kernel;

const CAPACITY: usize = 128;
/// Compilers recurse deeply, and expect the stack of a main thread.
const COMPILER_STACK: usize = 16 << 20;

/// A kernel, once compiled. Its lock makes threads that want the same one compile it once.
type Cell<K> = Arc<Mutex<Option<Arc<K>>>>;

/// All that tells one compiled kernel from another: its source, and its share of shared memory.
type Key = (String, Option<u8>);

/// A bounded cache of compiled kernels.
pub struct LoadedKernels<K>(Mutex<Entries<K>>);

struct Entries<K> {
    cells: HashMap<Key, (Cell<K>, u64)>,
    clock: u64,
}

impl<K> Default for LoadedKernels<K> {
    fn default() -> Self {
        Self(Mutex::new(Entries { cells: HashMap::new(), clock: 0 }))
    }
}

impl<K> fmt::Debug for LoadedKernels<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadedKernels").finish_non_exhaustive()
    }
}

impl<K: Send + Sync> LoadedKernels<K> {
    /// The compiled form of each kernel. Those not in memory are compiled side by side.
    pub(super) fn get_all(
        &self,
        kernels: &[Kernel],
        compile: &(dyn Fn(&Kernel) -> Result<K> + Sync),
    ) -> Result<Vec<Arc<K>>> {
        let cells: Vec<_> = kernels.iter().map(|kernel| self.cell(kernel)).collect();
        let fill = |index: usize| {
            let mut cell = cells[index].lock().unwrap_or_else(PoisonError::into_inner);
            match &*cell {
                Some(loaded) => Ok(Arc::clone(loaded)),
                None => Ok(Arc::clone(cell.insert(Arc::new(compile(&kernels[index])?)))),
            }
        };
        let is_missing = |&index: &usize| cells[index].try_lock().is_ok_and(|cell| cell.is_none());
        let missing: Vec<_> = (0..kernels.len()).filter(is_missing).collect();
        if missing.len() > 1 {
            // What fails to compile here is tried again below, where its error is returned.
            let next = AtomicUsize::new(0);
            let work = || {
                while let Some(&index) = missing.get(next.fetch_add(1, Ordering::Relaxed)) {
                    drop(fill(index));
                }
            };
            let cores = thread::available_parallelism().map_or(1, usize::from);
            thread::scope(|scope| {
                for _ in 1..missing.len().min(cores) {
                    drop(
                        thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, work),
                    );
                }
                work();
            });
        }
        (0..kernels.len()).map(fill).collect()
    }

    fn cell(&self, kernel: &Kernel) -> Cell<K> {
        let key = (kernel.source.clone(), kernel.shared_percent);
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.clock += 1;
        let now = entries.clock;
        if let Some((cell, used)) = entries.cells.get_mut(&key) {
            *used = now;
            return Arc::clone(cell);
        }
        let cell = Cell::default();
        entries.cells.insert(key, (Arc::clone(&cell), now));
        if entries.cells.len() > CAPACITY {
            let oldest = entries.cells.values().map(|entry| entry.1).min();
            let evicted = entries.cells.extract_if(|_, entry| Some(entry.1) == oldest).next();
            // Unloading a kernel may wait for the device, which other planners should not.
            drop(entries);
            drop(evicted);
        }
        cell
    }
}

#[cfg(test)]
mod tests {
    use crossfft_core::Error;

    use super::*;

    fn kernel(id: usize) -> Kernel {
        Kernel { source: id.to_string(), ..crate::pointwise::cuda_kernels().swap_remove(0) }
    }

    #[test]
    fn threads_compile_each_kernel_once() {
        let (loaded, count) = (LoadedKernels::default(), AtomicUsize::new(0));
        let compile = |kernel: &Kernel| {
            count.fetch_add(1, Ordering::Relaxed);
            Ok(kernel.source.clone())
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let all = loaded.get_all(&[0, 1, 2, 1].map(kernel), &compile).unwrap();
                    assert!(all.iter().map(|k| k.as_str()).eq(["0", "1", "2", "1"]));
                });
            }
        });
        assert_eq!(count.into_inner(), 3);
    }

    #[test]
    fn the_least_recently_used_kernel_goes() {
        let loaded = LoadedKernels::default();
        let get = |id| Arc::downgrade(&loaded.get_all(&[kernel(id)], &|_| Ok(())).unwrap()[0]);
        let (busy, idle) = (get(0), get(1));
        for id in 2..=CAPACITY {
            get(id);
            get(0);
        }
        assert!(busy.upgrade().is_some() && idle.upgrade().is_none());
    }

    #[test]
    fn a_failure_is_reported_and_not_kept() {
        let loaded = LoadedKernels::default();
        let kernels = [0, 1].map(kernel);
        let picky = |k: &Kernel| (k.source == "0").then_some(()).ok_or(Error::Invalid("no".into()));
        assert_eq!(loaded.get_all(&kernels, &picky), Err(Error::Invalid("no".into())));
        assert!(loaded.get_all(&kernels, &|_| Ok(())).is_ok());
    }
}
