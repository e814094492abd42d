//! A copy with a map on one side, which runs as a formula.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::node::upload_table;
use crate::backend::{Operands, PlanInfo, RawView};
use crate::formula::{Formula, FormulaPlan, Layout, Map, Numbers, Operand, Step, Walk};
use crate::problem::{Dim, Kind, Op, Pointwise, Problem, Side};
use crate::{Engine, Error, FftBackend, Result};

pub(crate) struct MappedCopy<B: FftBackend> {
    plan: FormulaPlan,
    scalars: Numbers,
    tables: Vec<B::Memory>,
    table_bytes: usize,
}

impl<B: FftBackend> MappedCopy<B> {
    /// Declines any pointwise problem but a plain copy with one map.
    pub(super) fn new(device: &B, problem: &Problem) -> Result<Self> {
        let ([Some(map), None] | [None, Some(map)]) = problem.maps() else {
            return Err(Error::Unsupported(format!("{problem} has two maps")));
        };
        if !is_plain_copy(problem) {
            return Err(Error::Unsupported(format!("{problem} takes no map")));
        }
        let (precision, tables) = (problem.precision(), map.tables.iter().map(|t| &t.numbers.0));
        Ok(Self {
            plan: device.plan_formula(&formula(problem, map))?,
            scalars: map.scalars.clone(),
            table_bytes: tables.clone().map(|table| table.len() * precision.bytes()).sum(),
            tables: tables.map(|t| upload_table(device, precision, t)).collect::<Result<_>>()?,
        })
    }

    pub(super) fn info(&self) -> PlanInfo {
        let info = PlanInfo::new(Engine::Generated, "an expression, in a pass of its own");
        PlanInfo { table_bytes: self.table_bytes, ..info }
    }

    /// # Safety
    /// As for [`FftBackend::execute`].
    pub(super) unsafe fn run(&self, device: &B, operands: &Operands<'_, B::Memory>) -> Result<()> {
        let tables = self.tables.iter().map(|table| RawView::new(table, 0));
        let arrays: SmallVec<[_; 4]> =
            [operands.output, operands.input].into_iter().chain(tables).collect();
        // SAFETY: the formula has the problem's strides and these tables, and a map needs no workspace.
        unsafe { device.execute_formula(&self.plan, &arrays, &self.scalars.0) }
    }
}

fn is_plain_copy(problem: &Problem) -> bool {
    let is_whole =
        |dim: &Dim| [dim.input, dim.output].iter().all(|s| (s.start, s.extent) == (0, dim.len));
    let domain = problem.kind().input_domain();
    matches!(problem.kind(), Kind::Pointwise(Pointwise { op: Op::Copy, accumulate: false, .. }))
        && problem.kind().output_domain() == domain
        && problem.dims().all(is_whole)
}

/// The elements are taken in the order of the side that has no map, so their count is their place.
fn formula(problem: &Problem, map: &Map) -> Formula {
    let plain_side = |dim: &Dim| if problem.maps()[0].is_some() { dim.output } else { dim.input };
    let mut dims: Vec<_> = problem.dims().copied().collect();
    dims.sort_by_key(|dim| Reverse(plain_side(dim).stride));
    let operand = |(format, domain), side: fn(&Dim) -> Side| {
        let kept = Walk::merged(dims.iter().map(|dim| (dim.len, side(dim).stride)));
        Operand { format, domain, layout: Layout { kept, reduced: Walk(Vec::new()) } }
    };
    let [input, output] = problem.stored_types();
    let own = [operand(output, |dim| dim.output), operand(input, |dim| dim.input)];
    let after_the_output = |step: &Step| match *step {
        Step::Load { array, part } => Step::Load { array: array + 1, part },
        other => other,
    };
    Formula {
        precision: problem.precision(),
        outputs: problem.batch_count(),
        terms: 1,
        terms_are_inner: false,
        reduction: None,
        bank: None,
        arrays: own.into_iter().chain(map.tables.iter().map(|t| t.operand.clone())).collect(),
        written: 1,
        counters: map.counters.clone(),
        scalars: map.scalars.0.len(),
        steps: map.steps.iter().map(after_the_output).collect(),
        results: map.results.clone(),
    }
}
