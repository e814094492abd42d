//! The handle to one stream of one device, and how it is opened.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crossfft_core::{DeviceInfo, Error, Result};
use cudarc::driver::{CudaContext, CudaStream, sys};

use crate::call::{call, failed};
use crate::context::Context;
use crate::driver;
use crate::gpu::Gpu;

/// An NVIDIA GPU and one stream on it. Clones share the stream.
#[derive(Clone)]
pub struct Cuda(pub(crate) Arc<Queue>);

pub(crate) struct Queue {
    pub stream: Arc<CudaStream>,
    pub gpu: Arc<Gpu>,
}

/// A GPU in its primary context, and the queue that [`Cuda::new`] gives on it.
type Opened = (Arc<Gpu>, Weak<Queue>);

/// A context takes a large part of a second to make, so it is kept, as the runtime keeps it.
static OPENED: Mutex<Vec<Opened>> = Mutex::new(Vec::new());

/// Finds a GPU among those that are open, or adds it to them.
fn open(opened: &mut Vec<Opened>, ordinal: usize) -> Result<&mut Opened> {
    let device = format!("cuda:{ordinal}");
    let count = driver::count_devices(&device)?;
    if ordinal >= count {
        let reason = format!("the driver's count of devices is {count}");
        return Err(Error::Unavailable { device, reason });
    }
    if let Some(index) = opened.iter().position(|entry| entry.0.context.raw.ordinal() == ordinal) {
        return Ok(&mut opened[index]);
    }
    let raw = CudaContext::new(ordinal).map_err(failed("cuDevicePrimaryCtxRetain"));
    let raw = raw.map_err(|e| Error::Unavailable { device, reason: e.to_string() })?;
    Ok(opened.push_mut((Gpu::shared(&raw)?, Weak::new())))
}

/// The primary context of a GPU, with the errors of [`Cuda::new`].
pub(crate) fn primary_context(ordinal: usize) -> Result<Arc<CudaContext>> {
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(Arc::clone(&open(&mut opened, ordinal)?.0.context.raw))
}

impl Cuda {
    /// Opens a device in its primary context, which the CUDA runtime uses too. While a handle from
    /// an earlier call is alive, this returns a clone of it, so their buffers can be mixed.
    ///
    /// # Errors
    /// [`Error::MissingLibrary`] without NVIDIA's driver, and [`Error::Unavailable`] if the driver
    /// does not start, is for a CUDA before 12, or has no such device.
    pub fn new(ordinal: usize) -> Result<Self> {
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        let (gpu, queue) = open(&mut opened, ordinal)?;
        let handle = queue.upgrade().map_or_else(|| Self::on_new_stream(gpu), |q| Ok(Self(q)))?;
        *queue = Arc::downgrade(&handle.0);
        Ok(handle)
    }

    /// Describes every device, in the order of their ordinals, without opening any.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        (0..driver::count_devices("cuda")?).map(driver::describe).collect()
    }

    pub(crate) fn on_new_stream(gpu: &Arc<Gpu>) -> Result<Self> {
        let stream = gpu.context.raw.new_stream().map_err(failed("cuStreamCreate"))?;
        Ok(Self(Arc::new(Queue { stream, gpu: Arc::clone(gpu) })))
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.0.gpu.context
    }

    /// Makes the context this thread's, and returns the stream.
    #[inline]
    pub(crate) fn enter(&self) -> Result<sys::CUstream> {
        self.context().bind()?;
        Ok(self.0.stream.cu_stream())
    }

    /// Makes the context this thread's, and says whether the stream is being captured in a graph.
    #[inline]
    pub(crate) fn is_capturing(&self) -> Result<bool> {
        let stream = self.enter()?;
        let mut status = sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the stream is alive, and the pointer is to a local.
        unsafe { call!(cuStreamIsCapturing(stream, &mut status)) }?;
        Ok(status != sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    }

    /// Like [`enter`](Self::enter), to do what cannot be recorded in a graph. Refusing it here
    /// leaves the caller's capture valid.
    pub(crate) fn enter_uncaptured(&self, action: &str) -> Result<sys::CUstream> {
        if !self.is_capturing()? {
            return Ok(self.0.stream.cu_stream());
        }
        Err(Error::Invalid(format!(
            "{} cannot {action} while its stream is being captured; make each plan and run it once \
             beforehand, on device buffers",
            self.context().info.id
        )))
    }

    /// Like [`enter_uncaptured`](Self::enter_uncaptured), to make more of what can be
    /// [retired](crate::retired). What was dropped during captures thus cannot pile up.
    pub(crate) fn enter_to_make(&self, action: &str) -> Result<sys::CUstream> {
        let stream = self.enter_uncaptured(action)?;
        self.context().retired.release_if_full();
        Ok(stream)
    }
}

impl fmt::Debug for Cuda {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DeviceInfo { id, name, .. } = &self.context().info;
        let stream = self.0.stream.cu_stream();
        f.debug_struct("Cuda").field("id", id).field("name", name).field("stream", &stream).finish()
    }
}
