//! Builds one function, statement by statement.

use std::collections::HashMap;

use super::{Address, Expr, Function, Statement, Type, Variable};

/// A function that is being built. Each `open_` method starts a block that [`close`](Self::close) ends.
#[derive(Debug)]
pub struct Builder {
    parameters: Vec<Variable>,
    variables: usize,
    /// The open blocks, the function's own first.
    blocks: Vec<Block>,
    /// For each `open_` call that is not yet closed, whether it needed a block.
    opened: Vec<bool>,
}

#[derive(Debug, Default)]
struct Block {
    header: Header,
    body: Vec<Statement>,
    /// The variables that hold values which are worth finding again.
    known: HashMap<Known, Variable>,
}

#[derive(Debug, Default)]
enum Header {
    #[default]
    Plain,
    If(Expr),
    Else(Expr, Vec<Statement>),
    Loop(Variable, Expr),
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Known {
    Value(Expr),
    Element(Type, Address),
}

impl Default for Builder {
    fn default() -> Self {
        let blocks = vec![Block::default()];
        Self { parameters: Vec::new(), variables: 0, blocks, opened: Vec::new() }
    }
}

impl Builder {
    /// The function, whose blocks are all closed.
    pub fn finish(mut self, name: impl Into<String>, results: Vec<Expr>) -> Function {
        assert!(self.opened.is_empty(), "a block is still open");
        let body = std::mem::take(&mut self.block().body);
        let Self { parameters, variables, .. } = self;
        Function { name: name.into(), parameters, body, results, variables }
    }

    /// A new variable, for a statement that gives it a value.
    pub fn variable(&mut self, stem: &'static str, ty: Type) -> Variable {
        self.variables += 1;
        Variable { id: self.variables - 1, ty, stem }
    }

    /// The function's next parameter.
    pub fn parameter(&mut self, stem: &'static str, ty: Type) -> Variable {
        let variable = self.variable(stem, ty);
        self.parameters.push(variable);
        variable
    }

    /// Adds a statement to the innermost block.
    pub fn push(&mut self, statement: Statement) {
        self.block().body.push(statement);
    }

    /// Adds a line for people to read.
    pub fn comment(&mut self, text: impl Into<String>) {
        self.push(Statement::Comment(text.into()));
    }

    /// Names a value.
    pub fn bind(&mut self, stem: &'static str, value: Expr) -> Variable {
        let variable = self.variable(stem, value.ty());
        self.push(Statement::Let(variable, value));
        variable
    }

    /// Names a value that reads no declared variable, unless an open block has named it already.
    pub fn bind_once(&mut self, stem: &'static str, value: Expr) -> Variable {
        self.once(Known::Value(value.clone()), |builder| builder.bind(stem, value))
    }

    /// A variable that may be assigned to, with its first value.
    pub fn declare(&mut self, stem: &'static str, value: Expr) -> Variable {
        let variable = self.variable(stem, value.ty());
        self.push(Statement::Declare(variable, value));
        variable
    }

    /// Changes a declared variable.
    pub fn assign(&mut self, variable: Variable, value: Expr) {
        self.push(Statement::Assign(variable, value.cast(variable.ty)));
    }

    /// Names an element where `guard` holds, and zero elsewhere.
    pub fn load(&mut self, stem: &'static str, ty: Type, from: Address, guard: &Expr) -> Variable {
        let to = self.variable(stem, ty);
        self.push(Statement::Load { to, from, guard: guard.clone() });
        to
    }

    /// Names an element that never changes, unless an open block has named it already.
    pub fn load_once(&mut self, stem: &'static str, ty: Type, from: Address) -> Variable {
        let key = Known::Element(ty, from.clone());
        self.once(key, |builder| builder.load(stem, ty, from, &Expr::TRUE))
    }

    /// Writes an element where `guard` holds.
    pub fn store(&mut self, to: Address, value: Expr, guard: &Expr) {
        if *guard != Expr::FALSE {
            self.push(Statement::Store { to, value, guard: guard.clone() });
        }
    }

    /// Calls `callee`, which is at place `function` in its program, and names its results.
    pub fn call(&mut self, function: usize, callee: &Function, arguments: Vec<Expr>) -> Vec<Expr> {
        assert_eq!(arguments.len(), callee.parameters.len(), "the arguments of {}", callee.name);
        let typed = arguments.into_iter().zip(&callee.parameters);
        let arguments = typed.map(|(argument, parameter)| argument.cast(parameter.ty)).collect();
        let results: Vec<_> = callee.results.iter().map(|r| self.variable("y", r.ty())).collect();
        let values = results.iter().map(|&result| result.into()).collect();
        self.push(Statement::Call { function, arguments, results });
        values
    }

    /// Opens a block whose variables end with it.
    pub fn open_block(&mut self) {
        self.open(Header::Plain);
    }

    /// Opens a block that runs where `condition` holds. If it always does, its variables live on.
    pub fn open_if(&mut self, condition: &Expr) {
        if *condition == Expr::TRUE {
            self.opened.push(false);
        } else {
            self.open(Header::If(condition.clone()));
        }
    }

    /// Ends the block of an [`open_if`](Self::open_if) whose condition is not known to hold, and
    /// opens the one that runs elsewhere.
    pub fn otherwise(&mut self) {
        let Block { header: Header::If(condition), body, .. } = std::mem::take(self.block()) else {
            panic!("no branch is open");
        };
        self.block().header = Header::Else(condition, body);
    }

    /// Opens a loop of `count` rounds, and returns its counter.
    pub fn open_loop(&mut self, stem: &'static str, count: Expr) -> Variable {
        let counter = self.variable(stem, count.ty());
        self.open(Header::Loop(counter, count));
        counter
    }

    /// Ends the block that was opened last.
    pub fn close(&mut self) {
        if !self.opened.pop().expect("a block is open") {
            return;
        }
        let Block { header, body, .. } = self.blocks.pop().expect("it has a block");
        self.push(match header {
            Header::Plain => Statement::Block(body),
            Header::If(condition) => Statement::If { condition, then: body, otherwise: Vec::new() },
            Header::Else(condition, then) => Statement::If { condition, then, otherwise: body },
            Header::Loop(counter, count) => Statement::Loop { counter, count, body },
        });
    }

    fn open(&mut self, header: Header) {
        self.opened.push(true);
        self.blocks.push(Block { header, ..Block::default() });
    }

    fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("the function's own block is never closed")
    }

    fn once(&mut self, key: Known, make: impl FnOnce(&mut Self) -> Variable) -> Variable {
        if let Some(&variable) = self.blocks.iter().find_map(|block| block.known.get(&key)) {
            return variable;
        }
        let variable = make(self);
        self.block().known.insert(key, variable);
        variable
    }
}
