//! Generates the kernels of a transform.
//!
//! ```text
//! problem → schedule (passes through device memory) → tile (stages on chip) → source
//! ```
//!
//! Each arrow is a pure function of what stands before it and the device's limits. A cost model
//! makes the choices; no size is special.

mod bluestein;
mod emit;
mod integers;
mod pass;
mod schedule;
mod tables;
#[cfg(test)]
mod tests;
mod tile;

use std::fmt::Write;

use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{Error, Precision, Result};
use pass::{Flow, Pass};
use schedule::{Plan, Transform};
use tables::Tables;
use tile::{Choice, Tile};

use crate::{Arg, Launch, Limits, Recipe, Slot};

/// The longest axis. Its tables would fill any device's memory long before this.
const LONGEST_AXIS: usize = 1 << 40;
/// The schedules, and the tiles of each pass, that measuring tries.
const MEASURED: (usize, usize) = (3, 4);

/// The recipe that the cost model expects to be fastest. It needs each operand to be aligned to the
/// size of its elements.
///
/// # Errors
/// [`Error::Unsupported`] for a problem that has no generated kernels on this device, and
/// [`Error::OutOfMemory`] if the host cannot hold its tables.
pub fn recipe(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    let plan = &plans(problem, limits)?[0];
    let choices: Vec<_> =
        plan.passes.passes.iter().flat_map(|pass| tile::choices(pass, limits, 1)).collect();
    assemble(problem, plan, &choices, limits)
}

/// [`recipe`], for complex operands that are aligned only as a real number is.
pub(crate) fn unaligned_recipe(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    let mut recipe = recipe(problem, limits)?;
    recipe.kernels.iter_mut().for_each(|kernel| kernel.source.insert_str(0, "#define UNALIGNED\n"));
    Ok(recipe)
}

/// The recipes that are worth timing, each with a label that says what it does. The first is
/// [`recipe`]'s.
///
/// # Errors
/// As for [`recipe`].
pub fn candidates(problem: &Problem, limits: &Limits) -> Result<Vec<(String, Recipe)>> {
    let build = |(label, plan, choices): (String, Plan, Vec<Choice>)| {
        Ok((label, assemble(problem, &plan, &choices, limits)?))
    };
    labelled(problem, limits)?.into_iter().map(build).collect()
}

/// The candidate with this label, if there is one.
///
/// # Errors
/// As for [`recipe`].
pub fn candidate(problem: &Problem, limits: &Limits, label: &str) -> Result<Option<Recipe>> {
    let found = labelled(problem, limits)?.into_iter().find(|candidate| candidate.0 == label);
    found.map(|(_, plan, choices)| assemble(problem, &plan, &choices, limits)).transpose()
}

fn labelled(problem: &Problem, limits: &Limits) -> Result<Vec<(String, Plan, Vec<Choice>)>> {
    let mut all: Vec<(String, _, _)> = Vec::new();
    for plan in plans(problem, limits)?.into_iter().take(MEASURED.0) {
        let ranked =
            |pass| [1, MEASURED.1].map(|count| tile::choices(pass, limits, count)).concat();
        let ranked: Vec<_> = plan.passes.passes.iter().map(ranked).collect();
        for rank in 0..=MEASURED.1 {
            let choices: Vec<_> = ranked.iter().map(|c| c[rank.min(c.len() - 1)].clone()).collect();
            let tiles: Vec<_> = choices.iter().map(|choice| choice.tile.to_string()).collect();
            let label = format!("{}:{}", plan.schedule, tiles.join(";")).replace(' ', "_");
            if all.iter().all(|other| other.0 != label) {
                all.push((label, plan.clone(), choices));
            }
        }
    }
    Ok(all)
}

/// At least one plan, the best first.
fn plans(problem: &Problem, limits: &Limits) -> Result<Vec<Plan>> {
    let refuse =
        |why: &str| Error::Unsupported(format!("no generated kernels for {problem}: {why}"));
    if problem.precision() != Precision::Single && !limits.has_f64 {
        return Err(refuse("the device has no f64"));
    }
    if problem.axes().iter().any(|dim| dim.len > LONGEST_AXIS) {
        return Err(refuse("an axis is longer than 2^40"));
    }
    let transform = Transform::of(problem).ok_or_else(|| refuse("it is composed from others"))?;
    let plans = schedule::plans(problem, transform, limits);
    if plans.is_empty() { Err(refuse("no schedule fits the device")) } else { Ok(plans) }
}

fn assemble(problem: &Problem, plan: &Plan, choices: &[Choice], limits: &Limits) -> Result<Recipe> {
    let mut recipe = Recipe { workspace_bytes: plan.passes.workspace_bytes, ..Recipe::default() };
    let cycles: f64 = choices.iter().map(|choice| choice.cycles).sum();
    recipe.copies = cycles / tile::floor(&choices[0].pass, limits);
    let mut tables = Tables::new(problem.precision());
    for (index, Choice { pass, tile, .. }) in choices.iter().enumerate() {
        recipe.kernels.push(emit::kernel(pass, tile, index % 2 == 1, limits, &mut tables));
        let _ = writeln!(recipe.explanation, "{}", describe(pass, tile));
    }
    recipe.explanation.pop();

    let items = if choices[0].pass.open { problem.batch()[0].len } else { 1 };
    for first in (0..items).step_by(plan.passes.chunk) {
        let count = plan.passes.chunk.min(items - first);
        for (kernel, Choice { pass, tile, .. }) in choices.iter().enumerate() {
            let lines = pass.lines() / items * count;
            let groups = lines.div_ceil(tile.lines()) * tile.cluster;
            if groups > i32::MAX as usize {
                let limit = "more than a grid holds";
                return Err(Error::Unsupported(format!(
                    "{problem} needs {groups} groups, {limit}"
                )));
            }
            recipe.launches.push(Launch {
                kernel,
                groups,
                args: arguments(problem, pass, first, lines),
            });
        }
    }
    recipe.tables.push(tables.pack()?);
    Ok(recipe)
}

/// The arguments of a launch of `lines` lines, from item `first` of the outermost batch.
fn arguments(problem: &Problem, pass: &Pass, first: usize, lines: usize) -> Vec<Arg> {
    let precision = problem.precision();
    let pointer = |emit::Pointer { access, slot, offset, .. }| {
        let outer = access.coordinates.iter().find(|coordinate| coordinate.index == [(0, 1)]);
        let stride = outer.filter(|_| slot != Slot::Workspace).map_or(0, |outer| outer.stride);
        let element = access.element.width() * precision.bytes();
        Arg::Pointer { slot, offset: offset as isize + stride * (first * element) as isize }
    };
    let real = |value: f64| match precision {
        Precision::Single => Arg::Float(value as f32),
        _ => Arg::Double(value),
    };
    let sign = if problem.kind() == Kind::Inverse { -1.0 } else { 1.0 };
    let tables = Arg::Pointer { slot: Slot::Table(0), offset: 0 };
    let rest = [tables, Arg::Long(lines as i64), real(sign), real(problem.scale())];
    emit::pointers(pass).into_iter().map(pointer).chain(rest).collect()
}

fn describe(pass: &Pass, tile: &Tile) -> String {
    let lens: Vec<_> = pass.axes.iter().map(|&dim| pass.lens[dim].to_string()).collect();
    let what = match pass.flow {
        _ if pass.source.chirp.is_some() || pass.sink.chirp.is_some() => "Bluestein",
        _ if tile.prime() > 1 => "Rader",
        Flow::Convolve => "convolution",
        _ if pass.real => "real transform",
        _ => "transform",
    };
    let shared = tile.shared_bytes().div_ceil(1024);
    format!("{what} of {}: radices {tile}, {shared} KiB on chip", lens.join("×"))
}
