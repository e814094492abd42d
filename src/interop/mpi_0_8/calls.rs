//! Calls of MPI's C interface, one thread at a time and with every status checked.
//!
//! The `mpi` crate discards statuses, which is sound only under the error handler that ends the job.
//!
//! At the level `Serialized`, two threads may not be in MPI at once. A lock around a call that
//! blocks could leave two ranks each waiting for the other's second thread, so no call here blocks:
//! an operation is started, and then tested until it has ended.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossfft_core::{Error, Result};
use mpi::ffi;

/// The right to call MPI.
pub(super) fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes one call, which returns a status.
pub(super) fn checked(call: &'static str, make: impl FnOnce() -> c_int) -> Result<()> {
    let _turn = turn();
    let code = make();
    if code == ffi::MPI_SUCCESS as c_int {
        return Ok(());
    }
    let (mut text, mut len) = ([0 as c_char; ffi::MPI_MAX_ERROR_STRING as usize + 1], 0);
    // SAFETY: the array has the room that MPI asks for, and a zero after it.
    let text = unsafe {
        ffi::MPI_Error_string(code, text.as_mut_ptr(), &mut len);
        CStr::from_ptr(text.as_ptr())
    };
    Err(Error::Driver { call, status: format!("{} (status {code})", text.to_string_lossy()) })
}

/// An operation that has been started. Its memory is in use until [`wait`](Self::wait) returns.
#[must_use]
pub(super) struct Request {
    raw: ffi::MPI_Request,
    call: &'static str,
}

impl Request {
    /// `start` makes the call, with the place for its request.
    pub(super) fn start(
        call: &'static str,
        start: impl FnOnce(*mut ffi::MPI_Request) -> c_int,
    ) -> Result<Self> {
        // SAFETY: this is a constant of the library.
        let mut raw = unsafe { ffi::RSMPI_REQUEST_NULL };
        checked(call, || start(&mut raw)).map(|()| Self { raw, call })
    }

    /// Waits until the operation has ended, well or not.
    pub(super) fn wait(mut self) -> Result<()> {
        let (mut has_ended, mut status) = (0, MaybeUninit::uninit());
        loop {
            // SAFETY: the request is live, and the other pointers are to locals.
            let test =
                || unsafe { ffi::MPI_Test(&mut self.raw, &mut has_ended, status.as_mut_ptr()) };
            checked(self.call, test)?;
            if has_ended != 0 {
                return Ok(());
            }
            std::thread::yield_now();
        }
    }

    /// Ends a receive: at once, unless its message has begun to arrive.
    pub(super) fn cancel(mut self) {
        // SAFETY: the request is live.
        let _ = checked("MPI_Cancel", || unsafe { ffi::MPI_Cancel(&mut self.raw) });
        let _ = self.wait();
    }
}
