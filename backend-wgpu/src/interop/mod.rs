//! Transforms on the caller's own device, buffers and command encoder.

pub mod wgpu_31;
