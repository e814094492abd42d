//! All that a recipe depends on, besides its problem.

use crossfft_core::Precision;
use crossfft_cpu_simd::Kernels;

use super::fitted::FITTED;
use super::weights::{Model, Weights};
use crate::isa::InstructionSet;

/// A processor and a precision. The processor need not be this one.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    /// The widest instruction set to use.
    pub set: InstructionSet,
    pub precision: Precision,
    pub model: &'a Model,
}

/// One instruction set of a target: what its kernels are, and how long they take.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub set: InstructionSet,
    pub kernels: &'static Kernels,
    pub weights: &'a Weights,
}

impl<'a> Target<'a> {
    pub fn new(set: InstructionSet, precision: Precision) -> Self {
        Self { set, precision, model: &FITTED }
    }

    /// The bytes of a real number.
    pub fn width(&self) -> usize {
        self.precision.bytes()
    }

    /// The bytes of a complex number.
    pub fn element(&self) -> usize {
        2 * self.width()
    }

    pub fn unit(&self, set: InstructionSet) -> Unit<'a> {
        let weights = match set {
            InstructionSet::Scalar => &self.model.scalar,
            InstructionSet::Simd128 | InstructionSet::Neon | InstructionSet::Avx2 => {
                &self.model.avx2
            }
            InstructionSet::Avx512 => &self.model.avx512,
        };
        Unit { set, kernels: set.kernels(self.precision), weights }
    }

    pub fn widest(&self) -> Unit<'a> {
        self.unit(self.set)
    }

    /// The widest instruction set and all that it implies, down to the scalar one.
    pub fn units(&self) -> impl Iterator<Item = Unit<'a>> {
        std::iter::successors(Some(self.set), |set| set.narrower()).map(|set| self.unit(set))
    }

    /// The same without the scalar one, unless there is no other.
    pub fn vector_units(&self) -> impl Iterator<Item = Unit<'a>> {
        self.units().filter(|unit| unit.set == self.set || unit.set != InstructionSet::Scalar)
    }
}
