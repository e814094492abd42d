//! The counters that the groups of a fused launch wait on.
//!
//! A launch finds them zero and leaves them zero, so launches that are in order can share them, and
//! no two others may. They are therefore not in the workspace, which may hold anything. Each clone
//! of a plan has its own, and so has each call that is recorded in a graph, as two graphs may later
//! run at once.

use crossfft_core::Result;
use crossfft_core::backend::RawView;

use super::Driver;

/// Each set of counters starts a cache line.
const ALIGNMENT: usize = 128;

pub(super) struct Counters<D: Driver> {
    set_bytes: usize,
    /// The set for launches on the plan's own queue. It is absent if no kernel has counters.
    direct: Option<D::Memory>,
    /// The sets of recorded calls, which may run for as long as the plan lives. Block `k` has `2^k`.
    blocks: Vec<D::Memory>,
    recorded_calls: usize,
}

impl<D: Driver> Counters<D> {
    pub fn new(driver: &D, bytes: usize) -> Result<Self> {
        let set_bytes = bytes.next_multiple_of(ALIGNMENT);
        let direct = (bytes > 0).then(|| driver.counters(set_bytes)).transpose()?;
        Ok(Self { set_bytes, direct, blocks: Vec::new(), recorded_calls: 0 })
    }

    /// The counters for a call that is queued now.
    #[inline]
    pub fn for_call(&mut self, driver: &D) -> Result<Option<RawView<'_, D::Memory>>> {
        if self.direct.is_some() && driver.is_recording()? {
            return self.for_recorded_call(driver).map(Some);
        }
        Ok(self.direct.as_ref().map(|memory| RawView::new(memory, 0)))
    }

    #[cold]
    fn for_recorded_call(&mut self, driver: &D) -> Result<RawView<'_, D::Memory>> {
        let serial = self.recorded_calls + 1;
        let block = serial.ilog2() as usize;
        if block == self.blocks.len() {
            self.blocks.push(driver.counters(self.set_bytes << block)?);
        }
        self.recorded_calls = serial;
        Ok(RawView::new(&self.blocks[block], (serial - (1 << block)) * self.set_bytes))
    }
}
