//! Arrays to time a problem on.

use std::ops::Range;

use crossfft_core::Result;
use crossfft_core::backend::{Operands, RawView};
use crossfft_core::problem::{Placement, Problem};

use super::Driver;

/// Zeros for every operand of a problem, each with the offset of its origin.
#[derive(Debug)]
pub struct Arrays<M> {
    input: (M, usize),
    input_imag: Option<(M, usize)>,
    /// Absent in place, as are its imaginary parts.
    output: Option<(M, usize)>,
    output_imag: Option<(M, usize)>,
    factor: Option<(M, usize)>,
    workspace: (M, usize),
}

impl<M> Arrays<M> {
    /// Allocates them, and a workspace of so many bytes.
    pub fn new<D: Driver<Memory = M>>(
        driver: &D,
        problem: &Problem,
        workspace: usize,
    ) -> Result<Self> {
        let bytes = |reach: Range<isize>, size: usize| {
            reach.start * size as isize..reach.end * size as isize
        };
        let allocate = |reach: &Range<isize>| {
            let origin = reach.start.unsigned_abs().next_multiple_of(64);
            Ok((driver.allocate(origin + reach.end as usize)?, origin))
        };
        let when = |wanted: bool, reach| wanted.then(|| allocate(reach)).transpose();
        let apart = problem.placement() != Placement::InPlace;
        let [input_bytes, output_bytes] = problem.stride_bytes();
        let mut input = bytes(problem.input_reach(), input_bytes);
        let output = bytes(problem.output_reach(), output_bytes);
        if !apart {
            input = input.start.min(output.start)..input.end.max(output.end);
        }
        let factor = problem.factor_domain().map(|domain| {
            bytes(problem.factor_reach(), domain.parts() * problem.precision().bytes())
        });
        Ok(Self {
            input: allocate(&input)?,
            input_imag: when(problem.has_split_input(), &input)?,
            output: when(apart, &output)?,
            output_imag: when(apart && problem.has_split_output(), &output)?,
            factor: factor.as_ref().map(allocate).transpose()?,
            workspace: (driver.allocate(workspace)?, 0),
        })
    }

    /// The operands of a run on them.
    pub fn operands(&self) -> Operands<'_, M> {
        fn view<M>((memory, origin): &(M, usize)) -> RawView<'_, M> {
            RawView::new(memory, *origin)
        }
        let (output, output_imag) = match &self.output {
            Some(output) => (output, &self.output_imag),
            None => (&self.input, &self.input_imag),
        };
        let mut operands = Operands::new(view(&self.input), view(output));
        operands.input_imag = self.input_imag.as_ref().map(view);
        operands.output_imag = output_imag.as_ref().map(view);
        operands.factor = self.factor.as_ref().map(view);
        operands.workspace = Some(view(&self.workspace));
        operands
    }
}
