//! Loads and runs the kernels of a formula.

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
    let Loaded::<D> { precision, launches, tables } = plan.own()?;
    let value = |argument: &Argument| match *argument {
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
    };
    launches.iter().try_for_each(|(kernel, launch)| {
        // SAFETY: the arguments were made with the kernel, for the caller's formula.
        unsafe { driver.launch(kernel, launch.groups, launch.arguments.iter().map(value)) }
    })
}
