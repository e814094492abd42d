//! The backends behind one enum.
//!
//! `enum_dispatch` takes no trait with associated types, so [`Erased`] restates [`FftBackend`] with
//! enums of every backend's memory and plan, and one blanket impl converts to and from them.

// With the CPU as the only backend, every match on these enums has one arm.
#![allow(unreachable_patterns)]

use std::fmt;
use std::ptr::NonNull;

use crossfft_core::backend::{Operands, Pending, PinnedMemory, PlanInfo, PlanOptions, RawView};
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, Error, FftBackend, Result};
use crossfft_cpu::Cpu;
#[cfg(feature = "cuda")]
use crossfft_cuda::Cuda;
#[cfg(feature = "opencl")]
use crossfft_opencl::OpenCl;
#[cfg(feature = "wgpu")]
use crossfft_wgpu::Wgpu;
use enum_dispatch::enum_dispatch;

use super::Device;

#[enum_dispatch(Erased)]
#[derive(Clone, Debug)]
pub(super) enum AnyBackend {
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda,
    #[cfg(feature = "opencl")]
    OpenCl,
    #[cfg(feature = "wgpu")]
    Wgpu,
}

/// The memory of a [`Device`].
pub enum AnyMemory {
    Cpu(Held<<Cpu as FftBackend>::Memory>),
    #[cfg(feature = "cuda")]
    Cuda(Held<<Cuda as FftBackend>::Memory>),
    #[cfg(feature = "opencl")]
    OpenCl(Held<<OpenCl as FftBackend>::Memory>),
    #[cfg(feature = "wgpu")]
    Wgpu(Held<<Wgpu as FftBackend>::Memory>),
}

/// The plan of a [`Device`].
pub enum AnyPlan {
    Cpu(<Cpu as FftBackend>::Plan),
    #[cfg(feature = "cuda")]
    Cuda(Box<<Cuda as FftBackend>::Plan>),
    #[cfg(feature = "opencl")]
    OpenCl(Box<<OpenCl as FftBackend>::Plan>),
    #[cfg(feature = "wgpu")]
    Wgpu(Box<<Wgpu as FftBackend>::Plan>),
}

/// A backend's memory, owned or borrowed.
#[derive(Debug)]
pub struct Held<M>(Tenure<M>);

#[derive(Debug)]
enum Tenure<M> {
    Owned(M),
    Lent(NonNull<M>),
}

// SAFETY: this is an `M` or a shared reference to one.
unsafe impl<M: Send + Sync> Send for Tenure<M> {}
// SAFETY: as for `Send`.
unsafe impl<M: Sync> Sync for Tenure<M> {}

impl<M> Held<M> {
    #[inline(always)]
    fn owned(memory: M) -> Self {
        Self(Tenure::Owned(memory))
    }

    /// # Safety
    /// The result is not used after the borrow of `memory` ends.
    pub(crate) unsafe fn lent(memory: &M) -> Self {
        Self(Tenure::Lent(memory.into()))
    }

    #[inline(always)]
    fn get(&self) -> &M {
        match &self.0 {
            Tenure::Owned(memory) => memory,
            // SAFETY: the promise made to `lent`.
            Tenure::Lent(memory) => unsafe { memory.as_ref() },
        }
    }
}

impl fmt::Debug for AnyMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AnyMemory")
    }
}

impl fmt::Debug for AnyPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AnyPlan")
    }
}

/// A backend that is a variant of the enums. No other crate can name this trait.
pub trait Variant: FftBackend + Into<Device> {
    /// The first part of its devices' names.
    const NAME: &str;
    fn of(device: &Device) -> Option<&Self>;
    fn wrap_memory(memory: Held<Self::Memory>) -> AnyMemory;
    fn memory(memory: &AnyMemory) -> Result<&Self::Memory>;
    fn wrap_plan(plan: Self::Plan) -> AnyPlan;
    fn own_plan(plan: &AnyPlan) -> Result<&Self::Plan>;
    fn own_plan_mut(plan: &mut AnyPlan) -> Result<&mut Self::Plan>;
    fn unwrap_plan(plan: AnyPlan) -> Result<Self::Plan>;
}

#[cold]
fn foreign(what: &str, backend: &str) -> Error {
    Error::Invalid(format!("the {what} belongs to another backend than {backend}"))
}

macro_rules! variant {
    ($backend:ident, $name:literal $(, $unbox:tt)?) => {
        impl From<$backend> for Device {
            fn from(backend: $backend) -> Self {
                Self(AnyBackend::$backend(backend))
            }
        }

        impl super::Backend for $backend {}

        impl Variant for $backend {
            const NAME: &str = $name;

            #[inline(always)]
            fn of(device: &Device) -> Option<&Self> {
                match &device.0 {
                    AnyBackend::$backend(backend) => Some(backend),
                    _ => None,
                }
            }

            #[inline(always)]
            fn wrap_memory(memory: Held<Self::Memory>) -> AnyMemory {
                AnyMemory::$backend(memory)
            }

            #[inline(always)]
            fn memory(memory: &AnyMemory) -> Result<&Self::Memory> {
                match memory {
                    AnyMemory::$backend(memory) => Ok(memory.get()),
                    _ => Err(foreign("memory", $name)),
                }
            }

            fn wrap_plan(plan: Self::Plan) -> AnyPlan {
                AnyPlan::$backend(plan.into())
            }

            fn unwrap_plan(plan: AnyPlan) -> Result<Self::Plan> {
                match plan {
                    AnyPlan::$backend(plan) => Ok($($unbox)? plan),
                    _ => Err(foreign("plan", $name)),
                }
            }

            fn own_plan(plan: &AnyPlan) -> Result<&Self::Plan> {
                match plan {
                    AnyPlan::$backend(plan) => Ok(plan),
                    _ => Err(foreign("plan", $name)),
                }
            }

            #[inline(always)]
            fn own_plan_mut(plan: &mut AnyPlan) -> Result<&mut Self::Plan> {
                match plan {
                    AnyPlan::$backend(plan) => Ok(plan),
                    _ => Err(foreign("plan", $name)),
                }
            }
        }
    };
}
variant!(Cpu, "cpu");
#[cfg(feature = "cuda")]
variant!(Cuda, "cuda", *);
#[cfg(feature = "opencl")]
variant!(OpenCl, "opencl", *);
#[cfg(feature = "wgpu")]
variant!(Wgpu, "wgpu", *);

type Raw<'a> = RawView<'a, AnyMemory>;

/// Each method is that of [`FftBackend`], with the same safety conditions.
#[enum_dispatch]
trait Erased {
    fn any_info(&self) -> &DeviceInfo;
    fn any_same_queue(&self, other: &Device) -> bool;
    fn any_allocate(&self, bytes: usize) -> Result<AnyMemory>;
    unsafe fn any_upload(&self, from: &[u8], to: Raw<'_>) -> Result<()>;
    unsafe fn any_download(&self, from: Raw<'_>, to: &mut [u8]) -> Result<()>;
    unsafe fn any_download_async<'a>(&'a self, from: Raw<'a>, to: &'a mut [u8]) -> Pending<'a>;
    unsafe fn any_copy(&self, from: Raw<'_>, to: Raw<'_>, bytes: usize) -> Result<()>;
    fn any_plan(&self, problem: &Problem, options: &PlanOptions) -> Result<AnyPlan>;
    fn any_clone_plan(&self, plan: &AnyPlan) -> Result<AnyPlan>;
    fn any_destroy_plan(&self, plan: AnyPlan) -> Result<()>;
    fn any_plan_info<'p>(&self, plan: &'p AnyPlan) -> Result<&'p PlanInfo>;
    unsafe fn any_execute(&self, plan: &mut AnyPlan, on: &Operands<'_, AnyMemory>) -> Result<()>;
    fn any_fuses_maps(&self) -> bool;
    fn any_plan_formula(&self, formula: &Formula) -> Result<FormulaPlan>;
    unsafe fn any_execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[Raw<'_>],
        scalars: &[f64],
    ) -> Result<()>;
    fn any_synchronize(&self) -> Result<()>;
    fn any_synchronize_async(&self) -> Pending<'_>;
    unsafe fn any_borrow_host(&self, start: NonNull<u8>, bytes: usize) -> Option<AnyMemory>;
    fn any_fork(&self) -> Result<Device>;
    fn any_allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>>;
}

/// A view in the terms of the backend whose memory it is.
pub(crate) fn own_view<B: Variant>(view: Raw<'_>) -> Result<RawView<'_, B::Memory>> {
    Ok(RawView::new(B::memory(view.memory)?, view.offset))
}

impl<B: Variant> Erased for B {
    fn any_info(&self) -> &DeviceInfo {
        self.info()
    }

    #[inline]
    fn any_same_queue(&self, other: &Device) -> bool {
        B::of(other).is_some_and(|other| self.same_queue(other))
    }

    fn any_allocate(&self, bytes: usize) -> Result<AnyMemory> {
        Ok(B::wrap_memory(Held::owned(self.allocate(bytes)?)))
    }

    unsafe fn any_upload(&self, from: &[u8], to: Raw<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.upload(from, own_view::<B>(to)?) }
    }

    unsafe fn any_download(&self, from: Raw<'_>, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.download(own_view::<B>(from)?, to) }
    }

    unsafe fn any_download_async<'a>(&'a self, from: Raw<'a>, to: &'a mut [u8]) -> Pending<'a> {
        match own_view::<B>(from) {
            // SAFETY: the caller's promise.
            Ok(from) => unsafe { self.download_async(from, to) },
            Err(error) => Box::pin(std::future::ready(Err(error))),
        }
    }

    unsafe fn any_copy(&self, from: Raw<'_>, to: Raw<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy(own_view::<B>(from)?, own_view::<B>(to)?, bytes) }
    }

    fn any_plan(&self, problem: &Problem, options: &PlanOptions) -> Result<AnyPlan> {
        self.plan(problem, options).map(B::wrap_plan)
    }

    fn any_clone_plan(&self, plan: &AnyPlan) -> Result<AnyPlan> {
        self.clone_plan(B::own_plan(plan)?).map(B::wrap_plan)
    }

    fn any_destroy_plan(&self, plan: AnyPlan) -> Result<()> {
        self.destroy_plan(B::unwrap_plan(plan)?)
    }

    fn any_plan_info<'p>(&self, plan: &'p AnyPlan) -> Result<&'p PlanInfo> {
        Ok(self.plan_info(B::own_plan(plan)?))
    }

    #[inline(always)]
    unsafe fn any_execute(&self, plan: &mut AnyPlan, on: &Operands<'_, AnyMemory>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.execute(B::own_plan_mut(plan)?, &on.try_map(B::memory)?) }
    }

    fn any_fuses_maps(&self) -> bool {
        self.fuses_maps()
    }

    fn any_plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        self.plan_formula(formula)
    }

    unsafe fn any_execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[Raw<'_>],
        scalars: &[f64],
    ) -> Result<()> {
        let arrays: Vec<_> =
            arrays.iter().map(|&view| own_view::<B>(view)).collect::<Result<_>>()?;
        // SAFETY: the caller's promise.
        unsafe { self.execute_formula(plan, &arrays, scalars) }
    }

    fn any_synchronize(&self) -> Result<()> {
        self.synchronize()
    }

    fn any_synchronize_async(&self) -> Pending<'_> {
        self.synchronize_async()
    }

    #[inline(always)]
    unsafe fn any_borrow_host(&self, start: NonNull<u8>, bytes: usize) -> Option<AnyMemory> {
        // SAFETY: the caller's promise.
        Some(B::wrap_memory(Held::owned(unsafe { self.borrow_host(start, bytes) }?)))
    }

    fn any_fork(&self) -> Result<Device> {
        self.fork().map(B::into)
    }

    fn any_allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>> {
        self.allocate_pinned(bytes)
    }
}

impl FftBackend for Device {
    type Memory = AnyMemory;
    type Plan = AnyPlan;

    fn info(&self) -> &DeviceInfo {
        self.0.any_info()
    }

    #[inline]
    fn same_queue(&self, other: &Self) -> bool {
        self.0.any_same_queue(other)
    }

    fn allocate(&self, bytes: usize) -> Result<AnyMemory> {
        self.0.any_allocate(bytes)
    }

    unsafe fn upload(&self, from: &[u8], to: Raw<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.any_upload(from, to) }
    }

    unsafe fn download(&self, from: Raw<'_>, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.any_download(from, to) }
    }

    unsafe fn download_async<'a>(&'a self, from: Raw<'a>, to: &'a mut [u8]) -> Pending<'a> {
        // SAFETY: the caller's promise.
        unsafe { self.0.any_download_async(from, to) }
    }

    unsafe fn copy(&self, from: Raw<'_>, to: Raw<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.any_copy(from, to, bytes) }
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<AnyPlan> {
        self.0.any_plan(problem, options)
    }

    fn clone_plan(&self, plan: &AnyPlan) -> Result<AnyPlan> {
        self.0.any_clone_plan(plan)
    }

    fn destroy_plan(&self, plan: AnyPlan) -> Result<()> {
        self.0.any_destroy_plan(plan)
    }

    fn plan_info<'p>(&self, plan: &'p AnyPlan) -> &'p PlanInfo {
        static FOREIGN: std::sync::LazyLock<PlanInfo> = std::sync::LazyLock::new(|| {
            PlanInfo::new(Default::default(), "a plan of another backend")
        });
        self.0.any_plan_info(plan).unwrap_or_else(|_| &FOREIGN)
    }

    #[inline(always)]
    unsafe fn execute(&self, plan: &mut AnyPlan, operands: &Operands<'_, AnyMemory>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            // The dispatch is not inlined, and on the CPU a whole run can take less time than it.
            match Cpu::of(self) {
                Some(cpu) => cpu.any_execute(plan, operands),
                None => self.0.any_execute(plan, &{ *operands }),
            }
        }
    }

    fn fuses_maps(&self) -> bool {
        self.0.any_fuses_maps()
    }

    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        self.0.any_plan_formula(formula)
    }

    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[Raw<'_>],
        scalars: &[f64],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.any_execute_formula(plan, arrays, scalars) }
    }

    fn synchronize(&self) -> Result<()> {
        self.0.any_synchronize()
    }

    fn synchronize_async(&self) -> Pending<'_> {
        self.0.any_synchronize_async()
    }

    #[inline(always)]
    unsafe fn borrow_host(&self, start: NonNull<u8>, bytes: usize) -> Option<AnyMemory> {
        // SAFETY: the caller's promise.
        unsafe {
            match Cpu::of(self) {
                Some(cpu) => cpu.any_borrow_host(start, bytes),
                None => self.0.any_borrow_host(start, bytes),
            }
        }
    }

    fn fork(&self) -> Result<Self> {
        self.0.any_fork()
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>> {
        self.0.any_allocate_pinned(bytes)
    }
}
