//! Working with other libraries' CUDA objects. A module for a crate's types is named for its version.

pub mod cudarc_0_19;
pub mod raw;
