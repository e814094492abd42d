//! The OpenCL backend of crossfft, and a typed OpenCL object model.
pub mod objects;
