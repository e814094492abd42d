//! The CUDA backend of crossfft: generated kernels through NVRTC, and cuFFT.
//!
//! Every NVIDIA library is loaded at run time and on its own, so this crate builds with no CUDA
//! toolkit, and a program that lacks one library still gets what the others can do. All work is
//! queued on the handle's stream, and only copies to and from the host wait for it.
//!
//! ```no_run
//! use crossfft_core::{Complex32, Fft};
//! use crossfft_cuda::Cuda;
//!
//! let device = Cuda::new(0)?;
//! let mut plan = Fft::complex([1024]).plan(&device)?;
//! let mut signal = vec![Complex32::new(1.0, 0.0); 1024];
//! plan.forward(&mut signal)?;
//! # Ok::<(), crossfft_core::Error>(())
//! ```

mod backend;
mod call;
mod context;
mod cufft;
mod device;
mod driver;
mod gpu;
pub mod interop;
mod kernel;
mod launch;
mod libraries;
mod memory;
#[doc(hidden)]
pub mod nvrtc;
mod retired;
pub mod sparse;
mod status;

pub use backend::CudaPlan;
pub use device::Cuda;
pub use libraries::add_library_folder;
pub use memory::CudaMemory;
