//! Expressions in C, with no more brackets than a reader needs.

use crossfft_core::Precision;
use crossfft_core::formula::Function;

use crate::tree::{Binary, Builtin, Expr, Program, Type, Unary, Variable};

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    /// Selections, shifts and masks, which are always bracketed within another operation.
    Loose,
    Logic,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// The names that the preludes give to the types.
pub(super) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int => "int",
        Type::Long => "int64",
        Type::Real => "real",
        Type::Complex => "real2",
    }
}

pub(super) fn name(variable: &Variable) -> String {
    format!("{}{}", variable.stem, variable.id)
}

/// The text of an expression that stands alone.
pub(super) fn text(program: &Program, expr: &Expr) -> String {
    print(program, expr).0
}

/// The text of the condition of a selection.
pub(super) fn condition(program: &Program, expr: &Expr) -> String {
    operand(program, expr, Binding::Logic)
}

/// The text of an expression, in brackets if it binds less tightly than `least`.
fn operand(program: &Program, expr: &Expr, least: Binding) -> String {
    let (text, binding) = print(program, expr);
    if binding < least { format!("({text})") } else { text }
}

fn print(program: &Program, expr: &Expr) -> (String, Binding) {
    let number = |text: String| {
        let binding = if text.starts_with('-') { Binding::Prefix } else { Binding::Atom };
        (text, binding)
    };
    match expr {
        Expr::Bool(value) => (value.to_string(), Binding::Atom),
        Expr::Integer(value) => number(value.to_string()),
        Expr::Real(bits) => number(literal(f64::from_bits(*bits), program.precision)),
        Expr::Variable(variable) => (name(variable), Binding::Atom),
        Expr::Parameter(place, _) => (program.parameters[*place].name.clone(), Binding::Atom),
        Expr::Builtin(builtin) => (self::builtin(program, *builtin), Binding::Atom),
        Expr::Unary(operation, a) => unary(program, *operation, a),
        Expr::Binary(operation, operands) => binary(program, *operation, operands),
        Expr::Select(operands) => {
            let [condition, yes, no] =
                operands.each_ref().map(|expr| operand(program, expr, Binding::Logic));
            (format!("{condition} ? {yes} : {no}"), Binding::Loose)
        }
    }
}

/// A real constant, with every digit that the precision holds.
fn literal(value: f64, precision: Precision) -> String {
    match precision {
        Precision::Single => format!("{:?}f", value as f32),
        _ => format!("{value:?}"),
    }
}

fn builtin(program: &Program, builtin: Builtin) -> String {
    match builtin {
        Builtin::Thread => "thread()".into(),
        Builtin::Group => "group()".into(),
        Builtin::Groups => "groups()".into(),
        Builtin::IsAligned(place) => format!("is_aligned({})", program.parameters[place].name),
    }
}

fn unary(program: &Program, operation: Unary, a: &Expr) -> (String, Binding) {
    let a = operand(program, a, Binding::Atom);
    match operation {
        Unary::Negate => (format!("-{a}"), Binding::Prefix),
        Unary::Not => (format!("!{a}"), Binding::Prefix),
        Unary::Re => (format!("{a}.x"), Binding::Atom),
        Unary::Im => (format!("{a}.y"), Binding::Atom),
        Unary::Widen => (format!("(int64){a}"), Binding::Prefix),
        Unary::Narrow => (format!("(int){a}"), Binding::Prefix),
        Unary::ToReal => (format!("(real){a}"), Binding::Prefix),
        Unary::Function(function) => (format!("{}({a})", function_name(function)), Binding::Prefix),
    }
}

/// Both dialects overload these for `float` and `double`.
fn function_name(function: Function) -> &'static str {
    match function {
        Function::Neg => "-",
        Function::Abs => "fabs",
        Function::Sqrt => "sqrt",
        Function::Exp => "exp",
        Function::Ln => "log",
        Function::Log10 => "log10",
        Function::Sin => "sin",
        Function::Cos => "cos",
        Function::Sinh => "sinh",
        Function::Cosh => "cosh",
    }
}

fn binary(program: &Program, operation: Binary, [a, b]: &[Expr; 2]) -> (String, Binding) {
    use Binding::{Atom, Comparison, Logic, Loose, Prefix, Product, Sum};
    let call = |name: &str| (format!("{name}({}, {})", text(program, a), text(program, b)), Atom);
    let infix = |symbol: &str, own: Binding, left: Binding, right: Binding| {
        (format!("{} {symbol} {}", operand(program, a, left), operand(program, b, right)), own)
    };
    match (operation, a.ty()) {
        (Binary::Add, Type::Complex) => call("plus"),
        (Binary::Multiply, Type::Complex) => call("times"),
        (Binary::MultiplyConjugate, _) => call("times_conjugate"),
        (Binary::Pair, _) => call("pair"),
        (Binary::Hypot, _) => call("magnitude"),
        (Binary::Atan2, _) => call("atan2"),
        (Binary::Power, _) => call("pow"),
        (Binary::CopySign, _) => call("copysign"),
        (Binary::Divide, Type::Int) => call("divide"),
        (Binary::Divide, Type::Long) => call("divide64"),
        (Binary::Remainder, Type::Int) => call("modulo"),
        (Binary::Remainder, _) => call("modulo64"),
        (Binary::Add, _) => infix("+", Sum, Sum, Product),
        (Binary::Subtract, _) => infix("-", Sum, Sum, Product),
        (Binary::Multiply, _) => infix("*", Product, Product, Prefix),
        (Binary::Divide, _) => infix("/", Product, Product, Prefix),
        (Binary::ShiftLeft, _) => infix("<<", Loose, Prefix, Prefix),
        (Binary::ShiftRight, _) => infix(">>", Loose, Prefix, Prefix),
        (Binary::BitAnd, _) => infix("&", Loose, Prefix, Prefix),
        (Binary::Less, _) => infix("<", Comparison, Sum, Sum),
        (Binary::Equal, _) => infix("==", Comparison, Sum, Sum),
        (Binary::And, _) => infix("&&", Logic, Comparison, Comparison),
        (Binary::Or, _) => infix("||", Logic, Comparison, Comparison),
    }
}
