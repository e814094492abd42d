//! Padding or truncating a spectrum at its high frequencies.
//!
//! The frequencies that both sizes have are gathered into scratch memory in rising order, where
//! they are one block, and then scattered to the new size. Along an axis whose smaller length `s`
//! is even, bin `s/2` stands for both `+s/2` and `-s/2`, so between the two passes it is shared
//! out between them, or summed from them. That keeps the spectrum of a real signal Hermitian.

use std::cmp::Ordering;
use std::iter::zip;

use super::{Key, Ops, Task};
use crate::compose::{Composition, Location, packed_strides};
use crate::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem};
use crate::program::{Arguments, Program, Signature, Span};
use crate::shape::element_count;
use crate::{Complex, Error, FftBackend, Input, Output, Real, Result};

impl<B: FftBackend> Ops<B> {
    /// Copies the spectrum of a complex signal to another shape, adding zeros or dropping bins at
    /// the highest frequencies of each axis that differs.
    ///
    /// With [`Norm::Forward`](crate::Norm::Forward) on both transforms, this resamples the signal
    /// as `scipy.signal.resample` does. The Nyquist bin of an even length is split in two on
    /// padding, and summed from two on truncating, so truncating undoes padding.
    pub fn resize_spectrum<T: Real>(
        &mut self,
        from: &(impl Input<Complex<T>, B> + ?Sized),
        to: &mut (impl Output<Complex<T>, B> + ?Sized),
        from_shape: impl AsRef<[usize]>,
        to_shape: impl AsRef<[usize]>,
    ) -> Result<()> {
        self.resize(false, [from_shape.as_ref(), to_shape.as_ref()], Arguments::new(from, to))
    }

    /// Like [`resize_spectrum`](Self::resize_spectrum), for the spectrum of a real signal, halved
    /// along its last axis. The shapes are those of the *signals*.
    pub fn resize_real_spectrum<T: Real>(
        &mut self,
        from: &(impl Input<Complex<T>, B> + ?Sized),
        to: &mut (impl Output<Complex<T>, B> + ?Sized),
        from_shape: impl AsRef<[usize]>,
        to_shape: impl AsRef<[usize]>,
    ) -> Result<()> {
        self.resize(true, [from_shape.as_ref(), to_shape.as_ref()], Arguments::new(from, to))
    }

    fn resize(
        &mut self,
        halved: bool,
        shapes: [&[usize]; 2],
        call: Arguments<'_, B>,
    ) -> Result<()> {
        let [from, to] = shapes;
        if from.len() != to.len() || zip(from, to).any(|(&n, &m)| n != m && n.min(m) == 0) {
            return Err(Error::Invalid(format!(
                "a spectrum of shape {from:?} cannot be resized to {to:?}"
            )));
        }
        let sizes = from.iter().chain(to).copied();
        self.run(Task::Resize { halved }, sizes, &call, |key, device, options| {
            let (steps, signature) = compose(key, halved, shapes)?;
            Program::composed(device, steps, signature, options)
        })
    }
}

/// What happens along one axis.
#[derive(Clone, Copy)]
struct Axis {
    /// The bins of the input and of the output.
    bins: [usize; 2],
    /// How many of the frequencies that are kept are negative.
    negative: usize,
    /// The frequencies that are kept, counting both signs of the Nyquist frequency.
    kept: usize,
    halved: bool,
    /// How the length changes, if there is a Nyquist bin to mend.
    nyquist: Option<Ordering>,
}

impl Axis {
    fn new(from: usize, to: usize, halved: bool) -> Self {
        let half = from.min(to) / 2;
        let nyquist = (from != to && from.min(to).is_multiple_of(2)).then_some(to.cmp(&from));
        let (bins, negative, kept) = match (halved, from == to) {
            (true, _) => ([from / 2 + 1, to / 2 + 1], 0, half + 1),
            (false, true) => ([from, to], 0, from),
            (false, false) => ([from, to], half, 2 * half + 1),
        };
        Self { bins, negative, kept, halved, nyquist }
    }

    /// The start and the extent of the block within the input (0) or the output (1).
    fn block(self, side: usize) -> (usize, usize) {
        let bins = self.bins[side];
        ((bins - self.negative) % bins.max(1), self.kept.min(bins))
    }
}

fn compose(key: Key, halved: bool, [from, to]: [&[usize]; 2]) -> Result<(Composition, Signature)> {
    let axis = |index: usize| Axis::new(from[index], to[index], halved && index + 1 == from.len());
    let axes: Vec<_> = (0..from.len()).map(axis).collect();
    let packed = |extent: fn(&Axis) -> usize| {
        let shape: Vec<_> = axes.iter().map(extent).collect();
        element_count(&shape).map(|_| packed_strides(&shape))
    };
    let (input, output) = (packed(|axis| axis.bins[0])?, packed(|axis| axis.bins[1])?);
    let (strides, len) = packed(|axis| axis.kept)?;
    let op = |op| Pointwise::new(op, Domain::Complex, Domain::Complex);
    let mut steps = Composition::new(key.precision);
    let block = steps.scratch(len, Domain::Complex);

    let dims = zip(&axes, zip(&input.0, &strides)).map(|(axis, (&from, &to))| {
        let (start, extent) = axis.block(0);
        Dim::new(axis.bins[0], from, to).with_output_range(start, extent)
    });
    let gather = key.builder(op(Op::Copy)).batch(dims).split_output(false).build()?;
    let mut signature = Signature::of(&gather);
    steps.push(gather, Location::INPUT, block);

    // The extents that hold values so far.
    let mut filled: Vec<_> = axes.iter().map(|axis| axis.block(0).1).collect();
    for (index, axis) in axes.iter().enumerate() {
        let Some(change) = axis.nyquist else { continue };
        filled[index] = 1;
        let slab = zip(&filled, &strides).map(|(&len, &stride)| Dim::new(len, stride, stride));
        let mut push = |op, from, to, alpha: f64| {
            let placement = if from == to { Placement::InPlace } else { Placement::OutOfPlace };
            let problem = Problem::builder(Kind::Pointwise(op), key.precision).batch(slab.clone());
            steps.push(problem.placement(placement).build()?, from, to).alpha(alpha);
            Ok::<_, Error>(())
        };
        let top = block.moved((axis.kept - 1) as isize * strides[index], Domain::Complex);
        match (axis.halved, change) {
            (true, Ordering::Greater) => push(op(Op::Scale), top, top, 0.5)?,
            // The inverse transform takes this bin's real part, so doubling adds its conjugate.
            (true, _) => push(op(Op::Scale), top, top, 2.0)?,
            (false, Ordering::Greater) => {
                push(op(Op::Scale), block, block, 0.5)?;
                push(op(Op::Copy), block, top, 1.0)?;
            }
            (false, _) => push(op(Op::Scale).accumulating(), top, block, 1.0)?,
        }
        filled[index] = axis.block(1).1;
    }

    let dims = zip(&axes, zip(&strides, &output.0)).map(|(axis, (&from, &to))| {
        let (start, extent) = axis.block(1);
        Dim::new(axis.bins[1], from, to).with_input_range(start, extent)
    });
    let scatter = key.builder(op(Op::Copy)).batch(dims).split_input(false).build()?;
    signature.output = Signature::of(&scatter).output;
    signature.set_spans(Span::packed(input.1), Span::packed(output.1))?;
    steps.push(scatter, block, Location::OUTPUT);
    Ok((steps, signature))
}
