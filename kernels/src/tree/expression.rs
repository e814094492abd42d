//! Pure values. The constructors check types, widen mixed integers and fold known conditions.

use std::ops::{Add, Div, Mul, Neg, Not, Rem, Sub};

use crossfft_core::Precision;
use crossfft_core::formula::Function;

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// A condition. It is never stored in memory.
    Bool,
    /// A signed integer of 32 bits, whose arithmetic wraps.
    Int,
    /// A signed integer of 64 bits, whose arithmetic wraps.
    Long,
    /// A number in the program's precision.
    Real,
    /// Two of those. In memory it is aligned to its whole size.
    Complex,
}

impl Type {
    /// The size of a value in memory.
    pub fn bytes(self, precision: Precision) -> usize {
        match self {
            Self::Bool | Self::Int => 4,
            Self::Long => 8,
            Self::Real => precision.bytes(),
            Self::Complex => 2 * precision.bytes(),
        }
    }

    /// Whether it is [`Int`](Self::Int) or [`Long`](Self::Long).
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }
}

/// A value that each thread has its own of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable {
    /// Its number, which no other variable of its function has.
    pub id: usize,
    /// Its type.
    pub ty: Type,
    /// What its printed name starts with.
    pub stem: &'static str,
}

/// What a thread can ask of its launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// Its number in its group, an `Int`.
    Thread,
    /// Its group's number, an `Int`.
    Group,
    /// The number of groups, an `Int`.
    Groups,
    /// Whether the array of this parameter is aligned as a `Complex` must be.
    IsAligned(usize),
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `-a`, of an integer or a real.
    Negate,
    /// `!a`.
    Not,
    /// The real part.
    Re,
    /// The imaginary part.
    Im,
    /// An `Int` as a `Long`.
    Widen,
    /// The low 32 bits of a `Long`.
    Narrow,
    /// The real that is nearest to an integer.
    ToReal,
    /// A function of a real, from the driver's library.
    Function(Function),
}

/// An operation on two values of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`, of any numbers.
    Add,
    /// `a - b`, of integers or reals.
    Subtract,
    /// `a·b`, of any numbers.
    Multiply,
    /// `a·conj(b)`.
    MultiplyConjugate,
    /// `a / b`, of reals, or of integers taken as unsigned.
    Divide,
    /// `a % b`, of integers taken as unsigned.
    Remainder,
    /// `a << b`, where `b` is below the type's bits.
    ShiftLeft,
    /// `a >> b`, with the sign kept, where `b` is below the type's bits.
    ShiftRight,
    /// `a & b`, of integers.
    BitAnd,
    /// `a < b`, of integers or reals.
    Less,
    /// `a == b`, of integers or reals.
    Equal,
    /// `a && b`.
    And,
    /// `a || b`.
    Or,
    /// `√(a² + b²)`, with no overflow on the way.
    Hypot,
    /// The angle of the point `(b, a)`.
    Atan2,
    /// `a` to the power `b`, of reals.
    Power,
    /// `|a|` with the sign of `b`, of reals.
    CopySign,
    /// The complex number `a + b·i`.
    Pair,
}

/// A pure value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A known condition.
    Bool(bool),
    /// An `Int` if it fits one, and otherwise a `Long`.
    Integer(i64),
    /// The bits of an `f64`, which is rounded to the program's precision.
    Real(u64),
    /// A variable's present value.
    Variable(Variable),
    /// The scalar parameter at this place, and its type.
    Parameter(usize, Type),
    /// A fact about the launch.
    Builtin(Builtin),
    /// An operation on one value.
    Unary(Unary, Box<Expr>),
    /// An operation on two.
    Binary(Binary, Box<[Expr; 2]>),
    /// A condition, the value where it holds, and the value elsewhere.
    Select(Box<[Expr; 3]>),
}

impl Expr {
    /// The condition that always holds.
    pub const TRUE: Self = Self::Bool(true);
    /// The condition that never does.
    pub const FALSE: Self = Self::Bool(false);

    /// The type of the value.
    pub fn ty(&self) -> Type {
        match self {
            Self::Bool(_) | Self::Builtin(Builtin::IsAligned(_)) => Type::Bool,
            Self::Integer(value) if value.unsigned_abs() > i32::MAX as u64 => Type::Long,
            Self::Integer(_) | Self::Builtin(_) | Self::Unary(Unary::Narrow, _) => Type::Int,
            Self::Real(_) | Self::Unary(Unary::Re | Unary::Im, _) => Type::Real,
            Self::Unary(Unary::ToReal | Unary::Function(_), _) => Type::Real,
            Self::Variable(Variable { ty, .. }) | Self::Parameter(_, ty) => *ty,
            Self::Unary(Unary::Widen, _) => Type::Long,
            Self::Unary(Unary::Negate | Unary::Not, operand) => operand.ty(),
            Self::Binary(Binary::Less | Binary::Equal, _) => Type::Bool,
            Self::Binary(Binary::Pair, _) => Type::Complex,
            Self::Binary(_, operands) => operands[0].ty(),
            Self::Select(operands) => operands[1].ty(),
        }
    }

    /// Zero, or false.
    pub fn zero(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::FALSE,
            Type::Int | Type::Long => Self::Integer(0).cast(ty),
            Type::Real => 0.0.into(),
            Type::Complex => Self::pair(0.0, 0.0),
        }
    }

    /// The complex number with these parts.
    pub fn pair(re: impl Into<Self>, im: impl Into<Self>) -> Self {
        Self::binary(Binary::Pair, re.into(), im.into())
    }

    /// The real part.
    pub fn re(&self) -> Self {
        self.part(Unary::Re, 0)
    }

    /// The imaginary part.
    pub fn im(&self) -> Self {
        self.part(Unary::Im, 1)
    }

    fn part(&self, part: Unary, place: usize) -> Self {
        assert_eq!(self.ty(), Type::Complex, "{part:?} of {self:?}");
        match self {
            Self::Binary(Binary::Pair, parts) => parts[place].clone(),
            _ => Self::Unary(part, Box::new(self.clone())),
        }
    }

    /// The real that is nearest to this integer.
    pub fn to_real(&self) -> Self {
        assert!(self.ty().is_integer(), "{self:?} is no integer");
        Self::Unary(Unary::ToReal, Box::new(self.clone()))
    }

    /// The value as a `ty`, which is its own type or the other integer.
    pub fn cast(self, ty: Type) -> Self {
        match (self.ty(), ty) {
            (Type::Int, Type::Long) => Self::Unary(Unary::Widen, Box::new(self)),
            (Type::Long, Type::Int) => Self::Unary(Unary::Narrow, Box::new(self)),
            (own, _) => {
                assert_eq!(own, ty, "{self:?}");
                self
            }
        }
    }

    /// An operation on two values of one type, or on two integers, of which the wider counts.
    pub fn binary(operation: Binary, a: Self, b: Self) -> Self {
        let ty = a.ty().max(b.ty());
        let is_ordered = ty.is_integer() || ty == Type::Real;
        let applies = match operation {
            Binary::Add | Binary::Multiply => ty != Type::Bool,
            Binary::Subtract | Binary::Divide | Binary::Less | Binary::Equal => is_ordered,
            Binary::Remainder | Binary::BitAnd => ty.is_integer(),
            Binary::ShiftLeft | Binary::ShiftRight => ty.is_integer(),
            Binary::MultiplyConjugate => ty == Type::Complex,
            Binary::And | Binary::Or => ty == Type::Bool,
            Binary::Hypot | Binary::Pair => ty == Type::Real,
            Binary::Atan2 | Binary::Power | Binary::CopySign => ty == Type::Real,
        };
        assert!(applies, "{operation:?} of {a:?} and {b:?}");
        Self::Binary(operation, Box::new([a.cast(ty), b.cast(ty)]))
    }

    /// `self < other`.
    pub fn less(&self, other: impl Into<Self>) -> Self {
        Self::binary(Binary::Less, self.clone(), other.into())
    }

    /// `self == other`.
    pub fn equals(&self, other: impl Into<Self>) -> Self {
        Self::binary(Binary::Equal, self.clone(), other.into())
    }

    /// Whether both conditions hold.
    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Bool(false), _) | (_, Self::Bool(false)) => Self::FALSE,
            (Self::Bool(true), rest) | (rest, Self::Bool(true)) => rest.clone(),
            _ => Self::binary(Binary::And, self.clone(), other.clone()),
        }
    }

    /// Whether either does.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Bool(true), _) | (_, Self::Bool(true)) => Self::TRUE,
            (Self::Bool(false), rest) | (rest, Self::Bool(false)) => rest.clone(),
            _ => Self::binary(Binary::Or, self.clone(), other.clone()),
        }
    }

    /// `yes` where this condition holds, and `no` elsewhere.
    pub fn select(&self, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        let (yes, no) = (yes.into(), no.into());
        let ty = yes.ty().max(no.ty());
        match self {
            Self::Bool(holds) => if *holds { yes } else { no }.cast(ty),
            _ => Self::Select(Box::new([self.clone().cast(Type::Bool), yes.cast(ty), no.cast(ty)])),
        }
    }
}

impl From<Variable> for Expr {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

impl From<Builtin> for Expr {
    fn from(builtin: Builtin) -> Self {
        Self::Builtin(builtin)
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::Real(value.to_bits())
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::Integer(value)
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Self {
        Self::Integer(value.into())
    }
}

impl From<usize> for Expr {
    fn from(value: usize) -> Self {
        Self::Integer(value as i64)
    }
}

/// Arithmetic on expressions and on references to them, with anything that converts to one.
macro_rules! operators {
    ($($name:ident $method:ident $operation:ident),*) => {$(
        impl<T: Into<Expr>> $name<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                Expr::binary(Binary::$operation, self, other.into())
            }
        }

        impl<T: Into<Expr>> $name<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.clone().$method(other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder);

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        assert!(!matches!(self.ty(), Type::Bool | Type::Complex), "the negative of {self:?}");
        Self::Unary(Unary::Negate, Box::new(self))
    }
}

impl Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Bool(holds) => Self::Bool(!holds),
            _ => Self::Unary(Unary::Not, Box::new(self.cast(Type::Bool))),
        }
    }
}
