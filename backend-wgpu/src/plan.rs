//! A plan: the shared runtime's, once for each piece of the problem that fits the bindings.

use std::ops::Range;

use crossfft_core::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft_core::problem::{Kind, Placement, Problem};
use crossfft_core::{Error, Result};
use crossfft_kernels::runtime::GpuPlan;
use crossfft_kernels::wgsl::MOST_ELEMENTS;

use crate::Wgpu;
use crate::memory::{View, WgpuMemory};
use crate::pieces::{self, Part, PerOperand};

/// A plan on a [`Wgpu`] device.
#[derive(Debug)]
pub struct WgpuPlan {
    pub(crate) info: PlanInfo,
    body: Body,
}

#[derive(Debug)]
enum Body {
    Whole(Box<GpuPlan<Wgpu>>, PerOperand<Range<isize>>),
    Cut(Vec<Part<WgpuPlan>>),
}

impl WgpuPlan {
    pub(crate) fn new(device: &Wgpu, problem: &Problem, options: &PlanOptions) -> Result<Self> {
        check_one_item(device, problem)?;
        let (gpu, mut parts) = (device.gpu(), pieces::cut(problem, device.gpu().room() as usize)?);
        if parts.is_empty() {
            let mut plan = GpuPlan::new(device, problem, options)?;
            let workspace = plan.info().workspace_bytes as u64;
            if workspace > gpu.room() {
                parts = pieces::halves(problem)?;
            }
            if parts.is_empty() {
                if workspace > gpu.binding_bytes() {
                    return Err(gpu.too_large(&format!("the workspace of {problem}"), workspace));
                }
                rehearse(device, problem, &mut plan)?;
                let info = plan.info().clone();
                return Ok(Self { info, body: Body::Whole(plan.into(), pieces::reaches(problem)) });
            }
        }
        let parts = with_work(&parts, |problem| Self::new(device, problem, options))?;
        Ok(Self { info: combined_info(&parts), body: Body::Cut(parts) })
    }

    pub(crate) fn clone_for(&self, device: &Wgpu) -> Result<Self> {
        let body = match &self.body {
            Body::Whole(plan, reaches) => {
                Body::Whole(plan.clone_for(device)?.into(), reaches.clone())
            }
            Body::Cut(parts) => Body::Cut(with_work(parts, |plan| plan.clone_for(device))?),
        };
        Ok(Self { info: self.info.clone(), body })
    }

    /// Runs on the operands that lie so many bytes from those given.
    ///
    /// # Safety
    /// As for [`FftBackend::execute`](crossfft_core::FftBackend::execute), of those operands.
    pub(crate) unsafe fn run(
        &mut self,
        device: &Wgpu,
        operands: &Operands<'_, WgpuMemory>,
        shift: PerOperand<isize>,
    ) -> Result<()> {
        let (plan, reaches) = match &mut self.body {
            Body::Whole(plan, reaches) => (plan, &*reaches),
            Body::Cut(parts) => {
                for Part { work, start, step, runs } in parts {
                    for run in 0..*runs as isize {
                        let shift = std::array::from_fn(|k| shift[k] + start[k] + run * step[k]);
                        // SAFETY: the parts of a problem lie within its operands.
                        unsafe { work.run(device, operands, shift) }?;
                    }
                }
                return Ok(());
            }
        };
        let operand = |view: View<'_>, k: usize| Narrowed::new(view.moved(shift[k]), &reaches[k]);
        let (input, output) = (operand(operands.input, 0), operand(operands.output, 1));
        let workspace = 0..self.info.workspace_bytes as isize;
        let optional = [
            operands.input_imag.map(|view| operand(view, 0)),
            operands.output_imag.map(|view| operand(view, 1)),
            operands.factor.map(|view| operand(view, 2)),
            operands.workspace.map(|view| Narrowed::new(view, &workspace)),
        ];
        let mut own = Operands::new(input.view(), output.view());
        [own.input_imag, own.output_imag, own.factor, own.workspace] =
            optional.each_ref().map(|operand| operand.as_ref().map(Narrowed::view));
        own.alpha = operands.alpha;
        // SAFETY: the caller's promise, for the same elements.
        unsafe { plan.execute(device, &own) }
    }
}

/// An operand whose memory says how much of its buffer must be bound.
pub(crate) struct Narrowed(WgpuMemory, usize);

impl Narrowed {
    pub fn new(view: View<'_>, reach: &Range<isize>) -> Self {
        Self(WgpuMemory::narrowed(view, reach), view.offset)
    }

    pub fn view(&self) -> View<'_> {
        RawView::new(&self.0, self.1)
    }
}

/// Refuses a problem that no cutting of its batch would make fit.
fn check_one_item(device: &Wgpu, problem: &Problem) -> Result<()> {
    let (bytes, points) = (pieces::widest_item(problem) as u64, problem.points());
    let noun = if matches!(problem.kind(), Kind::Pointwise(_)) { "sum" } else { "transform" };
    if bytes > device.gpu().binding_bytes() {
        return Err(device.gpu().too_large(&format!("one {noun} of {problem}"), bytes));
    }
    if points > MOST_ELEMENTS {
        return Err(Error::Unsupported(format!(
            "one {noun} of {problem} has {points} points, but {} counts at most {MOST_ELEMENTS}",
            device.gpu().id
        )));
    }
    Ok(())
}

/// Compiles a plan for aligned operands in buffers of their own, as most calls have them.
fn rehearse(device: &Wgpu, problem: &Problem, plan: &mut GpuPlan<Wgpu>) -> Result<()> {
    let stand_ins = device.stand_ins(6)?;
    let view = |index: usize| RawView::new(&stand_ins[index], 0);
    let input = if problem.placement() == Placement::InPlace { 0 } else { 2 };
    let mut operands = Operands::new(view(input), view(0));
    [operands.input_imag, operands.output_imag, operands.factor, operands.workspace] =
        [input + 1, 1, 4, 5].map(|index| Some(view(index)));
    // SAFETY: nothing runs.
    device.0.queue.rehearse(|| unsafe { plan.execute(device, &operands) })
}

/// The same parts, each with something else in the place of its work.
fn with_work<A, B>(parts: &[Part<A>], make: impl Fn(&A) -> Result<B>) -> Result<Vec<Part<B>>> {
    let part =
        |&Part { ref work, start, step, runs }| Ok(Part { work: make(work)?, start, step, runs });
    parts.iter().map(part).collect()
}

/// The parts run in turn, and so share one workspace.
fn combined_info(parts: &[Part<WgpuPlan>]) -> PlanInfo {
    let (mut info, pieces) = (parts[0].work.info.clone(), parts.iter().map(|part| part.runs));
    for Part { work, .. } in &parts[1..] {
        info.workspace_bytes = info.workspace_bytes.max(work.info.workspace_bytes);
        info.table_bytes += work.info.table_bytes;
    }
    info.explanation += &format!("\nin {} pieces, to fit the bindings", pieces.sum::<usize>());
    info
}
