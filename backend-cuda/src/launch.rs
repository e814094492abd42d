//! Launches a loaded kernel.

use std::ffi::c_void;
use std::ptr;

use crossfft_core::Result;
use crossfft_kernels::runtime::{MAX_ARGS, Value};
use cudarc::driver::sys;

use crate::call::call;
use crate::kernel::CudaKernel;
use crate::memory::{CudaMemory, address};

impl CudaKernel {
    /// # Safety
    /// As for [`Driver::launch`](crossfft_kernels::runtime::Driver::launch), with the stream's
    /// context, which is the kernel's, bound.
    #[inline]
    pub(crate) unsafe fn launch<'a>(
        &self,
        stream: sys::CUstream,
        groups: usize,
        args: impl Iterator<Item = Value<'a, CudaMemory>>,
    ) -> Result<()> {
        let mut words = [0u64; MAX_ARGS];
        let mut pointers = [ptr::null_mut::<c_void>(); MAX_ARGS];
        for (arg, (word, pointer)) in args.zip(words.iter_mut().zip(&mut pointers)) {
            *word = match arg {
                Value::Pointer(view) => address(view),
                Value::Long(value) => value as u64,
                // The driver reads the first four bytes, and every CUDA host is little-endian.
                Value::Float(value) => value.to_bits().into(),
                Value::Double(value) => value.to_bits(),
            };
            *pointer = ptr::from_mut(word).cast();
        }
        // SAFETY: both are plain C data, in which zero means nothing or none.
        let (mut early, mut config): (sys::CUlaunchAttribute, sys::CUlaunchConfig) =
            unsafe { std::mem::zeroed() };
        early.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        early.value.programmaticStreamSerializationAllowed = 1;
        (config.attrs, config.numAttrs) = (&raw mut early, self.starts_early.into());
        (config.gridDimX, config.gridDimY, config.gridDimZ) = (groups as u32, 1, 1);
        (config.blockDimX, config.blockDimY, config.blockDimZ) = (self.threads, 1, 1);
        (config.sharedMemBytes, config.hStream) = (self.shared_bytes, stream);
        // SAFETY: the caller's promise. The driver copies the arguments before it returns.
        unsafe {
            call!(cuLaunchKernelEx(&config, self.function, pointers.as_mut_ptr(), ptr::null_mut()))
        }
    }
}
