//! The `crossfft` command.
mod files;
mod picture;
fn main() {}
