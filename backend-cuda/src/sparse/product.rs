//! `y = α·A·x + β·y`: SpMV for one vector, and SpMM, with a vector to a column, for several.

use std::ffi::c_void;
use std::ptr;

use crossfft_core::{Element, Error, FftBackend, Precision, Real, Result, View, ViewMut};
use cudarc::cusparse::sys::{self, cudaDataType, cusparseStatus_t};
use cudarc::driver::sys::CUdeviceptr;

use super::CsrMatrix;
use super::handle::Handle;
use crate::Cuda;
use crate::libraries::call;
use crate::memory::{CudaMemory, address};

/// The most vectors in one SpMM. Past about a million, some versions of cuSPARSE overflow their
/// grid and write zeros with no error.
const MOST_VECTORS: usize = 1 << 18;

const PLAIN: sys::cusparseOperation_t = sys::cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE;

/// One of cuSPARSE's descriptions of an operand. Queued work does not refer to it.
struct Descriptor<T>(*mut T, unsafe fn(*const T) -> cusparseStatus_t);

impl<T> Descriptor<T> {
    fn new(
        destroy: unsafe fn(*const T) -> cusparseStatus_t,
        create: impl FnOnce(*mut *mut T) -> Result<()>,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        create(&mut raw).map(|()| Self(raw, destroy))
    }
}

impl<T> Drop for Descriptor<T> {
    fn drop(&mut self) {
        // SAFETY: the descriptor is alive, and is not used again.
        let _ = unsafe { self.1(self.0) };
    }
}

/// The operands of one call, less the vectors.
struct Product {
    matrix: Descriptor<sys::cusparseSpMatDescr>,
    rows: i64,
    columns: i64,
    element: cudaDataType,
    alpha: *const c_void,
    beta: *const c_void,
}

impl Handle {
    /// The address of an operand that this handle can use.
    pub fn locate<E: Element>(
        &self,
        operand: &'static str,
        view: &View<'_, E, Cuda>,
    ) -> Result<CUdeviceptr> {
        if !self.device.same_queue(view.device()) {
            let (expected, actual) = (format!("{:?}", self.device), format!("{:?}", view.device()));
            return Err(Error::WrongDevice { operand, expected, actual });
        }
        let (start, size) = (address(view.as_raw()), size_of::<E>());
        if !start.is_multiple_of(size as u64) {
            let why =
                format!("the {operand} is at {start:#x}, but cuSPARSE needs a multiple of {size}");
            return Err(Error::Invalid(why));
        }
        Ok(start)
    }

    /// # Safety
    /// `alpha` and `beta` each point to an `E`, where the pointer mode says.
    pub unsafe fn multiply<E: Element>(
        &mut self,
        [alpha, beta]: [*const c_void; 2],
        matrix: &CsrMatrix<E>,
        x: &View<'_, E, Cuda>,
        y: ViewMut<'_, E, Cuda>,
    ) -> Result<()> {
        let values = self.locate("matrix", &matrix.values.view())?;
        let (mut from, to) = (self.locate("input", x)?, self.locate("output", &y.view())?);
        let [rows, mut columns] = matrix.shape();
        let batch = x.len() / columns;
        if !x.len().is_multiple_of(columns) || batch.checked_mul(rows) != Some(y.len()) {
            return Err(Error::Invalid(format!(
                "a {rows}×{columns} matrix cannot take {} elements of input to {} of output",
                x.len(),
                y.len()
            )));
        }
        self.device.enter()?;
        // The one zero that an empty matrix stores must not meet a NaN of the caller's.
        let zeros = (matrix.stored() == 0)
            .then(|| self.device.allocate(batch * size_of::<E>()))
            .transpose()?;
        if let Some(zeros) = &zeros {
            (from, columns) = (zeros.start(), 1);
        }

        let element = match (E::Real::PRECISION == Precision::Single, E::IS_COMPLEX) {
            (true, false) => cudaDataType::CUDA_R_32F,
            (true, true) => cudaDataType::CUDA_C_32F,
            (false, false) => cudaDataType::CUDA_R_64F,
            (false, true) => cudaDataType::CUDA_C_64F,
        };
        let index = sys::cusparseIndexType_t::CUSPARSE_INDEX_32I;
        // SAFETY: the three arrays were checked against this shape when the matrix was built.
        let described = Descriptor::new(sys::cusparseDestroySpMat, |raw| unsafe {
            call!(cusparseCreateCsr(
                raw,
                rows as i64,
                columns as i64,
                matrix.values.len() as i64,
                matrix.offsets.start() as _,
                matrix.columns.start() as _,
                values as _,
                index,
                index,
                sys::cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ZERO,
                element,
            ))
        })?;
        let product = Product {
            matrix: described,
            rows: rows as i64,
            columns: columns as i64,
            element,
            alpha,
            beta,
        };
        let step = MOST_VECTORS.min(i32::MAX as usize / rows.max(columns));
        for first in (0..batch).step_by(step) {
            let skip = |len: usize| (first * len * size_of::<E>()) as u64;
            let (x, y) = ((from + skip(columns)) as _, (to + skip(rows)) as _);
            // SAFETY: these vectors lie within the views, and `y` is borrowed exclusively.
            unsafe {
                match step.min(batch - first) {
                    1 => self.one(&product, x, y),
                    count => self.many(&product, count as i64, x, y),
                }
            }?;
        }
        Ok(())
    }

    unsafe fn one(&mut self, product: &Product, x: *mut c_void, y: *mut c_void) -> Result<()> {
        let Product { ref matrix, rows, columns, element, alpha, beta } = *product;
        let vector = |len, start| {
            // SAFETY: this only records the address.
            Descriptor::new(sys::cusparseDestroyDnVec, |raw| unsafe {
                call!(cusparseCreateDnVec(raw, len, start, element))
            })
        };
        let (x, y, raw, a) = (vector(columns, x)?, vector(rows, y)?, self.raw, matrix.0);
        let (how, mut bytes) = (sys::cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT, 0);
        // SAFETY: the operands are as they are described, and the workspace is the size asked for.
        unsafe {
            call!(cusparseSpMV_bufferSize(
                raw, PLAIN, alpha, a, x.0, beta, y.0, element, how, &mut bytes
            ))?;
            let work = self.reserve(bytes)?;
            call!(cusparseSpMV(raw, PLAIN, alpha, a, x.0, beta, y.0, element, how, work))
        }
    }

    unsafe fn many(
        &mut self,
        product: &Product,
        count: i64,
        x: *mut c_void,
        y: *mut c_void,
    ) -> Result<()> {
        let Product { ref matrix, rows, columns, element, alpha, beta } = *product;
        let vectors = |len, start| {
            let order = sys::cusparseOrder_t::CUSPARSE_ORDER_COL;
            // SAFETY: this only records the address.
            Descriptor::new(sys::cusparseDestroyDnMat, |raw| unsafe {
                call!(cusparseCreateDnMat(raw, len, count, len, start, element, order))
            })
        };
        let (x, y, raw, a) = (vectors(columns, x)?, vectors(rows, y)?, self.raw, matrix.0);
        let (how, mut bytes) = (sys::cusparseSpMMAlg_t::CUSPARSE_SPMM_ALG_DEFAULT, 0);
        // SAFETY: the operands are as they are described, and the workspace is the size asked for.
        unsafe {
            call!(cusparseSpMM_bufferSize(
                raw, PLAIN, PLAIN, alpha, a, x.0, beta, y.0, element, how, &mut bytes
            ))?;
            let work = self.reserve(bytes)?;
            call!(cusparseSpMM(raw, PLAIN, PLAIN, alpha, a, x.0, beta, y.0, element, how, work))
        }
    }

    fn reserve(&mut self, bytes: usize) -> Result<*mut c_void> {
        if bytes > self.workspace.1 {
            self.workspace = (CudaMemory::zeroed(&self.device, bytes)?, bytes);
        }
        Ok(self.workspace.0.start() as _)
    }
}
