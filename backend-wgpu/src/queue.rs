//! The way of a dispatch to the device.
//!
//! A thread can [capture](Queue::capture) what it queues. So a call is queued whole or not at all,
//! a plan finds out what to compile, and the caller's encoder gets its commands.

use std::cell::RefCell;
use std::sync::Mutex;

use crossfft_core::{Error, Result};

use crate::command::Dispatch;
use crate::gpu::{Gpu, IS_BROWSER, Owner, Waiting};
use crate::signal::{Signal, lock};

/// The work that is worth a submission: some tens of microseconds on the fastest GPUs, or as many
/// dispatches as take the host longer to encode than to submit.
const THREADS_PER_SUBMISSION: usize = 1 << 18;
const DISPATCHES_PER_SUBMISSION: usize = 64;

thread_local! {
    /// The captures that are open, the innermost last, each with the address of its queue.
    static CAPTURES: RefCell<Vec<(usize, Vec<Dispatch>)>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Queue {
    pub gpu: Gpu,
    /// What has not been submitted. The lock is held through a submission, to keep the order.
    held: Mutex<Vec<Dispatch>>,
}

impl Queue {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, held: Mutex::default() }
    }

    /// Runs `work`, and gives what it queued here from this thread, none of which has run.
    pub fn capture<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Dispatch>) {
        /// Ends the capture, also when `work` unwinds.
        struct Open;
        impl Drop for Open {
            fn drop(&mut self) {
                CAPTURES.with_borrow_mut(Vec::pop);
            }
        }
        CAPTURES.with_borrow_mut(|open| open.push((self.address(), Vec::new())));
        let _open = Open;
        let value = work();
        (value, self.with_capture(std::mem::take).unwrap_or_default())
    }

    /// Queues all that `work` queues, or nothing if it fails.
    pub fn all_or_nothing(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.gpu.check_earlier_calls()?;
        let (outcome, dispatches) = self.capture(work);
        outcome?;
        self.gpu.compile(&dispatches)?;
        self.push(dispatches)
    }

    /// Compiles what `work` would queue, and runs nothing.
    pub fn rehearse(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let (outcome, dispatches) = self.capture(work);
        outcome.and_then(|()| self.gpu.compile(&dispatches))
    }

    pub fn is_captured(&self) -> bool {
        self.with_capture(|_| ()).is_some()
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn with_capture<T>(&self, action: impl FnOnce(&mut Vec<Dispatch>) -> T) -> Option<T> {
        CAPTURES.with_borrow_mut(|open| {
            open.iter_mut()
                .rfind(|capture| capture.0 == self.address())
                .map(|own| action(&mut own.1))
        })
    }

    pub fn push(&self, mut dispatches: Vec<Dispatch>) -> Result<()> {
        if self.with_capture(|captured| captured.append(&mut dispatches)).is_some() {
            return Ok(());
        }
        let mut held = lock(&self.held);
        let accepted = held.len();
        held.append(&mut dispatches);
        let threads = held.iter().map(|own| own.groups.saturating_mul(own.module.threads));
        // A browser finds a call's error late, and voids all that was submitted with it.
        let is_due = IS_BROWSER
            || self.gpu.owner == Owner::Caller
            || held.len() >= DISPATCHES_PER_SUBMISSION
            || threads.fold(0, usize::saturating_add) >= THREADS_PER_SUBMISSION;
        if !is_due {
            return Ok(());
        }
        self.submit_held(&mut held, |_| ()).inspect_err(|_| held.truncate(accepted))
    }

    /// Submits what is held, if anything is.
    pub fn flush(&self) -> Result<()> {
        let mut held = lock(&self.held);
        if held.is_empty() { Ok(()) } else { self.submit_held(&mut held, |_| ()) }
    }

    /// Submits every write, what is held, and then what `more` encodes.
    pub fn submit(&self, more: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.submit_held(&mut lock(&self.held), more)
    }

    fn submit_held(
        &self,
        held: &mut Vec<Dispatch>,
        more: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<()> {
        let gpu = &self.gpu;
        gpu.checked("Queue::submit", 0, || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            // Work that was accepted waits for memory to come free. Nothing would mend another error.
            gpu.encode(&mut encoder, held).inspect_err(|error| {
                if !matches!(error, Error::OutOfMemory { .. }) {
                    held.clear();
                }
            })?;
            more(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
            held.clear();
            Ok(())
        })?
    }

    /// Refuses to wait where that cannot work. `instead` names the calls that a browser can make.
    pub fn check_can_wait(&self, waiting: Waiting, instead: &str) -> Result<()> {
        if self.is_captured() {
            return Err(Error::Invalid(
                "nothing can wait for the device or read from it while an encoder is being \
                 recorded, as that has not been submitted"
                    .into(),
            ));
        }
        if IS_BROWSER && waiting == Waiting::Blocking {
            return Err(Error::Invalid(format!("a browser cannot block on a GPU; use {instead}")));
        }
        Ok(())
    }

    /// Waits for all the work.
    pub async fn finish(&self, waiting: Waiting) -> Result<()> {
        self.check_can_wait(waiting, "`synchronize_async`")?;
        self.flush()?;
        let signal = Signal::default();
        let done = signal.clone();
        self.gpu.queue.on_submitted_work_done(move || done.set(Ok(())));
        self.gpu.wait_for(signal, waiting).await
    }
}
