//! Builds a recipe: makes its tables, and the tree of tasks that runs it. Nothing here chooses.

use crossfft_core::{Engine, Precision, Result};
use crossfft_cpu_simd::bounds::{self, Permit};

use crate::along::bare_line::BareLine;
use crate::isa::InstructionSet;
use crate::memory::CpuMemory;
use crate::node::Node;
use crate::operands::{Arrays, Place, Slot};
use crate::pass::{Pass, Transform};
use crate::recipe::Recipe;
use crate::recipe::algorithm::Algorithm;
use crate::recipe::schedule::{Order, Schedule};
use crate::recipe::target::Target;
use crate::tables::maker::{Draft, Tables};
use crate::{across, along, vendor};

/// A recipe, ready to run.
pub(crate) struct Built {
    pub root: Node,
    /// The whole of it again, if it is one packed line on one thread.
    pub bare_line: Option<BareLine>,
    pub table_bytes: usize,
}

pub(crate) fn build(recipe: &Recipe, precision: Precision) -> Result<Built> {
    let mut tables = Tables { precision, bytes: 0, spectrum };
    let (root, bare_line) = match recipe.schedule.order {
        Order::Pass(index) => pass(&mut tables, recipe, index)?,
        ref several => (in_order(&mut tables, recipe, several)?, None),
    };
    Ok(Built { root, bare_line, table_bytes: tables.bytes })
}

fn in_order(tables: &mut Tables, recipe: &Recipe, order: &Order) -> Result<Node> {
    Ok(match order {
        Order::Pass(index) => pass(tables, recipe, *index)?.0,
        Order::Sequence(parts) => Node::sequence(
            parts.iter().map(|part| in_order(tables, recipe, part)).collect::<Result<_>>()?,
        ),
        Order::Blocks { repeats, threads, body } => {
            Node::each(repeats.clone(), *threads, in_order(tables, recipe, body)?)
        }
        Order::Temporary { bytes, body } => Node::temporary(
            Slot::Between,
            *bytes,
            tables.precision.bytes(),
            in_order(tables, recipe, body)?,
        ),
    })
}

fn pass(tables: &mut Tables, recipe: &Recipe, index: usize) -> Result<(Node, Option<BareLine>)> {
    let (pass, algorithm) = (&recipe.schedule.passes[index], &recipe.algorithms[index]);
    let (node, bare_line) = match algorithm {
        Algorithm::Across(across) => {
            (across::pass::build(tables, pass.clone(), across, None)?, None)
        }
        Algorithm::ButterflyColumns(set) => {
            (across::butterfly_columns::build(tables, pass, *set)?, None)
        }
        Algorithm::MatrixColumns(set) => (across::matrix_columns::build(tables, pass, *set)?, None),
        Algorithm::Along(along) => along::pass::build(tables, pass, along)?,
        Algorithm::StridedFourStep(four_step) => {
            (along::pass::strided_four_step(tables, pass, four_step)?, None)
        }
        Algorithm::Vendor => (vendor::build(tables, pass.clone())?, None),
    };
    Ok((node.named(format!("{pass}: {algorithm}")), bare_line))
}

/// The forward transform of a table that a plan needs.
fn spectrum(mut line: Draft) -> Result<Draft> {
    let target = Target::new(InstructionSet::fastest(), Precision::Double);
    let pass = Pass::one_line(Transform::complex(line.len(), false), target.width());
    let schedule = Schedule { passes: vec![pass], order: Order::Pass(0) };
    let root =
        build(&Recipe::choose(&target, schedule, Engine::Generated)?, target.precision)?.root;

    let (mut bins, scratch) = (Draft::zeros(line.len())?, CpuMemory::zeroed(root.scratch_bytes())?);
    let [input, output] = [line.as_mut_ptr_range(), bins.as_mut_ptr_range()];
    bounds::permit(|| {
        let mut permit = Permit { scratch: scratch.at(0).addr()..0, ..Permit::default() };
        permit.readable[0] = input.start.addr()..input.end.addr();
        permit.writable[0] = output.start.addr()..output.end.addr();
        permit
    });
    let [input, output] =
        [input, output].map(|range| Place::interleaved(range.start.cast(), target.width()));
    // SAFETY: these are the two packed lines and the scratch memory that the pass was planned for.
    unsafe { root.run(&Arrays::new(input, output), scratch.at(0), None) };
    Ok(bins)
}
