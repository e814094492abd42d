//! Small transforms in registers, written as straight-line functions.
//!
//! Coprime factors are combined by the prime-factor index map, prime powers by Cooley and Tukey's
//! split, and an odd prime by the sums and differences of its mirrored inputs. A multiplication by
//! a constant is never written where it arises: it rides along with the value until the next
//! addition, where `a·x + b·y = a·(x + (b/a)·y)` makes it one fused multiply-add.

use std::collections::HashMap;
use std::fmt::Write;

use crossfft_core::Precision;
use num_complex::Complex64;

use super::code::Known;
use super::dialect::literal;
use crate::generator::integers::butterfly_split;
use crate::generator::tables::root;

/// A real number: `factor` times a numbered temporary. A factor of zero is zero.
#[derive(Clone, Copy)]
struct Term {
    id: usize,
    factor: f64,
}

impl Term {
    const ZERO: Self = Self { id: 0, factor: 0.0 };

    fn times(self, factor: f64) -> Self {
        Self { id: self.id, factor: self.factor * factor }
    }
}

#[derive(Clone, Copy)]
struct Pair(Term, Term);

impl Pair {
    const ZERO: Self = Self(Term::ZERO, Term::ZERO);

    fn times(self, factor: f64) -> Self {
        Self(self.0.times(factor), self.1.times(factor))
    }

    fn times_i(self) -> Self {
        Self(self.1.times(-1.0), self.0)
    }

    fn conjugate(self) -> Self {
        Self(self.0, self.1.times(-1.0))
    }
}

struct Writer {
    precision: Precision,
    inverse: bool,
    text: String,
    temporaries: HashMap<String, usize>,
}

/// The function `name`, which transforms an array in place. `inputs` says what is known of each.
pub(super) fn function(
    name: &str,
    inputs: &[Known],
    inverse: bool,
    precision: Precision,
) -> String {
    let text = format!("INLINE void {name}(real2* v) {{\n");
    let mut writer = Writer { precision, inverse, text, temporaries: HashMap::new() };
    let mut values = Vec::new();
    for (j, &known) in inputs.iter().enumerate() {
        let mut part = |part: &str, present: bool| {
            if present { writer.term(format!("v[{j}].{part}")) } else { Term::ZERO }
        };
        values.push(Pair(part("x", known != Known::Zero), part("y", known == Known::Nothing)));
    }
    for (k, Pair(re, im)) in writer.transform(&values).into_iter().enumerate() {
        let (re, im) = (writer.product(re), writer.product(im));
        let _ = writeln!(writer.text, "  v[{k}] = pair({re}, {im});");
    }
    writer.text + "}\n\n"
}

impl Writer {
    fn term(&mut self, expression: String) -> Term {
        let next = self.temporaries.len();
        let id = *self.temporaries.entry(expression).or_insert_with_key(|expression| {
            let _ = writeln!(self.text, "  const real t{next} = {expression};");
            next
        });
        Term { id, factor: 1.0 }
    }

    fn product(&self, Term { id, factor }: Term) -> String {
        match factor {
            0.0 => "0".into(),
            1.0 => format!("t{id}"),
            -1.0 => format!("-t{id}"),
            _ => format!("{} * t{id}", literal(factor, self.precision)),
        }
    }

    fn add_terms(&mut self, a: Term, b: Term) -> Term {
        if a.factor == 0.0 || b.factor == 0.0 {
            return if a.factor == 0.0 { b } else { a };
        }
        // Keeping a factor of ±1 leaves nothing pending; otherwise the ratio stays below one.
        let rank = |term: Term| (term.factor.abs() == 1.0, term.factor.abs(), usize::MAX - term.id);
        let (kept, other) = if rank(a) >= rank(b) { (a, b) } else { (b, a) };
        let ratio = other.factor / kept.factor;
        let sign = if ratio < 0.0 { '-' } else { '+' };
        let other = self.product(Term { id: other.id, factor: ratio.abs() });
        self.term(format!("t{} {sign} {other}", kept.id)).times(kept.factor)
    }

    fn add(&mut self, a: Pair, b: Pair) -> Pair {
        Pair(self.add_terms(a.0, b.0), self.add_terms(a.1, b.1))
    }

    fn root(&self, k: usize, n: usize) -> Complex64 {
        if self.inverse { root(k as u128, n).conj() } else { root(k as u128, n) }
    }

    fn transform(&mut self, x: &[Pair]) -> Vec<Pair> {
        match (x, butterfly_split(x.len())) {
            (_, Some((a, b))) => self.composite(x, a, b),
            (&[p, q], _) => vec![self.add(p, q), self.add(p, q.times(-1.0))],
            _ => self.odd_prime(x),
        }
    }

    /// `b` transforms of length `a`, then `a` of length `b`.
    fn composite(&mut self, x: &[Pair], a: usize, b: usize) -> Vec<Pair> {
        let n = a * b;
        let coprime = !b.is_multiple_of(a);
        let real = x.iter().all(|value| value.1.factor == 0.0);
        let step = if coprime { a } else { 1 };
        let columns: Vec<_> = (0..b)
            .map(|j| self.transform(&(0..a).map(|i| x[(i * b + j * step) % n]).collect::<Vec<_>>()))
            .collect();
        let mut out = vec![Pair::ZERO; n];
        // The rows past the middle of a real transform mirror those before it.
        for row in 0..if real { a / 2 + 1 } else { a } {
            let mut values = Vec::new();
            for (j, column) in columns.iter().enumerate() {
                let w = self.root(if coprime { 0 } else { row * j }, n);
                values.push(self.add(column[row].times(w.re), column[row].times_i().times(w.im)));
            }
            let values = self.transform(&values);
            for k in (row..n).step_by(a) {
                out[k] = values[if coprime { k % b } else { k / a }];
                if real && row != 0 && 2 * row != a {
                    out[n - k] = out[k].conjugate();
                }
            }
        }
        out
    }

    fn odd_prime(&mut self, x: &[Pair]) -> Vec<Pair> {
        let n = x.len();
        let mirrored: Vec<_> = (1..=n / 2)
            .map(|j| (self.add(x[j], x[n - j]), self.add(x[j], x[n - j].times(-1.0))))
            .collect();
        let mut out = vec![mirrored.iter().fold(x[0], |total, pair| self.add(total, pair.0)); n];
        for k in 1..=n / 2 {
            let (mut even, mut odd) = (x[0], Pair::ZERO);
            for (j, &(sum, difference)) in mirrored.iter().enumerate() {
                let w = self.root((j + 1) * k, n);
                even = self.add(even, sum.times(w.re));
                odd = self.add(odd, difference.times(w.im));
            }
            out[k] = self.add(even, odd.times_i());
            out[n - k] = self.add(even, odd.times_i().times(-1.0));
        }
        out
    }
}
