//! Plans shaped like cuFFT's, for porting its code. They run on every backend.
//!
//! As in cuFFT, neither direction is scaled, the last dimension is the innermost and is the one that
//! a real transform halves, and a plan's type fixes the types of its data. Unlike in cuFFT, lengths
//! are checked, and no out-of-place call overwrites its input.
//!
//! ```
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut R2C<B>, x: &[f32], y: &mut [Complex32]) -> Result<()> {
//!     plan.forward_into(x, y)
//! }
//! ```
//!
//! A real-to-complex plan takes no complex input,
//!
//! ```compile_fail,E0277
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut R2C<B>, x: &[Complex32], y: &mut [Complex32]) -> Result<()> {
//!     plan.forward_into(x, y)
//! }
//! ```
//!
//! and has no inverse.
//!
//! ```compile_fail,E0599
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut R2C<B>, x: &[Complex32], y: &mut [f32]) -> Result<()> {
//!     plan.inverse_into(x, y)
//! }
//! ```
//!
//! A complex-to-real plan gives no complex output,
//!
//! ```compile_fail,E0277
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut C2R<B>, x: &[Complex32], y: &mut [Complex32]) -> Result<()> {
//!     plan.inverse_into(x, y)
//! }
//! ```
//!
//! and has no forward transform.
//!
//! ```compile_fail,E0599
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut C2R<B>, x: &[f32], y: &mut [Complex32]) -> Result<()> {
//!     plan.forward_into(x, y)
//! }
//! ```
//!
//! A complex plan takes neither real data
//!
//! ```compile_fail,E0277
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut C2C<B>, x: &[f32], y: &mut [Complex32]) -> Result<()> {
//!     plan.forward_into(x, y)
//! }
//! ```
//!
//! nor the other precision.
//!
//! ```compile_fail,E0277
//! # use crossfft_core::{Complex32, Complex64, FftBackend, Result, classic::*};
//! fn run<B: FftBackend>(plan: &mut C2C<B>, x: &[Complex32], y: &mut [Complex64]) -> Result<()> {
//!     plan.inverse_into(x, y)
//! }
//! ```

use std::marker::PhantomData;

use crate::fft::{Description, Geometry};
use crate::program::Arguments;
use crate::raw::{PlanSet, plan_methods};
use crate::{
    Call, Complex, Complex32, Complex64, Element, Error, FftBackend, Input, Norm, Output, Real,
    Result,
};

/// Complex to complex, in `f32`.
pub type C2C<B> = Plan<Complex32, Complex32, B>;
/// Real to complex, in `f32`.
pub type R2C<B> = Plan<f32, Complex32, B>;
/// Complex to real, in `f32`.
pub type C2R<B> = Plan<Complex32, f32, B>;
/// Complex to complex, in `f64`.
pub type Z2Z<B> = Plan<Complex64, Complex64, B>;
/// Real to complex, in `f64`.
pub type D2Z<B> = Plan<f64, Complex64, B>;
/// Complex to real, in `f64`.
pub type Z2D<B> = Plan<Complex64, f64, B>;

/// An element type that can be transformed to `O`. The trait is sealed.
pub trait TransformsTo<O: Element>: Element<Real = O::Real> {}

impl<T: Real> TransformsTo<Complex<T>> for Complex<T> {}
impl<T: Real> TransformsTo<Complex<T>> for T {}
impl<T: Real> TransformsTo<T> for Complex<T> {}

/// The layout of one side of [`Plan::plan_many`]: cuFFT's `nembed`, `stride` and `dist`.
///
/// Element `[x][y]` of item `b` lies at `b * distance + (x * shape[1] + y) * stride`, and likewise
/// for other ranks. As in cuFFT, `shape[0]` is not used.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Embedding {
    shape: Vec<usize>,
    stride: usize,
    distance: usize,
}

impl Embedding {
    /// Each item lies in an array of this shape.
    pub fn new(shape: impl AsRef<[usize]>, stride: usize, distance: usize) -> Self {
        Self { shape: shape.as_ref().to_vec(), stride, distance }
    }

    /// The strides of the batch and of each dimension of items that have `item` as their shape.
    fn strides(&self, item: &[usize]) -> Result<Vec<isize>> {
        let Self { shape, stride, distance } = self;
        if shape.len() != item.len() || shape.iter().zip(item).skip(1).any(|(room, len)| room < len)
        {
            return Err(Error::Invalid(format!(
                "an item of shape {item:?} does not fit in an embedding of shape {shape:?}"
            )));
        }
        let of_dim =
            |dim: usize| shape[dim + 1..].iter().try_fold(*stride, |s, &n| s.checked_mul(n));
        let strides = [Some(*distance)].into_iter().chain((0..shape.len()).map(of_dim));
        let strides: Option<_> = strides.map(|stride| isize::try_from(stride?).ok()).collect();
        strides.ok_or_else(|| Error::Invalid(format!("the strides of {self:?} overflow")))
    }
}

/// An unscaled transform from `I` to `O`. Name it by one of the six aliases, such as [`R2C`].
#[derive(Debug)]
pub struct Plan<I, O, B: FftBackend> {
    set: PlanSet<B>,
    /// For each direction, as a complex plan's input has one layout whichever way it runs.
    geometries: [Geometry; 2],
    types: PhantomData<(I, O)>,
}

impl<I: TransformsTo<O>, O: Element, B: FftBackend> Plan<I, O, B> {
    /// `batch` transforms of length `n`, one after another.
    pub fn plan_1d(device: &B, n: usize, batch: usize) -> Result<Self> {
        Self::batched(device, &[batch, n], 1)
    }

    /// One transform of `nx` rows of `ny`.
    pub fn plan_2d(device: &B, nx: usize, ny: usize) -> Result<Self> {
        Self::batched(device, &[nx, ny], 2)
    }

    /// One transform of shape `[nx, ny, nz]`.
    pub fn plan_3d(device: &B, nx: usize, ny: usize, nz: usize) -> Result<Self> {
        Self::batched(device, &[nx, ny, nz], 3)
    }

    /// Transforms along the last dimension of `shape`; all the others are the batch.
    pub fn plan_1d_batched(device: &B, shape: impl AsRef<[usize]>) -> Result<Self> {
        Self::batched(device, shape.as_ref(), 1)
    }

    /// Transforms over the last two dimensions of `shape`; all the others are the batch.
    pub fn plan_2d_batched(device: &B, shape: impl AsRef<[usize]>) -> Result<Self> {
        Self::batched(device, shape.as_ref(), 2)
    }

    /// Transforms over the last three dimensions of `shape`; all the others are the batch.
    pub fn plan_3d_batched(device: &B, shape: impl AsRef<[usize]>) -> Result<Self> {
        Self::batched(device, shape.as_ref(), 3)
    }

    /// `batch` transforms of shape `n`, of any rank. A side with no embedding is packed.
    pub fn plan_many(
        device: &B,
        n: impl AsRef<[usize]>,
        input: Option<Embedding>,
        output: Option<Embedding>,
        batch: usize,
    ) -> Result<Self> {
        let n = n.as_ref();
        let strides = |embedding: Option<Embedding>, halved: bool| {
            let mut item = n.to_vec();
            if let Some(last) = item.last_mut().filter(|_| halved) {
                *last = *last / 2 + 1;
            }
            embedding.map(|embedding| embedding.strides(&item)).transpose()
        };
        let strides = [strides(input, !O::IS_COMPLEX)?, strides(output, !I::IS_COMPLEX)?];
        Self::new(device, &[&[batch], n].concat(), n.len(), strides)
    }

    fn batched(device: &B, shape: &[usize], rank: usize) -> Result<Self> {
        Self::new(device, shape, rank, [None, None])
    }

    /// `strides` are the input's and the output's.
    fn new(
        device: &B,
        shape: &[usize],
        rank: usize,
        strides: [Option<Vec<isize>>; 2],
    ) -> Result<Self> {
        let real = !(I::IS_COMPLEX && O::IS_COMPLEX);
        let mut description = Description {
            real,
            shape: shape.into(),
            axes: Some((-(rank as isize)..0).collect()),
            strides: strides.map(|strides| strides.map(Into::into)),
            norm: Norm::None,
            ..Description::default()
        };
        let forward = Geometry::new(&description, O::Real::PRECISION)?;
        description.strides.reverse();
        let geometries = [forward, Geometry::new(&description, O::Real::PRECISION)?];
        let set = PlanSet::new(device, &Default::default());
        let mut plan = Self { set, geometries, types: PhantomData };
        let call = if O::IS_COMPLEX { Call::FORWARD_INTO } else { Call::INVERSE_INTO };
        plan.geometries[usize::from(call.inverse)].prepare(&mut plan.set, call)?;
        Ok(plan)
    }

    /// Waits for the work queued on the device, then frees the plan. Dropping a plan is as safe,
    /// but cannot report that some of that work failed, or that the backend could not free it.
    pub fn destroy(self) -> Result<()> {
        self.set.destroy()
    }

    plan_methods!();

    #[inline(always)]
    fn run(&mut self, inverse: bool, arguments: Arguments<'_, B>) -> Result<()> {
        self.geometries[usize::from(inverse)].run(&mut self.set, inverse, arguments)
    }
}

impl<I: TransformsTo<Complex<T>>, T: Real, B: FftBackend> Plan<I, Complex<T>, B> {
    /// `cufftExecR2C` or `cufftExecD2Z`, or a complex transform with `CUFFT_FORWARD`.
    pub fn forward_into(
        &mut self,
        input: &(impl Input<I, B> + ?Sized),
        output: &mut (impl Output<Complex<T>, B> + ?Sized),
    ) -> Result<()> {
        self.run(false, Arguments::new(input, output))
    }

    /// The same in place. Real rows are padded to `2 * (n / 2 + 1)` numbers.
    pub fn forward(&mut self, data: &mut (impl Output<I, B> + ?Sized)) -> Result<()> {
        self.run(false, Arguments::in_place(data))
    }
}

impl<T: Real, O: Element, B: FftBackend> Plan<Complex<T>, O, B>
where
    Complex<T>: TransformsTo<O>,
{
    /// `cufftExecC2R` or `cufftExecZ2D`, or a complex transform with `CUFFT_INVERSE`.
    pub fn inverse_into(
        &mut self,
        input: &(impl Input<Complex<T>, B> + ?Sized),
        output: &mut (impl Output<O, B> + ?Sized),
    ) -> Result<()> {
        self.run(true, Arguments::new(input, output))
    }

    /// The same in place. Real rows are padded to `2 * (n / 2 + 1)` numbers.
    pub fn inverse(&mut self, data: &mut (impl Output<O, B> + ?Sized)) -> Result<()> {
        self.run(true, Arguments::in_place(data))
    }
}
