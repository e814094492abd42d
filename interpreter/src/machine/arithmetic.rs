//! The tree's pure operations, on a value for each lane.
//!
//! Reals are computed in the program's own precision, with no fused multiply-add. Integers wrap.

use crossfft_core::Real;
use crossfft_core::formula::Function;
use crossfft_kernels::tree::{Binary, Type, Unary};

use super::lanes::Lanes;

/// A value of each [`Type`].
#[derive(Clone, Debug)]
pub(super) enum Value<T> {
    Bool(Lanes<bool>),
    Int(Lanes<i32>),
    Long(Lanes<i64>),
    Real(Lanes<T>),
    Complex(Lanes<T>, Lanes<T>),
}

/// The operations on two integers of one width. A lane that is not used may divide by zero.
macro_rules! integer_operation {
    ($operation:expr, $a:expr, $b:expr, $span:expr, $variant:ident, $signed:ty, $unsigned:ty) => {{
        let (a, b, span) = ($a, $b, $span);
        let divide = |a: $signed, b: $signed| (a as $unsigned).checked_div(b as $unsigned);
        let remain = |a: $signed, b: $signed| (a as $unsigned).checked_rem(b as $unsigned);
        Value::$variant(match $operation {
            Binary::Less => return Value::Bool(a.zip(b, span, |a, b| a < b)),
            Binary::Equal => return Value::Bool(a.zip(b, span, |a, b| a == b)),
            Binary::Add => a.zip(b, span, <$signed>::wrapping_add),
            Binary::Subtract => a.zip(b, span, <$signed>::wrapping_sub),
            Binary::Multiply => a.zip(b, span, <$signed>::wrapping_mul),
            Binary::Divide => a.zip(b, span, |a, b| divide(a, b).map_or(-1, |q| q as $signed)),
            Binary::Remainder => a.zip(b, span, |a, b| remain(a, b).map_or(-1, |r| r as $signed)),
            Binary::ShiftLeft => a.zip(b, span, |a, b| a.wrapping_shl(b as u32)),
            Binary::ShiftRight => a.zip(b, span, |a, b| a.wrapping_shr(b as u32)),
            Binary::BitAnd => a.zip(b, span, |a, b| a & b),
            other => panic!("{other:?} of integers"),
        })
    }};
}

impl<T: Real> Value<T> {
    /// An `Int` or a `Long`.
    pub fn integer(value: i64, ty: Type) -> Self {
        match ty {
            Type::Int => Self::Int(Lanes::Uniform(value as i32)),
            _ => Self::Long(Lanes::Uniform(value)),
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Long(_) => Type::Long,
            Self::Real(_) => Type::Real,
            Self::Complex(..) => Type::Complex,
        }
    }

    /// As [`Lanes::span`].
    pub fn span(&self) -> Option<usize> {
        match self {
            Self::Bool(values) => values.span(),
            Self::Int(values) => values.span(),
            Self::Long(values) => values.span(),
            Self::Real(values) => values.span(),
            Self::Complex(re, im) => re.span().into_iter().chain(im.span()).min(),
        }
    }

    /// One lane of an integer.
    #[inline]
    pub fn index(&self, lane: usize) -> i64 {
        match self {
            Self::Int(values) => values.get(lane).into(),
            Self::Long(values) => values.get(lane),
            other => panic!("a {:?} as an integer", other.ty()),
        }
    }

    pub fn into_condition(self) -> Lanes<bool> {
        match self {
            Self::Bool(holds) => holds,
            other => panic!("a {:?} as a condition", other.ty()),
        }
    }

    pub fn unary(&self, operation: Unary, span: usize) -> Self {
        match (operation, self) {
            (Unary::Negate, Self::Int(a)) => Self::Int(a.map(span, i32::wrapping_neg)),
            (Unary::Negate, Self::Long(a)) => Self::Long(a.map(span, i64::wrapping_neg)),
            (Unary::Negate, Self::Real(a)) => Self::Real(a.map(span, |a| -a)),
            (Unary::Not, Self::Bool(a)) => Self::Bool(a.map(span, |a| !a)),
            (Unary::Re, Self::Complex(part, _)) | (Unary::Im, Self::Complex(_, part)) => {
                Self::Real(part.clone())
            }
            (Unary::Widen, Self::Int(a)) => Self::Long(a.map(span, i64::from)),
            (Unary::Narrow, Self::Long(a)) => Self::Int(a.map(span, |a| a as i32)),
            (Unary::ToReal, Self::Int(a)) => Self::Real(a.map(span, |a| T::from_f64(a.into()))),
            (Unary::ToReal, Self::Long(a)) => Self::Real(a.map(span, |a| T::from_f64(a as f64))),
            (Unary::Function(function), Self::Real(a)) => Self::Real(a.map(span, host(function))),
            (_, other) => panic!("{operation:?} of a {:?}", other.ty()),
        }
    }

    pub fn binary(&self, operation: Binary, other: &Self, span: usize) -> Self {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Self::Bool(match operation {
                Binary::And => a.zip(b, span, |a, b| a & b),
                Binary::Or => a.zip(b, span, |a, b| a | b),
                other => panic!("{other:?} of conditions"),
            }),
            (Self::Int(a), Self::Int(b)) => {
                integer_operation!(operation, a, b, span, Int, i32, u32)
            }
            (Self::Long(a), Self::Long(b)) => {
                integer_operation!(operation, a, b, span, Long, i64, u64)
            }
            (Self::Real(a), Self::Real(b)) => Self::real_operation(operation, a, b, span),
            (Self::Complex(a, b), Self::Complex(c, d)) => {
                Self::complex_operation(operation, [a, b], [c, d], span)
            }
            _ => panic!("{operation:?} of a {:?} and a {:?}", self.ty(), other.ty()),
        }
    }

    fn real_operation(operation: Binary, a: &Lanes<T>, b: &Lanes<T>, span: usize) -> Self {
        Self::Real(match operation {
            Binary::Less => return Self::Bool(a.zip(b, span, |a, b| a < b)),
            Binary::Equal => return Self::Bool(a.zip(b, span, |a, b| a == b)),
            Binary::Pair => return Self::Complex(a.clone(), b.clone()),
            Binary::Add => a.zip(b, span, T::add),
            Binary::Subtract => a.zip(b, span, T::sub),
            Binary::Multiply => a.zip(b, span, T::mul),
            Binary::Divide => a.zip(b, span, T::div),
            Binary::Hypot => a.zip(b, span, T::hypot),
            Binary::Atan2 => a.zip(b, span, T::atan2),
            Binary::Power => a.zip(b, span, T::powf),
            Binary::CopySign => a.zip(b, span, T::copysign),
            other => panic!("{other:?} of reals"),
        })
    }

    /// An operation on `a + b·i` and `c + d·i`.
    fn complex_operation(
        operation: Binary,
        [a, b]: [&Lanes<T>; 2],
        [c, d]: [&Lanes<T>; 2],
        span: usize,
    ) -> Self {
        let sum = |x: &Lanes<T>, y: &Lanes<T>| x.zip(y, span, T::add);
        let difference = |x: &Lanes<T>, y: &Lanes<T>| x.zip(y, span, T::sub);
        let products = || [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| x.zip(y, span, T::mul));
        match operation {
            Binary::Add => Self::Complex(sum(a, c), sum(b, d)),
            Binary::Multiply => {
                let [ac, bd, ad, bc] = products();
                Self::Complex(difference(&ac, &bd), sum(&ad, &bc))
            }
            Binary::MultiplyConjugate => {
                let [ac, bd, ad, bc] = products();
                Self::Complex(sum(&ac, &bd), difference(&bc, &ad))
            }
            other => panic!("{other:?} of complex numbers"),
        }
    }

    /// `self` where `condition` holds, and `other` elsewhere.
    pub fn or_else(&self, other: &Self, condition: &[bool]) -> Self {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Self::Bool(a.or_else(b, condition)),
            (Self::Int(a), Self::Int(b)) => Self::Int(a.or_else(b, condition)),
            (Self::Long(a), Self::Long(b)) => Self::Long(a.or_else(b, condition)),
            (Self::Real(a), Self::Real(b)) => Self::Real(a.or_else(b, condition)),
            (Self::Complex(a, b), Self::Complex(c, d)) => {
                Self::Complex(a.or_else(c, condition), b.or_else(d, condition))
            }
            _ => panic!("a choice between a {:?} and a {:?}", self.ty(), other.ty()),
        }
    }
}

/// The host's function, which stands in for the driver's.
fn host<T: Real>(function: Function) -> fn(T) -> T {
    match function {
        Function::Neg => T::neg,
        Function::Abs => T::abs,
        Function::Sqrt => T::sqrt,
        Function::Exp => T::exp,
        Function::Ln => T::ln,
        Function::Log10 => T::log10,
        Function::Sin => T::sin,
        Function::Cos => T::cos,
        Function::Sinh => T::sinh,
        Function::Cosh => T::cosh,
    }
}
