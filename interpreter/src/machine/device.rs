//! The device memory that a launch's parameters point to.

use std::ops::Range;
use std::sync::{Arc, MutexGuard};

use crossfft_core::backend::RawView;
use crossfft_kernels::runtime::Value as Argument;
use crossfft_kernels::tree::{Array, ParameterKind, Program, Statement};

use super::history::{Action, History};
use super::order::Order;
use super::{Fault, Launch};
use crate::memory::{Contents, Grant, Memory};

/// The arrays of one launch, which holds their allocations until it ends.
pub(super) struct DeviceArrays<'a> {
    allocations: Vec<Allocation<'a>>,
    /// For each parameter that is not a scalar.
    pointers: Vec<Option<Pointer>>,
    /// The log of the bytes in a cell of a history, which are those of the smallest store.
    cell_bits: u32,
}

struct Allocation<'a> {
    contents: MutexGuard<'a, Contents>,
    /// `None` if the kernel cannot write it, so that there can be no race.
    history: Option<History>,
}

struct Pointer {
    kind: ParameterKind,
    allocation: usize,
    /// The byte of the allocation at which index zero lies.
    origin: i64,
    skew: usize,
    grant: Grant,
}

impl<'a> DeviceArrays<'a> {
    pub fn bind(launch: &Launch<'a>) -> Result<Self, Fault> {
        let view = |argument: &Argument<'a, Memory>| match argument {
            Argument::Pointer(view) => Some(*view),
            _ => None,
        };
        let views: Vec<_> = launch.args.iter().map(view).collect();
        // Taken in the order of their addresses, the locks of two launches cannot deadlock.
        let address = |memory: &Memory| Arc::as_ptr(&memory.contents);
        let mut memories: Vec<_> = views.iter().flatten().map(|view| view.memory).collect();
        memories.sort_by_key(|memory| address(memory));
        memories.dedup_by_key(|memory| address(memory));

        let lock = |memory: &&'a Memory| Allocation { contents: memory.lock(), history: None };
        // A skew moves aligned elements off the cells, which are counted from the allocation's start.
        let skews = views.iter().flatten().map(|view| view.memory.skew).filter(|&skew| skew > 0);
        let mut arrays = Self {
            allocations: memories.iter().map(lock).collect(),
            pointers: Vec::new(),
            cell_bits: skews.fold(smallest_store(launch.program), usize::min).ilog2(),
        };
        for (view, parameter) in views.into_iter().zip(&launch.program.parameters) {
            let pointer = view.map(|view| {
                let place = memories.partition_point(|other| address(other) < address(view.memory));
                arrays.point(view, place, parameter.kind, launch.run)
            });
            arrays.pointers.push(pointer);
        }
        for (pointer, parameter) in arrays.pointers.iter().zip(&launch.program.parameters) {
            if pointer
                .as_ref()
                .is_some_and(|p| p.kind == ParameterKind::Counters && !arrays.is_zero(p))
            {
                return Err(format!("the counters `{}` do not start at zero", parameter.name));
            }
        }
        Ok(arrays)
    }

    fn point(
        &mut self,
        view: RawView<'_, Memory>,
        allocation: usize,
        kind: ParameterKind,
        run: u64,
    ) -> Pointer {
        let Allocation { contents, history } = &mut self.allocations[allocation];
        let len = contents.bytes.len();
        if kind == ParameterKind::Sink {
            history.get_or_insert_with(|| History::new((len >> self.cell_bits) + 1));
            // What is written but is no operand is a workspace that the plan itself holds.
            if view.memory.grant.is_none() {
                contents.forget_once_in(run);
            }
        }
        let mut grant =
            view.memory.grant.clone().unwrap_or(Grant { bytes: 0..len, is_writable: true });
        grant.bytes.end = grant.bytes.end.min(len);
        Pointer { kind, allocation, origin: view.offset as i64, skew: view.memory.skew, grant }
    }

    fn is_zero(&self, pointer: &Pointer) -> bool {
        let bytes = &self.allocations[pointer.allocation].contents.bytes;
        bytes[pointer.grant.bytes.clone()]
            .iter()
            .skip(pointer.origin as usize)
            .all(|&byte| byte == 0)
    }

    fn pointer(&self, parameter: usize) -> &Pointer {
        self.pointers[parameter].as_ref().expect("a scalar is not an array")
    }

    /// Whether a parameter's address is a multiple of `bytes`.
    pub fn is_aligned(&self, parameter: usize, bytes: usize) -> bool {
        self.pointer(parameter).is_aligned(bytes)
    }

    pub fn contents(&mut self, parameter: usize) -> &mut Contents {
        let allocation = self.pointer(parameter).allocation;
        &mut self.allocations[allocation].contents
    }

    /// Checks that a parameter has a counter at `index`.
    pub fn check_counter(&self, parameter: usize, index: i64) -> Result<(), String> {
        match self.pointer(parameter) {
            pointer @ Pointer { kind: ParameterKind::Counters, .. } => {
                pointer.locate(index, size_of::<u32>()).map(drop)
            }
            _ => Err("that is not a counter".into()),
        }
    }

    /// Checks and records a lane's access to an element of `size` bytes. Returns the place of its
    /// first byte, or what is wrong.
    #[inline]
    pub fn reach(
        &mut self,
        (parameter, index): (usize, i64),
        size: usize,
        action: Action,
        lane: usize,
        order: &Order,
    ) -> Result<usize, String> {
        let pointer = self.pointers[parameter].as_ref().expect("a scalar is not an array");
        let Allocation { contents, history } = &mut self.allocations[pointer.allocation];
        pointer.permit(action, history.is_some())?;
        let bytes = pointer.locate(index, size)?;
        if action == Action::Read && !contents.is_written(bytes.clone()) {
            return Err("that was never written".into());
        }
        if let Some(history) = history {
            for cell in bytes.start >> self.cell_bits..=(bytes.end - 1) >> self.cell_bits {
                history.record(cell, action, lane, order)?;
            }
        }
        Ok(bytes.start)
    }
}

impl Pointer {
    #[inline]
    fn is_aligned(&self, bytes: usize) -> bool {
        (self.origin as usize).wrapping_add(self.skew) & (bytes - 1) == 0
    }

    /// Checks that the parameter allows an action, given whether the kernel has a sink in the same
    /// allocation.
    #[inline]
    fn permit(&self, action: Action, has_sink: bool) -> Result<(), &'static str> {
        match (self.kind, action) {
            (ParameterKind::Counters, _) => Err("that is a counter"),
            (ParameterKind::Table, Action::Read) if has_sink || self.origin != 0 => {
                Err("as a table, though it is not an allocation of its own")
            }
            (_, Action::Read) => Ok(()),
            (ParameterKind::Sink, _) if self.grant.is_writable => Ok(()),
            (ParameterKind::Sink, _) => Err("of an operand that is read-only"),
            _ => Err("through a read-only parameter"),
        }
    }

    /// The bytes of the element at `index`, if it is aligned and within bounds.
    #[inline]
    fn locate(&self, index: i64, size: usize) -> Result<Range<usize>, String> {
        let start = index.saturating_mul(size as i64).saturating_add(self.origin);
        let (first, end) = (self.grant.bytes.start as i64, self.grant.bytes.end as i64);
        if start < first || start > end - size as i64 {
            let elements = [first, end].map(|byte| (byte - self.origin) / size as i64);
            return Err(format!("out of bounds, which are {}..{}", elements[0], elements[1]));
        }
        if !self.is_aligned(size) {
            return Err(format!("misaligned for its {size} bytes"));
        }
        Ok(start as usize..start as usize + size)
    }
}

/// The bytes of the smallest element that a program stores to device memory.
fn smallest_store(program: &Program) -> usize {
    let mut smallest = 2 * program.precision.bytes();
    for outer in program.functions.iter().chain([&program.main]).flat_map(|f| &f.body) {
        outer.walk(&mut |statement| {
            if let Statement::Store { to, value, .. } = statement
                && matches!(to.array, Array::Device(_))
            {
                smallest = smallest.min(to.element_bytes(value.ty(), program.precision));
            }
        });
    }
    smallest
}
