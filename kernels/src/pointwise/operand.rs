//! Loads and stores of a thread's elements, in whichever form an operand has at run time.
//!
//! The branch on the form is uniform and lies outside the elements, so that all of an operand's
//! loads are in flight at once.

use crate::tree::{Array, Builder, Builtin, Expr, Type, Variable};

/// How an operand is stored. A kernel is given the number.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Absent,
    Real,
    Interleaved,
    Split,
}

/// The parameters of one operand.
pub(super) struct Operand {
    pub array: usize,
    /// Its imaginary parts, if it may be split.
    pub imag: Option<usize>,
    pub form: Expr,
}

/// One element of an operand.
#[derive(Clone)]
pub(super) struct Position {
    pub offset: Expr,
    /// Whether there is such an element.
    pub exists: Expr,
}

/// One way to reach an element.
#[derive(Clone, Copy)]
enum Access {
    Complex,
    /// Interleaved parts that are aligned only as a real number is.
    Unaligned,
    Split(Array),
    Real,
}

impl Operand {
    pub fn is(&self, form: Form) -> Expr {
        self.form.equals(form as usize)
    }

    /// Names the element at each position, or zero where there is none.
    pub fn load(&self, code: &mut Builder, stem: &'static str, at: &[Position]) -> Vec<Variable> {
        let array = Array::Device(self.array);
        let values: Vec<_> =
            at.iter().map(|_| code.declare(stem, Expr::zero(Type::Complex))).collect();
        self.by_form(code, |code, access| {
            for (&value, Position { offset, exists }) in values.iter().zip(at) {
                let mut load = |ty, from| Expr::from(code.load("part", ty, from, exists));
                let element = match access {
                    Access::Complex => load(Type::Complex, array.at(offset)),
                    Access::Unaligned => Expr::pair(
                        load(Type::Real, array.at(offset * 2)),
                        load(Type::Real, array.at(offset * 2 + 1)),
                    ),
                    Access::Split(imag) => Expr::pair(
                        load(Type::Real, array.at(offset)),
                        load(Type::Real, imag.at(offset)),
                    ),
                    Access::Real => Expr::pair(load(Type::Real, array.at(offset)), 0.0),
                };
                code.assign(value, element);
            }
        });
        values
    }

    /// Writes each value whose position exists. A real operand takes the real part.
    pub fn store(&self, code: &mut Builder, values: &[Variable], at: &[Position]) {
        let array = Array::Device(self.array);
        self.by_form(code, |code, access| {
            for (&value, Position { offset, exists }) in values.iter().zip(at) {
                let value = Expr::from(value);
                let parts = match access {
                    Access::Complex => vec![(array.at(offset), value)],
                    Access::Unaligned => {
                        vec![
                            (array.at(offset * 2), value.re()),
                            (array.at(offset * 2 + 1), value.im()),
                        ]
                    }
                    Access::Split(imag) => {
                        vec![(array.at(offset), value.re()), (imag.at(offset), value.im())]
                    }
                    Access::Real => vec![(array.at(offset), value.re())],
                };
                parts.into_iter().for_each(|(to, part)| code.store(to, part, exists));
            }
        });
    }

    /// Writes `body` for each access that the operand may need, in a branch of its own.
    fn by_form(&self, code: &mut Builder, mut body: impl FnMut(&mut Builder, Access)) {
        let is_interleaved = self.is(Form::Interleaved);
        let is_aligned = Builtin::IsAligned(self.array).into();
        let mut cases = vec![
            (is_interleaved.and(&is_aligned), Access::Complex),
            (is_interleaved, Access::Unaligned),
        ];
        cases.extend(
            self.imag.map(|imag| (self.is(Form::Split), Access::Split(Array::Device(imag)))),
        );
        for (condition, access) in &cases {
            code.open_if(condition);
            body(code, *access);
            code.otherwise();
        }
        body(code, Access::Real);
        cases.iter().for_each(|_| code.close());
    }
}
