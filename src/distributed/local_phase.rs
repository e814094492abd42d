//! One phase on one rank: for each slice, fetch it if it is elsewhere, transform it on the device,
//! and send it on if it belongs elsewhere.
//!
//! Every rank takes part in every exchange, even with nothing of its own and even after its device
//! or a message has failed, so that no other is left waiting.

use crossfft_core::backend::PlanOptions;
use crossfft_core::problem::{Dim, Kind, Placement, Problem, Scaling};
use crossfft_core::raw::{Arguments, RawPlan};
use crossfft_core::{Complex, FftBackend, Precision, Real, Result};

use super::block::{Block, Layout};
use super::exchange::Exchange;
use super::ranks::Transport;
use super::route::Phase;

/// A slice is never cut thinner than this for memory's sake, nor for a message's.
const SMALL_BYTES: usize = 256 << 10;

/// What the phases of one direction share.
pub(super) struct Context<'a, B> {
    pub net: &'a dyn Transport,
    pub device: &'a B,
    pub options: &'a PlanOptions,
    pub precision: Precision,
    pub inverse: bool,
    pub scaling: Scaling,
    /// The halved axis of a real transform, and its real length.
    pub halved: Option<(usize, usize)>,
    /// The size of slice that suits the devices, which every rank agrees on.
    pub slice_bytes: usize,
}

struct Round {
    fetch: Option<Exchange>,
    send: Option<Exchange>,
    /// The plan, unless the slice is empty, and the real numbers before its input and its output.
    work: Option<(usize, usize, usize)>,
}

pub(super) struct LocalPhase<B: FftBackend> {
    /// For a whole slice, and for the last if that is thinner.
    pub plans: Vec<RawPlan<B>>,
    rounds: Vec<Round>,
    /// The complex numbers in the room for a fetched slice, for one to send, and for packing.
    room: [usize; 3],
}

impl<B: FftBackend> LocalPhase<B> {
    pub fn new(context: &Context<'_, B>, phase: &Phase, in_place: bool) -> Result<Self> {
        let (net, axis) = (context.net, phase.sliced_axis());
        let (fetches, sends) = (!phase.from.matches(&phase.at), !phase.to.matches(&phase.at));
        let longest = phase.at.block(0).shape()[axis];
        let thickness =
            if fetches || sends { thickness(context, &phase.at, axis) } else { longest };
        let own = phase.at.block(net.rank());

        let mut local = Self { plans: Vec::new(), rounds: Vec::new(), room: [0; 3] };
        for index in 0..longest.div_ceil(thickness) {
            let slice_of = |rank: usize| phase.at.block(rank).slice(axis, thickness, index);
            let fetch =
                fetches.then(|| Exchange::new(net, &|rank| phase.from.block(rank), &slice_of));
            let send = sends.then(|| Exchange::new(net, &slice_of, &|rank| phase.to.block(rank)));
            let slice = slice_of(net.rank());
            let spare = fetch.iter().chain(&send).map(Exchange::spare_len).max().unwrap_or(0);
            let needs =
                [usize::from(fetches) * slice.len(), usize::from(sends) * slice.len(), spare];
            local.room = std::array::from_fn(|part| local.room[part].max(needs[part]));
            let homes = [fetches, sends].map(|moves| if moves { &slice } else { &own });
            let work = match slice.len() {
                0 => None,
                _ => Some(local.plan_slice(context, phase, &slice, homes, in_place)?),
            };
            local.rounds.push(Round { fetch, send, work });
        }
        Ok(local)
    }

    /// Plans the transform of `slice` between the arrays of two boxes that hold it.
    fn plan_slice(
        &mut self,
        context: &Context<'_, B>,
        phase: &Phase,
        slice: &Block,
        homes: [&Block; 2],
        in_place: bool,
    ) -> Result<(usize, usize, usize)> {
        let halved = context.halved.filter(|(axis, _)| phase.axes.contains(axis));
        let kind = match (halved, context.inverse) {
            (None, false) => Kind::Forward,
            (None, true) => Kind::Inverse,
            (Some(_), false) => Kind::RealForward,
            (Some(_), true) => Kind::RealInverse,
        };
        let (mut homes, mut lengths) = (homes.map(Block::clone), slice.shape());
        if let Some((axis, len)) = halved {
            (homes[usize::from(context.inverse)].0[axis], lengths[axis]) = (0..len, len);
        }
        let strides = homes.each_ref().map(Block::strides);
        let dim = |axis: usize| {
            Dim::new(lengths[axis], strides[0][axis] as isize, strides[1][axis] as isize)
        };
        // With more than one rank, a real inverse reads memory of the plan's own.
        let placement = match in_place {
            true => Placement::InPlace,
            false if kind == Kind::RealInverse && context.net.size() > 1 => Placement::Destructive,
            false => Placement::OutOfPlace,
        };
        let problem = Problem::builder(kind, context.precision)
            .batch((0..3).filter(|axis| !phase.axes.contains(axis)).map(dim))
            .axes(phase.axes.iter().copied().map(dim))
            .scaling(context.scaling)
            .placement(placement)
            .build()?;
        if self.plans.last().is_none_or(|plan| *plan.problem() != problem) {
            self.plans.push(RawPlan::new(context.device, &problem, context.options)?);
        }
        let input = homes[0].offset_of(slice) * kind.input_domain().parts();
        Ok((self.plans.len() - 1, input, homes[1].offset_of(slice) * kind.output_domain().parts()))
    }

    /// The complex numbers that [`run`](Self::run) needs as scratch.
    pub fn scratch_len(&self) -> usize {
        self.room.iter().sum()
    }

    pub fn slices(&self) -> usize {
        self.rounds.len()
    }

    /// Runs from `source` to `target`, which are interleaved, or in place with no `source`.
    pub fn run<T: Real>(
        &mut self,
        net: &dyn Transport,
        source: Option<&[T]>,
        target: &mut [T],
        scratch: &mut [Complex<T>],
    ) -> Result<()> {
        let (fetched, scratch) = scratch.split_at_mut(self.room[0]);
        let (finished, spare) = scratch.split_at_mut(self.room[1]);
        let mut outcome = Ok(());
        for Round { fetch, send, work } in &self.rounds {
            if let (Some(fetch), Some(source)) = (fetch, source) {
                outcome = outcome.and(fetch.run(net, bytemuck::cast_slice(source), fetched, spare));
            }
            if let (Some((plan, from, to)), Ok(())) = (*work, &outcome) {
                let plan = &mut self.plans[plan];
                let output = if send.is_some() {
                    bytemuck::cast_slice_mut(finished)
                } else {
                    &mut target[to..]
                };
                outcome = plan.execute(match (source, plan.problem().placement()) {
                    (None, _) => Arguments::in_place(output),
                    (_, Placement::Destructive) => Arguments::destructive(fetched, output),
                    _ if fetch.is_some() => Arguments::new(fetched, output),
                    (Some(source), _) => Arguments::new(&source[from..], output),
                });
            }
            if let Some(send) = send {
                outcome =
                    outcome.and(send.run(net, finished, bytemuck::cast_slice_mut(target), spare));
            }
        }
        outcome
    }
}

/// Slices are as large as suits the devices and gives each peer a fair message, but at most a
/// sixteenth of the largest box, so that they add little to the memory held.
fn thickness<B>(context: &Context<'_, B>, layout: &Layout, axis: usize) -> usize {
    let largest = layout.block(0);
    let bytes = largest.len() * 2 * context.precision.bytes();
    let wanted = context.slice_bytes.max(context.net.size() * SMALL_BYTES);
    let extent = largest.shape()[axis];
    (wanted.min((bytes / 16).max(SMALL_BYTES)) / (bytes / extent)).clamp(1, extent)
}
