//! Writes the statements of a kernel's body. A pure expression is computed once in each scope.

use std::collections::HashMap;
use std::fmt::Write;

use super::index::{Condition, Index, Variable};

/// What is known of a complex value, which lets a butterfly skip work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Known {
    Zero,
    Real,
    Nothing,
}

/// A complex value: a `real2` of the generated source.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub name: String,
    pub known: Known,
}

impl Value {
    pub fn zero() -> Self {
        Self { name: "pair(0, 0)".into(), known: Known::Zero }
    }
}

#[derive(Debug)]
pub(super) struct Code {
    text: String,
    names: usize,
    /// For each open block, the number of the name given to each pure expression.
    scopes: Vec<HashMap<String, usize>>,
    /// Whether each block opened so far has braces. One that always runs needs none.
    braces: Vec<bool>,
}

impl Code {
    pub fn new() -> Self {
        Self { text: String::new(), names: 0, scopes: vec![HashMap::new()], braces: Vec::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{:2$}{}", "", line.as_ref(), 2 * self.scopes.len());
    }

    pub fn open(&mut self, header: &str) {
        self.line(format!("{header}{{"));
        self.scopes.push(HashMap::new());
        self.braces.push(true);
    }

    /// Opens a block that runs where `condition` holds.
    pub fn open_if(&mut self, condition: &Condition) {
        match condition {
            Condition::Known(true) => self.braces.push(false),
            Condition::Known(false) => self.open("if (0) "),
            Condition::Text(text) => self.open(&format!("if ({text}) ")),
        }
    }

    pub fn close(&mut self) {
        if self.braces.pop() == Some(true) {
            self.scopes.pop();
            self.line("}");
        }
    }

    /// Writes a statement that runs where `condition` holds.
    pub fn line_if(&mut self, condition: &Condition, statement: &str) {
        match condition {
            Condition::Known(true) => self.line(statement),
            Condition::Known(false) => {}
            Condition::Text(text) => self.line(format!("if ({text}) {statement}")),
        }
    }

    /// A number that no name has yet.
    pub fn fresh(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn bind_once(&mut self, declaration: &str, expression: &str) -> usize {
        let key = format!("{declaration} {expression}");
        if let Some(&id) = self.scopes.iter().find_map(|scope| scope.get(&key)) {
            return id;
        }
        let id = self.fresh();
        self.line(format!("const {declaration}{id} = {expression};"));
        self.scopes.last_mut().map(|scope| scope.insert(key, id));
        id
    }

    /// Names a complex expression.
    pub fn value(&mut self, expression: &str, known: Known) -> Value {
        let id = self.fresh();
        self.line(format!("const real2 v{id} = {expression};"));
        Value { name: format!("v{id}"), known }
    }

    /// Names a complex expression that depends on tables alone.
    pub fn constant(&mut self, expression: &str) -> String {
        format!("w{}", self.bind_once("real2 w", expression))
    }

    /// `value` times the complex `factor`, or times its conjugate.
    pub fn multiply(&mut self, value: &Value, factor: &str, conjugate: bool) -> Value {
        let name = &value.name;
        let product = match (value.known, conjugate) {
            (Known::Zero, _) => return Value::zero(),
            (Known::Real, false) => format!("stretch({factor}, {name}.x, {name}.x)"),
            (Known::Real, true) => format!("stretch({factor}, {name}.x, -{name}.x)"),
            (Known::Nothing, false) => format!("times({name}, {factor})"),
            (Known::Nothing, true) => format!("times_conjugate({name}, {factor})"),
        };
        self.value(&product, Known::Nothing)
    }

    /// `value` with its parts multiplied by the reals `re` and `im`.
    pub fn stretch(&mut self, value: &Value, re: &str, im: &str) -> Value {
        if value.known == Known::Zero {
            return Value::zero();
        }
        self.value(&format!("stretch({}, {re}, {im})", value.name), value.known)
    }

    /// Names an integer expression whose values lie in `low..=high`.
    pub fn define(&mut self, expression: &str, low: i64, high: i64) -> Index {
        if low == high {
            return Index::default() + low;
        }
        let mut variable = Variable { id: 0, low, high };
        let declaration = if Index::from(variable).is_wide() { "wide i" } else { "int i" };
        variable.id = self.bind_once(declaration, expression);
        variable.into()
    }

    /// Opens a loop, and returns its counter.
    pub fn open_loop(&mut self, count: usize) -> Index {
        let id = self.fresh();
        self.line("#pragma unroll 1");
        self.open(&format!("for (int i{id} = 0; i{id} < {count}; ++i{id}) "));
        Variable { id, low: 0, high: count as i64 - 1 }.into()
    }

    /// The source of an index: one variable, perhaps plus a constant.
    pub fn text(&mut self, index: &Index) -> String {
        let varying = index.filtered(|_| true);
        let name = match varying.terms[..] {
            [] => return index.constant.to_string(),
            [(variable, 1)] => format!("i{}", variable.id),
            _ => {
                let sum = self.sum(&varying);
                let (low, high) = varying.bounds();
                let variable = self.define(&sum, low, high);
                self.text(&variable)
            }
        };
        let cast = if index.is_wide() && !varying.is_wide() { "(wide)" } else { "" };
        match index.constant {
            0 => name,
            constant if constant < 0 => format!("({cast}{name} - {})", constant.unsigned_abs()),
            constant => format!("({cast}{name} + {constant})"),
        }
    }

    /// The source of a sum, with as much of it in 32 bits as fits.
    fn sum(&mut self, index: &Index) -> String {
        let product = |cast: &str, &(variable, weight): &(Variable, i64)| match weight {
            1 => format!("{cast}i{}", variable.id),
            _ => format!("{cast}i{} * {weight}", variable.id),
        };
        if !index.is_wide() {
            return index
                .terms
                .iter()
                .map(|term| product("", term))
                .collect::<Vec<_>>()
                .join(" + ");
        }
        let limit = i64::from(i32::MAX) / index.terms.len() as i64;
        let narrow = index.filtered(|(variable, weight)| {
            variable.high.max(-variable.low).saturating_mul(weight.saturating_abs()) < limit
        });
        let wide = index.clone() - &narrow;
        let mut terms: Vec<_> = wide.terms.iter().map(|term| product("(wide)", term)).collect();
        if !narrow.terms.is_empty() {
            terms.push(self.text(&narrow));
        }
        terms.join(" + ")
    }

    /// The same value, which the caller knows to lie in `0..count` wherever it is used.
    pub fn assume_below(&mut self, index: &Index, count: usize) -> Index {
        let (low, high) = index.bounds();
        if index.as_constant().is_some() || (low >= 0 && high < count as i64) {
            return index.clone();
        }
        let text = self.text(index);
        self.define(&text, low.clamp(0, count as i64 - 1), high.min(count as i64 - 1))
    }

    /// The quotient and remainder of an index that is not negative.
    pub fn divide(&mut self, index: &Index, divisor: usize) -> (Index, Index) {
        let n = divisor as i64;
        let mut quotient = index.filtered(|term| term.1 % n == 0) + index.constant / n * n;
        let mut rest = index.clone() - &quotient;
        if rest.bounds().0 < 0 {
            (quotient, rest) = (Index::default(), index.clone());
        }
        quotient.terms.iter_mut().for_each(|term| term.1 /= n);
        quotient.constant /= n;
        let (low, high) = rest.bounds();
        if high < n {
            return (quotient, rest);
        }
        let cast = if rest.is_wide() { "(unsigned_wide)" } else { "(unsigned)" };
        let text = self.text(&rest);
        let more = self.define(&format!("{cast}{text} / {n}"), low.max(0) / n, high / n);
        (quotient + &more, self.define(&format!("{cast}{text} % {n}"), 0, n - 1))
    }

    /// The digits of `index`, fastest first. The last is whatever the others leave.
    pub fn digits(&mut self, index: &Index, sizes: &[usize]) -> Vec<Index> {
        let mut digits = Vec::new();
        let mut rest = index.clone();
        for (position, &size) in sizes.iter().enumerate() {
            if position + 1 == sizes.len() {
                digits.push(self.assume_below(&rest, size));
            } else {
                let (quotient, digit) = self.divide(&rest, size);
                digits.push(digit);
                rest = quotient;
            }
        }
        digits
    }

    pub fn below(&mut self, index: &Index, bound: usize) -> Condition {
        let ((low, high), bound) = (index.bounds(), bound as i64);
        if high < bound || low >= bound {
            return Condition::Known(high < bound);
        }
        let varying = self.text(&index.filtered(|_| true));
        Condition::Text(format!("({varying} < {})", bound - index.constant))
    }

    pub fn equals(&mut self, index: &Index, value: usize) -> Condition {
        let ((low, high), value) = (index.bounds(), value as i64);
        if value < low || value > high || low == high {
            return Condition::Known(low == high && low == value);
        }
        let varying = self.text(&index.filtered(|_| true));
        Condition::Text(format!("({varying} == {})", value - index.constant))
    }

    pub fn select(&mut self, condition: &Condition, yes: &Index, no: &Index) -> Index {
        match condition {
            Condition::Known(value) => if *value { yes } else { no }.clone(),
            Condition::Text(_) if yes == no => yes.clone(),
            Condition::Text(_) => {
                let (a, b) = (yes.bounds(), no.bounds());
                let choice = condition.choose(&self.text(yes), &self.text(no));
                self.define(&choice, a.0.min(b.0), a.1.max(b.1))
            }
        }
    }
}
