//! What the operating system says about this machine.

use std::path::Path;

use crossfft_core::per_process::PerProcess;
use crossfft_core::{DeviceInfo, DeviceKind};

/// The description that every handle shares.
pub(crate) fn info() -> &'static DeviceInfo {
    static INFO: PerProcess<DeviceInfo> = PerProcess::new();
    INFO.get_or_init(|| {
        let name = processor_name().unwrap_or_else(|| std::env::consts::ARCH.to_owned());
        // Where the size is unknown, this is more than any machine has, and still bounds the time
        // that factoring a length takes.
        let memory = physical_memory().unwrap_or((1 << 46).min(isize::MAX as u64));
        let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let memory = group_limits(&groups, Path::new("/sys/fs/cgroup")).fold(memory, u64::min);
        let mut info = DeviceInfo::new("cpu", name, DeviceKind::Cpu, memory);
        info.max_allocation_bytes = memory.min(isize::MAX as u64);
        info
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

/// The memory limit of each control group that holds the process, as a container's does. `groups`
/// has a line `ID:CONTROLLERS:PATH` for each tree, with no controllers in version 2.
fn group_limits<'a>(groups: &'a str, root: &'a Path) -> impl Iterator<Item = u64> + 'a {
    let own = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
        ("", path) => Some(("", path, "memory.max")),
        ("memory", path) => Some(("memory", path, "memory.limit_in_bytes")),
        _ => None,
    });
    own.flat_map(move |(tree, path, file)| {
        let read = move |group| std::fs::read_to_string(root.join(tree).join(group).join(file));
        Path::new(path).ancestors().filter_map(move |group| read(group).ok()?.trim().parse().ok())
    })
}

/// Whether the process's limit on its address space leaves room for `bytes` more.
#[cfg(unix)]
pub(crate) fn has_address_space(bytes: usize) -> bool {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: the mapping is new, and nothing refers to it when it is removed.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, bytes) == 0
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_of_a_group_and_its_parents_count() -> std::io::Result<()> {
        let root = std::env::temp_dir().join(format!("crossfft-groups-{}", std::process::id()));
        for folder in ["job/step", "memory"] {
            std::fs::create_dir_all(root.join(folder))?;
        }
        std::fs::write(root.join("job/step/memory.max"), "max\n")?;
        std::fs::write(root.join("job/memory.max"), "4096\n")?;
        std::fs::write(root.join("memory/memory.limit_in_bytes"), "8192\n")?;
        let limits = |groups| group_limits(groups, &root).collect::<Vec<_>>();
        assert_eq!(limits("0::/job/step\n"), [4096]);
        assert_eq!(limits("5:cpu:/job\n4:memory:/seen/from/the/host\n"), [8192]);
        assert_eq!(limits("0::/\n"), []);
        std::fs::remove_dir_all(&root)
    }
}
