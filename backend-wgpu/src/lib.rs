//! The wgpu backend of crossfft: Vulkan, Metal, DirectX 12, and WebGPU in a browser.
//!
//! Transforms run on generated WGSL. Four of WebGPU's rules shape this crate:
//!
//! - A kernel reaches a buffer through a binding of limited size. A large batch is cut into pieces
//!   (`pieces`), and a large expression into slices of its groups (`formula`).
//! - Bindings may not alias, so a kernel is compiled for the way that its arrays share buffers
//!   (`launch`, `kernel`).
//! - A submission takes far longer than a small transform. Work is kept as a list of commands, and
//!   is encoded for the queue in batches, or into the caller's own encoder (`queue`).
//! - Errors arrive apart from the calls that cause them, and a browser cannot wait (`gpu`, `signal`).

mod backend;
mod command;
mod copy;
mod device;
mod formula;
mod gpu;
pub mod interop;
mod kernel;
mod launch;
mod limits;
mod memory;
mod pieces;
mod plan;
#[cfg(not(target_family = "wasm"))]
mod poll;
mod queue;
mod signal;
mod transfer;
#[cfg_attr(not(any(target_os = "linux", target_os = "windows")), path = "no_vulkan.rs")]
mod vulkan;

pub use device::Wgpu;
pub use memory::WgpuMemory;
pub use plan::WgpuPlan;
