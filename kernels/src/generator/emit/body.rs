//! A pass as a function: its stages in turn, with barriers between them.

use super::Emitter;
use super::code::{Code, below_count};
use super::index::{Index, type_holding};
use super::kernel::{Argument, KernelBuilder};
use crate::generator::pass::{Batching, Pass};
use crate::generator::tile::{Exchange, Tile, TiledPass};
use crate::tree::{Builtin, Expr, Scope, Statement, Type};

/// The function of one pass.
pub(super) struct Body {
    function: usize,
    /// Whether it takes a group's place in its cluster, and whether it takes an item.
    takes_rank: bool,
    takes_item: bool,
}

/// Which tile a group runs.
#[derive(Default)]
pub(super) struct TileAddress {
    pub item: Index,
    /// The tile's number within the item, or within the launch if the batch is open.
    pub tile: Index,
    pub rank: Index,
}

/// The tiles that the function of a pass can be asked for, within one item.
pub(super) fn most_tiles(pass: &Pass, tile: &Tile) -> usize {
    let lines = match pass.batching {
        // The kernel is the same for every batch whose lines can be counted in 32 bits.
        Batching::Open => pass.lines().max(i32::MAX as usize - tile.lines()),
        Batching::Items { .. } => pass.lines_per_item(),
    };
    lines.div_ceil(tile.lines())
}

/// The most items in a launch, whose groups are counted in 32 bits.
pub(super) const MOST_ITEMS: usize = i32::MAX as usize;

impl Body {
    /// Adds the function of a pass to a kernel. `number` tells several in one kernel apart.
    pub fn new(kernel: &mut KernelBuilder, tiled: &TiledPass, number: Option<usize>) -> Self {
        Self::counting_in(tiled.tile.lines(), kernel, tiled, number)
    }

    /// The same for tiles that may start at any line, which is then their number.
    pub fn at_any_line(kernel: &mut KernelBuilder, tiled: &TiledPass) -> Self {
        Self::counting_in(1, kernel, tiled, None)
    }

    /// A tile's number counts so many `lines`.
    fn counting_in(
        lines: usize,
        kernel: &mut KernelBuilder,
        tiled: &TiledPass,
        number: Option<usize>,
    ) -> Self {
        let TiledPass { pass, tile } = tiled;
        let suffix = number.map_or(String::new(), |number| number.to_string());
        let (takes_rank, takes_item) = (tile.cluster > 1, !pass.split_loops().1.is_empty());
        let mut code = Code::default();
        let numbers = (most_tiles(pass, tile) - 1) * (tile.lines() / lines) + 1;
        let first_line = &code.index_parameter("tile", numbers) * lines as i64;
        let mut optional = |is_taken: bool, stem, count| match is_taken {
            true => code.index_parameter(stem, count),
            false => Index::default(),
        };
        let rank = optional(takes_rank, "rank", tile.cluster);
        let item = optional(takes_item, "item", MOST_ITEMS);

        let mut emitter =
            Emitter { pass, tile, kernel, code, suffix, rank, item, first_line, line_count: None };
        emitter.line_count = emitter.ragged_line_count();
        match tile.exchange {
            Exchange::InPlace => emitter.stages_in_place(),
            Exchange::InParts { windows } => emitter.stages_in_registers(windows),
        }
        let function = emitter.code.0.finish(format!("pass{}", emitter.suffix), Vec::new());
        Self { function: kernel.function(function), takes_rank, takes_item }
    }

    /// Runs one tile.
    pub fn call(&self, kernel: &KernelBuilder, caller: &mut Code, address: &TileAddress) {
        let indices = [
            (&address.tile, true),
            (&address.rank, self.takes_rank),
            (&address.item, self.takes_item),
        ];
        let arguments = indices.iter().filter(|pair| pair.1).map(|pair| caller.expr(pair.0));
        let arguments = arguments.collect();
        kernel.call(caller, self.function, arguments);
    }
}

impl Emitter<'_, '_> {
    /// The lines that exist, unless they always fill whole tiles.
    fn ragged_line_count(&mut self) -> Option<Expr> {
        let pass = self.pass;
        let fixed_lines = match pass.batching {
            Batching::Open => pass.product(&pass.loops[..pass.loops.len() - 1]),
            Batching::Items { .. } => pass.lines_per_item(),
        };
        if fixed_lines.is_multiple_of(self.tile.lines()) {
            return None;
        }
        if pass.batching != Batching::Open {
            return Some(fixed_lines.into());
        }
        let name = format!("lines{}", self.suffix);
        let count = self.kernel.scalar(&name, Type::Long, Argument::Count(pass.lines()));
        let ty = type_holding(0, (pass.lines() + self.tile.lines()) as i64);
        Some(self.code.bind("line_count", count.cast(ty)).into())
    }

    /// The thread's number in its group, read afresh so that no two stages share their indices.
    pub(super) fn fresh_thread(&mut self) -> Index {
        below_count(self.code.bind("thread", Builtin::Thread.into()), self.tile.threads)
    }

    fn stages_in_place(&mut self) {
        // A group's shared memory must exist, and be ready, for as long as another may use it.
        let mut follows_remote = false;
        for (position, stage) in self.tile.stages.iter().enumerate() {
            let is_remote = self.tile.spans_cluster(stage);
            if follows_remote || is_remote {
                self.code.push(Statement::Barrier(Scope::Cluster));
            } else if position > 0 {
                self.code.push(Statement::Barrier(Scope::Group));
            }
            self.code.comment(self.tile.describe_stage(stage));
            self.code.open_block();
            self.stage_in_place(stage);
            self.code.close();
            follows_remote = is_remote;
        }
        if follows_remote {
            self.code.push(Statement::Barrier(Scope::Cluster));
        }
    }
}
