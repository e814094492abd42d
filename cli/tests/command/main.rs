//! The command as a user runs it: through the binary, on files in a folder of its own.

mod broken;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod capped;
mod compressed;
mod encoders;
mod formats;
mod images;
mod pictures;
mod recorders;
mod reports;
mod samples;
mod sandbox;
mod sounds;
mod spectra;
mod transforms;
