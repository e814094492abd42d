//! Finds a binding for each array of a launch.
//!
//! WebGPU lets no dispatch bind one buffer both as writable and as read-only, nor two writable
//! ranges that overlap. So the arrays in a buffer that is written share one binding, and only if
//! they lie too far apart for that do they get several, all writable.

use std::ops::Range;

use crossfft_core::Result;
use crossfft_kernels::runtime::Value;
use crossfft_kernels::tree::ParameterKind;
use crossfft_kernels::wgsl::{self, Bindings, Seat};

use crate::Wgpu;
use crate::command::Dispatch;
use crate::gpu::IS_BROWSER;
use crate::kernel::Kernel;
use crate::memory::{VECTOR, WgpuMemory, origin};

type Argument<'a> = Value<'a, WgpuMemory>;

/// The arrays that will share a binding.
struct Bundle {
    /// Their buffer, with a reach that covers them all.
    memory: WgpuMemory,
    /// Each one's parameter, and the bytes from the start of the buffer to its origin.
    arrays: Vec<(usize, i64)>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Read,
    Written,
    Table,
}

impl Wgpu {
    /// Queues these groups of a launch.
    pub(crate) fn dispatch(
        &self,
        kernel: &Kernel,
        groups: Range<usize>,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let mut bundles = self.bundles(kernel, arguments);
        self.separate(kernel, &mut bundles)?;
        self.gather_surplus(&mut bundles)?;
        let (mut spans, mut seats) = (Vec::new(), vec![None; arguments.len()]);
        for (binding, Bundle { memory, arrays, role }) in bundles.into_iter().enumerate() {
            let span = self.gpu().span(&memory, &memory.reach)?;
            for (place, origin) in arrays {
                let origin = origin - span.bytes.start as i64;
                seats[place] = Some(Seat { binding, origin, is_written: role == Role::Written });
            }
            spans.push(span);
        }
        let bindings = Bindings::new(&kernel.program, &kernel.widths, &seats);
        let slot = |(argument, seat): (&Argument<'_>, &Option<Seat>)| match *argument {
            Value::Pointer(_) => seat.map_or(0, |seat| bindings.origin(seat)) as u64,
            Value::Long(value) => value as u64,
            Value::Float(value) => value.to_bits().into(),
            Value::Double(value) => value.to_bits(),
        };
        let slots = arguments.iter().zip(&seats).map(slot);
        let slots = wgsl::header(&groups).into_iter().chain(slots).collect();
        let module = kernel.module(bindings);
        self.0.queue.push(vec![Dispatch { module, spans, slots, groups: groups.len() }])
    }

    fn bundles(&self, kernel: &Kernel, arguments: &[Argument<'_>]) -> Vec<Bundle> {
        let arrays = arguments.iter().enumerate().filter_map(|(place, argument)| match argument {
            Value::Pointer(view) if kernel.widths.is_used(place) => {
                Some((place, kernel.program.parameters[place].kind, *view))
            }
            _ => None,
        });
        let is_written = |memory: &WgpuMemory| {
            let mut sinks = arrays.clone().filter(|array| array.1 == ParameterKind::Sink);
            sinks.any(|sink| sink.2.memory.buffer == memory.buffer)
        };
        let mut bundles: Vec<Bundle> = Vec::new();
        for (place, kind, view) in arrays.clone() {
            let role = if is_written(view.memory) {
                Role::Written
            } else if kind == ParameterKind::Table {
                Role::Table
            } else {
                Role::Read
            };
            let (memory, array) = (view.memory, (place, origin(view)));
            let mut alike = bundles
                .iter_mut()
                .filter(|bundle| role == Role::Written && bundle.memory.buffer == memory.buffer);
            let shared = alike.find_map(|bundle| {
                let (own, other) = (&memory.reach, &bundle.memory.reach);
                let both = own.start.min(other.start)..own.end.max(other.end);
                self.gpu().span(memory, &both).is_ok().then_some((bundle, both))
            });
            match shared {
                Some((bundle, both)) => {
                    bundle.memory.reach = both;
                    bundle.arrays.push(array);
                }
                None => bundles.push(Bundle { memory: memory.clone(), arrays: vec![array], role }),
            }
        }
        bundles
    }

    /// The storage buffers that one kernel may have: 8 by WebGPU's defaults.
    pub(crate) fn most_bindings(&self) -> usize {
        self.gpu().limits.max_storage_buffers_per_shader_stage as usize
    }

    /// If there are too many bundles, copies the last that are only read into one new buffer.
    fn gather_surplus(&self, bundles: &mut Vec<Bundle>) -> Result<()> {
        let surplus = bundles.len().saturating_sub(self.most_bindings());
        if surplus == 0 {
            return Ok(());
        }
        bundles.sort_by_key(|bundle| bundle.role == Role::Read);
        let read = bundles.iter().filter(|bundle| bundle.role == Role::Read).count();
        let gathered = bundles.split_off(bundles.len() - read.min(surplus + 1));
        bundles.push(self.copy_of(&gathered)?);
        Ok(())
    }

    /// Two bindings of one buffer may overlap where the later starts before its arrays, to be aligned.
    /// One whose arrays are only read is then replaced by a copy. Outside a browser, two that are
    /// written may overlap, as their arrays do not.
    fn separate(&self, kernel: &Kernel, bundles: &mut [Bundle]) -> Result<()> {
        let is_sink =
            |array: &(usize, i64)| kernel.program.parameters[array.0].kind == ParameterKind::Sink;
        for index in 0..bundles.len() {
            if !bundles[index].arrays.iter().any(is_sink) && self.is_aliased(bundles, index)? {
                bundles[index] = self.copy_of(&bundles[index..=index])?;
            }
        }
        for index in 0..bundles.len() {
            if IS_BROWSER && self.is_aliased(bundles, index)? {
                let what = "a buffer that holds two outputs with no aligned offset between them";
                return Err(self.gpu().too_large(what, bundles[index].memory.size));
            }
        }
        Ok(())
    }

    /// Whether a bundle's binding is writable, and overlaps another.
    fn is_aliased(&self, bundles: &[Bundle], index: usize) -> Result<bool> {
        let span = |bundle: &Bundle| self.gpu().span(&bundle.memory, &bundle.memory.reach);
        let own = &bundles[index];
        for (place, other) in bundles.iter().enumerate() {
            let is_rival = own.role == Role::Written
                && place != index
                && other.memory.buffer == own.memory.buffer;
            if is_rival && span(own)?.overlaps(&span(other)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Queues a copy of some bundles, as one.
    fn copy_of(&self, gathered: &[Bundle]) -> Result<Bundle> {
        // Each keeps its alignment.
        let range =
            |Bundle { memory, .. }: &Bundle| memory.reach.start / VECTOR * VECTOR..memory.reach.end;
        let room = |range: Range<u64>| (range.end - range.start).next_multiple_of(VECTOR);
        let memory = self.gpu().allocate(gathered.iter().map(range).map(room).sum())?;
        let (mut arrays, mut start) = (Vec::new(), 0);
        for bundle in gathered {
            let from = range(bundle);
            self.copy_bytes((&bundle.memory, from.start), (&memory, start), from.end - from.start)?;
            let shift = start as i64 - from.start as i64;
            arrays.extend(bundle.arrays.iter().map(|&(place, origin)| (place, origin + shift)));
            start += room(from);
        }
        Ok(Bundle { memory, arrays, role: Role::Read })
    }
}
