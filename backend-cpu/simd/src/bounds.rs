//! Asserts, in a build with debug assertions, that each load and store of a kernel is in bounds.
//!
//! Before a thread runs kernels it is given a [`Permit`] for the arrays of the call. Beyond those
//! it may read only the tables that it has just opened. In other builds all of this does nothing.

use std::cell::RefCell;
use std::ops::Range;

/// Whether accesses are checked.
pub const CHECKED: bool = cfg!(debug_assertions);

/// The most tables that one kernel reads.
const OPEN_TABLES: usize = 2;

/// The addresses that kernels may touch.
#[derive(Clone, Debug, Default)]
pub struct Permit {
    /// The two planes of the input, and the factor.
    pub readable: [Range<usize>; 3],
    /// The two planes of the output, and those of an input that may be overwritten.
    pub writable: [Range<usize>; 4],
    /// The workspace, up to the end of the running task's share.
    pub scratch: Range<usize>,
}

#[derive(Default)]
struct State {
    permit: Permit,
    /// The most recently opened first.
    tables: [Range<usize>; OPEN_TABLES],
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Gives this thread the permit that `make` returns.
#[inline(always)]
pub fn permit(make: impl FnOnce() -> Permit) {
    if CHECKED {
        STATE.set(State { permit: make(), ..State::default() });
    }
}

/// This thread's permit, to be handed to the threads that help it.
#[inline(always)]
pub fn current() -> Option<Permit> {
    CHECKED.then(|| STATE.with_borrow(|state| state.permit.clone()))
}

/// Sets where the scratch memory of the task that is about to run ends.
#[inline(always)]
pub fn end_scratch_at(end: impl FnOnce() -> *const u8) {
    if CHECKED {
        STATE.with_borrow_mut(|state| state.permit.scratch.end = end().addr());
    }
}

#[inline(always)]
pub(crate) fn permit_table(table: Range<usize>) {
    #[inline(never)]
    fn remember(table: Range<usize>) {
        STATE.with_borrow_mut(|state| {
            state.tables.rotate_right(1);
            state.tables[0] = table;
        });
    }
    if CHECKED {
        remember(table);
    }
}

#[inline(always)]
pub(crate) fn check_read(start: *const u8, bytes: usize) {
    if CHECKED {
        check(start.addr(), bytes, false);
    }
}

#[inline(always)]
pub(crate) fn check_write(start: *mut u8, bytes: usize) {
    if CHECKED {
        check(start.addr(), bytes, true);
    }
}

#[inline(never)]
fn check(start: usize, bytes: usize, is_write: bool) {
    STATE.with_borrow(|State { permit, tables }| {
        let holds = |range: &Range<usize>| range.start <= start && start + bytes <= range.end;
        let writable = holds(&permit.scratch) || permit.writable.iter().any(holds);
        let readable = || permit.readable.iter().chain(tables).any(holds);
        assert!(
            writable || !is_write && readable(),
            "a kernel {} {bytes} bytes at {start:x}, outside {permit:x?} and the tables {tables:x?}",
            if is_write { "writes" } else { "reads" },
        );
    });
}
