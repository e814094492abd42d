//! The chirp-z transform and the zoom FFT: the builder and the typed plan.

mod bluestein;
mod logarithm;

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use bluestein::{Pass, Places};
use logarithm::Logarithm;

use crate::backend::PlanOptions;
use crate::compose::{Composition, Location};
use crate::memory::zeroed_vec;
use crate::problem::{Dim, Domain, Kind, Placement, Problem};
use crate::program::{Arguments, Layout, Program, Signature};
use crate::raw::{PlanSet, RawPlan, plan_methods};
use crate::shape::{element_count, resolve_axes};
use crate::{Buffer, Complex, Complex64, Element, Error, FftBackend, Input, Output, Real, Result};

/// Describes a chirp-z transform, and plans it: the spectrum at frequencies of your own choosing, in
/// `O(n log n)` time.
///
/// Each call of [`zoom`](Self::zoom) or [`spiral`](Self::spiral) adds an axis to transform, and the
/// others are a batch. The result is unscaled, and has the signal's shape but for the `bins` along
/// those axes. Both arrays are packed in row-major order.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ChirpZ {
    shape: Vec<usize>,
    contours: Vec<Contour>,
    options: PlanOptions,
}

/// The points at which one axis is transformed.
#[derive(Clone, Debug, PartialEq)]
struct Contour {
    axis: isize,
    bins: usize,
    path: Path,
}

#[derive(Clone, Debug, PartialEq)]
enum Path {
    Band(Bound<f64>, Bound<f64>),
    Spiral { w: Complex64, a: Complex64 },
}

impl ChirpZ {
    /// A transform of a signal of this shape, along no axis yet.
    pub fn new(shape: impl AsRef<[usize]>) -> Self {
        Self {
            shape: shape.as_ref().to_vec(),
            contours: Vec::new(),
            options: PlanOptions::default(),
        }
    }

    /// Gives the spectrum along `axis` at so many evenly spaced frequencies of `band`, as
    /// `scipy.signal.zoom_fft` does. A negative axis counts from the end.
    ///
    /// Frequencies are in cycles per sample, as [`fftfreq`](crate::fftfreq)'s with a spacing of 1: so
    /// `0.0..1.0` with a bin for each sample is the plain transform. `low..=high` ends on `high`.
    /// They may be negative, or fall.
    pub fn zoom(mut self, axis: isize, bins: usize, band: impl RangeBounds<f64>) -> Self {
        let path = Path::Band(band.start_bound().cloned(), band.end_bound().cloned());
        self.contours.push(Contour { axis, bins, path });
        self
    }

    /// Gives the z-transform along `axis` at the points `a·w^-k`, for `k` below `bins`, as
    /// `scipy.signal.czt` does: `X[k] = Σ x[n]·a^-n·w^nk`.
    ///
    /// The powers are those of the very numbers given. On the unit circle [`zoom`](Self::zoom) is
    /// better, as no rounded `w` lies exactly there.
    pub fn spiral(mut self, axis: isize, bins: usize, w: Complex64, a: Complex64) -> Self {
        self.contours.push(Contour { axis, bins, path: Path::Spiral { w, a } });
        self
    }

    crate::raw::option_methods!();

    /// Checks the description and plans it on a device, for a signal of real or complex `E`.
    ///
    /// # Errors
    /// As for [`Fft`](crate::Fft#errors). A spiral whose powers overflow `E` is [`Error::Invalid`].
    pub fn plan<E: Element, B: FftBackend>(&self, device: &B) -> Result<ChirpZPlan<E, B>> {
        let (passes, spectrum_shape) = self.passes::<E::Real>()?;
        let (mut set, precision) = (PlanSet::new(device, &self.options), E::Real::PRECISION);
        let signal = (Domain::of::<E>(), self.shape.iter().product());
        let spectrum = (Domain::Complex, spectrum_shape.iter().product());
        let filters_len = passes.iter().map(|pass| pass.len).sum();
        let factor = Layout::new(precision, Domain::Complex, false, vec![(filters_len, 1)]);
        let signature = Signature::packed(precision, signal, spectrum)?;
        let signature = Signature { factor: Some(factor), ..signature };
        set.prepare(0, |device, options| {
            let steps = compose::<E, B>(device, &passes)?;
            let mut program = Program::composed(device, steps, signature, options)?;
            program.info.table_bytes += filters_len * size_of::<Complex<E::Real>>();
            Ok(program)
        })?;
        let filters = filter_spectra(device, &passes, &self.options)?;
        Ok(ChirpZPlan { set, filters, spectrum_shape, element: PhantomData })
    }

    /// The passes, and the shape that they leave. The axis that shrinks most goes first.
    fn passes<T: Real>(&self) -> Result<(Vec<Pass>, Vec<usize>)> {
        element_count(&self.shape)?;
        let axes: Vec<_> = self.contours.iter().map(|contour| contour.axis).collect();
        let axes = resolve_axes(Some(&axes), self.shape.len())?;
        let mut order: Vec<_> = axes.into_iter().zip(&self.contours).collect();
        if order.is_empty() {
            return Err(Error::Invalid(
                "a chirp-z transform needs an axis: call zoom or spiral".into(),
            ));
        }
        let growth =
            |&(axis, contour): &(usize, &Contour)| contour.bins as f64 / self.shape[axis] as f64;
        order.sort_by(|a, b| growth(a).total_cmp(&growth(b)));

        let (mut passes, mut shape) = (Vec::new(), self.shape.clone());
        for (axis, contour @ &Contour { bins, .. }) in order {
            let (before, samples) = (shape.clone(), shape[axis]);
            if samples == 0 || bins == 0 {
                return Err(Error::Invalid(format!(
                    "axis {axis} has length {samples} and {bins} bins; both must be at least 1"
                )));
            }
            shape[axis] = bins;
            element_count(&shape)?;
            let pass = Pass::new(&before, axis, bins, contour.logarithms()?);
            let (peak, precision) = (pass.peak_octaves(), T::PRECISION);
            if peak >= T::max_value().into_f64().log2() {
                return Err(Error::Invalid(format!(
                    "along axis {axis} the powers of w and a reach 2^{peak:.0}, which overflows {precision}"
                )));
            }
            passes.push(pass);
        }
        Ok((passes, shape))
    }
}

impl Contour {
    /// Those of `w` and of `a`.
    fn logarithms(&self) -> Result<[Logarithm; 2]> {
        match self.path {
            Path::Band(
                Bound::Included(low),
                end @ (Bound::Included(high) | Bound::Excluded(high)),
            ) if (high - low).is_finite() => {
                let steps = self.bins - usize::from(matches!(end, Bound::Included(_)));
                Ok([Logarithm::of_step(high, low, steps.max(1)), Logarithm::of_turns(low)])
            }
            Path::Band(start, end) => Err(Error::Invalid(format!(
                "a band is `low..high` or `low..=high`, with finite ends, not {start:?} to {end:?}"
            ))),
            Path::Spiral { w, a }
                if [w, a].iter().all(|&z| z.is_finite() && z != Complex::ZERO) =>
            {
                Ok([w, a].map(Logarithm::of))
            }
            Path::Spiral { w, a } => {
                Err(Error::Invalid(format!("w = {w} and a = {a} must be finite, and not zero")))
            }
        }
    }
}

/// The passes in turn. They share their scratch memory, and the factor holds their filters' spectra.
fn compose<E: Element, B: FftBackend>(device: &B, passes: &[Pass]) -> Result<Composition> {
    let mut lens = [0; 2];
    for pass in passes {
        let own = pass.blocks_lens()?;
        lens = [0, 1].map(|side| lens[side].max(own[side]));
    }
    // No table is larger than these arrays, and a table takes long to fill.
    let bytes = lens[0].max(lens[1]) as u128 * size_of::<Complex<E::Real>>() as u128;
    if bytes > device.info().max_allocation_bytes.into() {
        return Err(Error::OutOfMemory { bytes, device: device.info().id.clone() });
    }
    let mut steps = Composition::new(E::Real::PRECISION);
    let blocks = lens.map(|len| steps.scratch(len, Domain::Complex));
    let earlier = passes[..passes.len() - 1].iter().map(Pass::output_len);
    let between = steps.scratch(earlier.max().unwrap_or(0), Domain::Complex);
    let (mut input, mut spectrum) = ((Location::INPUT, Domain::of::<E>()), Location::FACTOR);
    for (number, pass) in passes.iter().enumerate() {
        let output = if number + 1 == passes.len() { Location::OUTPUT } else { between };
        pass.write(&mut steps, &Places { input, blocks, spectrum, output })?;
        input = (output, Domain::Complex);
        spectrum = spectrum.moved(pass.len as isize, Domain::Complex);
    }
    Ok(steps)
}

/// The spectrum of each pass's filter, one after another.
fn filter_spectra<T: Real, B: FftBackend>(
    device: &B,
    passes: &[Pass],
    options: &PlanOptions,
) -> Result<Buffer<Complex<T>, B>> {
    let mut spectra = Buffer::zeros(device, passes.iter().map(|pass| pass.len).sum())?;
    // Each transform runs once, so none is worth measuring.
    let (options, mut start) = (PlanOptions { engine: options.engine, ..Default::default() }, 0);
    for pass in passes {
        let mut filter: Vec<Complex<T>> = zeroed_vec(pass.len)?;
        for (place, weight) in filter.iter_mut().enumerate() {
            let exact = pass.filter(place);
            *weight = Complex::new(T::from_f64(exact.re), T::from_f64(exact.im));
        }
        let mut spectrum = spectra.slice_mut(start..start + pass.len)?;
        spectrum.write(&filter)?;
        let forward =
            Problem::builder(Kind::Forward, T::PRECISION).axes([Dim::new(pass.len, 1, 1)]);
        let forward = forward.placement(Placement::InPlace).build()?;
        RawPlan::new(device, &forward, &options)?.execute(Arguments::in_place(&mut spectrum))?;
        start += pass.len;
    }
    Ok(spectra)
}

/// A planned chirp-z transform or zoom FFT, from [`ChirpZ`].
#[derive(Debug)]
pub struct ChirpZPlan<E: Element, B: FftBackend> {
    set: PlanSet<B>,
    filters: Buffer<Complex<E::Real>, B>,
    spectrum_shape: Vec<usize>,
    element: PhantomData<E>,
}

impl<E: Element, B: FftBackend> ChirpZPlan<E, B> {
    /// Writes the spectrum of `signal`. Each is host data or a device buffer.
    pub fn forward_into(
        &mut self,
        signal: &(impl Input<E, B> + ?Sized),
        spectrum: &mut (impl Output<Complex<E::Real>, B> + ?Sized),
    ) -> Result<()> {
        self.set.run(0, &Arguments::new(signal, spectrum).factor(&self.filters))
    }

    /// The spectrum's shape.
    pub fn spectrum_shape(&self) -> &[usize] {
        &self.spectrum_shape
    }

    /// The elements in the spectrum.
    pub fn spectrum_len(&self) -> usize {
        self.spectrum_shape.iter().product()
    }

    /// A second plan, for another thread. It shares this one's kernels, and has its own workspace.
    pub fn try_clone(&self) -> Result<Self> {
        let (set, filters) = (self.set.try_clone()?, self.filters.try_clone()?);
        Ok(Self { set, filters, spectrum_shape: self.spectrum_shape.clone(), element: PhantomData })
    }

    plan_methods!();
}
