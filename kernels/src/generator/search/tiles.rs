//! Finds the tiles that the cost model likes best for the passes of one launch.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::shapes::{Company, Shapes, TileShape};
use super::{Costed, Shortlist};
use crate::generator::cost::{Locality, Model};
use crate::generator::fusion::{Fused, Fusion};
use crate::generator::pass::Pass;
use crate::generator::tile::{Residency, TiledPass, lay_out};

/// The further tiles that are laid out, in case the best on paper has bank conflicts.
const SPARE_ALONE: usize = 9;
const SPARE_FUSED: usize = 3;
/// The hit rate between pipelined passes that each one's tiles are first compared at.
const NOMINAL_HIT_RATE: f64 = 0.8;
/// A tile is first taken to slow down by this power of the share of its groups that it loses.
const FEWER_GROUPS_EXPONENT: f64 = 0.17;

/// The best tile of a pass for each size of group, and each occupancy that it allows.
type ByGroup = BTreeMap<(usize, usize), Costed<TiledPass>>;

/// The search for one problem, which meets many passes more than once.
pub(super) struct TileSearch<'a> {
    model: Model<'a>,
    /// The bytes of the problem's operands.
    footprint: f64,
    best_cycles: HashMap<Fused<Pass>, Option<f64>>,
    by_group: HashMap<(Pass, Fusion, Company), Rc<ByGroup>>,
}

impl<'a> TileSearch<'a> {
    pub fn new(model: Model<'a>, footprint: f64) -> Self {
        Self { model, footprint, best_cycles: HashMap::new(), by_group: HashMap::new() }
    }

    /// About the cycles of the best of [`choices`](Self::choices), found more quickly.
    pub fn estimate(&mut self, launch: &Fused<Pass>) -> Option<f64> {
        if let Some(&known) = self.best_cycles.get(launch) {
            return known;
        }
        let cycles = self.sketches(launch, 1).first().map(|best| best.cycles);
        self.best_cycles.insert(launch.clone(), cycles);
        cycles
    }

    /// How many passes keep a launch that has no estimate from running.
    pub fn unfit_passes(&mut self, launch: &Fused<Pass>) -> usize {
        if launch.fusion == Fusion::None {
            return 1;
        }
        (0..launch.passes.len()).filter(|&i| self.by_group(launch, i).is_empty()).count().max(1)
    }

    /// Up to `count` ways to run a launch, laid out in shared memory, the best first. There are
    /// none if a line does not fit on chip.
    pub fn choices(&mut self, launch: &Fused<Pass>, count: usize) -> Vec<Costed<Fused<TiledPass>>> {
        let spare = if launch.fusion == Fusion::None { SPARE_ALONE } else { SPARE_FUSED };
        let mut best = Shortlist::new(count);
        for sketch in self.sketches(launch, count + spare) {
            let Costed { cycles, value } = self.laid_out(&sketch.value);
            best.offer(cycles, || value);
        }
        best.into_vec()
    }

    /// The launch with tiles of these shapes, if it can have them.
    pub fn with_shapes(
        &self,
        launch: &Fused<Pass>,
        shapes: &[TileShape],
    ) -> Option<Fused<TiledPass>> {
        let group = |shape: &TileShape| (shape.threads, shape.occupancy);
        let find = |(position, shape): (usize, &TileShape)| {
            (group(shape) == group(&shapes[0])).then_some(())?;
            self.shapes(launch, position).find(&launch.passes[position], shape)
        };
        let tiled = shapes.iter().enumerate().map(find).collect::<Option<_>>()?;
        Some(self.laid_out(&launch.with(tiled)).value)
    }

    fn shapes(&self, launch: &Fused<Pass>, position: usize) -> Shapes<'a> {
        let (other_bytes, pass) = (launch.other_shared_bytes, &launch.passes[position]);
        let company = match launch.fusion {
            Fusion::None => Company::Alone,
            Fusion::Sequential | Fusion::Pipelined => Company::Shared { other_bytes, lines: None },
            Fusion::OnChip { items } => {
                // The loops that some other pass transforms lie within an item.
                let is_axis =
                    |dim: &usize| launch.passes.iter().any(|other| other.axes.contains(dim));
                let within: Vec<_> = pass.loops.iter().copied().filter(is_axis).collect();
                Company::Shared { other_bytes, lines: Some(items * pass.product(&within)) }
            }
        };
        Shapes { model: self.model, company }
    }

    fn locality(&self, launch: &Fused<Pass>, position: usize) -> Locality {
        let outside = self.model.resident_hit_rate(self.footprint);
        let between = if launch.fusion == Fusion::Pipelined { NOMINAL_HIT_RATE } else { 0.0 };
        Locality::within(
            launch.fusion,
            position,
            launch.passes.len(),
            [outside, outside.max(between)],
        )
    }

    /// The best tiles, on the assumption that they need little padding and have no conflicts.
    fn sketches(&mut self, launch: &Fused<Pass>, count: usize) -> Vec<Costed<Fused<TiledPass>>> {
        let mut best = Shortlist::new(count);
        if launch.fusion == Fusion::None {
            let locality = self.locality(launch, 0);
            self.shapes(launch, 0).for_each(&launch.passes[0], &mut |pass, model, tile| {
                let cycles = model.demand(tile, tile.residency(), locality).cycles();
                best.offer(cycles, || {
                    launch.with(vec![TiledPass { pass: pass.clone(), tile: tile.clone() }])
                });
            });
            return best.into_vec();
        }
        for tiled in self.common_groups(launch, count + SPARE_FUSED) {
            best.offer(self.model.launch_cycles(&tiled.value, self.footprint), || tiled.value);
        }
        best.into_vec()
    }

    /// The sizes of group and the occupancies at which the passes, each costed apart, take least.
    fn common_groups(
        &mut self,
        launch: &Fused<Pass>,
        count: usize,
    ) -> Vec<Costed<Fused<TiledPass>>> {
        let tables: Vec<_> = (0..launch.passes.len()).map(|i| self.by_group(launch, i)).collect();
        let groups: BTreeSet<_> = tables.iter().flat_map(|table| table.keys().copied()).collect();
        let mut best = Shortlist::new(count);
        for (threads, occupancy) in groups {
            // A tile that allows more groups than this runs more slowly with fewer.
            let slowed = |(&(_, own), tile): (&(usize, usize), &Costed<TiledPass>)| {
                tile.cycles * (own as f64 / occupancy as f64).powf(FEWER_GROUPS_EXPONENT)
            };
            let choose = |table: &'_ ByGroup| {
                let allowed = table.range((threads, occupancy)..=(threads, usize::MAX));
                allowed.map(|entry| (slowed(entry), *entry.0)).min_by(|a, b| a.0.total_cmp(&b.0))
            };
            let Some(chosen) = tables.iter().map(|table| choose(table)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            best.offer(chosen.iter().map(|choice| choice.0).sum(), || {
                let tiles =
                    tables.iter().zip(&chosen).map(|(table, (_, key))| table[key].value.clone());
                let mut tiled = launch.with(tiles.collect());
                tiled.passes.iter_mut().for_each(|tiled| tiled.tile.occupancy = occupancy);
                tiled
            });
        }
        best.into_vec()
    }

    fn by_group(&mut self, launch: &Fused<Pass>, position: usize) -> Rc<ByGroup> {
        let (shapes, locality) = (self.shapes(launch, position), self.locality(launch, position));
        let key = (launch.passes[position].clone(), launch.fusion, shapes.company);
        let table = self.by_group.entry(key).or_insert_with_key(|(pass, ..)| {
            let mut table = ByGroup::new();
            shapes.for_each(pass, &mut |pass, model, tile| {
                let cycles = model.demand(tile, shapes.residency(tile), locality).cycles();
                let group = (tile.threads, tile.occupancy);
                if table.get(&group).is_none_or(|best| cycles < best.cycles) {
                    let value = TiledPass { pass: pass.clone(), tile: tile.clone() };
                    table.insert(group, Costed { cycles, value });
                }
            });
            Rc::new(table)
        });
        Rc::clone(table)
    }

    /// Padding may be worth some of the cache, though not a resident group.
    fn laid_out(&self, launch: &Fused<TiledPass>) -> Costed<Fused<TiledPass>> {
        let limits = self.model.limits;
        let within = |room: usize| {
            let mut value = launch.clone();
            let room =
                room.min(limits.usable_shared_bytes()).saturating_sub(launch.other_shared_bytes);
            for TiledPass { pass, tile } in &mut value.passes {
                // Where a group may have all of a unit's memory, the bare tile can exceed `room`.
                lay_out(tile, pass, room.max(tile.unpadded_bytes()));
            }
            Costed { cycles: self.model.launch_cycles(&value, self.footprint), value }
        };
        let largest =
            launch.passes.iter().map(|tiled| tiled.tile.unpadded_bytes()).max().unwrap_or(0);
        let bare =
            Residency { shared_bytes: largest + launch.other_shared_bytes, ..launch.residency() };
        let (roomy, free) = (within(bare.greatest_room(limits)), bare.free_room(limits));
        let tight = (roomy.value.residency().shared_bytes > free).then(|| within(free));
        tight.filter(|tight| tight.cycles <= roomy.cycles).unwrap_or(roomy)
    }
}
