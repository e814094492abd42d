//! Working with other crates' CUDA objects. Each module is named for the version it works with.

pub mod cudarc_0_19;
