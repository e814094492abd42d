//! [`PinnedBuffer`], and the list of live ones that lets any slice of one be recognised.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::sync::{PoisonError, RwLock};

use crate::array::Array;
use crate::backend::PinnedMemory;
use crate::memory::zeroed_vec;
use crate::{Error, FftBackend, Input, Output, Result, Storage};

/// The addresses of every live buffer that is really pinned.
static PINNED: RwLock<Vec<Range<usize>>> = RwLock::new(Vec::new());

pub(crate) fn is_pinned(address: *const u8) -> bool {
    let pinned = PINNED.read().unwrap_or_else(PoisonError::into_inner);
    pinned.iter().any(|range| range.contains(&address.addr()))
}

/// Host memory that a device transfers at the speed of its bus. It is used as a slice, and plans
/// copy it, or any part of it, with no staging. For a device that has no need of such memory, it
/// is an ordinary allocation.
///
/// Pinning is slow and takes the pages from the rest of the system, so keep one and reuse it.
pub struct PinnedBuffer<E>(Pages<E>);

enum Pages<E> {
    Ordinary(Vec<E>),
    Pinned(PinnedMemory, PhantomData<E>),
}

impl<E: Storage> PinnedBuffer<E> {
    /// Allocates `len` zeros for `device`.
    pub fn zeros<B: FftBackend>(device: &B, len: usize) -> Result<Self> {
        let bytes = len as u128 * size_of::<E>() as u128;
        let pinned = match isize::try_from(bytes) {
            Ok(0) => None,
            Ok(bytes) => device.allocate_pinned(bytes as usize)?,
            Err(_) => return Err(Error::OutOfMemory { bytes, device: "the host".into() }),
        };
        let Some(memory) = pinned else { return zeroed_vec(len).map(Pages::Ordinary).map(Self) };
        let start = memory.as_ptr().addr();
        PINNED.write().unwrap_or_else(PoisonError::into_inner).push(start..start + memory.len());
        Ok(Self(Pages::Pinned(memory, PhantomData)))
    }

    /// Allocates a copy of `data` for `device`.
    pub fn from_slice<B: FftBackend>(device: &B, data: &[E]) -> Result<Self> {
        let mut buffer = Self::zeros(device, data.len())?;
        buffer.copy_from_slice(data);
        Ok(buffer)
    }
}

impl<E> Drop for PinnedBuffer<E> {
    fn drop(&mut self) {
        if let Pages::Pinned(memory, _) = &self.0 {
            let mut pinned = PINNED.write().unwrap_or_else(PoisonError::into_inner);
            pinned.retain(|range| range.start != memory.as_ptr().addr());
        }
    }
}

impl<E: Storage> Deref for PinnedBuffer<E> {
    type Target = [E];

    fn deref(&self) -> &[E] {
        match &self.0 {
            Pages::Ordinary(elements) => elements,
            Pages::Pinned(memory, _) => bytemuck::cast_slice(memory),
        }
    }
}

impl<E: Storage> DerefMut for PinnedBuffer<E> {
    fn deref_mut(&mut self) -> &mut [E] {
        match &mut self.0 {
            Pages::Ordinary(elements) => elements,
            Pages::Pinned(memory, _) => bytemuck::cast_slice_mut(memory),
        }
    }
}

impl<E: Storage, B: FftBackend> Input<E, B> for PinnedBuffer<E> {
    fn array(&self) -> Array<'_, B> {
        self[..].array()
    }
}

impl<E: Storage, B: FftBackend> Output<E, B> for PinnedBuffer<E> {
    fn array_mut(&mut self) -> Array<'_, B> {
        self[..].array_mut()
    }
}

impl<E: Storage> fmt::Debug for PinnedBuffer<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PinnedBuffer")
            .field("element", &std::any::type_name::<E>())
            .field("len", &self.len())
            .finish()
    }
}
