//! The statements of one butterfly.

use std::fmt;

/// A variable that holds a vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Value(usize);

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

#[derive(Default)]
pub struct Code {
    statements: Vec<String>,
    /// The expression of each value. None is computed twice.
    values: Vec<String>,
    operations: usize,
}

impl Code {
    pub fn text(&self) -> String {
        self.statements.iter().map(|statement| format!("        {statement};\n")).collect()
    }

    pub fn operations(&self) -> usize {
        self.operations
    }

    pub fn get(&mut self, index: usize) -> Value {
        self.value(format!("get({index})"))
    }

    pub fn put(&mut self, index: usize, value: Value) {
        self.statements.push(format!("put({index}, {value})"));
    }

    /// Makes the optimiser work out a value before all that follows.
    pub fn pin(&mut self, value: Value) {
        self.statements.push(format!("{value}.pin()"));
    }

    /// `re` in every real part, and `im` in every imaginary one.
    pub fn constant(&mut self, re: f64, im: f64) -> Value {
        // Any vector proves the instruction set, and the first is an input.
        self.value(format!("{}.constant({re:?}, {im:?})", Value(0)))
    }

    /// The result of one of `Vector`'s methods.
    pub fn operation(&mut self, receiver: Value, method: &str, arguments: &[Value]) -> Value {
        let arguments: Vec<_> = arguments.iter().map(Value::to_string).collect();
        let known = self.values.len();
        let result = self.value(format!("{receiver}.{method}({})", arguments.join(", ")));
        self.operations += self.values.len() - known;
        result
    }

    fn value(&mut self, expression: String) -> Value {
        if let Some(index) = self.values.iter().position(|known| *known == expression) {
            return Value(index);
        }
        let value = Value(self.values.len());
        self.statements.push(format!("let {value} = {expression}"));
        self.values.push(expression);
        value
    }
}
