//! The library's failures as Python's exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crossfft::Error;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Invalid(_) | Error::Length { .. } | Error::WrongDevice { .. } => {
            PyValueError::new_err(message)
        }
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// Calls into the library with the GIL released. Should it panic, that is an ordinary exception,
/// where PyO3's own would pass through `except Exception`.
pub fn detached<T: Send>(
    py: Python<'_>,
    call: impl FnOnce() -> crossfft::Result<T> + Send,
) -> PyResult<T> {
    match py.detach(|| catch_unwind(AssertUnwindSafe(call))) {
        Ok(outcome) => outcome.map_err(to_python),
        Err(payload) => {
            let owned = payload.downcast_ref::<String>().map(String::as_str);
            let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(PyRuntimeError::new_err(format!("a bug in crossfft: {message}")))
        }
    }
}
