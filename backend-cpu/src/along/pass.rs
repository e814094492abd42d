//! Puts a pass together. Lines that are not packed are copied through packed ones, one at a time.

use crossfft_core::Result;
use crossfft_core::problem::{Dim, Domain, Kind, Op, Pointwise, Problem};

use super::bare_line::BareLine;
use super::line;
use super::task::GroupTask;
use super::transform::Request;
use crate::across;
use crate::isa::InstructionSet;
use crate::node::Node;
use crate::operands::{PerSlot, Repeat, Slot};
use crate::pass::{Layout, Loop, Pass};
use crate::pointwise;
use crate::recipe::algorithm::{Along, FourStep};
use crate::recipe::groups::{copied_sides, group_size, is_far};
use crate::recipe::parallelism::{Division, divide_lines};
use crate::tables::maker::Tables;

/// A pass, and its transform too if that is all there is to it: one packed line on one thread.
pub(crate) fn build(
    tables: &mut Tables,
    pass: &Pass,
    recipe: &Along,
) -> Result<(Node, Option<BareLine>)> {
    let width = tables.precision.bytes();
    let threads = match matches!(recipe.innermost(), Along::FourStep(_)) {
        true => divide(tables, pass),
        false => Division { across: pass.threads, within: 1 },
    };
    let copied = copied_sides(pass, width);
    if copied != [false; 2] {
        let body = through_copies(tables, &first_line(pass, threads.within), recipe, copied)?;
        return Ok((for_each_line(pass, threads.across, body), None));
    }
    let task = task(tables, pass.clone(), recipe, threads.within)?;
    let is_bare = pass.lines() == 1 && pass.is_packed(width) && threads.within == 1;
    let bare = is_bare.then(|| BareLine::new(&task.transform));
    Ok((Node::task(task, threads.across), bare))
}

/// A pass of long complex lines that are transformed where they lie, whatever their strides.
pub(crate) fn strided_four_step(
    tables: &mut Tables,
    pass: &Pass,
    recipe: &FourStep,
) -> Result<Node> {
    let threads = divide(tables, pass);
    let body = across::four_step::build(tables, &first_line(pass, threads.within), recipe)?;
    Ok(for_each_line(pass, threads.across, body))
}

fn divide(tables: &Tables, pass: &Pass) -> Division {
    divide_lines(
        pass.threads,
        pass.lines(),
        pass.transform.complex_len(),
        2 * tables.precision.bytes(),
    )
}

fn task(
    tables: &mut Tables,
    pass: Pass,
    recipe: &Along,
    threads_within: usize,
) -> Result<GroupTask> {
    let (kernels, is_far) = (tables.kernels(recipe.set()), is_far(&pass, tables.precision.bytes()));
    let is_split = [pass.from.split, pass.to.split];
    let request = Request {
        transform: pass.transform,
        aliased: pass.aliased || is_split == [true; 2],
        threads: threads_within,
        is_far: is_far && is_split == [false; 2],
    };
    let (transform, group) =
        (line::build(tables, &request, recipe)?, group_size(&pass, recipe, kernels.width));
    Ok(GroupTask {
        kernels,
        pass,
        transform,
        group,
        is_far,
        has_stages: matches!(recipe.innermost(), Along::CooleyTukey(..)),
        threads_within,
    })
}

/// One line of a pass, from [`Slot::Input`] to [`Slot::Output`].
fn first_line(pass: &Pass, threads: usize) -> Pass {
    let (from, to) =
        (Layout { slot: Slot::Input, ..pass.from }, Layout { slot: Slot::Output, ..pass.to });
    Pass { from, to, loops: vec![Loop::ONCE], threads, ..*pass }
}

/// Runs what was built for [`first_line`] on all the lines of the pass.
fn for_each_line(pass: &Pass, threads: usize, body: Node) -> Node {
    let repeat = |along: &Loop| {
        let mut distances = PerSlot::default();
        distances[Slot::Input] = along.from;
        distances[Slot::Output] = along.to;
        distances[Slot::Factor] = along.factor;
        Repeat { first: 0, count: along.count, distances }
    };
    let lines = Node::each(pass.loops.iter().map(repeat).collect(), threads, body);
    Node::bind([pass.from.slot, pass.to.slot], lines)
}

/// One line, with a packed temporary standing in for each side that is copied.
fn through_copies(
    tables: &mut Tables,
    line: &Pass,
    recipe: &Along,
    [copies_input, copies_output]: [bool; 2],
) -> Result<Node> {
    let width = tables.precision.bytes();
    let stand_in =
        |layout: &Layout, slot| Layout::packed(slot, layout.domain, width, layout.period);
    let from = if copies_input { stand_in(&line.from, Slot::Between) } else { line.from };
    let to = if copies_output { stand_in(&line.to, Slot::Spare) } else { line.to };
    let packed = Pass { from, to, factor: None, aliased: false, ..line.clone() };

    let mut nodes = Vec::new();
    if copies_input {
        nodes.push(copy(tables, &line.from, &from, line.factor, line.threads)?);
    }
    nodes.push(Node::task(task(tables, packed, recipe, line.threads)?, 1));
    if copies_output {
        nodes.push(copy(tables, &to, &line.to, None, line.threads)?);
    }
    let stand_ins =
        [copies_input.then_some(from), copies_output.then_some(to)].into_iter().flatten();
    Ok(stand_ins.fold(Node::sequence(nodes), |body, layout| {
        Node::temporary(layout.slot, layout.numbers() * width, width, body)
    }))
}

/// Copies one line, through the window with the given stride if there is one.
fn copy(
    tables: &Tables,
    from: &Layout,
    to: &Layout,
    window: Option<isize>,
    threads: usize,
) -> Result<Node> {
    let width = tables.precision.bytes() as isize;
    let stride = |layout: &Layout| {
        layout.stride / width / if layout.split { 1 } else { layout.domain.parts() as isize }
    };
    let dim = Dim::new(from.period, stride(from), stride(to))
        .with_input_range(from.start, from.extent)
        .with_output_range(to.start, to.extent)
        .with_factor_stride(window.unwrap_or(0) / width);
    let op = if window.is_some() { Op::Multiply } else { Op::Copy };
    let formula = Pointwise::new(op, from.domain, to.domain).with_factor(Domain::Real);
    let problem = Problem::builder(Kind::Pointwise(formula), tables.precision).batch([dim]);
    let problem = problem.split_input(from.split).split_output(to.split).build()?;
    Ok(Node::bind(
        [from.slot, to.slot],
        pointwise::build(&problem, formula, InstructionSet::Scalar, threads),
    ))
}
