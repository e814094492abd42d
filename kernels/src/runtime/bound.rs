//! The loaded form of a plan: a list of steps whose kernels and tables are on the device.
//!
//! That is shared by every clone of a plan. Only its counters and the vendor's plans belong to
//! one queue.

use std::sync::Arc;

use crossfft_core::backend::{Operands, RawView};
use crossfft_core::problem::Problem;
use crossfft_core::{Error, Precision, Result};

use super::counters::Counters;
use super::{Driver, MAX_ARGS, Value};
use crate::vendor::{self, Call, Lowering, Place};
use crate::{Arg, Launch, Recipe, Slot, pointwise};

enum Step {
    Launch(Launch),
    Call { index: usize, from: Place, to: Place },
}

struct Loaded<D: Driver> {
    kernels: Vec<Arc<D::Kernel>>,
    tables: Vec<D::Memory>,
    table_bytes: usize,
    calls: Vec<Call>,
    steps: Vec<Step>,
    /// The workspace that the steps name. The vendor's own follows it.
    scratch_bytes: usize,
    counter_bytes: usize,
    /// The type of `α`, if each launch takes the caller's after its other arguments.
    alpha: Option<Precision>,
}

/// A loaded plan, ready to run on one queue.
pub(super) struct Bound<D: Driver> {
    vendor: Vec<D::VendorPlan>,
    counters: Counters<D>,
    loaded: Arc<Loaded<D>>,
    pub(super) workspace_bytes: usize,
}

impl<D: Driver> Bound<D> {
    pub(super) fn generated(driver: &D, recipe: &Recipe) -> Result<Self> {
        let steps = recipe.launches.iter().cloned().map(Step::Launch).collect();
        Self::load(driver, recipe, steps, Vec::new(), None)
    }

    pub(super) fn pointwise(driver: &D, problem: &Problem) -> Result<Self> {
        let mut recipe = Recipe::default();
        let [input, output] = [Slot::Input, Slot::Output].map(Place::origin);
        let launch = pointwise::launch(problem, driver.limits(), input, output, &mut recipe)?;
        let steps = vec![Step::Launch(launch)];
        Self::load(driver, &recipe, steps, Vec::new(), Some(problem.precision()))
    }

    pub(super) fn vendor(driver: &D, lowering: Lowering) -> Result<Self> {
        let mut recipe = Recipe { workspace_bytes: lowering.scratch_bytes, ..Recipe::default() };
        let (mut steps, mut calls) = (Vec::new(), Vec::new());
        for vendor::Step { work, from, to } in lowering.steps {
            steps.push(match work {
                vendor::Work::Call(call) => {
                    calls.push(call);
                    Step::Call { index: calls.len() - 1, from, to }
                }
                vendor::Work::Pointwise { problem, alpha } => {
                    let mut launch =
                        pointwise::launch(&problem, driver.limits(), from, to, &mut recipe)?;
                    launch.args.extend([alpha, 0.0].map(|part| real(problem.precision(), part)));
                    Step::Launch(launch)
                }
            });
        }
        Self::load(driver, &recipe, steps, calls, None)
    }

    fn load(
        driver: &D,
        recipe: &Recipe,
        steps: Vec<Step>,
        calls: Vec<Call>,
        alpha: Option<Precision>,
    ) -> Result<Self> {
        for step in &steps {
            if let Step::Launch(Launch { groups, args, .. }) = step
                && (*groups > i32::MAX as usize || args.len() + 2 > MAX_ARGS)
            {
                return Err(Error::Unsupported(format!(
                    "a launch of {groups} groups with {} arguments is too large",
                    args.len()
                )));
            }
        }
        let loaded = Loaded {
            kernels: driver.loaded_kernels().get_all(&recipe.kernels, &|k| driver.compile(k))?,
            tables: recipe.tables.iter().map(|table| driver.table(table)).collect::<Result<_>>()?,
            table_bytes: recipe.tables.iter().map(Vec::len).sum(),
            calls,
            steps,
            scratch_bytes: recipe.workspace_bytes,
            counter_bytes: recipe.counter_bytes,
            alpha,
        };
        Self::bind(driver, Arc::new(loaded))
    }

    fn bind(driver: &D, loaded: Arc<Loaded<D>>) -> Result<Self> {
        let (mut vendor, mut most) = (Vec::new(), 0);
        for call in &loaded.calls {
            let (plan, bytes) = driver.plan_vendor(call)?;
            vendor.push(plan);
            most = most.max(bytes);
        }
        let counters = Counters::new(driver, loaded.counter_bytes)?;
        let workspace_bytes = loaded.scratch_bytes.saturating_add(most);
        Ok(Self { vendor, counters, loaded, workspace_bytes })
    }

    /// The same plan on `driver`'s queue.
    pub(super) fn clone_for(&self, driver: &D) -> Result<Self> {
        Self::bind(driver, Arc::clone(&self.loaded))
    }

    /// Releases every vendor's plan, and returns the first error.
    pub(super) fn destroy(self, driver: &D) -> Result<()> {
        self.vendor.into_iter().try_for_each(|plan| driver.destroy_vendor(plan))
    }

    /// About how much memory the plan holds.
    pub(super) fn table_bytes(&self) -> usize {
        self.loaded.table_bytes + self.loaded.calls.iter().map(Call::table_bytes).sum::<usize>()
    }

    /// Queues every step. It allocates only the counters of a recorded call.
    ///
    /// # Safety
    /// As for [`FftBackend::execute`](crossfft_core::FftBackend::execute); in addition, what the
    /// plan gives to the vendor's library is aligned to a complex element.
    #[inline]
    pub(super) unsafe fn run(
        &mut self,
        driver: &D,
        operands: &Operands<'_, D::Memory>,
    ) -> Result<()> {
        let loaded = &*self.loaded;
        let counters = self.counters.for_call(driver)?;
        let find = |slot, offset| {
            let view = match slot {
                Slot::Input => Some(operands.input),
                Slot::InputImag => operands.input_imag,
                Slot::Output => Some(operands.output),
                Slot::OutputImag => operands.output_imag,
                Slot::Factor => operands.factor,
                Slot::Workspace => operands.workspace,
                Slot::Counters => counters,
                Slot::Table(index) => Some(RawView::new(&loaded.tables[index], 0)),
            };
            // An operand is absent only if it is never used, such as a workspace of no bytes.
            view.unwrap_or(operands.output).moved(offset)
        };
        let value = |arg: Arg| match arg {
            Arg::Pointer { slot, offset } => Value::Pointer(find(slot, offset)),
            Arg::Long(value) => Value::Long(value),
            Arg::Float(value) => Value::Float(value),
            Arg::Double(value) => Value::Double(value),
        };
        let alpha = (loaded.alpha)
            .map(|precision| [operands.alpha.re, operands.alpha.im].map(|x| real(precision, x)));
        for step in &loaded.steps {
            match step {
                Step::Launch(launch) => {
                    let args = launch.args.iter().chain(alpha.iter().flatten()).copied().map(value);
                    // SAFETY: the arguments were made with the kernel, for the caller's problem.
                    unsafe { driver.launch(&loaded.kernels[launch.kernel], launch.groups, args) }?;
                }
                Step::Call { index, from, to } => {
                    let [from, to] = [from, to].map(|place| find(place.slot, place.offset));
                    let work = operands.workspace.map(|w| w.moved(loaded.scratch_bytes as isize));
                    // SAFETY: the lowering keeps each call within the operands and the scratch,
                    // and `workspace_bytes` leaves room after the scratch for the largest plan.
                    unsafe { driver.run_vendor(&mut self.vendor[*index], from, to, work) }?;
                }
            }
        }
        Ok(())
    }
}

fn real(precision: Precision, value: f64) -> Arg {
    if precision == Precision::Single { Arg::Float(value as f32) } else { Arg::Double(value) }
}
