//! The OpenCL calls that VkFFT makes, passed on to the loader that was found at run time.
//!
//! Linking the shim to the loader instead would stop the program from starting without one.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use crate::objects::cl::{self, CL_INVALID_OPERATION as MISSING};

type Handle = *mut c_void;
type Notify = Option<unsafe extern "C" fn(Handle, *mut c_void)>;

/// The most that VkFFT is told a group may have. Its options cannot lower what it is told.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ceiling {
    pub(super) local_bytes: usize,
    pub(super) work_items: usize,
}

impl Ceiling {
    pub(super) const NONE: Self = Self { local_bytes: usize::MAX, work_items: usize::MAX };
}

thread_local! {
    /// For the application that this thread is planning.
    pub(super) static CEILING: Cell<Ceiling> = const { Cell::new(Ceiling::NONE) };
}

#[unsafe(export_name = "crossfft_clGetDeviceInfo")]
unsafe extern "system" fn clGetDeviceInfo(
    device: Handle,
    key: u32,
    size: usize,
    value: *mut c_void,
    needed: *mut usize,
) -> i32 {
    let Ok(mut answer) = cl::get_device_data(device, key) else { return MISSING };
    let Ceiling { local_bytes, work_items } = CEILING.get();
    match key {
        cl::CL_DEVICE_LOCAL_MEM_SIZE => lower(&mut answer, local_bytes as u64),
        cl::CL_DEVICE_MAX_WORK_GROUP_SIZE | cl::CL_DEVICE_MAX_WORK_ITEM_SIZES => {
            lower(&mut answer, work_items)
        }
        _ => {}
    }
    if !value.is_null() && size < answer.len() {
        return cl::CL_INVALID_VALUE;
    }
    // SAFETY: each pointer is null or has room, as this call requires.
    unsafe {
        if !value.is_null() {
            value.cast::<u8>().copy_from(answer.as_ptr(), answer.len());
        }
        if !needed.is_null() {
            needed.write(answer.len());
        }
    }
    cl::CL_SUCCESS
}

fn lower<T: bytemuck::Pod + Ord>(numbers: &mut [u8], most: T) {
    for bytes in numbers.chunks_exact_mut(size_of::<T>()) {
        let lowered = most.min(bytemuck::pod_read_unaligned(bytes));
        bytes.copy_from_slice(bytemuck::bytes_of(&lowered));
    }
}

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
