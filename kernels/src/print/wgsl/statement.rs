//! Functions and statements.

use std::collections::BTreeSet;
use std::fmt::Write;

use crossfft_core::formula::Format;

use super::bindings::Bindings;
use super::expression::{name, shared_name, type_name};
use super::memory::Access;
use crate::tree::{
    Address, Array, Binary, Builtin, Expr, Function, Program, Scope, Statement, Type, Variable,
};

/// The text of the functions so far, and what it needs of the rest of the module.
pub(super) struct Printer<'a> {
    pub program: &'a Program,
    pub bindings: &'a Bindings,
    pub text: String,
    pub accesses: BTreeSet<Access>,
    pub needs_library: bool,
    pub thread_reads: usize,
    indent: String,
}

pub(super) fn function_name(function: &Function) -> String {
    format!("run_{}", function.name)
}

fn has_barrier(body: &[Statement]) -> bool {
    let mut found = false;
    body.iter()
        .for_each(|outer| outer.walk(&mut |own| found |= matches!(own, Statement::Barrier(_))));
    found
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, bindings: &'a Bindings) -> Self {
        let (text, accesses, indent) = Default::default();
        Self { program, bindings, text, accesses, needs_library: false, thread_reads: 0, indent }
    }

    /// Adds a function. Its results are the members of a structure.
    pub fn function(&mut self, function: &Function) {
        let declared = |variable| format!("{}: {}", name(variable), type_name(variable.ty));
        let parameters = Vec::from_iter(function.parameters.iter().map(declared)).join(", ");
        let header = format!("fn {}({parameters})", function_name(function));
        if function.results.is_empty() {
            return self.braced(&header, &function.body);
        }
        let member = |(k, result): (usize, &Expr)| format!("out{k}: {}", type_name(result.ty()));
        let members = Vec::from_iter(function.results.iter().enumerate().map(member)).join(", ");
        let structure = format!("Results_{}", function.name);
        self.line(&format!("struct {structure} {{ {members} }}"));
        self.line(&format!("{header} -> {structure} {{"));
        self.indented(&function.body);
        let results = self.list(&function.results);
        self.line(&format!("  return {structure}({results});\n}}"));
    }

    fn line(&mut self, line: &str) {
        let _ = writeln!(self.text, "{}{line}", self.indent);
    }

    fn list(&mut self, values: &[Expr]) -> String {
        Vec::from_iter(values.iter().map(|value| self.value(value))).join(", ")
    }

    fn indented(&mut self, body: &[Statement]) {
        self.indent += "  ";
        body.iter().for_each(|statement| self.statement(statement));
        self.indent.truncate(self.indent.len() - 2);
    }

    fn braced(&mut self, header: &str, body: &[Statement]) {
        self.line(format!("{header} {{").trim_start());
        self.indented(body);
        self.line("}");
    }

    /// Declares a variable or assigns to it, by the keyword.
    fn give(&mut self, keyword: &str, to: &Variable, value: &Expr) {
        let value = self.value(value);
        self.line(&format!("{keyword}{} = {value};", name(to)));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Comment(text) => self.line(&format!("// {text}")),
            Statement::Let(to, value) => self.give("let ", to, value),
            Statement::Declare(to, value) => self.give("var ", to, value),
            Statement::Assign(to, value) => self.give("", to, value),
            Statement::Load { to, from, guard } => self.load(to, from, guard),
            Statement::Store { to, value, guard } => self.store(to, value, guard),
            Statement::Block(body) => self.braced("", body),
            Statement::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            Statement::Loop { counter, count, body } => {
                let (test, counter) =
                    (self.value(&Expr::from(*counter).less(count)), name(counter));
                self.braced(&format!("for (var {counter} = 0; {test}; {counter}++)"), body);
            }
            Statement::Call { function, arguments, results } => {
                self.run(&self.program.functions[*function], arguments, results);
            }
            // Threads pass nothing to each other through device memory, and wgpu's fence on it spans
            // the whole device, so there is none. A store in place follows a load because it depends
            // on its value: that rests on hardware, as WGSL's memory model knows no dependencies.
            Statement::Barrier(Scope::Group) => self.line("workgroupBarrier();"),
            Statement::Barrier(Scope::Cluster)
            | Statement::Increment { .. }
            | Statement::Await { .. }
            | Statement::AwaitPreviousLaunch => {
                unreachable!("no device of WGSL has the limits for {statement:?}")
            }
        }
    }

    fn branch(&mut self, condition: &Expr, then: &[Statement], otherwise: &[Statement]) {
        debug_assert!(!has_barrier(then) && !has_barrier(otherwise), "a browser would refuse it");
        // The other branch has accesses that the array's binding was not declared for.
        if let Expr::Builtin(Builtin::IsAligned(place)) = condition {
            return self
                .braced("", if self.bindings.is_aligned(*place) { then } else { otherwise });
        }
        let condition = self.value(condition);
        self.braced(&format!("if {condition}"), then);
        if !otherwise.is_empty() {
            self.braced("else", otherwise);
        }
    }

    /// The name of the function for an access to device memory.
    fn accessor(&mut self, place: usize, format: Format, ty: Type, is_store: bool) -> String {
        let access = Access { place, format, ty, is_store };
        self.accesses.insert(access);
        access.name(self.program)
    }

    /// An index as the two arguments of an accessor. The accesses of a butterfly differ only in the
    /// second, and so share the sum of the first and the array's origin.
    fn device_index(&mut self, index: &Expr) -> String {
        match index {
            Expr::Binary(Binary::Add, terms) => self.list(&**terms),
            _ => format!("{}, 0", self.value(index)),
        }
    }

    /// The element of a shared array. A constant index past the end would not compile, though it
    /// were guarded.
    fn shared_element(&mut self, shared: usize, index: &Expr) -> String {
        let array = &self.program.shared[shared];
        let index = match *index {
            Expr::Integer(constant) => constant.min(array.len as i64 - 1).max(0).to_string(),
            _ => self.value(index),
        };
        format!("{}[{index}]", shared_name(array))
    }

    fn load(&mut self, to: &Variable, from: &Address, guard: &Expr) {
        let element = match from.array {
            Array::Device(place) => {
                format!(
                    "{}({})",
                    self.accessor(place, from.format, to.ty, false),
                    self.device_index(&from.index)
                )
            }
            Array::Shared(shared) | Array::Cluster { shared, .. } => {
                self.shared_element(shared, &from.index)
            }
        };
        let (variable, ty) = (name(to), type_name(to.ty));
        if *guard == Expr::TRUE {
            return self.line(&format!("let {variable} = {element};"));
        }
        let guard = self.value(guard);
        self.line(&format!("var {variable} = {ty}(); if {guard} {{ {variable} = {element}; }}"));
    }

    fn store(&mut self, to: &Address, value: &Expr, guard: &Expr) {
        let text = self.value(value);
        let store = match to.array {
            Array::Device(place) => {
                let function = self.accessor(place, to.format, value.ty(), true);
                format!("{function}({}, {text});", self.device_index(&to.index))
            }
            Array::Shared(shared) | Array::Cluster { shared, .. } => {
                format!("{} = {text};", self.shared_element(shared, &to.index))
            }
        };
        if *guard == Expr::TRUE {
            return self.line(&store);
        }
        let guard = self.value(guard);
        self.line(&format!("if {guard} {{ {store} }}"));
    }

    fn run(&mut self, function: &Function, arguments: &[Expr], results: &[Variable]) {
        let call = format!("{}({});", function_name(function), self.list(arguments));
        let Some(first) = results.first() else { return self.line(&call) };
        let all = format!("results_from_{}", first.id);
        self.line(&format!("let {all} = {call}"));
        for (k, result) in results.iter().enumerate() {
            self.line(&format!("let {} = {all}.out{k};", name(result)));
        }
    }
}
