//! A pass's first load and last store, for the elements of one butterfly.

use super::index::Index;
use super::kernel::Argument;
use super::memory::{Operand, evaluate};
use super::value::{Known, Value};
use super::{Elements, Emitter, Place};
use crate::generator::layout::Form;
use crate::generator::pass::{LaunchScaling, Transfer};
use crate::generator::tables::Table;
use crate::generator::tile::Stage;
use crate::tree::{Expr, Type};

impl Emitter<'_, '_> {
    /// The element at `indices`, in the form that the pass computes with.
    pub(super) fn fetch(&mut self, operand: Operand, indices: &[Index], wanted: &Expr) -> Value {
        let at = operand.locate(indices);
        match operand.layout.form {
            _ if *wanted == Expr::FALSE => Value::zero(),
            Form::Plain => self.load(operand, &at, wanted),
            Form::HalfSpectrum => self.load_half_spectrum(operand, &at, wanted),
            Form::TrigSpectrum(trig) => self.load_trig_spectrum(operand, &at, wanted, trig),
            Form::TrigSignal(trig) => {
                let (place, sign) = self.trig_sample(operand, &at, trig);
                let value = self.load(operand, &place, wanted);
                self.code.scale_real_part(&value, sign)
            }
        }
    }

    /// Whether an element is short of Bluestein's padding.
    fn is_data(&mut self, transfer: &Transfer, indices: &[Index]) -> Expr {
        match &transfer.chirp {
            Some(chirp) => self.code.below(&evaluate(&chirp.index, indices), chirp.n),
            None => Expr::TRUE,
        }
    }

    /// Only the loads of a butterfly, so that those of several can be in flight at once.
    pub(super) fn load_butterfly(&mut self, stage: &Stage, place: &Place) -> Vec<Value> {
        let transfer = &self.pass.load;
        let elements = self.elements_to_load(stage, place, self.pass.flow.load_side());
        // Each array that a launch is given costs the host time, so one is not passed twice.
        let operand = match transfer.layout.memory == self.pass.store.layout.memory {
            true => Operand::sink("sink", &transfer.layout),
            false => Operand::source("source", &transfer.layout),
        };
        let load = |j| {
            let indices = elements.at(j);
            let wanted = self.is_data(transfer, &indices);
            match transfer.layout.form {
                Form::Plain => self.load_unmapped(operand, &operand.locate(&indices), &wanted),
                _ => self.fetch(operand, &indices, &wanted),
            }
        };
        (0..elements.count).map(load).collect()
    }

    /// All that follows [`load_butterfly`](Self::load_butterfly).
    pub(super) fn finish_load(&mut self, stage: &Stage, place: &Place, values: &mut [Value]) {
        let transfer = &self.pass.load;
        let elements = self.elements_to_load(stage, place, self.pass.flow.load_side());
        for (j, value) in values.iter_mut().enumerate().filter(|(_, v)| v.known != Known::Zero) {
            if transfer.layout.form == Form::Plain && transfer.layout.map.is_some() {
                let indices = elements.at(j);
                let wanted = self.is_data(transfer, &indices);
                let at = Operand::source("source", &transfer.layout).locate(&indices);
                *value = self.map_loaded(&transfer.layout, &at, &wanted, value.clone());
            }
            if let Some(layout) = &transfer.window {
                let indices = elements.at(j);
                let wanted = self.is_data(transfer, &indices);
                let weight = self.fetch(Operand::source("weights", layout), &indices, &wanted);
                *value = self.code.scale(value, weight.expr.re(), weight.expr.re());
            }
            *value = self.scaled(value, transfer.scaling);
        }
        self.four_step_twiddle(transfer, &elements, values, false);
        self.chirp(transfer, &elements, values);
    }

    pub(super) fn store_butterfly(&mut self, stage: &Stage, place: &Place, mut values: Vec<Value>) {
        let transfer = &self.pass.store;
        let operand = Operand::sink("sink", &transfer.layout);
        let elements = self.elements_to_store(stage, place);
        self.chirp(transfer, &elements, &mut values);
        self.four_step_twiddle(transfer, &elements, &mut values, true);
        for (j, value) in values.iter().enumerate() {
            let indices = elements.at(j);
            let (wanted, at) = (self.is_data(transfer, &indices), operand.locate(&indices));
            if wanted == Expr::FALSE {
                continue;
            }
            let value = self.scaled(value, transfer.scaling);
            match transfer.layout.form {
                Form::Plain => self.store(operand, &at, &wanted, &value),
                Form::HalfSpectrum => {
                    let mirror = self.mirror(stage, place, &elements, j);
                    self.store_half_spectrum(operand, &at, &wanted, &value, &mirror);
                }
                Form::TrigSpectrum(trig) => {
                    let image_wanted = wanted.and(&self.mirror(stage, place, &elements, j).implied);
                    self.store_trig_spectrum(operand, &at, [wanted, image_wanted], &value, trig);
                }
                Form::TrigSignal(trig) => {
                    let (place, sign) = self.trig_sample(operand, &at, trig);
                    let value = self.code.scale_real_part(&value, sign);
                    self.store(operand, &place, &wanted, &value);
                }
            }
        }
    }

    fn scaled(&mut self, value: &Value, scaling: LaunchScaling) -> Value {
        let mut scalar = |name, argument| self.kernel.scalar(name, Type::Real, argument);
        let (re, im) = match scaling {
            LaunchScaling::None => return value.clone(),
            LaunchScaling::Sign => (1.0.into(), scalar("sign", Argument::Sign)),
            LaunchScaling::Scale => {
                let scale = scalar("scale", Argument::Scale);
                (scale.clone(), scale)
            }
            LaunchScaling::SignAndScale => {
                let scale = scalar("scale", Argument::Scale);
                (scale.clone(), scale * scalar("sign", Argument::Sign))
            }
        };
        self.code.scale(value, re, im)
    }

    fn four_step_twiddle(
        &mut self,
        transfer: &Transfer,
        elements: &Elements,
        values: &mut [Value],
        inverse: bool,
    ) {
        if let Some(twiddle) = &transfer.twiddle {
            let step = if elements.dim == twiddle.dim { elements.step } else { 0 };
            let column = evaluate(&twiddle.column, &elements.first);
            self.twiddle(values, twiddle.n, (&elements.first[twiddle.dim], step), &column, inverse);
        }
    }

    fn chirp(&mut self, transfer: &Transfer, elements: &Elements, values: &mut [Value]) {
        let Some(chirp) = &transfer.chirp else { return };
        for (j, value) in values.iter_mut().enumerate() {
            let index = evaluate(&chirp.index, &elements.at(j));
            if self.code.below(&index, chirp.n) != Expr::FALSE {
                let index = self.code.clamp(&index, chirp.n);
                let factor = self.look_up(Table::Chirp { n: chirp.n }, &index);
                *value = self.code.multiply(value, &factor, chirp.inverse);
            }
        }
    }
}
