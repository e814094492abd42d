//! The OpenCL calls that VkFFT makes, passed on to the loader that was found at run time.
//!
//! Linking the shim to the loader instead would stop the program from starting without one. What
//! VkFFT makes belongs to the [ledger](super::ledger).

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use super::ledger::{self, Ceiling};
use crate::objects::cl::{self, CL_INVALID_OPERATION as MISSING};
use crate::objects::{MemoryFlags, Program, after_user_events, user_event_is_pending};

type Handle = *mut c_void;
type Notify = Option<unsafe extern "C" fn(Handle, *mut c_void)>;

#[unsafe(export_name = "crossfft_clGetDeviceInfo")]
unsafe extern "system" fn clGetDeviceInfo(
    device: Handle,
    key: u32,
    size: usize,
    value: *mut c_void,
    needed: *mut usize,
) -> i32 {
    let mut answer = match cl::get_device_data(device, key) {
        Ok(answer) => answer,
        Err(status) => return status,
    };
    let Ceiling { local_bytes, work_items } = ledger::ceiling();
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

/// The answer of a call that makes an object. The ledger has the real cause of a failure.
///
/// # Safety
/// `status` is null or can be written.
unsafe fn made(object: Option<Handle>, status: *mut i32) -> Handle {
    // SAFETY: the caller's promise.
    if let Some(status) = unsafe { status.as_mut() } {
        *status = if object.is_some() { cl::CL_SUCCESS } else { cl::CL_OUT_OF_RESOURCES };
    }
    object.unwrap_or(null_mut())
}

#[unsafe(export_name = "crossfft_clCreateBuffer")]
unsafe extern "system" fn clCreateBuffer(
    _: Handle,
    flags: u64,
    size: usize,
    host: *const u8,
    status: *mut i32,
) -> Handle {
    let flags = MemoryFlags::from_bits_retain(flags) - MemoryFlags::COPY_HOST_PTR;
    // SAFETY: `host` is null or covers `size` bytes, and `status` is as this call requires.
    unsafe {
        let data = if host.is_null() { &[] } else { std::slice::from_raw_parts(host, size) };
        made(ledger::buffer(flags, size, data), status)
    }
}

#[unsafe(export_name = "crossfft_clCreateCommandQueue")]
unsafe extern "system" fn clCreateCommandQueue(
    _: Handle,
    _: Handle,
    _: u64,
    status: *mut i32,
) -> Handle {
    // SAFETY: `status` is as this call requires.
    unsafe { made(ledger::queue(), status) }
}

#[unsafe(export_name = "crossfft_clCreateProgramWithSource")]
unsafe extern "system" fn clCreateProgramWithSource(
    _: Handle,
    count: u32,
    texts: *const *const u8,
    lengths: *const usize,
    status: *mut i32,
) -> Handle {
    // SAFETY: VkFFT gives one text, with its length, and `status` is as this call requires.
    unsafe {
        let text = (count == 1).then(|| std::slice::from_raw_parts(*texts, *lengths));
        made(text.and_then(|text| ledger::program(&String::from_utf8_lossy(text))), status)
    }
}

#[unsafe(export_name = "crossfft_clCreateKernel")]
unsafe extern "system" fn clCreateKernel(
    program: Handle,
    name: *const c_char,
    status: *mut i32,
) -> Handle {
    // SAFETY: the program is live, the name is a C string, and `status` is as this call requires.
    unsafe {
        let (program, name) = (Program::from_raw(program), CStr::from_ptr(name).to_string_lossy());
        made(program.ok().and_then(|program| ledger::kernel(&program, &name)), status)
    }
}

/// [`clCreateProgramWithSource`] has built the program already.
#[unsafe(export_name = "crossfft_clBuildProgram")]
extern "system" fn clBuildProgram(
    _: Handle,
    _: u32,
    _: *const Handle,
    _: *const c_char,
    _: Notify,
    _: *mut c_void,
) -> i32 {
    cl::CL_SUCCESS
}

/// A launch that may yet be cancelled gets an event, without which PoCL aborts as it cancels it.
#[unsafe(export_name = "crossfft_clEnqueueNDRangeKernel")]
unsafe extern "system" fn clEnqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    rank: u32,
    offset: *const usize,
    size: *const usize,
    group: *const usize,
    count: u32,
    wait: *const Handle,
    event: *mut Handle,
) -> i32 {
    let mut ours: Handle = null_mut();
    let event = if event.is_null() && user_event_is_pending() { &raw mut ours } else { event };
    let status = cl3::load_library().as_ref().ok().and_then(|loader| {
        loader.clEnqueueNDRangeKernel(queue, kernel, rank, offset, size, group, count, wait, event)
    });
    if !ours.is_null() {
        let address = ours as usize;
        // SAFETY: this gives up the one reference that the launch returned.
        after_user_events(move || _ = unsafe { cl::release_event(address as _) });
    }
    status.unwrap_or(MISSING)
}

macro_rules! releases {
    ($($name:ident),+) => {$(
        #[unsafe(export_name = concat!("crossfft_", stringify!($name)))]
        extern "system" fn $name(object: Handle) -> i32 {
            ledger::release(object);
            cl::CL_SUCCESS
        }
    )+};
}
releases!(clReleaseCommandQueue, clReleaseKernel, clReleaseMemObject, clReleaseProgram);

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
    clCreateProgramWithBinary(
        context: Handle, count: u32, devices: *const Handle, lengths: *const usize,
        binaries: *const *const u8, statuses: *mut i32, status: *mut i32
    ) -> Handle = null_mut();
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
    clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const c_void) -> i32 = MISSING;
}
