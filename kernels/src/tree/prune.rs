//! Takes out the branches and loops that known arguments rule out.

use super::{Binary, Expr, Program, Statement, Unary};

/// The places of some integer parameters, and their values.
type Known<'a> = &'a [(usize, i64)];

impl Program {
    /// The program for launches that pass these values for the parameters at these places.
    #[must_use]
    pub fn pruned(mut self, known: &[(usize, i64)]) -> Self {
        for function in self.functions.iter_mut().chain([&mut self.main]) {
            function.body = block(std::mem::take(&mut function.body), known);
        }
        self
    }
}

fn block(body: Vec<Statement>, known: Known) -> Vec<Statement> {
    let pruned = |statement| match statement {
        Statement::Block(body) => Some(Statement::Block(block(body, known))),
        Statement::Loop { count, .. } if integer(&count, known).is_some_and(|count| count <= 0) => {
            None
        }
        Statement::Loop { counter, count, body } => {
            Some(Statement::Loop { counter, count, body: block(body, known) })
        }
        Statement::If { condition, then, otherwise } => match folded(&condition, known) {
            Expr::Bool(holds) => {
                let taken = block(if holds { then } else { otherwise }, known);
                (!taken.is_empty()).then_some(Statement::Block(taken))
            }
            condition => {
                let (then, otherwise) = (block(then, known), block(otherwise, known));
                Some(Statement::If { condition, then, otherwise })
            }
        },
        other => Some(other),
    };
    body.into_iter().filter_map(pruned).collect()
}

fn folded(condition: &Expr, known: Known) -> Expr {
    let (operation, [a, b]) = match condition {
        Expr::Unary(Unary::Not, operand) => return !folded(operand, known),
        Expr::Binary(operation, operands) => (operation, &**operands),
        _ => return condition.clone(),
    };
    match (operation, integer(a, known).zip(integer(b, known))) {
        (Binary::And, _) => folded(a, known).and(&folded(b, known)),
        (Binary::Or, _) => folded(a, known).or(&folded(b, known)),
        (Binary::Equal, Some((a, b))) => Expr::Bool(a == b),
        (Binary::Less, Some((a, b))) => Expr::Bool(a < b),
        _ => condition.clone(),
    }
}

fn integer(expr: &Expr, known: Known) -> Option<i64> {
    match expr {
        Expr::Integer(value) => Some(*value),
        Expr::Parameter(place, _) => known.iter().find(|own| own.0 == *place).map(|own| own.1),
        Expr::Unary(Unary::Narrow, operand) => Some((integer(operand, known)? as i32).into()),
        Expr::Binary(Binary::Subtract, operands) => {
            integer(&operands[0], known)?.checked_sub(integer(&operands[1], known)?)
        }
        _ => None,
    }
}
