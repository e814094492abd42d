//! The `crossfft` command.

fn main() {}
