//! crossfft, through the checked layer that every typed plan calls.

use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Complex, Device, Precision, Real};

use super::{Plan, Planned};
use crate::arrays::Arrays;
use crate::rows::Row;
use crate::{Result, Setup};

struct Ours {
    plan: RawPlan<Device>,
    numbers: (usize, usize),
    factor_numbers: Option<usize>,
}

pub fn plan(setup: &Setup, row: &Row) -> Planned {
    let problem = &row.problem;
    Ok(Some(Box::new(Ours {
        plan: RawPlan::new(&setup.device, problem, &setup.plan_options)?,
        numbers: row.numbers(),
        factor_numbers: problem.factor_domain().map(|d| d.parts() * problem.factor_reach().len()),
    })))
}

impl Ours {
    fn run_as<T: Real>(&mut self, arrays: &mut Arrays) -> crossfft::Result<()> {
        let (inputs, outputs) = self.numbers;
        let (input, mut output) =
            (arrays.input.view::<T>(inputs), arrays.output.view_mut::<T>(outputs));
        let split = (self.plan.problem().has_split_input(), self.plan.problem().has_split_output());
        if split == (false, false) {
            let factor = self.factor_numbers.map(|numbers| arrays.factor.view::<T>(numbers));
            let arguments = Arguments::new(&input, &mut output);
            return self.plan.execute(factor.iter().fold(arguments, Arguments::factor));
        }
        let halves = (input.slice(..inputs / 2)?, input.slice(inputs / 2..)?);
        if !split.1 {
            return self.plan.execute(Arguments::new::<Complex<T>, T>(&halves, &mut output));
        }
        let mut parts = output.split_at_mut(outputs / 2)?;
        self.plan.execute(match split.0 {
            true => Arguments::new::<Complex<T>, Complex<T>>(&halves, &mut parts),
            false => Arguments::new::<T, Complex<T>>(&input, &mut parts),
        })
    }
}

impl Plan for Ours {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        Ok(match self.plan.problem().precision() {
            Precision::Single => self.run_as::<f32>(arrays),
            _ => self.run_as::<f64>(arrays),
        }?)
    }

    fn workspace_bytes(&self) -> Option<usize> {
        Some(self.plan.workspace_bytes())
    }

    fn explain(&self) -> String {
        self.plan.explain()
    }
}
