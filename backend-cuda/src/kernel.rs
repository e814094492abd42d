//! Loads kernels, from embedded PTX, the disk cache or NVRTC.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use crossfft_core::{Error, Result};
use crossfft_kernels::{Kernel, cache};
use cudarc::driver::sys::{self, CUresult};

use crate::call::{attempt, call};
use crate::context::Context;
use crate::nvrtc;
use crate::retired::{Item, Retired};

macro_rules! embed {
    ($($name:literal),*) => {
        [$(($name, concat!(include_str!(concat!("../ptx/", $name, ".ptx")), "\0"))),*]
    };
}

/// The pointwise kernels, which the cuFFT engine needs and which therefore cannot wait for NVRTC.
/// `examples/make_ptx.rs` writes these files.
static EMBEDDED: [(&str, &str); 4] = embed!(
    "pointwise_dense_f32",
    "pointwise_dense_f64",
    "pointwise_strided_f32",
    "pointwise_strided_f64"
);

/// A kernel in a module of its own.
#[derive(Debug)]
pub struct CudaKernel {
    module: sys::CUmodule,
    pub(crate) function: sys::CUfunction,
    pub(crate) threads: u32,
    pub(crate) shared_bytes: u32,
    pub(crate) starts_early: bool,
    retired: Arc<Retired>,
}

// SAFETY: the driver's handles may be used from any thread that has bound their context, and a
// launch does not change the function.
unsafe impl Send for CudaKernel {}
// SAFETY: as above.
unsafe impl Sync for CudaKernel {}

impl CudaKernel {
    pub(crate) fn new(context: &Context, kernel: &Kernel) -> Result<Self> {
        let loaded = Self::find(context, kernel)?;
        if kernel.cluster > 1 && loaded.lacks_room_for(kernel.cluster as u32) {
            return Err(Error::Unsupported(format!(
                "{} has no room for a cluster of {} blocks with {} bytes of shared memory each",
                context.info.id, kernel.cluster, kernel.shared_bytes
            )));
        }
        Ok(loaded)
    }

    fn find(context: &Context, kernel: &Kernel) -> Result<Self> {
        if let Some((_, ptx)) = EMBEDDED.iter().find(|entry| entry.0 == kernel.name) {
            return Self::load(context, kernel, ptx.as_bytes());
        }
        let compiler = format!("NVRTC {:?} for sm_{}", nvrtc::version()?, context.architecture);
        let key = [compiler.as_str(), &kernel.source];
        if let Some(Ok(loaded)) = cache::load(&key).map(|cubin| Self::load(context, kernel, &cubin))
        {
            return Ok(loaded);
        }
        let cubin = nvrtc::cubin(&kernel.source, context.architecture)?;
        cache::store(&key, &cubin);
        Self::load(context, kernel, &cubin)
    }

    /// `image` is a whole CUBIN, or PTX that ends in a zero.
    fn load(context: &Context, kernel: &Kernel, image: &[u8]) -> Result<Self> {
        let name = CString::new(&*kernel.name).map_err(|e| Error::Invalid(e.to_string()))?;
        context.bind()?;
        let mut module = ptr::null_mut();
        // SAFETY: the image is complete (the cache checks that), and the pointer is to a local.
        unsafe { call!(cuModuleLoadData(&mut module, image.as_ptr().cast())) }?;
        let mut loaded = Self {
            module,
            function: ptr::null_mut(),
            threads: kernel.threads as u32,
            shared_bytes: kernel.shared_bytes as u32,
            starts_early: kernel.starts_early,
            retired: Arc::clone(&context.retired),
        };
        // SAFETY: the module is loaded, and the name ends in a zero.
        unsafe { call!(cuModuleGetFunction(&mut loaded.function, module, name.as_ptr())) }?;
        if kernel.shared_bytes > 0 {
            // A kernel gets more than 48 KiB only by asking.
            let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function is loaded, and no other thread has it yet.
            unsafe {
                call!(cuFuncSetAttribute(loaded.function, most, kernel.shared_bytes as i32))
            }?;
        }
        if let Some(percent) = kernel.shared_percent {
            let part =
                sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
            // SAFETY: as above.
            unsafe { call!(cuFuncSetAttribute(loaded.function, part, percent.into())) }?;
        }
        Ok(loaded)
    }

    /// Whether the driver, with the context bound, says that not one cluster of this many blocks can
    /// run. Any other failure is left for the launch to report.
    fn lacks_room_for(&self, cluster: u32) -> bool {
        // SAFETY: both are plain C data, in which zero means nothing or none.
        let (mut size, mut config): (sys::CUlaunchAttribute, sys::CUlaunchConfig) =
            unsafe { std::mem::zeroed() };
        size.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        (size.value.clusterDim.x, size.value.clusterDim.y, size.value.clusterDim.z) =
            (cluster, 1, 1);
        (config.gridDimX, config.gridDimY, config.gridDimZ) = (cluster, 1, 1);
        (config.blockDimX, config.blockDimY, config.blockDimZ) = (self.threads, 1, 1);
        (config.sharedMemBytes, config.attrs, config.numAttrs) =
            (self.shared_bytes, &raw mut size, 1);
        let mut clusters = 0;
        // SAFETY: the function is loaded, and the pointers are to locals.
        match unsafe {
            attempt!(cuOccupancyMaxActiveClusters(&mut clusters, self.function, &config))
        } {
            Ok(()) => clusters == 0,
            Err(failure) => failure.is(CUresult::CUDA_ERROR_INVALID_CLUSTER_SIZE),
        }
    }
}

impl Drop for CudaKernel {
    fn drop(&mut self) {
        // SAFETY: no plan has the kernel. It goes with the tables of the next plans to be dropped.
        unsafe { self.retired.add(Item::Module(self.module), 0) };
    }
}
