//! The caller's expressions, within the first load and the last store.
//!
//! One that uses an index or a table is on a packed array, so an element's offset is its place in
//! row-major order. The index along each axis is a digit of that, which [`Index`] mostly finds with
//! no division.

use crossfft_core::formula::{Map, Step, Walk};
use crossfft_core::problem::Domain;

use super::Emitter;
use super::code::Code;
use super::index::Index;
use super::kernel::{Argument, KernelBuilder};
use super::value::{Known, Value};
use crate::formula::steps;
use crate::generator::layout::Layout;
use crate::generator::pass::Batching;
use crate::generator::tables::Table;
use crate::tree::{Expr, Type};

/// An element that a map is applied to.
pub(super) struct Site<'a> {
    pub map: &'a Map,
    /// What the names of the map's scalars start with.
    pub name: &'static str,
    pub place: Index,
    /// Where the element exists. Elsewhere its place means nothing.
    pub exists: &'a Expr,
}

impl Emitter<'_, '_> {
    /// The layout's map of the element that was loaded from `at`. What is not stored stays zero.
    pub(super) fn map_loaded(
        &mut self,
        layout: &Layout,
        at: &[Index],
        wanted: &Expr,
        loaded: Value,
    ) -> Value {
        let Some(map) = layout.map.as_deref().filter(|_| loaded.known != Known::Zero) else {
            return loaded;
        };
        let (offset, exists) = self.offset(layout, at, wanted);
        let place = self.place_of(layout, map, &offset);
        let parts = Site { map, name: "before", place, exists: &exists }.apply(
            self.kernel,
            &mut self.code,
            &loaded,
        );
        let keeps_zero = map.steps.iter().all(|step| matches!(step, Step::Load { array: 0, .. }));
        let exists = if keeps_zero { Expr::TRUE } else { exists };
        self.value_of(parts.into_iter().map(|part| exists.select(part, 0.0)).collect())
    }

    /// The layout's map of an element that is stored at `offset`.
    pub(super) fn map_to_store(&mut self, layout: &Layout, offset: &Index, value: &Value) -> Value {
        let Some(map) = &layout.map else { return value.clone() };
        let place = self.place_of(layout, map, offset);
        let parts = Site { map, name: "after", place, exists: &Expr::TRUE }.apply(
            self.kernel,
            &mut self.code,
            value,
        );
        self.value_of(parts)
    }

    fn value_of(&mut self, parts: Vec<Expr>) -> Value {
        match &parts[..] {
            [re, im] => self.code.complex(Expr::pair(re, im)),
            _ => Value::real(self.code.bind("r", parts[0].clone())),
        }
    }

    /// A launch's arrays start at its own chunk of the outer batch.
    fn place_of(&mut self, layout: &Layout, map: &Map, offset: &Index) -> Index {
        let place = offset.clone() + map.origin as i64;
        let outermost = layout.coordinates.iter().find(|coordinate| coordinate.is_outermost());
        match outermost.filter(|_| map.uses_places() && self.pass.batching != Batching::FIXED) {
            Some(items) => {
                let first = self.kernel.scalar("first_item", Type::Long, Argument::FirstItem);
                let first = self.code.define(first, 0, items.len.max(i32::MAX as usize) as i64);
                place + &(&first * items.stride as i64)
            }
            None => place,
        }
    }
}

impl Site<'_> {
    /// The parts of the map's result.
    pub fn apply(&self, kernel: &mut KernelBuilder, code: &mut Code, element: &Value) -> Vec<Expr> {
        let (map, mut values) = (self.map, Vec::new());
        for &step in &map.steps {
            let value = match step {
                Step::Load { array: 0, part: 0 } => element.expr.re(),
                Step::Load { array: 0, .. } => element.expr.im(),
                Step::Load { array, part } => self.table_part(kernel, code, array - 1, part),
                Step::Scalar(scalar) => {
                    let (name, value) = (format!("{}{scalar}", self.name), map.scalars.0[scalar]);
                    kernel.scalar(&name, Type::Real, Argument::Number(value))
                }
                Step::Index(counter) => {
                    let counter = &map.counters[counter];
                    let index = walked(code, &counter.layout.kept, &self.place);
                    steps::position(code.expr(&index), counter.period)
                }
                other => steps::computed(other, &values),
            };
            values.push(code.bind("e", value).into());
        }
        map.results.iter().map(|&result| values[result].clone()).collect()
    }

    fn table_part(
        &self,
        kernel: &mut KernelBuilder,
        code: &mut Code,
        table: usize,
        part: usize,
    ) -> Expr {
        let table = &self.map.tables[table];
        let (domain, index) =
            (table.operand.domain, walked(code, &table.operand.layout.kept, &self.place));
        let start = kernel.tables.offset(Table::Given(table.numbers.clone()));
        let index = code.expr(&(index + start / domain.parts() as i64));
        let address = kernel.table_array().at(index);
        let ty = if domain == Domain::Real { Type::Real } else { Type::Complex };
        let entry = Expr::from(match *self.exists == Expr::TRUE {
            true => code.load_once("t", ty, address),
            false => code.load("t", ty, address, self.exists),
        });
        match (domain, part) {
            (Domain::Real, _) => entry,
            (Domain::Complex, 0) => entry.re(),
            (Domain::Complex, _) => entry.im(),
        }
    }
}

/// A walk's offset at a place. Its outermost length is not used, so any batch has one kernel.
fn walked(code: &mut Code, walk: &Walk, place: &Index) -> Index {
    let (mut offset, mut rest) = (Index::default(), place.clone());
    for (depth, &(len, stride)) in walk.0.iter().enumerate().rev() {
        let index;
        (rest, index) = if depth == 0 { (Index::default(), rest) } else { code.divide(&rest, len) };
        offset = offset + &(&index * stride as i64);
    }
    offset
}
