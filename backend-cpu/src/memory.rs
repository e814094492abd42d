//! Host memory, owned or borrowed. Every allocation that can be large fails with an error.

use std::ptr::NonNull;

use crossfft_core::{Error, Result};
use crossfft_cpu_simd::AlignedBytes;

use crate::host;

/// Planning takes for granted that it can have an allocation of up to this size.
const SURE_BYTES: u128 = 1 << 20;

/// An allocation of the [`Cpu`](crate::Cpu), or host memory that it borrows.
#[derive(Debug)]
pub struct CpuMemory {
    start: NonNull<u8>,
    _owned: Option<AlignedBytes>,
}

// SAFETY: this is plain memory, and every access to it is an `unsafe` call whose caller rules out
// races.
unsafe impl Send for CpuMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for CpuMemory {}

impl CpuMemory {
    /// `bytes` of zeros that start on a cache line.
    pub(crate) fn zeroed(bytes: usize) -> Result<Self> {
        let owned = zeroed_bytes(bytes)?;
        Ok(Self { start: owned.start(), _owned: Some(owned) })
    }

    #[inline]
    pub(crate) fn borrowed(start: NonNull<u8>) -> Self {
        Self { start, _owned: None }
    }

    #[inline]
    pub(crate) fn at(&self, offset: usize) -> *mut u8 {
        self.start.as_ptr().wrapping_add(offset)
    }
}

pub(crate) fn zeroed_bytes(bytes: usize) -> Result<AlignedBytes> {
    check_fits(bytes as u128)?;
    let memory = AlignedBytes::zeroed(bytes).ok_or_else(|| out_of_memory(bytes as u128))?;
    host::prefer_huge_pages(memory.start().as_ptr(), bytes);
    Ok(memory)
}

pub(crate) fn out_of_memory(bytes: u128) -> Error {
    Error::OutOfMemory { bytes, device: host::info().id.clone() }
}

/// Refuses more than the machine has, which the system might promise and then kill us for using.
pub(crate) fn check_fits(bytes: u128) -> Result<()> {
    if bytes > SURE_BYTES && bytes > host::info().max_allocation_bytes.into() {
        return Err(out_of_memory(bytes));
    }
    Ok(())
}

/// Checks that `bytes` can be had, on behalf of code that would abort without them.
pub(crate) fn check_available(bytes: u128) -> Result<()> {
    check_fits(bytes)?;
    if bytes > SURE_BYTES {
        // Without `black_box` the compiler may drop an allocation that is never used.
        std::hint::black_box(with_capacity::<u8>(bytes as usize)?);
    }
    Ok(())
}

/// An empty vector with room for `count` elements.
fn with_capacity<E>(count: usize) -> Result<Vec<E>> {
    let bytes = count as u128 * size_of::<E>() as u128;
    check_fits(bytes)?;
    let mut vector = Vec::<E>::new();
    vector.try_reserve_exact(count).map_err(|_| out_of_memory(bytes))?;
    host::prefer_huge_pages(vector.as_mut_ptr().cast(), bytes as usize);
    Ok(vector)
}

/// The list of `entry(0)` to `entry(count - 1)`.
pub(crate) fn list<E>(count: usize, entry: impl FnMut(usize) -> E) -> Result<Vec<E>> {
    let mut vector = with_capacity(count)?;
    vector.extend((0..count).map(entry));
    Ok(vector)
}
