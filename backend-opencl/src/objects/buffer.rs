//! Buffers: typed, linear device memory. Every range is in elements and is checked here.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;

use bytemuck::Pod;
use crossfft_core::{Error, Result};

use super::memory::RawMemory;
use super::query::answer;
use super::status::Status;
use super::{Context, Event, Memory, MemoryFlags, MemoryType, Queue, cl};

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
    /// A buffer of `len` elements, which `queue` has filled with zeros.
    pub fn zeroed(queue: &Queue, flags: MemoryFlags, len: usize) -> Result<Self> {
        let buffer = Self::unfilled(&queue.context()?, flags, len)?;
        buffer.zero(queue)?.wait()?;
        Ok(buffer)
    }

    /// A buffer that starts as a copy of `data`.
    pub fn from_slice(context: &Context, flags: MemoryFlags, data: &[T]) -> Result<Self> {
        Self::create(context, flags | MemoryFlags::COPY_HOST_PTR, data.len(), data.as_ptr())
    }

    /// Constant data that cannot be mapped, so that it need not remember the queues that read it.
    pub(crate) fn constant(context: &Context, data: &[T]) -> Result<Self> {
        let buffer = Self::from_slice(context, MemoryFlags::READ_ONLY, data)?;
        // SAFETY: the buffer is live, and owns its memory.
        unsafe { Self::from_raw(buffer.memory.as_raw()) }
    }

    /// A buffer that must be written before the host reads it.
    pub(crate) fn unfilled(context: &Context, flags: MemoryFlags, len: usize) -> Result<Self> {
        Self::create(context, flags, len, ptr::null())
    }

    fn create(context: &Context, flags: MemoryFlags, len: usize, data: *const T) -> Result<Self> {
        let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
        let Some(bytes @ 1..) = bytes else {
            let size = size_of::<T>();
            return Err(Error::Invalid(format!("no buffer holds {len} elements of {size} bytes")));
        };
        check_flags(flags)?;
        // SAFETY: `data` is null or covers `bytes`, and without `USE_HOST_PTR` it is only read now.
        let raw = unsafe { cl::create_buffer(context.0, flags.bits(), bytes, data as *mut c_void) };
        let memory = Memory::new(RawMemory(raw.during("clCreateBuffer")?), context.clone(), true);
        Ok(Self { memory, len, element: PhantomData })
    }

    /// Takes a new reference to a buffer made elsewhere, which cannot be mapped here. Its length is
    /// the whole elements that it holds.
    ///
    /// # Safety
    /// `raw` is a live memory object. If it lies in host memory, that memory outlives it and no
    /// Rust reference covers it while it is in use.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        let handle = unsafe { RawMemory::from_raw(raw) }?;
        let context =
            answer("clGetMemObjectInfo", cl::get_mem_object_data(raw, cl::CL_MEM_CONTEXT));
        let memory = Memory::new(handle, context?, false);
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
        let region = cl::cl_buffer_region { origin: bytes.start, size: bytes.len() };
        let (parent, sort) = (self.memory.as_raw(), cl::CL_BUFFER_CREATE_TYPE_REGION);
        // SAFETY: the region is what this sort of sub-buffer is described by.
        let raw = unsafe { cl::create_sub_buffer(parent, 0, sort, (&raw const region).cast()) };
        Ok(Self::covering(
            bytes.len(),
            self.memory.part(RawMemory(raw.during("clCreateSubBuffer")?)),
        ))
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
        self.command(queue, "clEnqueueWriteBuffer", &bytes, wait, |count, events| {
            let (at, size) = (bytes.start, bytes.len());
            // SAFETY: the call blocks, and both sides cover `size` bytes.
            unsafe { cl::enqueue_write_buffer(queue.0, raw, 1, at, size, host, count, events) }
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
        self.command(queue, "clEnqueueReadBuffer", &bytes, wait, |count, events| {
            let (at, size) = (bytes.start, bytes.len());
            // SAFETY: the call blocks, both sides cover `size` bytes, and any bytes are a `T`.
            unsafe { cl::enqueue_read_buffer(queue.0, raw, 1, at, size, host, count, events) }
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
        let bytes = self.bytes(range)?;
        if bytes.end > FILL_BYTES && !bytes.is_empty() {
            return self.fill_far(queue, bytes, value, wait);
        }
        let (raw, pattern, size) =
            (self.memory.as_raw(), (&raw const value).cast(), size_of::<T>());
        let (at, len) = (bytes.start, bytes.len());
        self.command(queue, "clEnqueueFillBuffer", &bytes, wait, |count, events| {
            // SAFETY: the pattern is copied during the call, and the range is in the buffer.
            unsafe { cl::enqueue_fill_buffer(queue.0, raw, pattern, size, at, len, count, events) }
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
        let source = Self::unfilled(&queue.context()?, MemoryFlags::READ_WRITE, len)?;
        let filled = [source.fill(queue, .., value, wait)?];
        let copy = |at: usize| source.copy_to(queue, ..len.min(end - at), self, at, &filled);
        queue.marker(&(start..end).step_by(len).map(copy).collect::<Result<Vec<_>>>()?)
    }

    /// Queues a fill of the whole buffer with zeros, in the widest pattern that divides it.
    pub(crate) fn zero(&self, queue: &Queue) -> Result<Event> {
        match (self.len * size_of::<T>()).trailing_zeros() {
            2.. => self.cast().fill(queue, .., 0u32, &[]),
            _ => self.cast().fill(queue, .., 0u8, &[]),
        }
    }

    /// Queues a copy of `range` to the elements of `to` from `start`.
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
        let (from, to, at, size) =
            (self.memory.as_raw(), to.memory.as_raw(), bytes.start, bytes.len());
        self.command(queue, "clEnqueueCopyBuffer", &bytes, wait, |count, events| {
            // SAFETY: both ranges are in their buffers, and the driver refuses an overlap.
            unsafe { cl::enqueue_copy_buffer(queue.0, from, to, at, target, size, count, events) }
        })
    }

    /// Queues a command on `bytes`. OpenCL refuses an empty range, so that becomes a marker.
    fn command(
        &self,
        queue: &Queue,
        call: &'static str,
        bytes: &Range<usize>,
        wait: &[Event],
        command: impl FnOnce(u32, *const *mut c_void) -> Result<*mut c_void, i32>,
    ) -> Result<Event> {
        let _claim = self.memory.claim(queue)?;
        if bytes.is_empty() { queue.marker(wait) } else { queue.enqueue(call, wait, command) }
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
