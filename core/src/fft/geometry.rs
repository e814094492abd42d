//! From the caller's shapes, axes and strides to the [`Problem`] of each [`Call`].

use std::fmt;
use std::iter::zip;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Call;
use super::empty::padded_from_nothing;
use crate::axes::PerAxis;
use crate::backend::PlanOptions;
use crate::compose::packed_strides;
use crate::problem::{Dim, Kind, Placement, Problem, Side};
use crate::program::{Arguments, Program, Span};
use crate::raw::PlanSet;
use crate::shape::{element_count, resolve_axes};
use crate::{Error, FftBackend, Norm, Precision, Result};

/// A transform as the caller described it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Description {
    pub(crate) real: bool,
    /// The forward and inverse kinds of a cosine or sine transform.
    pub(crate) trig: Option<[Kind; 2]>,
    pub(crate) shape: PerAxis<usize>,
    pub(crate) spectrum_shape: Option<PerAxis<usize>>,
    pub(crate) axes: Option<PerAxis<isize>>,
    pub(crate) lengths: Option<PerAxis<usize>>,
    /// The signal's, then the spectrum's.
    pub(crate) strides: [Option<PerAxis<isize>>; 2],
    pub(crate) norm: Norm,
    pub(crate) centered: bool,
}

/// The signal or the spectrum.
#[derive(Clone)]
pub(crate) struct Stored {
    pub(crate) shape: Vec<usize>,
    pub(super) strides: Vec<isize>,
    pub(crate) span: Span,
}

impl Stored {
    fn new(name: &str, shape: &[usize], strides: Option<&[isize]>) -> Result<Self> {
        let (count, shape) = (element_count(shape)?, shape.to_vec());
        let Some(strides) = strides else {
            return Ok(Self {
                strides: packed_strides(&shape).0,
                shape,
                span: Span::packed(count),
            });
        };
        let invalid = |why| {
            Error::Invalid(format!("the {name}'s strides {strides:?} {why} its shape {shape:?}"))
        };
        if strides.len() != shape.len() {
            return Err(invalid("do not match"));
        }
        let mut span = Span { origin: 0, len: count.min(1), exact: false };
        for (&extent, &stride) in zip(&shape, strides).filter(|_| count > 0) {
            let step = (extent - 1).saturating_mul(stride.unsigned_abs());
            span.len = span.len.saturating_add(step);
            element_count(&[span.len]).map_err(|_| invalid("overflow with"))?;
            span.origin += if stride < 0 { step } else { 0 };
        }
        Ok(Self { strides: strides.to_vec(), shape, span })
    }

    fn is_strided(&self) -> bool {
        !self.span.exact
    }

    /// How a dimension with this period is stored. Cropping about the centre moves the origin.
    fn side(&self, index: usize, period: usize, centered: bool, span: &mut Span) -> Side {
        let (stored, stride) = (self.shape[index], self.strides[index]);
        // A problem stores something of each axis; `padded_from_nothing` deals with an empty one.
        let extent = stored.max(1).min(period);
        if !centered || span.len == 0 {
            return Side { stride, start: 0, extent };
        }
        let skipped = (stored / 2 - extent / 2) as isize;
        span.origin = span.origin.wrapping_add_signed(skipped * stride);
        Side { stride, start: (period - extent / 2) % period, extent }
    }
}

/// A checked description.
#[derive(Clone)]
pub(crate) struct Geometry {
    /// Tells this one and its clones from all others.
    pub(super) serial: u64,
    precision: Precision,
    trig: Option<[Kind; 2]>,
    norm: Norm,
    centered: bool,
    pub(crate) axes: Vec<usize>,
    pub(crate) lengths: Vec<usize>,
    /// The axis that a real transform halves.
    halved: Option<usize>,
    /// The signal's shape with the lengths in place.
    pub(super) logical: Vec<usize>,
    pub(crate) signal: Stored,
    pub(crate) spectrum: Stored,
}

impl Geometry {
    pub(crate) fn new(description: &Description, precision: Precision) -> Result<Self> {
        let Description { real, shape, lengths, strides, norm, centered, .. } = description;
        let signal = Stored::new("signal", shape, strides[0].as_deref())?;
        let mut axes = resolve_axes(description.axes.as_deref(), shape.len())?;
        if let (None, Some(lengths)) = (&description.axes, lengths) {
            axes.drain(..axes.len().saturating_sub(lengths.len()));
        }
        let lengths = lengths
            .as_deref()
            .map_or_else(|| axes.iter().map(|&a| shape[a]).collect(), <[_]>::to_vec);
        let invalid = |message| Err(Error::Invalid(message));
        if lengths.len() != axes.len() {
            return invalid(format!("the lengths {lengths:?} do not match the axes {axes:?}"));
        }
        let Some(&last) = axes.last() else {
            return invalid(format!("a transform of shape {shape:?} needs at least one axis"));
        };

        let mut logical = shape.to_vec();
        zip(&axes, &lengths).for_each(|(&axis, &len)| logical[axis] = len);
        element_count(&logical)?;
        let mut natural = logical.clone();
        if *real {
            natural[last] = natural[last] / 2 + 1;
        }
        let bins = description.spectrum_shape.as_deref().unwrap_or(&natural);
        let spectrum = Stored::new("spectrum", bins, strides[1].as_deref())?;
        let agrees = |index| axes.contains(&index) || bins[index] == shape[index];
        if bins.len() != shape.len() || !(0..shape.len()).all(agrees) {
            return invalid(format!(
                "the spectrum's shape {bins:?} may differ from the signal's {shape:?} only along \
                 the axes {axes:?}"
            ));
        }
        if let Some(&axis) = axes.iter().find(|&&axis| logical[axis] == 0) {
            return Err(empty_axis(axis, shape, bins, &lengths));
        }
        if *centered && description.trig.is_some() {
            return invalid("a cosine or sine transform cannot be centred".into());
        }
        let (norm, centered, halved) = (*norm, *centered, real.then_some(last));
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let serial = COUNT.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            serial,
            precision,
            trig: description.trig,
            norm,
            centered,
            axes,
            lengths,
            halved,
            logical,
            signal,
            spectrum,
        })
    }

    /// The signal and the spectrum as they lie in the one array of an in-place call.
    pub(crate) fn in_place(&self) -> Result<[Stored; 2]> {
        let Self { signal, spectrum, logical, .. } = self;
        let invalid = |message| Err(Error::Invalid(message));
        let whole = |index| spectrum.shape[index] == self.spectrum_period(index);
        if signal.shape != *logical || !(0..logical.len()).all(whole) {
            return invalid(format!(
                "a transform in place cannot pad or crop, but the signal's shape is {:?}, the \
                 spectrum's {:?} and the lengths {:?}",
                signal.shape, spectrum.shape, self.lengths
            ));
        }
        self.halved.map_or(Ok(()), |halved| self.check_rows(halved))?;
        let parts = if self.halved.is_some() { 2 } else { 1 };
        let convert = |strides: &[isize], scale: &dyn Fn(isize) -> isize| -> Vec<_> {
            let each = |(index, &s)| if self.halved == Some(index) { s } else { scale(s) };
            strides.iter().enumerate().map(each).collect()
        };
        // Strides given for one side serve for both.
        let mut bins = spectrum.clone();
        if signal.is_strided() && !spectrum.is_strided() {
            let strides = convert(&signal.strides, &|stride| stride / parts);
            bins = Stored::new("spectrum", &spectrum.shape, Some(&strides))?;
        }
        let mut samples = signal.clone();
        if !signal.is_strided() {
            samples.strides = convert(&bins.strides, &|stride| stride.saturating_mul(parts));
        }
        let Span { origin, len, exact } = bins.span;
        samples.span = Span { origin: origin * parts as usize, len: len * parts as usize, exact };
        Ok([samples, bins])
    }

    /// Explains the usual mistakes with a real array in place. The problem's own checks would
    /// catch them too, but in terms of strides that the caller never wrote.
    fn check_rows(&self, halved: usize) -> Result<()> {
        let given = if self.signal.is_strided() { &self.signal } else { &self.spectrum };
        let (strides, room) = (&given.strides, 2 * self.spectrum_period(halved));
        let stepped = |index: usize| given.span.len > 0 && self.logical[index] > 1;
        if stepped(halved) && strides[halved] != 1 {
            return Err(Error::Invalid(format!(
                "a real transform in place needs stride 1 along the axis that it halves, but axis \
                 {halved} has stride {}",
                strides[halved]
            )));
        }
        let cramped =
            |index: usize| strides[index].unsigned_abs() < room || strides[index] % 2 != 0;
        let mut rows = (0..strides.len()).filter(|&index| index != halved && stepped(index));
        if self.signal.is_strided() && rows.any(cramped) {
            return Err(Error::Invalid(format!(
                "a real transform in place needs its rows an even distance of at least {room} \
                 apart, but the signal's strides are {strides:?}"
            )));
        }
        Ok(())
    }

    pub(super) fn spectrum_period(&self, index: usize) -> usize {
        let len = self.logical[index];
        if self.halved == Some(index) { len / 2 + 1 } else { len }
    }

    /// The problem of a call, and the spans of its input and its output.
    pub(crate) fn problem(&self, call: Call) -> Result<(Problem, [Span; 2])> {
        let [signal, spectrum] = match call.placement {
            Placement::InPlace => self.in_place()?,
            _ => [self.signal.clone(), self.spectrum.clone()],
        };
        let mut spans = [signal.span, spectrum.span];
        let mut dim = |index: usize, centered: bool| {
            let len = self.logical[index];
            let shifted = centered && self.halved != Some(index);
            let samples = signal.side(index, len, centered, &mut spans[0]);
            let bins = spectrum.side(index, self.spectrum_period(index), shifted, &mut spans[1]);
            let (input, output) = if call.inverse { (bins, samples) } else { (samples, bins) };
            Dim { len, input, output, factor_stride: 0 }
        };
        let axes: Vec<_> = self.axes.iter().map(|&axis| dim(axis, self.centered)).collect();
        let others = (0..self.logical.len()).filter(|index| !self.axes.contains(index));
        let batch: Vec<_> = others.map(|index| dim(index, false)).collect();

        let (kind, scaling) = match (call.inverse, self.halved) {
            (false, None) => (Kind::Forward, self.norm.scalings().0),
            (false, Some(_)) => (Kind::RealForward, self.norm.scalings().0),
            (true, None) => (Kind::Inverse, self.norm.scalings().1),
            (true, Some(_)) => (Kind::RealInverse, self.norm.scalings().1),
        };
        let kind = self.trig.map_or(kind, |kinds| kinds[usize::from(call.inverse)]);
        // Destroying the input is a permission, which a problem that pads its input cannot use.
        let whole = (0..self.logical.len()).all(|i| spectrum.shape[i] >= self.spectrum_period(i));
        let problem = Problem::builder(kind, self.precision)
            .batch(batch)
            .axes(axes)
            .scaling(scaling)
            .placement(match call.placement {
                Placement::Destructive if !whole => Placement::OutOfPlace,
                placement => placement,
            })
            .split_input(call.split_input)
            .split_output(call.split_output)
            .build()?;
        if call.inverse {
            spans.reverse();
        }
        Ok((problem, spans))
    }

    #[inline(always)]
    pub(crate) fn prepare<B: FftBackend>(&self, set: &mut PlanSet<B>, call: Call) -> Result<()> {
        set.prepare(call.slot(), |device, options| self.program(device, call, options))
    }

    fn program<B: FftBackend>(
        &self,
        device: &B,
        call: Call,
        options: &PlanOptions,
    ) -> Result<Program<B>> {
        self.check_result_is_stored(call)?;
        let (problem, [input, output]) = self.problem(call)?;
        let program = match input.len == 0 && !problem.is_empty() {
            true => {
                let (steps, signature) = padded_from_nothing(&problem)?;
                Program::composed(device, steps, signature, options)?
            }
            false => Program::new(device, &problem, options)?,
        };
        let mut program = program.with_spans(input, output)?;
        program.signature.placement = call.placement;
        Ok(program)
    }

    /// An empty axis can be padded, but no result is cropped to nothing.
    pub(super) fn check_result_is_stored(&self, call: Call) -> Result<()> {
        let written = if call.inverse { &self.signal } else { &self.spectrum };
        match self.axes.iter().find(|&&axis| written.shape[axis] == 0) {
            Some(&axis) => {
                Err(empty_axis(axis, &self.signal.shape, &self.spectrum.shape, &self.lengths))
            }
            None => Ok(()),
        }
    }

    /// Runs the call that the arguments make, planning it first if need be.
    #[inline(always)]
    pub(crate) fn run<B: FftBackend>(
        &self,
        set: &mut PlanSet<B>,
        inverse: bool,
        arguments: Arguments<'_, B>,
    ) -> Result<()> {
        let call = Call::of(inverse, &arguments);
        self.prepare(set, call)?;
        set.run_inlined(call.slot(), arguments)
    }
}

fn empty_axis(axis: usize, signal: &[usize], spectrum: &[usize], lengths: &[usize]) -> Error {
    Error::Invalid(format!(
        "axis {axis} has length 0: the signal's shape is {signal:?}, the spectrum's {spectrum:?} and \
         the lengths {lengths:?}"
    ))
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Geometry")
            .field("signal_shape", &self.signal.shape)
            .field("spectrum_shape", &self.spectrum.shape)
            .field("axes", &self.axes)
            .finish_non_exhaustive()
    }
}
