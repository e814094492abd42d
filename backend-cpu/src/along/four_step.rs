//! [A four-step transform](crate::across::four_step) as a transform of packed lines.

use crossfft_core::Result;

use super::transform::{Call, LineTransform, Request};
use crate::across;
use crate::node::Node;
use crate::operands::{Arrays, Place};
use crate::pass::Pass;
use crate::recipe::algorithm::FourStep;
use crate::tables::maker::Tables;

pub(super) struct PackedFourStep {
    passes: Node,
    width: usize,
}

impl PackedFourStep {
    pub fn new(tables: &mut Tables, request: &Request, recipe: &FourStep) -> Result<Self> {
        let (Request { transform, aliased, threads, .. }, width) =
            (*request, tables.precision.bytes());
        let line = Pass { aliased, threads, ..Pass::one_line(transform, width) };
        Ok(Self { passes: across::four_step::build(tables, &line, recipe)?, width })
    }
}

impl LineTransform for PackedFourStep {
    fn scratch_bytes(&self, _: usize) -> usize {
        self.passes.scratch_bytes()
    }

    unsafe fn run(&self, from: *mut u8, to: *mut u8, scratch: *mut u8, call: &Call) {
        call.batch.each(from, to, |from, to| {
            let arrays = Arrays::new(
                Place::interleaved(from, self.width),
                Place::interleaved(to, self.width),
            );
            // SAFETY: the passes were planned for one packed line, and the scratch memory is theirs.
            unsafe { self.passes.run(&arrays, scratch, call.team) }
        });
    }
}
