//! Kernels and their launches. A launch sets its arguments under a lock, so a kernel has no state
//! that callers can see and may be shared between threads.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use crossfft_core::{Error, Result};

use super::memory::{Claim, Identity};
use super::program::c_string;
use super::status::Status;
use super::{Buffer, Context, Device, Event, Image, Memory, Program, Queue, Sampler, cl};

handle!(RawKernel, retain_kernel, release_kernel, "clRetainKernel");

/// One entry point of a program.
#[derive(Clone, Debug)]
pub struct Kernel {
    raw: RawKernel,
    context: Context,
    arity: usize,
    arguments: Arc<Mutex<Arguments>>,
}

/// What launches of one kernel take turns with.
#[derive(Debug, Default)]
struct Arguments {
    /// What the driver holds for each parameter, where that is known.
    held: Vec<Option<Held>>,
    /// The claims of the launch under way. It is kept for its capacity.
    claims: Vec<Claim>,
}

#[derive(Debug)]
enum Held {
    Scalar(Scalar),
    Memory(Identity),
}

/// A number by value. A driver may read it as its own type, so it is aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Scalar {
    bytes: u64,
    size: usize,
}

impl Held {
    fn of(value: Value<'_>) -> Option<Self> {
        match value {
            Value::Scalar(scalar) => Some(Self::Scalar(scalar)),
            Value::Memory(memory) => Some(Self::Memory(memory.identity())),
            _ => None,
        }
    }

    fn is(&self, value: Value<'_>) -> bool {
        match (self, value) {
            (Self::Scalar(held), Value::Scalar(scalar)) => *held == scalar,
            (Self::Memory(held), Value::Memory(memory)) => held.is_of(memory),
            _ => false,
        }
    }
}

/// Which arguments a launch gives to the driver.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    /// All, since a caller may have set others through the raw handle.
    All,
    /// Those that differ from the last launch's.
    Changed,
}

/// One argument of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(Value<'a>);

#[derive(Clone, Copy, Debug)]
enum Value<'a> {
    Bytes(&'a [u8]),
    Scalar(Scalar),
    Memory(&'a Memory),
    Sampler(&'a Sampler),
    Local(usize),
}

impl<'a> Arg<'a> {
    /// A scalar, a vector or a struct, passed by value.
    pub fn value<T: Pod>(value: &'a T) -> Self {
        Self(Value::Bytes(bytemuck::bytes_of(value)))
    }

    /// A [`value`](Self::value) of at most 8 bytes, which is not borrowed.
    pub(crate) fn scalar<T: Pod>(value: T) -> Self {
        let mut bytes = [0; 8];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        Self(Value::Scalar(Scalar { bytes: u64::from_ne_bytes(bytes), size: size_of::<T>() }))
    }

    /// A `__global` or `__constant` pointer.
    pub fn buffer<T: Pod>(buffer: &'a Buffer<T>) -> Self {
        Self(Value::Memory(buffer.memory()))
    }

    /// An image.
    pub fn image<T: Pod>(image: &'a Image<T>) -> Self {
        Self(Value::Memory(image.memory()))
    }

    /// A sampler.
    pub fn sampler(sampler: &'a Sampler) -> Self {
        Self(Value::Sampler(sampler))
    }

    /// A `__local` pointer to `len` elements of `T` for each group.
    pub fn local<T: Pod>(len: usize) -> Self {
        Self(Value::Local(len.saturating_mul(size_of::<T>())))
    }
}

/// The work items of a launch, in `N` dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdRange<const N: usize> {
    size: [usize; N],
    group: Option<[usize; N]>,
    offset: [usize; N],
}

impl<const N: usize> NdRange<N> {
    /// This many work items in all, in groups that the driver chooses.
    pub fn new(size: [usize; N]) -> Self {
        Self { size, group: None, offset: [0; N] }
    }

    /// Sets the work items in a group.
    #[must_use]
    pub fn group(self, size: [usize; N]) -> Self {
        Self { group: Some(size), ..self }
    }

    /// Sets the first global index.
    #[must_use]
    pub fn offset(self, offset: [usize; N]) -> Self {
        Self { offset, ..self }
    }
}

impl Kernel {
    /// The kernel of this name.
    pub fn new(program: &Program, name: &str) -> Result<Self> {
        let raw = RawKernel::owning(
            cl::create_kernel(program.as_raw(), &c_string(name)?).during("clCreateKernel")?,
        );
        let context = program.context()?;
        let kernel = Self { raw, context, arity: 0, arguments: Arc::default() };
        Ok(Self { arity: kernel.arg_count()? as usize, ..kernel })
    }

    /// Queues one run, after `wait`. On an empty range nothing runs.
    ///
    /// # Safety
    /// Each argument has the type that the kernel declares, and on this range the kernel stays
    /// within their memory and has no other undefined behaviour.
    pub unsafe fn launch<const N: usize>(
        &self,
        queue: &Queue,
        range: NdRange<N>,
        args: &[Arg<'_>],
        wait: &[Event],
    ) -> Result<Event> {
        let (offset, size) = (range.offset.as_ptr(), range.size.as_ptr());
        let group = range.group.as_ref().map_or(ptr::null(), |group| group.as_ptr());
        let enqueue = |kernel| {
            // An empty range is an error before OpenCL 2.1, and a marker since.
            if range.size.contains(&0) {
                return queue.marker(wait);
            }
            queue.enqueue("clEnqueueNDRangeKernel", wait, |count, events| {
                let (queue, rank) = (queue.as_raw(), N as u32);
                // SAFETY: each array has `N` entries; the rest is the caller's promise.
                unsafe {
                    cl::enqueue_nd_range_kernel(
                        queue, kernel, rank, offset, size, group, count, events,
                    )
                }
            })
        };
        // SAFETY: the caller's promise.
        unsafe { self.with_arguments(queue, args, Setting::All, enqueue) }
    }

    /// [`launch`](Self::launch) in one dimension with no event, which costs a driver microseconds.
    /// It sets only the arguments that have changed.
    ///
    /// # Safety
    /// As for `launch`, and no argument has been set through the raw handle.
    pub(crate) unsafe fn launch_groups(
        &self,
        queue: &Queue,
        [groups, group]: [usize; 2],
        args: &[Arg<'_>],
    ) -> Result<()> {
        let size = groups.saturating_mul(group);
        if size == 0 {
            return Ok(());
        }
        // PoCL frees a command that has no event while it is still cancelling it, and aborts.
        if super::release::user_event_is_pending() {
            // SAFETY: the caller's promise.
            return unsafe { self.launch(queue, NdRange::new([size]).group([group]), args, &[]) }
                .map(drop);
        }
        let enqueue = |kernel| {
            let (queue, loader) = (queue.as_raw(), cl3::load_library().as_ref().ok());
            let (offset, wait, event) = (ptr::null(), ptr::null(), ptr::null_mut());
            let status = loader.and_then(|loader| {
                loader
                    .clEnqueueNDRangeKernel(queue, kernel, 1, offset, &size, &group, 0, wait, event)
            });
            match status.unwrap_or(cl::DLOPEN_FUNCTION_NOT_AVAILABLE) {
                cl::CL_SUCCESS => Ok(()),
                status => Err(status).during("clEnqueueNDRangeKernel"),
            }
        };
        // SAFETY: the caller's promise.
        unsafe { self.with_arguments(queue, args, Setting::Changed, enqueue) }
    }

    /// Calls `enqueue` with the driver's handle, while it has these arguments.
    ///
    /// # Safety
    /// Each has the type that the kernel declares.
    unsafe fn with_arguments<R>(
        &self,
        queue: &Queue,
        args: &[Arg<'_>],
        setting: Setting,
        enqueue: impl FnOnce(*mut c_void) -> Result<R>,
    ) -> Result<R> {
        if args.len() != self.arity {
            let (name, arity, count) = (self.name()?, self.arity, args.len());
            return Err(Error::Invalid(format!("{name} takes {arity} arguments, not {count}")));
        }
        self.context.check_same(&queue.context, "queue")?;
        let mut arguments = self.arguments.lock().unwrap_or_else(PoisonError::into_inner);
        let Arguments { held, claims } = &mut *arguments;
        held.resize_with(self.arity, || None);
        let set = (0..).zip(args).zip(held).try_for_each(|((index, arg), held)| {
            if let Value::Memory(memory) = arg.0 {
                claims.push(memory.claim(queue)?);
            }
            if setting == Setting::All || !held.as_ref().is_some_and(|held| held.is(arg.0)) {
                *held = None;
                // SAFETY: the lock is held, and the type is the caller's promise.
                unsafe { self.set(index, arg.0) }?;
                *held = Held::of(arg.0);
            }
            Ok(())
        });
        let queued = set.and_then(|()| enqueue(self.as_raw()));
        claims.clear();
        queued
    }

    /// # Safety
    /// The caller holds the lock, and the value has the type that the kernel declares.
    unsafe fn set(&self, index: u32, value: Value<'_>) -> Result<()> {
        let handle;
        let (size, value) = match &value {
            Value::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Value::Scalar(Scalar { bytes, size }) => (*size, ptr::from_ref(bytes).cast()),
            Value::Local(bytes) => (*bytes, ptr::null()),
            Value::Memory(memory) => {
                handle = memory.as_raw();
                (size_of_val(&handle), (&raw const handle).cast())
            }
            Value::Sampler(sampler) => {
                self.context.check_same(&sampler.context()?, "sampler")?;
                handle = sampler.as_raw();
                (size_of_val(&handle), (&raw const handle).cast())
            }
        };
        // SAFETY: `value` covers `size` bytes; the rest is the caller's promise.
        unsafe { cl::set_kernel_arg(self.as_raw(), index, size, value) }.during("clSetKernelArg")
    }

    /// The queries about its groups on one device.
    pub fn work_group_info<'a>(&'a self, device: &'a Device) -> Result<WorkGroupInfo<'a>> {
        self.context.check_device(device)?;
        Ok(WorkGroupInfo { kernel: self, device })
    }

    /// The driver's handle, which is valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw.as_raw()
    }

    queries! {
        "clGetKernelInfo", |this, key| cl::get_kernel_data(this.as_raw(), key);
        /// Its name.
        name: String = CL_KERNEL_FUNCTION_NAME,
        /// The number of its arguments.
        arg_count: u32 = CL_KERNEL_NUM_ARGS,
        /// The attributes that its source gives it.
        attributes: String = CL_KERNEL_ATTRIBUTES,
        /// Its program.
        program: Program = CL_KERNEL_PROGRAM,
        /// Its context.
        context: Context = CL_KERNEL_CONTEXT,
        /// The driver's references to it, for finding leaks. Clones share one.
        reference_count: u32 = CL_KERNEL_REFERENCE_COUNT,
    }
}

/// The queries about the groups of one kernel on one device.
#[derive(Clone, Copy, Debug)]
pub struct WorkGroupInfo<'a> {
    kernel: &'a Kernel,
    device: &'a Device,
}

impl WorkGroupInfo<'_> {
    queries! {
        "clGetKernelWorkGroupInfo",
        |this, key| cl::get_kernel_work_group_data(this.kernel.as_raw(), this.device.as_raw(), key);
        /// The most work items in a group. NVIDIA's driver reports fewer than it will run.
        max_size: usize = CL_KERNEL_WORK_GROUP_SIZE,
        /// The `reqd_work_group_size` of its source, or zeros.
        required_size: [usize; 3] = CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
        /// The number that a group's size is best a multiple of.
        preferred_size_multiple: usize = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
        /// The bytes of local memory that a group uses.
        local_memory_size: u64 = CL_KERNEL_LOCAL_MEM_SIZE,
        /// The bytes of private memory that a work item uses.
        private_memory_size: u64 = CL_KERNEL_PRIVATE_MEM_SIZE,
    }
}
