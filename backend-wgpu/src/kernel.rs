//! Kernels, and the pipelines that each becomes: one for each way that its arrays share buffers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{fmt, thread};

use crossfft_core::{Error, Result};
use crossfft_kernels::tree::Program;
use crossfft_kernels::wgsl::{self, Bindings, Widths};
use wgpu::{BindingType, BufferBindingType};

use crate::gpu::{COMPILE, Gpu, IS_BROWSER};
use crate::signal::{lock, now};

/// Compilers recurse deeply, and expect the stack of a main thread.
const COMPILER_STACK: usize = 16 << 20;

/// A generated kernel.
pub struct Kernel {
    pub(crate) program: Arc<Program>,
    pub(crate) widths: Widths,
    modules: Mutex<HashMap<Bindings, Arc<Module>>>,
}

impl Kernel {
    pub(crate) fn new(program: Arc<Program>) -> Self {
        Self { widths: Widths::of(&program), program, modules: Mutex::default() }
    }

    pub(crate) fn module(&self, bindings: Bindings) -> Arc<Module> {
        let print = |bindings: &Bindings| {
            let written = bindings.list().iter().map(|binding| binding.is_written).collect();
            let source = wgsl::source(&self.program, bindings);
            Arc::new(Module::new(source, written, self.program.group.threads))
        };
        Arc::clone(lock(&self.modules).entry(bindings).or_insert_with_key(print))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.program.summary).finish()
    }
}

/// WGSL with the interface of [`wgsl::source`], which is compiled when it is first needed.
pub(crate) struct Module {
    source: String,
    /// For each storage buffer, whether it is writable.
    written: Vec<bool>,
    pub threads: usize,
    /// A failure is not kept, as it may be for a lack of memory that passes. The lock makes threads
    /// that need it at once compile it once.
    pipeline: Mutex<Option<Arc<Pipeline>>>,
}

pub(crate) struct Pipeline {
    pub compiled: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    /// [`Gpu::late_errors`] when it was made.
    late_errors: usize,
}

impl Pipeline {
    /// An error that a browser has reported since may have been this one's.
    fn is_trusted(&self, gpu: &Gpu) -> bool {
        self.late_errors == gpu.late_errors()
    }
}

impl Module {
    pub fn new(source: String, written: Vec<bool>, threads: usize) -> Self {
        Self { source, written, threads, pipeline: Mutex::default() }
    }

    pub fn pipeline(&self, gpu: &Gpu) -> Result<Arc<Pipeline>> {
        let mut kept = lock(&self.pipeline);
        if let Some(known) = kept.as_ref().filter(|known| known.is_trusted(gpu)) {
            return Ok(Arc::clone(known));
        }
        let module = self.parse(gpu)?;
        let pipeline = gpu.checked(COMPILE, 0, || self.compile(gpu, &module))?;
        Ok(Arc::clone(kept.insert(Arc::new(pipeline))))
    }

    fn is_compiled(&self, gpu: &Gpu) -> bool {
        lock(&self.pipeline).as_ref().is_some_and(|known| known.is_trusted(gpu))
    }

    fn parse(&self, gpu: &Gpu) -> Result<wgpu::ShaderModule> {
        let (label, source) = (Some("crossfft"), wgpu::ShaderSource::Wgsl((&self.source).into()));
        let checks = wgpu::ShaderRuntimeChecks::unchecked();
        let descriptor = wgpu::ShaderModuleDescriptor { label, source };
        let mut messages = Vec::new();
        let module = gpu.checked(COMPILE, 0, || {
            // SAFETY: a kernel reaches only what its problem describes, which its bindings hold. Its
            // loops are counted, and its divisors are positive. A browser checks all the same.
            let module = unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) };
            // Outside a browser, the error itself does not say what is wrong with the source.
            if !IS_BROWSER {
                messages.extend(
                    now(module.get_compilation_info()).into_iter().flat_map(|info| info.messages),
                );
            }
            module
        });
        module.map_err(|error| match messages.pop() {
            Some(last) => Error::Build { compiler: "wgpu", log: last.message },
            None => error,
        })
    }

    fn compile(&self, gpu: &Gpu, module: &wgpu::ShaderModule) -> Pipeline {
        let device = &gpu.device;
        let (label, layout) = (Some("crossfft"), self.bind_group_layout(device));
        let whole_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&whole_layout),
            module,
            entry_point: Some(wgsl::ENTRY_POINT),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Pipeline { compiled, layout, late_errors: gpu.late_errors() }
    }

    fn bind_group_layout(&self, device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let storage = |&written: &bool| BufferBindingType::Storage { read_only: !written };
        let types =
            [BufferBindingType::Uniform].into_iter().chain(self.written.iter().map(storage));
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: BindingType::Buffer {
                ty,
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        };
        let entries = &Vec::from_iter((0..).zip(types).map(entry));
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }
}

/// Compiles those of the modules that are not yet, side by side where there are threads.
pub(crate) fn compile_all<'a>(gpu: &Gpu, modules: impl Iterator<Item = &'a Module>) -> Result<()> {
    let mut needed: Vec<&Module> = Vec::new();
    for module in modules.filter(|module| !module.is_compiled(gpu)) {
        if !needed.iter().any(|known| std::ptr::eq(*known, module)) {
            needed.push(module);
        }
    }
    let in_turn = || needed.iter().try_for_each(|module| module.pipeline(gpu).map(drop));
    if needed.len() < 2 {
        return in_turn();
    }
    thread::scope(|scope| {
        for module in &needed[1..] {
            // This thread compiles what another cannot be started for, and reports every error.
            let builder = thread::Builder::new().stack_size(COMPILER_STACK);
            drop(builder.spawn_scoped(scope, || drop(module.pipeline(gpu))));
        }
        in_turn()
    })
}
