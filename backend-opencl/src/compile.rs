//! Builds generated source, through the disk cache, and finds out whether the device can run it.

use std::sync::{Mutex, PoisonError};

use crossfft_core::{Error, Result};
use crossfft_kernels::runtime::LoadedKernels;
use crossfft_kernels::{Kernel as Source, cache};

use crate::objects::status::{self, Status};
use crate::objects::{Context, Device, Kernel, Program, Queue, cl};

/// Neither fast-math nor `-cl-mad-enable`: both break the error bound.
const OPTIONS: &str = "-cl-std=CL1.2";

/// A generated kernel, ready to launch.
#[derive(Debug)]
pub struct Compiled {
    pub(crate) kernel: Kernel,
    pub(crate) threads: usize,
}

/// What a built kernel turned out to need too much of.
pub(crate) enum Excess {
    WorkItems,
    LocalMemory,
}

impl Excess {
    pub(crate) fn of(error: &Error) -> Option<Self> {
        let phrases = ["too much shared", "local memory limit", "exceeds limit", "SLM size"];
        match error {
            Error::Build { log, .. } if phrases.iter().any(|phrase| log.contains(phrase)) => {
                Some(Self::LocalMemory)
            }
            Error::Driver { call: CHECK, .. } => {
                let items = status::is_one_of(error, &[cl::CL_INVALID_WORK_GROUP_SIZE]);
                Some(if items { Self::WorkItems } else { Self::LocalMemory })
            }
            _ => None,
        }
    }
}

const CHECK: &str = "the check of a kernel's work-group limits";

/// The compiler of one device in one context.
#[derive(Debug)]
pub(crate) struct Compiler {
    pub(crate) context: Context,
    pub(crate) device: Device,
    /// For the tables of plans and the zeros of new buffers, which must not wait behind a handle's own work.
    pub(crate) uploads: Queue,
    pub(crate) loaded: LoadedKernels<Compiled>,
    /// The device and its driver, as part of the cache's key; `None` to go without the cache.
    identity: Option<String>,
    is_nvidia: bool,
    /// Held through each build, for a compiler that is not thread-safe.
    turn: Option<Mutex<()>>,
}

impl Compiler {
    pub(crate) fn new(context: Context, device: Device) -> Result<Self> {
        let platform = device.platform()?;
        let names =
            [platform.version()?, device.name()?, device.version()?, device.driver_version()?];
        // PoCL has a disk cache of its own, and compiles a kernel a second time to give its binary.
        let identity = (!names[0].contains("PoCL")).then(|| names.join("\n"));
        let is_nvidia = device.nvidia_capability().is_some();
        let turn = names[0].contains("Oclgrind").then(Mutex::default);
        let (uploads, loaded) = (Queue::new(&context, &device)?, LoadedKernels::default());
        Ok(Self { context, device, uploads, loaded, identity, is_nvidia, turn })
    }

    pub(crate) fn compile(&self, source: &Source) -> Result<Compiled> {
        let _turn =
            self.turn.as_ref().map(|turn| turn.lock().unwrap_or_else(PoisonError::into_inner));
        let kernel = self.kernel(source)?;
        self.check_fit(&kernel, source.threads)?;
        Ok(Compiled { kernel, threads: source.threads })
    }

    /// Refuses a kernel that the device cannot run in groups of `threads`, with an [`Excess`].
    pub(crate) fn check_fit(&self, kernel: &Kernel, threads: usize) -> Result<()> {
        // NVIDIA's compiler fits a kernel to its required size or fails, and its driver then
        // reports limits that the launch does not have.
        if self.is_nvidia {
            return Ok(());
        }
        let group = kernel.work_group_info(&self.device)?;
        if group.max_size()? < threads {
            return Err(cl::CL_INVALID_WORK_GROUP_SIZE).during(CHECK);
        }
        if group.local_memory_size()? > self.device.local_memory_size()? {
            return Err(cl::CL_OUT_OF_RESOURCES).during(CHECK);
        }
        Ok(())
    }

    fn kernel(&self, Source { source, name, .. }: &Source) -> Result<Kernel> {
        let Self { context, device, .. } = self;
        let build = || Program::build_for(context, std::slice::from_ref(device), source, OPTIONS);
        let Some(identity) = &self.identity else { return Kernel::new(&build()?, name) };
        let key = ["opencl", identity, OPTIONS, source];
        if let Some(binary) = cache::load(&key)
            // SAFETY: the cache gives only what was stored below, for this driver and device.
            && let Ok(program) = unsafe { Program::from_binary(context, device, &binary, OPTIONS) }
            && let Ok(kernel) = Kernel::new(&program, name)
        {
            return Ok(kernel);
        }
        let program = build()?;
        if let Ok(binary) = program.binary(device) {
            cache::store(&key, &binary);
        }
        Kernel::new(&program, name)
    }
}
