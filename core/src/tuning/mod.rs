//! The winners that [`Effort::Measure`](crate::Effort::Measure) has found.
//!
//! Each is kept under the device's model, the engine asked for and the problem, in `tuning-1.txt`
//! in the kernel cache's folder. Every later plan for that problem uses it, at any effort. A process
//! reads the file when it first plans, and again whenever it adds to it. If the folder is turned
//! off or cannot be written, winners last as long as the process.

mod folder;
mod format;
mod store;

use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[doc(hidden)]
pub use self::folder::folder;
#[doc(hidden)]
pub use self::format::Key;
use self::format::Winners;
use self::store::Store;
use crate::per_process::PerProcess;
use crate::{Error, Result};

fn store() -> MutexGuard<'static, Store> {
    static STORE: PerProcess<Mutex<Store>> = PerProcess::new();
    let store = STORE.get_or_init(|| Mutex::new(Store::open(folder())));
    store.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes every winner to a text file, which is replaced whole or not at all.
///
/// # Errors
/// [`Error::File`] if it cannot be written.
pub fn export(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    store::replace(path, &store().all().to_string()).map_err(|error| failure(path, error))
}

/// Adds the winners in an exported file, ahead of those already known, and returns their number.
///
/// # Errors
/// [`Error::File`] if it cannot be read, has a broken line, or is of a later version. Nothing is
/// added then.
pub fn import(path: impl AsRef<Path>) -> Result<usize> {
    let path = path.as_ref();
    let text = fs::read_to_string(path).map_err(|error| failure(path, error))?;
    let winners: Winners = text.parse().map_err(|error| failure(path, error))?;
    store().add(&winners);
    Ok(winners.len())
}

/// Drops every winner, so that plans are estimated or measured afresh.
///
/// # Errors
/// [`Error::File`] if the stored file cannot be removed.
pub fn forget() -> Result<()> {
    store().clear().map_err(|(path, error)| failure(&path, error))
}

/// The labels stored under a key, the newest first. The key is made only if any are stored at all.
#[doc(hidden)]
pub fn labels(key: impl FnOnce() -> Key) -> Vec<String> {
    let store = store();
    if store.known().is_empty() { Vec::new() } else { store.known().labels(&key()).to_vec() }
}

/// Stores a winner.
#[doc(hidden)]
pub fn record(key: Key, label: String) {
    let mut winners = Winners::default();
    winners.insert(key, label);
    store().add(&winners);
}

fn failure(path: &Path, reason: impl ToString) -> Error {
    Error::File { path: path.into(), reason: reason.to_string() }
}
