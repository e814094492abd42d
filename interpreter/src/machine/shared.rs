//! The shared memory of the running cluster.

use crossfft_kernels::tree::{Program, Type};

use super::history::{Action, History};
use super::order::Order;

/// One shared array, for each group of a cluster in turn.
pub(super) struct SharedArray {
    element: Type,
    element_bytes: usize,
    /// The elements of one group.
    len: usize,
    groups: usize,
    pub bytes: Vec<u8>,
    history: History,
}

impl SharedArray {
    pub fn all_of(program: &Program) -> Vec<Self> {
        let groups = program.group.cluster;
        let arrays = program.shared.iter().map(|array| {
            let (element, len) = (array.element, array.len);
            let element_bytes = element.bytes(program.precision);
            let (bytes, history) =
                (vec![0; groups * len * element_bytes], History::new(groups * len));
            Self { element, element_bytes, len, groups, bytes, history }
        });
        arrays.collect()
    }

    /// Forgets what the last cluster did.
    pub fn clear(&mut self) {
        self.history.clear();
    }

    /// Checks and records a lane's access to an element of the group at `rank`. Returns the place
    /// of its first byte, or what is wrong.
    #[inline]
    pub fn reach(
        &mut self,
        (rank, index): (usize, i64),
        ty: Type,
        action: Action,
        lane: usize,
        order: &Order,
    ) -> Result<usize, String> {
        if ty != self.element {
            return Err(format!("as a {ty:?}, though it holds a {:?}", self.element));
        }
        if rank >= self.groups || !(0..self.len as i64).contains(&index) {
            return Err(format!(
                "out of bounds: {} groups have {} elements",
                self.groups, self.len
            ));
        }
        let cell = rank * self.len + index as usize;
        if action == Action::Read && !self.history.is_written(cell) {
            return Err("that was never written".into());
        }
        self.history.record(cell, action, lane, order)?;
        Ok(cell * self.element_bytes)
    }
}
