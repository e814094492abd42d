//! Finds a thread's elements in each operand.

use super::operand::Position;
use super::signature::{Dense, Strided};
use super::tiles::{DIRECT_RANK, FIELDS, Fields};
use crate::tree::{Binary, Builder, Builtin, Expr, Type, Variable};

/// A thread's elements.
#[derive(Default)]
pub(super) struct Positions {
    pub input: Vec<Position>,
    pub output: Vec<Position>,
    /// For the strided kernel. The dense one finds them only if it needs them.
    pub factor: Vec<Position>,
}

/// A group takes `threads·unroll` consecutive elements, and a thread every `threads`th of them.
pub(super) fn dense(code: &mut Builder, shape: &Dense, threads: usize, unroll: usize) -> Positions {
    let tile = threads * unroll;
    let start = Expr::from(Builtin::Group).cast(Type::Long) * tile;
    let first = Expr::from(code.bind("first", start + Builtin::Thread));
    let left = &shape.count - &first;
    let left =
        Expr::from(code.bind("left", left.less(tile).select(left.clone().cast(Type::Int), tile)));
    let position = |j: usize| Position {
        offset: &first + j * threads,
        exists: code.bind("exists", Expr::from(j * threads).less(&left)).into(),
    };
    let output: Vec<_> = (0..unroll).map(position).collect();
    Positions { input: output.clone(), output, factor: Vec::new() }
}

/// The positions in a factor that repeats, with one division at most.
pub(super) fn repeating(code: &mut Builder, shape: &Dense, output: &[Position]) -> Vec<Position> {
    let (period, first) = (&shape.factor_period, &output[0].offset);
    let mut offset = first.less(period).select(first, first % period);
    let position = |output: &Position| {
        let own = Expr::from(code.bind("factor_at", offset.clone()));
        offset = wrapped(&own + &shape.factor_step, period);
        Position { offset: own, exists: output.exists.clone() }
    };
    output.iter().map(position).collect()
}

/// `index` modulo `period`, where it is below twice that.
fn wrapped(index: Expr, period: &Expr) -> Expr {
    index.less(period).select(&index, &index - period)
}

/// A group takes one [tile](super::tiles), and a thread `unroll` elements along its first dimension.
pub(super) fn strided(code: &mut Builder, shape: &Strided, unroll: usize) -> Positions {
    let walk = Walk::start(code);
    for (k, dim) in shape.dims.iter().enumerate().skip(1) {
        code.open_if(&Expr::from(k).less(&shape.rank));
        walk.place(code, dim);
        code.close();
    }
    let k = Expr::from(code.open_loop("k", &shape.rank - DIRECT_RANK));
    let dim = Fields::from_fn(|place, name| {
        code.load(name, Type::Long, shape.more.at(&k * FIELDS + place), &Expr::TRUE).into()
    });
    walk.place(code, &dim);
    code.close();

    let (dim, mut positions) = (&shape.dims[0], Positions::default());
    let lane = Expr::from(code.bind("lane", walk.lane(dim)));
    for j in 0..unroll {
        let step = Expr::from(walk.group).cast(Type::Long) * unroll + j;
        let stored_at = shift_left(step, &dim.bits) + &lane;
        let Element { input, output, factor, is_wanted, is_stored } =
            walk.corner.moved(code, dim, stored_at);
        let mut bind = |stem, value| Expr::from(code.bind(stem, value));
        let is_wanted = bind("is_wanted", is_wanted);
        let is_stored = bind("is_stored", is_wanted.and(&is_stored));
        positions.input.push(Position { offset: bind("input_at", input), exists: is_stored });
        positions
            .factor
            .push(Position { offset: bind("factor_at", factor), exists: is_wanted.clone() });
        positions.output.push(Position { offset: bind("output_at", output), exists: is_wanted });
    }
    positions
}

/// An element's offset in each operand, whether the output has it, and whether the input does.
struct Element<T> {
    input: T,
    output: T,
    factor: T,
    is_wanted: T,
    is_stored: T,
}

impl Element<Variable> {
    /// The element that lies along `dim` from this one, at the output's place `stored_at`.
    fn moved(&self, code: &mut Builder, dim: &Fields<Expr>, stored_at: Expr) -> Element<Expr> {
        let mut bind = |stem, value| Expr::from(code.bind(stem, value));
        let in_output = bind("in_output", stored_at);
        let logical = bind("logical", wrapped(&in_output + &dim.output_start, &dim.len));
        let from_start = &logical - &dim.input_start;
        let in_input =
            bind("in_input", from_start.less(0).select(&from_start + &dim.len, &from_start));
        Element {
            input: &in_input * &dim.input_stride + self.input,
            output: &in_output * &dim.output_stride + self.output,
            factor: &logical * &dim.factor_stride + self.factor,
            is_wanted: Expr::from(self.is_wanted).and(&in_output.less(&dim.output_extent)),
            is_stored: Expr::from(self.is_stored).and(&in_input.less(&dim.input_extent)),
        }
    }
}

/// A thread on its way to its elements, one dimension at a time.
struct Walk {
    thread: Variable,
    /// What is left of the group's number.
    group: Variable,
    corner: Element<Variable>,
}

impl Walk {
    fn start(code: &mut Builder) -> Self {
        Self {
            thread: code.bind("thread", Builtin::Thread.into()),
            group: code.declare("group", Builtin::Group.into()),
            corner: Element {
                input: code.declare("input_at", Expr::zero(Type::Long)),
                output: code.declare("output_at", Expr::zero(Type::Long)),
                factor: code.declare("factor_at", Expr::zero(Type::Long)),
                is_wanted: code.declare("is_wanted", Expr::TRUE),
                is_stored: code.declare("is_stored", Expr::TRUE),
            },
        }
    }

    /// The thread's place in a tile, along one dimension.
    fn lane(&self, dim: &Fields<Expr>) -> Expr {
        let [shift, bits] = [&dim.shift, &dim.bits].map(|field| field.clone().cast(Type::Int));
        let mask = shift_left(1.into(), &bits) - 1;
        Expr::binary(
            Binary::BitAnd,
            Expr::binary(Binary::ShiftRight, self.thread.into(), shift),
            mask,
        )
    }

    /// Takes this dimension's tile off the group's number, and moves to the thread's place in it.
    fn place(&self, code: &mut Builder, dim: &Fields<Expr>) {
        let last_tile = Expr::binary(Binary::ShiftRight, &dim.output_extent - 1, dim.bits.clone());
        let tiles = code.bind("tiles", last_tile.cast(Type::Int) + 1);
        let tile = Expr::from(code.bind("tile", Expr::from(self.group) % tiles));
        code.assign(self.group, Expr::from(self.group) / tiles);
        let stored_at = shift_left(tile.cast(Type::Long), &dim.bits) + self.lane(dim);
        let (corner, moved) = (&self.corner, self.corner.moved(code, dim, stored_at));
        code.assign(corner.input, moved.input);
        code.assign(corner.output, moved.output);
        code.assign(corner.factor, moved.factor);
        code.assign(corner.is_wanted, moved.is_wanted);
        code.assign(corner.is_stored, moved.is_stored);
    }
}

fn shift_left(value: Expr, bits: &Expr) -> Expr {
    Expr::binary(Binary::ShiftLeft, value, bits.clone())
}
