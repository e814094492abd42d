//! The arguments of one of `scipy.fft`'s transforms, checked by its rules and with its exceptions.

use std::iter::zip;

use crossfft::{Norm, TrigType};
use pyo3::exceptions::{
    PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

type Object<'a, 'py> = &'a Bound<'py, PyAny>;

/// The most elements whose size, at 16 bytes each, can be counted.
const MAX_ELEMENTS: usize = isize::MAX as usize / 16;

const TRIG_TYPES: [TrigType; 4] = [TrigType::I, TrigType::II, TrigType::III, TrigType::IV];

/// What a function and its counterpart with the other sign compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `fft` and `ifft`.
    Complex,
    /// `rfft` and `ihfft`.
    FromReal,
    /// `hfft` and `irfft`.
    ToReal,
    Cosine,
    Sine,
}

/// Each function's name, its family, and whether it is an inverse.
const FUNCTIONS: [(&str, Family, bool); 10] = [
    ("fft", Family::Complex, false),
    ("ifft", Family::Complex, true),
    ("rfft", Family::FromReal, false),
    ("ihfft", Family::FromReal, true),
    ("hfft", Family::ToReal, false),
    ("irfft", Family::ToReal, true),
    ("dct", Family::Cosine, false),
    ("idct", Family::Cosine, true),
    ("dst", Family::Sine, false),
    ("idst", Family::Sine, true),
];

/// A transform of arrays of one shape.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug, PartialEq, Eq)]
pub struct Transform {
    /// That of the function along one axis.
    #[pyo3(get)]
    name: &'static str,
    pub family: Family,
    pub is_inverse: bool,
    pub norm: Norm,
    /// The type of a cosine or sine transform, from 1 to 4.
    #[pyo3(get, name = "type")]
    trig_number: usize,
    #[pyo3(get)]
    pub orthogonalize: bool,
    /// In the order given, so that the last is the one that is halved.
    #[pyo3(get)]
    pub axes: Vec<usize>,
    /// The logical length along each axis.
    #[pyo3(get)]
    pub lengths: Vec<usize>,
    pub result_shape: Vec<usize>,
}

#[pymethods]
impl Transform {
    #[getter(result_shape)]
    fn result_tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.result_shape)
    }

    #[getter(norm)]
    fn norm_name(&self) -> String {
        self.norm.to_string()
    }

    /// Whether there are no axes, so that the result is the input.
    #[getter]
    fn is_identity(&self) -> bool {
        self.axes.is_empty()
    }

    /// Whether it reads complex numbers and whether it writes them, for an input that is complex or not.
    pub fn domains(&self, is_complex: bool) -> PyResult<(bool, bool)> {
        match self.family {
            Family::Complex => Ok((is_complex, true)),
            Family::FromReal if is_complex => {
                Err(PyTypeError::new_err("x must be a real sequence"))
            }
            Family::FromReal => Ok((false, true)),
            Family::ToReal => Ok((true, false)),
            Family::Cosine | Family::Sine => Ok((is_complex, is_complex)),
        }
    }
}

/// A transform with the arguments `n` and `axis`.
#[pyfunction]
#[pyo3(signature = (name, shape, n, axis, norm, r#type = 2, orthogonalize = None))]
pub fn along_axis(
    name: &str,
    shape: &Bound<'_, PyTuple>,
    n: Option<Object<'_, '_>>,
    axis: isize,
    norm: Option<Object<'_, '_>>,
    r#type: isize,
    orthogonalize: Option<Object<'_, '_>>,
) -> PyResult<Transform> {
    let transform = Transform::new(name, norm, r#type, orthogonalize)?;
    let shape = lengths_of(shape)?;
    let rank = shape.len();
    let axis = resolve(axis, rank).ok_or_else(|| {
        PyIndexError::new_err(format!("axis {axis} is out of range for {rank} dimensions"))
    })?;
    let length = match n {
        Some(n) => integer(n)?,
        None if transform.family == Family::ToReal => 2 * (shape[axis] as isize - 1),
        None => shape[axis] as isize,
    };
    transform.sized(shape, vec![axis], &[length])
}

/// A transform with the arguments `s` and `axes`.
#[pyfunction]
#[pyo3(signature = (name, shape, s, axes, norm, r#type = 2, orthogonalize = None))]
pub fn over_axes(
    name: &str,
    shape: &Bound<'_, PyTuple>,
    s: Option<Object<'_, '_>>,
    axes: Option<Object<'_, '_>>,
    norm: Option<Object<'_, '_>>,
    r#type: isize,
    orthogonalize: Option<Object<'_, '_>>,
) -> PyResult<Transform> {
    let transform = Transform::new(name, norm, r#type, orthogonalize)?;
    let shape = lengths_of(shape)?;
    let asked = s.map(|s| integers(s, "shape")).transpose()?;
    let axes = match axes {
        Some(axes) => resolve_all(&integers(axes, "axes")?, shape.len())?,
        None => last_axes(asked.as_ref().map_or(shape.len(), Vec::len), shape.len())?,
    };
    let mut lengths: Vec<_> = axes.iter().map(|&axis| shape[axis] as isize).collect();
    match asked {
        Some(asked) if !axes.is_empty() && asked.len() != axes.len() => {
            let message = "when given, axes and shape arguments have to be of the same length";
            return Err(PyValueError::new_err(message));
        }
        Some(asked) => zip(&mut lengths, asked)
            .filter(|&(_, asked)| asked != -1)
            .for_each(|(length, asked)| *length = asked),
        None if transform.family == Family::ToReal => {
            if let Some(bins) = lengths.last_mut().filter(|bins| **bins > 1) {
                *bins = 2 * (*bins - 1);
            }
        }
        None => {}
    }
    transform.sized(shape, axes, &lengths)
}

impl Transform {
    /// One with no axes yet.
    fn new(
        name: &str,
        norm: Option<Object<'_, '_>>,
        trig_number: isize,
        orthogonalize: Option<Object<'_, '_>>,
    ) -> PyResult<Self> {
        let &(name, family, is_inverse) = (FUNCTIONS.iter().find(|function| function.0 == name))
            .ok_or_else(|| PyValueError::new_err(format!("there is no transform {name:?}")))?;
        if !(1..=4).contains(&trig_number) {
            let acronym = if family == Family::Sine { "DST" } else { "DCT" };
            let message = format!("invalid {acronym} type {trig_number}; it must be 1, 2, 3 or 4");
            return Err(PyValueError::new_err(message));
        }
        let norm = norm.map_or(Ok(Norm::Backward), parse_norm)?;
        Ok(Self {
            name,
            family,
            is_inverse,
            norm,
            trig_number: trig_number as usize,
            orthogonalize: orthogonalize
                .map_or(Ok(norm == Norm::Ortho), |flag| flag.is_truthy())?,
            axes: Vec::new(),
            lengths: Vec::new(),
            result_shape: Vec::new(),
        })
    }

    /// The same along `axes` of an input of this shape.
    fn sized(self, mut shape: Vec<usize>, axes: Vec<usize>, lengths: &[isize]) -> PyResult<Self> {
        if let Some(length) = lengths.iter().find(|&&length| length < 1) {
            let message = format!("invalid number of data points ({length}) specified");
            return Err(PyValueError::new_err(message));
        }
        if self.family == Family::Cosine && self.trig_number == 1 && lengths.contains(&1) {
            return Err(PyRuntimeError::new_err("a DCT of type 1 needs at least 2 points, not 1"));
        }
        let lengths: Vec<_> = lengths.iter().map(|&length| length as usize).collect();
        zip(&axes, &lengths).for_each(|(&axis, &length)| shape[axis] = length);
        check_countable(&shape)?;
        match (self.family, axes.last()) {
            (Family::FromReal | Family::ToReal, None) => {
                return Err(PyValueError::new_err("at least 1 axis must be transformed"));
            }
            (Family::FromReal, Some(&halved)) => shape[halved] = shape[halved] / 2 + 1,
            _ => {}
        }
        Ok(Self { axes, lengths, result_shape: shape, ..self })
    }

    /// The type of cosine or sine transform that is computed: for an inverse, the inverse type.
    pub fn trig_type(&self) -> TrigType {
        let named = TRIG_TYPES[self.trig_number - 1];
        if self.is_inverse { named.inverse() } else { named }
    }
}

fn lengths_of(shape: &Bound<'_, PyTuple>) -> PyResult<Vec<usize>> {
    shape.iter_borrowed().map(|len| len.extract()).collect()
}

fn check_countable(shape: &[usize]) -> PyResult<()> {
    match shape.iter().try_fold(1usize, |count, &len| count.checked_mul(len.max(1))) {
        Some(..=MAX_ELEMENTS) => Ok(()),
        _ => Err(PyMemoryError::new_err(format!("no memory can hold an array of shape {shape:?}"))),
    }
}

fn parse_norm(norm: Object<'_, '_>) -> PyResult<Norm> {
    match norm.cast::<PyString>().ok().and_then(|name| name.to_str().ok()) {
        Some("backward") => Ok(Norm::Backward),
        Some("ortho") => Ok(Norm::Ortho),
        Some("forward") => Ok(Norm::Forward),
        _ => Err(PyValueError::new_err(format!(
            r#"Invalid norm value {}, should be "backward", "ortho" or "forward""#,
            norm.repr()?
        ))),
    }
}

/// An integer, or the nearest that fits. That is as wrong as an axis, and as large as a length.
fn integer(value: Object<'_, '_>) -> PyResult<isize> {
    value.extract().or_else(|error: PyErr| {
        match error.is_instance_of::<PyOverflowError>(value.py()) {
            true => Ok(if value.gt(0)? { isize::MAX } else { isize::MIN }),
            false => Err(error),
        }
    })
}

/// One integer, or any iterable of them.
fn integers(value: Object<'_, '_>, name: &str) -> PyResult<Vec<isize>> {
    // `collect` would ask Python's iterator for its length, which is lazily set up: see `initialize`.
    let each = || {
        let mut all = Vec::new();
        for item in value.try_iter()? {
            all.push(integer(&item?)?);
        }
        Ok(all)
    };
    let outcome = match value.cast::<PyTuple>() {
        Ok(tuple) => tuple.iter_borrowed().map(|item| integer(&item)).collect(),
        Err(_) if value.is_instance_of::<PyList>() => each(),
        Err(_) => integer(value).map(|one| vec![one]).or_else(|_| each()),
    };
    outcome.map_err(|error: PyErr| match error.is_instance_of::<PyTypeError>(value.py()) {
        true => PyValueError::new_err(format!("{name} must be a scalar or iterable of integers")),
        false => error,
    })
}

/// The index of an axis, of which a negative one counts from the end.
fn resolve(axis: isize, rank: usize) -> Option<usize> {
    let index = if axis < 0 { rank.checked_add_signed(axis)? } else { axis as usize };
    (index < rank).then_some(index)
}

fn resolve_all(axes: &[isize], rank: usize) -> PyResult<Vec<usize>> {
    let resolved: Option<Vec<_>> = axes.iter().map(|&axis| resolve(axis, rank)).collect();
    let Some(resolved) = resolved else {
        return Err(PyValueError::new_err(format!(
            "axes exceeds dimensionality of input: {axes:?} of {rank} dimensions"
        )));
    };
    if (1..resolved.len()).any(|index| resolved[..index].contains(&resolved[index])) {
        return Err(PyValueError::new_err(format!("all axes must be unique, not {axes:?}")));
    }
    Ok(resolved)
}

fn last_axes(count: usize, rank: usize) -> PyResult<Vec<usize>> {
    match rank.checked_sub(count) {
        Some(first) => Ok((first..rank).collect()),
        None => Err(PyValueError::new_err("shape requires more axes than are present")),
    }
}
