//! CUDA's streams, events and contexts, as far as the array libraries need them.

use std::path::PathBuf;
use std::ptr;
use std::sync::OnceLock;

use crossfft::Error;
use crossfft::cuda::Cuda;
use crossfft::cuda::interop::cudarc_0_19::cudarc::driver::sys::{self, CUevent_flags};
use crossfft::cuda::interop::cudarc_0_19::cudarc::driver::{CudaEvent, DriverError, result};
use crossfft::cuda::interop::{cudarc_0_19, raw};
use pyo3::prelude::*;

use crate::error::detached;

/// The handles `CU_STREAM_LEGACY` and `CU_STREAM_PER_THREAD`.
const DEFAULT_STREAMS: [usize; 2] = [1, 2];

/// The device for a stream's handle.
///
/// # Safety
/// As for [`raw::device`].
pub unsafe fn device(ordinal: usize, stream: usize) -> crossfft::Result<Cuda> {
    // A plan moves between threads, so it takes the legacy stream, which is in order with each
    // thread's own default stream.
    let stream = if DEFAULT_STREAMS.contains(&stream) { 0 } else { stream };
    // SAFETY: the caller's promise.
    unsafe { raw::device(ordinal, ptr::with_exposed_provenance_mut(stream)) }
}

/// Puts back the thread's context when it is dropped. The library leaves its own current, and that
/// would change the current device of PyTorch and CuPy.
pub struct CallersContext {
    /// It is null if the thread had none, and absent if there is no driver.
    kept: Option<sys::CUcontext>,
}

impl CallersContext {
    pub fn keep() -> Self {
        static HAS_DRIVER: OnceLock<bool> = OnceLock::new();
        // SAFETY: this loads the driver's library, if there is one, and does not start it.
        let has_driver = *HAS_DRIVER.get_or_init(|| unsafe { sys::is_culib_present() });
        Self { kept: has_driver.then(Self::current) }
    }

    /// There is a driver, which may not have started.
    fn current() -> sys::CUcontext {
        result::ctx::get_current().ok().flatten().unwrap_or(ptr::null_mut())
    }
}

impl Drop for CallersContext {
    fn drop(&mut self) {
        if let Some(context) = self.kept.filter(|&kept| kept != Self::current()) {
            // SAFETY: the context was current a moment ago. If it is lost, its owner will hear of it.
            let _ = unsafe { result::ctx::set_current(context) };
        }
    }
}

/// The library's own stream on a GPU, for an array library that has no current one.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug)]
pub struct Stream(Cuda);

#[pymethods]
impl Stream {
    #[new]
    fn new(py: Python<'_>, ordinal: usize) -> PyResult<Self> {
        let _context = CallersContext::keep();
        detached(py, || Cuda::new(ordinal)).map(Self)
    }

    #[getter]
    fn handle(&self) -> usize {
        cudarc_0_19::stream(&self.0).cu_stream().expose_provenance()
    }

    /// Has the stream with this handle wait for the work queued so far.
    fn precede(&self, py: Python<'_>, stream: usize) -> PyResult<()> {
        let _context = CallersContext::keep();
        let own = cudarc_0_19::stream(&self.0);
        detached(py, || {
            // SAFETY: DLPack's consumer gives a stream of the array's device, which outlives the call.
            let other = unsafe { device(own.context().ordinal(), stream) }?;
            let event = own.record_event(None).map_err(failed("cuEventRecord"))?;
            cudarc_0_19::stream(&other).wait(&event).map_err(failed("cuStreamWaitEvent"))
        })
    }

    /// An event that follows the work queued so far.
    fn record(&self, py: Python<'_>) -> PyResult<Event> {
        let _context = CallersContext::keep();
        let (stream, sleeps) =
            (cudarc_0_19::stream(&self.0), CUevent_flags::CU_EVENT_BLOCKING_SYNC);
        let record = || stream.record_event(Some(sleeps)).map_err(failed("cuEventRecord"));
        detached(py, record).map(|event| Event(Some(event)))
    }
}

/// A point in a stream's work.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug)]
pub struct Event(Option<CudaEvent>);

#[pymethods]
impl Event {
    /// Waits on the host.
    fn wait(&self, py: Python<'_>) -> PyResult<()> {
        let _context = CallersContext::keep();
        let wait = || self.0.iter().try_for_each(CudaEvent::synchronize);
        detached(py, || wait().map_err(failed("cuEventSynchronize")))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _context = CallersContext::keep();
        self.0 = None;
    }
}

fn failed(call: &'static str) -> impl Fn(DriverError) -> Error {
    move |error| Error::Driver { call, status: format!("{:?}", error.0) }
}

/// Has NVRTC and cuFFT looked for in a folder.
#[pyfunction]
pub fn add_library_folder(folder: PathBuf) {
    crossfft::cuda::add_library_folder(folder);
}
