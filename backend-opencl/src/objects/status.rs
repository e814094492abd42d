//! Turns a driver's status into an error that names it and the call that gave it.

use crossfft_core::{Error, Result};

use super::cl;

pub(crate) trait Status<T> {
    /// Names the call that gave this result.
    fn during(self, call: &'static str) -> Result<T>;
}

impl<T> Status<T> for Result<T, i32> {
    fn during(self, call: &'static str) -> Result<T> {
        self.map_err(|status| match status {
            cl::DLOPEN_RUNTIME_LOAD_FAILED => Error::MissingLibrary {
                library: "the OpenCL loader (libOpenCL.so.1, OpenCL.dll)",
                install: "your device's OpenCL driver, or Debian's pocl-opencl-icd for the CPU",
            },
            _ => Error::Driver { call, status: name(status) },
        })
    }
}

pub(crate) fn name(status: i32) -> String {
    match cl::error_text(status) {
        "UNKNOWN_ERROR" => format!("status {status}"),
        name => name.to_owned(),
    }
}

/// Whether `error` is a driver's, with one of these statuses.
pub(crate) fn is_one_of(error: &Error, statuses: &[i32]) -> bool {
    matches!(error, Error::Driver { status, .. } if statuses.iter().any(|&s| name(s) == *status))
}
