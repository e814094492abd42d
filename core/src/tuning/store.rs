//! Winners in memory and in a file that processes share.
//!
//! A writer holds a lock file while it reads, merges and renames a new file into place. So no
//! winner is lost to another writer, and a reader, who takes no lock, never sees half a file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{io, process};

use super::format::{VERSION, Winners};
use crate::platform;

pub(super) struct Store {
    path: Option<PathBuf>,
    known: Winners,
    /// What could not be written to the file.
    unsaved: Winners,
}

impl Store {
    pub fn open(folder: Option<PathBuf>) -> Self {
        let path = folder.map(|folder| folder.join(format!("tuning-{VERSION}.txt")));
        let mut store = Self { path, known: Winners::default(), unsaved: Winners::default() };
        store.all();
        store
    }

    /// The winners as of the last reading.
    pub fn known(&self) -> &Winners {
        &self.known
    }

    /// The winners, read afresh.
    pub fn all(&mut self) -> &Winners {
        let bytes = self.path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        self.known = Winners::salvage(&String::from_utf8_lossy(&bytes)).0;
        self.known.merge(&self.unsaved);
        &self.known
    }

    pub fn add(&mut self, winners: &Winners) {
        self.unsaved.merge(winners);
        let locked = self.path.clone().and_then(|path| Some((lock(&path).ok()?, path)));
        let text = self.all().to_string();
        if locked.is_some_and(|(_lock, path)| replace(&path, &text).is_ok()) {
            self.unsaved = Winners::default();
        }
    }

    pub fn clear(&mut self) -> Result<(), (PathBuf, io::Error)> {
        if let Some(path) = self.path.as_ref().filter(|path| path.exists()) {
            match lock(path).and_then(|_lock| fs::remove_file(path)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err((path.clone(), error));
                }
                _ => {}
            }
        }
        (self.known, self.unsaved) = Default::default();
        Ok(())
    }
}

/// The lock is released when the file is dropped, or its process dies.
fn lock(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::create(path.with_extension("lock"))?;
    file.lock().map(|()| file)
}

/// Writes a file whole or not at all.
pub(super) fn replace(path: &Path, text: &str) -> io::Result<()> {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    if !platform::HAS_FILES {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
    let partial = path.with_added_extension(format!("{}-{serial}.crossfft-partial", process::id()));
    let written = fs::write(&partial, text).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| drop(fs::remove_file(&partial)))
}

#[cfg(test)]
mod tests {
    use super::super::Key;
    use super::*;

    fn one(problem: impl ToString) -> Winners {
        let mut winners = Winners::default();
        winners.insert(Key::new("device", "auto", &problem.to_string()), "vendor".into());
        winners
    }

    fn in_folder(name: &str, test: impl FnOnce(&Path)) {
        let folder = std::env::temp_dir().join(format!("crossfft-tuning-{name}-{}", process::id()));
        fs::create_dir_all(&folder).unwrap();
        test(&folder);
        fs::remove_dir_all(folder).unwrap();
    }

    #[test]
    fn writers_that_share_only_the_file_lose_nothing() {
        in_folder("writers", |folder| {
            std::thread::scope(|scope| {
                for writer in 0..4 {
                    let mut store = Store::open(Some(folder.into()));
                    scope.spawn(move || (0..25).for_each(|k| store.add(&one(25 * writer + k))));
                }
            });
            let mut store = Store::open(Some(folder.into()));
            assert_eq!(store.known().len(), 100);
            store.clear().unwrap();
            assert_eq!(store.all().len(), 0);
        });
    }

    #[test]
    fn a_broken_line_costs_only_itself() {
        in_folder("broken", |folder| {
            let text = [one(1).to_string().as_bytes(), b"\xff cut short"].concat();
            fs::write(folder.join("tuning-1.txt"), text).unwrap();
            Store::open(Some(folder.into())).add(&one(2));
            assert_eq!(Store::open(Some(folder.into())).known().len(), 2);
        });
    }

    #[test]
    fn winners_stay_in_memory_without_a_usable_folder() {
        in_folder("unusable", |folder| {
            fs::write(folder.join("file"), "").unwrap();
            for folder in [None, Some(folder.join("file/below"))] {
                let mut store = Store::open(folder);
                store.add(&one(1));
                store.add(&one(2));
                assert_eq!(store.all().len(), 2);
            }
        });
    }
}
