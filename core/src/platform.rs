//! What the platform lacks. The standard library has these functions everywhere, and in WebAssembly
//! they panic.
//!
//! This module is internal to crossfft's own crates. It may change in any release.

/// WebAssembly with no operating system, as in a browser.
const IS_BARE: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Whether [`Instant::now`](std::time::Instant::now) works.
pub const HAS_CLOCK: bool = !IS_BARE;

/// Whether there are files, and a [process ID](std::process::id) to name temporary ones by.
pub const HAS_FILES: bool = !cfg!(target_family = "wasm");

/// Whether [`thread::spawn`](std::thread::spawn) works.
pub const HAS_THREADS: bool = !cfg!(target_family = "wasm");
