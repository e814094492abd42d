//! A system that says little or nothing, such as WebAssembly's.

use super::Cache;

pub(super) fn processor_name() -> Option<String> {
    None
}

#[cfg(unix)]
pub(super) fn memory_bytes() -> Option<u64> {
    super::unix::physical_memory()
}

#[cfg(not(unix))]
pub(super) fn memory_bytes() -> Option<u64> {
    None
}

pub(crate) fn data_cache(_level: u8) -> Option<Cache> {
    None
}
