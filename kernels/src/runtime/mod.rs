//! Runs recipes and vendor libraries on any GPU driver.
//!
//! A backend implements [`Driver`] and uses [`GpuPlan`] as its plan. Choosing an engine, sharing
//! kernels and tables, and resolving operands to kernel arguments then happen here, once for all.

mod arrays;
mod bound;
mod choice;
mod counters;
mod formula;
mod loaded;
mod measure;
mod plan;
mod planning;
mod recipes;

use crossfft_core::backend::RawView;
use crossfft_core::{FftBackend, Result};

pub use arrays::Arrays;
pub use formula::{FormulaLaunch, execute_formula, formula_launches, plan_formula};
pub use loaded::LoadedKernels;
pub use plan::GpuPlan;

use crate::vendor::{Call, Library};
use crate::{Kernel, Limits};

/// The most arguments that one launch has.
pub const MAX_ARGS: usize = 64;

/// One argument of a launch, with its memory found. It mirrors [`Arg`](crate::Arg).
#[derive(Debug)]
pub enum Value<'a, M> {
    /// An address. The offset is in bytes; it has wrapped if it lies before the allocation.
    Pointer(RawView<'a, M>),
    /// A 64-bit integer.
    Long(i64),
    /// An `f32`.
    Float(f32),
    /// An `f64`.
    Double(f64),
}

/// What a GPU backend provides beyond memory and transfers.
pub trait Driver: FftBackend {
    /// A compiled kernel that knows its group size and shared memory. Plans on every queue of the
    /// device share it, and it may be dropped with launches still queued. It must not own the
    /// [`LoadedKernels`] that it is kept in.
    type Kernel: Send + Sync + 'static;
    /// The vendor library's plan for one [`Call`] on one queue.
    type VendorPlan: Send + Sync + 'static;

    /// Whether the cost model's choices are kept in the disk cache, beside the kernels.
    const CACHES_CHOICES: bool = true;

    /// The limits that kernels must obey.
    fn limits(&self) -> &Limits;

    /// The device's kernels in memory, which its forks share.
    fn loaded_kernels(&self) -> &LoadedKernels<Self::Kernel>;

    /// Whether generated source can be compiled, or why not. [Pointwise](crate::pointwise) kernels
    /// are asked for regardless.
    fn compiler(&self) -> Result<()> {
        Ok(())
    }

    /// Compiles and loads a kernel. It is called from several threads at once.
    ///
    /// # Errors
    /// [`Unsupported`](crossfft_core::Error::Unsupported) if the device has no room for one of the
    /// kernel's clusters. The problem is then planned again without any.
    fn compile(&self, kernel: &Kernel) -> Result<Self::Kernel>;

    /// Memory that holds `bytes` on return, for any queue of the device to read. It may be dropped
    /// with work still queued on any of them.
    fn table(&self, bytes: &[u8]) -> Result<Self::Memory> {
        let memory = self.allocate(bytes.len())?;
        // SAFETY: the memory is new, is this queue's, and has the length of `bytes`.
        unsafe { self.upload(bytes, RawView::new(&memory, 0)) }?;
        self.synchronize()?;
        Ok(memory)
    }

    /// Whether launches are now being recorded in a graph, to run later and perhaps beside others.
    /// It is asked only where [groups can wait](Limits::groups_can_wait).
    fn is_recording(&self) -> Result<bool> {
        Ok(false)
    }

    /// Memory that holds `bytes` zeros on return, also while the queue [is recording](Self::is_recording).
    fn counters(&self, bytes: usize) -> Result<Self::Memory> {
        self.allocate(bytes)
    }

    /// Queues `groups` groups of a kernel.
    ///
    /// # Safety
    /// `args`, at most [`MAX_ARGS`] of them, match the kernel's parameters, and the kernel may
    /// use all that it reaches through them.
    unsafe fn launch<'a>(
        &self,
        kernel: &Self::Kernel,
        groups: usize,
        args: impl Iterator<Item = Value<'a, Self::Memory>>,
    ) -> Result<()>;

    /// What the vendor's library can do, or why it is not there.
    fn vendor(&self) -> Result<Library>;

    /// Plans a call that [`vendor`](Self::vendor) allows, to run on this queue, and says how many
    /// bytes of workspace it needs from its caller.
    fn plan_vendor(&self, call: &Call) -> Result<(Self::VendorPlan, usize)>;

    /// Releases a vendor's plan, with the error that dropping it would hide.
    fn destroy_vendor(&self, plan: Self::VendorPlan) -> Result<()> {
        drop(plan);
        Ok(())
    }

    /// Queues a call to the vendor's library.
    ///
    /// # Safety
    /// The plan is this queue's. `input` and `output` cover the call's layouts and are aligned to
    /// a complex element; they are one address if the call is in place, and disjoint otherwise.
    /// The workspace is present if the plan asked for one.
    unsafe fn run_vendor(
        &self,
        plan: &mut Self::VendorPlan,
        input: RawView<'_, Self::Memory>,
        output: RawView<'_, Self::Memory>,
        workspace: Option<RawView<'_, Self::Memory>>,
    ) -> Result<()>;

    /// Whether a view's address is a multiple of `bytes`, a power of two of at most 16.
    fn is_aligned(view: RawView<'_, Self::Memory>, bytes: usize) -> bool {
        view.offset.is_multiple_of(bytes)
    }
}
