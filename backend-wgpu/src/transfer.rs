//! Copies between the host and the device, at any offset and in order with the queue.

use crossfft_core::{Error, Result};
use wgpu::BufferUsages;

use crate::Wgpu;
use crate::copy::Place;
use crate::gpu::{IS_BROWSER, Waiting};
use crate::memory::{WORD, WgpuMemory};
use crate::signal::{Signal, now};

/// A transfer passes through memory of the driver's, so many bytes at a time.
const CHUNK_BYTES: u64 = 32 << 20;

impl Wgpu {
    /// The bytes of a chunk, which with the words around it is no more than a binding.
    fn chunk_bytes(&self) -> usize {
        (CHUNK_BYTES.min(self.gpu().room() / 2) / WORD * WORD) as usize
    }

    /// New memory that starts with these bytes, whatever is queued or captured.
    pub(crate) fn filled(&self, bytes: &[u8]) -> Result<WgpuMemory> {
        let memory = self.gpu().allocate(bytes.len() as u64)?;
        let (words, rest) = bytes.split_at(bytes.len() / WORD as usize * WORD as usize);
        let mut last = [0; WORD as usize];
        last[..rest.len()].copy_from_slice(rest);
        if !words.is_empty() {
            self.gpu().write(&memory.buffer, 0, words)?;
        }
        if !rest.is_empty() {
            self.gpu().write(&memory.buffer, words.len() as u64, &last)?;
        }
        Ok(memory)
    }

    pub(crate) fn write(&self, from: &[u8], (memory, start): Place<'_>) -> Result<()> {
        let queue = &self.0.queue;
        for (index, chunk) in from.chunks(self.chunk_bytes()).enumerate() {
            let (offset, bytes) = (start + (index * self.chunk_bytes()) as u64, chunk.len() as u64);
            let is_direct = (offset | bytes).is_multiple_of(WORD)
                && memory.buffer.usage().contains(BufferUsages::COPY_DST)
                && !queue.is_captured();
            if !is_direct {
                self.copy_bytes((&self.filled(chunk)?, 0), (memory, offset), bytes)?;
                continue;
            }
            // The driver holds its copy of a chunk until the device has taken it.
            if index > 0 && !IS_BROWSER {
                blocking(queue.finish(Waiting::Blocking))?;
            }
            queue.flush()?;
            self.gpu().write(&memory.buffer, offset, chunk)?;
            queue.submit(|_| ())?;
        }
        Ok(())
    }

    pub(crate) async fn read(
        &self,
        from: Place<'_>,
        to: &mut [u8],
        waiting: Waiting,
    ) -> Result<()> {
        let instead = "a `Buffer` for each result, and its `to_vec_async` or `read_async`";
        self.0.queue.check_can_wait(waiting, instead)?;
        for (index, chunk) in to.chunks_mut(self.chunk_bytes()).enumerate() {
            let offset = from.1 + (index * self.chunk_bytes()) as u64;
            let staging = self.stage((from.0, offset), chunk.len() as u64)?;
            self.gpu().wait_for(self.map(&staging)?, waiting).await?;
            let mapped = staging.get_mapped_range(..).map_err(|error| Error::Driver {
                call: "Buffer::get_mapped_range",
                status: error.to_string(),
            })?;
            chunk.copy_from_slice(&mapped[(offset % WORD) as usize..][..chunk.len()]);
            drop(mapped);
            // A browser would keep it until it next collects its garbage.
            staging.destroy();
        }
        Ok(())
    }

    /// Submits a copy of the words around these bytes to a buffer that the host can map.
    fn stage(&self, (memory, offset): Place<'_>, bytes: u64) -> Result<wgpu::Buffer> {
        let start = offset / WORD * WORD;
        let size = (offset + bytes).next_multiple_of(WORD) - start;
        if !memory.buffer.usage().contains(BufferUsages::COPY_SRC) {
            let detour = self.gpu().allocate(size)?;
            self.copy_bytes((memory, start), (&detour, 0), size)?;
            return self.stage((&detour, 0), size);
        }
        let staging = self.gpu().buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        self.0.queue.submit(|encoder| {
            encoder.copy_buffer_to_buffer(&memory.buffer, start, &staging, 0, size);
        })?;
        Ok(staging)
    }

    fn map(&self, staging: &wgpu::Buffer) -> Result<Signal> {
        const CALL: &str = "Buffer::map_async";
        let signal = Signal::default();
        let mapped = signal.clone();
        let failed = |_| Error::Driver { call: CALL, status: "a lost device, or no memory".into() };
        self.gpu().checked(CALL, 0, || {
            staging
                .map_async(wgpu::MapMode::Read, .., move |done| mapped.set(done.map_err(failed)));
        })?;
        Ok(signal)
    }
}

/// The outcome of work that waits only by [blocking](Waiting::Blocking).
pub(crate) fn blocking(work: impl Future<Output = Result<()>>) -> Result<()> {
    let unanswered = || Error::Driver { call: "Device::poll", status: "no answer".into() };
    now(work).unwrap_or_else(|| Err(unanswered()))
}
