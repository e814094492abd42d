//! Loads and stores of one element of an array: layout, padding, cropping and shifts.

use super::Emitter;
use super::code::{Known, Value};
use super::index::{Condition, Index};
use crate::generator::pass::{Access, Element, Memory, Parts};

/// An array of the pass, and the name of its pointer.
#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    pub access: &'a Access,
    pub name: &'static str,
}

/// The value of an index that is made of the pass's dimensions.
pub(super) fn combine(parts: &Parts, indices: &[Index]) -> Index {
    parts
        .iter()
        .fold(Index::default(), |sum, &(dim, weight)| sum + &(&indices[dim] * weight as i64))
}

impl Array<'_> {
    /// The index along each coordinate.
    pub fn locate(&self, indices: &[Index]) -> Vec<Index> {
        self.access.coordinates.iter().map(|c| combine(&c.index, indices)).collect()
    }
}

impl Emitter<'_> {
    /// The offset of an element, and whether the array stores it.
    fn offset(&mut self, array: Array, at: &[Index], wanted: &Condition) -> (Index, Condition) {
        let (mut offset, mut stored) = (Index::default(), wanted.clone());
        for (coordinate, index) in array.access.coordinates.iter().zip(at) {
            let mut position = index.clone();
            if coordinate.start != 0 {
                let wraps = self.code.below(index, coordinate.start);
                position = position + -(coordinate.start as i64);
                let wrapped = position.clone() + coordinate.len as i64;
                position = self.code.select(&wraps, &wrapped, &position);
            }
            if coordinate.extent < coordinate.len {
                stored = stored.and(&self.code.below(&position, coordinate.extent));
            }
            offset = offset + &(&position * coordinate.stride as i64);
        }
        (offset, stored)
    }

    /// The element at `at`: zero where it is not `wanted` or not stored.
    pub(super) fn load(&mut self, array: Array, at: &[Index], wanted: &Condition) -> Value {
        let (mut offset, stored) = self.offset(array, at, wanted);
        if stored == Condition::NEVER {
            return Value::zero();
        }
        if let Memory::Table(table) = &array.access.memory {
            offset = offset + self.tables.offset(table.clone());
        }
        let (name, offset) = (array.name, self.code.text(&offset));
        let element = match (&array.access.memory, array.access.element) {
            (Memory::Table(_), _) => format!("tables[{offset}]"),
            (_, Element::Real) => format!("pair({name}[{offset}], 0)"),
            (_, Element::Complex) => format!("load({name}, {offset})"),
            (_, Element::Split) => format!("pair({name}[{offset}], {name}_imag[{offset}])"),
        };
        let known =
            if array.access.element == Element::Real { Known::Real } else { Known::Nothing };
        self.code.value(&stored.choose(&element, &Value::zero().name), known)
    }

    /// Writes the element at `at` where it is `wanted` and stored. A real array takes its real part.
    pub(super) fn store(&mut self, array: Array, at: &[Index], wanted: &Condition, value: &Value) {
        let (offset, stored) = self.offset(array, at, wanted);
        if stored == Condition::NEVER {
            return;
        }
        let (name, offset, value) = (array.name, self.code.text(&offset), &value.name);
        let statement = match array.access.element {
            Element::Real => format!("{name}[{offset}] = {value}.x;"),
            Element::Complex => format!("store({name}, {offset}, {value});"),
            Element::Split => {
                format!("{{ {name}[{offset}] = {value}.x; {name}_imag[{offset}] = {value}.y; }}")
            }
        };
        self.code.line_if(&stored, &statement);
    }
}
