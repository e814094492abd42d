//! Writes the kernel of one pass, in either dialect.
//!
//! A kernel's parameters are its [`pointers`], the tables, the number of lines, the sign and the
//! scale. They are named for their roles, so problems that differ only in placement, direction,
//! scale or batch count share their source.

mod butterfly;
mod code;
mod dialect;
mod ends;
mod hermitian;
mod index;
mod memory;
mod rader;
mod stage;
mod trig;
mod twiddle;

use std::collections::HashMap;

use code::{Code, Known};
use index::Index;
pub(super) use twiddle::looks_up_all;

use super::pass::{Access, Element, Memory, Pass};
use super::tables::Tables;
use super::tile::Tile;
use crate::{Dialect, Kernel, Limits, Slot};

const NAME: &str = "crossfft_pass";

/// One pointer parameter.
pub(super) struct Pointer<'a> {
    name: String,
    pub access: &'a Access,
    pub slot: Slot,
    pub offset: usize,
}

/// The arrays that a pass's kernel takes, in order.
pub(super) fn pointers(pass: &Pass) -> Vec<Pointer<'_>> {
    let arrays = [
        ("source", Some(&pass.source.access)),
        ("sink", Some(&pass.sink.access)),
        ("window", pass.source.window.as_ref()),
        ("factor", pass.factor.as_ref()),
    ];
    let mut pointers = Vec::new();
    for (name, access) in arrays {
        let Some(access @ &Access { memory: Memory::Operand(slot, offset), .. }) = access else {
            continue;
        };
        pointers.push(Pointer { name: name.into(), access, slot, offset });
        if access.element == Element::Split {
            let slot = if slot == Slot::Input { Slot::InputImag } else { Slot::OutputImag };
            pointers.push(Pointer { name: format!("{name}_imag"), access, slot, offset });
        }
    }
    pointers
}

struct Emitter<'a> {
    pass: &'a Pass,
    tile: &'a Tile,
    tables: &'a mut Tables,
    code: Code,
    /// The name of each butterfly function, by its inputs and direction, and their source.
    butterflies: HashMap<(Vec<Known>, bool), String>,
    functions: String,
    /// This group's place in its cluster.
    rank: Index,
    first_line: Index,
    /// Whether no launch ends part of the way through a tile.
    tiles_are_full: bool,
}

/// The kernel of `pass`. A `reversed` one takes the tiles from last to first, and so starts with
/// the data that the pass before it left in the cache.
pub(super) fn kernel(
    pass: &Pass,
    tile: &Tile,
    reversed: bool,
    limits: &Limits,
    tables: &mut Tables,
) -> Kernel {
    let words = dialect::words(limits.dialect);
    let mut code = Code::new();
    let narrow = i32::MAX as usize - tile.lines();
    let most_lines = if pass.open { pass.lines().max(narrow) } else { pass.lines() };
    let last_tile = (most_lines - 1) / tile.lines();
    let group = code.define(words.group, 0, ((last_tile + 1) * tile.cluster - 1) as i64);
    let (mut number, rank) = code.divide(&group, tile.cluster);
    if reversed {
        let flipped = format!("{} / {} - 1 - {}", words.groups, tile.cluster, code.text(&number));
        number = code.define(&flipped, 0, last_tile as i64);
    }
    let wide_lines = pass.lines() > narrow;
    code.line(format!("const {} lines = line_count;", if wide_lines { "wide" } else { "int" }));
    let fixed_loops = &pass.loops[..pass.loops.len() - usize::from(pass.open)];
    let fixed_lines: usize = fixed_loops.iter().map(|&dim| pass.lens[dim]).product();

    let mut emitter = Emitter {
        pass,
        tile,
        tables,
        code,
        butterflies: HashMap::new(),
        functions: String::new(),
        rank,
        first_line: &number * tile.lines() as i64,
        tiles_are_full: fixed_lines.is_multiple_of(tile.lines()),
    };
    // A group's shared memory must exist, and be ready, for as long as another may use it.
    let mut after_remote = false;
    for (position, stage) in tile.stages.iter().enumerate() {
        if after_remote || tile.is_remote(stage) {
            emitter.code.line("cluster_barrier();");
        } else if position > 0 {
            emitter.code.line(words.barrier);
        }
        emitter.code.line(format!("// {}", tile.describe_stage(stage)));
        emitter.code.open("");
        let thread = emitter.code.define("thread()", 0, tile.threads as i64 - 1);
        emitter.stage(stage, thread);
        emitter.code.close();
        after_remote = tile.is_remote(stage);
    }
    if after_remote {
        emitter.code.line("cluster_barrier();");
    }

    let mut source = format!("// {tile}\n{}", dialect::prelude(limits.dialect, pass.precision));
    if tile.cluster > 1 {
        source += &dialect::cluster_helpers(pass.precision);
    }
    let (header, body) = (header(pass, tile, limits), emitter.code.finish());
    Kernel {
        program: None,
        name: NAME.into(),
        source: format!("{source}\n{}{header}{body}}}\n", emitter.functions),
        threads: tile.threads,
        shared_bytes: tile.shared_bytes(),
        shared_percent: tile.shared_percent(limits),
        cluster: tile.cluster,
    }
}

/// The kernel's signature, and the declarations of its pointers and of `tile`.
fn header(pass: &Pass, tile: &Tile, limits: &Limits) -> String {
    let (threads, pointers) = (tile.threads, pointers(pass));
    let each = |text: &dyn Fn(&str) -> String| pointers.iter().map(|p| text(&p.name)).collect();
    let scalars = "wide line_count, real sign, real scale";
    if limits.dialect == Dialect::Cuda {
        let arrays: String = each(&|name| format!("real* {name}, "));
        let cluster = match tile.cluster {
            1 => String::new(),
            groups => format!(" __cluster_dims__({groups}, 1, 1)"),
        };
        return format!(
            "extern \"C\" __global__ void __launch_bounds__({threads}, {}){cluster}\n\
             {NAME}({arrays}const real2* __restrict__ tables, {scalars}) {{\n  \
             extern __shared__ real2 tile[];\n",
            tile.resident,
        );
    }
    let arrays: String = each(&|name| format!("GLOBAL char* {name}_buffer, wide {name}_offset, "));
    let origins: String = each(&|name| {
        format!("  GLOBAL real* const {name} = (GLOBAL real*)({name}_buffer + {name}_offset);\n")
    });
    // The tables fill their buffer, so their offset is zero.
    format!(
        "__kernel __attribute__((reqd_work_group_size({threads}, 1, 1)))\n\
         void {NAME}({arrays}GLOBAL const real2* restrict tables, wide tables_offset, {scalars}) {{\n\
         {origins}  __local real2 tile[{}];\n",
        tile.shared_elements.max(1),
    )
}
