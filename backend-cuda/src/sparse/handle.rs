//! The life of a cuSPARSE handle, whatever its pointer mode.

use std::{mem, ptr};

use crossfft_core::{FftBackend, Result};
use cudarc::cusparse::sys::{self, cusparsePointerMode_t as Mode};

use super::PointerMode;
use crate::Cuda;
use crate::libraries::{self, call};
use crate::memory::CudaMemory;

#[derive(Debug)]
pub(super) struct Handle {
    /// Null once destroyed.
    pub raw: sys::cusparseHandle_t,
    pub device: Cuda,
    /// The largest workspace that a product has needed, and its size.
    pub workspace: (CudaMemory, usize),
}

// SAFETY: a handle may be used from any thread, one at a time, which `&mut` ensures.
unsafe impl Send for Handle {}
// SAFETY: all that `&self` does is read the pointer mode.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn new(device: &Cuda) -> Result<Self> {
        libraries::cusparse()?;
        let stream = device.enter_uncaptured("make a cuSPARSE handle")?;
        let mut raw = ptr::null_mut();
        // SAFETY: the library is there, and the pointer is to a local.
        unsafe { call!(cusparseCreate(&mut raw)) }?;
        let handle = Self { raw, device: device.clone(), workspace: (CudaMemory::borrowed(0), 0) };
        // SAFETY: the handle is alive, and keeps the stream alive.
        unsafe { call!(cusparseSetStream(raw, stream.cast())) }?;
        Ok(handle)
    }

    pub fn pointer_mode(&self) -> Result<PointerMode> {
        self.device.enter()?;
        let mut mode = Mode::CUSPARSE_POINTER_MODE_HOST;
        // SAFETY: the handle is alive, and the pointer is to a local.
        unsafe { call!(cusparseGetPointerMode(self.raw, &mut mode)) }?;
        Ok(match mode {
            Mode::CUSPARSE_POINTER_MODE_HOST => PointerMode::Host,
            Mode::CUSPARSE_POINTER_MODE_DEVICE => PointerMode::Device,
        })
    }

    pub fn set_pointer_mode(&mut self, mode: PointerMode) -> Result<()> {
        self.device.enter()?;
        let mode = match mode {
            PointerMode::Host => Mode::CUSPARSE_POINTER_MODE_HOST,
            PointerMode::Device => Mode::CUSPARSE_POINTER_MODE_DEVICE,
        };
        // SAFETY: the handle is alive.
        unsafe { call!(cusparseSetPointerMode(self.raw, mode)) }
    }

    pub fn destroy(&mut self) -> Result<()> {
        let raw = mem::replace(&mut self.raw, ptr::null_mut());
        if raw.is_null() {
            return Ok(());
        }
        self.device.synchronize()?;
        // SAFETY: the handle is alive and idle, its context is bound, and it is not used again.
        unsafe { call!(cusparseDestroy(raw)) }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.destroy();
    }
}
