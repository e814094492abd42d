//! Command queues.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossfft_core::Result;

use super::cancellation::{self, Waiters};
use super::query::answer;
use super::release::{after_user_events, user_event_is_pending};
use super::status::Status;
use super::{Context, Device, Event, ExecutionStatus, QueueProperties, cl};

handle!(RawQueue, retain_command_queue, release_command_queue, "clRetainCommandQueue");

/// The commands for one device, which run in order unless the queue was made otherwise.
///
/// Dropping the last clone of a queue that has been given commands waits for them, since a process
/// that exits while a driver's threads are at work can crash in the driver.
#[derive(Clone, Debug)]
pub struct Queue {
    shared: Arc<Shared>,
    pub(super) context: Context,
}

#[derive(Debug)]
struct Shared {
    raw: RawQueue,
    is_used: AtomicBool,
    waiters: Waiters,
}

impl Drop for Shared {
    fn drop(&mut self) {
        if *self.is_used.get_mut() {
            let raw = self.raw.clone();
            after_user_events(move || _ = cl::finish(raw.as_raw()));
        }
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        self.shared.raw == other.shared.raw
    }
}

impl Eq for Queue {}

impl Hash for Queue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.shared.raw.hash(state);
    }
}

/// Queues a command behind the events of a wait list, which are given by count and address.
pub(super) trait Command:
    FnOnce(u32, *const *mut c_void) -> Result<*mut c_void, i32>
{
}
impl<F: FnOnce(u32, *const *mut c_void) -> Result<*mut c_void, i32>> Command for F {}

impl Queue {
    /// An in-order queue with no profiling.
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        Self::with_properties(context, device, QueueProperties::empty())
    }

    /// A queue with these properties.
    pub fn with_properties(
        context: &Context,
        device: &Device,
        properties: QueueProperties,
    ) -> Result<Self> {
        context.check_device(device)?;
        // SAFETY: the device is the context's.
        #[allow(deprecated, reason = "the newer call is missing from OpenCL 1.2 drivers")]
        let queue = unsafe {
            cl::create_command_queue(context.as_raw(), device.as_raw(), properties.bits())
        };
        let raw = RawQueue::owning(queue.during("clCreateCommandQueue")?);
        Ok(Self::of(raw, context.clone()))
    }

    fn of(raw: RawQueue, context: Context) -> Self {
        let shared = Shared { raw, is_used: AtomicBool::new(false), waiters: Waiters::default() };
        Self { shared: Arc::new(shared), context }
    }

    /// Takes a new reference to a queue made elsewhere. The caller keeps its own.
    ///
    /// # Safety
    /// `raw` is a live queue, from a platform of OpenCL 1.2 or later.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let context = cl::get_command_queue_data(raw, cl::CL_QUEUE_CONTEXT);
        // SAFETY: the caller's promise.
        let raw = unsafe { RawQueue::from_raw(raw) }?;
        Ok(Self::of(raw, answer("clGetCommandQueueInfo", context)?))
    }

    /// The driver's handle, which is valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.shared.raw.as_raw()
    }

    /// Says that it gets commands, which it cannot know of those that go through its raw handle.
    pub(crate) fn mark_used(&self) {
        self.shared.is_used.store(true, Ordering::Relaxed);
    }

    /// Sends the queued commands to the device, without waiting for them.
    pub fn flush(&self) -> Result<()> {
        cl::flush(self.as_raw()).during("clFlush")
    }

    /// Waits for all the queued commands.
    ///
    /// # Errors
    /// Once, if a failed event has cancelled some since the last call that waited.
    pub fn finish(&self) -> Result<()> {
        let finished = cl::finish(self.as_raw()).during("clFinish");
        self.shared.waiters.check("clFinish").and(finished)
    }

    pub(super) fn forget_cancellations(&self) {
        let _ = self.shared.waiters.check("clWaitForEvents");
    }

    /// An event that completes after `wait`, or if that is empty, after all earlier commands.
    pub fn marker(&self, wait: &[Event]) -> Result<Event> {
        self.enqueue("clEnqueueMarkerWithWaitList", wait, |count, events| {
            // SAFETY: `enqueue` gives a valid wait list.
            unsafe { cl::enqueue_marker_with_wait_list(self.as_raw(), count, events) }
        })
    }

    /// A [`marker`](Self::marker) that also holds back all later commands.
    pub fn barrier(&self, wait: &[Event]) -> Result<Event> {
        self.enqueue("clEnqueueBarrierWithWaitList", wait, |count, events| {
            // SAFETY: `enqueue` gives a valid wait list.
            unsafe { cl::enqueue_barrier_with_wait_list(self.as_raw(), count, events) }
        })
    }

    queries! {
        "clGetCommandQueueInfo", |this, key| cl::get_command_queue_data(this.as_raw(), key);
        /// Its context.
        context: Context = CL_QUEUE_CONTEXT,
        /// Its device.
        device: Device = CL_QUEUE_DEVICE,
        /// The properties that it was made with.
        properties: QueueProperties = CL_QUEUE_PROPERTIES,
        /// The driver's references to it, for finding leaks. Clones share one.
        reference_count: u32 = CL_QUEUE_REFERENCE_COUNT,
    }

    /// Queues a command that does not block, and owns its event.
    pub(super) fn enqueue(
        &self,
        call: &'static str,
        wait: &[Event],
        command: impl Command,
    ) -> Result<Event> {
        self.admit(wait)?;
        let _steady = cancellation::while_queuing();
        for event in wait {
            if let ExecutionStatus::Error(cause) = event.status()? {
                return Err(cancellation::cancelled(call, cause));
            }
        }
        let event = self.submit(call, wait, command)?;
        if !wait.is_empty() {
            self.shared.waiters.add(&event.raw);
        }
        Ok(event)
    }

    /// Runs a command that blocks, and fails unless it and the commands before it were carried out.
    pub(super) fn transfer(
        &self,
        call: &'static str,
        wait: &[Event],
        command: impl Command,
    ) -> Result<Event> {
        // All that might be cancelled is waited for here, so that the driver need not block on it.
        self.admit(wait)?;
        wait.iter().try_for_each(Event::wait)?;
        if user_event_is_pending() && !self.properties()?.contains(QueueProperties::OUT_OF_ORDER) {
            self.finish()?;
        }
        let done = self.submit(call, &[], command).and_then(|event| event.wait().map(|()| event));
        // NVIDIA's driver fails the command itself, with a status that does not name the cause.
        self.shared.waiters.check(call).and(done)
    }

    /// Checks that a command of this queue may wait for these events.
    fn admit(&self, wait: &[Event]) -> Result<()> {
        for event in wait {
            self.context.check_same(event.context(), "event")?;
            // OpenCL leaves a wait for another queue's event hanging until that queue is flushed.
            event.queue().filter(|&queue| queue != self).map(Self::flush).transpose()?;
        }
        Ok(())
    }

    fn submit(&self, call: &'static str, wait: &[Event], command: impl Command) -> Result<Event> {
        let wait: Vec<_> = wait.iter().map(Event::as_raw).collect();
        let count =
            u32::try_from(wait.len()).or(Err(cl::CL_INVALID_EVENT_WAIT_LIST)).during(call)?;
        let events = if wait.is_empty() { ptr::null() } else { wait.as_ptr() };
        self.mark_used();
        let raw = command(count, events).during(call)?;
        Ok(Event::new(raw, Some(self.clone()), self.context.clone()))
    }
}
