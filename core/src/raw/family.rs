//! What a plan and its clones have planned since they parted.

use std::sync::{Mutex, PoisonError};

use crate::program::Program;
use crate::{FftBackend, Result};

/// Programs by their numbers. They are never run: each member runs a clone.
pub(super) struct Family<B: FftBackend>(Mutex<Vec<(usize, Program<B>)>>);

impl<B: FftBackend> Default for Family<B> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<B: FftBackend> Family<B> {
    /// The program numbered `slot`. Only the first member to ask builds it; the others wait for that.
    pub(super) fn program(
        &self,
        device: &B,
        slot: usize,
        build: impl FnOnce() -> Result<Program<B>>,
    ) -> Result<Program<B>> {
        let mut programs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match programs.iter().find(|known| known.0 == slot) {
            Some((_, program)) => program.try_clone(device),
            None => programs.push_mut((slot, build()?)).1.try_clone(device),
        }
    }
}
