//! The command as a user runs it: through the binary, on files in a folder of its own.

mod broken;
mod formats;
mod pictures;
mod reports;
mod samples;
mod sandbox;
mod transforms;
