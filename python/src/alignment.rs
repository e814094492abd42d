//! Has NumPy start a new array on a cache line, so that no vector that is stored in it straddles two.
//!
//! A view into a larger array would not own its data, and NumPy then neither resizes it nor reuses it
//! as a temporary. So this is an allocator of the kind that NEP 49 provides for. It takes a little more
//! from NumPy's own, and notes how much it skipped in the byte before the data.

use std::ffi::{CStr, c_uint, c_void};
use std::mem::transmute;
use std::ptr::{NonNull, null_mut};

use pyo3::ffi::PyObject;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

const CACHE_LINE: usize = 64;

/// The version of the binary interface of NumPy 2, and the entries of its table that are used.
const ABI_VERSION: c_uint = 0x0200_0000;
const GET_ABI_VERSION: usize = 0;
const SET_HANDLER: usize = 304;
const DEFAULT_HANDLER: usize = 306;

const HANDLER_CAPSULE: &CStr = c"mem_handler";
const HANDLER_NAME: &[u8] = b"crossfft_aligned";

/// `PyDataMem_Handler`.
#[repr(C)]
struct Handler {
    name: [u8; 127],
    version: u8,
    allocator: Allocator,
}

/// `PyDataMemAllocator`.
#[repr(C)]
struct Allocator {
    context: *mut c_void,
    malloc: unsafe extern "C" fn(*mut c_void, usize) -> *mut u8,
    calloc: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut u8,
    realloc: unsafe extern "C" fn(*mut c_void, *mut u8, usize) -> *mut u8,
    free: unsafe extern "C" fn(*mut c_void, *mut u8, usize),
}

/// `PyDataMem_SetHandler`, which returns the handler that it replaces in the current context.
type SetHandler = unsafe extern "C" fn(*mut PyObject) -> *mut PyObject;

/// NumPy's own handler, and the one that aligns what that allocates.
#[derive(Debug)]
pub struct Alignment {
    set_handler: SetHandler,
    default: Py<PyAny>,
    aligned: Py<PyAny>,
}

impl Alignment {
    /// There is none for a NumPy with another binary interface.
    pub fn new(py: Python<'_>) -> PyResult<Option<Self>> {
        let table = py.import("numpy._core._multiarray_umath")?.getattr("_ARRAY_API")?;
        let table = table.cast::<PyCapsule>()?.pointer_checked(None)?.cast::<*mut c_void>();
        // SAFETY: every NumPy gives its version in the first entry, and that version fixes the types
        // of the others. NumPy is never unloaded, and its default handler is static.
        unsafe {
            let entry = |index: usize| table.add(index).read();
            let version =
                transmute::<*mut c_void, extern "C" fn() -> c_uint>(entry(GET_ABI_VERSION))();
            if version != ABI_VERSION {
                return Ok(None);
            }
            let default = Bound::from_borrowed_ptr(py, *entry(DEFAULT_HANDLER).cast());
            let inner = default.cast::<PyCapsule>()?.pointer_checked(Some(HANDLER_CAPSULE))?;
            // Arrays may outlive everything else in this module.
            let handler = Box::leak(Box::new(Handler::around(inner.cast())));
            let aligned =
                PyCapsule::new_with_pointer(py, NonNull::from(handler).cast(), HANDLER_CAPSULE)?;
            Ok(Some(Self {
                set_handler: transmute::<*mut c_void, SetHandler>(entry(SET_HANDLER)),
                default: default.unbind(),
                aligned: aligned.into_any().unbind(),
            }))
        }
    }

    /// Calls `allocate`, whose arrays are aligned unless the user has set a handler of their own.
    pub fn during<T>(&self, py: Python<'_>, allocate: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let previous = self.set(self.aligned.bind(py))?;
        if !previous.is(&self.default) {
            self.set(&previous)?;
        }
        let result = allocate();
        self.set(&previous)?;
        result
    }

    fn set<'py>(&self, handler: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: it takes the capsule of a handler, and gives a new reference or sets an exception.
        unsafe { Bound::from_owned_ptr_or_err(handler.py(), (self.set_handler)(handler.as_ptr())) }
    }
}

impl Handler {
    fn around(inner: NonNull<Self>) -> Self {
        let mut name = [0; 127];
        name[..HANDLER_NAME.len()].copy_from_slice(HANDLER_NAME);
        let allocator = Allocator { context: inner.as_ptr().cast(), malloc, calloc, realloc, free };
        Self { name, version: 1, allocator }
    }
}

/// # Safety
/// `context` is that of [`Handler::around`].
unsafe fn inner(context: *mut c_void) -> &'static Allocator {
    // SAFETY: it points to NumPy's default handler, which is static.
    unsafe { &(*context.cast::<Handler>()).allocator }
}

/// A size that overflows stays one that no allocator grants.
fn padded(bytes: usize) -> usize {
    bytes.saturating_add(CACHE_LINE)
}

/// From 1 to [`CACHE_LINE`].
fn bytes_to_skip(block: *mut u8) -> usize {
    CACHE_LINE - block.addr() % CACHE_LINE
}

/// The start of the data in a block.
///
/// # Safety
/// The block is null, or [`padded`].
unsafe fn aligned(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        return null_mut();
    }
    let skipped = bytes_to_skip(block);
    // SAFETY: these bytes are the padding.
    unsafe {
        block.add(skipped - 1).write(skipped as u8);
        block.add(skipped)
    }
}

/// # Safety
/// `data` came from [`aligned`], and is not null.
unsafe fn skipped_before(data: *mut u8) -> usize {
    // SAFETY: that wrote this byte.
    usize::from(unsafe { data.sub(1).read() })
}

unsafe extern "C" fn malloc(context: *mut c_void, bytes: usize) -> *mut u8 {
    // SAFETY: NumPy passes the handler's context, and the block is padded.
    unsafe {
        let inner = inner(context);
        aligned((inner.malloc)(inner.context, padded(bytes)))
    }
}

unsafe extern "C" fn calloc(context: *mut c_void, count: usize, size: usize) -> *mut u8 {
    // SAFETY: as in `malloc`.
    unsafe {
        let inner = inner(context);
        aligned((inner.calloc)(inner.context, padded(count.saturating_mul(size)), 1))
    }
}

unsafe extern "C" fn realloc(context: *mut c_void, data: *mut u8, bytes: usize) -> *mut u8 {
    // SAFETY: NumPy passes the handler's context, and null or data of this allocator's. The new block
    // has room for `bytes` after either count of skipped ones.
    unsafe {
        if data.is_null() {
            return malloc(context, bytes);
        }
        let (inner, skipped) = (inner(context), skipped_before(data));
        let block = (inner.realloc)(inner.context, data.sub(skipped), padded(bytes));
        if !block.is_null() && bytes_to_skip(block) != skipped {
            block.add(skipped).copy_to(block.add(bytes_to_skip(block)), bytes);
        }
        aligned(block)
    }
}

unsafe extern "C" fn free(context: *mut c_void, data: *mut u8, bytes: usize) {
    if !data.is_null() {
        // SAFETY: NumPy passes the handler's context, and data of this allocator's with its size.
        unsafe {
            let inner = inner(context);
            (inner.free)(inner.context, data.sub(skipped_before(data)), padded(bytes));
        }
    }
}
