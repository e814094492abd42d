//! The order of the tickets in a launch that runs several passes over many items.
//!
//! The tickets come in rounds. A round has one item's worth of tiles of every pass, evenly mixed.
//! Each pass lags behind the one before it by an item and a little more, so what it reads has
//! just been written and is still in the L2 cache, and it seldom has to wait.

/// How the passes of one launch follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pipeline {
    /// For each pass, the tickets that it is given before the one for its first tile.
    pub lags: Vec<usize>,
    /// If the workspace is a ring: the items that it holds.
    pub ring: Option<usize>,
    tiles: Vec<usize>,
    /// For each pass, the place in a round of each of its tickets.
    round: Vec<Vec<usize>>,
}

impl Pipeline {
    /// Passes with so many `tiles` to an item. At least `gap` tickets lie between an item's last
    /// tile of one pass and its first of the next.
    pub fn new(tiles: &[usize], gap: usize) -> Self {
        let mut pipeline = Self {
            lags: vec![0; tiles.len()],
            ring: None,
            tiles: tiles.to_vec(),
            round: Self::round(tiles),
        };
        for pass in 1..tiles.len() {
            let ready = pipeline.ticket(pass - 1, tiles[pass - 1] - 1) + gap;
            pipeline.lags[pass] = pipeline.tickets_through(pass, ready);
        }
        pipeline
    }

    /// Each pass in turn takes an even share of the places that those before it left.
    fn round(tiles: &[usize]) -> Vec<Vec<usize>> {
        let mut free: Vec<_> = (0..tiles.iter().sum()).collect();
        let take = |&share: &usize| {
            let places = free.len();
            let is_taken = |&(rank, _): &(usize, usize)| rank * share % places >= places - share;
            let (taken, left): (Vec<_>, Vec<_>) = free.drain(..).enumerate().partition(is_taken);
            free.extend(left.into_iter().map(|(_, place)| place));
            taken.into_iter().map(|(_, place)| place).collect()
        };
        tiles.iter().map(take).collect()
    }

    fn round_len(&self) -> usize {
        self.tiles.iter().sum()
    }

    /// The ticket of a pass's tile, which is numbered among those of all items.
    fn ticket(&self, pass: usize, tile: usize) -> usize {
        let (lagged, tiles) = (tile + self.lags[pass], self.tiles[pass]);
        lagged / tiles * self.round_len() + self.round[pass][lagged % tiles]
    }

    /// How many of the tickets up to and including `ticket` are a pass's.
    fn tickets_through(&self, pass: usize, ticket: usize) -> usize {
        let (rounds, place) = (ticket / self.round_len(), ticket % self.round_len());
        rounds * self.tiles[pass] + self.round[pass].partition_point(|&own| own <= place)
    }

    /// The fewest slots of a ring that leave `gap` tickets between an item's last tile and the
    /// first tile of the next item to take its slot.
    pub fn ring_slots(&self, gap: usize) -> usize {
        let last = self.tiles.len() - 1;
        let freed = self.ticket(last, self.tiles[last] - 1) + gap;
        self.tickets_through(0, freed).div_ceil(self.tiles[0])
    }

    /// The tickets of a launch, some of which at its start and end have no tile.
    pub fn tickets(&self, items: usize) -> usize {
        let last = self.tiles.len() - 1;
        self.ticket(last, items * self.tiles[last] - 1) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This is what keeps a launch from hanging.
    #[test]
    fn a_tile_waits_only_for_earlier_tickets() {
        for tiles in [&[1, 1][..], &[7, 3], &[2, 129], &[5, 1, 8], &[16, 17, 3, 17, 16]] {
            for gap in [0, 1, 10, 264] {
                let pipeline = Pipeline::new(tiles, gap);
                let first = |pass: usize, item: usize| pipeline.ticket(pass, item * tiles[pass]);
                let last = |pass, item: usize| pipeline.ticket(pass, (item + 1) * tiles[pass] - 1);
                let (slots, end) = (pipeline.ring_slots(gap), tiles.len() - 1);
                for item in 0..5 {
                    (1..=end).for_each(|p| assert!(first(p, item) > last(p - 1, item) + gap));
                    assert!(first(0, item + slots) > last(end, item) + gap);
                }
                assert_eq!(pipeline.tickets(5), last(end, 4) + 1);
            }
        }
    }
}
