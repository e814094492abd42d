//! What the conformance suite cannot reach: handles, streams, graphs, interop and cuSPARSE under
//! `gpu/`, and, with no GPU, the CUDA dialect, missing libraries and a simulated driver.
//!
//! A test that lacks a device or a library is reported as ignored, or fails if `CROSSFFT_REQUIRE`
//! names what it lacks: `cuda`, `nvrtc`, `cufft` or `cusparse`.

mod child;
mod compile;
mod engines;
mod expressions;
mod fingerprint;
mod forms;
mod fused;
mod handles;
mod interop;
mod missing;
mod simulated;
mod sparse;
// Built on its own by `child`, and named here for rustfmt.
#[cfg(false)]
mod stand_in;

use std::process::ExitCode;

use crossfft_core::{Complex, Engine, Error, Fft, Real};
use crossfft_cuda::sparse::Cusparse;
use crossfft_cuda::{Cuda, nvrtc};
use libtest_mimic::{Arguments, Completion, Trial};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
enum Needs {
    Cuda,
    Nvrtc,
    Cufft,
    Cusparse,
}

use Needs::{Cuda as CUDA, Cufft as CUFFT, Cusparse as CUSPARSE, Nvrtc as NVRTC};

impl Needs {
    /// The name of what is missing, and why.
    fn lack(self) -> Option<(&'static str, Error)> {
        let on_device = |probe: fn(&Cuda) -> crossfft_core::Result<()>| probe(&Cuda::new(0)?);
        let (name, result) = match self {
            CUDA => ("cuda", on_device(|_| Ok(()))),
            NVRTC => ("nvrtc", nvrtc::version().map(drop)),
            CUFFT => (
                "cufft",
                on_device(|d| Fft::complex([2]).engine(Engine::Vendor).plan::<f32, _>(d).map(drop)),
            ),
            CUSPARSE => ("cusparse", on_device(|device| Cusparse::new(device).map(drop))),
        };
        let is_absent =
            |e: &Error| matches!(e, Error::MissingLibrary { .. } | Error::Unavailable { .. });
        result.err().filter(is_absent).map(|error| (name, error))
    }
}

fn trial(
    name: String,
    needs: Vec<Needs>,
    test: impl FnOnce() -> Outcome + Send + 'static,
) -> Trial {
    Trial::ignorable_test(name, move || {
        let required = std::env::var("CROSSFFT_REQUIRE").unwrap_or_default();
        match needs.iter().find_map(|needs| needs.lack()) {
            None => Ok(test().map(|()| Completion::Completed)?),
            Some((name, why)) if required.split(',').any(|entry| entry.trim() == name) => {
                Err(format!("{name} is required, but {why}").into())
            }
            Some((_, why)) => Ok(Completion::ignored_with(why)),
        }
    })
}

fn on_gpu(
    name: &str,
    needs: &[Needs],
    test: impl FnOnce(&Cuda) -> Outcome + Send + 'static,
) -> Trial {
    trial(format!("gpu/{name}"), [&[CUDA], needs].concat(), || test(&Cuda::new(0)?))
}

fn on_each_engine(name: &str, test: fn(&Cuda, Engine) -> Outcome) -> [Trial; 2] {
    [("generated", Engine::Generated, NVRTC), ("vendor", Engine::Vendor, CUFFT)].map(
        |(label, engine, needs)| {
            on_gpu(&format!("{name}/{label}"), &[needs], move |d| test(d, engine))
        },
    )
}

/// Numbers in [-1, 1) with no pattern that a transform could hide behind.
fn noise<T: Real>(len: usize) -> Vec<T> {
    (1..=len).map(|i| T::from_f64(((i * i) as f64 * 0.754_877_666_2).fract() * 2.0 - 1.0)).collect()
}

fn complex_noise<T: Real>(len: usize) -> Vec<Complex<T>> {
    bytemuck::cast_slice(&noise::<T>(2 * len)).to_vec()
}

/// The forward transform of each row of `len`, from its definition.
fn dft(rows: &[Complex<f32>], len: usize) -> Vec<Complex<f32>> {
    let root = |k: usize| Complex::cis(-std::f64::consts::TAU * (k % len) as f64 / len as f64);
    let bin = |row: &[Complex<f32>], k: usize| {
        let wide = row.iter().map(|x| Complex::new(f64::from(x.re), f64::from(x.im)));
        let sum: Complex<f64> = wide.enumerate().map(|(j, x)| x * root(j * k)).sum();
        Complex::new(sum.re as f32, sum.im as f32)
    };
    rows.chunks(len).flat_map(|row| (0..len).map(move |k| bin(row, k))).collect()
}

#[track_caller]
fn assert_close<E: crossfft_core::Element>(actual: &[E], expected: &[E]) {
    assert_eq!(actual.len(), expected.len());
    let parts = |all| bytemuck::cast_slice::<E, E::Real>(all).iter().map(|x| x.into_f64());
    let error: f64 = parts(actual).zip(parts(expected)).map(|(a, b)| (a - b).powi(2)).sum();
    let size: f64 = parts(expected).map(|x| x * x).sum();
    let bound = 16.0 * E::Real::PRECISION.epsilon();
    assert!(error.sqrt() <= bound * size.sqrt(), "relative error {:e}", (error / size).sqrt());
}

/// This process's own folder, which is removed when its tests end.
fn scratch_folder() -> std::path::PathBuf {
    std::env::temp_dir().join(format!("crossfft-cuda-{}", std::process::id()))
}

fn main() -> ExitCode {
    // The tests store a measured winner, which must neither reach the user's plans nor be there already.
    let folder = scratch_folder();
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("CROSSFFT_CACHE_DIR", &folder) };
    let mut arguments = Arguments::from_args();
    // Releasing tables and kernels waits for the whole device, which would spoil another test's capture.
    arguments.test_threads = Some(1);
    let trials = [
        compile::trials,
        handles::trials,
        engines::trials,
        interop::trials,
        fused::trials,
        missing::trials,
        simulated::trials,
        sparse::trials,
    ];
    let conclusion =
        libtest_mimic::run(&arguments, trials.iter().flat_map(|list| list()).collect());
    let _ = std::fs::remove_dir_all(folder);
    conclusion.exit_code()
}
