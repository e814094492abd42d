//! One FFT API with NumPy's results on the CPU, CUDA, OpenCL and wgpu, for any length, axes and
//! strides.
//!
//! ```
//! use crossfft::{Complex32, Device, Fft};
//!
//! let device = Device::best()?;
//! let mut plan = Fft::complex([64, 64]).plan(&device)?;
//! let mut image = vec![Complex32::new(1.0, 0.0); 64 * 64];
//! plan.forward(&mut image)?;
//! assert_eq!(image[0].re, 4096.0);
//! # Ok::<(), crossfft::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Transform a slice once | [`fft`], [`rfft`], [`fftn`] and their inverses |
//! | Choose where to compute | [`Device`] |
//! | Plan a Fourier, cosine or sine transform | [`Fft`] |
//! | Run one plan from several threads | [`Shared`] |
//! | Keep data on a device | [`Buffer`], with [`Ops`] between transforms |
//! | Do your own arithmetic there, and sums | [`expr`], [`FilterBank`] |
//! | Filter, or make a spectrogram | [`Convolution`], [`BlockConvolution`], [`Stft`], [`Window`] |
//! | Fuse arithmetic into a transform, or store `f16` and integers | [`Mapped`], [`Storage`] |
//! | Look closely at a narrow band | [`ChirpZ`] |
//! | Port cuFFT code | [`classic`] |
//! | Use `ndarray`, cudarc, OpenCL or wgpu arrays | [`interop`] |
//! | Write a backend | [`FftBackend`], [`problem`], [`raw`] |
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `cuda` | NVIDIA GPUs. Its libraries are loaded at run time, so the build needs no toolkit. |
//! | `cuda-any-toolkit` | The same, whatever `nvcc` is installed; not for a crate that names cudarc's version |
//! | `opencl` | OpenCL devices, also loaded at run time |
//! | `vkfft` | VkFFT as OpenCL's vendor engine; the build needs its header |
//! | `wgpu` | Vulkan, Metal and DirectX 12, and WebGPU in a browser |
//! | `half` | `f16` and `bf16` as [`Storage`] types |
//! | `ndarray` | Transforms of `ndarray` views |
//! | `rayon` | A CPU device on your own rayon pool |
//! | `mpi` | Transforms across MPI ranks; the build needs an MPI library and libclang |
//!
//! [`Complex`] is the type of `num-complex` 0.4, which rustfft and `ndarray` use too.

mod device;
#[cfg(feature = "mpi")]
pub mod distributed;
pub mod interop;
#[cfg(doctest)]
mod manual;
mod one_call;

pub use crossfft_core::*;
pub use crossfft_cpu as cpu;
#[cfg(feature = "cuda")]
pub use crossfft_cuda as cuda;
#[cfg(feature = "opencl")]
pub use crossfft_opencl as opencl;
#[cfg(feature = "wgpu")]
pub use crossfft_wgpu as wgpu;
pub use device::{Backend, Device, Listing};
pub use one_call::{default_cache, fft, fftn, ifft, ifftn, irfft, irfftn, rfft, rfftn};

/// An array that stays on a device between calls.
///
/// ```
/// use crossfft::{Buffer, Complex32, Device, Fft};
///
/// let device = Device::best()?;
/// let mut plan = Fft::complex([4]).plan(&device)?;
/// let mut data = Buffer::from_slice(&device, &[Complex32::ONE; 4])?;
/// plan.forward(&mut data)?; // This only queues the work,
/// assert_eq!(data.to_vec()?[0].re, 4.0); // and this waits for it.
/// # Ok::<(), crossfft::Error>(())
/// ```
pub type Buffer<E, B = Device> = crossfft_core::Buffer<E, B>;
/// A range of device memory that can be read.
pub type View<'a, E, B = Device> = crossfft_core::View<'a, E, B>;
/// A range of device memory that can be read and written.
pub type ViewMut<'a, E, B = Device> = crossfft_core::ViewMut<'a, E, B>;
/// A planned transform of complex signals, from [`Fft::complex`].
///
/// Each method takes host data, device buffers or split pairs: see [`Input`].
pub type ComplexPlan<T, B = Device> = crossfft_core::ComplexPlan<T, B>;
/// A planned transform of real signals, from [`Fft::real`].
///
/// Each method takes host data, device buffers or a split spectrum: see [`Input`].
pub type RealPlan<T, B = Device> = crossfft_core::RealPlan<T, B>;
/// A planned cosine or sine transform, from [`Fft::dct`] or [`Fft::dst`].
pub type TrigPlan<T, B = Device> = crossfft_core::TrigPlan<T, B>;
/// A planned convolution or correlation, from [`Convolution`].
///
/// Give it a filter with `set_filter` before its first run. It keeps that filter's spectrum on the
/// device.
pub type ConvolutionPlan<E, B = Device> = crossfft_core::ConvolutionPlan<E, B>;
/// A filter with a memory of its input, from [`BlockConvolution`].
///
/// Its output blocks, one after another, are the full convolution of its input with the filter, with
/// no delay. A block may be shorter than planned. On a CPU device of one thread it neither
/// allocates nor locks as it filters.
pub type BlockConvolver<E, B = Device> = crossfft_core::BlockConvolver<E, B>;
/// A planned short-time Fourier transform, from [`Stft`].
pub type StftPlan<E, B = Device> = crossfft_core::StftPlan<E, B>;
/// One planned direction of a transform, with its expressions and storage types, from [`Mapped`].
pub type MappedPlan<I, O, B = Device> = crossfft_core::MappedPlan<I, O, B>;
/// A planned chirp-z transform or zoom FFT, from [`ChirpZ`].
pub type ChirpZPlan<E, B = Device> = crossfft_core::ChirpZPlan<E, B>;
/// A thread-safe store of plans for one device, for code that meets its shapes as it goes. When
/// they hold more than the budget, those unused for longest are dropped.
pub type PlanCache<B = Device> = crossfft_core::PlanCache<B>;
/// Elementwise arithmetic, [expressions](expr), reductions and rearrangement on one device.
///
/// Each method takes packed arrays of any [`Input`] type, and on device buffers only queues work.
/// The first call with a given operation, type and size plans it, so keep the `Ops`. The methods are
/// listed under [`crossfft_core::Ops`].
///
/// ```
/// use crossfft::{Buffer, Device, Ops};
///
/// let device = Device::best()?;
/// let mut rows = Buffer::from_slice(&device, &[1.0f32, 2.0, 3.0, 4.0])?;
/// let gains = Buffer::from_slice(&device, &[10.0f32, -1.0])?;
/// Ops::new(&device).multiply(&mut rows, &gains)?;
/// assert_eq!(rows.to_vec()?, [10.0, -2.0, 30.0, -4.0]);
/// # Ok::<(), crossfft::Error>(())
/// ```
pub type Ops<B = Device> = crossfft_core::Ops<B>;
/// Scratch memory that several plans of one device take turns with. Give it to each with
/// `set_workspace`; a clone is another handle to the same memory.
///
/// Runs that share it take turns, so plans that should work in parallel want one each.
pub type Workspace<B = Device> = crossfft_core::Workspace<B>;
