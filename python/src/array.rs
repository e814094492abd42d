//! An array of any library, as a layout and a range of addresses.

use std::ffi::CStr;
use std::iter::zip;

use crossfft::Precision;
use crossfft::problem::Domain;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::dlpack::Tensor;

/// How a real number, or one part of a complex one, is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// The precision of arithmetic on such numbers.
    pub fn precision(self) -> Precision {
        if self == Self::F64 { Precision::Double } else { Precision::Single }
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }
}

/// Where an array's memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Host,
    /// On the GPU with this ordinal.
    Cuda(usize),
    /// In CUDA's managed memory, which any GPU can use.
    Managed,
}

/// All that a plan depends on of an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub scalar: Scalar,
    pub domain: Domain,
    /// The length of each dimension, and its stride in elements.
    pub dims: Vec<(usize, isize)>,
}

impl Layout {
    /// `dims` has its strides in bytes. There is no layout unless they are whole elements.
    fn new((scalar, domain): (Scalar, Domain), dims: Vec<(usize, isize)>) -> Option<Self> {
        let mut layout = Self { scalar, domain, dims };
        let element = layout.element_bytes() as isize;
        for (len, stride) in &mut layout.dims {
            // Libraries differ in the stride that they give a dimension that is never stepped along.
            let bytes = if *len > 1 { *stride } else { 0 };
            *stride = (bytes % element == 0).then_some(bytes / element)?;
        }
        Some(layout)
    }

    /// Row-major order, for a shape whose elements can be counted.
    pub fn packed(scalar: Scalar, domain: Domain, shape: &[usize]) -> Self {
        let mut dims: Vec<_> = shape.iter().map(|&len| (len, 0)).collect();
        let mut packed = 1;
        for (len, stride) in dims.iter_mut().rev().filter(|dim| dim.0 > 1) {
            *stride = packed;
            packed *= *len as isize;
        }
        Self { scalar, domain, dims }
    }

    pub fn element_bytes(&self) -> usize {
        self.scalar.bytes() * self.domain.parts()
    }

    pub fn shape(&self) -> impl Iterator<Item = usize> {
        self.dims.iter().map(|dim| dim.0)
    }

    pub fn is_empty(&self) -> bool {
        self.shape().any(|len| len == 0)
    }

    /// Whether the elements follow each other in row-major order.
    pub fn is_packed(&self) -> bool {
        let step = |packed: isize, &(len, stride): &(usize, isize)| {
            (len == 1 || stride == packed).then_some(packed * len as isize)
        };
        self.dims.iter().rev().try_fold(1, step).is_some()
    }

    /// Whether any memory between the elements is not the array's.
    pub fn has_gaps(&self) -> bool {
        let mut dims = self.dims.clone();
        dims.sort_by_key(|dim| dim.1.unsigned_abs());
        let step = |covered: usize, (len, stride): (usize, isize)| {
            let stride = stride.unsigned_abs();
            (stride <= covered).then(|| covered + len.saturating_sub(1) * stride)
        };
        dims.into_iter().try_fold(1, step).is_none()
    }

    /// A complex array as a real one, with a last dimension for the two parts.
    pub fn as_parts(&self) -> Self {
        let dims = self.dims.iter().map(|&(len, stride)| (len, 2 * stride)).chain([(2, 1)]);
        Self { scalar: self.scalar, domain: Domain::Real, dims: dims.collect() }
    }
}

/// The addresses that an array's elements lie between.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: usize,
    pub bytes: usize,
    /// The bytes from `start` to the element whose indices are all zero.
    pub origin: usize,
}

impl Span {
    /// There is none if the strides lead out of the address space.
    fn new(origin: usize, layout: &Layout) -> Option<Self> {
        if layout.is_empty() {
            return Some(Self { start: origin, bytes: 0, origin: 0 });
        }
        let element = layout.element_bytes();
        let (mut below, mut bytes) = (0, element);
        for &(len, stride) in &layout.dims {
            let reach = (len - 1).checked_mul(stride.unsigned_abs() * element)?;
            bytes = bytes.checked_add(reach)?;
            below += if stride < 0 { reach } else { 0 };
        }
        let start = origin.checked_sub(below)?;
        start.checked_add(bytes).map(|_| Self { start, bytes, origin: below })
    }

    /// Memory for a workspace, if it is aligned as the library needs.
    pub fn workspace(start: usize, bytes: usize) -> Option<Self> {
        const ALIGNMENT: usize = 64;
        (start != 0 && start.is_multiple_of(ALIGNMENT)).then_some(Self { start, bytes, origin: 0 })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.start < other.start + other.bytes && other.start < self.start + self.bytes
    }
}

/// An array that stays valid for as long as this and the object that it was read from are alive.
pub struct Array {
    pub layout: Layout,
    pub span: Span,
    pub location: Location,
    pub is_writable: bool,
    /// While it is held, the array cannot be resized.
    pub buffer: Option<PyUntypedBuffer>,
}

impl Array {
    /// Reads a DLPack capsule or an object with a buffer. There is no array if no plan can take its
    /// elements where they lie: they are unaligned, of another type or byte order, or not stored.
    pub fn new(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        if let Ok(capsule) = object.cast::<PyCapsule>() {
            let tensor = Tensor::of(capsule)?;
            let location = tensor.location()?;
            let layout = tensor.element().and_then(|element| Layout::new(element, tensor.dims()));
            return Ok(layout.and_then(|layout| Self::at(tensor.origin(), layout, location, None)));
        }
        let buffer = PyUntypedBuffer::get(object)?;
        let dims = zip(buffer.shape().iter().copied(), buffer.strides().iter().copied()).collect();
        let layout = element_of(buffer.format()).and_then(|element| Layout::new(element, dims));
        let origin = buffer.buf_ptr().expose_provenance();
        Ok(layout.and_then(|layout| Self::at(origin, layout, Location::Host, Some(buffer))))
    }

    /// The array whose element with all indices zero has the address `origin`.
    pub fn at(
        origin: usize,
        layout: Layout,
        location: Location,
        buffer: Option<PyUntypedBuffer>,
    ) -> Option<Self> {
        let is_stored = origin != 0 && origin.is_multiple_of(layout.scalar.bytes());
        let span = Span::new(origin, &layout).filter(|_| is_stored || layout.is_empty())?;
        let is_writable = buffer.as_ref().is_none_or(|buffer| !buffer.readonly());
        Some(Self { layout, span, location, is_writable, buffer })
    }
}

/// The type of a buffer's elements, if they are floating-point numbers in the host's byte order.
fn element_of(format: &CStr) -> Option<(Scalar, Domain)> {
    let order = if cfg!(target_endian = "little") { b'<' } else { b'>' };
    let code = match format.to_bytes() {
        [prefix, code @ ..] if [b'@', b'=', order].contains(prefix) => code,
        code => code,
    };
    match code {
        b"e" => Some((Scalar::F16, Domain::Real)),
        b"f" => Some((Scalar::F32, Domain::Real)),
        b"d" => Some((Scalar::F64, Domain::Real)),
        b"Zf" | b"F" => Some((Scalar::F32, Domain::Complex)),
        b"Zd" | b"D" => Some((Scalar::F64, Domain::Complex)),
        _ => None,
    }
}
