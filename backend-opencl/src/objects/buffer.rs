//! Buffers: typed, linear device memory. Every range is in elements and is checked here.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;

use bytemuck::Pod;
use crossfft_core::{Error, Result};

use super::memory::RawMemory;
use super::queue::Command;
use super::status::Status;
use super::{Context, Device, DeviceType, Event, Memory, MemoryFlags, MemoryType, Queue, cl};

/// Some drivers count the bytes of one fill in 32 bits, and NVIDIA's faults on a fill that starts
/// 2^31 patterns into a buffer. So no fill reaches further than this; the rest is copied.
const FILL_BYTES: usize = 1 << 30;

/// Device memory that holds elements of `T`. A clone refers to the same memory.
#[derive(Clone, Debug)]
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer of `len` elements, which `queue` has filled with zeros. On a CPU it has
    /// [`MemoryFlags::ALLOC_HOST_PTR`] as well.
    pub fn zeroed(queue: &Queue, flags: MemoryFlags, len: usize) -> Result<Self> {
        let buffer = Self::unfilled(&queue.context, flags, len)?;
        buffer.zero(queue)?.wait()?;
        Ok(buffer)
    }

    /// A buffer that starts as a copy of `data`.
    pub fn from_slice(context: &Context, flags: MemoryFlags, data: &[T]) -> Result<Self> {
        Self::create(context, flags | MemoryFlags::COPY_HOST_PTR, data.len(), data.as_ptr())
    }

    /// A buffer that the device holds by now, and that starts with `data`. A driver may allocate as
    /// late as the first command on a buffer, so this runs one. The buffer cannot be mapped, and so
    /// need not remember the queues that use it.
    pub(crate) fn resident(
        queue: &Queue,
        flags: MemoryFlags,
        len: usize,
        data: &[T],
    ) -> Result<Self> {
        let mut buffer = Self::unfilled(&queue.context, flags, len)?;
        buffer.memory.forbid_mapping();
        let first =
            if data.is_empty() { buffer.zero(queue) } else { buffer.write(queue, 0, data, &[]) };
        first?.wait().map(|()| buffer)
    }

    /// A buffer that must be written before the host reads it.
    pub(crate) fn unfilled(context: &Context, mut flags: MemoryFlags, len: usize) -> Result<Self> {
        // PoCL aborts if it cannot allocate at first use, and with this flag it allocates at once.
        let is_cpu = |device: &Device| {
            device
                .device_type()
                .is_ok_and(|sort| sort.contains(DeviceType::CPU) && !sort.contains(DeviceType::GPU))
        };
        if context.devices()?.iter().all(is_cpu) {
            flags |= MemoryFlags::ALLOC_HOST_PTR;
        }
        Self::create(context, flags - MemoryFlags::COPY_HOST_PTR, len, ptr::null())
    }

    fn create(context: &Context, flags: MemoryFlags, len: usize, data: *const T) -> Result<Self> {
        let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
        let Some(bytes @ 1..) = bytes else {
            let size = size_of::<T>();
            return Err(Error::Invalid(format!("no buffer holds {len} elements of {size} bytes")));
        };
        check_flags(flags)?;
        // SAFETY: `data` is null or covers `bytes`, and without `USE_HOST_PTR` it is only read now.
        let raw = unsafe {
            cl::create_buffer(context.as_raw(), flags.bits(), bytes, data as *mut c_void)
        };
        let memory =
            Memory::new(RawMemory::owning(raw.during("clCreateBuffer")?), context.clone(), true);
        Ok(Self { memory, len, element: PhantomData })
    }

    /// Takes a new reference to a buffer made elsewhere, which cannot be mapped here. Its length is
    /// the whole elements that it holds.
    ///
    /// # Safety
    /// `raw` is a live memory object, which is not mapped while the result is in use. If it lies in
    /// host memory, that memory outlives it and no Rust reference covers it while it is in use.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        let memory = Memory::adopted(unsafe { RawMemory::from_raw(raw) }?)?;
        match memory.memory_type()? {
            MemoryType::Buffer => Ok(Self::covering(memory.size()?, memory)),
            other => Err(Error::Invalid(format!("the memory object is {other:?}, not a buffer"))),
        }
    }

    fn covering(bytes: usize, memory: Memory) -> Self {
        Self { memory, len: bytes.checked_div(size_of::<T>()).unwrap_or(0), element: PhantomData }
    }

    /// The same memory as the whole elements of another type that it holds.
    pub fn cast<U: Pod>(&self) -> Buffer<U> {
        Buffer::covering(self.len * size_of::<T>(), self.memory.clone())
    }

    /// A part of this buffer, which must not itself be a part. It starts at a multiple of the
    /// device's [alignment](super::Device::base_address_align_bits).
    pub fn sub_buffer(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let bytes = self.bytes(range)?;
        // NVIDIA's driver does not check this, and its kernels fault.
        let mut alignment = usize::MAX;
        for device in self.memory.context().devices()? {
            alignment = alignment.min(device.base_address_align_bits()? as usize / 8);
        }
        if !bytes.start.is_multiple_of(alignment) {
            return Err(Error::Invalid(format!(
                "a sub-buffer starts at a multiple of {alignment} bytes, not at byte {}",
                bytes.start
            )));
        }
        let region = cl::cl_buffer_region { origin: bytes.start, size: bytes.len() };
        let (parent, sort) = (self.memory.as_raw(), cl::CL_BUFFER_CREATE_TYPE_REGION);
        // SAFETY: the region is what this sort of sub-buffer is described by.
        let raw = unsafe { cl::create_sub_buffer(parent, 0, sort, (&raw const region).cast()) };
        let raw = RawMemory::owning(raw.during("clCreateSubBuffer")?);
        Ok(Self::covering(bytes.len(), self.memory.part(raw, bytes.start)))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no whole element, which only a cast can bring about.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The memory object, for its queries and its raw handle.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Copies `data` to the elements from `start`, after `wait`. `data` is free again on return.
    pub fn write(&self, queue: &Queue, start: usize, data: &[T], wait: &[Event]) -> Result<Event> {
        let bytes = self.bytes(start..start.saturating_add(data.len()))?;
        let (raw, host) = (self.memory.as_raw(), data.as_ptr().cast());
        self.transfer(queue, "clEnqueueWriteBuffer", &bytes, wait, |count, events| {
            let (at, size) = (bytes.start, bytes.len());
            // SAFETY: the call blocks, and both sides cover `size` bytes.
            unsafe {
                cl::enqueue_write_buffer(queue.as_raw(), raw, 1, at, size, host, count, events)
            }
        })
    }

    /// Copies the elements from `start` to `data`, after `wait`, and waits for them.
    pub fn read(
        &self,
        queue: &Queue,
        start: usize,
        data: &mut [T],
        wait: &[Event],
    ) -> Result<Event> {
        let bytes = self.bytes(start..start.saturating_add(data.len()))?;
        let (raw, host) = (self.memory.as_raw(), data.as_mut_ptr().cast());
        self.transfer(queue, "clEnqueueReadBuffer", &bytes, wait, |count, events| {
            let (at, size) = (bytes.start, bytes.len());
            // SAFETY: the call blocks, both sides cover `size` bytes, and any bytes are a `T`.
            unsafe {
                cl::enqueue_read_buffer(queue.as_raw(), raw, 1, at, size, host, count, events)
            }
        })
    }

    /// Queues a fill with `value`, whose size must be a power of two up to 128 bytes.
    pub fn fill(
        &self,
        queue: &Queue,
        range: impl RangeBounds<usize>,
        value: T,
        wait: &[Event],
    ) -> Result<Event> {
        let (bytes, size) = (self.bytes(range)?, size_of::<T>());
        if !size.is_power_of_two() || size > 128 {
            return Err(Error::Invalid(format!("no fill has a pattern of {size} bytes")));
        }
        if bytes.end > FILL_BYTES && !bytes.is_empty() {
            return self.fill_far(queue, bytes, value, wait);
        }
        let (raw, pattern) = (self.memory.as_raw(), (&raw const value).cast());
        let (at, len) = (bytes.start, bytes.len());
        self.command(queue, "clEnqueueFillBuffer", &bytes, wait, |count, events| {
            // SAFETY: the pattern is copied during the call, and the range is in the buffer.
            unsafe {
                cl::enqueue_fill_buffer(queue.as_raw(), raw, pattern, size, at, len, count, events)
            }
        })
    }

    /// Fills a small buffer, and copies that over `bytes`.
    fn fill_far(
        &self,
        queue: &Queue,
        bytes: Range<usize>,
        value: T,
        wait: &[Event],
    ) -> Result<Event> {
        const SOURCE_BYTES: usize = 16 << 20;
        let (start, end) = (bytes.start / size_of::<T>(), bytes.end / size_of::<T>());
        let len = (SOURCE_BYTES / size_of::<T>()).clamp(1, end - start);
        let source = Self::unfilled(&queue.context, MemoryFlags::READ_WRITE, len)?;
        let filled = [source.fill(queue, .., value, wait)?];
        let copy = |at: usize| source.copy_to(queue, ..len.min(end - at), self, at, &filled);
        queue.marker(&(start..end).step_by(len).map(copy).collect::<Result<Vec<_>>>()?)
    }

    /// Queues a fill of the whole buffer with zeros, by words if they divide it.
    pub(crate) fn zero(&self, queue: &Queue) -> Result<Event> {
        match (self.len * size_of::<T>()).trailing_zeros() {
            2.. => self.cast().fill(queue, .., 0u32, &[]),
            _ => self.cast().fill(queue, .., 0u8, &[]),
        }
    }

    /// Queues a copy of `range` to the elements of `to` from `start`. The two must not overlap.
    pub fn copy_to(
        &self,
        queue: &Queue,
        range: impl RangeBounds<usize>,
        to: &Self,
        start: usize,
        wait: &[Event],
    ) -> Result<Event> {
        let bytes = self.bytes(range)?;
        let len = bytes.len() / size_of::<T>().max(1);
        let target = to.bytes(start..start.saturating_add(len))?.start;
        let _claim = to.memory.claim(queue)?;
        // A copy between a buffer and its own sub-buffer is undefined, so name whole buffers only.
        let ((from, base), (to, to_base)) = (self.memory.root(), to.memory.root());
        let (at, target, size) = (base + bytes.start, to_base + target, bytes.len());
        if from == to && at.abs_diff(target) < size {
            let message =
                format!("the {size} bytes from {at} and from {target} of a buffer overlap");
            return Err(Error::Invalid(message));
        }
        self.command(queue, "clEnqueueCopyBuffer", &bytes, wait, |count, events| {
            // SAFETY: both ranges are in their buffers, and do not overlap.
            unsafe {
                cl::enqueue_copy_buffer(queue.as_raw(), from, to, at, target, size, count, events)
            }
        })
    }

    /// Queues a command on `bytes`. OpenCL refuses an empty range, so that becomes a marker.
    fn command(
        &self,
        queue: &Queue,
        call: &'static str,
        bytes: &Range<usize>,
        wait: &[Event],
        command: impl Command,
    ) -> Result<Event> {
        let _claim = self.memory.claim(queue)?;
        if bytes.is_empty() { queue.marker(wait) } else { queue.enqueue(call, wait, command) }
    }

    /// Like [`command`](Self::command), for one that blocks.
    fn transfer(
        &self,
        queue: &Queue,
        call: &'static str,
        bytes: &Range<usize>,
        wait: &[Event],
        command: impl Command,
    ) -> Result<Event> {
        let _claim = self.memory.claim(queue)?;
        if bytes.is_empty() { queue.marker(wait) } else { queue.transfer(call, wait, command) }
    }

    /// The bytes of a range of elements, if they are all in the buffer.
    pub(super) fn bytes(&self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            let len = self.len;
            return Err(Error::Invalid(format!("{start}..{end} is not within {len} elements")));
        }
        Ok(start * size_of::<T>()..end * size_of::<T>())
    }
}

/// Refuses the flags that would let the driver keep a pointer to the caller's memory.
pub(super) fn check_flags(flags: MemoryFlags) -> Result<()> {
    if (MemoryFlags::all() - MemoryFlags::USE_HOST_PTR).contains(flags) {
        return Ok(());
    }
    Err(Error::Invalid(format!("{flags:?} may tie the object to host memory that it does not own")))
}
