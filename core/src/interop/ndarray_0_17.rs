//! Transforms of [`ndarray`] 0.17 arrays and views: sliced, transposed, reversed, broadcast or in
//! Fortran order.
//!
//! A view's own strides go into the plan, so the CPU works on it where it lies, and no device
//! touches the elements between its own.

use std::iter::zip;
use std::ptr::NonNull;

use ndarray::{Array, ArrayRef, Axis, Dimension};

use crate::array::Array as Untyped;
use crate::axes::{List, PerAxis};
use crate::memory::zeroed_vec;
use crate::problem::Placement;
use crate::program::Arguments;
use crate::shape::{element_count, resolve_axes};
use crate::{
    Axes, Complex, Element, Error, Fft, FftBackend, Norm, PlanCache, Real, Result, TrigType, mode,
};

crate::axes::single_axis!(Axis);

impl Axes for Axis {
    fn append_to(&self, list: &mut List) {
        self.index().append_to(list);
    }
}

/// NumPy's and SciPy's transforms of `ndarray` arrays, on one device. It keeps a plan for each layout that it
/// meets, and threads may share it.
///
/// `axes` may be in any order, and a negative one counts from the end. A real transform halves the
/// last one listed. [`along`](crate::along) makes them of an [`Axis`] or a `usize`.
#[derive(Debug)]
pub struct ArrayFft<B: FftBackend> {
    cache: PlanCache<B>,
    norm: Norm,
}

impl<B: FftBackend> ArrayFft<B> {
    /// Transforms on this device, with the inverse scaled.
    pub fn new(device: &B) -> Self {
        Self { cache: PlanCache::new(device), norm: Norm::default() }
    }

    /// Sets which direction is scaled.
    #[must_use]
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// The store of its plans.
    pub fn cache(&self) -> &PlanCache<B> {
        &self.cache
    }

    /// The spectrum of a complex signal.
    pub fn fft<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<Array<Complex<T>, D>> {
        let mut spectrum = zeros(signal.raw_dim())?;
        self.fft_into(signal, &mut spectrum, axes).map(|()| spectrum)
    }

    /// The inverse of [`fft`](Self::fft).
    pub fn ifft<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<Array<Complex<T>, D>> {
        let mut signal = zeros(spectrum.raw_dim())?;
        self.ifft_into(spectrum, &mut signal, axes).map(|()| signal)
    }

    /// The spectrum of a real signal.
    pub fn rfft<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<Array<Complex<T>, D>> {
        let mut spectrum = zeros(resized(signal.raw_dim(), axes.as_ref(), |n| n / 2 + 1)?)?;
        self.rfft_into(signal, &mut spectrum, axes).map(|()| spectrum)
    }

    /// The inverse of [`rfft`](Self::rfft), for a signal of length `n` along the halved axis.
    pub fn irfft<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
        n: usize,
    ) -> Result<Array<T, D>> {
        let mut signal = zeros(resized(spectrum.raw_dim(), axes.as_ref(), |_| n)?)?;
        self.irfft_into(spectrum, &mut signal, axes).map(|()| signal)
    }

    /// Like [`fft`](Self::fft), into an array of the same shape.
    pub fn fft_into<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<Complex<T>, D>,
        spectrum: &mut ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.run(false, Some(signal), spectrum, axes.as_ref())
    }

    /// Like [`ifft`](Self::ifft), into an array of the same shape.
    pub fn ifft_into<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<Complex<T>, D>,
        signal: &mut ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.run(true, Some(spectrum), signal, axes.as_ref())
    }

    /// Like [`rfft`](Self::rfft), into an array of the spectrum's shape.
    pub fn rfft_into<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<T, D>,
        spectrum: &mut ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.run(false, Some(signal), spectrum, axes.as_ref())
    }

    /// Like [`irfft`](Self::irfft), into an array whose shape gives the length.
    pub fn irfft_into<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<Complex<T>, D>,
        signal: &mut ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.run(true, Some(spectrum), signal, axes.as_ref())
    }

    /// Replaces a complex signal by its spectrum.
    pub fn fft_in_place<T: Real, D: Dimension>(
        &self,
        data: &mut ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.run::<Complex<T>, _, _>(false, None, data, axes.as_ref())
    }

    /// Replaces a spectrum by its complex signal.
    pub fn ifft_in_place<T: Real, D: Dimension>(
        &self,
        data: &mut ArrayRef<Complex<T>, D>,
        axes: impl AsRef<[isize]>,
    ) -> Result<()> {
        self.run::<Complex<T>, _, _>(true, None, data, axes.as_ref())
    }

    /// The discrete cosine transform of a real signal: `scipy.fft.dctn`.
    pub fn dct<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<Array<T, D>> {
        let mut spectrum = zeros(signal.raw_dim())?;
        self.dct_into(signal, &mut spectrum, axes, kind).map(|()| spectrum)
    }

    /// Like [`dct`](Self::dct), into an array of the same shape.
    pub fn dct_into<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<T, D>,
        spectrum: &mut ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<()> {
        let fft = Fft::dct(signal.shape(), kind);
        self.run_trig(fft, false, signal, spectrum, axes.as_ref())
    }

    /// The inverse of [`dct`](Self::dct) of the same type.
    pub fn idct<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<Array<T, D>> {
        let mut signal = zeros(spectrum.raw_dim())?;
        self.idct_into(spectrum, &mut signal, axes, kind).map(|()| signal)
    }

    /// Like [`idct`](Self::idct), into an array of the same shape.
    pub fn idct_into<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<T, D>,
        signal: &mut ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<()> {
        let fft = Fft::dct(spectrum.shape(), kind);
        self.run_trig(fft, true, spectrum, signal, axes.as_ref())
    }

    /// The discrete sine transform of a real signal: `scipy.fft.dstn`.
    pub fn dst<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<Array<T, D>> {
        let mut spectrum = zeros(signal.raw_dim())?;
        self.dst_into(signal, &mut spectrum, axes, kind).map(|()| spectrum)
    }

    /// Like [`dst`](Self::dst), into an array of the same shape.
    pub fn dst_into<T: Real, D: Dimension>(
        &self,
        signal: &ArrayRef<T, D>,
        spectrum: &mut ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<()> {
        let fft = Fft::dst(signal.shape(), kind);
        self.run_trig(fft, false, signal, spectrum, axes.as_ref())
    }

    /// The inverse of [`dst`](Self::dst) of the same type.
    pub fn idst<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<Array<T, D>> {
        let mut signal = zeros(spectrum.raw_dim())?;
        self.idst_into(spectrum, &mut signal, axes, kind).map(|()| signal)
    }

    /// Like [`idst`](Self::idst), into an array of the same shape.
    pub fn idst_into<T: Real, D: Dimension>(
        &self,
        spectrum: &ArrayRef<T, D>,
        signal: &mut ArrayRef<T, D>,
        axes: impl AsRef<[isize]>,
        kind: TrigType,
    ) -> Result<()> {
        let fft = Fft::dst(spectrum.shape(), kind);
        self.run_trig(fft, true, spectrum, signal, axes.as_ref())
    }

    fn run<I: Element, O: Element<Real = I::Real>, D: Dimension>(
        &self,
        inverse: bool,
        input: Option<&ArrayRef<I, D>>,
        output: &mut ArrayRef<O, D>,
        axes: &[isize],
    ) -> Result<()> {
        let real = !(I::IS_COMPLEX && O::IS_COMPLEX);
        let views = Views::new(inverse, input, output, real.then_some(axes))?;
        macro_rules! with_plan {
            ($with:ident, $mode:ident) => {{
                let fft = views.laid_out(Fft::$mode(views.signal.0)).axes(axes).norm(self.norm);
                self.cache.$with::<I::Real, _>(&fft, |plan| plan.run(inverse, views.arguments))
            }};
        }
        if real { with_plan!(with_real, real) } else { with_plan!(with_complex, complex) }
    }

    /// `fft` has the input's shape.
    fn run_trig<T: Real, D: Dimension>(
        &self,
        fft: Fft<mode::Trig>,
        inverse: bool,
        input: &ArrayRef<T, D>,
        output: &mut ArrayRef<T, D>,
        axes: &[isize],
    ) -> Result<()> {
        let views = Views::new(inverse, Some(input), output, None)?;
        let fft = views.laid_out(fft).axes(axes).norm(self.norm);
        self.cache.with_trig::<T, _>(&fft, |plan| plan.run(inverse, views.arguments))
    }
}

/// A shape and its strides.
type Layout<'a> = (&'a [usize], &'a [isize]);

/// The arrays of one call, whose shapes suit each other.
struct Views<'a, B: FftBackend> {
    signal: Layout<'a>,
    spectrum: Layout<'a>,
    /// Only for a plan of the signal's shape that has been [`laid_out`](Self::laid_out).
    arguments: Arguments<'a, B>,
}

impl<'a, B: FftBackend> Views<'a, B> {
    /// The last of `halving` is the axis that a real transform halves.
    fn new<I: Element, O: Element, D: Dimension>(
        inverse: bool,
        input: Option<&'a ArrayRef<I, D>>,
        output: &'a mut ArrayRef<O, D>,
        halving: Option<&[isize]>,
    ) -> Result<Self> {
        let written = output.as_mut_ptr();
        let to = (output.shape(), output.strides());
        let from = input.map_or(to, |input| (input.shape(), input.strides()));
        let (signal, spectrum) = if inverse { (to, from) } else { (from, to) };

        let mut needed = PerAxis::from_slice(signal.0);
        if halving.is_some()
            && let Some(&halved) = resolve_axes(halving, needed.len())?.last()
        {
            needed[halved] = needed[halved] / 2 + 1;
        }
        if *needed != *spectrum.0 {
            return Err(Error::Invalid(format!(
                "a signal of shape {:?} has a spectrum of shape {needed:?}, not {:?}",
                signal.0, spectrum.0
            )));
        }

        // SAFETY: the plan is made with these shapes and strides, so it reaches the views' own
        // elements and no others, and it writes only those of the exclusive borrow.
        let arguments = unsafe {
            let source = input.map(|input| Untyped::host(extent(input.as_ptr().cast_mut(), from)));
            let placement =
                if input.is_some() { Placement::OutOfPlace } else { Placement::InPlace };
            Arguments::of(source, Untyped::host(extent(written, to)), placement)
        };
        Ok(Self { signal, spectrum, arguments })
    }

    fn laid_out<M>(&self, fft: Fft<M>) -> Fft<M> {
        fft.signal_strides(self.signal.1).spectrum_strides(self.spectrum.1)
    }
}

/// The memory from a view's lowest element to its highest, gaps included.
fn extent<E>(origin: *mut E, (shape, strides): Layout<'_>) -> NonNull<[E]> {
    let (mut start, mut len) = (origin, 0);
    if !shape.contains(&0) {
        len = 1;
        for (&extent, &stride) in zip(shape, strides) {
            let step = (extent - 1) as isize * stride;
            start = start.wrapping_offset(step.min(0));
            len += step.unsigned_abs();
        }
    }
    NonNull::slice_from_raw_parts(NonNull::new(start).unwrap_or(NonNull::dangling()), len)
}

/// A shape with another length along the last axis listed.
fn resized<D: Dimension>(mut shape: D, axes: &[isize], len: impl Fn(usize) -> usize) -> Result<D> {
    if let Some(&halved) = resolve_axes(Some(axes), shape.ndim())?.last() {
        shape[halved] = len(shape[halved]);
    }
    Ok(shape)
}

fn zeros<E: Element, D: Dimension>(shape: D) -> Result<Array<E, D>> {
    let data = zeroed_vec(element_count(shape.slice())?)?;
    Array::from_shape_vec(shape, data).map_err(|error| Error::Invalid(error.to_string()))
}
