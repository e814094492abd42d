//! Loads and stores of a formula's arrays.
//!
//! A complex element moves whole if its array is aligned for that, and part by part if not. One
//! branch covers all of a thread's elements, so that their loads are in flight together.

use crossfft_core::formula::{Format, Layout, Walk};
use crossfft_core::problem::Domain;

use super::{Argument, Draft};
use crate::tree::{Address, Array, Builtin, Expr, ParameterKind, Type};

/// One term of one output, which is there only where `guard` holds.
pub(super) struct Site {
    pub output: Expr,
    pub term: Expr,
    pub guard: Expr,
}

/// The parameter of an array, and how that is stored.
#[derive(Clone, Copy)]
struct Memory {
    place: usize,
    format: Format,
}

impl Memory {
    fn at(self, index: impl Into<Expr>) -> Address {
        Array::Device(self.place).at(index).stored_as(self.format)
    }
}

impl Draft<'_> {
    /// A layout's offset at a site.
    pub fn offset(&mut self, layout: &Layout, site: &Site) -> Expr {
        let kept = walked(&layout.kept, &site.output).map(|offset| self.named("at", offset));
        let both = kept.into_iter().chain(walked(&layout.reduced, &site.term));
        let offset = both.reduce(|a, b| a + b).unwrap_or(Expr::zero(self.index));
        self.named("at", offset)
    }

    /// The parts of an array's element at each site.
    pub fn load(&mut self, array: usize, sites: &[Site]) -> Vec<Vec<Expr>> {
        let (operand, place) = (&self.formula.arrays[array], self.array(array));
        let memory = Memory { place, format: operand.format };
        if array >= self.formula.written && operand.layout.is_uniform() {
            let load = |part: usize| self.code.load_once("x", Type::Real, memory.at(part)).into();
            return vec![(0..operand.domain.parts()).map(load).collect(); sites.len()];
        }
        let offsets: Vec<_> = sites.iter().map(|site| self.offset(&operand.layout, site)).collect();
        let (code, places) = (&mut self.code, offsets.iter().zip(sites));
        if operand.domain == Domain::Real {
            let load = |(at, site): (&Expr, &Site)| {
                vec![code.load("x", Type::Real, memory.at(at), &site.guard).into()]
            };
            return places.map(load).collect();
        }

        let elements: Vec<_> =
            sites.iter().map(|_| code.declare("z", Expr::zero(Type::Complex))).collect();
        code.open_if(&Builtin::IsAligned(place).into());
        for (&element, (at, site)) in elements.iter().zip(places.clone()) {
            let whole = code.load("x", Type::Complex, memory.at(at), &site.guard);
            code.assign(element, whole.into());
        }
        code.otherwise();
        for (&element, (at, site)) in elements.iter().zip(places) {
            let [re, im] = [0, 1]
                .map(|part| code.load("x", Type::Real, memory.at(at * 2 + part), &site.guard));
            code.assign(element, Expr::pair(re, im));
        }
        code.close();
        elements.into_iter().map(Expr::from).map(|z| vec![z.re(), z.im()]).collect()
    }

    /// Writes the parts of the output's element at each site.
    pub fn store_outputs(&mut self, sites: &[Site], elements: &[Vec<Expr>]) {
        let output = &self.formula.arrays[0];
        let offset = |site: &Site| match output.layout.is_packed() {
            true => site.output.clone(),
            false => self.offset(&output.layout, site),
        };
        let offsets: Vec<_> = sites.iter().map(offset).collect();
        let stores = offsets.iter().zip(sites).zip(elements);
        if output.domain == Domain::Real {
            for plane in 0..self.formula.written {
                let memory = Memory { place: self.array(plane), format: output.format };
                for ((at, site), parts) in stores.clone() {
                    self.code.store(memory.at(at), parts[plane].clone(), &site.guard);
                }
            }
            return;
        }

        let place = self.array(0);
        let (code, memory) = (&mut self.code, Memory { place, format: output.format });
        code.open_if(&Builtin::IsAligned(place).into());
        for ((at, site), parts) in stores.clone() {
            code.store(memory.at(at), Expr::pair(&parts[0], &parts[1]), &site.guard);
        }
        code.otherwise();
        for ((at, site), parts) in stores {
            for (part, value) in parts.iter().enumerate() {
                code.store(memory.at(at * 2 + part), value.clone(), &site.guard);
            }
        }
        code.close();
    }

    /// The parameter of one of the formula's arrays.
    fn array(&mut self, array: usize) -> usize {
        let is_written = array < self.formula.written;
        let kind = if is_written { ParameterKind::Sink } else { ParameterKind::Source };
        self.parameter(format!("array{array}"), kind, Argument::Array(array))
    }
}

/// A walk's offset at `place`, unless that is always zero. Its outermost length is not used.
fn walked(walk: &Walk, place: &Expr) -> Option<Expr> {
    let (mut offsets, mut inner_count) = (Vec::new(), 1);
    for (depth, &(len, stride)) in walk.0.iter().enumerate().rev() {
        if stride != 0 {
            let rounds = if inner_count == 1 { place.clone() } else { place / inner_count };
            let index = if depth == 0 { rounds } else { rounds % len };
            offsets.push(if stride == 1 { index } else { index * stride as i64 });
        }
        inner_count *= len;
    }
    offsets.into_iter().reduce(|a, b| a + b)
}
