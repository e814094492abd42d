//! A pass's first load and last store, for the elements of one butterfly.

use super::Emitter;
use super::code::{Known, Value};
use super::hermitian::Mirror;
use super::index::{Condition, Index};
use super::memory::{Array, combine};
use crate::generator::pass::{End, Form};
use crate::generator::tables::Table;

/// The elements of one butterfly, as indices of the pass's dimensions.
pub(super) struct Elements {
    pub first: Vec<Index>,
    /// The dimension that they run along, and the step between them.
    pub step: (usize, usize),
    pub count: usize,
}

impl Elements {
    pub fn at(&self, j: usize) -> Vec<Index> {
        let (mut indices, (dim, step)) = (self.first.clone(), self.step);
        indices[dim] = indices[dim].clone() + (j * step) as i64;
        indices
    }
}

impl Emitter<'_> {
    /// The element at `indices`, in the form that the pass computes with.
    pub(super) fn fetch(&mut self, array: Array, indices: &[Index], wanted: &Condition) -> Value {
        let at = array.locate(indices);
        match array.access.form {
            _ if *wanted == Condition::NEVER => Value::zero(),
            Form::Plain => self.load(array, &at, wanted),
            Form::HalfSpectrum => self.load_half(array, &at, wanted),
            Form::TrigSpectrum(trig) => self.load_trig_spectrum(array, &at, wanted, trig),
            Form::TrigSignal(trig) => {
                let (place, sign) = self.trig_sample(array, &at, trig);
                let value = self.load(array, &place, wanted);
                self.code.stretch(&value, &sign, "0")
            }
        }
    }

    /// Whether an element is short of Bluestein's padding.
    fn is_data(&mut self, end: &End, indices: &[Index]) -> Condition {
        match &end.chirp {
            Some(chirp) => self.code.below(&combine(&chirp.index, indices), chirp.n),
            None => Condition::ALWAYS,
        }
    }

    /// Only the loads of the source, so that those of several butterflies can be in flight at once.
    pub(super) fn load_source(&mut self, elements: &Elements) -> Vec<Value> {
        let end = &self.pass.source;
        let load = |j| {
            let indices = elements.at(j);
            let wanted = self.is_data(end, &indices);
            self.fetch(Array { access: &end.access, name: "source" }, &indices, &wanted)
        };
        (0..elements.count).map(load).collect()
    }

    /// All that follows [`load_source`](Self::load_source).
    pub(super) fn prepare_source(&mut self, elements: &Elements, values: &mut [Value]) {
        let end = &self.pass.source;
        for (j, value) in values.iter_mut().enumerate().filter(|(_, v)| v.known != Known::Zero) {
            if let Some(access) = &end.window {
                let indices = elements.at(j);
                let wanted = self.is_data(end, &indices);
                let window = self.fetch(Array { access, name: "window" }, &indices, &wanted);
                let weight = format!("{}.x", window.name);
                *value = self.code.stretch(value, &weight, &weight);
            }
            if end.signed {
                *value = self.code.stretch(value, "1", "sign");
            }
        }
        self.twiddle_between_passes(end, elements, values, false);
        self.chirp(end, elements, values);
    }

    pub(super) fn store_sink(
        &mut self,
        elements: &Elements,
        values: &mut [Value],
        half: &[Mirror],
    ) {
        let end = &self.pass.sink;
        let array = Array { access: &end.access, name: "sink" };
        self.chirp(end, elements, values);
        self.twiddle_between_passes(end, elements, values, true);
        for (j, (value, mirror)) in values.iter_mut().zip(half).enumerate() {
            let indices = elements.at(j);
            let (wanted, at) = (self.is_data(end, &indices), array.locate(&indices));
            if wanted == Condition::NEVER {
                continue;
            }
            if end.scaled {
                let imaginary = if end.signed { "scale * sign" } else { "scale" };
                *value = self.code.stretch(value, "scale", imaginary);
            }
            match end.access.form {
                Form::Plain => self.store(array, &at, &wanted, value),
                Form::HalfSpectrum => self.store_half(array, &at, &wanted, value, mirror),
                Form::TrigSpectrum(trig) => {
                    self.store_trig_spectrum(array, &at, &wanted, value, (trig, mirror));
                }
                Form::TrigSignal(trig) => {
                    let (place, sign) = self.trig_sample(array, &at, trig);
                    let value = self.code.stretch(value, &sign, "0");
                    self.store(array, &place, &wanted, &value);
                }
            }
        }
    }

    fn twiddle_between_passes(
        &mut self,
        end: &End,
        elements: &Elements,
        values: &mut [Value],
        inverse: bool,
    ) {
        if let Some(twiddle) = &end.twiddle {
            let step = if elements.step.0 == twiddle.dim { elements.step.1 } else { 0 };
            let column = combine(&twiddle.column, &elements.first);
            self.twiddle(values, twiddle.n, (&elements.first[twiddle.dim], step), &column, inverse);
        }
    }

    fn chirp(&mut self, end: &End, elements: &Elements, values: &mut [Value]) {
        let Some(chirp) = &end.chirp else { return };
        for (j, value) in values.iter_mut().enumerate() {
            let index = combine(&chirp.index, &elements.at(j));
            if self.code.below(&index, chirp.n) != Condition::NEVER {
                let index = self.clamp(&index, chirp.n);
                let factor = self.look_up(Table::Chirp { n: chirp.n }, &index);
                *value = self.code.multiply(value, &factor, chirp.inverse);
            }
        }
    }
}
