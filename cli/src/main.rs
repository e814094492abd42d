//! The `crossfft` command: a thin user of the library's public API.
//!
//! It exits with 0 on success, 1 on a failure, which it explains in one line, and 2 on wrong usage.

mod arguments;
mod commands;
mod files;
mod job;
mod picture;
mod progress;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};
use commands::transform::{self, Direction, Family};

fn main() -> ExitCode {
    use Direction::{Forward, Inverse};
    let result = match Arguments::parse().command {
        Command::Devices { json } => commands::devices::run(json),
        Command::Fft(options) => transform::run(Family::Complex, Forward, &options),
        Command::Ifft(options) => transform::run(Family::Complex, Inverse, &options),
        Command::Rfft(options) => transform::run(Family::Real, Forward, &options),
        Command::Irfft(options) => transform::run(Family::Real, Inverse, &options),
        Command::Dct(trig) => transform::run(Family::Cosine(trig.kind), Forward, &trig.transform),
        Command::Idct(trig) => transform::run(Family::Cosine(trig.kind), Inverse, &trig.transform),
        Command::Dst(trig) => transform::run(Family::Sine(trig.kind), Forward, &trig.transform),
        Command::Idst(trig) => transform::run(Family::Sine(trig.kind), Inverse, &trig.transform),
        Command::Convolve(options) => commands::convolve::run(&options),
        Command::Stft(options) => commands::stft::run(&options),
        Command::Check(options) => commands::check::run(&options),
    };
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    // A reader that has had enough, such as `head`, needs no message.
    if error.downcast_ref::<io::Error>().is_none_or(|e| e.kind() != io::ErrorKind::BrokenPipe) {
        // There is nowhere left to report that this failed.
        let _ = writeln!(io::stderr(), "crossfft: {error:#}");
    }
    ExitCode::FAILURE
}
