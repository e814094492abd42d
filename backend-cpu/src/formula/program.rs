//! Orders a formula's steps, and gives each a register: a block of scratch memory for its values.

use crossfft_core::formula::{Format, Formula, Step};

use super::pair::Pair;

pub(super) struct Program {
    pub formula: Formula,
    /// The steps that are the same for every element. They run once, and keep their registers.
    pub prologue: Vec<usize>,
    /// The steps that run for each block.
    pub body: Vec<usize>,
    /// For each step that takes in one of its operands, the two together. The body lacks the other.
    pub pairs: Vec<Option<Pair>>,
    /// The register of each step, which is never that of one of its operands.
    pub registers: Vec<usize>,
    pub register_count: usize,
    /// Whether the output is packed, and in the precision of the steps.
    pub has_plain_output: bool,
    /// Whether the last step writes the output itself. The output's old values may then be used
    /// where they lie, as nothing needs them after that step.
    pub writes_output: bool,
}

impl Program {
    pub fn new(formula: Formula) -> Self {
        let steps = &formula.steps;
        let mut is_uniform: Vec<bool> = Vec::new();
        for step in steps {
            is_uniform.push(match *step {
                Step::Load { array, .. } => formula.arrays[array].layout.is_uniform(),
                Step::Index(_) => false,
                _ => step.operands().iter().all(|&operand| is_uniform[operand]),
            });
        }
        let (pairs, is_taken_in) = pair_up(&formula, &is_uniform);
        let operands = |place: usize| match &pairs[place] {
            Some(pair) => &pair.operands[..],
            None => steps[place].operands(),
        };
        let running = (0..steps.len()).filter(|&place| !is_taken_in[place]);
        let mut last_use = vec![0; steps.len()];
        for place in running.clone() {
            operands(place).iter().for_each(|&operand| last_use[operand] = place);
        }
        formula.results.iter().for_each(|&result| last_use[result] = usize::MAX);

        let (prologue, body): (Vec<_>, Vec<_>) = running.partition(|&s| is_uniform[s]);
        let (mut registers, mut register_count) = (vec![0; steps.len()], 0);
        let mut free = Vec::new();
        for &place in prologue.iter().chain(&body) {
            registers[place] = free.pop().unwrap_or(register_count);
            register_count = register_count.max(registers[place] + 1);
            for &operand in operands(place) {
                let ends_here = !is_uniform[operand] && last_use[operand] == place;
                if ends_here && !free.contains(&registers[operand]) {
                    free.push(registers[operand]);
                }
            }
        }
        let output = &formula.arrays[0];
        let has_plain_output = output.format == Format::Native && output.layout.is_packed();
        let writes_output =
            has_plain_output && !is_uniform[steps.len() - 1] && last_step_can_write(&formula);
        Self {
            formula,
            prologue,
            body,
            pairs,
            registers,
            register_count,
            has_plain_output,
            writes_output,
        }
    }
}

/// The pair that ends at each step, and whether each step is the first of one. Such a step has no
/// other use. The last steps choose first.
fn pair_up(formula: &Formula, is_uniform: &[bool]) -> (Vec<Option<Pair>>, Vec<bool>) {
    let steps = &formula.steps;
    let mut uses = vec![0; steps.len()];
    steps.iter().flat_map(Step::operands).chain(&formula.results).for_each(|&step| uses[step] += 1);
    let (mut pairs, mut is_taken_in) = (vec![None; steps.len()], vec![false; steps.len()]);
    for (place, step) in steps.iter().enumerate().rev() {
        let sides = step.operands().iter().enumerate();
        let found = sides
            .filter(|&(_, &inner)| uses[inner] == 1 && !is_uniform[inner] && !is_taken_in[place])
            .find_map(|(side, &inner)| Some((Pair::of(steps, *step, side)?, inner)));
        if let Some((pair, inner)) = found {
            (pairs[place], is_taken_in[inner]) = (Some(pair), true);
        }
    }
    (pairs, is_taken_in)
}

/// Only a binary step can have its destination as an operand.
fn last_step_can_write(formula: &Formula) -> bool {
    let is_output =
        |&operand: &usize| matches!(formula.steps[operand], Step::Load { array: 0, .. });
    let is_real_map = formula.reduction.is_none() && formula.results.len() == 1;
    is_real_map
        && match formula.steps.last() {
            Some(Step::Binary(..)) => true,
            Some(step @ (Step::Unary(..) | Step::Select(_))) => {
                !step.operands().iter().any(is_output)
            }
            _ => false,
        }
}
