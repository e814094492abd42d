//! Events: the progress and the times of one command.

use std::ffi::c_void;
use std::time::Duration;

use crossfft_core::{Error, Result};

use super::query::answer;
use super::status::Status;
use super::{CommandType, Context, ExecutionStatus, Queue, cl};

handle!(pub(super) RawEvent, retain_event, release_event, "clRetainEvent");

/// One command that has been queued. Dropping the event does not cancel it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    raw: RawEvent,
    // Not every driver keeps these alive for an event whose command is over.
    queue: Option<Queue>,
    context: Context,
}

impl Event {
    /// Owns the one reference that a call has just returned.
    pub(super) fn new(raw: *mut c_void, queue: Option<Queue>, context: Context) -> Self {
        Self { raw: RawEvent(raw), queue, context }
    }

    /// Takes a new reference to an event made elsewhere. The caller keeps its own.
    ///
    /// # Safety
    /// `raw` is a live event, whose queue and context are live too.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        Ok(Self {
            // SAFETY: the caller's promise.
            raw: unsafe { RawEvent::from_raw(raw) }?,
            queue: answer("clGetEventInfo", cl::get_event_data(raw, cl::CL_EVENT_COMMAND_QUEUE))?,
            context: answer("clGetEventInfo", cl::get_event_data(raw, cl::CL_EVENT_CONTEXT))?,
        })
    }

    /// The driver's handle, which is valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw.as_raw()
    }

    /// Hands this reference to the caller, who releases it.
    pub(crate) fn into_raw(self) -> *mut c_void {
        std::mem::ManuallyDrop::new(self.raw).as_raw()
    }

    /// Its queue; a user event has none.
    pub fn queue(&self) -> Option<&Queue> {
        self.queue.as_ref()
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Waits for the command.
    ///
    /// # Errors
    /// If the command failed, its own status.
    pub fn wait(&self) -> Result<()> {
        let waited = cl::wait_for_events(&[self.as_raw()]);
        match self.status()? {
            ExecutionStatus::Error(status) => Err(status),
            _ => waited,
        }
        .during("clWaitForEvents")
    }

    /// The time that the device spent on a finished command of a profiling queue.
    pub fn duration(&self) -> Result<Duration> {
        Ok(Duration::from_nanos(self.ended_at()?.saturating_sub(self.started_at()?)))
    }

    queries! {
        "clGetEventInfo", |this, key| cl::get_event_data(this.as_raw(), key);
        /// How far the command has come.
        status: ExecutionStatus = CL_EVENT_COMMAND_EXECUTION_STATUS,
        /// The sort of command.
        command_type: CommandType = CL_EVENT_COMMAND_TYPE,
        /// The references to it, for finding leaks.
        reference_count: u32 = CL_EVENT_REFERENCE_COUNT,
    }

    queries! {
        "clGetEventProfilingInfo", |this, key| cl::get_event_profiling_data(this.as_raw(), key);
        /// When the command was queued, in nanoseconds on the device's clock.
        queued_at: u64 = CL_PROFILING_COMMAND_QUEUED,
        /// When it was sent to the device.
        submitted_at: u64 = CL_PROFILING_COMMAND_SUBMIT,
        /// When it started.
        started_at: u64 = CL_PROFILING_COMMAND_START,
        /// When it ended.
        ended_at: u64 = CL_PROFILING_COMMAND_END,
    }
}

/// An event that the host ends, to hold commands back. Dropping it completes it, so that nothing
/// waits for ever.
#[derive(Debug)]
pub struct UserEvent(Event);

impl UserEvent {
    /// An event whose status is [`Submitted`](ExecutionStatus::Submitted).
    pub fn new(context: &Context) -> Result<Self> {
        let raw = cl::create_user_event(context.0).during("clCreateUserEvent")?;
        Ok(Self(Event::new(raw, None, context.clone())))
    }

    /// The event to put in wait lists.
    pub fn event(&self) -> Event {
        self.0.clone()
    }

    /// Lets the commands that wait for it run.
    pub fn complete(self) -> Result<()> {
        self.set(cl::CL_COMPLETE)
    }

    /// Ends it with a negative `status`, which cancels the commands that wait for it.
    pub fn fail(self, status: i32) -> Result<()> {
        if status >= 0 {
            return Err(Error::Invalid(format!("a failure has a negative status, not {status}")));
        }
        self.set(status)
    }

    fn set(&self, status: i32) -> Result<()> {
        cl::set_user_event_status(self.0.as_raw(), status).during("clSetUserEventStatus")
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        if self.0.status() == Ok(ExecutionStatus::Submitted) {
            let _ = self.set(cl::CL_COMPLETE);
        }
    }
}
