//! Working with other libraries. Each module is named for the version that it takes.

#[cfg(feature = "rayon")]
pub mod rayon_1;
