//! Work as plain data, and how it is written into a command encoder.

use std::sync::Arc;

use crossfft_core::Result;
use wgpu::BufferUsages;

use crate::gpu::Gpu;
use crate::kernel::{Module, Pipeline, compile_all};
use crate::memory::{Span, VECTOR};
use crate::signal::lock;

const SLOT_BYTES: usize = size_of::<u64>();
/// How many of the last bind groups are looked through for one that will do again.
const RECENT_GROUPS: usize = 16;
/// How many of the last uniform buffers are kept.
const RECENT_UNIFORM_BUFFERS: usize = 32;

/// One run of a module.
pub(crate) struct Dispatch {
    pub module: Arc<Module>,
    /// Its storage buffers.
    pub spans: Vec<Span>,
    /// The contents of its uniform buffer.
    pub slots: Vec<u64>,
    pub groups: usize,
}

impl Dispatch {
    fn uniform_bytes(&self) -> usize {
        (self.slots.len() * SLOT_BYTES).next_multiple_of(VECTOR as usize)
    }

    /// The columns and the rows of the grid, with fewer groups to spare than it has rows.
    fn grid(&self, gpu: &Gpu) -> [u32; 2] {
        let longest = gpu.limits.max_compute_workgroups_per_dimension.max(1) as usize;
        let rows = self.groups.div_ceil(longest).max(1);
        [self.groups.div_ceil(rows) as u32, rows as u32]
    }
}

impl Gpu {
    /// Compiles all that the dispatches need.
    pub fn compile(&self, dispatches: &[Dispatch]) -> Result<()> {
        compile_all(self, dispatches.iter().map(|dispatch| &*dispatch.module))
    }

    /// Adds the dispatches to an encoder, as one compute pass.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        dispatches: &[Dispatch],
    ) -> Result<()> {
        if dispatches.is_empty() {
            return Ok(());
        }
        let pipelines = dispatches.iter().map(|dispatch| dispatch.module.pipeline(self));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let (uniforms, offsets) = self.uniforms(dispatches)?;
        // A group that failed would spoil the encoder, which may be the caller's.
        let groups = self.checked("Device::create_bind_group", 0, || {
            self.bind_groups(dispatches, &pipelines, &uniforms)
        })?;
        self.checked("ComputePass::dispatch_workgroups", 0, || {
            let label = Some("crossfft");
            let descriptor = wgpu::ComputePassDescriptor { label, timestamp_writes: None };
            let mut pass = encoder.begin_compute_pass(&descriptor);
            for (index, dispatch) in dispatches.iter().enumerate() {
                let [columns, rows] = dispatch.grid(self);
                pass.set_pipeline(&pipelines[index].compiled);
                pass.set_bind_group(0, &groups[index], &[offsets[index]]);
                pass.dispatch_workgroups(columns, rows, 1);
            }
        })
    }

    /// A buffer with the slots of every dispatch, and where each one's start. It is never written
    /// again, as nothing says when the caller will submit an encoder.
    fn uniforms(&self, dispatches: &[Dispatch]) -> Result<(wgpu::Buffer, Vec<u32>)> {
        let alignment = self.limits.min_uniform_buffer_offset_alignment as usize;
        let (mut bytes, mut offsets) = (Vec::new(), Vec::new());
        for dispatch in dispatches {
            let start = bytes.len();
            offsets.push(start as u32);
            bytes.extend_from_slice(bytemuck::cast_slice(&dispatch.slots));
            bytes.resize((start + dispatch.uniform_bytes()).next_multiple_of(alignment), 0);
        }
        Ok((self.uniform_buffer(bytes)?, offsets))
    }

    /// A loop that repeats its calls finds their buffer again, which saves the device a copy.
    fn uniform_buffer(&self, bytes: Vec<u8>) -> Result<wgpu::Buffer> {
        if let Some((_, known)) = lock(&self.uniform_buffers).iter().find(|own| own.0 == bytes) {
            return Ok(known.clone());
        }
        let buffer =
            self.buffer(bytes.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        self.write(&buffer, 0, &bytes)?;
        let mut recent = lock(&self.uniform_buffers);
        recent.push_front((bytes, buffer.clone()));
        recent.truncate(RECENT_UNIFORM_BUFFERS);
        Ok(buffer)
    }

    /// The bind group of each dispatch. Calls in a loop share theirs.
    fn bind_groups(
        &self,
        dispatches: &[Dispatch],
        pipelines: &[Arc<Pipeline>],
        uniforms: &wgpu::Buffer,
    ) -> Vec<wgpu::BindGroup> {
        let mut groups: Vec<wgpu::BindGroup> = Vec::new();
        for (dispatch, pipeline) in dispatches.iter().zip(pipelines) {
            let mut recent = groups.iter().zip(dispatches).rev().take(RECENT_GROUPS);
            let alike = recent.find(|(_, earlier)| {
                Arc::ptr_eq(&earlier.module, &dispatch.module) && earlier.spans == dispatch.spans
            });
            let known = alike.map(|(group, _)| group.clone());
            groups.push(known.unwrap_or_else(|| self.bind_group(dispatch, pipeline, uniforms)));
        }
        groups
    }

    fn bind_group(
        &self,
        dispatch: &Dispatch,
        pipeline: &Pipeline,
        uniforms: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let slots = Span {
            buffer: uniforms.clone(),
            bytes: 0..dispatch.uniform_bytes() as u64,
            lease: None,
        };
        let spans = (0..).zip([&slots].into_iter().chain(&dispatch.spans));
        let entries = &Vec::from_iter(spans.map(|(binding, Span { buffer, bytes, .. })| {
            let (offset, size) = (bytes.start, wgpu::BufferSize::new(bytes.end - bytes.start));
            let resource =
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            wgpu::BindGroupEntry { binding, resource }
        }));
        let layout = &pipeline.layout;
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}
