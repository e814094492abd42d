//! The operations of [`Ops`] that move elements without changing them.

use std::iter::zip;

use super::arithmetic::op;
use super::{Ops, Task};
use crate::compose::packed_strides;
use crate::problem::{Dim, Op, Placement};
use crate::program::{Arguments, Program, Span};
use crate::shape::{element_count, resolve_axes};
use crate::split::check_lengths;
use crate::{Complex, Element, FftBackend, Input, Output, Real, Result};

impl<B: FftBackend> Ops<B> {
    /// Does what [`interleave`](crate::interleave) does, on the device.
    pub fn interleave<T: Real, E: Element<Real = T>>(
        &mut self,
        re: &(impl Input<T, B> + ?Sized),
        im: &(impl Input<T, B> + ?Sized),
        interleaved: &mut (impl Output<E, B> + ?Sized),
    ) -> Result<()> {
        let (re, im, output) = (re.array(), im.array(), interleaved.array_mut());
        let len = check_lengths::<E>(re.len(), im.len(), output.len())?;
        let call = Arguments::of(Some(re.split(im)), output, Placement::OutOfPlace);
        self.each_of(op::<Complex<T>, Complex<T>>(Op::Copy), len, call)
    }

    /// Does what [`deinterleave`](crate::deinterleave) does, on the device.
    pub fn deinterleave<T: Real, E: Element<Real = T>>(
        &mut self,
        interleaved: &(impl Input<E, B> + ?Sized),
        re: &mut (impl Output<T, B> + ?Sized),
        im: &mut (impl Output<T, B> + ?Sized),
    ) -> Result<()> {
        let (input, re, im) = (interleaved.array(), re.array_mut(), im.array_mut());
        let len = check_lengths::<E>(re.len(), im.len(), input.len())?;
        let call = Arguments::of(Some(input), re.split(im), Placement::OutOfPlace);
        self.each_of(op::<Complex<T>, Complex<T>>(Op::Copy), len, call)
    }

    /// Copies an array of this shape, moving index zero to position `n / 2` along each of `axes`.
    /// A [centred](crate::Fft::centered) transform needs no such pass.
    pub fn fftshift_into<E: Element>(
        &mut self,
        from: &(impl Input<E, B> + ?Sized),
        to: &mut (impl Output<E, B> + ?Sized),
        shape: impl AsRef<[usize]>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.shift::<E>(false, shape.as_ref(), axes.as_ref(), Arguments::new(from, to))
    }

    /// Undoes [`fftshift_into`](Self::fftshift_into).
    pub fn ifftshift_into<E: Element>(
        &mut self,
        from: &(impl Input<E, B> + ?Sized),
        to: &mut (impl Output<E, B> + ?Sized),
        shape: impl AsRef<[usize]>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.shift::<E>(true, shape.as_ref(), axes.as_ref(), Arguments::new(from, to))
    }

    fn shift<E: Element>(
        &mut self,
        inverse: bool,
        shape: &[usize],
        axes: &[isize],
        call: Arguments<'_, B>,
    ) -> Result<()> {
        let copy = op::<E, E>(Op::Copy);
        let sizes = shape.iter().copied().chain(axes.iter().map(|axis| axis.cast_unsigned()));
        self.run(
            Task::Shift { copy, inverse, rank: shape.len() },
            sizes,
            &call,
            |key, device, options| {
                let span = Span::packed(element_count(shape)?);
                let dims = zip(shape, packed_strides(shape).0);
                let mut dims: Vec<_> =
                    dims.map(|(&len, stride)| Dim::new(len, stride, stride)).collect();
                for axis in resolve_axes(Some(axes), shape.len())? {
                    let Dim { len, input, output, .. } = &mut dims[axis];
                    let centred = if inverse { input } else { output };
                    centred.start = len.div_ceil(2) % (*len).max(1);
                }
                let problem = key.builder(copy).batch(dims).build()?;
                Program::new(device, &problem, options)?.with_spans(span, span)
            },
        )
    }
}
