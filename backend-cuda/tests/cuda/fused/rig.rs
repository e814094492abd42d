//! Fused plans, and arrays on which they are run and checked without a wait for the device.

use crossfft_core::backend::{Operands, PlanOptions};
use crossfft_core::problem::{Domain, Problem};
use crossfft_core::raw::{Arguments, RawPlan};
use crossfft_core::{Buffer, Complex64, Engine, Result};
use crossfft_cuda::Cuda;
use crossfft_kernels::runtime::{Driver, GpuPlan};

use crate::forms::{FUSED, Form, best_with};
use crate::{assert_close, noise};

pub type Plan = GpuPlan<Cuda>;
type Reals = Buffer<f32, Cuda>;

/// A fused problem in `f32`, with two inputs and what its plan makes of them on an idle device.
pub struct Case {
    problem: Problem,
    inputs: [Vec<f32>; 2],
    factor: Vec<f32>,
    expected: [Vec<f32>; 2],
}

/// Each fused problem with its plan. They are compiled side by side.
pub fn cases(device: &Cuda) -> Result<Vec<(Case, Plan)>> {
    std::thread::scope(|scope| {
        let threads = FUSED.map(|form| scope.spawn(move || Case::new(device, form)));
        threads.into_iter().map(|thread| thread.join().expect("a case is wrong")).collect()
    })
}

impl Case {
    fn new(device: &Cuda, form: Form) -> Result<(Self, Plan)> {
        let problem: Problem = form.1.parse()?;
        let mut plan = Plan::with_recipe(device, &problem, best_with(form, device.limits())?)?;
        let info = plan.info();
        assert!(info.explanation.contains("in one launch"), "{problem}: {}", info.explanation);

        let kind = problem.kind();
        let first = noise::<f32>(problem.input_reach().len() * kind.input_domain().parts());
        let second = first.iter().rev().copied().collect();
        let factor = noise(problem.factor_reach().len().max(1) * Domain::Complex.parts());
        let (inputs, expected) = ([first, second], [Vec::new(), Vec::new()]);
        let workspace = Reals::zeros(device, info.workspace_bytes.div_ceil(size_of::<f32>()))?;
        let mut case = Self { problem, inputs, factor, expected };

        let factor = Reals::from_slice(device, &case.factor)?;
        let mut options = PlanOptions::default();
        options.engine = Engine::Vendor;
        let mut cufft = RawPlan::new(device, &case.problem, &options)?;
        for which in 0..2 {
            let input = Reals::from_slice(device, &case.inputs[which])?;
            let [mut ours, mut theirs] = [case.output(device)?, case.output(device)?];
            execute(&mut plan, &input, &factor, &workspace, &mut ours)?;
            let mut arguments = Arguments::new::<f32, f32>(&input, &mut theirs);
            if case.problem.factor_domain().is_some() {
                arguments = arguments.factor::<f32>(&factor);
            }
            cufft.execute(arguments)?;
            case.expected[which] = ours.to_vec()?;
            assert_close(&case.expected[which], &theirs.to_vec()?);
        }
        Ok((case, plan))
    }

    fn output(&self, device: &Cuda) -> Result<Reals> {
        let parts = self.problem.kind().output_domain().parts();
        Reals::zeros(device, self.problem.output_reach().len() * parts)
    }
}

/// Queues a plan of the output's device, on arrays that [`Case`] has sized for it.
fn execute(
    plan: &mut Plan,
    input: &Reals,
    factor: &Reals,
    workspace: &Reals,
    output: &mut Reals,
) -> Result<()> {
    let device = output.device();
    assert!(plan.info().workspace_bytes <= workspace.len() * size_of::<f32>());
    let mut operands = Operands::new(input.as_raw(), output.as_raw());
    (operands.factor, operands.workspace) = (Some(factor.as_raw()), Some(workspace.as_raw()));
    // SAFETY: the arrays are apart, are this queue's and cover the problem, and no view is held.
    unsafe { plan.execute(device, &operands) }
}

/// One case's arrays on one stream.
pub struct Rig {
    name: String,
    inputs: [Reals; 2],
    factor: Reals,
    expected: [Reals; 2],
    outputs: [Reals; 2],
    pub workspace: Reals,
    /// For each number of the output, the sum of its errors' sizes over every run.
    errors: Reals,
    subtract: RawPlan<Cuda>,
    add_up: RawPlan<Cuda>,
}

impl Rig {
    /// `plan` is the case's, on `device`.
    pub fn new(device: &Cuda, case: &Case, plan: &Plan) -> Result<Self> {
        let upload = |numbers: &Vec<f32>| Reals::from_slice(device, numbers);
        let pointwise = |op: &str| {
            let problem = format!("{op}-rrr-add:f32:{}/1/1:", case.expected[0].len());
            RawPlan::new(device, &problem.parse()?, &PlanOptions::default())
        };
        let workspace_bytes = plan.info().workspace_bytes;
        Ok(Self {
            name: case.problem.to_string(),
            inputs: [upload(&case.inputs[0])?, upload(&case.inputs[1])?],
            factor: upload(&case.factor)?,
            expected: [upload(&case.expected[0])?, upload(&case.expected[1])?],
            outputs: [case.output(device)?, case.output(device)?],
            workspace: Reals::zeros(device, workspace_bytes.div_ceil(size_of::<f32>()))?,
            errors: case.output(device)?,
            subtract: pointwise("scale")?,
            add_up: pointwise("abs")?,
        })
    }

    /// Queues a run on each input, back to back, and then their checks. These leave zeros in the
    /// outputs, and the inputs differ, so whatever a run takes from the one before is wrong.
    pub fn round(&mut self, plan: &mut Plan) -> Result<()> {
        for (input, output) in self.inputs.iter().zip(&mut self.outputs) {
            execute(plan, input, &self.factor, &self.workspace, output)?;
        }
        for (expected, output) in self.expected.iter().zip(&mut self.outputs) {
            let difference = Arguments::new::<f32, f32>(expected, &mut *output);
            self.subtract.execute(difference.alpha(-Complex64::ONE))?;
            self.add_up.execute(Arguments::new::<f32, f32>(&*output, &mut self.errors))?;
        }
        Ok(())
    }

    /// Waits, and asserts that every run so far gave the expected bits.
    #[track_caller]
    pub fn assert_right(&self) -> Result<()> {
        let errors = self.errors.to_vec()?;
        let wrong: Vec<_> = (0..errors.len()).filter(|&at| errors[at] != 0.0).collect();
        assert!(wrong.is_empty(), "{}: {} wrong, from number {}", self.name, wrong.len(), wrong[0]);
        Ok(())
    }

    /// Spoils the outputs, so that [`assert_ran`](Self::assert_ran) fails unless a round follows.
    pub fn spoil(&mut self) -> Result<()> {
        self.outputs.iter_mut().try_for_each(|output| output.slice_mut(..1)?.write(&[f32::NAN]))
    }

    /// As [`assert_right`](Self::assert_right), and that there has been a round.
    #[track_caller]
    pub fn assert_ran(&self) -> Result<()> {
        for output in &self.outputs {
            assert_eq!(output.slice(..1)?.to_vec()?, [0.0], "{} did not run", self.name);
        }
        self.assert_right()
    }
}
