//! The OpenCL calls that VkFFT makes, passed on to the loader that was found at run time.
//!
//! Linking the shim to the loader instead would stop the program from starting without one.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use crate::objects::cl::CL_INVALID_OPERATION as MISSING;

type Handle = *mut c_void;
type Notify = Option<unsafe extern "C" fn(Handle, *mut c_void)>;

macro_rules! forward {
    ($($name:ident($($arg:ident: $type:ty),+) -> $result:ty = $missing:expr;)+) => {$(
        #[unsafe(export_name = concat!("crossfft_", stringify!($name)))]
        unsafe extern "system" fn $name($($arg: $type),+) -> $result {
            let loader = cl3::load_library().as_ref().ok();
            loader.and_then(|loader| loader.$name($($arg),+)).unwrap_or($missing)
        }
    )+};
}

forward! {
    clBuildProgram(
        program: Handle, count: u32, devices: *const Handle, options: *const c_char,
        notify: Notify, data: *mut c_void
    ) -> i32 = MISSING;
    clCreateBuffer(
        context: Handle, flags: u64, size: usize, host: *mut c_void, status: *mut i32
    ) -> Handle = null_mut();
    clCreateCommandQueue(
        context: Handle, device: Handle, properties: u64, status: *mut i32
    ) -> Handle = null_mut();
    clCreateKernel(program: Handle, name: *const c_char, status: *mut i32) -> Handle = null_mut();
    clCreateProgramWithBinary(
        context: Handle, count: u32, devices: *const Handle, lengths: *const usize,
        binaries: *const *const u8, statuses: *mut i32, status: *mut i32
    ) -> Handle = null_mut();
    clCreateProgramWithSource(
        context: Handle, count: u32, strings: *const *const c_char, lengths: *const usize,
        status: *mut i32
    ) -> Handle = null_mut();
    clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, rank: u32, offset: *const usize, size: *const usize,
        group: *const usize, count: u32, wait: *const Handle, event: *mut Handle
    ) -> i32 = MISSING;
    clEnqueueReadBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize,
        host: *mut c_void, count: u32, wait: *const Handle, event: *mut Handle
    ) -> i32 = MISSING;
    clEnqueueWriteBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize,
        host: *const c_void, count: u32, wait: *const Handle, event: *mut Handle
    ) -> i32 = MISSING;
    clFinish(queue: Handle) -> i32 = MISSING;
    clGetDeviceInfo(
        device: Handle, key: u32, size: usize, value: *mut c_void, needed: *mut usize
    ) -> i32 = MISSING;
    clGetProgramBuildInfo(
        program: Handle, device: Handle, key: u32, size: usize, value: *mut c_void,
        needed: *mut usize
    ) -> i32 = MISSING;
    clGetProgramInfo(
        program: Handle, key: u32, size: usize, value: *mut c_void, needed: *mut usize
    ) -> i32 = MISSING;
    clReleaseCommandQueue(queue: Handle) -> i32 = MISSING;
    clReleaseKernel(kernel: Handle) -> i32 = MISSING;
    clReleaseMemObject(memory: Handle) -> i32 = MISSING;
    clReleaseProgram(program: Handle) -> i32 = MISSING;
    clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const c_void) -> i32 = MISSING;
}
