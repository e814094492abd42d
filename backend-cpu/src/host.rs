//! What the operating system says about this machine.

use std::sync::OnceLock;

use crossfft_core::{DeviceInfo, DeviceKind};

/// The description that every handle shares.
pub(crate) fn info() -> &'static DeviceInfo {
    static INFO: OnceLock<DeviceInfo> = OnceLock::new();
    INFO.get_or_init(|| {
        let name = processor_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned());
        // Where the size is unknown, the allocator alone decides what is too much.
        let memory = physical_memory().unwrap_or(isize::MAX as u64);
        DeviceInfo::new("cpu", name, DeviceKind::Cpu, memory)
    })
}

fn processor_name() -> Option<String> {
    use std::io::BufRead;
    let file = std::io::BufReader::new(std::fs::File::open("/proc/cpuinfo").ok()?);
    let line = file.lines().map_while(Result::ok).find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

#[cfg(unix)]
fn physical_memory() -> Option<u64> {
    // SAFETY: `sysconf` takes any name and touches no memory of ours.
    let ask = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    ask(libc::_SC_PHYS_PAGES)?.checked_mul(ask(libc::_SC_PAGESIZE)?)
}

#[cfg(not(unix))]
fn physical_memory() -> Option<u64> {
    None
}

/// Asks for huge pages under a large allocation: strided passes miss the TLB far less on them.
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
