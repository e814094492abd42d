//! Each library is missing in turn: the error names it, and what does not need it still works.

use crossfft_core::{Buffer, Complex32, Engine, Error, Fft, Ops};
use crossfft_cuda::sparse::Cusparse;
use crossfft_cuda::{Cuda, nvrtc};
use libtest_mimic::Trial;

use crate::child::{Libraries, USUAL};
use crate::{CUDA, CUFFT, NVRTC, assert_close, complex_noise, dft};

pub fn trials() -> Vec<Trial> {
    let without = |hidden| Libraries { hidden, ..USUAL };
    let simulated_without = |hidden| Libraries { hidden, replaced: &["cuda"], ..USUAL };
    vec![
        without(&["cuda", "nvcuda"]).trial("missing/libcuda", &[], || {
            names(Cuda::new(0), "libcuda");
            names(Cuda::devices(), "libcuda");
            Ok(())
        }),
        without(&["cuda", "nvcuda"]).trial("missing/libcuda-to-compile", &[NVRTC], || {
            assert!(nvrtc::cubin("__global__ void k() {}", 90)?.starts_with(b"\x7fELF"));
            Ok(())
        }),
        without(&["nvrtc"]).trial("missing/nvrtc", &[], || {
            names(nvrtc::cubin("", 90), "NVRTC");
            Ok(())
        }),
        simulated_without(&["cufft"]).trial("missing/cufft", &[], || {
            names(transform(Engine::Vendor), "cuFFT");
            Ok(())
        }),
        simulated_without(&["cusparse"]).trial("missing/cusparse", &[], || {
            names(Cusparse::new(&Cuda::new(0)?), "cuSPARSE");
            Ok(())
        }),
        without(&["nvrtc"]).trial("gpu/missing/nvrtc", &[CUDA, CUFFT], || {
            names(transform(Engine::Generated), "NVRTC");
            Ok(transform(Engine::Auto).and(transform(Engine::Vendor))?)
        }),
        without(&["cufft"]).trial("gpu/missing/cufft", &[CUDA, NVRTC], || {
            names(transform(Engine::Vendor), "cuFFT");
            Ok(transform(Engine::Auto).and(transform(Engine::Generated))?)
        }),
        without(&["cusparse"]).trial("gpu/missing/cusparse", &[CUDA, NVRTC], || {
            names(Cusparse::new(&Cuda::new(0)?), "cuSPARSE");
            Ok(transform(Engine::Auto)?)
        }),
        without(&["nvrtc", "cufft"]).trial("gpu/missing/both-engines", &[CUDA], || {
            names(transform(Engine::Auto), "NVRTC");
            let device = Cuda::new(0)?;
            let mut buffer = Buffer::<f32, _>::zeros(&device, 5)?;
            Ops::new(&device).fill(&mut buffer, 2.0)?;
            assert_eq!(buffer.to_vec()?, [2.0; 5]);
            Ok(())
        }),
    ]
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
