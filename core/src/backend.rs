//! [`FftBackend`], and the plain data that crosses it.
//!
//! A backend trusts its arguments: the typed layer has checked the device, the length and the
//! placement of every operand before it calls one of the `unsafe` methods.

use std::fmt;
use std::ops::DerefMut;
use std::pin::Pin;
use std::ptr::NonNull;

use num_complex::Complex64;

use crate::formula::{Formula, FormulaPlan};
use crate::names::names;
use crate::problem::Problem;
use crate::{Error, Result};

/// A cheap, clonable handle to one device and one in-order queue.
///
/// Memory and plans keep what they need of the device alive, so they may outlive every handle and
/// be dropped on any thread, with work still queued.
///
/// Methods added in later versions will have defaults.
pub trait FftBackend: Clone + fmt::Debug + Send + Sync + 'static {
    /// An untyped allocation on the device.
    type Memory: Send + Sync + 'static;
    /// Everything needed to run one [`Problem`], but for its workspace.
    type Plan: Send + Sync + 'static;

    /// Describes the device.
    fn info(&self) -> &DeviceInfo;

    /// Whether memory from `other` may be given to this handle's plans, in order with their work.
    fn same_queue(&self, other: &Self) -> bool;

    /// Allocates `bytes`, which may be zero, filled with zeros and aligned to at least 64 bytes.
    fn allocate(&self, bytes: usize) -> Result<Self::Memory>;

    /// Copies from the host, after the work already queued. `from` is free again on return.
    ///
    /// # Safety
    /// `to` is memory of this queue with room for `from`, and nothing else is using that range.
    unsafe fn upload(&self, from: &[u8], to: RawView<'_, Self::Memory>) -> Result<()>;

    /// Waits for the work already queued and copies to the host.
    ///
    /// # Safety
    /// `from` is memory of this queue that covers `to.len()` bytes.
    unsafe fn download(&self, from: RawView<'_, Self::Memory>, to: &mut [u8]) -> Result<()>;

    /// [`download`](Self::download), for a caller that cannot block. By default it does block.
    ///
    /// # Safety
    /// As for that method.
    unsafe fn download_async<'a>(
        &'a self,
        from: RawView<'a, Self::Memory>,
        to: &'a mut [u8],
    ) -> Pending<'a> {
        // SAFETY: the caller's promise.
        Box::pin(async move { unsafe { self.download(from, to) } })
    }

    /// Queues a copy of `bytes` on the device.
    ///
    /// # Safety
    /// Both views are memory of this queue that covers `bytes`, the two ranges do not overlap, and
    /// nothing else is using the second.
    unsafe fn copy(
        &self,
        from: RawView<'_, Self::Memory>,
        to: RawView<'_, Self::Memory>,
        bytes: usize,
    ) -> Result<()>;

    /// Prepares a problem, which is never [empty](Problem::is_empty).
    ///
    /// A backend takes every [basic](Problem::is_basic) problem. It may decline any other with
    /// [`Error::Unsupported`]; the caller then composes that one from basic problems. It must so
    /// decline one with a kind, an operation or a precision that it does not know.
    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<Self::Plan>;

    /// A second plan, to run on this handle, that shares the kernels and tables of `plan`.
    /// `plan` comes from this handle or from one related to it by [`fork`](Self::fork).
    fn clone_plan(&self, plan: &Self::Plan) -> Result<Self::Plan>;

    /// Releases a plan of this handle, as dropping it does, with the error that a drop would hide.
    fn destroy_plan(&self, plan: Self::Plan) -> Result<()> {
        drop(plan);
        Ok(())
    }

    /// What a plan needs and how it works.
    fn plan_info<'p>(&self, plan: &'p Self::Plan) -> &'p PlanInfo;

    /// Queues one run of a plan. It need not wait for the result.
    ///
    /// # Safety
    /// The plan and all memory are this queue's. Each operand that the problem has is present,
    /// is aligned to its real type, and covers every element that the problem's strides reach. An
    /// in-place problem has the same view as input and output; otherwise no element that is written
    /// is part of another operand. The workspace is present if the plan needs one, is aligned to 64
    /// bytes and covers [`PlanInfo::workspace_bytes`]; its contents are arbitrary. Nothing else is
    /// using an element that is written.
    unsafe fn execute(
        &self,
        plan: &mut Self::Plan,
        operands: &Operands<'_, Self::Memory>,
    ) -> Result<()>;

    /// Waits for all the work on this queue.
    fn synchronize(&self) -> Result<()>;

    /// [`synchronize`](Self::synchronize), for a caller that cannot block. By default it does block.
    fn synchronize_async(&self) -> Pending<'_> {
        Box::pin(async { self.synchronize() })
    }

    /// Presents host memory as this device's own, with no copy. A device that does not compute on
    /// host memory returns `None`, and host data is then staged through its memory. One that
    /// returns `Some` finishes each `execute` before it returns.
    ///
    /// # Safety
    /// The elements of `start..start + bytes` that are used through the result stay valid for as
    /// long as it is used. Other bytes of that range may belong to someone else.
    unsafe fn borrow_host(&self, start: NonNull<u8>, bytes: usize) -> Option<Self::Memory> {
        let _ = (start, bytes);
        None
    }

    /// A handle to the same device whose queue runs beside this one's, if the device has several.
    fn fork(&self) -> Result<Self> {
        Ok(self.clone())
    }

    /// Allocates zeroed host memory, aligned to at least 16 bytes, that this device and its forks
    /// transfer at full speed. `None` means that ordinary memory is as good.
    fn allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>> {
        let _ = bytes;
        Ok(None)
    }

    /// Whether [`plan`](Self::plan) may be given a transform that has [maps](Problem::maps), to
    /// take or to decline. This is not yet a stable part of the trait.
    #[doc(hidden)]
    fn fuses_maps(&self) -> bool {
        false
    }

    /// Prepares an expression. Like [`Formula`], this is not yet a stable part of the trait.
    #[doc(hidden)]
    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        let _ = formula;
        Err(no_expressions(self.info()))
    }

    /// Queues one run of a plan from [`plan_formula`](Self::plan_formula).
    ///
    /// # Safety
    /// The plan and all memory are this queue's. `arrays` are those of the formula, each aligned to
    /// its real type and covering its layout, and then the workspace if the plan needs one. No
    /// element that is written is part of another array, or in use elsewhere. There are as many
    /// `scalars` as the formula has.
    #[doc(hidden)]
    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[RawView<'_, Self::Memory>],
        scalars: &[f64],
    ) -> Result<()> {
        let _ = (plan, arrays, scalars);
        Err(no_expressions(self.info()))
    }
}

fn no_expressions(info: &DeviceInfo) -> Error {
    Error::Unsupported(format!("the backend of {} does not compute expressions", info.id))
}

/// A wait for a device, which any executor can run.
pub type Pending<'a> = Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>>;

/// Page-locked host memory, which is released on drop.
pub type PinnedMemory = Box<dyn DerefMut<Target = [u8]> + Send + Sync>;

/// A position in a device's memory: that of the element whose indices are all zero. Negative
/// strides reach below it.
#[derive(Debug)]
pub struct RawView<'a, M> {
    /// The allocation.
    pub memory: &'a M,
    /// Bytes from its start.
    pub offset: usize,
}

impl<'a, M> RawView<'a, M> {
    /// The position `offset` bytes into `memory`.
    pub fn new(memory: &'a M, offset: usize) -> Self {
        Self { memory, offset }
    }

    /// The position `bytes` further on.
    #[must_use]
    pub fn moved(self, bytes: isize) -> Self {
        Self::new(self.memory, self.offset.wrapping_add_signed(bytes))
    }
}

impl<M> Clone for RawView<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for RawView<'_, M> {}

/// The data of one run of a plan.
#[derive(Debug)]
#[non_exhaustive]
pub struct Operands<'a, M> {
    /// The input, or its real parts if it is split. An operation that reads none ignores it.
    pub input: RawView<'a, M>,
    /// The imaginary parts of a split input.
    pub input_imag: Option<RawView<'a, M>>,
    /// The output, or its real parts if it is split.
    pub output: RawView<'a, M>,
    /// The imaginary parts of a split output.
    pub output_imag: Option<RawView<'a, M>>,
    /// The problem's [factor](Problem::factor_domain): a window, a filter's spectrum or a multiplicand.
    pub factor: Option<RawView<'a, M>>,
    /// Scratch memory.
    pub workspace: Option<RawView<'a, M>>,
    /// The scalar of a [pointwise](crate::problem::Pointwise) problem. Transforms ignore it.
    pub alpha: Complex64,
}

impl<'a, M> Operands<'a, M> {
    /// An input and an output, with no other operand and an `alpha` of one.
    pub fn new(input: RawView<'a, M>, output: RawView<'a, M>) -> Self {
        Self {
            input,
            input_imag: None,
            output,
            output_imag: None,
            factor: None,
            workspace: None,
            alpha: Complex64::ONE,
        }
    }

    /// The same operands in terms of another memory type, for a backend that wraps another.
    #[inline(always)]
    pub fn try_map<N>(&self, f: impl Fn(&'a M) -> Result<&'a N>) -> Result<Operands<'a, N>> {
        // Closures here would not be inlined, and this is on the way of every call.
        macro_rules! view {
            (optional $view:expr) => {
                if let Some(view) = $view { Some(view!(view)) } else { None }
            };
            ($view:expr) => {
                RawView::new(f($view.memory)?, $view.offset)
            };
        }
        Ok(Operands {
            input: view!(self.input),
            input_imag: view!(optional self.input_imag),
            output: view!(self.output),
            output_imag: view!(optional self.output_imag),
            factor: view!(optional self.factor),
            workspace: view!(optional self.workspace),
            alpha: self.alpha,
        })
    }
}

impl<M> Clone for Operands<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Operands<'_, M> {}

/// Which of a backend's two implementations runs a plan. A value parses from and prints as its name
/// in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever is expected to be faster for the problem.
    #[default]
    Auto,
    /// crossfft's own kernels.
    Generated,
    /// The library under the backend: cuFFT, VkFFT or rustfft.
    Vendor,
}

names!(Engine { Auto: "auto", Generated: "generated", Vendor: "vendor" });

/// How much time planning may take. A value parses from and prints as its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effort {
    /// Choose from a cost model, or from what an earlier measurement found.
    #[default]
    Estimate,
    /// Time the candidates on the device and remember the winner.
    Measure,
}

names!(Effort { Estimate: "estimate", Measure: "measure" });

/// Choices that change how a problem is run but not what it means.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PlanOptions {
    /// The implementation to use.
    pub engine: Engine,
    /// How much time planning may take.
    pub effort: Effort,
}

/// What a plan needs and how it works.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanInfo {
    /// The engine that was chosen.
    pub engine: Engine,
    /// The scratch memory that each run needs from its caller.
    pub workspace_bytes: usize,
    /// About how much memory the plan itself holds, on the host and the device.
    pub table_bytes: usize,
    /// The steps, one to a line, for people to read.
    pub explanation: String,
}

impl PlanInfo {
    /// A plan that needs no memory.
    pub fn new(engine: Engine, explanation: impl Into<String>) -> Self {
        Self { engine, explanation: explanation.into(), ..Self::default() }
    }
}

/// The sort of hardware behind a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor, used directly or through OpenCL.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// Any other accelerator.
    Other,
}

/// What a device is and what it can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that selects the device, such as `cpu` or `cuda:0`.
    pub id: String,
    /// The hardware's own name.
    pub name: String,
    /// The sort of hardware.
    pub kind: DeviceKind,
    /// Whether the device computes in `f64`.
    pub supports_f64: bool,
    /// Whether it computes with the `f32` below `MIN_POSITIVE`. If not, it may take them for zero.
    pub keeps_subnormals: bool,
    /// All of its memory.
    pub memory_bytes: u64,
    /// Its largest single allocation.
    pub max_allocation_bytes: u64,
    /// The most bytes that the input, the output or the workspace of one transform may span, however
    /// large its batch. It is `u64::MAX` where only the size of an allocation limits them.
    pub max_transform_bytes: u64,
}

impl DeviceInfo {
    /// A device with `f64`, whose whole memory can be one allocation.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        kind: DeviceKind,
        memory_bytes: u64,
    ) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            kind,
            supports_f64: true,
            keeps_subnormals: true,
            memory_bytes,
            max_allocation_bytes: memory_bytes,
            max_transform_bytes: u64::MAX,
        }
    }
}
