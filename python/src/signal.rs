//! Convolutions, short-time transforms and windows: the library's typed plans, on packed arrays.

use std::{ptr, slice};

use crossfft::problem::Domain;
use crossfft::{
    Call, Complex, ConvolutionPlan, Element, Input, Output, Result, Stft, StftPlan, View, ViewMut,
    Window, Workspace,
};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::array::{Layout, Scalar, Span};
use crate::error::{detached, to_python};
use crate::plan::{Backend, Plan};

/// The convolution of a signal with a filter of the same rank.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug, PartialEq)]
pub struct Convolution(crossfft::Convolution);

#[pymethods]
impl Convolution {
    #[new]
    fn new(signal: Vec<usize>, filter: Vec<usize>, axes: Vec<isize>, mode: &str) -> PyResult<Self> {
        let mode = mode.parse().map_err(to_python)?;
        Ok(Self(crossfft::Convolution::new(signal, filter).axes(axes).mode(mode)))
    }
}

/// The short-time transform along the last axis of a signal, or its inverse. Frames are as long as
/// the window, and only those that lie within the signal are taken.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug, PartialEq)]
pub struct ShortTime {
    stft: Stft,
    is_inverse: bool,
}

#[pymethods]
impl ShortTime {
    /// `window` holds doubles.
    #[new]
    fn new(shape: Vec<usize>, window: &[u8], hop: usize, is_inverse: bool) -> Self {
        let weights: Vec<_> =
            window.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect();
        let call = if is_inverse { Call::INVERSE_INTO } else { Call::FORWARD_INTO };
        let stft = Stft::new(shape, weights.len(), hop).window(weights).centered(false);
        Self { stft: stft.prepare([call]), is_inverse }
    }
}

/// The doubles of a window, such as `hann` or `kaiser:8.6`.
#[pyfunction]
pub fn window<'py>(
    py: Python<'py>,
    name: &str,
    len: usize,
    is_symmetric: bool,
) -> PyResult<Bound<'py, PyBytes>> {
    let weights: Vec<f64> = detached(py, || {
        let window: Window = name.parse()?;
        if is_symmetric { window.symmetric(len) } else { window.periodic(len) }
    })?;
    PyBytes::new_with(py, size_of_val(&weights[..]), |bytes| {
        let places = bytes.as_chunks_mut().0.iter_mut();
        places.zip(&weights).for_each(|(place, weight)| *place = weight.to_ne_bytes());
        Ok(())
    })
}

/// Evaluates `$plan` with `$element` as the type of the signal's elements. There is no plan unless
/// all the arrays are packed, and of single or of double precision.
macro_rules! typed {
    ($layouts:expr, $signal:expr, $element:ident => $plan:expr) => {{
        macro_rules! with {
            ($type:ty) => {{
                type $element = $type;
                Some(Box::new($plan) as Box<dyn Plan>)
            }};
        }
        let suits = |layout: &Layout| layout.is_packed() && layout.scalar == $signal.scalar;
        match ($layouts.iter().all(suits), $signal.scalar, $signal.domain) {
            (true, Scalar::F32, Domain::Real) => with!(f32),
            (true, Scalar::F64, Domain::Real) => with!(f64),
            (true, Scalar::F32, Domain::Complex) => with!(Complex<f32>),
            (true, Scalar::F64, Domain::Complex) => with!(Complex<f64>),
            _ => None,
        }
    }};
}

impl Convolution {
    /// `layouts` are those of the signal, the filter and the result.
    pub fn plan<B: Backend>(
        &self,
        device: &B,
        layouts: &[Layout; 3],
    ) -> Result<Option<Box<dyn Plan>>> {
        Ok(typed!(layouts, layouts[0], E => self.0.plan::<E, B>(device)?))
    }
}

impl ShortTime {
    pub fn plan<B: Backend>(
        &self,
        device: &B,
        layouts: &[Layout; 2],
    ) -> Result<Option<Box<dyn Plan>>> {
        let (signal, is_inverse) = (&layouts[usize::from(self.is_inverse)], self.is_inverse);
        Ok(typed!(layouts, signal, E => {
            ShortTimePlan { plan: self.stft.plan::<E, B>(device)?, is_inverse }
        }))
    }
}

/// Evaluates `$run` with the caller's workspace, if there is one, lent to `$plan` meanwhile.
macro_rules! with_workspace {
    ($plan:expr, $device:expr, $workspace:expr, $run:expr) => {{
        let lent = $workspace.and_then(|span| Some(($device.lend(span)?, span.bytes)));
        if let Some((memory, bytes)) = lent {
            $plan.set_workspace(&Workspace::from_memory($device, memory, bytes))?;
            let outcome = $run;
            $plan.set_workspace(&Workspace::new($device)).and(outcome)
        } else {
            $run
        }
    }};
}

impl<E: Element, B: Backend> Plan for ConvolutionPlan<E, B> {
    fn workspace_bytes(&self) -> usize {
        self.workspace_bytes()
    }

    fn memory_bytes(&self) -> usize {
        self.memory_bytes()
    }

    fn try_clone(&self) -> Result<Box<dyn Plan>> {
        Ok(Box::new(self.try_clone()?))
    }

    unsafe fn run(&mut self, arrays: &[Span], workspace: Option<Span>) -> Result<()> {
        let device = &self.device().clone();
        // SAFETY: the caller's promise; the plan checks the lengths.
        unsafe {
            let (signal, filter) = (input(device, arrays[0]), input(device, arrays[1]));
            let mut result = output(device, arrays[2]);
            with_workspace!(self, device, workspace, {
                self.set_filter(&*filter).and_then(|()| self.apply_into(&*signal, &mut *result))
            })
        }
    }
}

struct ShortTimePlan<E, B: Backend> {
    plan: StftPlan<E, B>,
    is_inverse: bool,
}

impl<E: Element, B: Backend> Plan for ShortTimePlan<E, B> {
    fn workspace_bytes(&self) -> usize {
        self.plan.workspace_bytes()
    }

    fn memory_bytes(&self) -> usize {
        self.plan.memory_bytes()
    }

    fn try_clone(&self) -> Result<Box<dyn Plan>> {
        Ok(Box::new(Self { plan: self.plan.try_clone()?, ..*self }))
    }

    unsafe fn run(&mut self, arrays: &[Span], workspace: Option<Span>) -> Result<()> {
        let Self { plan, is_inverse } = self;
        let (device, from, to) = (&plan.device().clone(), arrays[0], arrays[1]);
        // SAFETY: the caller's promise; the plan checks the lengths.
        unsafe {
            with_workspace!(plan, device, workspace, {
                match is_inverse {
                    true => plan.inverse_into(&*input(device, from), &mut *output(device, to)),
                    false => plan.forward_into(&*input(device, from), &mut *output(device, to)),
                }
            })
        }
    }
}

/// # Safety
/// The span is that of a packed array of `E`'s precision, which outlives the result.
unsafe fn input<'a, E: Element, B: Backend>(device: &B, array: Span) -> Box<dyn Input<E, B> + 'a> {
    let len = array.bytes / size_of::<E>();
    // SAFETY: the caller's promise. An array that the device is not lent is on the host.
    unsafe {
        match device.lend(array) {
            Some(memory) => Box::new(View::from_memory(device.clone(), memory, 0, len)),
            None => {
                Box::new(slice::from_raw_parts(ptr::with_exposed_provenance::<E>(array.start), len))
            }
        }
    }
}

/// # Safety
/// As for [`input`], and nothing else uses the array meanwhile.
unsafe fn output<'a, E: Element, B: Backend>(
    device: &B,
    array: Span,
) -> Box<dyn Output<E, B> + 'a> {
    let (start, len) =
        (ptr::with_exposed_provenance_mut::<E>(array.start), array.bytes / size_of::<E>());
    // SAFETY: the caller's promise. An array that the device is not lent is on the host.
    unsafe {
        match device.lend(array) {
            Some(memory) => Box::new(ViewMut::from_memory(device.clone(), memory, 0, len)),
            None => Box::new(slice::from_raw_parts_mut(start, len)),
        }
    }
}
