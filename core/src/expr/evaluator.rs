//! From a recorded call to a run: checks the arrays, finds or makes the plan, and stages host data.

use std::fmt;
use std::sync::Arc;

use super::arrays::Plane;
use super::broadcast::Space;
use super::trace::MAX_ARRAYS;
use super::{Gathered, Trace};
use crate::array::Place;
use crate::backend::RawView;
use crate::formula::{Bank, Formula, FormulaPlan, Operand, POSITION_BASE, Reduction, Step};
use crate::memory::{Growing, check_queue};
use crate::problem::Domain;
use crate::shape::element_count;
use crate::{Error, FftBackend, FilterBank, Precision, Result};

/// Past this many plans, a new one replaces the one unused for longest.
const MAX_PLANS: usize = 128;

/// What becomes of an expression's values.
#[derive(Clone, Copy)]
pub(crate) enum Job<'a> {
    Map,
    Reduce(Reduction),
    Filter { bank: &'a FilterBank, axis: isize },
}

impl Job<'_> {
    pub(crate) fn reduction(self) -> Option<Reduction> {
        match self {
            Self::Map => None,
            Self::Reduce(reduction) => Some(reduction),
            Self::Filter { .. } => Some(Reduction::Sum),
        }
    }
}

/// The plans and the scratch memory of the expressions on one device.
pub(crate) struct Evaluator<B: FftBackend> {
    /// The one used last is at the end.
    plans: Vec<(Formula, FormulaPlan)>,
    workspace: Growing<B>,
    /// The device's copy of each array of a call that is on the host.
    copies: Vec<Growing<B>>,
}

impl<B: FftBackend> Evaluator<B> {
    pub(crate) fn new() -> Self {
        Self { plans: Vec::new(), workspace: Growing::default(), copies: Vec::new() }
    }

    pub(crate) fn run(
        &mut self,
        device: &B,
        precision: Precision,
        job: Job<'_>,
        arrays: &Gathered<'_, B>,
        mut trace: Trace,
    ) -> Result<()> {
        check_arrays(device, arrays)?;
        if !trace.tables.is_empty() {
            return Err(Error::Invalid(
                "a table is for an expression before or after a transform; here, pass the array as \
                 one of the inputs".into(),
            ));
        }
        let scalars = std::mem::take(&mut trace.scalars);
        let Some(formula) = formula(precision, job, arrays, trace, scalars.len())? else {
            return Ok(());
        };
        self.prepare(device, formula)?;
        self.evaluate(device, &arrays.planes, &scalars)
    }

    /// Makes the plan of this formula the last in the list.
    fn prepare(&mut self, device: &B, formula: Formula) -> Result<()> {
        if let Some(place) = self.plans.iter().rposition(|(known, _)| *known == formula) {
            self.plans[place..].rotate_left(1);
            return Ok(());
        }
        crate::program::check_precision(device, formula.precision)?;
        let plan = device.plan_formula(&formula)?;
        if self.plans.len() == MAX_PLANS {
            self.plans.remove(0);
        }
        self.plans.push((formula, plan));
        Ok(())
    }

    /// Runs the last plan in the list, which was made for these arrays.
    fn evaluate(&mut self, device: &B, planes: &[Plane<'_, B>], scalars: &[f64]) -> Result<()> {
        let (formula, plan) = self.plans.last().expect("a plan is prepared before it runs");
        self.copies.resize_with(self.copies.len().max(planes.len()), Growing::default);
        let lend = |plane: &Plane<'_, B>| match plane.memory.place {
            // SAFETY: the call borrows the array for longer than the list lives.
            Place::Host(start, _) => unsafe { device.borrow_host(start, plane.memory.bytes) },
            Place::Device(..) => None,
        };
        let lent: Vec<_> = planes.iter().map(lend).collect();

        let (mut views, mut downloads) = (Vec::with_capacity(planes.len() + 1), Vec::new());
        for (array, (plane, copy)) in planes.iter().zip(&mut self.copies).enumerate() {
            let bytes = plane.memory.bytes;
            views.push(match (&plane.memory.place, &lent[array]) {
                (Place::Device(_, view), _) => *view,
                (_, Some(memory)) => RawView::new(memory, 0),
                (Place::Host(start, _), None) => {
                    let view = RawView::new(copy.reserve(device, bytes)?, 0);
                    if formula.steps.iter().any(|step| loads(step, array)) {
                        // SAFETY: the call borrows these bytes, and the copy has room for them.
                        unsafe {
                            device
                                .upload(std::slice::from_raw_parts(start.as_ptr(), bytes), view)?
                        };
                    }
                    downloads.extend((array < formula.written).then_some((view, *start, bytes)));
                    view
                }
            });
        }
        if plan.workspace_bytes > 0 {
            views.push(RawView::new(self.workspace.reserve(device, plan.workspace_bytes)?, 0));
        }

        // SAFETY: the formula was made from these arrays, whose borrows keep the output apart.
        unsafe { device.execute_formula(plan, &views, scalars)? };
        downloads.into_iter().try_for_each(|(view, start, bytes)| {
            // SAFETY: the call borrows the output exclusively, and the copy is as long.
            unsafe { device.download(view, std::slice::from_raw_parts_mut(start.as_ptr(), bytes)) }
        })
    }
}

impl<B: FftBackend> fmt::Debug for Evaluator<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluator").field("plans", &self.plans.len()).finish_non_exhaustive()
    }
}

fn loads(step: &Step, wanted: usize) -> bool {
    matches!(*step, Step::Load { array, .. } if array == wanted)
}

fn check_arrays<B: FftBackend>(device: &B, arrays: &Gathered<'_, B>) -> Result<()> {
    if arrays.planes.len() > MAX_ARRAYS {
        return Err(Error::Invalid(format!("the expression has more than {MAX_ARRAYS} arrays")));
    }
    arrays.planes[0].format.check_writable()?;
    for (place, plane) in arrays.planes.iter().enumerate() {
        let operand = if place < arrays.written { "output" } else { "input" };
        let needed = element_count(&plane.shape)?;
        if plane.len != needed {
            return Err(Error::Length { operand, needed, actual: plane.len });
        }
        if let Place::Device(actual, _) = plane.memory.place {
            check_queue(operand, device, actual)?;
        }
    }
    Ok(())
}

/// The formula of a call, or `None` if its output is empty.
fn formula<B: FftBackend>(
    precision: Precision,
    job: Job<'_>,
    arrays: &Gathered<'_, B>,
    trace: Trace,
    scalars: usize,
) -> Result<Option<Formula>> {
    let (output, inputs) = arrays.planes.split_at(arrays.written);
    let (output, inputs) = (&output[0], inputs.iter().map(|plane| &plane.shape[..]));
    let space = match job {
        Job::Map => Space::of_map(&output.shape, inputs)?,
        Job::Reduce(_) => Space::of_reduction(&output.shape, inputs)?,
        Job::Filter { bank, axis } => Space::of_filter(&output.shape, inputs, bank.shape(), axis)?,
    };
    let bank = match job {
        Job::Filter { bank, .. } => {
            Some(Bank { rows: Arc::clone(&bank.rows), inner: space.after_bins() })
        }
        _ => None,
    };
    let operand = |(place, plane): (usize, &Plane<'_, B>)| Operand {
        format: plane.format,
        domain: plane.domain,
        layout: space.layout_of(&plane.shape, place < arrays.written),
    };
    let formula = Formula {
        precision,
        outputs: space.outputs(),
        terms: space.terms(),
        terms_are_inner: space.terms_are_inner(),
        reduction: job.reduction(),
        bank,
        arrays: arrays.planes.iter().enumerate().map(operand).collect(),
        written: arrays.written,
        counters: space.counters(&trace.positions)?,
        scalars,
        steps: trace.steps,
        results: trace.results,
    };
    check_positions_fit(&formula)?;
    let formula = if formula.terms == 0 { reduction_of_nothing(formula)? } else { formula };
    Ok((formula.outputs > 0).then_some(formula))
}

fn check_positions_fit(formula: &Formula) -> Result<()> {
    let is_narrow =
        formula.precision == Precision::Single && formula.arrays[0].domain == Domain::Real;
    if formula.reduction == Some(Reduction::ArgMax) && is_narrow && formula.terms > POSITION_BASE {
        return Err(Error::Invalid(format!(
            "an f32 cannot hold every position among {} terms; the limit is {POSITION_BASE}",
            formula.terms
        )));
    }
    Ok(())
}

/// An empty sum is zero, and the other reductions have no value.
fn reduction_of_nothing(mut formula: Formula) -> Result<Formula> {
    if !matches!(formula.reduction, Some(Reduction::Sum | Reduction::RootOfSum)) {
        return Err(Error::Invalid("an axis of length 0 has no least or greatest element".into()));
    }
    for (place, array) in formula.arrays.iter_mut().enumerate() {
        array.layout.reduced.0.clear();
        if place >= formula.written {
            array.layout.kept.0.clear();
        }
    }
    Ok(Formula {
        terms: 1,
        terms_are_inner: false,
        reduction: None,
        bank: None,
        counters: Vec::new(),
        steps: vec![Step::Constant(0.0f64.to_bits())],
        results: vec![0; formula.results.len()],
        ..formula
    })
}
