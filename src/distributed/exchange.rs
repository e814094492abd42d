//! One redistribution: every rank sends each other the part of its box that the other's new box
//! has. A part that is one run of memory travels from where it lies; any other is packed.

use std::iter::zip;
use std::ops::Range;

use bytemuck::Pod;
use crossfft_core::Result;

use super::block::{Block, copy};
use super::ranks::Transport;

/// The parts of one rank's box that peers have or want.
struct Side {
    block: Block,
    /// Those that are one run of the box's array, in its order, with their peers.
    direct: Vec<(usize, Range<usize>)>,
    packed: Vec<(usize, Block)>,
}

impl Side {
    fn new(rank: usize, own: Block, peers: impl Iterator<Item = Block>) -> Self {
        let (mut direct, mut packed) = (Vec::new(), Vec::new());
        for (peer, theirs) in peers.enumerate().filter(|peer| peer.0 != rank) {
            match own.intersection(&theirs) {
                part if part.len() == 0 => {}
                part if own.run_of(&part) < part.len() => packed.push((peer, part)),
                part => {
                    direct.push((peer, own.offset_of(&part)..own.offset_of(&part) + part.len()))
                }
            }
        }
        direct.sort_by_key(|part| part.1.start);
        Self { block: own, direct, packed }
    }

    fn packed_len(&self) -> usize {
        self.packed.iter().map(|part| part.1.len()).sum()
    }

    /// Splits room for each packed part from the front of `spare`.
    fn carve<'a, E>(&self, spare: &mut &'a mut [E]) -> Vec<&'a mut [E]> {
        self.packed.iter().map(|part| take(spare, part.1.len())).collect()
    }
}

fn take<'a, E>(slice: &mut &'a mut [E], len: usize) -> &'a mut [E] {
    let front;
    (front, *slice) = std::mem::take(slice).split_at_mut(len);
    front
}

/// One rank's part in a redistribution.
pub(super) struct Exchange {
    from: Side,
    to: Side,
}

impl Exchange {
    /// `from` and `to` give the box of any rank. The boxes of each do not overlap.
    pub fn new(
        net: &dyn Transport,
        from: &dyn Fn(usize) -> Block,
        to: &dyn Fn(usize) -> Block,
    ) -> Self {
        let (rank, all) = (net.rank(), 0..net.size());
        Self {
            from: Side::new(rank, from(rank), all.clone().map(to)),
            to: Side::new(rank, to(rank), all.map(from)),
        }
    }

    /// The elements that [`run`](Self::run) needs for packing.
    pub fn spare_len(&self) -> usize {
        self.from.packed_len() + self.to.packed_len()
    }

    pub fn run<E: Pod>(
        &self,
        net: &dyn Transport,
        source: &[E],
        target: &mut [E],
        mut spare: &mut [E],
    ) -> Result<()> {
        let Self { from, to } = self;
        let (mut outgoing, mut incoming) = (from.carve(&mut spare), to.carve(&mut spare));
        let mut sends: Vec<(usize, &[u8])> = Vec::new();
        for (peer, range) in &from.direct {
            sends.push((*peer, bytemuck::cast_slice(&source[range.clone()])));
        }
        for ((peer, part), room) in zip(&from.packed, &mut outgoing) {
            copy(part, (&from.block, source), (part, room));
            sends.push((*peer, bytemuck::cast_slice(room)));
        }
        copy(&from.block.intersection(&to.block), (&from.block, source), (&to.block, target));

        let mut receives: Vec<(usize, &mut [u8])> = Vec::new();
        let (mut rest, mut reached) = (&mut *target, 0);
        for (peer, range) in &to.direct {
            take(&mut rest, range.start - reached);
            receives.push((*peer, bytemuck::cast_slice_mut(take(&mut rest, range.len()))));
            reached = range.end;
        }
        for ((peer, _), room) in zip(&to.packed, &mut incoming) {
            receives.push((*peer, bytemuck::cast_slice_mut(room)));
        }
        net.exchange(sends, receives)?;
        for ((_, part), room) in zip(&to.packed, incoming) {
            copy(part, (part, room), (&to.block, target));
        }
        Ok(())
    }
}
