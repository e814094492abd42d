//! Mapped views: a part of a buffer as a slice on the host. Nothing else touches the buffer while
//! one lives; [`memory`](super::memory) has the rule.

use std::ops::{Deref, DerefMut, RangeBounds};
use std::ptr::{self, NonNull};

use bytemuck::Pod;
use crossfft_core::{Error, Result};

use super::memory::Claim;
use super::{Buffer, MapFlags, Memory, Queue, cl};

/// A part of a buffer that the host can read. Dropping it unmaps it.
#[derive(Debug)]
pub struct Mapped<T> {
    elements: NonNull<[T]>,
    memory: Memory,
    queue: Queue,
    _claim: Claim,
}

/// A part of a buffer that the host can read and write. Dropping it gives the device the changes.
#[derive(Debug)]
pub struct MappedMut<T>(Mapped<T>);

// SAFETY: the view is the only way to its elements, as a `Box<[T]>` is.
unsafe impl<T: Send> Send for Mapped<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Mapped<T> {}

impl<T: Pod> Buffer<T> {
    /// Waits for every queue that has used the buffer, and maps a range of it for reading.
    /// Until the view is dropped, any other use of the buffer or of its parts is an error.
    pub fn map(&self, queue: &Queue, range: impl RangeBounds<usize>) -> Result<Mapped<T>> {
        self.view(queue, range, MapFlags::READ)
    }

    /// As [`map`](Self::map), for writing. With [`MapFlags::WRITE_INVALIDATE_REGION`], nothing is
    /// fetched from the device and the view starts as zeros.
    pub fn map_mut(
        &self,
        queue: &Queue,
        range: impl RangeBounds<usize>,
        flags: MapFlags,
    ) -> Result<MappedMut<T>> {
        let fresh = flags == MapFlags::WRITE_INVALIDATE_REGION;
        if !(fresh || flags - MapFlags::READ == MapFlags::WRITE) {
            return Err(Error::Invalid(format!("{flags:?} does not describe a view to write to")));
        }
        let view = self.view(queue, range, flags)?;
        if fresh {
            // SAFETY: the elements are mapped for writing.
            unsafe { view.elements.cast::<T>().write_bytes(0, view.elements.len()) };
        }
        Ok(MappedMut(view))
    }

    fn view(
        &self,
        queue: &Queue,
        range: impl RangeBounds<usize>,
        flags: MapFlags,
    ) -> Result<Mapped<T>> {
        let bytes = self.bytes(range)?;
        if bytes.is_empty() {
            return Err(Error::Invalid("an empty range cannot be mapped".into()));
        }
        let claim = self.memory().claim_alone(queue)?;
        let (raw, bits, mut host) = (self.memory().as_raw(), flags.bits(), ptr::null_mut());
        queue.transfer("clEnqueueMapBuffer", &[], |count, events| {
            let (at, size) = (bytes.start, bytes.len());
            // SAFETY: the range is in the buffer, and the call blocks.
            unsafe {
                cl::enqueue_map_buffer(
                    queue.as_raw(),
                    raw,
                    1,
                    bits,
                    at,
                    size,
                    &mut host,
                    count,
                    events,
                )
            }
        })?;
        let bad =
            || Error::Driver { call: "clEnqueueMapBuffer", status: format!("address {host:p}") };
        let start = NonNull::new(host.cast::<T>()).ok_or_else(bad)?;
        let view = Mapped {
            elements: NonNull::slice_from_raw_parts(start, bytes.len() / size_of::<T>()),
            memory: self.memory().clone(),
            queue: queue.clone(),
            _claim: claim,
        };
        if start.is_aligned() { Ok(view) } else { Err(bad()) }
    }
}

impl<T> Drop for Mapped<T> {
    fn drop(&mut self) {
        let (queue, raw, host) = (&self.queue, self.memory.as_raw(), self.elements.as_ptr().cast());
        let unmapped = queue.enqueue("clEnqueueUnmapMemObject", &[], |count, events| {
            // SAFETY: this is the address that the map gave, and no reference to it is left.
            unsafe { cl::enqueue_unmap_mem_object(queue.as_raw(), raw, host, count, events) }
        });
        // Other queues may use the buffer as soon as the claim is gone.
        let _ = unmapped.map(|event| event.wait());
    }
}

impl<T> Deref for Mapped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped, aligned and initialised, and the claim bars all writers.
        unsafe { self.elements.as_ref() }
    }
}

impl<T> Deref for MappedMut<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for MappedMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for reading, and the elements are mapped for writing.
        unsafe { self.0.elements.as_mut() }
    }
}
