//! The operations of [`Ops`] that treat each element on its own.

use super::{Key, Ops, Promote, Task};
use crate::problem::{Dim, Domain, Kind, Op, Pointwise, Problem, ProblemBuilder};
use crate::program::{Arguments, Program, Span};
use crate::{Complex, Complex64, Element, Error, FftBackend, Input, Output, Real, Result};

impl<B: FftBackend> Ops<B> {
    /// `to = from`, bit for bit. A real array may be copied to a complex one.
    pub fn copy<F: Promote<E>, E: Element>(
        &mut self,
        from: &(impl Input<F, B> + ?Sized),
        to: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        self.each(op::<F, E>(Op::Copy), Arguments::new(from, to))
    }

    /// `data = value`.
    pub fn fill<E: Element>(
        &mut self,
        data: &mut (impl Output<E, B> + ?Sized),
        value: impl Promote<E>,
    ) -> Result<()> {
        self.each(op::<E, E>(Op::Fill), Arguments::in_place(data).alpha(widen(value)))
    }

    /// `data = alpha · data`.
    pub fn scale<E: Element>(
        &mut self,
        data: &mut (impl Output<E, B> + ?Sized),
        alpha: impl Promote<E>,
    ) -> Result<()> {
        self.each(op::<E, E>(Op::Scale), Arguments::in_place(data).alpha(widen(alpha)))
    }

    /// `y = alpha · x + y`.
    pub fn axpy<F: Promote<E>, E: Element>(
        &mut self,
        alpha: impl Promote<E>,
        x: &(impl Input<F, B> + ?Sized),
        y: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        self.each(op::<F, E>(Op::Scale).accumulating(), Arguments::new(x, y).alpha(widen(alpha)))
    }

    /// `data = conj(data)`.
    pub fn conjugate<T: Real>(
        &mut self,
        data: &mut (impl Output<Complex<T>, B> + ?Sized),
    ) -> Result<()> {
        self.each(op::<Complex<T>, Complex<T>>(Op::Conjugate), Arguments::in_place(data))
    }

    /// `data = data / |data|`, and a zero stays zero. Of a spectrum this keeps only the phases.
    pub fn sign<E: Element>(&mut self, data: &mut (impl Output<E, B> + ?Sized)) -> Result<()> {
        self.each(op::<E, E>(Op::Sign), Arguments::in_place(data))
    }

    /// `data = data · factor`. A factor whose length divides the data's is repeated, which
    /// broadcasts it over a leading batch. It may be real for complex data, but not split.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the factor's length does not divide the data's.
    pub fn multiply<E: Element, F: Promote<E>>(
        &mut self,
        data: &mut (impl Output<E, B> + ?Sized),
        factor: &(impl Input<F, B> + ?Sized),
    ) -> Result<()> {
        self.each(product::<E, F>(Op::Multiply), Arguments::in_place(data).factor(factor))
    }

    /// `output = x · factor`, broadcast as in [`multiply`](Self::multiply).
    pub fn multiply_into<E: Element, F: Promote<E>>(
        &mut self,
        x: &(impl Input<E, B> + ?Sized),
        factor: &(impl Input<F, B> + ?Sized),
        output: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        self.each(product::<E, F>(Op::Multiply), Arguments::new(x, output).factor(factor))
    }

    /// `data = data · conj(factor)`, broadcast as in [`multiply`](Self::multiply).
    pub fn multiply_conjugate<T: Real>(
        &mut self,
        data: &mut (impl Output<Complex<T>, B> + ?Sized),
        factor: &(impl Input<Complex<T>, B> + ?Sized),
    ) -> Result<()> {
        let op = product::<Complex<T>, Complex<T>>(Op::MultiplyConjugate);
        self.each(op, Arguments::in_place(data).factor(factor))
    }

    /// `output = x · conj(factor)`, broadcast as in [`multiply`](Self::multiply).
    pub fn multiply_conjugate_into<T: Real>(
        &mut self,
        x: &(impl Input<Complex<T>, B> + ?Sized),
        factor: &(impl Input<Complex<T>, B> + ?Sized),
        output: &mut (impl Output<Complex<T>, B> + ?Sized),
    ) -> Result<()> {
        let op = product::<Complex<T>, Complex<T>>(Op::MultiplyConjugate);
        self.each(op, Arguments::new(x, output).factor(factor))
    }

    /// `output = |x|`, with no overflow or underflow on the way.
    pub fn magnitude_into<E: Element>(
        &mut self,
        x: &(impl Input<E, B> + ?Sized),
        output: &mut (impl Output<E::Real, B> + ?Sized),
    ) -> Result<()> {
        self.each(op::<E, E::Real>(Op::Magnitude), Arguments::new(x, output))
    }

    /// `output = |x|²`.
    pub fn power_into<E: Element>(
        &mut self,
        x: &(impl Input<E, B> + ?Sized),
        output: &mut (impl Output<E::Real, B> + ?Sized),
    ) -> Result<()> {
        self.each(op::<E, E::Real>(Op::Power), Arguments::new(x, output))
    }

    /// `output = Re(x)`.
    pub fn real_part_into<T: Real>(
        &mut self,
        x: &(impl Input<Complex<T>, B> + ?Sized),
        output: &mut (impl Output<T, B> + ?Sized),
    ) -> Result<()> {
        self.each(op::<Complex<T>, T>(Op::Copy), Arguments::new(x, output))
    }

    fn each(&mut self, op: Pointwise, call: Arguments<'_, B>) -> Result<()> {
        let (input, output) = (call.source().len(), call.output.len());
        if input != output {
            return Err(Error::Invalid(format!(
                "the input has {input} elements, but the output has {output}"
            )));
        }
        self.each_of(op, output, call)
    }

    /// Applies `op` to arrays of `len` elements.
    pub(super) fn each_of(
        &mut self,
        op: Pointwise,
        len: usize,
        call: Arguments<'_, B>,
    ) -> Result<()> {
        let period = call.factor.as_ref().map_or(len, |factor| factor.len());
        if !len.is_multiple_of(period) {
            return Err(Error::Invalid(format!(
                "a factor of {period} elements cannot be repeated over {len}"
            )));
        }
        self.run(Task::Each(op), [len, period].into_iter(), &call, |key, device, options| {
            let items = Dim::new(len / period.max(1), period as isize, period as isize);
            let item = Dim::new(period, 1, 1).with_factor_stride(1);
            let problem = key.builder(op).batch([items, item]).build()?;
            Program::new(device, &problem, options)?
                .with_spans(Span::packed(len), Span::packed(len))
        })
    }
}

impl Key {
    pub(super) fn builder(self, op: Pointwise) -> ProblemBuilder {
        Problem::builder(Kind::Pointwise(op), self.precision)
            .placement(self.placement)
            .split_input(self.split_input)
            .split_output(self.split_output)
    }
}

pub(super) fn op<I: Element, O: Element>(op: Op) -> Pointwise {
    Pointwise::new(op, Domain::of::<I>(), Domain::of::<O>())
}

fn product<E: Element, F: Element>(product: Op) -> Pointwise {
    op::<E, E>(product).with_factor(Domain::of::<F>())
}

fn widen<E: Element>(value: E) -> Complex64 {
    let parts: &[E::Real] = bytemuck::cast_slice(std::slice::from_ref(&value));
    Complex64::new(parts[0].into_f64(), parts.get(1).map_or(0.0, |im| im.into_f64()))
}
