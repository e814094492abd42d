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
    run: fn(&mut Self, &mut Arrays) -> Result<()>,
    numbers: (usize, usize),
    factor_numbers: Option<usize>,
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
    Ok(Some(Box::new(Ours {
        plan: RawPlan::new(device, problem, options)?,
        run: match (slices, row.precision) {
            (true, Precision::Single) => Ours::on_slices::<f32>,
            (true, _) => Ours::on_slices::<f64>,
            (false, Precision::Single) => Ours::on_views::<f32>,
            (false, _) => Ours::on_views::<f64>,
        },
        numbers: row.numbers(),
        factor_numbers: problem.factor_domain().map(|d| d.parts() * problem.factor_reach().len()),
    })))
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

impl Plan for Ours {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        (self.run)(self, arrays)
    }

    fn memory(&self) -> Option<Memory> {
        let info = self.plan.info();
        Some(Memory { workspace: info.workspace_bytes, tables: info.table_bytes })
    }

    fn explain(&self) -> String {
        self.plan.explain()
    }
}
