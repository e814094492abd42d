//! [`DistributedPlan`]: the phases of both directions, and the memory that they share.

use std::fmt;
use std::ops::Range;

use crossfft_core::backend::PlanOptions;
use crossfft_core::raw::RawPlan;
use crossfft_core::{Complex, DeviceKind, Element, Error, FftBackend, Real, Result, Workspace};

use super::Ranks;
use super::block::Block;
use super::builder::Description;
use super::local_phase::{Context, LocalPhase};
use super::route::{self, Phase};
use crate::Device;

/// A slice should stay in a processor's cache, or be worth the trip to another device.
const SLICE_BYTES: [i64; 2] = [2 << 20, 32 << 20];

/// One rank's part of a planned transform between a signal of `E` and its spectrum.
///
/// Besides the caller's two arrays, a rank holds one of about their size, and a few slices.
pub struct DistributedPlan<E: Element, B: FftBackend = Device> {
    ranks: Ranks,
    number: i64,
    shape: Vec<usize>,
    signal: Block,
    spectrum: Block,
    /// Forward, then inverse.
    phases: [Vec<LocalPhase<B>>; 2],
    work: Vec<Complex<E::Real>>,
    scratch: Vec<Complex<E::Real>>,
    workspace: Workspace<B>,
}

impl<E: Element, B: FftBackend> DistributedPlan<E, B> {
    pub(super) fn new(
        description: &Description,
        options: &PlanOptions,
        ranks: &Ranks,
        device: &B,
    ) -> Result<Self> {
        let Description { shape, decomposition, transposed, norm } = description;
        let (domain, precision) =
            (if E::IS_COMPLEX { "complex" } else { "real" }, E::Real::PRECISION);
        let order = if *transposed { "transposed" } else { "not transposed" };
        ranks.check_same(&format!(
            "{domain} {precision} {shape:?} ({decomposition:?}, {order}, norm {norm})"
        ))?;
        let slice_bytes =
            ranks.net.minimum(SLICE_BYTES[usize::from(device.info().kind != DeviceKind::Cpu)])?;
        ranks.agree(Self::local(description, options, ranks, device, slice_bytes as usize))
    }

    /// Plans this rank's part. Until the work array is agreed on, an error is the same on every rank.
    fn local(
        description: &Description,
        options: &PlanOptions,
        ranks: &Ranks,
        device: &B,
        slice_bytes: usize,
    ) -> Result<Self> {
        let number = ranks.number_plan();
        let (shape, rank) = (&description.shape, description.shape.len());
        let mut bins = padded(shape)?;
        let halved = (!E::IS_COMPLEX).then(|| (rank - 1, shape[rank - 1]));
        halved.into_iter().for_each(|(axis, len)| bins[axis] = len / 2 + 1);
        let grid = route::grid(description.decomposition, rank, ranks.count())?;
        let forward = route::phases(bins, rank, grid, description.transposed);
        let last = forward.len() - 1;

        let [mut signal, between, spectrum] = [forward[0].from, forward[0].to, forward[last].to]
            .map(|layout| layout.block(ranks.rank()));
        halved.into_iter().for_each(|(axis, len)| signal.0[axis] = 0..len);
        // Even a rank with nothing lists every slice, so the size is refused before that.
        let work = ranks.agree(zeros(if last == 0 { 0 } else { between.len() }))?;

        let plan = |inverse: bool, scaling, phases: &[Phase]| {
            let (net, precision) = (&*ranks.net, E::Real::PRECISION);
            let context =
                Context { net, device, options, precision, inverse, scaling, halved, slice_bytes };
            let local =
                |(index, phase)| LocalPhase::new(&context, phase, index > 0 && index < last);
            phases.iter().enumerate().map(local).collect::<Result<Vec<_>>>()
        };
        let inverse: Vec<_> = forward.iter().rev().map(Phase::reversed).collect();
        let scalings = description.norm.scalings();
        let mut phases = [plan(false, scalings.0, &forward)?, plan(true, scalings.1, &inverse)?];
        let workspace = Workspace::new(device);
        for plan in phases.iter_mut().flatten().flat_map(|local| &mut local.plans) {
            workspace.reserve(plan.workspace_bytes())?;
            plan.set_workspace(&workspace)?;
        }
        let scratch =
            zeros(phases.iter().flatten().map(LocalPhase::scratch_len).max().unwrap_or(0))?;
        Ok(Self {
            ranks: ranks.clone(),
            number,
            shape: shape.clone(),
            signal,
            spectrum,
            phases,
            work,
            scratch,
            workspace,
        })
    }

    /// Writes this rank's box of the spectrum. The call is collective, and `signal` is kept.
    ///
    /// # Errors
    /// On every rank, if any device or message fails. Also, and with nothing written, if a slice on
    /// any has the wrong length, or if the ranks run different plans or directions.
    pub fn forward_into(&mut self, signal: &[E], spectrum: &mut [Complex<E::Real>]) -> Result<()> {
        self.check(false, signal.len(), spectrum.len())?;
        self.run(false, bytemuck::cast_slice(signal), bytemuck::cast_slice_mut(spectrum))
    }

    /// Writes this rank's box of the signal. The call is collective, and `spectrum` is kept.
    ///
    /// # Errors
    /// As for [`forward_into`](Self::forward_into).
    pub fn inverse_into(&mut self, spectrum: &[Complex<E::Real>], signal: &mut [E]) -> Result<()> {
        self.check(true, signal.len(), spectrum.len())?;
        self.run(true, bytemuck::cast_slice(spectrum), bytemuck::cast_slice_mut(signal))
    }

    fn check(&self, inverse: bool, signal: usize, spectrum: usize) -> Result<()> {
        let length = |operand, needed, actual| match needed == actual {
            true => Ok(()),
            false => Err(Error::Length { operand, needed, actual }),
        };
        let signal = length("signal", self.signal_len(), signal);
        self.ranks.agree(signal.and(length("spectrum", self.spectrum_len(), spectrum)))?;
        // Another call's messages would be taken for this one's, or be waited for in vain.
        let call = 2 * self.number + i64::from(inverse);
        let (least, most) = (self.ranks.net.minimum(call)?, -self.ranks.net.minimum(-call)?);
        Err(Error::Invalid(if least / 2 != most / 2 {
            format!(
                "the ranks run different plans: numbers {} and {}, in the order of planning",
                least / 2,
                most / 2
            )
        } else if least != most {
            "some ranks run the forward transform and some the inverse".into()
        } else {
            return Ok(());
        }))
    }

    fn run(&mut self, inverse: bool, input: &[E::Real], output: &mut [E::Real]) -> Result<()> {
        let (net, scratch) = (&*self.ranks.net, &mut self.scratch[..]);
        let work = bytemuck::cast_slice_mut(&mut self.work);
        self.ranks.agree(match &mut self.phases[usize::from(inverse)][..] {
            [first, middle @ .., last] => {
                let mut outcome = first.run(net, Some(input), work, scratch);
                for local in middle {
                    outcome = outcome.and(local.run(net, None, work, scratch));
                }
                outcome.and(last.run(net, Some(work), output, scratch))
            }
            only => {
                only.iter_mut().try_for_each(|local| local.run(net, Some(input), output, scratch))
            }
        })
    }

    /// The indices that this rank holds along each dimension of the signal.
    pub fn signal_box(&self) -> &[Range<usize>] {
        &self.signal.0[..self.shape.len()]
    }

    /// The indices that this rank holds along each dimension of the spectrum.
    pub fn spectrum_box(&self) -> &[Range<usize>] {
        &self.spectrum.0[..self.shape.len()]
    }

    /// The elements in this rank's box of the signal, which may be none.
    pub fn signal_len(&self) -> usize {
        self.signal.len()
    }

    /// The elements in this rank's box of the spectrum, which may be none.
    pub fn spectrum_len(&self) -> usize {
        self.spectrum.len()
    }

    /// For each dimension, the wavenumber of each index in this rank's box of the spectrum, in
    /// cycles over the whole length `n`: NumPy's `fftfreq(n, 1 / n)`, or `rfftfreq` along the
    /// halved axis.
    pub fn wavenumbers(&self) -> Vec<Vec<isize>> {
        let along = |(axis, range): (usize, &Range<usize>)| {
            let (len, halved) = (self.shape[axis], !E::IS_COMPLEX && axis + 1 == self.shape.len());
            let signed =
                |k: usize| k as isize - if halved || 2 * k < len { 0 } else { len as isize };
            range.clone().map(signed).collect()
        };
        self.spectrum_box().iter().enumerate().map(along).collect()
    }

    /// About how much memory this rank's plan holds now, on the host and the device.
    pub fn memory_bytes(&self) -> usize {
        let plans = self.phases.iter().flatten().flat_map(|local| &local.plans);
        let arrays = size_of_val(&self.work[..]) + size_of_val(&self.scratch[..]);
        arrays + self.workspace.bytes() + plans.map(RawPlan::memory_bytes).sum::<usize>()
    }

    /// How this rank runs the forward transform, for people to read. The wording may change.
    pub fn explain(&self) -> String {
        let describe = |(index, local): (usize, &LocalPhase<B>)| {
            let plan =
                local.plans.first().map_or("nothing on this rank\n".into(), RawPlan::explain);
            format!("phase {}, in {} slices: {plan}", index + 1, local.slices())
        };
        self.phases[0].iter().enumerate().map(describe).collect()
    }
}

/// A checked shape, in three dimensions.
fn padded(shape: &[usize]) -> Result<[usize; 3]> {
    let invalid = |why: &str| Err(Error::Invalid(format!("the shape {shape:?} {why}")));
    let bytes =
        shape.iter().try_fold(32isize, |bytes, &len| bytes.checked_mul(len.try_into().ok()?));
    match (shape, bytes) {
        (_, None) => invalid("overflows"),
        (_, Some(0)) => invalid("has a length of 0"),
        (&[rows, columns], _) => Ok([rows, columns, 1]),
        (&[planes, rows, columns], _) => Ok([planes, rows, columns]),
        _ => invalid("is not 2-D or 3-D, as that of a distributed transform must be"),
    }
}

fn zeros<T: Real>(len: usize) -> Result<Vec<Complex<T>>> {
    let bytes = (len * size_of::<Complex<T>>()) as u128;
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfMemory { bytes, device: "the host".into() })
}

impl<E: Element, B: FftBackend> fmt::Debug for DistributedPlan<E, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistributedPlan")
            .field("ranks", &self.ranks)
            .field("shape", &self.shape)
            .field("signal_box", &self.signal_box())
            .field("spectrum_box", &self.spectrum_box())
            .finish_non_exhaustive()
    }
}
