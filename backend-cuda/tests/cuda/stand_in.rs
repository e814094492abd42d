//! A library that answers for the driver of one H100 with no room for clusters, and for a cuFFT that
//! cannot destroy its plans. It computes nothing. Each function names only the arguments it uses.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static WAITS: AtomicUsize = AtomicUsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 {
            unsafe { $body };
            0
        }
    )*};
}

functions! {
    cuInit() {}
    cuDriverGetVersion(version: *mut i32) { *version = 99_000 }
    cuDeviceGetCount(count: *mut i32) { *count = 1 }
    cuDeviceGet(device: *mut i32) { *device = 0 }
    cuDeviceGetName() {}
    cuDeviceTotalMem_v2(bytes: *mut usize) { *bytes = 80 << 30 }
    cuDeviceGetAttribute(value: *mut i32, key: i32) { *value = attribute(key) }
    cuDevicePrimaryCtxRetain(context: *mut usize) { *context = 1 }
    cuCtxGetCurrent(context: *mut usize) { *context = 1 }
    cuCtxSynchronize() { WAITS.fetch_add(1, Relaxed) }
    cuStreamCreate(stream: *mut usize) { *stream = 16 }
    cuStreamIsCapturing() {}
    cuStreamSynchronize() {}
    cuStreamDestroy_v2() {}
    cuMemAlloc_v2(address: *mut usize) { *address = 256 * (1 + ALLOCATIONS.fetch_add(1, Relaxed)) }
    cuMemFree_v2() { ALLOCATIONS.fetch_sub(1, Relaxed) }
    cuMemcpyHtoDAsync_v2() {}
    cuModuleLoadData() {}
    cuModuleGetFunction() {}
    cuFuncSetAttribute() {}
    cuOccupancyMaxActiveClusters(clusters: *mut i32) { *clusters = 0 }
    cufftCreate() {}
    cufftSetAutoAllocation() {}
    cufftMakePlanMany64() {}
    cufftSetStream() {}
    waits_and_allocations(counts: *mut [usize; 2]) {
        *counts = [WAITS.load(Relaxed), ALLOCATIONS.load(Relaxed)]
    }
}

#[unsafe(no_mangle)]
extern "C" fn cufftDestroy() -> i32 {
    const INTERNAL_ERROR: i32 = 5;
    INTERNAL_ERROR
}

fn attribute(key: i32) -> i32 {
    match key {
        1 => 1024,       // threads in a block
        16 => 132,       // multiprocessors
        38 => 50 << 20,  // L2 cache
        75 => 9,         // major compute capability
        81 => 228 << 10, // shared memory of a multiprocessor
        82 => 65536,     // registers of a multiprocessor
        97 => 227 << 10, // shared memory of a block
        120 => 1,        // clusters
        _ => 0,
    }
}
