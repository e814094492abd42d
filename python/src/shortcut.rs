//! The usual call, made with next to no Python code: a transform of a plain NumPy array or PyTorch
//! tensor of single or double precision, into a new one.
//!
//! For a small transform, Python's share is most of a call's time. A shortcut gives `None` for any
//! other call, which the library's adapter then makes, with its conversions and its errors.

use crossfft::problem::Domain;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::alignment::Alignment;
use crate::array::{Array, Layout, Location, Scalar, Span};
use crate::cuda::CallersContext;
use crate::run::{Call, Job, Target};
use crate::transform::Transform;

type Object<'py> = Bound<'py, PyAny>;

/// A smaller result gains less from being aligned than it takes to ask NumPy for that.
const LEAST_ALIGNED_BYTES: usize = 64 << 10;

/// A library's dtypes.
#[derive(Debug, FromPyObject)]
#[pyo3(from_item_all)]
struct Dtypes {
    float32: Py<PyAny>,
    complex64: Py<PyAny>,
    float64: Py<PyAny>,
    complex128: Py<PyAny>,
}

impl Dtypes {
    fn of(&self, layout: &Layout) -> &Py<PyAny> {
        match (layout.scalar, layout.domain) {
            (Scalar::F64, Domain::Real) => &self.float64,
            (Scalar::F64, Domain::Complex) => &self.complex128,
            (_, Domain::Real) => &self.float32,
            (_, Domain::Complex) => &self.complex64,
        }
    }
}

/// The layout of a new array for the result, if the transform takes the input as it is.
fn result_layout(transform: &Transform, input: &Layout) -> Option<Layout> {
    let is_complex = input.domain == Domain::Complex;
    let (reads_complex, writes_complex) = transform.domains(is_complex).ok()?;
    let domain = if writes_complex { Domain::Complex } else { Domain::Real };
    (reads_complex == is_complex && !input.scalar.is_half() && !transform.axes.is_empty())
        .then(|| Layout::packed(input.scalar, domain, &transform.result_shape))
}

/// The shortcut for `numpy.ndarray`.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug)]
pub struct NumPyShortcut {
    dtypes: Dtypes,
    empty: Py<PyAny>,
    alignment: Option<Alignment>,
}

#[pymethods]
impl NumPyShortcut {
    #[new]
    fn new(dtypes: &Object<'_>, empty: Py<PyAny>) -> PyResult<Self> {
        Ok(Self { dtypes: dtypes.extract()?, empty, alignment: Alignment::new(dtypes.py())? })
    }

    fn run<'py>(
        &self,
        transform: &Bound<'py, Transform>,
        x: &Object<'py>,
        threads: usize,
    ) -> PyResult<Option<Object<'py>>> {
        let (py, job) = (x.py(), Job::Transform(transform.clone().unbind()));
        let Ok(Some(input)) = Array::new(x) else { return Ok(None) };
        let Some(layout) = result_layout(transform.get(), &input.layout) else { return Ok(None) };
        let result = self.empty(py, &layout)?;
        let Some(output) = Array::new(&result)? else { return Ok(None) };
        let call = Call::new(job, vec![input, output], Target::Cpu { threads }, false)?;
        let is_done = call.map_or(Ok(false), |call| call.run(py, None, |_| Ok(None)))?;
        Ok(is_done.then_some(result))
    }
}

impl NumPyShortcut {
    /// A new array with a packed `layout`.
    fn empty<'py>(&self, py: Python<'py>, layout: &Layout) -> PyResult<Object<'py>> {
        let shape = PyTuple::new(py, layout.dims.iter().map(|dim| dim.0))?;
        let allocate = || self.empty.bind(py).call1((shape, self.dtypes.of(layout)));
        let bytes = layout.shape().fold(layout.element_bytes(), usize::saturating_mul);
        match &self.alignment {
            Some(alignment) if bytes >= LEAST_ALIGNED_BYTES => alignment.during(py, allocate),
            _ => allocate(),
        }
    }
}

/// PyTorch's functions, but for the adapter's own `empty(like, shape, dtype)`.
#[derive(Debug, FromPyObject)]
#[pyo3(from_item_all)]
struct Torch {
    to_dlpack: Py<PyAny>,
    is_conj: Py<PyAny>,
    is_neg: Py<PyAny>,
    data_ptr: Py<PyAny>,
    storage_offset: Py<PyAny>,
    empty: Py<PyAny>,
    empty_like: Py<PyAny>,
    uint8: Py<PyAny>,
    current_stream: Py<PyAny>,
    are_transforms_active: Py<PyAny>,
    /// The module `forward_ad`.
    forward_ad: Py<PyAny>,
}

/// The shortcut for `torch.Tensor`.
#[pyclass(frozen, module = "crossfft._native")]
#[derive(Debug)]
pub struct TorchShortcut {
    dtypes: Dtypes,
    torch: Torch,
    requires_grad: Py<PyString>,
    current_level: Py<PyString>,
}

#[pymethods]
impl TorchShortcut {
    #[new]
    fn new(py: Python<'_>, dtypes: &Object<'_>, functions: &Object<'_>) -> PyResult<Self> {
        Ok(Self {
            dtypes: dtypes.extract()?,
            torch: functions.extract()?,
            requires_grad: PyString::intern(py, "requires_grad").unbind(),
            current_level: PyString::intern(py, "_current_level").unbind(),
        })
    }

    fn run<'py>(
        &self,
        transform: &Bound<'py, Transform>,
        x: &Object<'py>,
        threads: usize,
    ) -> PyResult<Option<Object<'py>>> {
        let (py, job) = (x.py(), Job::Transform(transform.clone().unbind()));
        if !self.is_plain(x)? {
            return Ok(None);
        }
        let Ok(capsule) = self.torch.to_dlpack.bind(py).call1((x,)) else { return Ok(None) };
        let Ok(Some(input)) = Array::new(&capsule) else { return Ok(None) };
        if !self.is_stored(x, &input)? {
            return Ok(None);
        }
        let Some(layout) = result_layout(transform.get(), &input.layout) else { return Ok(None) };
        let result = self.empty(x, &input.layout, &layout)?;
        let Some(output) = Array::at(self.address(&result)?, layout, input.location, None) else {
            return Ok(None);
        };

        let (target, _context) = match input.location {
            Location::Host => (Target::Cpu { threads }, None),
            Location::Cuda(ordinal) => {
                let stream = self.torch.current_stream.bind(py).call1((ordinal,))?.extract()?;
                (Target::Cuda { ordinal, stream }, Some(CallersContext::keep()))
            }
            Location::Managed => return Ok(None),
        };
        let (lends, mut workspace) = (input.location != Location::Host, None);
        let lend = |bytes: usize| {
            if !lends {
                return Ok(None);
            }
            let tensor = self.torch.empty.bind(py).call1((x, (bytes,), &self.torch.uint8))?;
            Ok(Span::workspace(self.address(workspace.insert(tensor))?, bytes))
        };
        let call = Call::new(job, vec![input, output], target, false)?;
        let is_done = call.map_or(Ok(false), |call| call.run(py, None, lend))?;
        Ok(is_done.then_some(result))
    }
}

impl TorchShortcut {
    /// Whether a tensor is no more than its elements: it has no derivative, and no pending sign.
    fn is_plain(&self, x: &Object<'_>) -> PyResult<bool> {
        let (py, torch) = (x.py(), &self.torch);
        Ok(!x.getattr(&self.requires_grad)?.is_truthy()?
            && !torch.is_conj.bind(py).call1((x,))?.is_truthy()?
            && !torch.is_neg.bind(py).call1((x,))?.is_truthy()?
            && !torch.are_transforms_active.bind(py).call0()?.is_truthy()?
            && torch.forward_ad.bind(py).getattr(&self.current_level)?.extract::<isize>()? < 0)
    }

    /// Whether a tensor has memory. The address of one that has none is its offset from null.
    fn is_stored(&self, x: &Object<'_>, array: &Array) -> PyResult<bool> {
        let offset: usize = self.torch.storage_offset.bind(x.py()).call1((x,))?.extract()?;
        Ok(array.span.start + array.span.origin != offset * array.layout.element_bytes())
    }

    /// A new tensor with a packed `layout`, beside `x`.
    fn empty<'py>(&self, x: &Object<'py>, own: &Layout, layout: &Layout) -> PyResult<Object<'py>> {
        let py = x.py();
        // This is the quicker. Should it fail, the other does too, with the adapter's exception.
        if own == layout
            && let Ok(result) = self.torch.empty_like.bind(py).call1((x,))
        {
            return Ok(result);
        }
        let shape = PyTuple::new(py, layout.dims.iter().map(|dim| dim.0))?;
        self.torch.empty.bind(py).call1((x, shape, self.dtypes.of(layout)))
    }

    fn address(&self, tensor: &Object<'_>) -> PyResult<usize> {
        self.torch.data_ptr.bind(tensor.py()).call1((tensor,))?.extract()
    }
}
