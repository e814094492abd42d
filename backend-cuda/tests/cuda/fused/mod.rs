//! A kernel of several passes, whose groups wait for each other, never hangs or goes stale.
//!
//! Each test runs in a process of its own, which a watchdog ends if the GPU hangs. Every run's
//! output must have the bits that the plan gave on an idle device, where it was held to cuFFT's.

mod hog;
mod rig;

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use crossfft_core::{Buffer, FftBackend};
use crossfft_cuda::Cuda;
use crossfft_cuda::interop::cudarc_0_19 as interop;
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaGraph, result};
use libtest_mimic::Trial;

use self::rig::{Case, Plan, Rig};
use crate::child::USUAL;
use crate::{CUDA, CUFFT, NVRTC, Outcome};

/// Many times what a test takes, compiling included.
const PATIENCE: Duration = Duration::from_secs(60);
/// The rounds of each problem, of two runs each.
const ROUNDS: usize = 50;
const ANOTHER_PROCESS: &str = "gpu/fused/beside-another-process";

pub fn trials() -> Vec<Trial> {
    let trial = |name, test| USUAL.trial(name, &[CUDA, NVRTC, CUFFT], test);
    vec![
        trial("gpu/fused/beside-other-streams", || watched(beside_other_streams)),
        trial(ANOTHER_PROCESS, || watched(beside_another_process)),
        trial("gpu/fused/clones-at-once", || watched(clones_at_once)),
        trial("gpu/fused/a-shared-workspace-holds-anything", || watched(shared_workspace)),
        trial("gpu/fused/replayed-in-a-graph", || watched(replayed_in_a_graph)),
        trial("gpu/fused/two-graphs-of-one-plan-at-once", || watched(two_graphs_at_once)),
        trial("gpu/fused/after-a-failed-launch", || watched(after_a_failed_launch)),
    ]
}

fn watched(test: fn(&Cuda) -> Outcome) -> Outcome {
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        eprintln!("the test has hung for {PATIENCE:?}");
        // An orderly exit would wait for the GPU.
        std::process::abort();
    });
    test(&Cuda::new(0)?)
}

fn run_rounds(rig: &mut Rig, plan: &mut Plan) -> crossfft_core::Result<()> {
    rig.spoil()?;
    (0..ROUNDS).try_for_each(|_| rig.round(plan))?;
    rig.assert_ran()
}

/// Each case's plan, and its arrays on the same device.
fn rigged(device: &Cuda) -> crossfft_core::Result<Vec<(Rig, Plan)>> {
    let rig = |(case, plan): (Case, Plan)| Ok((Rig::new(device, &case, &plan)?, plan));
    rig::cases(device)?.into_iter().map(rig).collect()
}

fn beside_other_streams(device: &Cuda) -> Outcome {
    let mut all = rigged(device)?;
    hog::beside_other_streams(device, || {
        Ok(all.iter_mut().try_for_each(|(rig, plan)| run_rounds(rig, plan))?)
    })
}

fn beside_another_process(device: &Cuda) -> Outcome {
    hog::beside_another_process(ANOTHER_PROCESS, || {
        Ok(rigged(device)?.iter_mut().try_for_each(|(rig, plan)| run_rounds(rig, plan))?)
    })
}

fn clones_at_once(device: &Cuda) -> Outcome {
    const FORKS: usize = 3;
    for (case, original) in rig::cases(device)? {
        let mut all = Vec::new();
        for _ in 0..FORKS {
            let fork = device.fork()?;
            let clone = original.clone_for(&fork)?;
            all.push((Rig::new(&fork, &case, &clone)?, clone));
        }
        all.push((Rig::new(device, &case, &original)?, original));
        let start = &Barrier::new(all.len());
        thread::scope(|scope| {
            for (rig, plan) in &mut all {
                scope.spawn(move || {
                    start.wait();
                    run_rounds(rig, plan).expect("a clone failed");
                });
            }
        });
    }
    Ok(())
}

/// All the plans take turns with one workspace, which holds what the last left or a pattern.
fn shared_workspace(device: &Cuda) -> Outcome {
    let mut all = rigged(device)?;
    let len = all.iter().map(|(rig, _)| rig.workspace.len()).max().unwrap_or(0);
    assert!(len > 0, "no plan has a workspace");
    let mut shared = Buffer::<f32, _>::zeros(device, len)?;
    all.iter_mut().try_for_each(|(rig, _)| rig.spoil())?;
    // Read as numbers or as counts: NaN or -1, tiny or 1, and huge.
    for bits in [Some(u32::MAX), Some(1), Some(0x7f00_0000), None, None] {
        for (rig, plan) in &mut all {
            if let Some(bits) = bits {
                shared.write(&vec![f32::from_bits(bits); len])?;
            }
            std::mem::swap(&mut rig.workspace, &mut shared);
            rig.round(plan)?;
            std::mem::swap(&mut rig.workspace, &mut shared);
        }
    }
    Ok(all.iter().try_for_each(|(rig, _)| rig.assert_ran())?)
}

/// A graph of one round, which has not been run.
fn capture(
    device: &Cuda,
    rig: &mut Rig,
    plan: &mut Plan,
) -> Result<CudaGraph, Box<dyn std::error::Error>> {
    rig.round(plan)?;
    rig.spoil()?;
    let stream = interop::stream(device);
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
    let queued = rig.round(plan);
    let graph = stream.end_capture(CUgraphInstantiate_flags(0));
    queued?;
    Ok(graph?.ok_or("nothing was captured")?)
}

fn replayed_in_a_graph(device: &Cuda) -> Outcome {
    for (mut rig, mut plan) in rigged(device)? {
        let graph = capture(device, &mut rig, &mut plan)?;
        (0..ROUNDS).try_for_each(|_| graph.launch())?;
        rig.assert_ran()?;
        // Replays and plain runs follow each other in any order.
        for _ in 0..ROUNDS {
            rig.round(&mut plan)?;
            graph.launch()?;
        }
        rig.assert_right()?;
    }
    Ok(())
}

/// The graphs have arrays and workspaces of their own, so they share nothing but the plan.
fn two_graphs_at_once(device: &Cuda) -> Outcome {
    let forks = [device.fork()?, device.fork()?];
    for (case, mut plan) in rig::cases(device)? {
        let mut replays = Vec::new();
        for fork in &forks {
            let mut rig = Rig::new(device, &case, &plan)?;
            replays.push((capture(device, &mut rig, &mut plan)?, rig, interop::stream(fork)));
        }
        device.synchronize()?;
        for _ in 0..ROUNDS {
            for (graph, _, stream) in &replays {
                // SAFETY: the graph, its arrays and its plan live until the streams are waited for.
                unsafe { result::graph::launch(graph.cu_graph_exec(), stream.cu_stream()) }?;
            }
        }
        forks.iter().try_for_each(Cuda::synchronize)?;
        replays.iter().try_for_each(|(_, rig, _)| rig.assert_ran())?;
    }
    Ok(())
}

/// The driver refuses a launch into a capture that has been spoilt, and the context lives on.
fn after_a_failed_launch(device: &Cuda) -> Outcome {
    let stream = interop::stream(device);
    for (mut rig, mut plan) in rigged(device)? {
        // These launches are accepted, and never run.
        drop(capture(device, &mut rig, &mut plan)?);
        run_rounds(&mut rig, &mut plan)?;

        stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
        let (waited, queued) = (stream.synchronize(), rig.round(&mut plan));
        let graph = stream.end_capture(CUgraphInstantiate_flags(0));
        assert!(waited.is_err() && graph.is_err(), "a wait did not spoil the capture");
        assert!(queued.is_err(), "the launch did not fail");
        run_rounds(&mut rig, &mut plan)?;
    }
    Ok(())
}
