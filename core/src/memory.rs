//! Allocation that fails with an error instead of aborting, on the host and on a device.

use bytemuck::Zeroable;

use crate::{Error, FftBackend, Result};

/// A host vector of `len` zeros.
pub(crate) fn zeroed_vec<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory {
        bytes: len as u128 * size_of::<T>() as u128,
        device: "the host".into(),
    })
}

/// Zeroed memory on a device. The size is wide so that no caller's product can overflow.
pub(crate) fn allocate<B: FftBackend>(device: &B, bytes: u128) -> Result<B::Memory> {
    let info = device.info();
    if bytes > info.max_allocation_bytes.min(isize::MAX as u64).into() {
        return Err(Error::OutOfMemory { bytes, device: info.id.clone() });
    }
    device.allocate(bytes as usize)
}

/// Device memory that is allocated when first needed and grows to the largest size asked of it.
pub(crate) struct Growing<B: FftBackend> {
    memory: Option<B::Memory>,
    bytes: usize,
}

impl<B: FftBackend> Default for Growing<B> {
    fn default() -> Self {
        Self { memory: None, bytes: 0 }
    }
}

impl<B: FftBackend> Growing<B> {
    /// Starts as `memory`, which covers `bytes`.
    pub(crate) fn starting_as(memory: B::Memory, bytes: usize) -> Self {
        Self { memory: Some(memory), bytes }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The memory, if it has `bytes` already.
    #[inline(always)]
    pub(crate) fn held(&self, bytes: usize) -> Option<&B::Memory> {
        self.memory.as_ref().filter(|_| self.bytes >= bytes)
    }

    /// Memory of at least `bytes`, with arbitrary contents.
    #[inline]
    pub(crate) fn reserve(&mut self, device: &B, bytes: usize) -> Result<&B::Memory> {
        if self.bytes < bytes {
            // The old memory goes first, so that the two are never held at once.
            *self = Self::default();
        }
        match &mut self.memory {
            Some(memory) => Ok(memory),
            empty => {
                let memory = allocate(device, bytes as u128)?;
                self.bytes = bytes;
                Ok(empty.insert(memory))
            }
        }
    }
}

/// Checks that an operand on `actual` may be used on `expected`.
#[inline]
pub(crate) fn check_queue<B: FftBackend>(
    operand: &'static str,
    expected: &B,
    actual: &B,
) -> Result<()> {
    #[cold]
    fn mismatch(operand: &'static str, expected: &str, actual: &str) -> Error {
        let queue = if expected == actual { "another queue of " } else { "" };
        Error::WrongDevice {
            operand,
            expected: expected.into(),
            actual: format!("{queue}{actual}"),
        }
    }
    if expected.same_queue(actual) {
        return Ok(());
    }
    Err(mismatch(operand, &expected.info().id, &actual.info().id))
}
