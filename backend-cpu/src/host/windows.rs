//! Windows, through `kernel32`.

use windows_sys::Win32::System::SystemInformation::{
    CacheData, CacheUnified, GetLogicalProcessorInformation, GlobalMemoryStatusEx, MEMORYSTATUSEX,
    RelationCache, SYSTEM_LOGICAL_PROCESSOR_INFORMATION as Record,
};

use super::Cache;

/// Stands for the ways of a fully associative cache.
const FULLY_ASSOCIATIVE: u8 = 0xff;

/// Its family, model and stepping, which tell one processor's tuning from another's.
pub(super) fn processor_name() -> Option<String> {
    std::env::var("PROCESSOR_IDENTIFIER").ok()
}

pub(super) fn memory_bytes() -> Option<u64> {
    let size = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: size, ..Default::default() };
    // SAFETY: the call fills the struct, whose size it has been told.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys)
}

/// The first that is listed.
pub(crate) fn data_cache(level: u8) -> Option<Cache> {
    records()?.into_iter().filter(|record| record.Relationship == RelationCache).find_map(
        |record| {
            // SAFETY: the relationship says which field of the union is in use.
            let cache = unsafe { record.Anonymous.Cache };
            (cache.Level == level && [CacheData, CacheUnified].contains(&cache.Type)).then(|| {
                Cache {
                    bytes: cache.Size as usize,
                    ways: (cache.Associativity != FULLY_ASSOCIATIVE)
                        .then_some(cache.Associativity.into()),
                    sharers: record.ProcessorMask.count_ones() as usize,
                }
            })
        },
    )
}

fn records() -> Option<Vec<Record>> {
    let mut bytes = 0;
    // SAFETY: given no room, the call fails and says how much it needs.
    unsafe { GetLogicalProcessorInformation(std::ptr::null_mut(), &mut bytes) };
    let mut records = vec![Record::default(); (bytes as usize).div_ceil(size_of::<Record>())];
    // SAFETY: the records have at least `bytes`.
    let has_filled =
        unsafe { GetLogicalProcessorInformation(records.as_mut_ptr(), &mut bytes) } != 0;
    records.truncate(bytes as usize / size_of::<Record>());
    has_filled.then_some(records)
}
