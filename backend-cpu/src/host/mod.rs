//! What the operating system says about this machine. Each system has a module with the same functions.

#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "linux.rs")]
#[cfg_attr(target_vendor = "apple", path = "apple.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)),
    path = "other.rs"
)]
mod system;
#[cfg(unix)]
mod unix;

use crossfft_core::per_process::PerProcess;
use crossfft_core::{DeviceInfo, DeviceKind};

pub(crate) use self::system::data_cache;
#[cfg(unix)]
pub(crate) use self::unix::has_address_space;

/// The memory of a machine that does not say: more than any has, which still bounds the time that
/// factoring a length takes.
const UNKNOWN_MEMORY_BYTES: u64 = 1 << 46;

/// One level of the cache that a core keeps data in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cache {
    pub bytes: usize,
    /// The lines in each set, if the system says.
    pub ways: Option<usize>,
    /// The hardware threads that share it.
    pub sharers: usize,
}

/// The description that every handle shares.
pub(crate) fn info() -> &'static DeviceInfo {
    static INFO: PerProcess<DeviceInfo> = PerProcess::new();
    INFO.get_or_init(|| {
        let name = system::processor_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned());
        let memory = system::memory_bytes().unwrap_or(UNKNOWN_MEMORY_BYTES).min(usize::MAX as u64);
        let mut info = DeviceInfo::new("cpu", name, DeviceKind::Cpu, memory);
        info.max_allocation_bytes = memory.min(isize::MAX as u64);
        info
    })
}

#[cfg(not(unix))]
pub(crate) fn has_address_space(_: usize) -> bool {
    true
}

/// Asks for huge pages under a large allocation: they take fewer faults to fill, and strided
/// passes miss the TLB far less on them.
pub(crate) fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: the advice changes no contents, and a refusal does no harm.
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), whole, libc::MADV_HUGEPAGE);
        }
    }
}
