//! The life of a cuSPARSE handle, whatever its pointer mode.

use std::sync::Arc;
use std::{mem, ptr};

use crossfft_core::{FftBackend, Result};
use cudarc::cusparse::sys::{self, cusparsePointerMode_t as Mode};

use super::PointerMode;
use crate::Cuda;
use crate::call::call;
use crate::libraries;
use crate::memory::CudaMemory;
use crate::retired::Item;

/// cuSPARSE 12.5. Those before it may fault, which loses the context, or give wrong results unless
/// the output starts at a multiple of 16 bytes, though their manuals ask for less.
const FIRST_FOR_ANY_OUTPUT: i32 = 12_500;

#[derive(Debug)]
pub(super) struct Handle {
    /// Null once destroyed.
    pub raw: sys::cusparseHandle_t,
    pub device: Cuda,
    /// The largest workspace that a product has needed, and its size.
    pub workspace: (CudaMemory, usize),
    /// What the address of an output must be a multiple of, besides the size of an element.
    pub output_alignment: u64,
}

// SAFETY: a handle may be used from any thread, one at a time, which `&mut` ensures.
unsafe impl Send for Handle {}
// SAFETY: all that `&self` does is read the pointer mode.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn new(device: &Cuda) -> Result<Self> {
        libraries::CUSPARSE.load()?;
        let stream = device.enter_to_make("make a cuSPARSE handle")?;
        let mut raw = ptr::null_mut();
        // SAFETY: the library is there, and the pointer is to a local.
        unsafe { call!(cusparseCreate(&mut raw)) }?;
        let (device, workspace) = (device.clone(), (CudaMemory::borrowed(0), 0));
        let mut handle = Self { raw, device, workspace, output_alignment: 1 };
        let mut version = 0;
        // SAFETY: the handle is alive and keeps the stream alive, and the pointer is to a local.
        unsafe {
            call!(cusparseSetStream(raw, stream.cast()))?;
            call!(cusparseGetVersion(raw, &mut version))?;
        }
        if version < FIRST_FOR_ANY_OUTPUT {
            handle.output_alignment = 16;
        }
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
        self.device.synchronize().inspect_err(|_| {
            let item = Item::Cusparse(raw, Arc::clone(&self.device.0.stream));
            // SAFETY: the handle is the context's, and is not used again.
            unsafe { self.device.context().retired.add(item, 0) }
        })?;
        // SAFETY: the handle is alive and idle, its context is bound, and it is not used again.
        unsafe { call!(cusparseDestroy(raw)) }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.destroy();
    }
}
