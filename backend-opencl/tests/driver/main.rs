//! Tests against a real driver, on `opencl:0`. Without one they are ignored, unless
//! `CROSSFFT_REQUIRE` names `opencl`.

mod backend;
mod cancelled;
mod commands;
mod interop;
mod kernels;
mod memory;
mod missing;
mod other_drivers;
mod queries;
mod stand_in;

use crossfft_core::{Error, Result};
use crossfft_opencl::OpenCl;
use libtest_mimic::{Arguments, Trial};

type Test = (&'static str, fn(&OpenCl) -> Result<()>);

/// Lists functions with their names.
macro_rules! tests {
    ($($name:ident),+ $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),+];
    };
}
use tests;

/// Asserts that a call failed with a message that holds `words`.
#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// Whether the driver makes every check that the specification lists. NVIDIA's does not.
fn is_strict(cl: &OpenCl) -> bool {
    !cl.device().vendor().is_ok_and(|vendor| vendor.contains("NVIDIA"))
}

/// A GPU, if there is one.
fn device() -> crossfft_core::Result<OpenCl> {
    let is_gpu = |info: &crossfft_core::DeviceInfo| info.kind == crossfft_core::DeviceKind::Gpu;
    OpenCl::new(OpenCl::devices()?.iter().position(is_gpu).unwrap_or(0))
}

fn main() -> std::process::ExitCode {
    let required = std::env::var("CROSSFFT_REQUIRE").is_ok_and(|names| names.contains("opencl"));
    let ignored = !required && OpenCl::devices().is_err();
    let all = [
        backend::TESTS,
        cancelled::TESTS,
        commands::TESTS,
        interop::TESTS,
        memory::TESTS,
        queries::TESTS,
    ];
    let trial = |(name, test): Test| {
        let run = move || Ok(test(&crossfft_core::FftBackend::fork(&device()?)?)?);
        Trial::test(name.trim_start_matches("driver::"), run).with_ignored_flag(ignored)
    };
    let mut trials: Vec<_> = all.concat().into_iter().map(trial).collect();
    trials.push(missing::trial());
    trials.extend(other_drivers::trials().map(|trial| trial.with_ignored_flag(ignored)));
    match device().and_then(|device| kernels::trials(&device)) {
        Ok(kernels) => trials.extend(kernels),
        Err(error) => {
            trials.push(Trial::test("kernels", || Err(error.into())).with_ignored_flag(ignored));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
