//! Copies on the device, by kernels.
//!
//! wgpu's own copy takes only whole words, between two buffers that were made for it. On NVIDIA's
//! cards it also takes 3.5 times as long.

use std::sync::Arc;

use crossfft_core::Result;

use crate::Wgpu;
use crate::command::Dispatch;
use crate::kernel::Module;
use crate::memory::{VECTOR, WORD, WgpuMemory};

/// The threads of a group, which the lowest limits allow, and the elements of each thread.
const THREADS: usize = 128;
const ROUNDS: usize = 4;
/// The most bytes that pass through a third buffer at once.
const DETOUR_BYTES: u64 = 64 << 20;

/// Some memory, and the bytes from its start.
pub(crate) type Place<'a> = (&'a WgpuMemory, u64);

/// The kernels, for aligned vectors and for anything else.
pub(crate) struct Copiers {
    vectors: Arc<Module>,
    bytes: Arc<Module>,
}

impl Copiers {
    pub fn new() -> Self {
        let module = |own: &str| {
            let shape = format!("const THREADS: u32 = {THREADS};\nconst ROUNDS: u32 = {ROUNDS};\n");
            let source = [&shape, include_str!("copy/common.wgsl"), own].concat();
            Arc::new(Module::new(source, vec![false, true], THREADS))
        };
        let (vectors, bytes) = (include_str!("copy/vectors.wgsl"), include_str!("copy/bytes.wgsl"));
        Self { vectors: module(vectors), bytes: module(bytes) }
    }
}

impl Wgpu {
    /// Queues a copy between ranges that do not overlap.
    pub(crate) fn copy_bytes(&self, from: Place<'_>, to: Place<'_>, bytes: u64) -> Result<()> {
        let mut most = self.gpu().room() / VECTOR * VECTOR;
        let detour = if from.0.buffer == to.0.buffer {
            most = most.min(DETOUR_BYTES);
            Some(self.gpu().allocate(bytes.min(most))?)
        } else {
            None
        };
        self.0.queue.all_or_nothing(|| {
            (0..bytes).step_by(most as usize).try_for_each(|done| {
                let (from, to) = ((from.0, from.1 + done), (to.0, to.1 + done));
                let bytes = most.min(bytes - done);
                let Some(detour) = &detour else { return self.copy_piece(from, to, bytes) };
                self.copy_piece(from, (detour, 0), bytes)?;
                self.copy_piece((detour, 0), to, bytes)
            })
        })
    }

    /// A copy between two buffers that fits a binding.
    fn copy_piece(&self, from: Place<'_>, to: Place<'_>, bytes: u64) -> Result<()> {
        let is_aligned = (from.1 | to.1).is_multiple_of(VECTOR);
        let whole = if is_aligned { bytes / VECTOR * VECTOR } else { 0 };
        let Copiers { vectors, bytes: any } = &self.0.copiers;
        for (module, unit, range) in [(vectors, VECTOR, 0..whole), (any, WORD, whole..bytes)] {
            if range.is_empty() {
                continue;
            }
            let (mut spans, mut slots) = (Vec::new(), vec![range.end - range.start]);
            for (memory, start) in [from, to] {
                let span = self.gpu().span(memory, &(start + range.start..start + range.end))?;
                slots.push(start + range.start - span.bytes.start);
                spans.push(span);
            }
            let elements = (to.1 + range.end).div_ceil(unit) - (to.1 + range.start) / unit;
            let (module, groups) = (module.clone(), (elements as usize).div_ceil(THREADS * ROUNDS));
            self.0.queue.push(vec![Dispatch { module, spans, slots, groups }])?;
        }
        Ok(())
    }
}
