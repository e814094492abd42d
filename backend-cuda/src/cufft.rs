//! One cuFFT plan: 64-bit, on one stream, and with a workspace that its caller provides.

use std::ptr;
use std::sync::Arc;

use crossfft_core::problem::Kind;
use crossfft_core::{Error, FftBackend, Precision, Result};
use crossfft_kernels::vendor::{Call, Layout};
use cudarc::cufft::sys::{self, cufftResult, cufftType};
use cudarc::driver::sys::CUdeviceptr;

use crate::Cuda;
use crate::call::{Failure, attempt, call};
use crate::driver;
use crate::libraries::{self, Fit};
use crate::retired::Item;

const FORWARD: i32 = -1;
const INVERSE: i32 = 1;

/// The cuFFT of CUDA 11.8. Those before it get some transforms of over 2^31 elements wrong.
const OLDEST: i32 = 10_900;

/// Whether a cuFFT can be trusted, and runs on a driver for this CUDA.
fn suits(version: i32, driver_major: u32) -> bool {
    // From CUDA 12 on, cuFFT's major version has been one less than its toolkit's.
    version >= OLDEST && ((version / 1000) as u32) < driver_major
}

/// The driver has started.
fn load() -> Result<()> {
    type GetVersion = unsafe extern "C" fn(*mut i32) -> u32;
    libraries::CUFFT.load_fittest(|candidate| {
        let mut version = 0;
        // SAFETY: the function has this type, and the pointer is to a local.
        let status =
            unsafe { candidate.get::<GetVersion>(b"cufftGetVersion").map(|get| get(&mut version)) };
        match (status, driver::major_version("cuda")) {
            (Ok(0), Ok(driver_major)) if suits(version, driver_major) => Fit::EveryDevice,
            _ => Fit::NoDevice,
        }
    })
}

/// Fails unless there is a cuFFT that [`suits`] a driver for this CUDA.
pub(crate) fn check_version(driver_major: u32) -> Result<()> {
    load()?;
    let mut version = 0;
    // SAFETY: the library is there, and the pointer is to a local.
    unsafe { call!(cufftGetVersion(&mut version)) }?;
    if !suits(version, driver_major) {
        return Err(Error::MissingLibrary {
            library: "a cuFFT that suits this driver",
            install: "the cuFFT of the CUDA version that nvidia-smi shows",
        });
    }
    Ok(())
}

/// cuFFT's plan for one call.
#[derive(Debug)]
pub struct CufftPlan {
    handle: sys::cufftHandle,
    types: cufftType,
    direction: i32,
    /// The workspace that the handle was last given, if it needs one.
    work_area: Option<CUdeviceptr>,
    table_bytes: usize,
    device: Cuda,
    is_destroyed: bool,
}

impl CufftPlan {
    /// The plan, and the bytes of workspace that it needs.
    pub(crate) fn new(device: &Cuda, call: &Call) -> Result<(Self, usize)> {
        load()?;
        let types = match (call.kind, call.precision) {
            (Kind::Forward | Kind::Inverse, Precision::Single) => cufftType::CUFFT_C2C,
            (Kind::Forward | Kind::Inverse, Precision::Double) => cufftType::CUFFT_Z2Z,
            (Kind::RealForward, Precision::Single) => cufftType::CUFFT_R2C,
            (Kind::RealForward, Precision::Double) => cufftType::CUFFT_D2Z,
            (Kind::RealInverse, Precision::Single) => cufftType::CUFFT_C2R,
            (Kind::RealInverse, Precision::Double) => cufftType::CUFFT_Z2D,
            (kind, precision) => {
                return Err(Error::Unsupported(format!("cuFFT has no {kind} in {precision}")));
            }
        };
        // cuFFT may work on the host for a long time before it finds a size impossible.
        let info = &device.context().info;
        let least = call.lengths.iter().product::<usize>() * call.precision.bytes();
        if least as u64 > info.memory_bytes {
            return Err(Error::OutOfMemory { bytes: least as u128, device: info.id.clone() });
        }
        let declined =
            |why: &str| Error::Unsupported(format!("cuFFT does not take the {call}: {why}"));
        if is_past_4g_limits(call) {
            let why = "past 2^32 points, no prime factor may exceed 127, nor a real row be odd";
            return Err(declined(why));
        }
        let explain = |failure: Failure| {
            if failure.is(cufftResult::CUFFT_ALLOC_FAILED) {
                // cuFFT does not say how much it wanted.
                Error::OutOfMemory { bytes: call.table_bytes() as u128, device: info.id.clone() }
            } else if failure.is(cufftResult::CUFFT_INVALID_SIZE) {
                declined(&failure.status)
            } else {
                failure.into_error()
            }
        };
        let stream = device.enter()?;
        let mut handle = 0;
        // SAFETY: the library is there, and the pointer is to a local.
        unsafe { attempt!(cufftCreate(&mut handle)) }.map_err(explain)?;
        let direction = if call.kind == Kind::Inverse { INVERSE } else { FORWARD };
        let mut plan = Self {
            handle,
            types,
            direction,
            work_area: None,
            table_bytes: call.table_bytes(),
            device: device.clone(),
            is_destroyed: false,
        };

        let mut lengths: Vec<_> = call.lengths.iter().map(|&len| len as i64).collect();
        let outermost = call.kind.periods(call.lengths[0], call.lengths.len() == 1);
        let mut input = Embedding::new(&call.input, outermost.0);
        let mut output = Embedding::new(&call.output, outermost.1);
        // No embedding is cuFFT's own name for the packed layout, and gets its best kernels.
        let padded = call.in_place && call.kind.input_domain() != call.kind.output_domain();
        let [input_sizes, output_sizes] = [&mut input.sizes, &mut output.sizes].map(|sizes| {
            if call.is_dense() && !padded { ptr::null_mut() } else { sizes.as_mut_ptr() }
        });
        let mut bytes = 0;
        // SAFETY: the handle is new, each array has an entry for each axis, and the plan keeps the
        // stream alive.
        unsafe {
            call!(cufftSetAutoAllocation(handle, 0))?;
            attempt!(cufftMakePlanMany64(
                handle,
                lengths.len() as i32,
                lengths.as_mut_ptr(),
                input_sizes,
                input.stride,
                input.distance,
                output_sizes,
                output.stride,
                output.distance,
                types,
                call.batch as i64,
                &mut bytes,
            ))
            .map_err(explain)?;
            call!(cufftSetStream(handle, stream.cast()))?;
        }
        plan.work_area = (bytes > 0).then_some(0);
        Ok((plan, bytes))
    }

    /// Waits for the stream, whose work reads the plan's tables, and releases them. If it cannot
    /// wait, they are [retired](crate::retired). The plan is not run again.
    pub(crate) fn destroy(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_destroyed, true) {
            return Ok(());
        }
        self.device.synchronize().inspect_err(|_| {
            let item = Item::Cufft(self.handle, Arc::clone(&self.device.0.stream));
            // SAFETY: the handle is the context's, and is not used again.
            unsafe { self.device.context().retired.add(item, self.table_bytes) }
        })?;
        // SAFETY: the handle is alive and idle, and waiting has bound its context.
        unsafe { call!(cufftDestroy(self.handle)) }
    }

    /// # Safety
    /// As for [`Driver::run_vendor`](crossfft_kernels::runtime::Driver::run_vendor).
    #[inline]
    pub(crate) unsafe fn run(
        &mut self,
        from: CUdeviceptr,
        to: CUdeviceptr,
        workspace: CUdeviceptr,
    ) -> Result<()> {
        self.device.enter()?;
        let Self { handle, direction, .. } = *self;
        if self.work_area.is_some_and(|area| area != workspace) {
            // SAFETY: the workspace is large enough. Work already queued keeps the old address.
            unsafe { call!(cufftSetWorkArea(handle, workspace as _)) }?;
            self.work_area = Some(workspace);
        }
        // SAFETY: the caller's promise, and the function is the one for the plan's types.
        unsafe {
            match self.types {
                cufftType::CUFFT_C2C => call!(cufftExecC2C(handle, from as _, to as _, direction)),
                cufftType::CUFFT_Z2Z => call!(cufftExecZ2Z(handle, from as _, to as _, direction)),
                cufftType::CUFFT_R2C => call!(cufftExecR2C(handle, from as _, to as _)),
                cufftType::CUFFT_D2Z => call!(cufftExecD2Z(handle, from as _, to as _)),
                cufftType::CUFFT_C2R => call!(cufftExecC2R(handle, from as _, to as _)),
                cufftType::CUFFT_Z2D => call!(cufftExecZ2D(handle, from as _, to as _)),
            }
        }
    }
}

impl Drop for CufftPlan {
    fn drop(&mut self) {
        let _ = self.destroy();
    }
}

/// Whether a call is one of the two kinds that the manual of `cufftMakePlanMany64` rules out.
fn is_past_4g_limits(call: &Call) -> bool {
    let is_rough = |&(mut len): &usize| {
        for factor in 2..=127 {
            while len.is_multiple_of(factor) {
                len /= factor;
            }
        }
        len > 1
    };
    let is_real = call.kind.input_domain() != call.kind.output_domain();
    let has_odd_rows = is_real && call.lengths.last().is_some_and(|len| len % 2 == 1);
    call.lengths.iter().product::<usize>() as u64 > 1 << 32
        && (has_odd_rows || call.lengths.iter().any(is_rough))
}

/// A layout in cuFFT's terms: the array that the data is a corner of, and two strides.
struct Embedding {
    sizes: Vec<i64>,
    stride: i64,
    distance: i64,
}

impl Embedding {
    fn new(layout: &Layout, outermost: usize) -> Self {
        let inner = layout.strides.windows(2).map(|pair| pair[0] / pair[1]);
        Self {
            sizes: std::iter::once(outermost).chain(inner).map(|size| size as i64).collect(),
            stride: layout.strides.last().map_or(1, |&stride| stride as i64),
            distance: layout.distance as i64,
        }
    }
}
