//! A device of wgpu, with its errors as values.
//!
//! wgpu panics on an error that no scope catches, so every call is made within [`Gpu::checked`]. A
//! browser gives a scope's verdict later, and the next transform, copy or wait reports it.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use crossfft_core::{Error, Result};
use wgpu::{BufferUsages, ErrorFilter};

use crate::signal::{Signal, lock, now};

/// Whether this is a browser, where nothing can block.
pub(crate) const IS_BROWSER: bool = cfg!(target_family = "wasm");

type Verdict = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    #[cfg(not(target_family = "wasm"))]
    pub is_discrete: bool,
    /// The device's name in messages.
    pub id: String,
    pub owner: Owner,
    /// Why the device was lost, once it is, if that can be watched.
    pub loss: Arc<OnceLock<String>>,
    /// The last uniform buffers and their contents, the newest first.
    pub uniform_buffers: Mutex<VecDeque<(Vec<u8>, wgpu::Buffer)>>,
    /// The scopes that have not yet answered, the oldest first.
    verdicts: Mutex<VecDeque<Verdict>>,
    late_errors: AtomicUsize,
}

/// Who opened a device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Crossfft,
    /// The caller, who submits to its queue too, and at times that we do not know.
    Caller,
}

/// How a call waits for the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    Blocking,
    Async,
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, id: String, owner: Owner) -> Self {
        let loss = Arc::<OnceLock<String>>::default();
        // Outside a browser this would replace the caller's own callback.
        if owner == Owner::Crossfft || IS_BROWSER {
            let loss = Arc::clone(&loss);
            device.set_device_lost_callback(move |_, reason| drop(loss.set(reason)));
        }
        Self {
            #[cfg(not(target_family = "wasm"))]
            is_discrete: device.adapter_info().device_type == wgpu::DeviceType::DiscreteGpu,
            limits: device.limits(),
            device,
            queue,
            id,
            owner,
            loss,
            uniform_buffers: Mutex::default(),
            verdicts: Mutex::default(),
            late_errors: AtomicUsize::new(0),
        }
    }

    /// Runs `work`, in which `call` allocates about so many bytes, and gives wgpu's errors back.
    pub fn checked<T>(
        &self,
        call: &'static str,
        bytes: u64,
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        let filters = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
        // Scopes end in the reverse order, also when `work` unwinds.
        let [outer, middle, inner] = filters.map(|filter| self.device.push_error_scope(filter));
        let value = work();
        // A lack of memory comes first, as the other errors then follow from it.
        let (scopes, device) = ([inner.pop(), middle.pop(), outer.pop()], self.id.clone());
        let mut verdict: Verdict = Box::pin(async move {
            for scope in scopes {
                if let Some(error) = scope.await {
                    return Err(converted(&error, call, bytes, device));
                }
            }
            Ok(())
        });
        match now(&mut verdict) {
            Some(outcome) => outcome?,
            None => lock(&self.verdicts).push_back(verdict),
        }
        self.check_not_lost(call).map(|()| value)
    }

    /// The first error among the verdicts that have come in. Call it only where no work is lost by
    /// failing, and nothing would take the error for its own.
    pub fn check_earlier_calls(&self) -> Result<()> {
        let mut verdicts = lock(&self.verdicts);
        while let Some(outcome) = verdicts.front_mut().and_then(now) {
            verdicts.pop_front();
            outcome.inspect_err(|_| self.forget_cached_objects())?;
        }
        Ok(())
    }

    /// How many errors have come after their call. What was made before the last may be invalid.
    pub fn late_errors(&self) -> usize {
        self.late_errors.load(Relaxed)
    }

    fn forget_cached_objects(&self) {
        self.late_errors.fetch_add(1, Relaxed);
        lock(&self.uniform_buffers).clear();
    }

    /// A lost device fails no scope.
    fn check_not_lost(&self, call: &'static str) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        let is_valid = self.device.as_core().is_none_or(|core| core.is_valid());
        #[cfg(target_family = "wasm")]
        let is_valid = true;
        let status = match self.loss.get() {
            Some(reason) => format!("a lost device: {reason}"),
            None if is_valid => return Ok(()),
            None => "a lost device".into(),
        };
        Err(Error::Driver { call, status })
    }

    /// A buffer of zeros.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        if size > self.limits.max_buffer_size {
            return Err(Error::OutOfMemory { bytes: size.into(), device: self.id.clone() });
        }
        let label = Some("crossfft");
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        self.checked("Device::create_buffer", size, || self.device.create_buffer(&descriptor))
    }

    /// Writes whole words, after the work that has been submitted and before any that has not.
    pub fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let write = || self.queue.write_buffer(buffer, offset, bytes);
        self.checked("Queue::write_buffer", bytes.len() as u64, write)
    }

    /// Waits for a callback on submitted work, and for the verdict on every call before it.
    pub async fn wait_for(&self, signal: Signal, waiting: Waiting) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        crate::poll::drive(self, &signal, waiting);
        debug_assert!(!IS_BROWSER || waiting == Waiting::Async);
        let outcome = signal.await;
        // They leave the list, where another call would put its waker in the place of this one's.
        let verdicts = std::mem::take(&mut *lock(&self.verdicts));
        for verdict in verdicts {
            verdict.await.inspect_err(|_| self.forget_cached_objects())?;
        }
        self.check_not_lost("Device::poll").and(outcome)
    }
}

fn converted(error: &wgpu::Error, call: &'static str, bytes: u64, device: String) -> Error {
    let (sort, description) = match error {
        wgpu::Error::OutOfMemory { .. } => {
            return Error::OutOfMemory { bytes: bytes.into(), device };
        }
        wgpu::Error::Validation { description, .. } => ("a validation error", description),
        wgpu::Error::Internal { description, .. } => ("an internal error", description),
    };
    let cause = description.split_once("Caused by:").map_or(&**description, |parts| parts.1).trim();
    match call {
        COMPILE => Error::Build { compiler: "wgpu", log: cause.into() },
        _ => Error::Driver { call, status: format!("{sort}: {cause}") },
    }
}

/// The call whose errors are a compiler's.
pub(crate) const COMPILE: &str = "Device::create_compute_pipeline";
