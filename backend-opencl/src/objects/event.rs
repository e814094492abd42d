//! Events: the progress and the times of one command.

use std::ffi::c_void;
use std::time::Duration;

use crossfft_core::{Error, Result};

use super::cancellation::{self, RawEvent};
use super::query::answer;
use super::release::Hold;
use super::status::Status;
use super::{CommandType, Context, ExecutionStatus, Queue, cl};

/// One command that has been queued. Dropping the event does not cancel it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub(super) raw: RawEvent,
    // Not every driver keeps these alive for an event whose command is over.
    queue: Option<Queue>,
    context: Context,
}

impl Event {
    /// Owns the one reference that a call has just returned.
    pub(super) fn new(raw: *mut c_void, queue: Option<Queue>, context: Context) -> Self {
        Self { raw: RawEvent::owning(raw), queue, context }
    }

    /// Takes a new reference to an event made elsewhere. The caller keeps its own.
    ///
    /// # Safety
    /// `raw` is a live event, whose queue and context are live too.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let queue: usize =
            answer("clGetEventInfo", cl::get_event_data(raw, cl::CL_EVENT_COMMAND_QUEUE))?;
        Ok(Self {
            // SAFETY: the caller's promise.
            raw: unsafe { RawEvent::from_raw(raw) }?,
            // SAFETY: the caller's promise.
            queue: (queue != 0).then(|| unsafe { Queue::from_raw(queue as _) }).transpose()?,
            context: answer("clGetEventInfo", cl::get_event_data(raw, cl::CL_EVENT_CONTEXT))?,
        })
    }

    /// The driver's handle, which is valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw.as_raw()
    }

    /// A new reference, which the caller releases.
    pub(crate) fn retained(&self) -> Result<*mut c_void> {
        // SAFETY: the event is live.
        unsafe { cl::retain_event(self.as_raw()) }.during("clRetainEvent")?;
        Ok(self.as_raw())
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
            ExecutionStatus::Error(status) => {
                // This is the report that the queue would otherwise make.
                self.queue.iter().for_each(Queue::forget_cancellations);
                Err(status)
            }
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
        /// The driver's references to it, for finding leaks. Clones share one.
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
///
/// OpenCL forbids releasing an object while commands wait for such an event. So whatever is dropped
/// while one is pending, on any thread, is freed only when the last of them ends.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    _hold: Hold,
}

impl UserEvent {
    /// An event whose status is [`Submitted`](ExecutionStatus::Submitted).
    pub fn new(context: &Context) -> Result<Self> {
        let raw = cl::create_user_event(context.as_raw()).during("clCreateUserEvent")?;
        Ok(Self { event: Event::new(raw, None, context.clone()), _hold: Hold::new() })
    }

    /// The event to put in wait lists.
    pub fn event(&self) -> Event {
        self.event.clone()
    }

    /// Lets the commands that wait for it run.
    pub fn complete(self) -> Result<()> {
        self.set(cl::CL_COMPLETE)
    }

    /// Ends it with a negative `status`, which cancels the commands that wait for it, and may
    /// cancel those behind them in their queues. The next call that waits for such a queue fails.
    pub fn fail(self, status: i32) -> Result<()> {
        if status >= 0 {
            return Err(Error::Invalid(format!("a failure has a negative status, not {status}")));
        }
        let _alone = cancellation::while_failing();
        self.set(status)
    }

    fn set(&self, status: i32) -> Result<()> {
        cl::set_user_event_status(self.event.as_raw(), status).during("clSetUserEventStatus")
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        if self.event.status() == Ok(ExecutionStatus::Submitted) {
            let _ = self.set(cl::CL_COMPLETE);
        }
    }
}
