//! The check that a composition's steps stay within its operands, scratch regions and tables.
//!
//! Steps run unchecked, so this is what makes a mistake in working them out an error at planning
//! instead of a stray access.

use super::signature::{Layout, Signature};
use crate::compose::{Composition, Slot};
use crate::problem::Placement;
use crate::{Error, Result};

pub(super) fn check(composition: &Composition, whole: &Signature) -> Result<()> {
    let real = composition.precision.bytes() as i128;
    let reach = |layout: Option<&Layout>| {
        layout.map_or(0..0, |layout| layout.reach.start as i128..layout.reach.end as i128)
    };
    let mut arrays = [reach(whole.input.as_ref()), reach(Some(&whole.output))];
    if whole.placement == Placement::InPlace {
        // They have one origin, so a step may name either for the memory of both.
        let [input, output] = &arrays;
        let both = input.start.min(output.start)..input.end.max(output.end);
        arrays = [both.clone(), both];
    }
    for step in composition.steps.iter().filter(|step| !step.problem.is_empty()) {
        let Signature { input, output, factor, .. } = Signature::of(&step.problem);
        for (at, layout) in [
            (Some(step.input), input.as_ref()),
            (step.input_imag, input.as_ref()),
            (Some(step.output), Some(&output)),
            (step.output_imag, Some(&output)),
            (step.factor, factor.as_ref()),
        ] {
            let (Some(at), Some(_)) = (at, layout) else { continue };
            let room = match at.slot {
                Slot::Input | Slot::InputImag => arrays[0].clone(),
                Slot::Output | Slot::OutputImag => arrays[1].clone(),
                Slot::Factor => reach(whole.factor.as_ref()),
                Slot::Scratch(index) => 0..composition.scratch[index] as i128 * real,
                Slot::Table(index) => 0..composition.tables[index].len() as i128 * real,
            };
            let origin = at.offset_bytes(composition.precision, composition.formats) as i128;
            let used = reach(layout);
            if origin + used.start < room.start || origin + used.end > room.end {
                return Err(Error::Invalid(format!(
                    "a bug in crossfft: the step `{step}` leaves bytes {room:?} at {at}"
                )));
            }
        }
    }
    Ok(())
}
