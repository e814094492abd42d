//! The statuses that each NVIDIA library returns, and what they are called.

use std::ffi::{CStr, c_char};
use std::{mem, ptr};

use crate::libraries::{CUFFT, CUSPARSE, DRIVER, NVRTC, Symbol};

/// cudarc's enum of one library's statuses, which stands for that library.
pub(crate) trait Status: Copy + std::fmt::Debug {
    fn code(self) -> u32;

    /// Where the library, once loaded, has a function.
    fn symbol(function: &str) -> Symbol;

    /// The name of a status that the library has returned.
    fn name(code: u32) -> Option<String>;
}

macro_rules! statuses {
    ($($status:ty: $library:ident, $name:expr;)*) => {$(
        impl Status for $status {
            fn code(self) -> u32 {
                self as u32
            }

            fn symbol(function: &str) -> Symbol {
                $library.symbol(function)
            }

            fn name(code: u32) -> Option<String> {
                $name(code)
            }
        }
    )*};
}

statuses! {
    cudarc::driver::sys::CUresult: DRIVER, driver_name;
    cudarc::nvrtc::sys::nvrtcResult: NVRTC, |code| name_from::<Self>("nvrtcGetErrorString", code);
    cudarc::cufft::sys::cufftResult: CUFFT, cufft_name;
    cudarc::cusparse::sys::cusparseStatus_t:
        CUSPARSE, |code| name_from::<Self>("cusparseGetErrorName", code);
}

fn driver_name(code: u32) -> Option<String> {
    use cudarc::driver::sys::CUresult;
    type GetName = unsafe extern "C" fn(u32, *mut *const c_char) -> u32;
    // The toolkit's stub, which is easily loaded by mistake, fails to name even its own status.
    if code == CUresult::CUDA_ERROR_STUB_LIBRARY.code() {
        return Some("CUDA_ERROR_STUB_LIBRARY".into());
    }
    let mut name = ptr::null();
    // SAFETY: the library has returned a status, and the function has this type.
    unsafe {
        let Symbol::Loaded(get) = CUresult::symbol("cuGetErrorName") else { return None };
        mem::transmute::<unsafe extern "C" fn(), GetName>(get)(code, &mut name);
        text(name)
    }
}

fn name_from<S: Status>(function: &str, code: u32) -> Option<String> {
    type GetName = unsafe extern "C" fn(u32) -> *const c_char;
    // SAFETY: the library has returned a status, and the function has this type.
    unsafe {
        let Symbol::Loaded(get) = S::symbol(function) else { return None };
        text(mem::transmute::<unsafe extern "C" fn(), GetName>(get)(code))
    }
}

/// cuFFT has no function for this. No one version has all of these.
fn cufft_name(code: u32) -> Option<String> {
    const NAMES: &str = "SUCCESS INVALID_PLAN ALLOC_FAILED INVALID_TYPE INVALID_VALUE \
        INTERNAL_ERROR EXEC_FAILED SETUP_FAILED INVALID_SIZE UNALIGNED_DATA \
        INCOMPLETE_PARAMETER_LIST INVALID_DEVICE PARSE_ERROR NO_WORKSPACE NOT_IMPLEMENTED \
        LICENSE_ERROR NOT_SUPPORTED MISSING_DEPENDENCY NVRTC_FAILURE NVJITLINK_FAILURE \
        NVSHMEM_FAILURE";
    NAMES.split(' ').nth(code as usize).map(|name| format!("CUFFT_{name}"))
}

/// # Safety
/// `name` is null or ends in a zero.
unsafe fn text(name: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into())
}
