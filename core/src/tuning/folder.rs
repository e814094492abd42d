//! Where the tuning file and the kernel cache are kept.

use std::env;
use std::path::PathBuf;

/// `CROSSFFT_CACHE_DIR`, or else `crossfft` in the user's cache folder. It may not exist yet.
/// An empty `CROSSFFT_CACHE_DIR` turns the cache off.
pub fn folder() -> Option<PathBuf> {
    if let Some(folder) = env::var_os("CROSSFFT_CACHE_DIR") {
        return (!folder.is_empty()).then(|| folder.into());
    }
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = if cfg!(windows) {
        absolute("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        absolute("HOME")?.join("Library/Caches")
    } else {
        absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?
    };
    Some(base.join("crossfft"))
}
