//! Transforms on the caller's own queue and buffers, with no copy.
//!
//! [`OpenCl::from_queue`] takes the queue, [`OpenCl::view`] and [`OpenCl::view_mut`] the buffers,
//! and [`OpenCl::after`] a wait list. They take the types of the [object model](crate::objects),
//! which adopts raw handles; the modules here take those of other crates.

pub mod opencl3_0_12;

use crossfft_core::{Error, Result, Storage, View, ViewMut};

use crate::OpenCl;
use crate::objects::{Buffer, Event, MemoryFlags};

impl OpenCl {
    /// The caller's buffer as an input of this handle's plans.
    pub fn view<'a, E: Storage>(&self, buffer: &'a Buffer<E>) -> Result<View<'a, E, Self>> {
        self.lend(buffer)
    }

    /// The caller's buffer as an output of this handle's plans. If it overlaps another operand of
    /// a call, as its clones and sub-buffers can, the values in both are unspecified.
    pub fn view_mut<'a, E: Storage>(
        &self,
        buffer: &'a mut Buffer<E>,
    ) -> Result<ViewMut<'a, E, Self>> {
        self.lend_mut(buffer)
    }

    /// Holds back what `work` queues on this handle until `wait` is over, and gives the event of
    /// its end. It does not block.
    pub fn after(&self, wait: &[Event], work: impl FnOnce() -> Result<()>) -> Result<Event> {
        if !wait.is_empty() {
            self.queue().barrier(wait)?;
        }
        work()?;
        let done = self.queue().marker(&[])?;
        self.queue().flush()?;
        Ok(done)
    }

    fn lend<'a, E: Storage>(&self, buffer: &Buffer<E>) -> Result<View<'a, E, Self>> {
        self.check(buffer, MemoryFlags::WRITE_ONLY)?;
        // SAFETY: the view holds the buffer, which is this context's and covers the elements. A
        // write through another handle changes only device memory, which no reference covers.
        Ok(unsafe { View::from_memory(self.clone(), buffer.cast(), 0, buffer.len()) })
    }

    fn lend_mut<'a, E: Storage>(&self, buffer: &Buffer<E>) -> Result<ViewMut<'a, E, Self>> {
        // A transform of several passes reads its output.
        self.check(buffer, MemoryFlags::WRITE_ONLY | MemoryFlags::READ_ONLY)?;
        // SAFETY: as in `lend`.
        Ok(unsafe { ViewMut::from_memory(self.clone(), buffer.cast(), 0, buffer.len()) })
    }

    fn check<E: Storage>(&self, buffer: &Buffer<E>, barred: MemoryFlags) -> Result<()> {
        self.context().check_same(buffer.memory().context(), "buffer")?;
        if !buffer.memory().is_aligned(align_of::<E>()) {
            let message = format!("the buffer is not aligned to {} bytes", align_of::<E>());
            return Err(Error::Invalid(message));
        }
        match buffer.memory().flags()? & barred {
            none if none.is_empty() => Ok(()),
            flags => Err(Error::Invalid(format!("kernels cannot use a buffer of {flags:?} here"))),
        }
    }
}
