//! The entry points of kernels whose groups are independent of each other.

use super::body::{Body, TileAddress, most_tiles};
use super::code::Code;
use super::kernel::{Argument, KernelBuilder};
use super::memory::BLOCK;
use crate::generator::tile::TiledPass;
use crate::tree::{Builtin, Expr, Program, Scope, Statement, Type};

/// The order in which the groups of a launch take its tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::generator) enum TileOrder {
    Rising,
    /// Last first, to start with the data that the launch before left in the cache.
    Falling,
}

/// The kernel of one pass, with a group or a cluster to each tile.
pub(in crate::generator) fn single(
    mut kernel: KernelBuilder,
    tiled: &TiledPass,
    order: TileOrder,
) -> (Program, Vec<Argument>) {
    let TiledPass { pass, tile } = tiled;
    let body = Body::new(&mut kernel, tiled, None);
    let mut main = Code::default();
    kernel.await_previous_launch(&mut main);
    let tiles = most_tiles(pass, tile);
    let groups = (tiles * tile.cluster).min(i32::MAX as usize);
    let group = main.define(Builtin::Group, 0, groups as i64 - 1);
    let (mut number, rank) = main.divide(&group, tile.cluster);
    if order == TileOrder::Falling {
        let last = Expr::from(Builtin::Groups) / tile.cluster - 1;
        let flipped = last - main.expr(&number);
        number = main.define(flipped, 0, number.bounds().1);
    }
    body.call(&kernel, &mut main, &TileAddress { tile: number, rank, ..Default::default() });
    kernel.finish(tile.to_string(), tile.group_shape(), main.0)
}

/// The kernel in which each group runs one tile of every pass, on the same items. The arrays
/// between the passes are a block of so many real numbers in its shared memory.
pub(in crate::generator) fn on_chip(
    mut kernel: KernelBuilder,
    passes: &[TiledPass],
    block_len: usize,
) -> (Program, Vec<Argument>) {
    kernel.shared(BLOCK, Type::Real, block_len);
    let mut main = Code::default();
    kernel.await_previous_launch(&mut main);
    let tile = main.define(Builtin::Group, 0, i64::from(i32::MAX) - 1);
    let address = TileAddress { tile, ..Default::default() };
    for (number, tiled) in passes.iter().enumerate() {
        if number > 0 {
            main.push(Statement::Barrier(Scope::Group));
        }
        Body::new(&mut kernel, tiled, Some(number)).call(&kernel, &mut main, &address);
    }
    kernel.finish(summary(passes), passes[0].tile.group_shape(), main.0)
}

/// The tiles of a kernel's passes, in one line.
pub(super) fn summary(passes: &[TiledPass]) -> String {
    passes.iter().map(|tiled| tiled.tile.to_string()).collect::<Vec<_>>().join(", then ")
}
