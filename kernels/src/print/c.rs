//! Functions and statements, as CUDA C and OpenCL C both write them.
//!
//! A prelude defines `INLINE`, the address spaces `GLOBAL` and `SHARED`, and the types `real`,
//! `real2`, `int64` and `uint64`. C has no parameters that every function can see, so a function
//! that needs any of the kernel's is passed them all.

use std::fmt::Write;

use crossfft_core::Precision;
use crossfft_core::formula::Format;

use super::expression::{condition, name, text, type_name};
use super::narrow;
use crate::tree::{
    Address, Array, Builtin, Caching, Expr, Function, Parameter, ParameterKind, Program, Scope,
    Statement, Type, Variable,
};

/// The helpers that are the same in both dialects. They follow `pair`.
pub(super) const ARITHMETIC: &str = "\
INLINE real2 plus(real2 a, real2 b) { return pair(a.x + b.x, a.y + b.y); }
INLINE real2 times(real2 a, real2 b) { return pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE real2 times_conjugate(real2 a, real2 b) { return pair(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y); }
INLINE int divide(int a, int b) { return (unsigned)a / (unsigned)b; }
INLINE int modulo(int a, int b) { return (unsigned)a % (unsigned)b; }
INLINE int64 divide64(int64 a, int64 b) { return (uint64)a / (uint64)b; }
INLINE int64 modulo64(int64 a, int64 b) { return (uint64)a % (uint64)b; }
INLINE bool is_aligned(GLOBAL const real2* array) { return (size_t)array % sizeof(real2) == 0; }
";

/// The first lines of a source: what it does, and its precision.
pub(super) fn heading(program: &Program) -> String {
    let real = if program.precision == Precision::Single { "float" } else { "double" };
    format!("// {}\ntypedef {real} real;\ntypedef {real}2 real2;\n", program.summary)
}

/// The type of a parameter. Arrays of numbers are declared complex, and cast where they are not.
pub(super) fn parameter_type(kind: ParameterKind) -> &'static str {
    match kind {
        ParameterKind::Source | ParameterKind::Table => "GLOBAL const real2*",
        ParameterKind::Sink => "GLOBAL real2*",
        ParameterKind::Counters => "GLOBAL unsigned*",
        ParameterKind::Scalar(ty) => type_name(ty),
    }
}

pub(super) fn declaration(parameter: &Parameter) -> String {
    format!("{} {}", parameter_type(parameter.kind), parameter.name)
}

/// The definitions of the program's functions, and the statements of its entry point.
pub(super) fn functions_and_main(program: &Program) -> (String, String) {
    let is_pure = program.functions.iter().map(is_pure).collect();
    let mut printer = Printer { program, is_pure, text: String::new(), depth: 0 };
    (0..program.functions.len()).for_each(|place| printer.function(place));
    let functions = std::mem::take(&mut printer.text);
    printer.block(&program.main.body);
    (functions, printer.text)
}

/// Whether a function only computes from its own parameters, as a butterfly does.
fn is_pure(function: &Function) -> bool {
    fn is_closed(expr: &Expr) -> bool {
        match expr {
            Expr::Parameter(..) | Expr::Builtin(Builtin::IsAligned(_)) => false,
            Expr::Unary(_, operand) => is_closed(operand),
            Expr::Binary(_, operands) => operands.iter().all(is_closed),
            Expr::Select(operands) => operands.iter().all(is_closed),
            _ => true,
        }
    }
    let only_names = |statement: &_| matches!(statement, Statement::Let(_, v) if is_closed(v));
    function.body.iter().all(only_names) && function.results.iter().all(is_closed)
}

struct Printer<'a> {
    program: &'a Program,
    /// For each function, whether it can do without the kernel's parameters and shared arrays.
    is_pure: Vec<bool>,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{:2$}{}", "", line.as_ref(), 2 * self.depth);
    }

    fn value(&self, expr: &Expr) -> String {
        text(self.program, expr)
    }

    fn function(&mut self, place: usize) {
        let (program, function) = (self.program, &self.program.functions[place]);
        let mut parameters = Vec::new();
        if !self.is_pure[place] {
            parameters.extend(program.parameters.iter().map(declaration));
            let shared = program.shared.iter();
            parameters
                .extend(shared.map(|s| format!("SHARED {}* {}", type_name(s.element), s.name)));
        }
        parameters.extend(function.parameters.iter().map(typed));
        let results = function.results.iter().enumerate();
        parameters.extend(results.clone().map(|(k, r)| format!("{}* out{k}", type_name(r.ty()))));
        self.line(format!("\nINLINE void {}({}) {{", function.name, parameters.join(", ")));
        self.block(&function.body);
        for (k, result) in results {
            self.line(format!("  *out{k} = {};", self.value(result)));
        }
        self.line("}");
    }

    fn block(&mut self, body: &[Statement]) {
        self.depth += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn braced(&mut self, header: &str, body: &[Statement]) {
        self.line(format!("{header}{{"));
        self.block(body);
        self.line("}");
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Comment(text) => self.line(format!("// {text}")),
            Statement::Let(to, value) => {
                self.line(format!("const {} = {};", typed(to), self.value(value)));
            }
            Statement::Declare(to, value) => {
                self.line(format!("{} = {};", typed(to), self.value(value)));
            }
            Statement::Assign(to, value) => {
                self.line(format!("{} = {};", name(to), self.value(value)));
            }
            Statement::Load { to, from, guard } => self.load(to, from, guard),
            Statement::Store { to, value, guard } => self.store(to, value, guard),
            Statement::Block(body) => self.braced("", body),
            Statement::If { condition, then, otherwise } => {
                self.braced(&format!("if ({}) ", self.value(condition)), then);
                if !otherwise.is_empty() {
                    self.braced("else ", otherwise);
                }
            }
            Statement::Loop { counter, count, body } => {
                let test = self.value(&Expr::from(*counter).less(count));
                self.line("#pragma unroll 1");
                let header = format!("for ({} = 0; {test}; ++{}) ", typed(counter), name(counter));
                self.braced(&header, body);
            }
            Statement::Call { function, arguments, results } => {
                self.call(*function, arguments, results);
            }
            Statement::AwaitPreviousLaunch => self.line("await_previous_launch();"),
            Statement::Barrier(Scope::Group) => self.line("group_barrier();"),
            Statement::Barrier(Scope::Cluster) => self.line("cluster_barrier();"),
            Statement::Increment { counter, period, previous, releases } => {
                let helper = if *releases { "release_and_increment" } else { "increment" };
                let binding = previous.map_or(String::new(), |p| format!("const {} = ", typed(&p)));
                let counter = self.element(counter, Type::Int);
                self.line(format!("{binding}{helper}(&{counter}, {});", self.value(period)));
            }
            Statement::Await { counter, least } => {
                let counter = self.element(counter, Type::Int);
                self.line(format!("await_count(&{counter}, {});", self.value(least)));
            }
        }
    }

    /// The element as the thread's own group has it.
    fn element(&self, address: &Address, ty: Type) -> String {
        let index = self.value(&address.index);
        match address.array {
            Array::Shared(shared) | Array::Cluster { shared, .. } => {
                format!("{}[{index}]", self.program.shared[shared].name)
            }
            Array::Device(place) => {
                let Parameter { name, kind } = &self.program.parameters[place];
                let constant = if *kind == ParameterKind::Sink { "" } else { "const " };
                if address.format != Format::Native {
                    format!("((GLOBAL {constant}{}*){name})[{index}]", narrow::carrier(address, ty))
                } else if ty == Type::Complex || *kind == ParameterKind::Counters {
                    format!("{name}[{index}]")
                } else {
                    format!("((GLOBAL {constant}{}*){name})[{index}]", type_name(ty))
                }
            }
        }
    }

    fn load(&mut self, to: &Variable, from: &Address, guard: &Expr) {
        let element = self.element(from, to.ty);
        let mut value = match (from.array, from.caching) {
            (Array::Cluster { shared, rank }, _) => {
                let array = self.program.shared[shared].name;
                format!("load_from_group({rank}, {array}, {})", self.value(&from.index))
            }
            (Array::Device(_), Caching::Streaming) => format!("load_streaming({element})"),
            _ => element,
        };
        let is_narrow = from.format != Format::Native;
        if *guard != Expr::TRUE {
            // Bits that are all clear are zero in every format.
            let zero = self.value(&Expr::zero(if is_narrow { Type::Int } else { to.ty }));
            value = format!("{} ? {value} : {zero}", condition(self.program, guard));
        }
        if is_narrow {
            value = narrow::conversion("from", from.format, to.ty, &value);
        }
        self.line(format!("const {} = {value};", typed(to)));
    }

    fn store(&mut self, to: &Address, value: &Expr, guard: &Expr) {
        let (ty, mut value) = (value.ty(), self.value(value));
        let element = self.element(to, ty);
        if to.format != Format::Native {
            value = narrow::conversion("to", to.format, ty, &value);
        }
        let store = match (to.array, to.caching) {
            (Array::Cluster { shared, rank }, _) => {
                let array = self.program.shared[shared].name;
                format!("store_to_group({rank}, {array}, {}, {value});", self.value(&to.index))
            }
            (Array::Device(_), Caching::Streaming) => {
                format!("store_streaming({element}, {value});")
            }
            _ => format!("{element} = {value};"),
        };
        if *guard == Expr::TRUE {
            self.line(store);
        } else {
            self.line(format!("if ({}) {store}", self.value(guard)));
        }
    }

    fn call(&mut self, function: usize, arguments: &[Expr], results: &[Variable]) {
        for same_type in results.chunk_by(|a, b| a.ty == b.ty) {
            let names: Vec<_> = same_type.iter().map(name).collect();
            self.line(format!("{} {};", type_name(same_type[0].ty), names.join(", ")));
        }
        let mut all = Vec::new();
        if !self.is_pure[function] {
            all.extend(self.program.parameters.iter().map(|parameter| parameter.name.clone()));
            all.extend(self.program.shared.iter().map(|array| array.name.to_owned()));
        }
        all.extend(arguments.iter().map(|argument| self.value(argument)));
        all.extend(results.iter().map(|result| format!("&{}", name(result))));
        self.line(format!("{}({});", self.program.functions[function].name, all.join(", ")));
    }
}

fn typed(variable: &Variable) -> String {
    format!("{} {}", type_name(variable.ty), name(variable))
}
