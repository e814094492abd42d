//! Whether each NVIDIA library is there, and its statuses as errors.
//!
//! cudarc panics on a call into a library that it cannot load, so no call is made before the
//! library's function here has returned `Ok`.

use std::sync::OnceLock;

use crossfft_core::{Error, Result};
use cudarc::cufft::sys::cufftResult;
use cudarc::cusparse::sys::cusparseStatus_t;
use cudarc::driver::sys::CUresult;
use cudarc::nvrtc::sys::nvrtcResult;

/// Stands in for cudarc's function of this name, which exists only if cudarc loads libraries at run
/// time. If another crate has it link them instead, they are there.
#[allow(dead_code)]
unsafe fn is_culib_present() -> bool {
    true
}

macro_rules! library {
    ($module:ident, $library:literal, $install:literal) => {
        pub(crate) fn $module() -> Result<()> {
            #[allow(unused_imports)]
            use cudarc::$module::sys::*;
            static PRESENT: OnceLock<bool> = OnceLock::new();
            // SAFETY: this runs the library's initialisers, as any use of it would.
            if *PRESENT.get_or_init(|| unsafe { is_culib_present() }) {
                Ok(())
            } else {
                Err(Error::MissingLibrary { library: $library, install: $install })
            }
        }
    };
}
library!(driver, "the CUDA driver (libcuda)", "NVIDIA's driver for your GPU");
library!(
    nvrtc,
    "NVRTC (libnvrtc)",
    "the CUDA toolkit or PyPI's nvidia-cuda-nvrtc, and put it on the library path"
);
library!(
    cufft,
    "cuFFT (libcufft)",
    "the CUDA toolkit or PyPI's nvidia-cufft, and put it on the library path"
);
library!(
    cusparse,
    "cuSPARSE (libcusparse, with libnvJitLink)",
    "the CUDA toolkit or PyPI's nvidia-cusparse, and put it on the library path"
);

/// What a call into a library returns.
pub(crate) trait Status: std::fmt::Debug + PartialEq + Sized {
    const SUCCESS: Self;

    fn check(self, call: &'static str) -> Result<()> {
        if self == Self::SUCCESS {
            Ok(())
        } else {
            Err(Error::Driver { call, status: format!("{self:?}") })
        }
    }
}

impl Status for CUresult {
    const SUCCESS: Self = Self::CUDA_SUCCESS;
}

impl Status for nvrtcResult {
    const SUCCESS: Self = Self::NVRTC_SUCCESS;
}

impl Status for cufftResult {
    const SUCCESS: Self = Self::CUFFT_SUCCESS;
}

impl Status for cusparseStatus_t {
    const SUCCESS: Self = Self::CUSPARSE_STATUS_SUCCESS;
}

/// Calls a function of the `sys` module in scope, and names it in the error.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::libraries::Status::check(sys::$function($($argument),*), stringify!($function))
    };
}
pub(crate) use call;

/// The error of one of cudarc's safe calls, which wraps `call`.
pub(crate) fn failed(call: &'static str) -> impl Fn(cudarc::driver::DriverError) -> Error {
    move |error| Error::Driver { call, status: format!("{:?}", error.0) }
}
