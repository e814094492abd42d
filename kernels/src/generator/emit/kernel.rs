//! What the passes of one kernel share: its parameters, its shared memory and its butterflies.
//!
//! Parameters are named for their roles, so problems that differ only in placement, direction,
//! scale or batch count share their source.

use std::collections::HashMap;

use crossfft_core::Precision;

use super::butterfly;
use super::value::Known;
use crate::Limits;
use crate::generator::layout::Layout;
use crate::generator::tables::Tables;
use crate::tree::{
    Array, Builder, Expr, Function, GroupShape, Parameter, ParameterKind, Program, SharedArray,
    Statement, Type,
};

const ENTRY_POINT: &str = "crossfft_transform";

/// What the caller's complex arrays are aligned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alignment {
    /// A whole element, which one access then moves.
    Element,
    /// Only a real number.
    Real,
}

/// What a launch must pass for one parameter.
#[derive(Clone, Debug)]
pub(in crate::generator) enum Argument {
    /// The origin of an array, or of its real parts.
    Array(Layout),
    /// The origin of a split array's imaginary parts.
    ImaginaryParts(Layout),
    Tables,
    Counters,
    /// The lines or items that the launch covers: so many in the whole problem.
    Count(usize),
    /// -1 to conjugate the input and the output, and otherwise 1.
    Sign,
    Scale,
    /// The item of the outer batch that the launch's arrays start at.
    FirstItem,
    /// A scalar of the caller's expression.
    Number(f64),
}

/// A kernel that is being built.
pub(in crate::generator) struct KernelBuilder<'a> {
    pub(super) tables: &'a mut Tables,
    pub(super) alignment: Alignment,
    precision: Precision,
    starts_early: bool,
    parameters: Vec<Parameter>,
    arguments: Vec<Argument>,
    shared: Vec<SharedArray>,
    functions: Vec<Function>,
    /// The place of each butterfly among the functions, by its inputs and whether it is inverse.
    butterflies: HashMap<(Vec<Known>, bool), usize>,
}

impl<'a> KernelBuilder<'a> {
    pub fn new(
        precision: Precision,
        alignment: Alignment,
        limits: &Limits,
        tables: &'a mut Tables,
    ) -> Self {
        Self {
            tables,
            alignment,
            precision,
            starts_early: limits.launches_overlap,
            parameters: Vec::new(),
            arguments: Vec::new(),
            shared: Vec::new(),
            functions: Vec::new(),
            butterflies: HashMap::new(),
        }
    }

    /// The place of the parameter of this name, which is added if it is new.
    fn parameter(&mut self, name: &str, kind: ParameterKind, argument: Argument) -> usize {
        self.parameters.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.parameters.push(Parameter::new(name, kind));
            self.arguments.push(argument);
            self.parameters.len() - 1
        })
    }

    pub(super) fn array(&mut self, name: &str, kind: ParameterKind, argument: Argument) -> Array {
        Array::Device(self.parameter(name, kind, argument))
    }

    pub(super) fn table_array(&mut self) -> Array {
        self.array("tables", ParameterKind::Table, Argument::Tables)
    }

    pub(super) fn scalar(&mut self, name: &str, ty: Type, argument: Argument) -> Expr {
        Expr::Parameter(self.parameter(name, ParameterKind::Scalar(ty), argument), ty)
    }

    /// The place of the shared array of this name, which grows to at least `len` elements.
    pub(super) fn shared(&mut self, name: &'static str, element: Type, len: usize) -> usize {
        let place = self.shared.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.shared.push(SharedArray { name, element, len });
            self.shared.len() - 1
        });
        self.shared[place].len = self.shared[place].len.max(len);
        place
    }

    /// Adds a function, and returns its place.
    pub(super) fn function(&mut self, function: Function) -> usize {
        self.functions.push(function);
        self.functions.len() - 1
    }

    /// The place of the butterfly for such inputs.
    pub(super) fn butterfly(&mut self, inputs: Vec<Known>, inverse: bool) -> usize {
        let (direction, serial) =
            (if inverse { "inverse" } else { "forward" }, self.functions.len());
        *self.butterflies.entry((inputs, inverse)).or_insert_with_key(|(inputs, _)| {
            let name = format!("{direction}{}_{serial}", inputs.len());
            self.functions.push(butterfly::function(name, inputs, inverse));
            serial
        })
    }

    /// Calls a function from `caller`, and names its results.
    pub(super) fn call(&self, caller: &mut Builder, place: usize, values: Vec<Expr>) -> Vec<Expr> {
        caller.call(place, &self.functions[place], values)
    }

    /// Marks where the entry point first needs what earlier launches wrote. Getting a launch ready
    /// takes as long as a small pass, so it is done meanwhile where the device can do that.
    pub(super) fn await_previous_launch(&self, main: &mut Builder) {
        if self.starts_early {
            main.push(Statement::AwaitPreviousLaunch);
        }
    }

    /// The program whose threads run `main`, and what a launch must pass to it.
    pub(super) fn finish(
        self,
        summary: String,
        group: GroupShape,
        main: Builder,
    ) -> (Program, Vec<Argument>) {
        let Self { precision, parameters, arguments, shared, functions, .. } = self;
        let (name, main) = (ENTRY_POINT.into(), main.finish(ENTRY_POINT, Vec::new()));
        (
            Program { name, summary, precision, parameters, shared, group, functions, main },
            arguments,
        )
    }
}
