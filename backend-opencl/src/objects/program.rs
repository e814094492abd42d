//! Programs: source or binaries, built for the devices of a context.

use std::ffi::CString;
use std::ptr;

use crossfft_core::{Error, Result};

use super::status::Status;
use super::{BuildStatus, Context, Device, cl};

handle! {
    /// Kernels that have been built.
    pub Program, retain_program, release_program, "clRetainProgram"
}

impl Program {
    /// Builds OpenCL C for every device of a context.
    ///
    /// # Errors
    /// [`Error::Build`], with the compiler's log.
    pub fn build(context: &Context, source: &str, options: &str) -> Result<Self> {
        Self::build_for(context, &context.devices()?, source, options)
    }

    /// Builds OpenCL C for some devices of a context.
    pub fn build_for(
        context: &Context,
        devices: &[Device],
        source: &str,
        options: &str,
    ) -> Result<Self> {
        // The driver takes a length of zero to mean that the text ends with a NUL.
        let source = if source.is_empty() { " " } else { source };
        let raw = cl::create_program_with_source(context.as_raw(), &[source]);
        Self::owning(raw.during("clCreateProgramWithSource")?).built(devices, options)
    }

    /// Loads what [`binary`](Self::binary) gave.
    ///
    /// # Safety
    /// `binary` is the unchanged output of this driver for such a device. Drivers do not check it.
    pub unsafe fn from_binary(
        context: &Context,
        device: &Device,
        binary: &[u8],
        options: &str,
    ) -> Result<Self> {
        context.check_device(device)?;
        // SAFETY: the caller's promise.
        let raw = unsafe {
            cl::create_program_with_binary(context.as_raw(), &[device.as_raw()], &[binary])
        };
        Self::owning(raw.during("clCreateProgramWithBinary")?)
            .built(std::slice::from_ref(device), options)
    }

    fn built(self, devices: &[Device], options: &str) -> Result<Self> {
        if devices.is_empty() {
            return Err(Error::Invalid("a program needs at least one device".into()));
        }
        devices.iter().try_for_each(|device| self.context()?.check_device(device))?;
        // PoCL gives its binaries in the order of this list, so that must be the program's own.
        let own = self.devices()?;
        let ids: Vec<_> = own.iter().filter(|d| devices.contains(d)).map(Device::as_raw).collect();
        match cl::build_program(self.as_raw(), &ids, &c_string(options)?, None, ptr::null_mut()) {
            Err(cl::CL_BUILD_PROGRAM_FAILURE) => {
                let logs = devices.iter().filter_map(|d| self.build_info(d).ok()?.log().ok());
                let compiler = "clBuildProgram (CL_BUILD_PROGRAM_FAILURE)";
                Err(Error::Build { compiler, log: logs.collect::<Vec<_>>().join("\n") })
            }
            result => result.during("clBuildProgram").map(|()| self),
        }
    }

    /// The built program for one device, in the driver's own form.
    pub fn binary(&self, device: &Device) -> Result<Vec<u8>> {
        self.context()?.check_device(device)?;
        let binaries = cl::get_program_info(self.as_raw(), cl::CL_PROGRAM_BINARIES);
        let binaries = binaries.during("clGetProgramInfo")?.to_vec_vec_uchar();
        let mut devices = self.devices()?;
        // PoCL lists every device, but leaves out the binaries of those that it was not built for.
        if binaries.len() < devices.len() {
            let is_built = |device: &&Device| {
                BuildInfo { program: self, device }.status() == Ok(BuildStatus::Success)
            };
            devices = devices.iter().filter(is_built).cloned().collect();
        }
        let are_matched = devices.len() == binaries.len();
        std::iter::zip(devices, binaries)
            .find_map(|(own, binary)| (own == *device).then_some(binary))
            .filter(|binary| are_matched && !binary.is_empty())
            .ok_or_else(|| Error::Unsupported("the program has no binary for this device".into()))
    }

    /// The queries about its build for one device.
    pub fn build_info<'a>(&'a self, device: &'a Device) -> Result<BuildInfo<'a>> {
        self.context()?.check_device(device)?;
        Ok(BuildInfo { program: self, device })
    }

    queries! {
        "clGetProgramInfo", |this, key| cl::get_program_data(this.as_raw(), key);
        /// Its context.
        context: Context = CL_PROGRAM_CONTEXT,
        /// Its devices.
        devices: Vec<Device> = CL_PROGRAM_DEVICES,
        /// Its source, which may be empty if it came from a binary.
        source: String = CL_PROGRAM_SOURCE,
        /// The bytes in its binary for each device.
        binary_sizes: Vec<usize> = CL_PROGRAM_BINARY_SIZES,
        /// The names of its kernels.
        kernel_names: Vec<String> = CL_PROGRAM_KERNEL_NAMES,
        /// The driver's references to it, for finding leaks. Clones share one.
        reference_count: u32 = CL_PROGRAM_REFERENCE_COUNT,
    }
}

/// The queries about the build of one program for one device.
#[derive(Clone, Copy, Debug)]
pub struct BuildInfo<'a> {
    program: &'a Program,
    device: &'a Device,
}

impl BuildInfo<'_> {
    queries! {
        "clGetProgramBuildInfo",
        |this, key| cl::get_program_build_data(this.program.as_raw(), this.device.as_raw(), key);
        /// How it went.
        status: BuildStatus = CL_PROGRAM_BUILD_STATUS,
        /// Its options.
        options: String = CL_PROGRAM_BUILD_OPTIONS,
        /// What the compiler said.
        log: String = CL_PROGRAM_BUILD_LOG,
    }
}

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Invalid(format!("{text:?} holds a NUL")))
}
