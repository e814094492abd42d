//! A peer's shared library, loaded at run time so that nothing links it, and never unloaded.

use std::error::Error;
use std::ffi::OsStr;
use std::mem::ManuallyDrop;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    /// The first of `names` that loads.
    pub fn open(names: &[&OsStr], install: &str) -> Result<Self> {
        // SAFETY: these are numerical libraries, whose initialisers ask nothing of the caller.
        let loaded = names.iter().find_map(|&name| unsafe { libloading::Library::new(name) }.ok());
        let missing = || format!("{} was not found; install {install}", names[0].display());
        Ok(Self(ManuallyDrop::new(loaded.ok_or_else(missing)?)))
    }

    /// A function of the library or of one that it needs.
    ///
    /// # Safety
    /// `F` is the function's type.
    pub unsafe fn get<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise; the pointer stays valid, as the library stays loaded.
        Ok(*unsafe { self.0.get::<F>(name) }.map_err(|error| format!("{name}: {error}"))?)
    }
}
