//! Tests and times crossfft as WebAssembly. From the repository's root:
//!
//! ```sh
//! cargo run -p crossfft-wasm --target wasm32-unknown-unknown -- test standard simd128/
//! RUSTFLAGS=-Ctarget-feature=+simd128 cargo run -p crossfft-wasm --target wasm32-unknown-unknown --release -- compare
//! ```

mod compare;
mod host;
mod platform;
mod suite;

use std::process::ExitCode;

use crossfft_conformance::Tier;

use self::host::say;

const USAGE: &str = "usage: test smoke|standard [PART_OF_A_NAME...]
       compare [f32|f64,LENGTH,LINES...]";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    // A panic would otherwise end the program with no word of its cause.
    std::panic::set_hook(Box::new(|panic| say(&panic.to_string())));
    let arguments = host::arguments();
    let done = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test", "smoke", filters @ ..] => suite::run(Tier::Smoke, filters),
        ["test", "standard", filters @ ..] => suite::run(Tier::Standard, filters),
        ["compare", rows @ ..] => compare::run(rows),
        _ => Err(USAGE.into()),
    };
    done.inspect_err(|error| say(&error.to_string()))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
