//! Memory that starts on a cache line, and the tables of constants that kernels read from it.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::bounds;

/// The size of a cache line, and the alignment of all tables and scratch memory.
pub const CACHE_LINE: usize = 64;

/// Bytes on the heap that start on a cache line.
#[derive(Debug)]
pub struct AlignedBytes {
    start: NonNull<u8>,
    /// What the allocator gave, which has [`CACHE_LINE`] bytes to spare.
    block: NonNull<u8>,
    layout: Layout,
}

// SAFETY: this is plain memory, which is written only through raw pointers, by code that rules out
// races itself.
unsafe impl Send for AlignedBytes {}
// SAFETY: as for `Send`.
unsafe impl Sync for AlignedBytes {}

impl AlignedBytes {
    /// `len` zeros, or `None` if the allocator refuses.
    pub fn zeroed(len: usize) -> Option<Self> {
        // Aligning by hand keeps `calloc`, whose fresh pages cost nothing until they are used.
        let layout = Layout::array::<u8>(len.checked_add(CACHE_LINE)?).ok()?;
        // SAFETY: the layout is not empty.
        let block = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        // SAFETY: the padding is less than the bytes to spare.
        let start = unsafe { block.add(padding(block)) };
        Some(Self { start, block, layout })
    }

    /// Gives back all but the first `len` bytes, if the allocator will take them.
    pub fn truncate(&mut self, len: usize) {
        let len = len.min(self.size());
        let Ok(smaller) = Layout::array::<u8>(len + CACHE_LINE) else { return };
        let old_padding = padding(self.block);
        // SAFETY: the block has this layout, and the new size is valid and not zero.
        let moved = unsafe { alloc::realloc(self.block.as_ptr(), self.layout, smaller.size()) };
        let Some(block) = NonNull::new(moved) else { return };
        // SAFETY: the block has `len` bytes after either padding.
        unsafe {
            self.start = block.add(padding(block));
            self.start.copy_from(block.add(old_padding), len);
        }
        (self.block, self.layout) = (block, smaller);
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    /// The count of bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.layout.size() - CACHE_LINE
    }
}

/// The bytes from `block` to the next cache line.
fn padding(block: NonNull<u8>) -> usize {
    block.addr().get().wrapping_neg() % CACHE_LINE
}

impl Drop for AlignedBytes {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) };
    }
}

/// Constants in the precision of the kernel that reads them. Each kernel documents their order.
#[derive(Debug)]
pub struct Table(AlignedBytes);

impl From<AlignedBytes> for Table {
    fn from(bytes: AlignedBytes) -> Self {
        Self(bytes)
    }
}

impl Table {
    /// The first constant, for a kernel that is about to read the table.
    #[inline(always)]
    pub(crate) fn open(&self) -> *const u8 {
        let start = self.0.start().as_ptr();
        bounds::permit_table(start.addr()..start.addr().wrapping_add(self.0.size()));
        start
    }
}
