//! What lies between the two expressions, as steps that know nothing of them.

use crate::backend::PlanOptions;
use crate::compose::{Composition, packed_strides};
use crate::fft::{Description, Geometry};
use crate::problem::{Domain, Problem};
use crate::program::{Signature, Span};
use crate::{Convolution, DeviceInfo, Precision, Result, Stft};

/// One direction of a transform as the caller described it. `domain` is that of the signal.
#[derive(Clone, Debug)]
pub(super) enum Operation {
    Fourier { description: Box<Description>, options: PlanOptions, inverse: bool },
    ShortTime { builder: Stft, domain: Domain, inverse: bool },
    Convolution { builder: Convolution, domain: Domain },
    Raw { problem: Problem, options: PlanOptions },
}

/// An operation from one array to another.
pub(crate) struct Unmapped {
    pub steps: Composition,
    pub signature: Signature,
    /// The input and the output.
    pub arrays: [CallersArray; 2],
}

/// The whole of the input or the output, of which the steps may use only a part.
#[derive(Clone, Debug)]
pub(crate) struct CallersArray {
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub span: Span,
}

impl CallersArray {
    /// The length must not overflow.
    pub(crate) fn packed(shape: &[usize]) -> Self {
        let (strides, len) = packed_strides(shape);
        Self { shape: shape.to_vec(), strides, span: Span::packed(len) }
    }

    pub(super) fn is_packed(&self) -> bool {
        self.strides == packed_strides(&self.shape).0
    }
}

impl Operation {
    pub(super) fn options(&self) -> &PlanOptions {
        match self {
            Self::Fourier { options, .. } | Self::Raw { options, .. } => options,
            Self::ShortTime { builder, .. } => &builder.options,
            Self::Convolution { builder, .. } => &builder.options,
        }
    }

    /// The steps, with the input or the output taken to be packed whatever its strides, where
    /// `packs` says so.
    pub(super) fn unmapped(
        &self,
        device: &DeviceInfo,
        precision: Precision,
        packs: [bool; 2],
    ) -> Result<Unmapped> {
        match self {
            &Self::Fourier { ref description, inverse, .. } => {
                let mut description = Description::clone(description);
                for side in (0..2).filter(|&side| packs[side]) {
                    description.strides[side ^ usize::from(inverse)] = None;
                }
                Geometry::new(&description, precision)?.unmapped(inverse)
            }
            Self::Raw { problem, .. } => super::raw::unmapped(problem, packs),
            Self::ShortTime { builder, domain, inverse } => {
                builder.unmapped(device, precision, *domain, *inverse)
            }
            Self::Convolution { builder, domain } => {
                builder.geometry(precision, *domain)?.unmapped()
            }
        }
    }
}
