//! What is left to us when a failed event cancels commands.
//!
//! A driver says so through the cancelled commands' own events, and nowhere else: waiting for their
//! queue succeeds, and so may a blocking read that read nothing. And PoCL never ends a command that
//! is queued behind an event that has failed already.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crossfft_core::{Error, Result};

use super::query::answer;
use super::{ExecutionStatus, cl, status};

handle!(pub(super) RawEvent, retain_event, release_event, "clRetainEvent");

impl RawEvent {
    pub(super) fn status(&self) -> Result<ExecutionStatus> {
        let key = cl::CL_EVENT_COMMAND_EXECUTION_STATUS;
        answer("clGetEventInfo", cl::get_event_data(self.as_raw(), key))
    }
}

static FAILING: RwLock<()> = RwLock::new(());

/// Keeps user events from failing between the check of a wait list and the queuing of its command.
pub(super) fn while_queuing() -> RwLockReadGuard<'static, ()> {
    FAILING.read().unwrap_or_else(PoisonError::into_inner)
}

/// The other side of [`while_queuing`].
pub(super) fn while_failing() -> RwLockWriteGuard<'static, ()> {
    FAILING.write().unwrap_or_else(PoisonError::into_inner)
}

/// The error of a call that depends on a command which ended with this status.
pub(super) fn cancelled(call: &'static str, cause: i32) -> Error {
    let status = format!(
        "{}: a command that it depends on failed or was cancelled, with {}",
        status::name(cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        status::name(cause)
    );
    Error::Driver { call, status }
}

/// The unfinished commands of one queue that have a wait list. A cancellation enters a queue
/// through one of these, and takes the commands behind it along.
#[derive(Debug, Default)]
pub(super) struct Waiters(Mutex<Vec<RawEvent>>);

impl Waiters {
    pub(super) fn add(&self, event: &RawEvent) {
        let mut events = self.lock();
        // Sweeping only when the list would grow keeps the queries to a few for each command.
        if events.len() == events.capacity() {
            events.retain(|event| event.status() != Ok(ExecutionStatus::Complete));
        }
        events.push(event.clone());
    }

    /// Fails if any has been cancelled since the last check.
    pub(super) fn check(&self, call: &'static str) -> Result<()> {
        let mut outcome = Ok(());
        self.lock().retain(|event| match event.status() {
            Ok(ExecutionStatus::Complete) => false,
            Ok(ExecutionStatus::Error(cause)) => {
                outcome = Err(cancelled(call, cause));
                false
            }
            _ => true,
        });
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, Vec<RawEvent>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
