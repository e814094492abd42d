//! The `crossfft` command: a thin user of the library's public API.
//!
//! It exits with 0 on success, 1 on a failure, which it explains in one line, and 2 on wrong usage.

mod arguments;
mod axis;
mod commands;
mod files;
mod input;
mod job;
mod output;
mod peaks;
mod picture;
mod progress;
mod resample;
mod taper;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};
use commands::transform::{self, Family};

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Devices { json } => commands::devices::run(json),
        Command::Fft(options) => transform::spectrum(Family::Complex, &options),
        Command::Ifft(options) => transform::inverse(Family::Complex, &options),
        Command::Rfft(options) => transform::spectrum(Family::Real, &options),
        Command::Irfft(options) => transform::inverse(Family::Real, &options),
        Command::Dct(trig) => transform::forward(Family::Cosine(trig.kind), &trig.transform),
        Command::Idct(trig) => transform::inverse(Family::Cosine(trig.kind), &trig.transform),
        Command::Dst(trig) => transform::forward(Family::Sine(trig.kind), &trig.transform),
        Command::Idst(trig) => transform::inverse(Family::Sine(trig.kind), &trig.transform),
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
