//! Loads and runs the kernels of a formula.

use std::ops::Range;
use std::sync::Arc;

use crossfft_core::backend::RawView;
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::{Precision, Result};

use super::{Driver, Value};
use crate::formula::{Argument, Launch, schedule};

struct Loaded<D: Driver> {
    precision: Precision,
    launches: Vec<(Arc<D::Kernel>, Launch)>,
    tables: Vec<D::Memory>,
}

/// What a GPU backend's `plan_formula` does.
pub fn plan_formula<D: Driver>(driver: &D, formula: &Formula) -> Result<FormulaPlan> {
    driver.compiler()?;
    let schedule = schedule(formula, driver.limits())?;
    let kernels = driver.loaded_kernels().get_all(&schedule.kernels, &|k| driver.compile(k))?;
    let launches = kernels.into_iter().zip(schedule.launches).collect();
    let tables = schedule.tables.iter().map(|table| driver.table(table)).collect::<Result<_>>()?;
    let loaded = Loaded::<D> { precision: formula.precision, launches, tables };
    Ok(FormulaPlan::new(loaded, schedule.workspace_bytes))
}

/// What its `execute_formula` does.
///
/// # Safety
/// As for that method.
pub unsafe fn execute_formula<D: Driver>(
    driver: &D,
    plan: &FormulaPlan,
    arrays: &[RawView<'_, D::Memory>],
    scalars: &[f64],
) -> Result<()> {
    formula_launches::<D>(plan)?.try_for_each(|launch| {
        // SAFETY: the arguments were made with the kernel, for the caller's formula.
        unsafe { driver.launch(launch.kernel, launch.groups(), launch.values(arrays, scalars)) }
    })
}

/// The launches of a plan from [`plan_formula`], in order.
pub fn formula_launches<D: Driver>(
    plan: &FormulaPlan,
) -> Result<impl Iterator<Item = FormulaLaunch<'_, D>>> {
    let loaded: &Loaded<D> = plan.own()?;
    Ok(loaded.launches.iter().map(move |(kernel, launch)| FormulaLaunch {
        kernel: &**kernel,
        launch,
        loaded,
    }))
}

/// One launch of a formula.
#[expect(missing_debug_implementations, reason = "a driver's kernels need not have one")]
pub struct FormulaLaunch<'a, D: Driver> {
    /// What it runs.
    pub kernel: &'a D::Kernel,
    launch: &'a Launch,
    loaded: &'a Loaded<D>,
}

impl<'a, D: Driver> FormulaLaunch<'a, D> {
    /// The number of its groups.
    pub fn groups(&self) -> usize {
        self.launch.groups
    }

    /// Bounds on the bytes from its origin that some groups reach of one of the formula's arrays, or
    /// `None` if the launch does not take that array.
    pub fn reach(
        &self,
        formula: &Formula,
        array: usize,
        groups: &Range<usize>,
    ) -> Option<Range<isize>> {
        let Launch { groups: count, coverage, arguments } = self.launch;
        arguments
            .iter()
            .find(|argument| matches!(argument, Argument::Array(own) if *own == array))?;
        let operand = &formula.arrays[array];
        let bytes = operand.element_bytes(formula.precision) as isize;
        let elements = coverage.reach(formula, &operand.layout, (groups, *count));
        Some(elements.start * bytes..elements.end * bytes)
    }

    /// Its arguments in a call with these arrays and scalars.
    pub fn values<'v>(
        &'v self,
        arrays: &'v [RawView<'v, D::Memory>],
        scalars: &'v [f64],
    ) -> impl Iterator<Item = Value<'v, D::Memory>> {
        let Loaded { precision, tables, .. } = self.loaded;
        self.launch.arguments.iter().map(move |argument| match *argument {
            Argument::Array(array) => Value::Pointer(arrays[array]),
            Argument::Workspace(bytes) => {
                Value::Pointer(arrays[arrays.len() - 1].moved(bytes as isize))
            }
            Argument::Scalar(scalar) if *precision == Precision::Single => {
                Value::Float(scalars[scalar] as f32)
            }
            Argument::Scalar(scalar) => Value::Double(scalars[scalar]),
            Argument::Table(table) => Value::Pointer(RawView::new(&tables[table], 0)),
            Argument::Count(count) => Value::Long(count as i64),
        })
    }
}
