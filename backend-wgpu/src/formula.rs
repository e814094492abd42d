//! Expressions. Where an array is larger than a binding, a launch is dispatched a slice of its
//! groups at a time, each with the part of every array that it reaches. The result has the same bits.

use std::ops::Range;

use crossfft_core::backend::RawView;
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::{Error, Precision, Result};
use crossfft_kernels::runtime::{self, Driver, FormulaLaunch};
use crossfft_kernels::wgsl::MOST_ELEMENTS;

use crate::Wgpu;
use crate::memory::{VECTOR, View};
use crate::plan::Narrowed;

/// The bindings that a launch may need beside the formula's arrays: a filter bank's three tables.
const OTHER_BINDINGS: usize = 3;

struct Sliced {
    plan: FormulaPlan,
    /// The slices of each launch.
    slices: Vec<Vec<Slice>>,
}

struct Slice {
    groups: Range<usize>,
    /// The bytes that they reach of each array, and then of the workspace.
    reaches: Vec<Range<isize>>,
}

pub(crate) fn plan(device: &Wgpu, formula: &Formula) -> Result<FormulaPlan> {
    check(device, formula)?;
    let plan = runtime::plan_formula(device, formula)?;
    let workspace_bytes = plan.workspace_bytes;
    if workspace_bytes as u64 > device.gpu().room() {
        return Err(device.gpu().too_large("the workspace of a reduction", workspace_bytes as u64));
    }
    let slicer = Slicer { device, formula, workspace_bytes };
    let slices =
        runtime::formula_launches(&plan)?.map(|launch| slicer.slices(&launch, 0..launch.groups()));
    let sliced = Sliced { slices: slices.collect::<Result<_>>()?, plan };

    let stand_ins = device.stand_ins(formula.arrays.len() + 1)?;
    let arrays: Vec<_> = stand_ins.iter().map(|memory| RawView::new(memory, 0)).collect();
    device.0.queue.rehearse(|| sliced.run(device, &arrays, &vec![0.0; formula.scalars]))?;
    Ok(FormulaPlan::new(sliced, workspace_bytes))
}

pub(crate) fn run(
    device: &Wgpu,
    plan: &FormulaPlan,
    arrays: &[View<'_>],
    scalars: &[f64],
) -> Result<()> {
    device.0.queue.all_or_nothing(|| plan.own::<Sliced>()?.run(device, arrays, scalars))
}

fn check(device: &Wgpu, formula: &Formula) -> Result<()> {
    let (id, count) = (&device.gpu().id, formula.outputs.max(formula.terms));
    if formula.precision == Precision::Double && !device.limits().has_f64 {
        return Err(Error::Unsupported(format!("{id} has no f64")));
    }
    if count > MOST_ELEMENTS {
        return Err(Error::Unsupported(format!(
            "an expression has {count} elements, but {id} counts at most {MOST_ELEMENTS}"
        )));
    }
    Ok(())
}

impl Sliced {
    fn run(&self, device: &Wgpu, arrays: &[View<'_>], scalars: &[f64]) -> Result<()> {
        for (launch, slices) in runtime::formula_launches::<Wgpu>(&self.plan)?.zip(&self.slices) {
            for Slice { groups, reaches } in slices {
                let narrowed =
                    arrays.iter().zip(reaches).map(|(&view, reach)| Narrowed::new(view, reach));
                let narrowed: Vec<_> = narrowed.collect();
                let views: Vec<_> = narrowed.iter().map(Narrowed::view).collect();
                let arguments: Vec<_> = launch.values(&views, scalars).collect();
                device.dispatch(launch.kernel, groups.clone(), &arguments)?;
            }
        }
        Ok(())
    }
}

struct Slicer<'a> {
    device: &'a Wgpu,
    formula: &'a Formula,
    workspace_bytes: usize,
}

impl Slicer<'_> {
    /// Halves some groups of a launch until each half fits.
    fn slices(&self, launch: &FormulaLaunch<'_, Wgpu>, groups: Range<usize>) -> Result<Vec<Slice>> {
        let reach = |array| launch.reach(self.formula, array, &groups).unwrap_or_default();
        let mut reaches: Vec<_> = (0..self.formula.arrays.len()).map(reach).collect();
        let bytes = self.largest_binding(&reaches);
        if bytes <= self.device.gpu().room() {
            reaches.push(0..self.workspace_bytes as isize);
            return Ok(vec![Slice { groups, reaches }]);
        }
        if groups.len() == 1 {
            return Err(self
                .device
                .gpu()
                .too_large("what one group reads of an expression", bytes));
        }
        let middle = groups.start + groups.len() / 2;
        let mut slices = self.slices(launch, groups.start..middle)?;
        slices.append(&mut self.slices(launch, middle..groups.end)?);
        Ok(slices)
    }

    /// Arrays share a binding if there are too many to have one each.
    fn largest_binding(&self, reaches: &[Range<isize>]) -> u64 {
        let sizes = reaches.iter().map(|reach| reach.len() as u64);
        if reaches.len() + OTHER_BINDINGS > self.device.most_bindings() {
            sizes.map(|size| size + 2 * VECTOR).sum()
        } else {
            sizes.max().unwrap_or(0)
        }
    }
}
