//! What all the streams of one context share.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crossfft_core::Result;
use crossfft_kernels::runtime::LoadedKernels;
use cudarc::driver::CudaContext;

use crate::context::Context;
use crate::kernel::CudaKernel;

/// A context, and the kernels that are loaded in it.
#[derive(Debug)]
pub(crate) struct Gpu {
    pub context: Context,
    pub kernels: LoadedKernels<CudaKernel>,
}

impl Gpu {
    /// The one `Gpu` for a CUDA context.
    pub fn shared(raw: &Arc<CudaContext>) -> Result<Arc<Self>> {
        static ALL: Mutex<Vec<Weak<Gpu>>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|gpu| gpu.strong_count() > 0);
        if let Some(known) =
            all.iter().filter_map(Weak::upgrade).find(|known| known.context.raw == *raw)
        {
            return Ok(known);
        }
        let gpu = Arc::new(Self { context: Context::new(raw)?, kernels: LoadedKernels::default() });
        all.push(Arc::downgrade(&gpu));
        Ok(gpu)
    }
}
