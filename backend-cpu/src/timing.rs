//! Times plans of one problem against each other, on arrays of their own.

use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use crossfft_core::Result;
use crossfft_core::backend::{Operands, RawView};
use crossfft_core::problem::{Domain, Placement, Problem};

use crate::memory::CpuMemory;
use crate::plan::CpuPlan;

/// The least time of one sample, which is as many runs as that takes.
const SAMPLE: Duration = Duration::from_micros(15);

/// The samples of each plan. They are taken in rotation, so that a busy spell hits all alike.
const ROUNDS: RangeInclusive<usize> = 4..=16;

/// No round past the fewest is started after this long.
const PATIENCE: Duration = Duration::from_millis(25);

/// One operand: its memory, and the offset there of the element whose indices are all zero.
struct Array(CpuMemory, usize);

impl Array {
    fn new(reach: Range<isize>, element: usize) -> Result<Self> {
        let bytes = reach.len().saturating_mul(element);
        let memory = CpuMemory::zeroed(bytes)?;
        // Pages that were never written are all the one page, which any cache holds.
        // SAFETY: the memory has this many bytes.
        unsafe { std::hint::black_box(memory.at(0)).write_bytes(0, bytes) };
        Ok(Self(memory, reach.start.unsigned_abs() * element))
    }

    fn view(&self) -> RawView<'_, CpuMemory> {
        RawView::new(&self.0, self.1)
    }
}

/// The nanoseconds that one run of each plan takes, at best. The data is zeros, which take as long as
/// any normal numbers and stay zeros in place.
pub(crate) fn nanoseconds(problem: &Problem, plans: &[CpuPlan]) -> Result<Vec<f64>> {
    let (kind, width) = (problem.kind(), problem.precision().bytes());
    let element = |domain: Domain, split| if split { width } else { domain.parts() * width };
    let input = (problem.input_reach(), element(kind.input_domain(), problem.has_split_input()));
    let output =
        (problem.output_reach(), element(kind.output_domain(), problem.has_split_output()));
    let array = |(reach, element): &(Range<isize>, usize)| Array::new(reach.clone(), *element);
    let is_in_place = problem.placement() == Placement::InPlace;

    let outputs = if is_in_place { covering(&input, &output, width) } else { output };
    let (to, to_imag) =
        (array(&outputs)?, problem.has_split_output().then(|| array(&outputs)).transpose()?);
    let from = (!is_in_place).then(|| array(&input)).transpose()?;
    let from_imag =
        (!is_in_place && problem.has_split_input()).then(|| array(&input)).transpose()?;
    let factor = problem
        .factor_domain()
        .map(|domain| array(&(problem.factor_reach(), element(domain, false))));
    let (factor, workspace) =
        (factor.transpose()?, plans.iter().map(|plan| plan.info().workspace_bytes).max());
    let workspace = Array::new(0..workspace.unwrap_or(0) as isize, 1)?;

    let mut operands = Operands::new(from.as_ref().unwrap_or(&to).view(), to.view());
    operands.output_imag = to_imag.as_ref().map(Array::view);
    operands.input_imag =
        if is_in_place { operands.output_imag } else { from_imag.as_ref().map(Array::view) };
    (operands.factor, operands.workspace) =
        (factor.as_ref().map(Array::view), Some(workspace.view()));

    let time = |plan: &CpuPlan, runs: u32| {
        let start = Instant::now();
        // SAFETY: the arrays cover all that the problem reaches, and the workspace suits every plan.
        (0..runs).for_each(|_| unsafe { plan.run(&operands) });
        start.elapsed()
    };
    let (mut runs, mut best) = (vec![1; plans.len()], vec![f64::INFINITY; plans.len()]);
    let start = Instant::now();
    for round in 0..*ROUNDS.end() {
        if round >= *ROUNDS.start() && start.elapsed() > PATIENCE {
            break;
        }
        for ((plan, runs), best) in plans.iter().zip(&mut runs).zip(&mut best) {
            // This also brings the plan's tables back into the cache.
            while time(plan, *runs) < SAMPLE {
                *runs *= 2;
            }
            *best = best.min(time(plan, *runs).as_nanos() as f64 / f64::from(*runs));
        }
    }
    Ok(best)
}

/// The real numbers that cover both sides of a problem in place.
fn covering(
    a: &(Range<isize>, usize),
    b: &(Range<isize>, usize),
    width: usize,
) -> (Range<isize>, usize) {
    let [a, b] = [a, b].map(|(reach, element)| {
        [reach.start, reach.end].map(|end| end * (element / width) as isize)
    });
    (a[0].min(b[0])..a[1].max(b[1]), width)
}
