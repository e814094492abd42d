//! Buffers, and the parts of them that bindings hold.

use std::ops::Range;
use std::sync::Arc;

use crossfft_core::backend::RawView;
use crossfft_core::{Error, Result};
use wgpu::BufferUsages;

use crate::gpu::{Gpu, Owner};

/// WebGPU copies and binds whole words.
pub(crate) const WORD: u64 = 4;
/// The widest element of a binding. Our own buffers are a whole number of them.
pub(crate) const VECTOR: u64 = 16;

pub(crate) type View<'a> = RawView<'a, WgpuMemory>;

/// Memory on a [`Wgpu`](crate::Wgpu) device.
#[derive(Clone, Debug)]
pub struct WgpuMemory {
    pub(crate) buffer: wgpu::Buffer,
    /// Its bytes, in whole words.
    pub(crate) size: u64,
    /// The bytes that a kernel may reach through this handle.
    pub(crate) reach: Range<u64>,
    lease: Option<Arc<Lease>>,
}

/// Frees a buffer once no memory and no dispatch that is yet to be submitted has it. A browser would
/// otherwise keep it until it next collects its garbage.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lease(wgpu::Buffer);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

/// The bytes of a buffer that one binding holds.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Span {
    pub buffer: wgpu::Buffer,
    pub bytes: Range<u64>,
    pub lease: Option<Arc<Lease>>,
}

impl Span {
    pub fn overlaps(&self, other: &Self) -> bool {
        let (own, others) = (&self.bytes, &other.bytes);
        self.buffer == other.buffer && own.start < others.end && others.start < own.end
    }
}

/// The bytes from the start of a view's buffer to its origin, which may lie before that.
pub(crate) fn origin(view: View<'_>) -> i64 {
    view.offset as isize as i64
}

impl WgpuMemory {
    pub(crate) fn new(buffer: wgpu::Buffer) -> Self {
        let size = buffer.size() / WORD * WORD;
        Self { buffer, size, reach: 0..size, lease: None }
    }

    /// Another handle to a view's buffer, which reaches only these bytes from the view's origin.
    pub(crate) fn narrowed(view: View<'_>, reach: &Range<isize>) -> Self {
        let place = |bytes| (origin(view) + bytes as i64).clamp(0, view.memory.size as i64) as u64;
        Self { reach: place(reach.start)..place(reach.end), ..view.memory.clone() }
    }
}

impl Gpu {
    /// Zeros that kernels and transfers can use.
    pub fn allocate(&self, bytes: u64) -> Result<WgpuMemory> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let size = bytes.max(1).checked_next_multiple_of(VECTOR).unwrap_or(bytes);
        let buffer = self.buffer(size, usage)?;
        // On the caller's device, an encoder that has not been submitted may hold the buffer.
        let lease = (self.owner == Owner::Crossfft).then(|| Arc::new(Lease(buffer.clone())));
        Ok(WgpuMemory { lease, ..WgpuMemory::new(buffer) })
    }

    /// The most bytes that one binding holds. Its elements are counted in an `i32`.
    pub fn binding_bytes(&self) -> u64 {
        binding_bytes(&self.limits)
    }

    /// The most bytes that fit one binding wherever they start.
    pub fn room(&self) -> u64 {
        self.binding_bytes().saturating_sub(self.alignment()).max(VECTOR)
    }

    /// What the start of a binding is a multiple of.
    fn alignment(&self) -> u64 {
        VECTOR.max(self.limits.min_storage_buffer_offset_alignment.into())
    }

    /// A binding that holds these bytes of some memory.
    pub fn span(&self, memory: &WgpuMemory, reach: &Range<u64>) -> Result<Span> {
        let bytes = if memory.size <= self.binding_bytes() {
            0..memory.size
        } else {
            let start = reach.start / self.alignment() * self.alignment();
            start..reach.end.max(start + 1).next_multiple_of(VECTOR).min(memory.size)
        };
        if bytes.end - bytes.start > self.binding_bytes() {
            return Err(self.too_large(
                "an array, from the aligned offset before it,",
                bytes.end - bytes.start,
            ));
        }
        Ok(Span { buffer: memory.buffer.clone(), bytes, lease: memory.lease.clone() })
    }

    /// The error for something that no binding can hold.
    pub fn too_large(&self, what: &str, bytes: u64) -> Error {
        let (id, limit) = (&self.id, self.binding_bytes());
        Error::Unsupported(format!(
            "{what} spans {bytes} bytes, but a binding of {id} holds at most {limit}"
        ))
    }
}

/// The most bytes of one binding, on a device with these limits.
pub(crate) fn binding_bytes(limits: &wgpu::Limits) -> u64 {
    let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    most.min(i32::MAX as u64) / VECTOR * VECTOR
}
