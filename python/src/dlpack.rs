//! Reads the tensor in a DLPack capsule.
//!
//! The capsule is borrowed and not consumed. So it keeps its name, and its own destructor calls the
//! producer's deleter once the caller lets go of it.

use std::ffi::c_void;
use std::slice;

use crossfft::problem::Domain;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::{Location, Scalar};

// Values of `DLDeviceType`.
const CPU: i32 = 1;
const CUDA: i32 = 2;
const CUDA_HOST: i32 = 3;
const CUDA_MANAGED: i32 = 13;

// Values of `DLDataTypeCode`.
const FLOAT: u8 = 2;
const BFLOAT: u8 = 4;
const COMPLEX: u8 = 5;

/// `DLTensor`, with which a `DLManagedTensor` starts.
#[repr(C)]
pub struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Null stands for packed rows.
    strides: *const i64,
    byte_offset: u64,
}

impl Tensor {
    pub fn of<'a>(capsule: &'a Bound<'_, PyCapsule>) -> PyResult<&'a Self> {
        let managed = capsule.pointer_checked(Some(c"dltensor"))?;
        // SAFETY: a capsule of this name owns a `DLManagedTensor`.
        Ok(unsafe { managed.cast().as_ref() })
    }

    /// The address of the element whose indices are all zero.
    pub fn origin(&self) -> usize {
        self.data.expose_provenance().wrapping_add(self.byte_offset as usize)
    }

    pub fn location(&self) -> PyResult<Location> {
        match self.device_type {
            CPU | CUDA_HOST => Ok(Location::Host),
            CUDA => Ok(Location::Cuda(self.device_id as usize)),
            CUDA_MANAGED => Ok(Location::Managed),
            other => Err(PyTypeError::new_err(format!(
                "an array must be on the CPU or a CUDA GPU, not on a device of DLPack's type {other}"
            ))),
        }
    }

    /// The type of the elements, if they are floating-point numbers.
    pub fn element(&self) -> Option<(Scalar, Domain)> {
        match (self.code, self.bits, self.lanes) {
            (FLOAT, 16, 1) => Some((Scalar::F16, Domain::Real)),
            (BFLOAT, 16, 1) => Some((Scalar::Bf16, Domain::Real)),
            (FLOAT, 32, 1) => Some((Scalar::F32, Domain::Real)),
            (FLOAT, 64, 1) => Some((Scalar::F64, Domain::Real)),
            (COMPLEX, 32, 1) => Some((Scalar::F16, Domain::Complex)),
            (COMPLEX, 64, 1) => Some((Scalar::F32, Domain::Complex)),
            (COMPLEX, 128, 1) => Some((Scalar::F64, Domain::Complex)),
            _ => None,
        }
    }

    /// The length of each dimension, and its stride in bytes.
    pub fn dims(&self) -> Vec<(usize, isize)> {
        let per_dimension = |values: *const i64| {
            // SAFETY: the shape and the strides have `ndim` values each, unless they are null.
            (!values.is_null())
                .then(|| unsafe { slice::from_raw_parts(values, self.ndim as usize) })
        };
        let (shape, strides) = (per_dimension(self.shape), per_dimension(self.strides));
        let mut dims: Vec<_> = shape.unwrap_or_default().iter().map(|&n| (n as usize, 0)).collect();
        let mut packed = 1;
        for (index, (len, bytes)) in dims.iter_mut().enumerate().rev() {
            let stride = strides.map_or(packed, |strides| strides[index] as isize);
            // CuPy divides a negative stride as if it were unsigned, which wrapping undoes.
            *bytes = stride.wrapping_mul(isize::from(self.bits / 8));
            packed = packed.wrapping_mul(*len as isize);
        }
        dims
    }
}
