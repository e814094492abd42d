//! A contender's calls, captured in a CUDA graph and replayed, so that launches are cheap.

use crate::arrays::Arrays;
use crate::contenders::Plan;
use crate::{Result, Setup};

/// Ends the name of a contender's replay.
pub const SUFFIX: &str = "+graph";

/// A graph of `calls` runs of a plan that has run before. The plan must outlive the graph's work.
#[cfg(feature = "cuda")]
pub fn capture(
    setup: &Setup,
    plan: &mut dyn Plan,
    arrays: &mut Arrays,
    calls: usize,
) -> Result<Box<dyn Plan>> {
    use crossfft::cuda::interop::cudarc_0_19::cudarc::driver::{CudaGraph, sys};

    struct Replay(CudaGraph);

    // SAFETY: a graph may be used by one thread at a time, which `&mut` ensures.
    unsafe impl Send for Replay {}

    impl Plan for Replay {
        fn run(&mut self, _: &mut Arrays) -> Result<()> {
            Ok(self.0.launch()?)
        }
    }

    let device = setup.device.backend().ok_or("graphs need a CUDA device")?;
    let stream = crossfft::cuda::interop::cudarc_0_19::stream(device);
    stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
    let queued = (0..calls).try_for_each(|_| plan.run(arrays));
    // The capture is ended whatever has happened, or the stream would be of no further use.
    let graph = stream.end_capture(sys::CUgraphInstantiate_flags(0));
    queued?;
    Ok(Box::new(Replay(graph?.ok_or("nothing was captured")?)))
}

#[cfg(not(feature = "cuda"))]
pub fn capture(_: &Setup, _: &mut dyn Plan, _: &mut Arrays, _: usize) -> Result<Box<dyn Plan>> {
    Err("graphs need the feature `cuda`".into())
}
