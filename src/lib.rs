//! One FFT API with NumPy's results on the CPU, CUDA and OpenCL.

pub use crossfft_core::*;
