//! How many groups a compute unit holds, and what they leave of its first-level cache.
//!
//! Where shared memory is carved out of that cache, loads in flight need lines of what is left,
//! so a unit that is full of tiles may be slower than one that holds a tile fewer. The sizes here
//! are NVIDIA's. On another device they only steer choices: no kernel relies on them.

use crossfft_core::math::prime_factors;

use super::{Exchange, Stage, Tile};
use crate::{CarveOut, Limits};

/// The threads that issue together.
pub(in crate::generator) const WARP: usize = 32;
/// A unit's registers are in this many banks, each for its own warps.
const SCHEDULERS: usize = 4;
/// A thread gets registers in multiples of this, up to the most.
const REGISTER_STEP: usize = 8;
const MOST_REGISTERS: usize = 255;
/// More warps or groups than these hide no more latency, and would leave too few registers.
const MOST_WARPS: usize = 48;
const MOST_GROUPS: usize = 16;
/// The shared memory that the system keeps for each group.
const SYSTEM_BYTES: usize = 1024;
/// Shared memory is carved out in steps of this, and never takes the last of the cache.
const CARVE_OUT_STEP: usize = 32 << 10;
const LEAST_CACHE_BYTES: usize = 28 << 10;
/// The first-level cache that is assumed where shared memory is apart from it.
const SEPARATE_CACHE_BYTES: usize = 64 << 10;

impl Tile {
    /// About how many registers a thread needs so as not to spill.
    ///
    /// An element takes its own words, less an eighth for those whose lives do not overlap, and
    /// three quarters of a register for addresses. Five more elements are twiddles and temporaries,
    /// and ten registers hold indices and pointers. The shares are read off compiled kernels.
    pub fn registers(&self) -> usize {
        let elements = self.stages.iter().map(|stage| self.live_elements(stage));
        let elements = elements.fold(self.in_flight - 2, usize::max);
        let words = self.element_bytes / 4;
        elements * (7 * words + 6) / 8 + 5 * words + 10
    }

    /// The elements and multipliers that a thread holds at the height of a stage.
    fn live_elements(&self, stage: &Stage) -> usize {
        let radix = self.radix(stage);
        let held = match self.exchange {
            Exchange::InPlace => radix,
            Exchange::InParts { windows } => {
                // With several windows, some parts have arrived while others wait to leave.
                let own = radix * self.butterflies(stage).div_ceil(self.threads);
                own + own * (windows - 1) / (2 * windows)
            }
        };
        // A large prime's outputs cannot take the registers of its inputs.
        let prime = prime_factors(radix).pop().unwrap_or(1);
        held + prime / 2 + radix * self.extra_multipliers.pow(2) / 6
    }

    /// The tile as the only one of its kernel.
    pub fn residency(&self) -> Residency {
        let Self { threads, occupancy, .. } = *self;
        Residency { threads, occupancy, shared_bytes: self.shared_bytes() }
    }
}

/// The groups of one kernel that share a compute unit.
#[derive(Clone, Copy, Debug)]
pub(in crate::generator) struct Residency {
    pub threads: usize,
    pub shared_bytes: usize,
    pub occupancy: usize,
}

impl Residency {
    /// The registers that a thread may use.
    pub fn register_budget(&self, limits: &Limits) -> usize {
        let warps = (self.threads.div_ceil(WARP) * self.occupancy).next_multiple_of(SCHEDULERS);
        let share = limits.registers_per_unit / (warps * WARP);
        (share / REGISTER_STEP * REGISTER_STEP).min(MOST_REGISTERS)
    }

    /// The turns that a unit's schedulers have no warp for, over those that they have one for.
    pub fn idle_scheduler_share(&self) -> f64 {
        let warps = self.threads.div_ceil(WARP) * self.occupancy;
        warps.next_multiple_of(SCHEDULERS) as f64 / warps as f64 - 1.0
    }

    /// The occupancies worth trying for threads that need so many registers: the most that fit and,
    /// where a kernel can keep a unit from filling up, the most that leave the cache one more step.
    pub fn occupancies(
        &self,
        registers: usize,
        limits: &Limits,
    ) -> impl Iterator<Item = usize> + use<> {
        let registers = registers * limits.register_percent / 100;
        let by_registers =
            limits.registers_per_unit / registers.next_multiple_of(REGISTER_STEP) / WARP;
        let warps = (by_registers / SCHEDULERS * SCHEDULERS).min(limits.threads_per_unit / WARP);
        let by_warps = warps.min(MOST_WARPS) / self.threads.div_ceil(WARP);
        let within = |room: usize| {
            by_warps.min(room / (self.shared_bytes + SYSTEM_BYTES)).clamp(1, MOST_GROUPS)
        };
        let most = within(limits.shared_bytes_per_unit);
        let fewer = within(limits.shared_bytes_per_unit.saturating_sub(CARVE_OUT_STEP));
        let can_hold_back = limits.carve_out == CarveOut::ByKernel && fewer < most;
        std::iter::once(most).chain(can_hold_back.then_some(fewer))
    }

    /// The least carve-out that holds the groups.
    fn carve_out(&self, limits: &Limits) -> usize {
        let used = self.occupancy * (self.shared_bytes + SYSTEM_BYTES);
        let spare = limits.shared_bytes_per_unit.saturating_sub(used);
        let returned = if limits.carve_out == CarveOut::None { 0 } else { spare / CARVE_OUT_STEP };
        limits.shared_bytes_per_unit - returned * CARVE_OUT_STEP
    }

    /// The shared memory that a group can grow to at no cost to the others or to the cache.
    pub fn free_room(&self, limits: &Limits) -> usize {
        (self.carve_out(limits) / self.occupancy).saturating_sub(SYSTEM_BYTES)
    }

    /// The shared memory that a group can grow to while as many stay resident.
    pub fn greatest_room(&self, limits: &Limits) -> usize {
        (limits.shared_bytes_per_unit / self.occupancy).saturating_sub(SYSTEM_BYTES)
    }

    pub fn cache_bytes(&self, limits: &Limits) -> usize {
        match limits.carve_out {
            CarveOut::None => SEPARATE_CACHE_BYTES,
            _ => LEAST_CACHE_BYTES + limits.shared_bytes_per_unit - self.carve_out(limits),
        }
    }

    /// The carve-out to ask a driver for, in percent. More groups may fit than were expected, so
    /// where memory is plentiful this takes all but two steps.
    pub fn carve_out_percent(&self, limits: &Limits) -> Option<u8> {
        let whole = limits.shared_bytes_per_unit;
        let wanted = self.carve_out(limits).max(whole.saturating_sub(2 * CARVE_OUT_STEP));
        (self.shared_bytes > 0).then(|| (100 * wanted / whole.max(1)) as u8)
    }
}
