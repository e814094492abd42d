//! Estimates the clock cycles that a candidate takes.
//!
//! A pass makes [demands](Demand) of seven resources that work side by side, and takes about as long
//! as the busiest needs. A launch adds the time to start and to drain; and however short it is, the
//! host takes its own time to queue it. `crossfft-fit` fits the constants to timings.

mod constants;
mod fitted;
mod pass;
mod stream;
mod work;

pub use constants::Constants;
pub use fitted::FITTED;
pub(super) use pass::{Demand, Locality, PassModel};

use super::fusion::{Fused, Fusion};
use super::layout::Memory;
use super::pass::Pass;
use super::tile::TiledPass;
use crate::Limits;

/// A unit's share of the peak bandwidth, in bytes a cycle, where a device does not say.
const USUAL_BYTES_PER_CYCLE: f64 = 12.8;
/// The share of the peak that a copy reaches, as measured on an H100.
const REACHED_BANDWIDTH: f64 = 0.911;

/// About the greatest of some times, and a little more where several are close: their 8-norm.
fn smooth_max<const N: usize>(cycles: [f64; N]) -> f64 {
    cycles.iter().map(|cycles| cycles.powi(8)).sum::<f64>().sqrt().sqrt().sqrt()
}

/// The time of one call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The cycles for which the device is busy, as when the call is replayed in a graph.
    pub device_cycles: f64,
    /// The cycles from one call to the next, when the host queues them as fast as it can.
    pub call_cycles: f64,
}

/// The cost model of one device.
#[derive(Clone, Copy)]
pub(super) struct Model<'a> {
    pub limits: &'a Limits,
    pub constants: &'a Constants,
}

impl Model<'_> {
    /// The bytes that the whole device can move in a cycle.
    fn bandwidth(&self) -> f64 {
        let usual = USUAL_BYTES_PER_CYCLE * self.limits.units as f64;
        REACHED_BANDWIDTH * self.limits.bytes_per_cycle.map_or(usual, |b| b as f64)
    }

    /// The cycles that a copy of a pass's data takes in device memory.
    pub fn copy_cycles(&self, pass: &Pass) -> f64 {
        (pass.bytes(&pass.load) + pass.bytes(&pass.store)) / self.bandwidth()
    }

    /// The cycles that moving `bytes` takes at the least, in a problem of this footprint.
    pub fn least_cycles(&self, bytes: f64, footprint: f64) -> f64 {
        let from_memory = (1.0 - self.resident_hit_rate(footprint)) * bytes / self.bandwidth();
        from_memory.max(bytes / self.limits.units as f64 / self.constants.l2_load_bytes_per_cycle)
    }

    /// The share of the accesses to so many bytes that hit the L2 cache, when it is half at
    /// `usable_share` of its size.
    fn hit_rate(&self, bytes: f64, usable_share: f64) -> f64 {
        let fill = bytes / (usable_share * self.limits.l2_bytes.max(1) as f64);
        1.0 / (1.0 + fill.powf(self.constants.l2_falloff))
    }

    /// The hit rate of a problem whose arrays take `footprint` bytes. A program has usually just
    /// made its input, so what can stay in the cache is taken to be there.
    pub fn resident_hit_rate(&self, footprint: f64) -> f64 {
        self.hit_rate(footprint, self.constants.l2_usable_share)
    }

    /// The hit rate of the arrays between the passes of a pipelined launch. Each holds an item,
    /// and what the tiles between its writer's tickets and its reader's have made.
    fn pipeline_hit_rate(&self, launch: &Fused<TiledPass>) -> f64 {
        let round: usize = launch.passes.iter().map(TiledPass::tiles_per_item).sum();
        let running = self.limits.units * launch.residency().occupancy;
        let items_in_flight = 1.0 + running as f64 / round as f64;
        let last = &launch.passes[launch.passes.len() - 1].pass;
        let is_ring = !matches!(last.store.layout.memory, Memory::Workspace { .. });
        let live = |TiledPass { pass, .. }: &TiledPass| {
            let is_workspace = matches!(pass.load.layout.memory, Memory::Workspace { .. });
            let weight = if is_workspace && is_ring { self.constants.ring_footprint } else { 1.0 };
            weight * items_in_flight * pass.bytes(&pass.load) / pass.items() as f64
        };
        self.hit_rate(launch.passes[1..].iter().map(live).sum(), self.constants.l2_pipeline_share)
    }

    /// The cycles for which the passes of a launch keep the device busy.
    pub fn launch_cycles(&self, launch: &Fused<TiledPass>, footprint: f64) -> f64 {
        let outside = self.resident_hit_rate(footprint);
        let between = match launch.fusion {
            Fusion::Pipelined => self.pipeline_hit_rate(launch).max(outside),
            _ => outside,
        };
        let (count, residency) = (launch.passes.len(), launch.residency());
        let demands =
            launch.passes.iter().enumerate().map(|(position, TiledPass { pass, tile })| {
                let locality = Locality::within(launch.fusion, position, count, [outside, between]);
                PassModel::new(*self, pass, tile).demand(tile, residency, locality)
            });
        match launch.fusion {
            Fusion::None | Fusion::Sequential => {
                let waits = (count - 1) as f64 * self.constants.pass_wait_cycles;
                demands.map(|demand| demand.cycles()).sum::<f64>() + waits
            }
            // Passes that run side by side fill each other's idle resources.
            Fusion::Pipelined => {
                demands.sum::<Demand>().cycles() * self.constants.pipeline_slowdown
            }
            Fusion::OnChip { .. } => demands.sum::<Demand>().cycles(),
        }
    }

    /// The time of a call that makes so many launches, whose passes take `cycles` in all.
    pub fn call(&self, cycles: f64, launches: usize) -> Estimate {
        let constants = self.constants;
        let (between_launches, queueing) = match self.limits.launches_overlap {
            true => (constants.overlapped_launch_cycles, constants.host_launch_cycles),
            false => (constants.launch_cycles, constants.plain_host_launch_cycles),
        };
        let device_cycles = cycles + launches as f64 * between_launches;
        let host_cycles = launches as f64 * queueing;
        Estimate { device_cycles, call_cycles: smooth_max([device_cycles, host_cycles]) }
    }
}
