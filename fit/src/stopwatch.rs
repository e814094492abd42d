//! Times candidates on a device.

use std::time::{Duration, Instant};

use crossfft_core::problem::Problem;
use crossfft_cuda::Cuda;
use crossfft_cuda::interop::cudarc_0_19::{self, cudarc::driver::sys};
use crossfft_kernels::fit::{self, FITTED};
use crossfft_kernels::runtime::{Arrays, Driver, GpuPlan};
use crossfft_kernels::{Limits, candidate};
use crossfft_opencl::OpenCl;
use rayon::prelude::*;

use crate::{Result, draw, timings};

/// The problems that are compiled side by side, before any of them is timed.
const PROBLEMS_AT_ONCE: usize = 40;
/// The candidates of one problem: some that measuring would try, and the rest from so many sets of
/// disturbed constants.
const CANDIDATES: usize = 9;
const RUNNERS_UP: usize = 4;
const DISTURBANCES: usize = 8;
/// Each constant is then multiplied by up to this, or divided.
const DISTURBANCE: f64 = 2.0;
/// A round lasts about this long, within the fewest and most calls; the median of the rounds is kept.
const ROUND: Duration = Duration::from_micros(800);
const FEWEST_CALLS: f64 = 4.0;
const MOST_CALLS: f64 = 100.0;
const ROUNDS: usize = 3;

/// Something that queues work.
type Queue<'a> = &'a mut dyn FnMut() -> Result<()>;

/// A device whose candidates can be timed.
pub trait Timed: Driver {
    /// The seconds of what `queue` queues when it is replayed, if the device can do that.
    fn replay(&self, _queue: Queue) -> Result<Option<f64>> {
        Ok(None)
    }

    /// The median seconds until what `queue` queues has ended.
    fn median(&self, queue: Queue) -> Result<f64> {
        let mut times = [0.0; ROUNDS];
        for time in &mut times {
            self.synchronize()?;
            let start = Instant::now();
            queue()?;
            self.synchronize()?;
            *time = start.elapsed().as_secs_f64();
        }
        times.sort_by(f64::total_cmp);
        Ok(times[ROUNDS / 2])
    }
}

impl Timed for OpenCl {}

impl Timed for Cuda {
    fn replay(&self, queue: Queue) -> Result<Option<f64>> {
        let stream = cudarc_0_19::stream(self);
        stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
        let queued = queue();
        let graph =
            stream.end_capture(sys::CUgraphInstantiate_flags(0))?.ok_or("an empty graph")?;
        queued?;
        graph.launch()?;
        self.median(&mut || Ok(graph.launch()?)).map(Some)
    }
}

pub struct Job {
    pub gigahertz: f64,
    pub duration: Duration,
    pub seed: u64,
    /// Problems to time instead of drawn ones.
    pub given: Vec<Problem>,
}

impl Job {
    pub fn run<D: Timed>(self, device: &D) -> Result<()> {
        println!("{}", timings::header(device.limits(), self.gigahertz));
        let (start, is_drawn) = (Instant::now(), self.given.is_empty());
        let drawn = (self.seed..).take_while(|_| is_drawn).map(draw::problem);
        let mut problems = self.given.into_iter().chain(drawn).peekable();
        while start.elapsed() < self.duration && problems.peek().is_some() {
            let some: Vec<_> = problems.by_ref().take(PROBLEMS_AT_ONCE).collect();
            let plans: Vec<_> = some.par_iter().map(|problem| plans(device, problem)).collect();
            for (problem, plans) in some.iter().zip(plans) {
                time_all(device, problem, plans)?;
            }
        }
        Ok(())
    }
}

/// What the present constants choose, and what others near them would.
fn labels(problem: &Problem, limits: &Limits) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(problem.points() as u64);
    let mut all = fit::labels(problem, limits, &FITTED, 1).unwrap_or_default();
    let mut measured = crossfft_kernels::labels(problem, limits).unwrap_or_default();
    measured.retain(|label| !all.contains(label));
    // Neighbours in that list differ little.
    all.extend(measured.into_iter().step_by(3).take(RUNNERS_UP));
    for _ in 0..DISTURBANCES {
        let mut constants = FITTED;
        for (_, value) in constants.entries() {
            *value *= DISTURBANCE.powf(2.0 * random.f64() - 1.0);
        }
        let found = fit::labels(problem, limits, &constants, 2).unwrap_or_default();
        let new: Vec<_> = found.into_iter().filter(|label| !all.contains(label)).take(2).collect();
        all.extend(new);
        if all.len() >= CANDIDATES {
            break;
        }
    }
    all
}

/// The candidates that build.
fn plans<D: Driver>(device: &D, problem: &Problem) -> Vec<(String, GpuPlan<D>)> {
    let build = |label: String| {
        let recipe = candidate(problem, device.limits(), &label).ok()??;
        let plan = GpuPlan::with_recipe(device, problem, recipe);
        let plan = plan.inspect_err(|error| eprintln!("{problem} {label}: {error}")).ok()?;
        Some((label, plan))
    };
    labels(problem, device.limits()).into_par_iter().filter_map(build).collect()
}

fn time_all<D: Timed>(
    device: &D,
    problem: &Problem,
    mut plans: Vec<(String, GpuPlan<D>)>,
) -> Result<()> {
    let workspace = plans.iter().map(|(_, plan)| plan.info().workspace_bytes).max().unwrap_or(0);
    let arrays = Arrays::new(device, problem, workspace)?;
    let operands = arrays.operands();
    let wait = device.median(&mut || Ok(()))?;
    for (label, plan) in &mut plans {
        let mut queue = |calls: usize| {
            // SAFETY: the arrays are this queue's, are new, and cover all that the problem reaches.
            (0..calls).try_for_each(|_| Ok(unsafe { plan.execute(device, &operands) }?))
        };
        let once = device.median(&mut || queue(1))?;
        // One call also pays for the wait that ends it, so a short one is repeated more than it seems to need.
        let calls = (ROUND.as_secs_f64() / (once - wait).max(1e-6)).clamp(FEWEST_CALLS, MOST_CALLS)
            as usize;
        let each = |all: f64, of_one: f64| (all - of_one) / (calls - 1) as f64;
        let called = each(device.median(&mut || queue(calls))?, once);
        let replayed = device.replay(&mut || queue(calls))?.zip(device.replay(&mut || queue(1))?);
        let replayed = replayed.map(|(all, of_one)| each(all, of_one));
        println!("{}", timings::line(problem, label, called, replayed));
    }
    Ok(())
}
