//! Compiles CUDA C with NVRTC, which needs no GPU. Arithmetic is IEEE: there is no fast-math.
//!
//! This module is public for the crate's own tests and for the tool that makes its PTX.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use crossfft_core::{Error, Result};
use cudarc::nvrtc::sys::{self, nvrtcResult};

use crate::libraries::{self, Status, call};

/// The major and minor version of NVRTC.
pub fn version() -> Result<(u32, u32)> {
    libraries::nvrtc()?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the library is there, and the pointers are to locals.
    unsafe { call!(nvrtcVersion(&mut major, &mut minor)) }?;
    Ok((major as u32, minor as u32))
}

/// Whether this NVRTC makes machine code that a device and its driver can load.
pub(crate) fn check_target(architecture: u32, driver_major: u32) -> Result<()> {
    if (12..=driver_major).contains(&version()?.0) {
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
    program.read("nvrtcGetCUBIN", sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)
}

/// PTX, which a driver compiles for any device of at least this compute capability.
pub fn ptx(source: &str, architecture: u32) -> Result<String> {
    let program = Program::compile(source, &format!("compute_{architecture}"))?;
    program.read("nvrtcGetPTX", sys::nvrtcGetPTXSize, sys::nvrtcGetPTX).map(|ptx| text(&ptx))
}

struct Program(sys::nvrtcProgram);

impl Program {
    fn compile(source: &str, target: &str) -> Result<Self> {
        libraries::nvrtc()?;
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
        match unsafe { sys::nvrtcCompileProgram(raw, options.len() as i32, options.as_ptr()) } {
            nvrtcResult::NVRTC_SUCCESS => Ok(program),
            status => {
                let (size, get) = (sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog);
                let log = program.read("nvrtcGetProgramLog", size, get)?;
                Err(rejected(format!("{status:?}\n{}", text(&log))))
            }
        }
    }

    fn read(
        &self,
        call: &'static str,
        size: unsafe fn(sys::nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe fn(sys::nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the program is alive, and the pointer is to a local.
        unsafe { size(self.0, &mut len) }.check(call)?;
        let mut bytes = vec![0u8; len];
        // SAFETY: the vector has the length that was just given.
        unsafe { get(self.0, bytes.as_mut_ptr().cast()) }.check(call)?;
        Ok(bytes)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is alive, and is not used again.
        let _ = unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}
