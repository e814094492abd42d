//! Puts each map where it costs least.
//!
//! A map is *fused* if every step that reads the input, or writes the output, applies it on the way.
//! Otherwise it is *apart*: a copy of its own, between the caller's array and a packed one in the
//! workspace. Only the backend knows whether it takes a step with a map, so the ways are tried in turn.

use super::{CallersArray, Operation, Unmapped};
use crate::compose::{Location, Step, packed_strides};
use crate::formula::{Format, Map};
use crate::problem::{Dim, Domain, Kind, Op, Placement};
use crate::program::{Layout, Program};
use crate::{Error, FftBackend, Precision, Result};

/// Whether the input's map is apart, and whether the output's is, from the most that could be saved.
const WAYS: [[bool; 2]; 4] = [[false, false], [true, false], [false, true], [true, true]];

/// The program of an operation with these maps on its input and its output, which are these arrays.
pub(super) fn program<B: FftBackend>(
    device: &B,
    operation: &Operation,
    precision: Precision,
    maps: &[Option<Map>; 2],
    arrays: &[CallersArray; 2],
) -> Result<Program<B>> {
    let attempt = |are_apart: [bool; 2]| {
        let mut unmapped = operation.unmapped(device.info(), precision, are_apart)?;
        for (side, map) in [Side::Input, Side::Output].into_iter().zip(maps) {
            match map {
                Some(map) if are_apart[side as usize] => {
                    side.set_apart(&mut unmapped, map, &arrays[side as usize])?;
                }
                Some(map) => side.fuse(&mut unmapped, map)?,
                None => {}
            }
        }
        Program::composed(device, unmapped.steps, unmapped.signature, operation.options())
    };
    let is_possible =
        |way: &[bool; 2]| way.iter().zip(maps).all(|(apart, map)| !apart || map.is_some());
    let mut outcome = Err(declined());
    for way in WAYS.into_iter().filter(is_possible) {
        outcome = attempt(way);
        if !matches!(outcome, Err(Error::Unsupported(_))) {
            break;
        }
    }
    outcome
}

fn declined() -> Error {
    Error::Unsupported("the expression cannot be fused".into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Input,
    Output,
}

impl Side {
    fn location(self) -> Location {
        if self == Self::Input { Location::INPUT } else { Location::OUTPUT }
    }

    /// The type of the elements that the transform has on this side, and that of the stored ones.
    fn domains(self, map: &Map) -> [Domain; 2] {
        if self == Self::Input { [map.gives(), map.takes] } else { [map.takes, map.gives()] }
    }

    fn layout(self, unmapped: &mut Unmapped) -> &mut Layout {
        match self {
            Self::Input => unmapped.signature.input.as_mut().expect("a transform has an input"),
            Self::Output => &mut unmapped.signature.output,
        }
    }

    /// The format and size of a stored element. The composition's locations then count such numbers.
    fn set_format(self, unmapped: &mut Unmapped, map: &Map) -> (Format, usize) {
        unmapped.steps.formats[self as usize] = map.format;
        (map.format, self.domains(map)[1].parts() * map.format.bytes(unmapped.steps.precision))
    }

    fn fuse(self, unmapped: &mut Unmapped, map: &Map) -> Result<()> {
        if map.uses_places() && !unmapped.arrays[self as usize].is_packed() {
            return Err(declined());
        }
        let element = self.set_format(unmapped, map);
        let layout = self.layout(unmapped);
        let origin = layout.origin / layout.element_bytes;
        *layout = layout.resized(element)?;

        let ([computed, stored], slot) = (self.domains(map), self.location().slot);
        for step in &mut unmapped.steps.steps {
            if !locations(step).any(|at| at.slot == slot) {
                continue;
            }
            if !self.takes_map(step, map) {
                return Err(declined());
            }
            let at = if self == Self::Input { &mut step.input } else { &mut step.output };
            let elements = at.offset / computed.parts() as isize;
            *at = self.location().moved(elements, stored);
            let origin = if map.uses_places() { origin.wrapping_add_signed(elements) } else { 0 };
            // SAFETY: the step reaches whole elements of the caller's array, from this origin.
            unsafe { step.problem.set_map(self as usize, Map { origin, ..map.clone() }) };
        }
        Ok(())
    }

    /// Whether a step uses the caller's array only as this side of itself, in whole elements.
    fn takes_map(self, step: &mut Step, map: &Map) -> bool {
        let (kind, slot) = (step.problem.kind(), self.location().slot);
        let (at, domain, barred) = match self {
            Self::Input => (step.input, kind.input_domain(), Placement::Destructive),
            Self::Output => (step.output, kind.output_domain(), Placement::InPlace),
        };
        let problem = &step.problem;
        let is_plain = problem.placement() != barred
            && !problem.has_split_input()
            && !problem.has_split_output();
        // A copy of a part of the array does not know the places of its elements.
        let knows_places = !matches!(kind, Kind::Pointwise(_));
        is_plain
            && at.slot == slot
            && domain == self.domains(map)[0]
            && at.offset % domain.parts() as isize == 0
            && (knows_places || !map.uses_places())
            && locations(step).filter(|at| at.slot == slot).count() == 1
    }

    /// `unmapped` is for a packed array on this side, which becomes a scratch region.
    fn set_apart(self, unmapped: &mut Unmapped, map: &Map, array: &CallersArray) -> Result<()> {
        let (computed, slot) = (self.domains(map)[0], self.location().slot);
        let (packed, len) = packed_strides(&array.shape);
        let scratch = unmapped.steps.scratch(len, computed);
        let layout = self.layout(unmapped);
        let origin = scratch.moved((layout.origin / layout.element_bytes) as isize, computed);
        for at in unmapped.steps.steps.iter_mut().flat_map(locations).filter(|at| at.slot == slot) {
            *at = origin.moved(at.offset, Domain::Real);
        }

        let dims = array.shape.iter().copied().zip(array.strides.iter().copied());
        let element = self.set_format(unmapped, map);
        let copied = dims.clone().zip(packed).map(|((len, own), packed)| match self {
            Self::Input => Dim::new(len, own, packed),
            Self::Output => Dim::new(len, packed, own),
        });
        let ends = match self {
            Self::Input => [Location::INPUT, scratch],
            Self::Output => [scratch, Location::OUTPUT],
        };
        let copy = unmapped.steps.map(Op::Copy, computed, copied, ends)?;
        // SAFETY: the copy covers the array that the map was traced for.
        unsafe { copy.problem.set_map(self as usize, map.clone()) };
        if self == Self::Input {
            unmapped.steps.steps.rotate_right(1);
        }

        let layout = self.layout(unmapped);
        *layout = Layout::of_elements(element, false, dims.collect());
        layout.set_span(array.span)
    }
}

fn locations(step: &mut Step) -> impl Iterator<Item = &mut Location> {
    let optional = [&mut step.input_imag, &mut step.output_imag, &mut step.factor];
    [&mut step.input, &mut step.output].into_iter().chain(optional.into_iter().flatten())
}
