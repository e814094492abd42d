//! The expression on one side of a transform, from the closures that gave it to its [`Map`].

use super::broadcast::Space;
use super::table::HostTable;
use super::trace::Value;
use super::{Expr, Number, Trace};
use crate::formula::{Format, Map, Numbers, Operand, Step, Table};
use crate::problem::Domain;
use crate::shape::element_count;
use crate::{Element, Error, Result};

/// A function of one element, or what was wrong with it.
#[derive(Clone, Debug)]
pub(crate) struct Recorded {
    /// The type of the element.
    takes: Domain,
    trace: Result<Trace>,
}

impl Recorded {
    fn new(takes: Domain, compute: impl FnOnce(Number) -> Number) -> Self {
        let im = || (takes == Domain::Complex).then(|| Value::load(0, 1));
        Self { takes, trace: Trace::of(|| compute(Number { re: Value::load(0, 0), im: im() })) }
    }

    pub(crate) fn identity(domain: Domain) -> Self {
        Self::new(domain, |element| element)
    }

    /// This function of the result of `f`.
    pub(crate) fn preceded<X: Element, Y: Element>(
        self,
        f: impl FnOnce(Expr<X>) -> Expr<Y>,
    ) -> Self {
        let Ok(trace) = &self.trace else { return self };
        Self::new(Domain::of::<X>(), |element| trace.replay(f(Expr::new(element)).number))
    }

    /// `f` of this function's result.
    pub(crate) fn followed<X: Element, Y: Element>(
        self,
        f: impl FnOnce(Expr<X>) -> Expr<Y>,
    ) -> Self {
        let Ok(trace) = &self.trace else { return self };
        Self::new(self.takes, |element| f(Expr::new(trace.replay(element))).number)
    }

    /// The map of an array of this shape and format, or `None` if it would change nothing.
    pub(crate) fn map(&self, shape: &[usize], format: Format) -> Result<Option<Map>> {
        let trace = self.trace.as_ref().map_err(Error::clone)?;
        let space = Space::of_map(shape, std::iter::empty())?;
        let table = |table: &HostTable| {
            check_table(table, shape)?;
            let layout = space.layout_of(&table.shape, false);
            let operand = Operand { format: Format::Native, domain: table.domain, layout };
            Ok(Table { operand, numbers: table.numbers.clone() })
        };
        let map = Map {
            format,
            takes: self.takes,
            steps: trace.steps.clone(),
            results: trace.results.clone(),
            scalars: Numbers(trace.scalars[..].into()),
            tables: trace.tables.iter().map(table).collect::<Result<_>>()?,
            counters: space.counters(&trace.positions)?,
            origin: 0,
        };
        let is_kept = |part| map.steps[map.results[part]] == Step::Load { array: 0, part };
        let is_identity = map.gives() == map.takes && (0..map.results.len()).all(is_kept);
        Ok((!is_identity || format != Format::Native).then_some(map))
    }
}

fn check_table(table: &HostTable, whole: &[usize]) -> Result<()> {
    let (needed, actual) =
        (element_count(&table.shape)?, table.numbers.0.len() / table.domain.parts());
    if needed != actual {
        return Err(Error::Length { operand: "table", needed, actual });
    }
    if !super::broadcast::broadcasts_to(&table.shape, whole) {
        let shape = &table.shape;
        return Err(Error::Invalid(format!(
            "a table of shape {shape:?} does not broadcast to its array's, {whole:?}"
        )));
    }
    Ok(())
}
