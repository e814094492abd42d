//! A formula's steps, as statements.

use std::collections::BTreeMap;

use crossfft_core::formula::{Counter, Function, Operation, Step};

use super::memory::Site;
use super::{Argument, Draft};
use crate::tree::{Binary, Expr, ParameterKind, Type, Unary};

impl Draft<'_> {
    /// The parts of the term at each site. Every load comes before any arithmetic.
    pub fn terms(&mut self, sites: &[Site]) -> Vec<Vec<Expr>> {
        let formula = self.formula;
        let mut loaded = BTreeMap::new();
        for step in &formula.steps {
            if let Step::Load { array, .. } = *step {
                loaded.entry(array).or_insert_with(|| self.load(array, sites));
            }
        }
        let term = |(place, site): (usize, &Site)| {
            let mut values: Vec<Expr> = Vec::new();
            for step in &formula.steps {
                let value = match *step {
                    Step::Constant(bits) => Expr::Real(bits),
                    Step::Scalar(scalar) => self.scalar(scalar),
                    Step::Load { array, part } => loaded[&array][place][part].clone(),
                    Step::Index(counter) => self.position(&formula.counters[counter], site),
                    Step::Unary(function, [a]) => unary(function, &values[a]),
                    Step::Binary(operation, [a, b]) => binary(operation, &values[a], &values[b]),
                    Step::Select([holds, yes, no]) => {
                        values[holds].equals(0.0).select(&values[no], &values[yes])
                    }
                };
                values.push(self.named("v", value));
            }
            formula.results.iter().map(|&result| values[result].clone()).collect()
        };
        sites.iter().enumerate().map(term).collect()
    }

    fn scalar(&mut self, scalar: usize) -> Expr {
        let (name, kind) = (format!("scalar{scalar}"), ParameterKind::Scalar(Type::Real));
        Expr::Parameter(self.parameter(name, kind, Argument::Scalar(scalar)), Type::Real)
    }

    fn position(&mut self, counter: &Counter, site: &Site) -> Expr {
        let index = self.offset(&counter.layout, site);
        match counter.period {
            Some(period) => index.less(period.div_ceil(2)).select(&index, &index - period),
            None => index,
        }
        .to_real()
    }
}

pub(super) fn unary(function: Function, a: &Expr) -> Expr {
    Expr::Unary(Unary::Function(function), Box::new(a.clone()))
}

fn binary(operation: Operation, a: &Expr, b: &Expr) -> Expr {
    let operation = match operation {
        Operation::Less => return a.less(b).select(1.0, 0.0),
        Operation::Equal => return a.equals(b).select(1.0, 0.0),
        Operation::Minimum => return a.less(b).or(&!a.equals(a)).select(a, b),
        Operation::Maximum => return b.less(a).or(&!a.equals(a)).select(a, b),
        Operation::Add => Binary::Add,
        Operation::Sub => Binary::Subtract,
        Operation::Mul => Binary::Multiply,
        Operation::Div => Binary::Divide,
        Operation::Hypot => Binary::Hypot,
        Operation::Atan2 => Binary::Atan2,
        Operation::Powf => Binary::Power,
        Operation::CopySign => Binary::CopySign,
    };
    Expr::binary(operation, a.clone(), b.clone())
}
