//! The entry points of kernels that run several passes, whose groups wait for each other.
//!
//! A group that starts takes a ticket, which gives it one tile of one pass. It waits only for
//! tiles with earlier tickets, whose groups have therefore started. So the earliest unfinished
//! tile can always run, however few groups the device holds at once and whatever else it is doing.
//!
//! Each pass of each item has a counter. Its tiles raise that as they end, and the tiles that wait
//! for them raise it once they have seen it. The last of those takes it back to zero, as the last
//! ticket does to the tickets' own counter. Nothing has to be cleared between launches.

use super::body::{Body, MOST_ITEMS, TileAddress};
use super::code::{Code, below_count};
use super::entry::summary;
use super::index::Index;
use super::kernel::{Argument, KernelBuilder};
use crate::generator::pipeline::Pipeline;
use crate::generator::tile::TiledPass;
use crate::tree::{Address, Array, Builtin, Expr, ParameterKind, Program, Scope, Statement, Type};

/// The counters before those of the passes: the tickets' own has a cache line to itself.
const FIRST_PASS_COUNTER: usize = 32;

/// The size of the counters for so many passes and items.
pub(in crate::generator) fn counter_bytes(passes: usize, items: usize) -> usize {
    (FIRST_PASS_COUNTER + passes * items) * size_of::<u32>()
}

/// The kernel of a single item: the tickets go to every tile of one pass, then to the next's.
pub(in crate::generator) fn sequential(
    kernel: KernelBuilder,
    passes: &[TiledPass],
) -> (Program, Vec<Argument>) {
    let mut entry = Entry::new(kernel, passes);
    let mut rest = entry.take_ticket(entry.tiles.iter().sum());
    let last = passes.len() - 1;
    for pass in 0..=last {
        let tiles = entry.tiles[pass];
        let is_mine = if pass < last { entry.main.below(&rest, tiles) } else { Expr::TRUE };
        entry.main.open_if(&is_mine);
        let tile = entry.main.assume_below(&rest, tiles);
        entry.run(pass, &TileAddress { tile, ..Default::default() });
        if pass < last {
            entry.main.otherwise();
            rest = rest + -(tiles as i64);
            rest = entry.main.assume_below(&rest, entry.tiles[pass + 1..].iter().sum());
        }
    }
    (0..=last).for_each(|_| entry.main.close());
    entry.finish()
}

/// The kernel of many items, whose passes take their tickets in turn, as `pipeline` orders them.
pub(in crate::generator) fn pipelined(
    kernel: KernelBuilder,
    passes: &[TiledPass],
    pipeline: &Pipeline,
) -> (Program, Vec<Argument>) {
    let mut entry = Entry::new(kernel, passes);
    let items = entry.kernel.scalar("items", Type::Long, Argument::Count(passes[0].pass.items()));
    let items = Expr::from(entry.main.bind("item_count", items.cast(Type::Int)));
    entry.ring = pipeline.ring.map(|slots| (slots, items.clone()));
    let ticket = entry.take_ticket(i32::MAX as usize);
    let (round, mut place) = entry.main.divide(&ticket, entry.tiles.iter().sum());
    let last = passes.len() - 1;
    for pass in 0..=last {
        // As in `Pipeline::round`: of the places that are left, this pass takes an even share.
        let (tiles, places) = (entry.tiles[pass], entry.tiles[pass..].iter().sum());
        let main = &mut entry.main;
        let (taken, remainder) = main.divide(&(&place * tiles as i64), places);
        let is_mine = !main.below(&remainder, places - tiles);
        main.open_if(&is_mine);
        let lagged = &round * tiles as i64 + &taken + -(pipeline.lags[pass] as i64);
        entry.run_if_it_exists(pass, &lagged, &items);
        if pass < last {
            entry.main.otherwise();
            place = entry.main.assume_below(&(place - &taken), places - tiles);
        }
    }
    (0..=last).for_each(|_| entry.main.close());
    entry.finish()
}

struct Entry<'a> {
    kernel: KernelBuilder<'a>,
    passes: &'a [TiledPass],
    main: Code,
    counters: Array,
    /// The tiles of one item in each pass.
    tiles: Vec<usize>,
    /// If the workspace is a ring: the items that it holds, and those of the launch.
    ring: Option<(usize, Expr)>,
}

impl<'a> Entry<'a> {
    fn new(mut kernel: KernelBuilder<'a>, passes: &'a [TiledPass]) -> Self {
        let counters = kernel.array("counters", ParameterKind::Counters, Argument::Counters);
        let tiles = passes.iter().map(TiledPass::tiles_per_item).collect();
        Self { kernel, passes, main: Code::default(), counters, tiles, ring: None }
    }

    fn finish(self) -> (Program, Vec<Argument>) {
        self.kernel.finish(summary(self.passes), self.passes[0].tile.group_shape(), self.main.0)
    }

    /// Opens a block for the one thread that speaks for its group, where `condition` holds.
    fn open_leader(&mut self, condition: &Expr) {
        self.main.open_if(&Expr::from(Builtin::Thread).equals(0).and(condition));
    }

    /// The group's ticket, of at most `most`.
    fn take_ticket(&mut self, most: usize) -> Index {
        self.kernel.await_previous_launch(&mut self.main);
        self.main.comment("take a ticket");
        let mailbox = Array::Shared(self.kernel.shared("mailbox", Type::Int, 1)).at(0);
        self.open_leader(&Expr::TRUE);
        let taken = self.main.variable("taken", Type::Int);
        let (counter, period) = (self.counters.at(0), Builtin::Groups.into());
        self.main.push(Statement::Increment {
            counter,
            period,
            previous: Some(taken),
            releases: false,
        });
        self.main.store(mailbox.clone(), taken.into(), &Expr::TRUE);
        self.main.close();
        self.main.push(Statement::Barrier(Scope::Group));
        below_count(self.main.load("ticket", Type::Int, mailbox, &Expr::TRUE), most)
    }

    /// Runs the tile of a pass that has this number among those of all items, if there is one.
    fn run_if_it_exists(&mut self, pass: usize, number: &Index, items: &Expr) {
        let has_begun = !self.main.below(number, 0);
        self.main.open_if(&has_begun);
        let number = self.main.assume_below(number, MOST_ITEMS);
        let (item, tile) = self.main.divide(&number, self.tiles[pass]);
        let exists = self.main.expr(&item).less(items);
        self.main.open_if(&exists);
        self.run(pass, &TileAddress { item, tile, ..Default::default() });
        self.main.close();
        self.main.close();
    }

    /// Waits for what a tile needs, runs it, and says so to those that need it.
    fn run(&mut self, pass: usize, address: &TileAddress) {
        let (item, last, ring) = (&address.item, self.passes.len() - 1, self.ring.clone());
        if pass > 0 {
            self.main.comment("wait for the pass before");
            self.wait(pass - 1, item, &Expr::TRUE);
        } else if let Some((slots, _)) = ring {
            self.main.comment("wait for the item that had this slot of the ring");
            let is_reused = !self.main.below(item, slots);
            self.wait(last, &(item.clone() + -(slots as i64)), &is_reused);
        }
        let body = Body::new(&mut self.kernel, &self.passes[pass], Some(pass));
        body.call(&self.kernel, &mut self.main, address);
        if pass < last {
            self.signal(pass, item, &Expr::TRUE);
        } else if let Some((slots, items)) = ring {
            let is_reused = self.main.expr(item).less(items - slots);
            self.signal(pass, item, &is_reused);
        }
    }

    /// The counter of one pass of one item, and its period: its tiles, and those that wait for them.
    fn counter(&mut self, pass: usize, item: &Index) -> (Address, Expr) {
        let place = item * self.passes.len() as i64 + (FIRST_PASS_COUNTER + pass) as i64;
        let period = self.tiles[pass] + self.tiles[(pass + 1) % self.passes.len()];
        (self.counters.at(self.main.expr(&place)), period.into())
    }

    fn wait(&mut self, pass: usize, item: &Index, condition: &Expr) {
        self.open_leader(condition);
        let (counter, period) = self.counter(pass, item);
        let least = self.tiles[pass].into();
        self.main.push(Statement::Await { counter: counter.clone(), least });
        self.main.push(Statement::Increment { counter, period, previous: None, releases: false });
        self.main.close();
        self.main.push(Statement::Barrier(Scope::Group));
    }

    fn signal(&mut self, pass: usize, item: &Index, condition: &Expr) {
        self.main.push(Statement::Barrier(Scope::Group));
        self.open_leader(condition);
        let (counter, period) = self.counter(pass, item);
        self.main.push(Statement::Increment { counter, period, previous: None, releases: true });
        self.main.close();
    }
}
