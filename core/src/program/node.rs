//! A problem made ready for a device: the backend's own plan, or a composition of such nodes.
//!
//! A composed node's workspace is its scratch regions, then that of whichever step is running.

use std::fmt::Write;
use std::sync::Arc;

use super::bounds;
use super::mapped_copy::MappedCopy;
use super::signature::Signature;
use crate::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crate::compose::{self, Composition, Location, Slot, Step};
use crate::memory::{allocate, zeroed_vec};
use crate::problem::{Kind, Problem};
use crate::storage::Format;
use crate::{Engine, Error, FftBackend, Precision, Result};

/// Keeps every scratch region, and the steps' workspace, as aligned as a fresh allocation.
const ALIGNMENT: usize = 256;

pub(crate) enum Node<B: FftBackend> {
    /// Nothing to do.
    Empty,
    Direct(B::Plan),
    MappedCopy(Arc<MappedCopy<B>>),
    Composed(Box<Composed<B>>),
}

pub(crate) struct Composed<B: FftBackend> {
    steps: Vec<(Step, Node<B>)>,
    precision: Precision,
    formats: [Format; 2],
    /// The start of each scratch region, then the end of the last.
    regions: Vec<usize>,
    tables: Arc<[B::Memory]>,
    info: PlanInfo,
}

impl<B: FftBackend> Node<B> {
    pub(crate) fn new(device: &B, problem: &Problem, options: &PlanOptions) -> Result<Self> {
        check_precision(device, problem.precision())?;
        if problem.is_empty() {
            return Ok(Self::Empty);
        }
        if problem.has_maps() {
            return Self::mapped(device, problem, options);
        }
        if compose::has_irrational_points(problem)
            && let Some(steps) = compose::simplify(problem)?
        {
            return Self::simplified(device, problem, steps, options);
        }
        match device.plan(problem, options) {
            Err(declined @ Error::Unsupported(_)) if !problem.is_basic() => {
                let steps = compose::simplify(problem)?.ok_or(declined)?;
                Self::simplified(device, problem, steps, options)
            }
            planned => planned.map(Self::Direct),
        }
    }

    fn simplified(
        device: &B,
        problem: &Problem,
        steps: Composition,
        options: &PlanOptions,
    ) -> Result<Self> {
        bounds::check(&steps, &Signature::of(problem))?;
        Self::composed(device, steps, options)
    }

    /// A problem with maps is never composed: its caller can do better by moving them elsewhere.
    fn mapped(device: &B, problem: &Problem, options: &PlanOptions) -> Result<Self> {
        if matches!(problem.kind(), Kind::Pointwise(_)) {
            return MappedCopy::new(device, problem).map(|copy| Self::MappedCopy(copy.into()));
        }
        if !device.fuses_maps() || compose::has_irrational_points(problem) {
            return Err(Error::Unsupported(format!("{problem} cannot be fused")));
        }
        device.plan(problem, options).map(Self::Direct)
    }

    pub(crate) fn composed(device: &B, recipe: Composition, options: &PlanOptions) -> Result<Self> {
        let precision = recipe.precision;
        check_precision(device, precision)?;
        let mut info = PlanInfo::default();
        let mut steps = Vec::new();
        for step in recipe.steps.into_iter().filter(|step| !step.problem.is_empty()) {
            let node = Self::new(device, &step.problem, options)?;
            let inner = node.info(device);
            info.workspace_bytes = info.workspace_bytes.max(inner.workspace_bytes);
            info.table_bytes += inner.table_bytes;
            // Vendor wins, since the steps around a vendor's transform are always our own.
            if info.engine != Engine::Vendor {
                info.engine = inner.engine;
            }
            // Writing to a string cannot fail.
            let _ = writeln!(info.explanation, "step {}: {step}", steps.len() + 1);
            for line in inner.explanation.lines() {
                let _ = writeln!(info.explanation, "  {line}");
            }
            steps.push((step, node));
        }

        let (mut regions, mut end) = (vec![0], 0u128);
        for reals in recipe.scratch {
            end += (reals * precision.bytes() as u128).next_multiple_of(ALIGNMENT as u128);
            regions.push(end as usize);
        }
        let bytes = end + info.workspace_bytes as u128;
        info.workspace_bytes = usize::try_from(bytes)
            .map_err(|_| Error::OutOfMemory { bytes, device: device.info().id.clone() })?;

        info.table_bytes += recipe.tables.iter().map(Vec::len).sum::<usize>() * precision.bytes();
        let upload = |table: Vec<f64>| upload_table(device, precision, &table);
        let tables = recipe.tables.into_iter().map(upload).collect::<Result<_>>()?;
        let formats = recipe.formats;
        Ok(Self::Composed(Box::new(Composed { steps, precision, formats, regions, tables, info })))
    }

    pub(crate) fn info(&self, device: &B) -> PlanInfo {
        match self {
            Self::Empty => PlanInfo::new(Engine::Auto, "nothing to do"),
            Self::Direct(plan) => device.plan_info(plan).clone(),
            Self::MappedCopy(copy) => copy.info(),
            Self::Composed(composed) => composed.info.clone(),
        }
    }

    pub(crate) fn try_clone(&self, device: &B) -> Result<Self> {
        Ok(match self {
            Self::Empty => Self::Empty,
            Self::Direct(plan) => Self::Direct(device.clone_plan(plan)?),
            Self::MappedCopy(copy) => Self::MappedCopy(Arc::clone(copy)),
            Self::Composed(composed) => {
                let clone =
                    |(step, node): &(Step, Self)| Ok((step.clone(), node.try_clone(device)?));
                Self::Composed(Box::new(Composed {
                    steps: composed.steps.iter().map(clone).collect::<Result<_>>()?,
                    precision: composed.precision,
                    formats: composed.formats,
                    regions: composed.regions.clone(),
                    tables: composed.tables.clone(),
                    info: composed.info.clone(),
                }))
            }
        })
    }

    /// Releases every step, and returns the first error.
    pub(crate) fn destroy(self, device: &B) -> Result<()> {
        match self {
            Self::Empty | Self::MappedCopy(_) => Ok(()),
            Self::Direct(plan) => device.destroy_plan(plan),
            Self::Composed(composed) => {
                composed.steps.into_iter().try_for_each(|(_, node)| node.destroy(device))
            }
        }
    }

    /// # Safety
    /// As for [`FftBackend::execute`].
    pub(crate) unsafe fn run(
        &mut self,
        device: &B,
        operands: &Operands<'_, B::Memory>,
    ) -> Result<()> {
        match self {
            Self::Empty => Ok(()),
            // SAFETY: the caller's promise.
            Self::Direct(plan) => unsafe { device.execute(plan, operands) },
            // SAFETY: the caller's promise.
            Self::MappedCopy(copy) => unsafe { copy.run(device, operands) },
            // SAFETY: the caller's promise.
            Self::Composed(composed) => unsafe { composed.run(device, operands) },
        }
    }
}

impl<B: FftBackend> Composed<B> {
    unsafe fn run(&mut self, device: &B, outer: &Operands<'_, B::Memory>) -> Result<()> {
        let region = |index: usize| Some(outer.workspace?.moved(self.regions[index] as isize));
        let find = |at: Location| {
            let start = match at.slot {
                Slot::Input => Some(outer.input),
                Slot::InputImag => outer.input_imag,
                Slot::Output => Some(outer.output),
                Slot::OutputImag => outer.output_imag,
                Slot::Factor => outer.factor,
                Slot::Scratch(index) => region(index),
                Slot::Table(index) => Some(RawView::new(&self.tables[index], 0)),
            };
            let missing = || Error::Invalid(format!("a step needs {at}, which the call lacks"));
            let offset = at.offset_bytes(self.precision, self.formats);
            start.map(|view| view.moved(offset)).ok_or_else(missing)
        };
        for (step, node) in &mut self.steps {
            let operands = Operands {
                input: find(step.input)?,
                input_imag: step.input_imag.map(find).transpose()?,
                output: find(step.output)?,
                output_imag: step.output_imag.map(find).transpose()?,
                factor: step.factor.map(find).transpose()?,
                workspace: region(self.regions.len() - 1),
                alpha: step.alpha.unwrap_or(outer.alpha),
            };
            // SAFETY: a composition's steps stay within the operands, which the caller vouches
            // for, and within its own scratch regions and tables.
            unsafe { node.run(device, &operands)? };
        }
        Ok(())
    }
}

pub(crate) fn check_precision<B: FftBackend>(device: &B, precision: Precision) -> Result<()> {
    let info = device.info();
    if precision == Precision::Double && !info.supports_f64 {
        return Err(Error::Unsupported(format!("{} ({}) has no f64", info.id, info.name)));
    }
    Ok(())
}

pub(super) fn upload_table<B: FftBackend>(
    device: &B,
    precision: Precision,
    table: &[f64],
) -> Result<B::Memory> {
    let mut narrow: Vec<f32>;
    let bytes: &[u8] = match precision {
        Precision::Double => bytemuck::cast_slice(table),
        Precision::Single => {
            narrow = zeroed_vec(table.len())?;
            narrow.iter_mut().zip(table).for_each(|(to, &from)| *to = from as f32);
            bytemuck::cast_slice(&narrow)
        }
    };
    let memory = allocate(device, bytes.len() as u128)?;
    if !bytes.is_empty() {
        // SAFETY: the memory is new, and as long as the table.
        unsafe { device.upload(bytes, RawView::new(&memory, 0))? };
    }
    Ok(memory)
}
