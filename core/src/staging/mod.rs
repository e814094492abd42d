//! Host data on a device that has memory of its own.
//!
//! A call runs [whole](whole) if it is small or is one array, and as a [stream](stream) of tiles if
//! it is a large batch or would pass the plan's budget of device memory.

mod progress;
mod runs;
mod slabs;
mod stream;
mod tiling;
mod transfer;
mod whole;

use std::sync::Arc;

use progress::Callback;
pub use progress::Progress;
use stream::{Lane, Stream};
use transfer::Bounce;
use whole::Mirrors;

use crate::array::{Array, Place};
use crate::backend::PlanOptions;
use crate::problem::{Kind, Problem};
use crate::program::{Arguments, Program};
use crate::workspace::Scratch;
use crate::{Error, FftBackend, Result};

/// From this size on, overlapping the two directions is worth planning a tile.
const STREAM_BYTES: usize = 128 << 20;

/// The caller's settings, and the memory and plans for host data, which are kept between calls.
pub(crate) struct Staging<B: FftBackend> {
    budget: Option<usize>,
    callback: Option<Callback>,
    /// Until it has, all below is empty. On the CPU it never does.
    has_run: bool,
    mirrors: Mirrors<B>,
    bounces: Vec<Bounce>,
    /// `None` for a problem that is better run whole.
    streams: Vec<(Problem, Option<Stream<B>>)>,
    lanes: Vec<Lane<B>>,
}

impl<B: FftBackend> Default for Staging<B> {
    fn default() -> Self {
        Self {
            budget: None,
            callback: None,
            has_run: false,
            mirrors: Mirrors::default(),
            bounces: Vec::new(),
            streams: Vec::new(),
            lanes: Vec::new(),
        }
    }
}

impl<B: FftBackend> Staging<B> {
    /// The same settings, with nothing allocated.
    pub(crate) fn emptied(&self) -> Self {
        Self { budget: self.budget, callback: self.callback.clone(), ..Self::default() }
    }

    pub(crate) fn set_budget(&mut self, bytes: usize) {
        if self.budget != Some(bytes) {
            *self = Self { budget: Some(bytes), ..self.emptied() };
        }
    }

    pub(crate) fn set_callback(&mut self, callback: impl Fn(Progress) + Send + Sync + 'static) {
        self.callback = Some(Arc::new(callback));
    }

    /// The memory held, on the device and the host.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        // A cache asks after every call.
        if self.has_run { self.count_bytes() } else { 0 }
    }

    #[inline(never)]
    fn count_bytes(&self) -> usize {
        let lanes = self.lanes.iter().map(|lane| lane.memory.bytes());
        let tables = self.streams.iter().flat_map(|own| &own.1).map(Stream::table_bytes);
        let bounces = self.bounces.iter().map(Bounce::bytes);
        lanes.chain(tables).chain(bounces).chain(self.mirrors.sizes()).sum()
    }

    /// How host data has been streamed for a problem, a pass to a line.
    pub(crate) fn explain(&self, problem: &Problem) -> impl Iterator<Item = String> {
        let streams = self.streams.iter().filter(move |own| own.0 == *problem);
        streams.flat_map(|own| &own.1).flat_map(Stream::explain)
    }

    /// Runs a program on arguments of which some are on the host. This is the one way that host
    /// data reaches a device which cannot borrow it.
    ///
    /// # Safety
    /// The arguments have passed the program's check.
    #[inline(never)]
    pub(crate) unsafe fn run(
        &mut self,
        device: &B,
        options: &PlanOptions,
        program: &mut Program<B>,
        scratch: &mut Scratch<B>,
        call: &Arguments<'_, B>,
    ) -> Result<()> {
        self.has_run = true;
        let (info, workspace) = (device.info(), program.info.workspace_bytes);
        let most = usize::try_from(info.memory_bytes / 4 * 3).unwrap_or(usize::MAX);
        let budget = self.budget.unwrap_or(most);
        let sizes = whole::mirror_bytes(&program.signature, call);
        let total = |sizes: [usize; 5]| sizes.into_iter().fold(workspace, usize::saturating_add);
        let largest = sizes.into_iter().fold(workspace, usize::max);
        let fits = total(sizes) <= budget && largest as u64 <= info.max_allocation_bytes;

        if let Some(problem) = &program.problem
            && (!fits || total(sizes) - workspace >= STREAM_BYTES)
            && !matches!(problem.kind(), Kind::Pointwise(_) | Kind::OverlapAdd { .. })
            && is_on_host(call.source())
            && is_on_host(&call.output)
        {
            let known = self.streams.iter().position(|own| own.0 == *problem);
            let known = known.filter(|&index| fits || self.streams[index].1.is_some());
            let stream = match known {
                Some(index) => &mut self.streams[index].1,
                None => {
                    let make = if fits { Stream::for_speed } else { Stream::within };
                    let stream = make(device, problem, options, budget)?;
                    self.streams.retain(|own| own.0 != *problem);
                    &mut self.streams.push_mut((problem.clone(), stream)).1
                }
            };
            if let Some(stream) = stream {
                self.mirrors = Mirrors::default();
                if !fits {
                    scratch.release();
                }
                stream.prepare(device, &mut self.lanes, budget)?;
                let (signature, callback) = (&program.signature, self.callback.as_ref());
                // SAFETY: the caller's promise, and the conditions above.
                return unsafe {
                    stream.run(signature, call, &mut self.lanes, &mut self.bounces, callback)
                };
            }
        }

        // The default budget only says when to stream: what cannot be may still fit the device.
        if self.budget.is_some_and(|budget| total(sizes) > budget) {
            return Err(Error::OutOfMemory {
                bytes: total(sizes) as u128,
                device: format!(
                    "{} within a budget of {budget} bytes, and the call has no smaller pieces that fit",
                    info.id
                ),
            });
        }
        self.lanes.iter_mut().for_each(|lane| lane.memory = Default::default());
        let held = self.mirrors.sizes();
        let grown = total(std::array::from_fn(|index| held[index].max(sizes[index])));
        if grown.saturating_add(scratch.own_bytes().saturating_sub(workspace)) > budget {
            self.mirrors = Mirrors::default();
            scratch.release();
        }
        let callback = self.callback.as_ref();
        // SAFETY: the caller's promise.
        unsafe { self.mirrors.run(device, program, scratch, call, &mut self.bounces, callback) }
    }
}

fn is_on_host<B: FftBackend>(array: &Array<'_, B>) -> bool {
    std::iter::once(&array.first)
        .chain(&array.imag)
        .all(|part| matches!(part.place, Place::Host(..)))
}
