//! Names and expressions.
//!
//! WGSL reserves hundreds of words, and lets a variable called `i32` hide the type, so every name
//! from the tree gets a prefix or a suffix. It also refuses most mixtures of operators without
//! brackets, so every operation within another has them.

use crossfft_core::Precision;
use crossfft_core::formula::Function;

use super::statement::Printer;
use crate::tree::{Binary, Builtin, Expr, Program, SharedArray, Type, Unary, Variable};

pub(super) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int | Type::Long => "i32",
        Type::Real => "real",
        Type::Complex => "real2",
    }
}

pub(super) fn name(variable: &Variable) -> String {
    format!("{}_{}", variable.stem, variable.id)
}

/// A parameter's member of the uniform buffer.
pub(super) fn field(program: &Program, place: usize) -> String {
    format!("{}_{place}", program.parameters[place].name)
}

pub(super) fn shared_name(array: &SharedArray) -> String {
    format!("shared_{}", array.name)
}

impl Printer<'_> {
    /// The text of an expression that stands alone.
    pub(super) fn value(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::Bool(value) => value.to_string(),
            Expr::Integer(value) => (*value as i32).to_string(),
            Expr::Real(bits) => literal(f64::from_bits(*bits), self.program.precision),
            Expr::Variable(variable) => name(variable),
            Expr::Parameter(place, _) => format!("arguments.{}", field(self.program, *place)),
            Expr::Builtin(Builtin::Thread) => self.fresh_thread(),
            Expr::Builtin(Builtin::Group) => "group".into(),
            Expr::Builtin(Builtin::Groups) => "arguments.groups".into(),
            Expr::Builtin(Builtin::IsAligned(place)) => {
                self.bindings.is_aligned(*place).to_string()
            }
            Expr::Unary(operation, a) => self.unary(*operation, a),
            Expr::Binary(operation, operands) => self.binary(*operation, operands),
            Expr::Select(operands) => {
                let [condition, yes, no] = &**operands;
                self.call("select", [no, yes, condition])
            }
        }
    }

    /// The thread's number, in a form that a compiler cannot tell from its earlier ones. It would
    /// otherwise hold one stage's indices in registers for the next.
    fn fresh_thread(&mut self) -> String {
        self.thread_reads += 1;
        let mask = self.program.group.threads.next_power_of_two() - 1;
        match self.thread_reads {
            1 => "thread".into(),
            serial => format!("(thread + i32(arguments.zero) * {serial}) & {mask}"),
        }
    }

    /// The text of an expression within another.
    fn operand(&mut self, expr: &Expr) -> String {
        let text = self.value(expr);
        let mut depth = 0;
        let is_compound = text.starts_with(['-', '!'])
            || text.bytes().any(|byte| {
                depth += i32::from(byte == b'(') - i32::from(byte == b')');
                depth == 0 && byte == b' '
            });
        if is_compound { format!("({text})") } else { text }
    }

    fn call<const N: usize>(&mut self, function: &str, arguments: [&Expr; N]) -> String {
        format!("{function}({})", arguments.map(|argument| self.value(argument)).join(", "))
    }

    fn call_library<const N: usize>(&mut self, function: &str, arguments: [&Expr; N]) -> String {
        self.needs_library = true;
        self.call(function, arguments)
    }

    fn unary(&mut self, operation: Unary, a: &Expr) -> String {
        match operation {
            Unary::Negate | Unary::Function(Function::Neg) => format!("-{}", self.operand(a)),
            Unary::Not => format!("!{}", self.operand(a)),
            Unary::Re => format!("{}.x", self.operand(a)),
            Unary::Im => format!("{}.y", self.operand(a)),
            Unary::Widen | Unary::Narrow => self.value(a),
            Unary::ToReal => self.call("real", [a]),
            Unary::Function(Function::Abs) => self.call("abs", [a]),
            Unary::Function(Function::Sqrt) => self.call("sqrt", [a]),
            Unary::Function(Function::Exp) => self.call_library("exponential", [a]),
            Unary::Function(Function::Ln) => self.call_library("logarithm", [a]),
            Unary::Function(Function::Log10) => self.call_library("decimal_logarithm", [a]),
            Unary::Function(Function::Sin) => self.call_library("sine", [a]),
            Unary::Function(Function::Cos) => self.call_library("cosine", [a]),
            Unary::Function(Function::Sinh) => self.call_library("hyperbolic_sine", [a]),
            Unary::Function(Function::Cosh) => self.call_library("hyperbolic_cosine", [a]),
        }
    }

    fn binary(&mut self, operation: Binary, [a, b]: &[Expr; 2]) -> String {
        let symbol = match (operation, a.ty()) {
            (Binary::Multiply, Type::Complex) => return self.call("times", [a, b]),
            (Binary::MultiplyConjugate, _) => return self.call("times_conjugate", [a, b]),
            (Binary::Pair, _) => return self.call("real2", [a, b]),
            (Binary::Hypot, _) => return self.call("magnitude", [a, b]),
            (Binary::CopySign, _) => return self.call("copy_sign", [a, b]),
            (Binary::Atan2, _) => return self.call_library("angle", [a, b]),
            (Binary::Power, _) => return self.call_library("power", [a, b]),
            (Binary::Divide, Type::Real) => return self.call("quotient", [a, b]),
            (Binary::Divide, _) => return self.call("divide", [a, b]),
            (Binary::Remainder, _) => return self.call("modulo", [a, b]),
            (Binary::ShiftLeft, _) => return self.call("shift_left", [a, b]),
            (Binary::ShiftRight, _) => return self.call("shift_right", [a, b]),
            // A compiler of WGSL may assume that there is no NaN, and take this for true.
            (Binary::Equal, Type::Real) if a == b => return self.call("!is_nan", [a]),
            (Binary::Add, _) => "+",
            (Binary::Subtract, _) => "-",
            (Binary::Multiply, _) => "*",
            // Conditions are pure, so they need no branch.
            (Binary::BitAnd | Binary::And, _) => "&",
            (Binary::Or, _) => "|",
            // In a list of arguments, `a < b` could be read as the start of a template.
            (Binary::Less, _) => return format!("({} < {})", self.operand(a), self.operand(b)),
            (Binary::Equal, _) => "==",
        };
        format!("{} {symbol} {}", self.operand(a), self.operand(b))
    }
}

/// A real constant, with every digit that the precision holds. WGSL has none that is not finite.
pub(super) fn literal(value: f64, precision: Precision) -> String {
    let (digits, rounded) = match precision {
        // The shortest digits of the greatest `f32` lie above it, and a browser refuses them.
        Precision::Single if (value as f32).abs() == f32::MAX => {
            let greatest = f64::from(value as f32);
            (format!("{greatest:?}f"), greatest)
        }
        Precision::Single => (format!("{:?}f", value as f32), f64::from(value as f32)),
        _ => (format!("{value:?}lf"), value),
    };
    match rounded {
        f64::INFINITY => "infinity()".into(),
        f64::NEG_INFINITY => "-infinity()".into(),
        _ if rounded.is_nan() => "not_a_number()".into(),
        _ => digits,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_constant_lies_beyond_its_type() {
        let single = |value: f64| literal(value, Precision::Single);
        assert_eq!(single(f32::MIN.into()), "-3.4028234663852886e38f");
        assert_eq!([1e39, -1e39, 0.1].map(single), ["infinity()", "-infinity()", "0.1f"]);
        assert_eq!(literal(1e39, Precision::Double), "1e39lf");
    }
}
