//! What a pointwise kernel is told about its problem: its parameters, and the codes that they hold.

use crossfft_core::Precision;
use crossfft_core::problem::Op;

use super::operand::Operand;
use super::tiles::{DIRECT_RANK, Fields};
use crate::tree::{Array, Expr, Parameter, ParameterKind, Type};

/// The code of an operation is its place here.
const OPS: [Op; 9] = [
    Op::Fill,
    Op::Copy,
    Op::Scale,
    Op::Conjugate,
    Op::Multiply,
    Op::MultiplyConjugate,
    Op::Magnitude,
    Op::Power,
    Op::Sign,
];

/// The parameters that select a kernel's branches.
pub(super) const SELECTORS: [&str; 6] =
    ["op", "accumulates", "input_form", "output_form", "factor_form", "rank"];

/// The code of an operation, if the kernels have it.
pub(super) fn op_code(op: Op) -> Option<usize> {
    OPS.iter().position(|&known| known == op)
}

/// How a kernel finds its elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Indexing {
    Dense,
    Strided,
}

impl Indexing {
    /// The elements of one thread: enough bytes in flight to fill the memory bus.
    pub(super) fn unroll(self, precision: Precision) -> usize {
        if self == Self::Dense && precision == Precision::Single { 8 } else { 4 }
    }
}

/// The parameters of a kernel, as its statements name them.
pub(super) struct Signature {
    pub input: Operand,
    pub output: Operand,
    pub factor: Operand,
    op: Expr,
    pub accumulates: Expr,
    pub shape: Shape,
    pub alpha: Expr,
}

pub(super) enum Shape {
    Dense(Dense),
    Strided(Box<Strided>),
}

/// Contiguous operands, of which the factor may repeat.
pub(super) struct Dense {
    pub count: Expr,
    pub factor_period: Expr,
    /// The threads of a group, modulo that period.
    pub factor_step: Expr,
}

pub(super) struct Strided {
    pub sum: Sum,
    pub rank: Expr,
    /// The fields of the dimensions past [`DIRECT_RANK`].
    pub more: Array,
    pub dims: [Fields<Expr>; DIRECT_RANK],
}

/// The axis that products are summed along.
pub(super) struct Sum {
    pub terms: Expr,
    pub input_stride: Expr,
    pub factor_stride: Expr,
}

impl Signature {
    /// The signature, and its parameters in the order in which [`launch`](super::launch) gives them.
    pub fn new(indexing: Indexing) -> (Self, Vec<Parameter>) {
        let mut list = List::default();
        let input = ["input", "input_imag"].map(|name| list.add(name, ParameterKind::Source));
        let output = ["output", "output_imag"].map(|name| list.add(name, ParameterKind::Sink));
        let factor = list.add("factor", ParameterKind::Source);
        let [op, accumulates, input_form, output_form, factor_form] =
            ["op", "accumulates", "input_form", "output_form", "factor_form"]
                .map(|name| list.long(name).cast(Type::Int));
        let shape = match indexing {
            Indexing::Dense => Shape::Dense(list.dense()),
            Indexing::Strided => Shape::Strided(Box::new(list.strided())),
        };
        let [re, im] = ["alpha_re", "alpha_im"].map(|name| list.scalar(name, Type::Real));
        let signature = Self {
            input: Operand { array: input[0], imag: Some(input[1]), form: input_form },
            output: Operand { array: output[0], imag: Some(output[1]), form: output_form },
            factor: Operand { array: factor, imag: None, form: factor_form },
            op,
            accumulates: !accumulates.equals(0),
            shape,
            alpha: Expr::pair(re, im),
        };
        (signature, list.0)
    }

    /// Whether the problem's operation is this one.
    pub fn is(&self, op: Op) -> Expr {
        self.op.equals(op_code(op).expect("the kernels have it"))
    }
}

#[derive(Default)]
struct List(Vec<Parameter>);

impl List {
    /// Adds a parameter, and returns its place.
    fn add(&mut self, name: &str, kind: ParameterKind) -> usize {
        self.0.push(Parameter::new(name, kind));
        self.0.len() - 1
    }

    fn scalar(&mut self, name: &str, ty: Type) -> Expr {
        Expr::Parameter(self.add(name, ParameterKind::Scalar(ty)), ty)
    }

    fn long(&mut self, name: &str) -> Expr {
        self.scalar(name, Type::Long)
    }

    fn dense(&mut self) -> Dense {
        Dense {
            count: self.long("count"),
            factor_period: self.long("factor_period"),
            factor_step: self.long("factor_step"),
        }
    }

    fn strided(&mut self) -> Strided {
        Strided {
            sum: Sum {
                terms: self.long("terms"),
                input_stride: self.long("input_term_stride"),
                factor_stride: self.long("factor_term_stride"),
            },
            rank: self.long("rank").cast(Type::Int),
            more: Array::Device(self.add("more_dims", ParameterKind::Table)),
            dims: std::array::from_fn(|k| {
                Fields::from_fn(|_, name| self.long(&format!("dim{k}_{name}")))
            }),
        }
    }
}
