//! macOS and its kin, through `sysctl`.

use std::ffi::CStr;

use super::Cache;

pub(super) fn processor_name() -> Option<String> {
    let mut name = [0; 256];
    read(c"machdep.cpu.brand_string", &mut name)?;
    Some(CStr::from_bytes_until_nul(&name).ok()?.to_str().ok()?.trim().to_owned())
}

pub(super) fn memory_bytes() -> Option<u64> {
    super::unix::physical_memory()
}

/// That of the fastest cores, which are level 0 where there are several sorts.
pub(crate) fn data_cache(level: u8) -> Option<Cache> {
    let (of_fastest, of_any, sharers) = match level {
        1 => (c"hw.perflevel0.l1dcachesize", c"hw.l1dcachesize", None),
        2 => (c"hw.perflevel0.l2cachesize", c"hw.l2cachesize", number(c"hw.perflevel0.cpusperl2")),
        _ => return None,
    };
    let bytes = number(of_fastest).or_else(|| number(of_any))?;
    Some(Cache { bytes, ways: None, sharers: sharers.unwrap_or(1) })
}

/// A value of four bytes or of eight. Every such system is little-endian.
fn number(name: &CStr) -> Option<usize> {
    let mut bytes = [0; size_of::<u64>()];
    read(name, &mut bytes)?;
    u64::from_le_bytes(bytes).try_into().ok()
}

fn read(name: &CStr, value: &mut [u8]) -> Option<()> {
    let (start, mut len) = (value.as_mut_ptr().cast(), value.len());
    // SAFETY: the name ends with a zero, the call writes at most `len` bytes, and it sets nothing.
    let status =
        unsafe { libc::sysctlbyname(name.as_ptr(), start, &mut len, std::ptr::null_mut(), 0) };
    (status == 0).then_some(())
}
