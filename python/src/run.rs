//! The way of one call: from its arrays to a key, from the key to a plan, and the run.

use crossfft::problem::Placement;
use crossfft::{Device, Error};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};

use crate::array::{Array, Layout, Location, Span};
use crate::cache::{self, Entry};
use crate::cuda::{self, CallersContext};
use crate::dlpack::Tensor;
use crate::error::detached;
use crate::plan::{Backend, Plan, plan_transform};
use crate::signal::{Convolution, ShortTime};
use crate::transform::{Family, Transform};

/// Everything that a plan depends on.
#[derive(PartialEq)]
pub struct Key {
    target: Target,
    placement: Placement,
    /// Those of the inputs, and then that of the result.
    layouts: Vec<Layout>,
    job: Job,
}

#[derive(PartialEq)]
pub enum Target {
    Cpu {
        threads: usize,
    },
    /// A device that host arrays are copied to.
    Named(String),
    Cuda {
        ordinal: usize,
        stream: usize,
    },
}

pub enum Job {
    Transform(Py<Transform>),
    Convolution(Py<Convolution>),
    ShortTime(Py<ShortTime>),
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Transform(a), Self::Transform(b)) => a.get() == b.get(),
            (Self::Convolution(a), Self::Convolution(b)) => a.get() == b.get(),
            (Self::ShortTime(a), Self::ShortTime(b)) => a.get() == b.get(),
            _ => false,
        }
    }
}

/// Runs a job on arrays on the host: its inputs, and then its result. It returns false, and writes
/// nothing, if the job has to be done on copies of them.
#[pyfunction]
pub fn run_on_host(
    job: &Bound<'_, PyAny>,
    arrays: &Bound<'_, PyTuple>,
    threads: usize,
    device: Option<String>,
    may_overwrite: bool,
) -> PyResult<bool> {
    let target = device.filter(|name| name != "cpu").map_or(Target::Cpu { threads }, Target::Named);
    let _context = matches!(target, Target::Named(_)).then(CallersContext::keep);
    let call = Call::on_objects(job, arrays, target, may_overwrite)?;
    call.map_or(Ok(false), |call| call.run(job.py(), None, |_| Ok(None)))
}

/// Queues a job on a stream, as [`run_on_host`] runs one. `stream_owner` is kept for as long as the
/// plan is, and `allocate` gives a capsule with so many bytes of workspace.
#[pyfunction]
pub fn run_on_cuda(
    job: &Bound<'_, PyAny>,
    arrays: &Bound<'_, PyTuple>,
    ordinal: usize,
    stream: usize,
    stream_owner: Option<&Bound<'_, PyAny>>,
    allocate: &Bound<'_, PyAny>,
) -> PyResult<bool> {
    let _context = CallersContext::keep();
    let mut workspace = None;
    let lend = |bytes: usize| {
        let capsule = workspace.insert(allocate.call1((bytes,))?.cast_into::<PyCapsule>()?);
        Ok(Span::workspace(Tensor::of(capsule)?.origin(), bytes))
    };
    let call = Call::on_objects(job, arrays, Target::Cuda { ordinal, stream }, false)?;
    call.map_or(Ok(false), |call| call.run(job.py(), stream_owner, lend))
}

/// A job and its arrays.
pub struct Call {
    key: Key,
    spans: Vec<Span>,
    _buffers: Vec<PyUntypedBuffer>,
}

impl Call {
    fn on_objects(
        job: &Bound<'_, PyAny>,
        objects: &Bound<'_, PyTuple>,
        target: Target,
        may_overwrite: bool,
    ) -> PyResult<Option<Self>> {
        let job = Job::new(job)?;
        let arrays = objects.iter().map(|object| Array::new(&object));
        let Some(arrays) = arrays.collect::<PyResult<Option<Vec<_>>>>()? else { return Ok(None) };
        Self::new(job, arrays, target, may_overwrite)
    }

    /// There is none if the arrays, of which the last is the result, cannot be used where they lie.
    pub fn new(
        job: Job,
        arrays: Vec<Array>,
        target: Target,
        may_overwrite: bool,
    ) -> PyResult<Option<Self>> {
        if !arrays.iter().all(|array| target.takes(array.location)) {
            return Err(PyValueError::new_err("the arrays of a call must be on one device"));
        }
        let Some(placement) = job.placement(&arrays, may_overwrite) else { return Ok(None) };
        let spans = arrays.iter().map(|array| array.span).collect();
        let (mut layouts, mut buffers) = (Vec::new(), Vec::new());
        for array in arrays {
            layouts.push(array.layout);
            buffers.extend(array.buffer);
        }
        Ok(Some(Self { key: Key { target, placement, layouts, job }, spans, _buffers: buffers }))
    }

    /// `lend` gives the caller's workspace of so many bytes, if it has one to give.
    pub fn run(
        self,
        py: Python<'_>,
        stream_owner: Option<&Bound<'_, PyAny>>,
        lend: impl FnOnce(usize) -> PyResult<Option<Span>>,
    ) -> PyResult<bool> {
        if self.key.layouts.last().is_some_and(Layout::is_empty) {
            return Ok(true);
        }
        let mut entry = match cache::take(py, &self.key) {
            Some(entry) => entry,
            None => match self.key.plan(py)? {
                Some(plan) => Entry::new(self.key, plan, stream_owner.map(|o| o.clone().unbind())),
                None => return Ok(false),
            },
        };
        let workspace = match entry.plan.workspace_bytes() {
            0 => Ok(None),
            bytes => lend(bytes),
        };
        let outcome = workspace.and_then(|workspace| {
            // SAFETY: the plan's key is that of these arrays, whose objects the caller holds.
            detached(py, || unsafe { entry.plan.run(&self.spans, workspace) })
        });
        outcome.and(cache::put(py, entry)).map(|()| true)
    }
}

impl Key {
    pub fn is_for_cpu(&self) -> bool {
        matches!(self.target, Target::Cpu { .. })
    }

    fn plan(&self, py: Python<'_>) -> PyResult<Option<Box<dyn Plan>>> {
        match self.target {
            Target::Cpu { threads } => {
                let device = Device::from(cache::cpu(py, threads)?);
                detached(py, || self.plan_on(&device))
            }
            Target::Named(ref name) => detached(py, || self.plan_on(&Device::open(name)?)),
            Target::Cuda { ordinal, stream } => {
                // SAFETY: the entry keeps the stream's owner. For an external stream, which has none
                // that Python knows, the manual has the user clear the cache before destroying it.
                detached(py, || self.plan_on(&unsafe { cuda::device(ordinal, stream) }?))
            }
        }
    }

    fn plan_on<B: Backend>(&self, device: &B) -> crossfft::Result<Option<Box<dyn Plan>>> {
        let layouts = &self.layouts[..];
        let plan = match &self.job {
            Job::Transform(transform) => (layouts.as_array())
                .map(|layouts| plan_transform(device, transform.get(), layouts, self.placement)),
            Job::Convolution(job) => {
                layouts.as_array().map(|layouts| job.get().plan(device, layouts))
            }
            Job::ShortTime(job) => {
                layouts.as_array().map(|layouts| job.get().plan(device, layouts))
            }
        };
        plan.ok_or_else(|| Error::Invalid(format!("the job cannot take {} arrays", layouts.len())))?
    }
}

impl Target {
    fn takes(&self, location: Location) -> bool {
        match *self {
            Self::Cuda { ordinal, .. } => {
                location == Location::Cuda(ordinal) || location == Location::Managed
            }
            _ => location == Location::Host,
        }
    }
}

impl Job {
    fn new(job: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(transform) = job.cast::<Transform>() {
            Ok(Self::Transform(transform.clone().unbind()))
        } else if let Ok(convolution) = job.cast::<Convolution>() {
            Ok(Self::Convolution(convolution.clone().unbind()))
        } else {
            Ok(Self::ShortTime(job.cast::<ShortTime>()?.clone().unbind()))
        }
    }

    /// How the last array lies to the others. There is no placement if it cannot be written as it is.
    fn placement(&self, arrays: &[Array], may_overwrite: bool) -> Option<Placement> {
        let (result, inputs) = arrays.split_last().filter(|(result, _)| result.is_writable)?;
        let overlaps = inputs.iter().any(|input| input.span.overlaps(&result.span));
        let (Self::Transform(transform), [input]) = (self, inputs) else {
            return (!overlaps).then_some(Placement::OutOfPlace);
        };
        if overlaps {
            let is_same = input.span.start == result.span.start && input.layout == result.layout;
            return is_same.then_some(Placement::InPlace);
        }
        // Over several axes, that spares a transform to real data a copy of its input.
        let may_destroy =
            may_overwrite && input.is_writable && transform.get().family == Family::ToReal;
        Some(if may_destroy { Placement::Destructive } else { Placement::OutOfPlace })
    }
}
