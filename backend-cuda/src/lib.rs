//! The CUDA backend of crossfft.
