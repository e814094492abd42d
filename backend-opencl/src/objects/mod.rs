//! A safe, typed layer over OpenCL 1.2 and later, on which the FFT backend is built.
//!
//! Every object is an owned, counted handle: a clone refers to the same object, and handles may be
//! dropped in any order, on any thread, with commands still queued. Transfers to and from the host
//! block, so no slice is in use after its call; other commands take a wait list and give an
//! [`Event`]. Only launching a kernel, loading a binary and adopting a raw handle are `unsafe`.
//!
//! ```no_run
//! use crossfft_opencl::objects::{Buffer, Context, DeviceType, MemoryFlags, Platform, Queue};
//!
//! for platform in Platform::all()? {
//!     for device in platform.devices(DeviceType::ALL)? {
//!         let queue = Queue::new(&Context::new(&[device.clone()])?, &device)?;
//!         let buffer = Buffer::<f32>::zeroed(&queue, MemoryFlags::READ_WRITE, 4)?;
//!         buffer.fill(&queue, 1..3, 2.5, &[])?;
//!         assert_eq!(*buffer.map(&queue, ..)?, [0.0, 2.5, 2.5, 0.0]);
//!     }
//! }
//! # Ok::<(), crossfft_core::Error>(())
//! ```

#[macro_use]
mod handle;
#[macro_use]
mod query;

mod buffer;
mod cancellation;
mod context;
mod device;
mod enums;
mod event;
mod flags;
mod image;
mod kernel;
mod mapped;
mod memory;
mod platform;
mod program;
mod queue;
mod release;
mod sampler;
mod scalar;
pub(crate) mod status;

pub use buffer::Buffer;
pub use context::{Context, ContextProperty};
pub use device::Device;
pub use enums::{
    AddressingMode, BuildStatus, CacheType, ChannelOrder, ChannelType, CommandType,
    ExecutionStatus, FilterMode, LocalMemoryType, MemoryType,
};
pub use event::{Event, UserEvent};
pub use flags::{
    DeviceType, ExecutionCapabilities, FpConfig, MapFlags, MemoryFlags, QueueProperties,
};
pub use image::{Image, ImageFormat, ImageShape};
pub use kernel::{Arg, Kernel, NdRange, WorkGroupInfo};
pub use mapped::{Mapped, MappedMut};
pub use memory::Memory;
pub use platform::Platform;
pub(crate) use platform::predates_1_2;
pub use program::{BuildInfo, Program};
pub use queue::Queue;
use release::Reference;
pub(crate) use release::after_user_events;
#[cfg(feature = "vkfft")]
pub(crate) use release::user_event_is_pending;
pub use sampler::Sampler;
pub use scalar::{Half, Scalar};

/// The C interface, as opencl3 exports it.
pub(crate) mod cl {
    pub use cl3::sampler::*;
    pub use opencl3::command_queue::*;
    pub use opencl3::context::context::*;
    pub use opencl3::device::*;
    pub use opencl3::error_codes::*;
    pub use opencl3::event::*;
    pub use opencl3::kernel::*;
    pub use opencl3::memory::*;
    pub use opencl3::platform::platform::*;
    pub use opencl3::program::*;
    // Named, as two of the modules above define it.
    pub use opencl3::device::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
}
