//! Every pointwise problem as one program: `y = op(x, w, α)`, for a few elements in each thread.
//!
//! Branches on the operation are uniform, and lie outside a thread's elements. A thread reads
//! before it writes, so an element may be its own output.

use crossfft_core::Precision;
use crossfft_core::problem::Op;

use super::operand::{Form, Position};
use super::positions::{self, Positions};
use super::signature::{Indexing, Shape, Signature, Sum};
use crate::tree::{Binary, Builder, Expr, GroupShape, Program, Type, Variable};

pub(super) fn program(precision: Precision, indexing: Indexing, threads: usize) -> Program {
    let (signature, parameters) = Signature::new(indexing);
    let (mut code, unroll) = (Builder::default(), indexing.unroll(precision));
    let at = match &signature.shape {
        Shape::Dense(shape) => positions::dense(&mut code, shape, threads, unroll),
        Shape::Strided(shape) => positions::strided(&mut code, shape, unroll),
    };
    let values = (0..unroll).map(|_| code.declare("y", Expr::zero(Type::Complex))).collect();
    let mut body = Body { code, signature: &signature, at, values };
    body.read();
    body.apply();
    body.scale();
    body.write();

    let word = if indexing == Indexing::Dense { "dense" } else { "strided" };
    // Left alone, the compiler spends so many registers on indices that too few loads are in flight.
    let occupancy = if precision == Precision::Single { 4 } else { 3 };
    Program {
        name: format!("pointwise_{word}_{precision}"),
        summary: format!("any pointwise operation on {word} arrays"),
        precision,
        parameters,
        shared: Vec::new(),
        group: GroupShape { threads, occupancy, cluster: 1 },
        functions: Vec::new(),
        main: body.code.finish("main", Vec::new()),
    }
}

struct Body<'a> {
    code: Builder,
    signature: &'a Signature,
    at: Positions,
    /// The thread's results so far.
    values: Vec<Variable>,
}

impl Body<'_> {
    fn multiplies(&self) -> Expr {
        self.signature.is(Op::Multiply).or(&self.signature.is(Op::MultiplyConjugate))
    }

    /// Replaces each result, where `condition` holds.
    fn update(&mut self, condition: &Expr, new: impl Fn(&mut Builder, Expr) -> Expr) {
        self.code.open_if(condition);
        for &value in &self.values {
            let new = new(&mut self.code, value.into());
            self.code.assign(value, new);
        }
        self.code.close();
    }

    fn set(&mut self, new: Vec<Variable>) {
        self.values.iter().zip(new).for_each(|(&value, new)| self.code.assign(value, new.into()));
    }

    /// Starts each result as the input, or as its product with the factor.
    fn read(&mut self) {
        let signature = self.signature;
        self.code.comment("Read");
        self.code.open_if(&self.multiplies());
        match &signature.shape {
            Shape::Dense(shape) => {
                let factor = positions::repeating(&mut self.code, shape, &self.at.output);
                let products = self.products(&self.at.input.clone(), &factor);
                self.set(products);
            }
            Shape::Strided(shape) => self.sum_products(&shape.sum),
        }
        self.code.otherwise();
        self.code.open_if(&!signature.input.is(Form::Absent));
        let input = signature.input.load(&mut self.code, "x", &self.at.input);
        self.set(input);
        self.code.close();
        self.code.close();
    }

    fn products(&mut self, input_at: &[Position], factor_at: &[Position]) -> Vec<Variable> {
        let Signature { input, factor, .. } = self.signature;
        let x = input.load(&mut self.code, "x", input_at);
        let w = factor.load(&mut self.code, "w", factor_at);
        self.code.open_if(&self.signature.is(Op::MultiplyConjugate));
        w.iter().for_each(|&w| self.code.assign(w, conjugate(&w.into())));
        self.code.close();
        let w: Vec<_> = w.into_iter().map(Expr::from).collect();
        multiply(&mut self.code, (&x, &input.is(Form::Real)), (&w, &factor.is(Form::Real)));
        x
    }

    fn sum_products(&mut self, sum: &Sum) {
        // Offsets that move on in place take fewer registers than ones worked out from the term.
        let mut cursors = |first: &[Position]| -> (Vec<_>, Vec<_>) {
            let cursor = |at: &Position| {
                let offset = self.code.declare("term_at", at.offset.clone());
                (offset, Position { offset: offset.into(), ..at.clone() })
            };
            first.iter().map(cursor).unzip()
        };
        let (input, factor) = (cursors(&self.at.input), cursors(&self.at.factor));
        let term = Expr::from(self.code.open_loop("term", sum.terms.clone()));
        let products = self.products(&input.1, &factor.1);
        for (offsets, stride) in [(input.0, &sum.input_stride), (factor.0, &sum.factor_stride)] {
            offsets.into_iter().for_each(|offset| self.code.assign(offset, stride + offset));
        }
        // Adding the first term to zero would lose the sign of a negative zero.
        for (&value, product) in self.values.iter().zip(products) {
            self.code.assign(value, term.equals(0).select(product, Expr::from(value) + product));
        }
        self.code.close();
    }

    /// The operations on one number.
    fn apply(&mut self) {
        let signature = self.signature;
        let magnitude = |z: &Expr| Expr::binary(Binary::Hypot, z.re(), z.im());
        self.code.comment("Apply the operation");
        self.update(&signature.is(Op::Conjugate), |_, z| conjugate(&z));
        self.update(&signature.is(Op::Magnitude), |_, z| Expr::pair(magnitude(&z), 0.0));
        self.update(&signature.is(Op::Power), |_, z| {
            Expr::pair(z.re() * z.re() + z.im() * z.im(), 0.0)
        });
        self.update(&signature.is(Op::Sign), |code, z| {
            let size = Expr::from(code.bind("size", magnitude(&z)));
            let im = signature.input.is(Form::Real).select(0.0, z.im() / &size);
            size.equals(0.0).select(&z, Expr::pair(z.re() / &size, im))
        });
    }

    /// Multiplies by `α`, which a fill takes as it is and a copy ignores.
    fn scale(&mut self) {
        let signature @ Signature { input, factor, alpha, .. } = self.signature;
        self.code.comment("Scale");
        self.update(&signature.is(Op::Fill), |_, _| alpha.clone());
        self.code.open_if(&!signature.is(Op::Fill).or(&signature.is(Op::Copy)));
        let has_real_operands = input.is(Form::Real).and(&!factor.is(Form::Interleaved));
        let is_real =
            has_real_operands.or(&signature.is(Op::Magnitude)).or(&signature.is(Op::Power));
        let is_real = self.code.bind("is_real", is_real).into();
        let alphas = vec![alpha.clone(); self.values.len()];
        multiply(&mut self.code, (&self.values, &is_real), (&alphas, &alpha.im().equals(0.0)));
        self.code.close();
    }

    fn write(&mut self) {
        let Signature { output, accumulates, .. } = self.signature;
        self.code.comment("Write");
        self.code.open_if(accumulates);
        let earlier = output.load(&mut self.code, "earlier", &self.at.output);
        for (&value, earlier) in self.values.iter().zip(earlier) {
            self.code.assign(value, Expr::from(earlier) + value);
        }
        self.code.close();
        output.store(&mut self.code, &self.values, &self.at.output);
    }
}

fn conjugate(z: &Expr) -> Expr {
    Expr::pair(z.re(), -z.im())
}

/// Multiplies each of `values` by its factor. Each side comes with whether it is real: it then has
/// no imaginary part, so that an infinity never meets a zero that is not there.
fn multiply(
    code: &mut Builder,
    (values, is_real): (&[Variable], &Expr),
    (factors, factor_is_real): (&[Expr], &Expr),
) {
    let each = |code: &mut Builder, product: &dyn Fn(Expr, &Expr) -> Expr| {
        values.iter().zip(factors).for_each(|(&a, b)| code.assign(a, product(a.into(), b)));
    };
    code.open_if(factor_is_real);
    each(code, &|a, b| Expr::pair(a.re() * b.re(), is_real.select(0.0, a.im() * b.re())));
    code.otherwise();
    code.open_if(is_real);
    each(code, &|a, b| Expr::pair(a.re() * b.re(), a.re() * b.im()));
    code.otherwise();
    each(code, &|a, b| a * b);
    code.close();
    code.close();
}
