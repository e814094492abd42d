//! Compiles CUDA C with NVRTC, which needs no GPU. Arithmetic is IEEE: there is no fast-math.
//!
//! This module is public for the crate's own tests and for the tool that makes its PTX. It is no
//! part of the interface, and may change in any release.

use std::ffi::{CStr, CString};
use std::ptr;

use crossfft_core::{Error, Result};
use cudarc::nvrtc::sys;

use crate::call::{attempt, call};
use crate::driver::Machine;
use crate::libraries::{self, Fit};

/// The major version of the oldest NVRTC that compiles the generated kernels.
const OLDEST: u32 = 12;

/// One of a program's outputs, by the function that gives its size and the one that gives it.
macro_rules! read {
    ($program:expr, $size:ident, $get:ident) => {{
        let (Program(raw), mut len) = (&$program, 0);
        // SAFETY: the program is alive, and the pointer is to a local.
        unsafe { call!($size(*raw, &mut len)) }?;
        let mut bytes = vec![0u8; len];
        // SAFETY: the vector has the length that was just given.
        unsafe { call!($get(*raw, bytes.as_mut_ptr().cast())) }.map(|()| bytes)
    }};
}

fn load() -> Result<()> {
    libraries::NVRTC.load_fittest(fit)
}

/// How well an NVRTC suits this machine. With no driver, any that is not too old will do.
fn fit(candidate: &libloading::Library) -> Fit {
    let Some((major, known)) = survey(candidate) else { return Fit::NoDevice };
    let anything = Machine { driver_major: u32::MAX, architectures: Vec::new() };
    let Machine { driver_major, architectures } = Machine::survey().unwrap_or(anything);
    let is_known = |&architecture: &u32| known.contains(&(architecture as i32));
    if !(OLDEST..=driver_major).contains(&major) {
        Fit::NoDevice
    } else if architectures.iter().all(is_known) {
        Fit::EveryDevice
    } else if architectures.iter().any(is_known) {
        Fit::SomeDevices
    } else {
        Fit::NoDevice
    }
}

/// The major version of an NVRTC, and the compute capabilities that it compiles for.
fn survey(candidate: &libloading::Library) -> Option<(u32, Vec<i32>)> {
    type Version = unsafe extern "C" fn(*mut i32, *mut i32) -> u32;
    type Query = unsafe extern "C" fn(*mut i32) -> u32;
    let succeeds = |status: u32| (status == 0).then_some(());
    let (mut major, mut minor, mut count) = (0, 0, 0);
    // SAFETY: the functions have these types, the pointers are to locals, and the vector has the
    // length that was just given.
    unsafe {
        succeeds(candidate.get::<Version>(b"nvrtcVersion").ok()?(&mut major, &mut minor))?;
        succeeds(candidate.get::<Query>(b"nvrtcGetNumSupportedArchs").ok()?(&mut count))?;
        let mut known = vec![0; count as usize];
        succeeds(candidate.get::<Query>(b"nvrtcGetSupportedArchs").ok()?(known.as_mut_ptr()))?;
        Some((major as u32, known))
    }
}

/// The major and minor version of NVRTC.
pub fn version() -> Result<(u32, u32)> {
    load()?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the library is there, and the pointers are to locals.
    unsafe { call!(nvrtcVersion(&mut major, &mut minor)) }?;
    Ok((major as u32, minor as u32))
}

/// Whether this NVRTC makes machine code that a device and its driver can load.
pub(crate) fn check_target(architecture: u32, driver_major: u32) -> Result<()> {
    if (OLDEST..=driver_major).contains(&version()?.0) {
        let mut count = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(nvrtcGetNumSupportedArchs(&mut count)) }?;
        let mut supported = vec![0; count as usize];
        // SAFETY: the vector has the length that was just given.
        unsafe { call!(nvrtcGetSupportedArchs(supported.as_mut_ptr())) }?;
        if supported.contains(&(architecture as i32)) {
            return Ok(());
        }
    }
    Err(Error::MissingLibrary {
        library: "an NVRTC that suits this GPU and driver",
        install: "NVRTC 12 or later, of the CUDA version that nvidia-smi shows",
    })
}

/// Machine code for a compute capability, such as 90.
pub fn cubin(source: &str, architecture: u32) -> Result<Vec<u8>> {
    let program = Program::compile(source, &format!("sm_{architecture}"))?;
    read!(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
}

/// PTX, which a driver compiles for any device of at least this compute capability.
pub fn ptx(source: &str, architecture: u32) -> Result<String> {
    let program = Program::compile(source, &format!("compute_{architecture}"))?;
    read!(program, nvrtcGetPTXSize, nvrtcGetPTX).map(|ptx| text(&ptx))
}

struct Program(sys::nvrtcProgram);

impl Program {
    fn compile(source: &str, target: &str) -> Result<Self> {
        load()?;
        let rejected = |log: String| Error::Build { compiler: "NVRTC", log };
        let terminated = |text: String| CString::new(text).map_err(|e| rejected(e.to_string()));
        let source = terminated(source.into())?;
        let target = terminated(format!("--gpu-architecture={target}"))?;
        let (name, none, mut raw) = (c"crossfft.cu".as_ptr(), ptr::null(), ptr::null_mut());
        // SAFETY: the strings end in zeros, there are no headers, and `raw` is a local.
        unsafe { call!(nvrtcCreateProgram(&mut raw, source.as_ptr(), name, 0, none, none)) }?;
        let program = Self(raw);
        // Left alone, NVRTC lifts the whole process's stack limit while it works and then puts back
        // what it found, which with several compiling at once may be the lifted one.
        let options = [&*target, c"--std=c++17", c"--modify-stack-limit=false"].map(CStr::as_ptr);
        // SAFETY: the program is alive, and the options are as many as is said.
        match unsafe { attempt!(nvrtcCompileProgram(raw, options.len() as i32, options.as_ptr())) }
        {
            Ok(()) => Ok(program),
            Err(failure) => {
                let log = read!(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)?;
                Err(rejected(format!("{}\n{}", failure.status, text(&log))))
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is alive, and is not used again.
        let _ = unsafe { call!(nvrtcDestroyProgram(&mut self.0)) };
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}
