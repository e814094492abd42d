//! Plans with their types erased, and the one that runs a [`Transform`].

use std::ops::Range;
use std::ptr::{self, NonNull};
use std::slice;

use crossfft::backend::{Operands, PlanOptions, RawView};
use crossfft::cuda::interop::raw;
use crossfft::cuda::{Cuda, CudaMemory};
use crossfft::interop::half_2::{bf16, f16};
use crossfft::problem::{Domain, Placement};
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Device, Error, FftBackend, Precision, Real, Result};

use crate::array::{Layout, Scalar, Span};
use crate::steps::{Source, Step, steps};
use crate::transform::Transform;

/// A job that is planned for one device, and for arrays of certain layouts.
pub trait Plan: Send + Sync {
    /// The scratch memory that a run needs.
    fn workspace_bytes(&self) -> usize;

    /// About how much memory the plan holds, its own workspace included.
    fn memory_bytes(&self) -> usize;

    /// A plan that shares this one's kernels and tables, and has no workspace of its own yet.
    fn try_clone(&self) -> Result<Box<dyn Plan>>;

    /// Runs the job, or on CUDA queues it. With no `workspace`, the plan keeps one of its own.
    ///
    /// # Safety
    /// `arrays` are the inputs and then the result, with the layouts and the overlap that were
    /// planned for. They and the workspace, which is aligned to 64 bytes and covers
    /// [`workspace_bytes`](Self::workspace_bytes), are where the device's arrays are.
    unsafe fn run(&mut self, arrays: &[Span], workspace: Option<Span>) -> Result<()>;
}

/// A device for arrays on the host, or one for arrays on CUDA.
pub trait Backend: FftBackend {
    /// An array as the device's own memory, unless it has to be copied to the device.
    ///
    /// # Safety
    /// The array outlives each use of the result.
    unsafe fn lend(&self, array: Span) -> Option<Self::Memory>;

    /// The device that computes where the arrays lie, if this one does not.
    fn beside_arrays(&self) -> Option<Self>;
}

impl Backend for Device {
    unsafe fn lend(&self, array: Span) -> Option<Self::Memory> {
        let start = NonNull::new(ptr::with_exposed_provenance_mut(array.start))?;
        // SAFETY: the caller's promise.
        unsafe { self.borrow_host(start, array.bytes) }
    }

    fn beside_arrays(&self) -> Option<Self> {
        self.backend::<crossfft::cpu::Cpu>().is_none().then(Self::cpu)
    }
}

impl Backend for Cuda {
    unsafe fn lend(&self, array: Span) -> Option<CudaMemory> {
        Some(raw::memory(array.start as u64))
    }

    fn beside_arrays(&self) -> Option<Self> {
        None
    }
}

/// Plans a transform. There is no plan if it has to be done on other arrays, which are packed, apart,
/// and of single or double precision.
pub fn plan_transform<B: Backend>(
    device: &B,
    transform: &Transform,
    [input, result]: &[Layout; 2],
    placement: Placement,
) -> Result<Option<Box<dyn Plan>>> {
    check_operands(transform, input, result)?;
    let host = device.beside_arrays();
    // Arrays are copied to a device through slices, which must not cover others' memory.
    let can_be_copied = placement != Placement::InPlace && !input.has_gaps() && !result.has_gaps();
    let is_half = input.scalar.is_half() || result.scalar.is_half();
    let can_run = match &host {
        Some(_) => can_be_copied && !is_half,
        None => !(is_half && placement == Placement::InPlace),
    };
    if !can_run || input.scalar != result.scalar && !(is_half && result.scalar == Scalar::F32) {
        return Ok(None);
    }
    let apart = || steps(transform, input, result, Placement::OutOfPlace);
    let steps = match placement {
        Placement::InPlace => match steps(transform, input, result, placement) {
            Ok(steps) => steps,
            Err(_) => return Ok(None),
        },
        // Destroying the input is a permission, which not every problem can use.
        Placement::Destructive if host.is_none() && !is_half => {
            steps(transform, input, result, placement).or_else(|_| apart())?
        }
        _ => apart()?,
    };
    // A second pass would round a half result twice.
    if result.scalar.is_half() && steps.iter().any(|step| step.source == Source::Result) {
        return Ok(None);
    }
    let plan = |step: Step| {
        let plan = match step.source {
            Source::Input => plan_step(device, &step, [input.scalar, result.scalar]),
            // A pass over the result is not worth a second trip across the bus.
            Source::Result => plan_step(host.as_ref().unwrap_or(device), &step, [result.scalar; 2]),
        };
        Ok((plan?, step))
    };
    Ok(Some(Box::new(TransformPlan(steps.into_iter().map(plan).collect::<Result<_>>()?))))
}

/// `scalars` are the input's and the output's. They are the same, or the output's is single.
fn plan_step<B: Backend>(device: &B, step: &Step, scalars: [Scalar; 2]) -> Result<RawPlan<B>> {
    let plan = match scalars {
        [Scalar::F16, Scalar::F16] => RawPlan::with_storage::<f16, f16>,
        [Scalar::F16, _] => RawPlan::with_storage::<f16, f32>,
        [Scalar::Bf16, Scalar::Bf16] => RawPlan::with_storage::<bf16, bf16>,
        [Scalar::Bf16, _] => RawPlan::with_storage::<bf16, f32>,
        _ => RawPlan::new,
    };
    plan(device, &step.problem, &PlanOptions::default())
}

/// Checks all that the steps take for granted, so that no call from Python reaches outside an array.
fn check_operands(transform: &Transform, input: &Layout, result: &Layout) -> Result<()> {
    let domains = (input.domain == Domain::Complex, result.domain == Domain::Complex);
    let agrees = |index: usize| {
        transform.axes.contains(&index) || input.dims[index].0 == result.dims[index].0
    };
    let fits = transform.domains(domains.0).is_ok_and(|needed| needed == domains)
        && result.shape().eq(transform.result_shape.iter().copied())
        && input.dims.len() == result.dims.len()
        && (0..input.dims.len()).all(agrees);
    fits.then_some(()).ok_or_else(|| Error::Invalid("the arrays do not fit the transform".into()))
}

struct TransformPlan<B: FftBackend>(Vec<(RawPlan<B>, Step)>);

impl<B: Backend> Plan for TransformPlan<B> {
    fn workspace_bytes(&self) -> usize {
        self.0.iter().map(|(plan, _)| plan.info().workspace_bytes).max().unwrap_or(0)
    }

    fn memory_bytes(&self) -> usize {
        self.0.iter().map(|(plan, _)| plan.memory_bytes()).sum()
    }

    fn try_clone(&self) -> Result<Box<dyn Plan>> {
        let clones = self.0.iter().map(|(plan, step)| Ok((plan.try_clone()?, step.clone())));
        Ok(Box::new(Self(clones.collect::<Result<_>>()?)))
    }

    unsafe fn run(&mut self, arrays: &[Span], workspace: Option<Span>) -> Result<()> {
        let (input, result) = (arrays[0], arrays[1]);
        self.0.iter_mut().try_for_each(|(plan, step)| {
            let source = if step.source == Source::Input { input } else { result };
            // SAFETY: the step was made for these arrays.
            unsafe { run_step(plan, step, source, result, workspace) }
        })
    }
}

/// # Safety
/// As for [`Plan::run`], where the plan is the step's.
unsafe fn run_step<B: Backend>(
    plan: &mut RawPlan<B>,
    step: &Step,
    source: Span,
    result: Span,
    workspace: Option<Span>,
) -> Result<()> {
    // SAFETY: the arrays outlive the call.
    let lend = |array| unsafe { plan.device().lend(array) };
    let (Some(from), Some(to)) = (lend(source), lend(result)) else {
        // SAFETY: the caller's promise, and a plan on such a device is for arrays with no gaps.
        return unsafe {
            match step.problem.precision() {
                Precision::Double => run_through_device::<f64, B>(plan, step, source, result),
                _ => run_through_device::<f32, B>(plan, step, source, result),
            }
        };
    };
    let workspace = workspace.and_then(lend);
    let mut operands = Operands::new(
        RawView::new(&from, source.origin).moved(step.input_offset),
        RawView::new(&to, result.origin).moved(step.output_offset),
    );
    operands.workspace = workspace.as_ref().map(|memory| RawView::new(memory, 0));
    operands.alpha = step.alpha.into();
    // SAFETY: the step stays within the arrays, and writes no element that it reads from elsewhere.
    unsafe { plan.execute_unchecked(&operands) }
}

/// Runs a step on host arrays that the library copies to the device and back.
///
/// # Safety
/// As for [`run_step`]. The arrays hold `T`, do not overlap, and have no gaps.
unsafe fn run_through_device<T: Real, B: Backend>(
    plan: &mut RawPlan<B>,
    step: &Step,
    source: Span,
    result: Span,
) -> Result<()> {
    let reached = |array: Span, offset: isize, reach: Range<isize>, domain: Domain| {
        let lowest = offset + reach.start * (domain.parts() * size_of::<T>()) as isize;
        let start = (array.start + array.origin).wrapping_add_signed(lowest);
        (ptr::with_exposed_provenance_mut::<T>(start), reach.len() * domain.parts())
    };
    let (problem, kind) = (&step.problem, step.problem.kind());
    let input = reached(source, step.input_offset, problem.input_reach(), kind.input_domain());
    let output = reached(result, step.output_offset, problem.output_reach(), kind.output_domain());
    // SAFETY: what the step reaches lies within the arrays.
    let (input, output) = unsafe {
        (slice::from_raw_parts(input.0, input.1), slice::from_raw_parts_mut(output.0, output.1))
    };
    plan.execute(Arguments::new(input, output))
}
