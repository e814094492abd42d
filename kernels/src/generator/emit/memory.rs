//! Loads and stores of one element of an array: layout, padding, cropping and shifts.

use super::Emitter;
use super::index::Index;
use super::kernel::{Alignment, Argument};
use super::value::Value;
use crate::generator::layout::{Element, IndexSum, Layout, Memory};
use crate::tree::{Address, Array, Expr, ParameterKind, Type};

/// The shared array that holds the items of a group between two of its passes.
pub(super) const BLOCK: &str = "block";

/// An array of the pass, and the parameter that it gets.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub layout: &'a Layout,
    name: &'static str,
    kind: ParameterKind,
}

impl<'a> Operand<'a> {
    pub fn source(name: &'static str, layout: &'a Layout) -> Self {
        Self { layout, name, kind: ParameterKind::Source }
    }

    pub fn sink(name: &'static str, layout: &'a Layout) -> Self {
        Self { layout, name, kind: ParameterKind::Sink }
    }

    /// The index along each coordinate.
    pub fn locate(&self, indices: &[Index]) -> Vec<Index> {
        self.layout.coordinates.iter().map(|c| evaluate(&c.index, indices)).collect()
    }
}

/// The value of an index that is made of the pass's dimensions.
pub(super) fn evaluate(sum: &IndexSum, indices: &[Index]) -> Index {
    let term = |&(dim, weight): &(usize, usize)| &indices[dim] * weight as i64;
    sum.iter().map(term).fold(Index::default(), |total, term| total + &term)
}

/// The accesses that move one element.
enum Accesses {
    Real(Address),
    Complex(Address),
    Parts([Address; 2]),
}

impl Emitter<'_, '_> {
    /// The offset of an element, and whether it is both `wanted` and stored by the array.
    pub(super) fn offset(&mut self, layout: &Layout, at: &[Index], wanted: &Expr) -> (Index, Expr) {
        let (mut offset, mut stored) = (Index::default(), wanted.clone());
        for (coordinate, index) in layout.coordinates.iter().zip(at) {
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
            if let Some(slots) = coordinate.ring {
                position = self.code.divide(&position, slots).1;
            }
            offset = offset + &(&position * coordinate.stride as i64);
        }
        (offset, stored)
    }

    fn accesses(&mut self, Operand { layout, name, kind }: Operand, mut offset: Index) -> Accesses {
        let name = format!("{name}{}", self.suffix);
        let array = match &layout.memory {
            Memory::Shared => Array::Shared(self.kernel.shared(BLOCK, Type::Real, 0)),
            Memory::Table(table) => {
                offset = offset + self.kernel.tables.offset(table.clone());
                self.kernel.table_array()
            }
            _ => self.kernel.array(&name, kind, Argument::Array(layout.clone())),
        };
        let is_aligned = self.kernel.alignment == Alignment::Element
            || !matches!(layout.memory, Memory::Operand(_));
        let mut at = |array: Array, offset: &Index| Address {
            caching: layout.caching,
            format: layout.format(),
            ..array.at(self.code.expr(offset))
        };
        match layout.element {
            Element::Real => Accesses::Real(at(array, &offset)),
            Element::Complex if is_aligned => Accesses::Complex(at(array, &offset)),
            Element::Complex => {
                Accesses::Parts([0, 1].map(|part| at(array, &(&offset * 2 + part))))
            }
            Element::Split => {
                let argument = Argument::ImaginaryParts(layout.clone());
                let imaginary = self.kernel.array(&format!("{name}_imag"), kind, argument);
                Accesses::Parts([array, imaginary].map(|array| at(array, &offset)))
            }
        }
    }

    /// The element at `at`: zero where it is not `wanted` or not stored.
    pub(super) fn load(&mut self, operand: Operand, at: &[Index], wanted: &Expr) -> Value {
        let stored = self.load_unmapped(operand, at, wanted);
        self.map_loaded(operand.layout, at, wanted, stored)
    }

    /// The same, as it is stored: before any map.
    pub(super) fn load_unmapped(&mut self, operand: Operand, at: &[Index], wanted: &Expr) -> Value {
        let (offset, stored) = self.offset(operand.layout, at, wanted);
        if stored == Expr::FALSE {
            return Value::zero();
        }
        match self.accesses(operand, offset) {
            Accesses::Real(from) => Value::real(self.code.load("r", Type::Real, from, &stored)),
            Accesses::Complex(from) => {
                Value::complex(self.code.load("v", Type::Complex, from, &stored))
            }
            Accesses::Parts(parts) => {
                let [re, im] = parts.map(|from| self.code.load("r", Type::Real, from, &stored));
                Value::complex(Expr::pair(re, im))
            }
        }
    }

    /// Writes the element at `at` where it is `wanted` and stored. A real array takes its real part.
    pub(super) fn store(&mut self, operand: Operand, at: &[Index], wanted: &Expr, value: &Value) {
        let (offset, stored) = self.offset(operand.layout, at, wanted);
        if stored == Expr::FALSE {
            return;
        }
        if operand.layout.map.is_none() {
            return self.store_at(operand, offset, &stored, value);
        }
        self.code.open_if(&stored);
        let value = self.map_to_store(operand.layout, &offset, value);
        self.store_at(operand, offset, &Expr::TRUE, &value);
        self.code.close();
    }

    fn store_at(&mut self, operand: Operand, offset: Index, stored: &Expr, value: &Value) {
        match self.accesses(operand, offset) {
            Accesses::Real(to) => self.code.store(to, value.expr.re(), stored),
            Accesses::Complex(to) => self.code.store(to, value.expr.clone(), stored),
            Accesses::Parts([re, im]) => {
                self.code.store(re, value.expr.re(), stored);
                self.code.store(im, value.expr.im(), stored);
            }
        }
    }
}
