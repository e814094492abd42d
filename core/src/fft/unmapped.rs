//! One direction of a transform as steps, for expressions to be put round.

use super::empty::padded_from_nothing;
use super::{Call, Geometry};
use crate::compose::{Composition, Location};
use crate::mapped::{CallersArray, Unmapped};
use crate::program::Signature;
use crate::{Error, Result};

impl Geometry {
    pub(crate) fn unmapped(&self, inverse: bool) -> Result<Unmapped> {
        let call = if inverse { Call::INVERSE_INTO } else { Call::FORWARD_INTO };
        self.check_result_is_stored(call)?;
        let mut arrays = [&self.signal, &self.spectrum].map(|stored| CallersArray {
            shape: stored.shape.clone(),
            strides: stored.strides.clone(),
            span: stored.span,
        });
        arrays.rotate_left(usize::from(inverse));
        self.check_all_is_written(&arrays[1].shape, inverse)?;

        let (problem, [input, output]) = self.problem(call)?;
        let (steps, mut signature) = if input.len == 0 && !problem.is_empty() {
            padded_from_nothing(&problem)?
        } else {
            let (mut steps, signature) =
                (Composition::new(problem.precision()), Signature::of(&problem));
            steps.push(problem, Location::INPUT, Location::OUTPUT);
            (steps, signature)
        };
        signature.set_spans(input, output)?;
        Ok(Unmapped { steps, signature, arrays })
    }

    fn check_all_is_written(&self, shape: &[usize], inverse: bool) -> Result<()> {
        let given =
            |axis: usize| if inverse { self.logical[axis] } else { self.spectrum_period(axis) };
        match self.axes.iter().find(|&&axis| shape[axis] > given(axis)) {
            Some(&axis) => Err(Error::Invalid(format!(
                "the output's shape is {shape:?}, but the transform writes only {} elements along \
                 axis {axis}; with an expression or a narrow type it must write all",
                given(axis)
            ))),
            None => Ok(()),
        }
    }
}
