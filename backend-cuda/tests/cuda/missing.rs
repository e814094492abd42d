//! Each library is missing in turn: the error names it, and what does not need it still works.
//!
//! A test runs itself again in a child whose library path starts with a folder of empty files, one
//! for each name that the library is looked for under. The loader gives up on such a file.

use std::process::Command;
use std::{env, fs};

use crossfft_core::{Buffer, Complex32, Engine, Error, Fft, Ops};
use crossfft_cuda::sparse::Cusparse;
use crossfft_cuda::{Cuda, nvrtc};
use libtest_mimic::Trial;

use crate::{CUDA, CUFFT, NVRTC, Needs, Outcome, assert_close, complex_noise, dft, trial};

const CHILD: &str = "CROSSFFT_TEST_WITHOUT_LIBRARIES";

pub fn trials() -> Vec<Trial> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    vec![
        without("missing/libcuda", &["cuda", "nvcuda"], &[], || {
            names(Cuda::new(0), "libcuda");
            names(Cuda::devices(), "libcuda");
            Ok(())
        }),
        without("missing/libcuda-to-compile", &["cuda", "nvcuda"], &[NVRTC], || {
            assert!(nvrtc::cubin("__global__ void k() {}", 90)?.starts_with(b"\x7fELF"));
            Ok(())
        }),
        without("missing/nvrtc", &["nvrtc"], &[], || {
            names(nvrtc::cubin("", 90), "NVRTC");
            Ok(())
        }),
        without("gpu/missing/nvrtc", &["nvrtc"], &[CUDA, CUFFT], || {
            names(transform(Engine::Generated), "NVRTC");
            Ok(transform(Engine::Auto).and(transform(Engine::Vendor))?)
        }),
        without("gpu/missing/cufft", &["cufft"], &[CUDA, NVRTC], || {
            names(transform(Engine::Vendor), "cuFFT");
            Ok(transform(Engine::Auto).and(transform(Engine::Generated))?)
        }),
        without("gpu/missing/cusparse", &["cusparse"], &[CUDA, NVRTC], || {
            names(Cusparse::new(&Cuda::new(0)?), "cuSPARSE");
            Ok(transform(Engine::Auto)?)
        }),
        without("gpu/missing/both-engines", &["nvrtc", "cufft"], &[CUDA], || {
            names(transform(Engine::Auto), "NVRTC");
            let device = Cuda::new(0)?;
            let mut buffer = Buffer::<f32, _>::zeros(&device, 5)?;
            Ops::new(&device).fill(&mut buffer, 2.0)?;
            assert_eq!(buffer.to_vec()?, [2.0; 5]);
            Ok(())
        }),
    ]
}

fn without(
    name: &'static str,
    hidden: &'static [&str],
    needs: &[Needs],
    test: fn() -> Outcome,
) -> Trial {
    if env::var_os(CHILD).is_some() {
        return trial(name.into(), vec![], test);
    }
    trial(name.into(), needs.to_vec(), move || {
        let folder = crate::scratch_folder().join(name);
        fs::create_dir_all(&folder)?;
        for file in hidden.iter().flat_map(|library| cudarc::get_lib_name_candidates(library)) {
            fs::write(folder.join(file), "")?;
        }
        let usual = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let path = env::join_paths([folder].into_iter().chain(env::split_paths(&usual)))?;
        let mut child = Command::new(env::current_exe()?);
        let output =
            child.args(["--exact", name]).env("LD_LIBRARY_PATH", path).env(CHILD, "1").output()?;
        let report = [output.stdout, output.stderr].concat();
        let report = String::from_utf8_lossy(&report);
        assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
        Ok(())
    })
}

#[track_caller]
fn names<T: std::fmt::Debug>(result: Result<T, Error>, library: &str) {
    let error = result.unwrap_err();
    let is_named = error.to_string().contains(library);
    assert!(is_named && matches!(error, Error::MissingLibrary { .. }), "{error}");
}

/// There and back, as the inverse is scaled, which cuFFT leaves to a kernel of ours.
fn transform(engine: Engine) -> Result<(), Error> {
    let mut plan = Fft::complex([8, 60]).axes([1]).engine(engine).plan::<f32, _>(&Cuda::new(0)?)?;
    let (signal, mut data) = (complex_noise::<f32>(480), vec![Complex32::ZERO; 480]);
    plan.forward_into(&signal, &mut data)?;
    assert_close(&data, &dft(&signal, 60));
    plan.inverse(&mut data)?;
    assert_close(&data, &signal);
    Ok(())
}
