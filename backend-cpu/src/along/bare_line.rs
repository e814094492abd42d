//! A whole plan that is one packed line on one thread. The loops and arrays of a
//! [`Node`](crate::node::Node) would take as long as a short line does.

use std::any::Any;
use std::sync::Arc;

use super::straight_line::StraightLineTransform;
use super::transform::{Call, SharedTransform};

#[derive(Clone)]
pub(crate) enum BareLine {
    /// So short that even a virtual call counts.
    Straight(Arc<StraightLineTransform>),
    Other(SharedTransform),
}

impl BareLine {
    pub fn new(transform: &SharedTransform) -> Self {
        let any: Arc<dyn Any + Send + Sync> = transform.clone();
        any.downcast().map_or_else(|_| Self::Other(transform.clone()), Self::Straight)
    }

    /// # Safety
    /// As for [`LineTransform::run`](super::transform::LineTransform::run), with one line.
    #[inline(always)]
    pub unsafe fn run(&self, from: *mut u8, to: *mut u8, scratch: *mut u8) {
        // SAFETY: both ask just that.
        unsafe {
            match self {
                Self::Straight(line) => line.run_line(from, to),
                Self::Other(line) => line.run(from, to, scratch, &Call::ALONE),
            }
        }
    }
}
