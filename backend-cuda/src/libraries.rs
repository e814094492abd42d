//! Finds each NVIDIA library, and the functions in it.
//!
//! A machine often has several versions of a library: a toolkit's, which owns the name with no
//! version, and those that pip installed. So the one that is kept is the one that suits the driver
//! and the devices best, and of equals the one whose name comes first.
//!
//! cudarc panics on any use of a library that it cannot load, so no call is made before the
//! library has been loaded here.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use crossfft_core::{Error, Result};

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Has NVRTC, cuFFT and cuSPARSE looked for in `folder`, after the folders added earlier and before
/// the system's library path. It makes no difference to a library that has been looked for already.
pub fn add_library_folder(folder: impl Into<PathBuf>) {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).push(folder.into());
}

/// Where a library's function is.
#[derive(Clone, Copy)]
pub(crate) enum Symbol<F = unsafe extern "C" fn()> {
    Loaded(F),
    /// Another crate has cudarc link the library, so only cudarc's binding reaches the function.
    Linked,
    /// The library is too old to have it.
    Absent,
}

/// How well one version of a library suits the driver and the devices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// It is kept only for want of another, so that the error can say what is wrong.
    NoDevice,
    SomeDevices,
    EveryDevice,
}

/// One of NVIDIA's libraries. Once loaded, it stays for the life of the process.
pub(crate) struct Library {
    /// The names of its files, in the order in which they are tried.
    files: fn() -> Vec<String>,
    /// For a library of the toolkit, the stem of another that it loads by name.
    companion: Option<&'static str>,
    missing: Error,
    chosen: OnceLock<Option<libloading::Library>>,
}

pub(crate) static DRIVER: Library = Library::new(
    // cudarc makes the contexts and the streams, so this must be the file that cudarc takes.
    || [cudarc_files("cuda"), cudarc_files("nvcuda")].concat(),
    None,
    "the CUDA driver (libcuda)",
    "NVIDIA's driver for your GPU",
);
pub(crate) static NVRTC: Library = Library::new(
    || toolkit_files("nvrtc", "0_0"),
    Some("nvrtc-builtins"),
    "NVRTC (libnvrtc)",
    "the CUDA toolkit or PyPI's nvidia-cuda-nvrtc, and put it on the library path",
);
pub(crate) static CUFFT: Library = Library::new(
    || toolkit_files("cufft", ""),
    Some("nvJitLink"),
    "cuFFT (libcufft)",
    "the CUDA toolkit or PyPI's nvidia-cufft, and put it on the library path",
);
pub(crate) static CUSPARSE: Library = Library::new(
    || toolkit_files("cusparse", ""),
    Some("nvJitLink"),
    "cuSPARSE (libcusparse, with libnvJitLink)",
    "the CUDA toolkit or PyPI's nvidia-cusparse, and put it on the library path",
);

impl Library {
    const fn new(
        files: fn() -> Vec<String>,
        companion: Option<&'static str>,
        library: &'static str,
        install: &'static str,
    ) -> Self {
        Self {
            files,
            companion,
            missing: Error::MissingLibrary { library, install },
            chosen: OnceLock::new(),
        }
    }

    /// Loads the first version that is found, unless one is loaded.
    pub fn load(&self) -> Result<()> {
        self.load_fittest(|_| Fit::EveryDevice)
    }

    /// Loads the version that fits best, unless one is loaded.
    pub fn load_fittest(&self, fit: impl Fn(&libloading::Library) -> Fit) -> Result<()> {
        let chosen = self.chosen.get_or_init(|| match is_linked() {
            true => None,
            false => fittest(self.candidates(), fit),
        });
        if chosen.is_some() || is_linked() { Ok(()) } else { Err(self.missing.clone()) }
    }

    /// The files to try: those in the folders that were added, then the bare names.
    fn candidates(&self) -> Vec<PathBuf> {
        let (names, mut candidates) = ((self.files)(), Vec::new());
        if let Some(companion) = self.companion {
            for folder in FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
                let paths = names.iter().map(|name| folder.join(name));
                let present: Vec<_> = paths.filter(|path| path.is_file()).collect();
                if !present.is_empty() {
                    load_companions(folder, companion);
                }
                candidates.extend(present);
            }
        }
        candidates.extend(names.iter().map(PathBuf::from));
        candidates
    }

    pub fn symbol(&self, function: &str) -> Symbol {
        match self.chosen.get() {
            // SAFETY: the library is never unloaded, and the symbol is a function.
            Some(Some(library)) => unsafe { library.get(function.as_bytes()) }
                .map_or(Symbol::Absent, |found| Symbol::Loaded(*found)),
            _ if is_linked() => Symbol::Linked,
            _ => Symbol::Absent,
        }
    }
}

/// Loads for good the versions of a library that a folder has. The system's loader does not search
/// the folder, but it finds by name what is loaded already.
fn load_companions(folder: &Path, stem: &str) {
    let prefix = if cfg!(windows) { stem.into() } else { format!("lib{stem}.so") };
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            // SAFETY: this runs the library's initialisers, as any use of it would.
            std::mem::forget(unsafe { libloading::Library::new(entry.path()) });
        }
    }
}

fn fittest(
    files: Vec<PathBuf>,
    fit: impl Fn(&libloading::Library) -> Fit,
) -> Option<libloading::Library> {
    let mut best = None;
    for file in files {
        // SAFETY: this runs the library's initialisers, as any use of it would.
        let Ok(library) = (unsafe { libloading::Library::new(file) }) else { continue };
        let fit = fit(&library);
        if fit == Fit::EveryDevice {
            return Some(library);
        }
        if best.as_ref().is_none_or(|(best_fit, _)| fit > *best_fit) {
            best = Some((fit, library));
        }
    }
    best.map(|(_, library)| library)
}

/// The major versions that a library's file may be named for, with room for those to come.
const MAJOR_VERSIONS: std::ops::RangeInclusive<u32> = 10..=20;

/// The files of a library of the toolkit: the one with no version, then the newest first.
fn toolkit_files(stem: &str, after_windows_version: &str) -> Vec<String> {
    files_on(cfg!(windows), stem, after_windows_version)
}

fn files_on(windows: bool, stem: &str, after_windows_version: &str) -> Vec<String> {
    let plain = if windows { format!("{stem}.dll") } else { format!("lib{stem}.so") };
    let versioned = MAJOR_VERSIONS.rev().map(|major| match windows {
        true => format!("{stem}64_{major}{after_windows_version}.dll"),
        false => format!("lib{stem}.so.{major}"),
    });
    std::iter::once(plain).chain(versioned).collect()
}

/// The files that cudarc tries for a library, which are none if it links the libraries.
fn cudarc_files(stem: &str) -> Vec<String> {
    /// cudarc's function of this name exists only if it loads libraries at run time. If it does, the
    /// inner import hides this one.
    #[allow(dead_code)]
    fn get_lib_name_candidates(_stem: &str) -> Vec<String> {
        Vec::new()
    }
    {
        #[allow(unused_imports)]
        use cudarc::*;
        get_lib_name_candidates(stem)
    }
}

/// Whether another crate has cudarc link the libraries.
fn is_linked() -> bool {
    cudarc_files("cuda").is_empty()
}

#[cfg(test)]
mod tests {
    use super::files_on;

    #[test]
    fn windows_files_have_the_names_that_nvidia_gives_them() {
        let nvrtc = files_on(true, "nvrtc", "0_0");
        assert!(nvrtc.windows(2).any(|pair| pair == ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]));
        let cufft = files_on(true, "cufft", "");
        assert!(cufft.ends_with(&["cufft64_11.dll".into(), "cufft64_10.dll".into()]));
    }
}
