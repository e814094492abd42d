//! A backend seen as a GPU, whatever it is: it borrows no host memory, offers pinned memory, and
//! counts what is allocated on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossfft_core::backend::{Operands, PinnedMemory, PlanInfo, PlanOptions, RawView};
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, FftBackend, Result};

#[derive(Clone, Debug)]
pub(crate) struct Metered<B> {
    inner: B,
    meter: Arc<Meter>,
}

#[derive(Debug, Default)]
struct Meter {
    live: AtomicUsize,
    peak: AtomicUsize,
}

pub(crate) struct Counted<M> {
    inner: M,
    bytes: usize,
    meter: Arc<Meter>,
}

impl<M> Drop for Counted<M> {
    fn drop(&mut self) {
        self.meter.live.fetch_sub(self.bytes, Relaxed);
    }
}

impl<B: FftBackend> Metered<B> {
    pub fn new(inner: &B) -> Self {
        Self { inner: inner.clone(), meter: Arc::default() }
    }

    /// The most that has been allocated at once, on this handle and its forks.
    pub fn peak(&self) -> usize {
        self.meter.peak.load(Relaxed)
    }
}

fn inner<M>(view: RawView<'_, Counted<M>>) -> RawView<'_, M> {
    RawView::new(&view.memory.inner, view.offset)
}

impl<B: FftBackend> FftBackend for Metered<B> {
    type Memory = Counted<B::Memory>;
    type Plan = B::Plan;

    fn info(&self) -> &DeviceInfo {
        self.inner.info()
    }

    fn same_queue(&self, other: &Self) -> bool {
        self.inner.same_queue(&other.inner)
    }

    fn allocate(&self, bytes: usize) -> Result<Self::Memory> {
        let inner = self.inner.allocate(bytes)?;
        self.meter.peak.fetch_max(self.meter.live.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        Ok(Counted { inner, bytes, meter: Arc::clone(&self.meter) })
    }

    unsafe fn upload(&self, from: &[u8], to: RawView<'_, Self::Memory>) -> Result<()> {
        assert!(to.offset + from.len() <= to.memory.bytes, "an upload passes its allocation");
        // SAFETY: the caller's promise.
        unsafe { self.inner.upload(from, inner(to)) }
    }

    unsafe fn download(&self, from: RawView<'_, Self::Memory>, to: &mut [u8]) -> Result<()> {
        assert!(from.offset + to.len() <= from.memory.bytes, "a download passes its allocation");
        // SAFETY: the caller's promise.
        unsafe { self.inner.download(inner(from), to) }
    }

    unsafe fn copy(
        &self,
        from: RawView<'_, Self::Memory>,
        to: RawView<'_, Self::Memory>,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.inner.copy(inner(from), inner(to), bytes) }
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<B::Plan> {
        self.inner.plan(problem, options)
    }

    fn clone_plan(&self, plan: &B::Plan) -> Result<B::Plan> {
        self.inner.clone_plan(plan)
    }

    fn plan_info<'p>(&self, plan: &'p B::Plan) -> &'p PlanInfo {
        self.inner.plan_info(plan)
    }

    unsafe fn execute(&self, plan: &mut B::Plan, on: &Operands<'_, Self::Memory>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.inner.execute(plan, &on.try_map(|memory| Ok(&memory.inner))?) }
    }

    fn synchronize(&self) -> Result<()> {
        self.inner.synchronize()
    }

    fn fork(&self) -> Result<Self> {
        Ok(Self { inner: self.inner.fork()?, meter: Arc::clone(&self.meter) })
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>> {
        Ok(self.inner.allocate_pinned(bytes)?.or_else(|| Some(Box::new(vec![0u8; bytes]))))
    }
}
