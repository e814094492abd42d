//! Small transforms in registers, written as straight-line functions.
//!
//! Coprime factors are combined by the prime-factor index map, prime powers by Cooley and Tukey's
//! split, and an odd prime by the sums and differences of its mirrored inputs. A multiplication by
//! a constant is never written where it arises: it rides along with the value until the next
//! addition, where `a·x + b·y = a·(x + (b/a)·y)` makes it one fused multiply-add.

use crossfft_core::math::root_of_unity;
use num_complex::Complex64;

use super::value::Known;
use crate::generator::butterfly::split;
use crate::tree::{Builder, Expr, Function, Type, Variable};

/// A real number: `factor` times a temporary. A factor of zero is zero.
#[derive(Clone, Copy)]
struct Term {
    temporary: Variable,
    factor: f64,
}

impl Term {
    const ZERO: Self =
        Self { temporary: Variable { id: 0, ty: Type::Real, stem: "t" }, factor: 0.0 };

    fn times(self, factor: f64) -> Self {
        Self { factor: self.factor * factor, ..self }
    }

    fn expr(self) -> Expr {
        match self.factor {
            0.0 => 0.0.into(),
            1.0 => self.temporary.into(),
            -1.0 => -Expr::from(self.temporary),
            factor => Expr::from(factor) * self.temporary,
        }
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
    inverse: bool,
    builder: Builder,
}

/// The function `name`, which takes one value for each of `inputs` and gives their transform.
/// `inputs` says what is known of each.
pub(super) fn function(name: String, inputs: &[Known], inverse: bool) -> Function {
    let mut writer = Writer { inverse, builder: Builder::default() };
    let parameters: Vec<_> =
        inputs.iter().map(|_| Expr::from(writer.builder.parameter("x", Type::Complex))).collect();
    let mut values = Vec::new();
    for (x, &known) in parameters.iter().zip(inputs) {
        let mut part = |part, present| if present { writer.term(part) } else { Term::ZERO };
        values
            .push(Pair(part(x.re(), known != Known::Zero), part(x.im(), known == Known::Nothing)));
    }
    let outputs = writer.transform(&values).into_iter();
    let results = outputs.map(|Pair(re, im)| Expr::pair(re.expr(), im.expr())).collect();
    writer.builder.finish(name, results)
}

impl Writer {
    fn term(&mut self, value: Expr) -> Term {
        Term { temporary: self.builder.bind_once("t", value), factor: 1.0 }
    }

    fn add_terms(&mut self, a: Term, b: Term) -> Term {
        if a.factor == 0.0 || b.factor == 0.0 {
            return if a.factor == 0.0 { b } else { a };
        }
        // Keeping a factor of ±1 leaves nothing pending; otherwise the ratio stays below one.
        let rank = |Term { temporary, factor }: Term| {
            (factor.abs() == 1.0, factor.abs(), std::cmp::Reverse(temporary.id))
        };
        let (kept, other) = if rank(a) >= rank(b) { (a, b) } else { (b, a) };
        let ratio = other.factor / kept.factor;
        let (first, second) = (Expr::from(kept.temporary), Term { factor: ratio.abs(), ..other });
        let sum = if ratio < 0.0 { first - second.expr() } else { first + second.expr() };
        self.term(sum).times(kept.factor)
    }

    fn add(&mut self, a: Pair, b: Pair) -> Pair {
        Pair(self.add_terms(a.0, b.0), self.add_terms(a.1, b.1))
    }

    fn root(&self, k: usize, n: usize) -> Complex64 {
        if self.inverse { root_of_unity(k, n).conj() } else { root_of_unity(k, n) }
    }

    fn transform(&mut self, x: &[Pair]) -> Vec<Pair> {
        match (x, split(x.len())) {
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
