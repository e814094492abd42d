//! Refits the GPU's cost model: `time` needs the device, and `fit` only the files that it writes.
//!
//! ```sh
//! cargo run --release -p crossfft-fit -- time cuda:0 --seconds 300 --gigahertz 1.98 > cuda.tsv
//! cargo run --release -p crossfft-fit -- fit cuda.tsv -o kernels/src/generator/cost/fitted.rs
//! ```

mod draw;
mod least_squares;
mod objective;
mod stopwatch;
mod timings;

use std::path::PathBuf;
use std::time::Duration;
use std::{fmt::Write, fs};

use clap::Parser;
use crossfft_cuda::Cuda;
use crossfft_kernels::fit::{Constants, FITTED};
use crossfft_opencl::OpenCl;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One problem in so many is kept out of the fit, to judge it by.
const HELD_OUT_EVERY: usize = 6;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Times candidates of drawn problems, and prints a line for each.
    Time {
        /// `cuda:N` or `opencl:N`.
        device: String,
        /// The clock of the device's compute units.
        #[arg(long)]
        gigahertz: f64,
        /// No more problems are started after this long.
        #[arg(long, default_value_t = 300)]
        seconds: u64,
        /// The seed of the first problem.
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Times these problems instead of drawn ones, to study them. Do not fit to the benchmark's.
        problems: Vec<String>,
    },
    /// Fits the constants to timings, starting from the present ones.
    Fit {
        /// What `time` printed.
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Where to write the constants as Rust.
        #[arg(short, long)]
        output: Option<PathBuf>,
        /// The most steps to take. With none, it only judges the present constants.
        #[arg(long, default_value_t = 25)]
        steps: usize,
        /// Lists each candidate's time beside its estimate.
        #[arg(long)]
        list: bool,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Time { device, gigahertz, seconds, seed, problems } => {
            let given =
                problems.iter().map(|text| text.parse()).collect::<crossfft_core::Result<_>>()?;
            let job =
                stopwatch::Job { gigahertz, duration: Duration::from_secs(seconds), seed, given };
            match device.split_once(':') {
                Some(("cuda", ordinal)) => job.run(&Cuda::new(ordinal.parse()?)?),
                Some(("opencl", index)) => job.run(&OpenCl::new(index.parse()?)?),
                _ => Err(format!("`{device}` is neither cuda:N nor opencl:N").into()),
            }
        }
        Command::Fit { files, output, steps, list } => {
            let constants = fit(&files, steps, list)?;
            output.map_or(Ok(()), |path| Ok(fs::write(path, source(constants))?))
        }
    }
}

fn fit(files: &[PathBuf], steps: usize, list: bool) -> Result<Constants> {
    let (mut fitted_to, mut held_out) = (Vec::new(), Vec::new());
    for file in files {
        for (index, problem) in timings::read(&fs::read_to_string(file)?)?.into_iter().enumerate() {
            if (index + 1) % HELD_OUT_EVERY == 0 { &mut held_out } else { &mut fitted_to }
                .push(problem);
        }
    }
    let constants = objective::fit(&fitted_to, steps);
    for (name, problems) in [("fitted to", &fitted_to), ("held out", &held_out)] {
        println!("{name}, before: {}", objective::judge(problems, &FITTED));
        println!("{name}, after:  {}", objective::judge(problems, &constants));
        if list {
            problems.iter().for_each(|problem| print!("{}", objective::list(problem, &constants)));
        }
    }
    Ok(constants)
}

fn source(mut constants: Constants) -> String {
    let mut text = String::from(
        "//! Written by `crossfft-fit`.\n\nuse super::Constants;\n\n\
         /// The constants that plans are chosen with.\npub const FITTED: Constants = Constants {\n",
    );
    for (name, value) in constants.entries() {
        let rounded: f64 = format!("{value:.2e}").parse().expect("it is a number");
        let _ = writeln!(text, "    {name}: {rounded:?},");
    }
    text + "};\n"
}
