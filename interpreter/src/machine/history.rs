//! The last write to each cell of an array, and every read since: all that an access can race with.

use super::order::{Access, Order};

/// Whether an access reads or writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Read,
    Write,
}

impl Action {
    pub fn verb(self) -> &'static str {
        if self == Self::Read { "reads" } else { "writes" }
    }
}

/// An access, and the place in [`History::reads`] of the next on its cell's list, plus one.
#[derive(Clone, Copy, Default)]
struct Link {
    access: Access,
    next: u32,
}

pub(super) struct History {
    /// The last write to each cell, at time zero if there is none. It heads the list of reads.
    writes: Vec<Link>,
    reads: Vec<Link>,
}

impl History {
    pub fn new(cells: usize) -> Self {
        Self { writes: vec![Link::default(); cells], reads: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.writes.fill(Link::default());
        self.reads.clear();
    }

    #[inline]
    pub fn is_written(&self, cell: usize) -> bool {
        self.writes[cell].access.time > 0
    }

    /// Adds the access that a lane makes now, or says what it races with.
    #[inline]
    pub fn record(
        &mut self,
        cell: usize,
        action: Action,
        lane: usize,
        order: &Order,
    ) -> Result<(), String> {
        let Link { access: last_write, mut next } = self.writes[cell];
        if last_write.time > 0 && !order.is_before(last_write, lane) {
            return Err(race("write", last_write));
        }
        let access = order.access(lane);
        if action == Action::Read {
            self.reads.push(Link { access, next });
            self.writes[cell].next = self.reads.len() as u32;
            return Ok(());
        }
        while next > 0 {
            let read = self.reads[next as usize - 1];
            if !order.is_before(read.access, lane) {
                return Err(race("read", read.access));
            }
            next = read.next;
        }
        self.writes[cell] = Link { access, next: 0 };
        Ok(())
    }
}

#[cold]
fn race(noun: &str, other: Access) -> String {
    format!("in a race with a {noun} by {other}")
}
