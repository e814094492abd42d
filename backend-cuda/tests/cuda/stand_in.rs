//! A library that answers for the driver of one H100 with no room for clusters, for cuFFT, for
//! cuSPARSE, and for the version of NVRTC. It computes nothing. Each function names only the
//! arguments it uses.

use std::ffi::c_char;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

macro_rules! variables {
    ($($name:ident = $value:expr,)*) => {$(
        #[unsafe(no_mangle)]
        static $name: AtomicI32 = AtomicI32::new($value);
    )*};
}

/// The version of NVRTC, the one architecture that it knows, and the version of cuFFT.
const TOOLKIT: ((i32, i32), i32, i32) = if cfg!(cuda_11_7) {
    ((11, 7), 90, 10_702)
} else if cfg!(cuda_12_4) {
    ((12, 4), 90, 11_200)
} else if cfg!(cuda_13_without_hopper) {
    ((13, 0), 100, 12_000)
} else if cfg!(cuda_14) {
    ((14, 0), 90, 13_000)
} else {
    ((13, 0), 90, 12_000)
};

// A test sets the first of these, and reads those from `WAITS` on.
variables! {
    DRIVER_VERSION = 99_000,
    CUFFT_VERSION = TOOLKIT.2,
    CUSPARSE_VERSION = 12_600,
    INIT_STATUS = 0,
    PLAN_STATUS = 0,
    DESTROY_STATUS = 0,
    CAPTURING = 0,
    WAITS = 0,
    ALLOCATIONS = 0,
    HANDLES = 0,
    PINNED = 0,
    RECORDS = 0,
    COPIES = 0,
    SPARSE_OUTPUT = 0,
}

/// Each returns success, or the variable after its arrow.
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $status:ident)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 {
            unsafe { $body };
            0 $(+ $status.load(Relaxed))?
        }
    )*};
}

functions! {
    cuInit() -> INIT_STATUS {}
    cuGetErrorName(code: u32, name: *mut *const c_char) {
        *name = if code == 100 { c"CUDA_ERROR_NO_DEVICE".as_ptr() } else { std::ptr::null() }
    }
    cuDriverGetVersion(version: *mut i32) { *version = DRIVER_VERSION.load(Relaxed) }
    cuDeviceGetCount(count: *mut i32) { *count = 1 }
    cuDeviceGet(device: *mut i32) { *device = 0 }
    cuDeviceGetName() {}
    cuDeviceTotalMem_v2(bytes: *mut usize) { *bytes = 80 << 30 }
    cuDeviceGetAttribute(value: *mut i32, key: i32) { *value = attribute(key) }
    cuDevicePrimaryCtxRetain(context: *mut usize) { *context = 1 }
    cuCtxGetCurrent(context: *mut usize) { *context = 1 }
    cuCtxSynchronize() { WAITS.fetch_add(1, Relaxed) }
    cuStreamCreate(stream: *mut usize) { *stream = 16 }
    cuStreamIsCapturing(_stream: usize, status: *mut i32) { *status = CAPTURING.load(Relaxed) }
    cuThreadExchangeStreamCaptureMode() {}
    cuStreamSynchronize() {}
    cuStreamWaitEvent() {}
    cuStreamDestroy_v2() {}
    cuEventCreate(event: *mut usize) { *event = 1 }
    cuEventRecord() { RECORDS.fetch_add(1, Relaxed) }
    cuEventDestroy_v2() {}
    cuMemAlloc_v2(address: *mut i64) {
        *address = 256 * i64::from(1 + ALLOCATIONS.fetch_add(1, Relaxed))
    }
    cuMemFree_v2() { ALLOCATIONS.fetch_sub(1, Relaxed) }
    cuMemHostAlloc(start: *mut *mut u8, bytes: usize) {
        PINNED.fetch_add(1, Relaxed);
        *start = vec![0u128; bytes.div_ceil(16)].leak().as_mut_ptr().cast()
    }
    cuMemFreeHost() { PINNED.fetch_sub(1, Relaxed) }
    cuMemsetD8Async() {}
    cuMemcpyHtoDAsync_v2() {}
    cuMemcpyDtoDAsync_v2() { COPIES.fetch_add(1, Relaxed) }
    cuModuleLoadData() {}
    cuModuleGetFunction() {}
    cuFuncSetAttribute() {}
    cuOccupancyMaxActiveClusters(clusters: *mut i32) { *clusters = 0 }
    cuLaunchKernelEx() {}

    nvrtcVersion(major: *mut i32, minor: *mut i32) { (*major, *minor) = TOOLKIT.0 }
    nvrtcGetNumSupportedArchs(count: *mut i32) { *count = 1 }
    nvrtcGetSupportedArchs(architectures: *mut i32) { *architectures = TOOLKIT.1 }

    cufftGetVersion(version: *mut i32) { *version = CUFFT_VERSION.load(Relaxed) }
    cufftCreate() { HANDLES.fetch_add(1, Relaxed) }
    cufftSetAutoAllocation() {}
    cufftMakePlanMany64() -> PLAN_STATUS {}
    cufftSetStream() {}
    cufftDestroy() -> DESTROY_STATUS { HANDLES.fetch_sub(1, Relaxed) }

    cusparseCreate(handle: *mut usize) {
        HANDLES.fetch_add(1, Relaxed);
        *handle = 1
    }
    cusparseDestroy() { HANDLES.fetch_sub(1, Relaxed) }
    cusparseGetVersion(_handle: usize, version: *mut i32) {
        *version = CUSPARSE_VERSION.load(Relaxed)
    }
    cusparseSetStream() {}
    cusparseCreateCsr() {}
    cusparseDestroySpMat() {}
    // The output is described last.
    cusparseCreateDnVec(_vector: usize, _len: i64, start: usize) {
        SPARSE_OUTPUT.store(start as i32, Relaxed)
    }
    cusparseDestroyDnVec() {}
    cusparseSpMV_bufferSize() {}
    cusparseSpMV() {}
}

fn attribute(key: i32) -> i32 {
    match key {
        1 => 1024,       // threads in a block
        13 => 1_980_000, // clock
        16 => 132,       // multiprocessors
        36 => 2_619_000, // memory clock
        37 => 5120,      // bits of the memory bus
        38 => 50 << 20,  // L2 cache
        75 => 9,         // major compute capability
        81 => 228 << 10, // shared memory of a multiprocessor
        82 => 65536,     // registers of a multiprocessor
        97 => 227 << 10, // shared memory of a block
        120 => 1,        // clusters
        _ => 0,
    }
}
