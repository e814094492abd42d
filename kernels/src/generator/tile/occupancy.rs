//! How many groups a compute unit holds, and what they leave of its first-level cache.
//!
//! Shared memory is carved out of that cache in steps. Loads in flight need lines of what is left,
//! so a unit that is full of tiles may be slower than one that holds a tile fewer.

use super::{Stage, Tile};
use crate::Limits;
use crate::generator::integers::small_factors;

/// The threads that issue together. This only steers choices; no kernel relies on it.
pub(super) const WARP: usize = 32;
/// The shared memory that the system keeps for each group.
const RESERVED_BYTES: usize = 1024;
pub(super) const CARVING_STEP: usize = 32 << 10;
/// The cache that is never shared memory.
const LEAST_CACHE: usize = 28 << 10;

impl Tile {
    /// About how many registers a thread needs so as not to spill.
    pub(super) fn registers(&self) -> usize {
        let live = |stage: &Stage| {
            // A large prime's outputs cannot take the registers of its inputs.
            let radix = self.radix(stage);
            let prime = small_factors(radix, radix).0.pop().unwrap_or(1);
            radix + prime / 2 + radix * self.extra_factors.pow(2) / 6
        };
        let elements = self.stages.iter().map(live).max().unwrap_or(1).max(self.in_flight - 2);
        let words = self.element_bytes / 4;
        elements * (7 * words + 6) / 8 + 5 * words + 10
    }

    /// The registers that a thread may use, with `resident` groups to a unit.
    pub(super) fn register_budget(&self, limits: &Limits) -> usize {
        let warps = (self.threads.div_ceil(WARP) * self.resident).next_multiple_of(4);
        (limits.registers_per_unit / (warps * WARP) / 8 * 8).min(255)
    }

    /// The groups that fit in a unit's registers and in `room` bytes of its shared memory.
    pub(super) fn most_resident(&self, registers: usize, room: usize, limits: &Limits) -> usize {
        let warps = limits.registers_per_unit / registers.next_multiple_of(8) / WARP / 4 * 4;
        let by_memory = room / (self.shared_bytes() + RESERVED_BYTES);
        (warps.min(48) / self.threads.div_ceil(WARP)).min(by_memory).clamp(1, 16)
    }

    /// The least step of shared memory that holds the resident groups.
    fn carved_bytes(&self, limits: &Limits) -> usize {
        let used = self.resident * (self.shared_bytes() + RESERVED_BYTES);
        let spare = limits.shared_bytes_per_unit.saturating_sub(used);
        limits.shared_bytes_per_unit - spare / CARVING_STEP * CARVING_STEP
    }

    /// The shared memory that a group can grow to at no cost to the others or to the cache.
    pub(super) fn free_room(&self, limits: &Limits) -> usize {
        (self.carved_bytes(limits) / self.resident).saturating_sub(RESERVED_BYTES)
    }

    /// The shared memory that a group can grow to while as many stay resident.
    pub(super) fn greatest_room(&self, limits: &Limits) -> usize {
        (limits.shared_bytes_per_unit / self.resident).saturating_sub(RESERVED_BYTES)
    }

    pub(super) fn cache_bytes(&self, limits: &Limits) -> usize {
        LEAST_CACHE + limits.shared_bytes_per_unit - self.carved_bytes(limits)
    }

    /// What to ask a driver for. More groups may fit than were expected, so where memory is
    /// plentiful this takes all but two steps.
    pub fn shared_percent(&self, limits: &Limits) -> Option<u8> {
        let whole = limits.shared_bytes_per_unit;
        let carved = self.carved_bytes(limits).max(whole.saturating_sub(2 * CARVING_STEP));
        (self.shared_elements > 0).then(|| (100 * carved / whole.max(1)) as u8)
    }
}
