//! [`DistributedFft`], the builder. It only records; planning checks.

use std::marker::PhantomData;

use crossfft_core::backend::PlanOptions;
use crossfft_core::{Complex, Effort, Engine, FftBackend, Norm, Real, Result, mode};

use super::{DistributedPlan, Ranks};

/// How an array is cut into the ranks' boxes. Lengths need not be multiples of the ranks, and a
/// rank may be left with nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decomposition {
    /// Along the first dimension. It takes the fewest exchanges, but has work for no more ranks than
    /// that dimension is long.
    #[default]
    Slab,
    /// Along the first two of three dimensions, on the squarest grid of ranks. In 2-D, or for a
    /// prime number of ranks, it is `Slab`.
    Pencil,
    /// Along the first two dimensions into this many parts, whose product is the number of ranks.
    Grid([usize; 2]),
}

/// What every rank must agree on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Description {
    pub shape: Vec<usize>,
    pub decomposition: Decomposition,
    pub transposed: bool,
    pub norm: Norm,
}

/// Describes a transform over all axes of a distributed 2-D or 3-D array, and plans it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct DistributedFft<M> {
    description: Description,
    options: PlanOptions,
    mode: PhantomData<M>,
}

impl DistributedFft<mode::Complex> {
    /// A transform of a complex signal whose whole shape is this.
    pub fn complex(shape: impl AsRef<[usize]>) -> Self {
        Self::new(shape.as_ref())
    }

    /// Plans both directions, with this rank's work on `device`. The call is collective.
    ///
    /// # Errors
    /// On every rank, if the ranks differ in the description or the precision, or if any cannot
    /// plan. They may differ in their devices, engines and efforts.
    pub fn plan<T: Real, B: FftBackend>(
        &self,
        ranks: &Ranks,
        device: &B,
    ) -> Result<DistributedPlan<Complex<T>, B>> {
        DistributedPlan::new(&self.description, &self.options, ranks, device)
    }
}

impl DistributedFft<mode::Real> {
    /// A transform of a real signal whose whole shape is this. The spectrum has `n / 2 + 1` bins
    /// along the last axis.
    pub fn real(shape: impl AsRef<[usize]>) -> Self {
        Self::new(shape.as_ref())
    }

    /// Plans both directions, with this rank's work on `device`. The call is collective.
    ///
    /// # Errors
    /// On every rank, if the ranks differ in the description or the precision, or if any cannot
    /// plan. They may differ in their devices, engines and efforts.
    pub fn plan<T: Real, B: FftBackend>(
        &self,
        ranks: &Ranks,
        device: &B,
    ) -> Result<DistributedPlan<T, B>> {
        DistributedPlan::new(&self.description, &self.options, ranks, device)
    }
}

impl<M> DistributedFft<M> {
    fn new(shape: &[usize]) -> Self {
        let description = Description { shape: shape.to_vec(), ..Description::default() };
        Self { description, options: PlanOptions::default(), mode: PhantomData }
    }

    /// Sets how the array is cut.
    pub fn decomposition(mut self, decomposition: Decomposition) -> Self {
        self.description.decomposition = decomposition;
        self
    }

    /// Leaves the spectrum as the last phase has it, which saves an exchange each way: whole along
    /// the first dimension, and cut along those after it. Only the ranks' boxes change; the axes
    /// keep their order in memory.
    pub fn transposed(mut self, transposed: bool) -> Self {
        self.description.transposed = transposed;
        self
    }

    /// Sets which direction is scaled.
    pub fn norm(mut self, norm: Norm) -> Self {
        self.description.norm = norm;
        self
    }

    /// Forces one of the device's implementations.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.options.engine = engine;
        self
    }

    /// Sets how much time planning may take.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.options.effort = effort;
        self
    }
}
