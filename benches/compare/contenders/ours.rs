//! crossfft, through the checked layer that every typed plan calls.

use crossfft::backend::PlanOptions;
use crossfft::cpu::Cpu;
use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Complex, Device, Effort, Precision, Real};

use super::{Memory, Plan, Planned};
use crate::arrays::Arrays;
use crate::rows::{Kind, Row};
use crate::{Result, Setup};

struct Ours {
    plan: RawPlan<Device>,
    numbers: (usize, usize),
    factor_numbers: Option<usize>,
}

/// A plan and the way to call it. That is a type, so that a run takes one indirect call as a peer's does.
struct Called<F>(Ours, F);

fn called(
    ours: Ours,
    run: impl Fn(&mut Ours, &mut Arrays) -> Result<()> + Send + 'static,
) -> Planned {
    Ok(Some(Box::new(Called(ours, run))))
}

pub fn plan(setup: &Setup, row: &Row) -> Planned {
    plan_on(&setup.device, &setup.plan_options, row)
}

pub fn plan_measured(setup: &Setup, row: &Row) -> Planned {
    let mut options = setup.plan_options.clone();
    options.effort = Effort::Measure;
    plan_on(&setup.device, &options, row)
}

/// The same kernels on one thread, beside a run that has several.
pub fn plan_serial(setup: &Setup, row: &Row) -> Planned {
    let Some(cpu) = setup.device.backend::<Cpu>().filter(|cpu| cpu.threads() > 1) else {
        return Ok(None);
    };
    let serial = Cpu::with_threads(1)?.with_instruction_set(cpu.instruction_set())?;
    plan_on(&serial.into(), &setup.plan_options, row)
}

fn plan_on(device: &Device, options: &PlanOptions, row: &Row) -> Planned {
    let problem = &row.problem;
    let slices =
        device.backend::<Cpu>().is_some() && matches!(row.kind, Kind::C2c | Kind::R2c | Kind::Dct2);
    let ours = Ours {
        plan: RawPlan::new(device, problem, options)?,
        numbers: row.numbers(),
        factor_numbers: problem.factor_domain().map(|d| d.parts() * problem.factor_reach().len()),
    };
    match (slices, row.precision) {
        (true, Precision::Single) => called(ours, Ours::on_slices::<f32>),
        (true, _) => called(ours, Ours::on_slices::<f64>),
        (false, Precision::Single) => called(ours, Ours::on_views::<f32>),
        (false, _) => called(ours, Ours::on_views::<f64>),
    }
}

impl Ours {
    /// As rustfft is called.
    fn on_slices<T: Real>(&mut self, arrays: &mut Arrays) -> Result<()> {
        let (input, output) = arrays.slices::<T>(self.numbers)?;
        Ok(self.plan.execute(Arguments::new(input, output))?)
    }

    fn on_views<T: Real>(&mut self, arrays: &mut Arrays) -> Result<()> {
        let (inputs, outputs) = self.numbers;
        let (input, mut output) =
            (arrays.input.view::<T>(inputs), arrays.output.view_mut::<T>(outputs));
        let split = (self.plan.problem().has_split_input(), self.plan.problem().has_split_output());
        if split == (false, false) {
            let factor = self.factor_numbers.map(|numbers| arrays.factor.view::<T>(numbers));
            let arguments = Arguments::new(&input, &mut output);
            return Ok(self.plan.execute(factor.iter().fold(arguments, Arguments::factor))?);
        }
        let halves = (input.slice(..inputs / 2)?, input.slice(inputs / 2..)?);
        if !split.1 {
            return Ok(self.plan.execute(Arguments::new::<Complex<T>, T>(&halves, &mut output))?);
        }
        let mut parts = output.split_at_mut(outputs / 2)?;
        Ok(self.plan.execute(match split.0 {
            true => Arguments::new::<Complex<T>, Complex<T>>(&halves, &mut parts),
            false => Arguments::new::<T, Complex<T>>(&input, &mut parts),
        })?)
    }
}

impl<F: Fn(&mut Ours, &mut Arrays) -> Result<()> + Send> Plan for Called<F> {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        (self.1)(&mut self.0, arrays)
    }

    fn memory(&self) -> Option<Memory> {
        let info = self.0.plan.info();
        Some(Memory { workspace: info.workspace_bytes, tables: info.table_bytes })
    }

    fn explain(&self) -> String {
        self.0.plan.explain()
    }
}
