//! The entry point of an [inverse STFT](crate::generator::overlap_add).
//!
//! After each tile's transform, a thread takes a *column*: the same place in every piece. It walks
//! down the tile's frames with that column's unfinished sums in registers, and between tiles keeps
//! them in shared memory, where no other thread reads them. All lengths but the frame's and the
//! hop are arguments, so signals of any length share their kernel.

use crossfft_core::problem::{Domain, OverlapAdd};

use super::body::{Body, TileAddress};
use super::code::Code;
use super::kernel::{Alignment, Argument, KernelBuilder};
use super::map::Site;
use super::memory::BLOCK;
use super::value::Value;
use crate::Slot;
use crate::generator::layout::{Element, Form, Layout, Memory};
use crate::generator::overlap_add::{Runs, Synthesis};
use crate::tree::{Array, Builtin, Expr, ParameterKind, Program, Scope, Statement, Type};

/// The kernel in which each group takes one run.
pub(in crate::generator) fn overlap_add(
    mut kernel: KernelBuilder,
    synthesis: &Synthesis,
    runs: &Runs,
) -> (Program, Vec<Argument>) {
    let (sizes, tile) = (&synthesis.sizes, &runs.tiled().tile);
    let block_len = tile.lines() * runs.pitch() + sizes.weights_len() - sizes.hop;
    let block = Array::Shared(kernel.shared(BLOCK, element_type(sizes), block_len));
    let body = Body::at_any_line(&mut kernel, runs.tiled());
    let mut entry = Entry { kernel, code: Code::default(), synthesis, runs, block };
    entry.kernel.await_previous_launch(&mut entry.code);
    entry.rounds(&body);
    let summary = format!("{tile}, then overlap-add");
    entry.kernel.finish(summary, tile.group_shape(), entry.code.0)
}

fn element_type(sizes: &OverlapAdd) -> Type {
    if sizes.domain == Domain::Real { Type::Real } else { Type::Complex }
}

/// The entry point, while it is built.
struct Entry<'a, 'k> {
    kernel: KernelBuilder<'k>,
    code: Code,
    synthesis: &'a Synthesis<'a>,
    runs: &'a Runs,
    /// A tile's frames, and then the unfinished sums.
    block: Array,
}

/// What a group knows of its run.
struct Run {
    /// Its first frame within the channel, and the frames of the input before that channel's.
    first_frame: Expr,
    lines_before: Expr,
    /// The offset of the channel in the output.
    channel: Expr,
    /// The first place that it stores.
    first_place: Expr,
}

/// What it knows of one round.
struct Round {
    /// Whether earlier rounds have left sums.
    continues: Expr,
    /// The tile's first frame, within the channel and within the input.
    frame: Expr,
    line: Expr,
}

/// What a thread knows of one piece of the signal.
struct Piece {
    number: Expr,
    /// Whether the frame that starts with it exists.
    has_frame: Expr,
    /// The thread's place in it, and whether that is the run's own and the output has it.
    place: Expr,
    is_wanted: Expr,
}

/// The real numbers of an element.
type Parts = Vec<Expr>;

impl Entry<'_, '_> {
    fn bind(&mut self, stem: &'static str, value: Expr) -> Expr {
        self.code.bind(stem, value).into()
    }

    /// An argument that 32 bits hold.
    fn count(&mut self, name: &str, value: usize) -> Expr {
        self.kernel.scalar(name, Type::Long, Argument::Count(value)).cast(Type::Int)
    }

    fn operand(&mut self, name: &str, kind: ParameterKind, slot: Slot, element: Element) -> Array {
        let layout = Layout::new(Memory::Operand(slot), element, Vec::new(), Form::Plain);
        self.kernel.array(name, kind, Argument::Array(layout))
    }

    /// Neighbouring groups take the same run of neighbouring channels, which may be interleaved.
    fn find_run(&mut self) -> Run {
        let Synthesis { problem, sizes, .. } = self.synthesis;
        let mut rest = Expr::from(Builtin::Group);
        let (mut lines_before, mut channel) = (Expr::zero(Type::Int), Expr::zero(Type::Long));
        for (number, dim) in problem.batch().iter().enumerate().rev() {
            let len = self.count(&format!("channels{number}"), dim.len);
            let index = self.bind("channel", &rest % &len);
            rest = self.bind("rest", rest / len);
            let lines = dim.input.stride as usize / problem.axes()[1].input.extent;
            lines_before = lines_before + &index * self.count(&format!("frames{number}"), lines);
            let stride = Argument::Count(dim.output.stride as usize);
            let stride = self.kernel.scalar(&format!("stride{number}"), Type::Long, stride);
            channel = channel + index * stride;
        }
        let advance = self.synthesis.advance(self.runs.tiled().tile.lines(), self.runs.rounds);
        let first_frame = &rest * self.count("advance", advance);
        let first_frame = self.bind("first_frame", first_frame);
        let complete = (&first_frame + (sizes.overlap() - 1)) * sizes.hop;
        Run {
            first_frame,
            lines_before: self.bind("lines_before", lines_before),
            channel: self.bind("offset", channel),
            first_place: self
                .bind("first_place", rest.equals(0).select(sizes.places.start, complete)),
        }
    }

    fn rounds(&mut self, body: &Body) {
        let tile = &self.runs.tiled().tile;
        let run = self.find_run();
        let rounds = self.count("rounds", self.runs.rounds);
        let last_line = self.count("last_line", self.synthesis.transform.batch_count() - 1);
        let number = Expr::from(self.code.open_loop("round", rounds));
        let frame = self.bind("frame", &run.first_frame + &number * tile.lines());
        // Frames past the channel's last are transformed like any others, and then left out.
        let line = self.bind("line", &run.lines_before + &frame);
        let greatest = i64::from(i32::MAX) - tile.lines() as i64;
        let line = self.code.define(line.less(&last_line).select(&line, last_line), 0, greatest);
        let round = Round { continues: !number.equals(0), frame, line: self.code.expr(&line) };
        body.call(&self.kernel, &mut self.code, &TileAddress { tile: line, ..Default::default() });
        self.code.push(Statement::Barrier(Scope::Group));

        let hop = self.synthesis.sizes.hop;
        let turn = Expr::from(self.code.open_loop("turn", hop.div_ceil(tile.threads).into()));
        let column = self.bind("column", turn * tile.threads + Expr::from(Builtin::Thread));
        self.code.open_if(&column.less(hop));
        self.add_column(&run, &round, &column);
        self.code.close();
        self.code.close();
        // A longer transform has a barrier of its own before it stores to the block again.
        if tile.stages.len() == 1 {
            self.code.push(Statement::Barrier(Scope::Group));
        }
        self.code.close();
    }

    fn add_column(&mut self, run: &Run, round: &Round, column: &Expr) {
        let (sizes, lines) = (&self.synthesis.sizes, self.runs.tiled().tile.lines());
        let (&OverlapAdd { frame, hop, .. }, pitch) = (sizes, self.runs.pitch());
        let kept = |piece: usize| column + (lines * pitch + piece * hop);
        let mut sums: Vec<Parts> = (0..sizes.overlap() - 1)
            .map(|piece| self.load_block(kept(piece), &round.continues))
            .collect();
        let weights: Vec<_> = (0..sizes.overlap())
            .map(|piece| self.load_factor(column + piece * hop, &Expr::TRUE))
            .collect();
        let last_piece = sizes.weights_len() - hop;
        let steady_gain =
            self.load_factor(column + (sizes.weights_len() + last_piece), &Expr::TRUE);

        // The block is a ring of the input's lines.
        let first_slot = self.bind("slot", &round.line % lines);
        let first_row = self.bind("row", &first_slot * pitch + column);
        for line in 0..lines {
            let done = self.piece(run, &round.frame + line, column);
            let wraps = (!first_slot.less(lines - line)).select(lines * pitch, 0);
            let row = self.bind("row", &first_row + line * pitch - wraps);
            for (piece, weight) in weights.iter().enumerate() {
                let room = frame - piece * hop;
                let is_inside = if room >= hop { Expr::TRUE } else { column.less(room) };
                let sample = self.load_block(&row + piece * hop, &done.has_frame.and(&is_inside));
                let add = |(part, sample): (usize, Expr)| match sums.get(piece) {
                    Some(sum) => &sum[part] + sample * weight,
                    None => sample * weight,
                };
                let sum: Parts = sample.into_iter().enumerate().map(add).collect();
                let sum = sum.into_iter().map(|part| self.bind("sum", part)).collect();
                match sums.get_mut(piece) {
                    Some(old) => *old = sum,
                    None => sums.push(sum),
                }
            }
            let gain = self.gain(&done, &steady_gain);
            self.store_sample(run, done, &sums.remove(0), &gain);
        }
        for (piece, sum) in sums.iter().enumerate() {
            self.code.store(self.block.at(kept(piece)), element(sum), &Expr::TRUE);
        }
    }

    fn load_block(&mut self, index: Expr, guard: &Expr) -> Parts {
        let ty = element_type(&self.synthesis.sizes);
        let value = Expr::from(self.code.load("v", ty, self.block.at(index), guard));
        if ty == Type::Real { vec![value] } else { vec![value.re(), value.im()] }
    }

    fn load_factor(&mut self, index: Expr, guard: &Expr) -> Expr {
        let factor = self.operand("weights", ParameterKind::Source, Slot::Factor, Element::Real);
        self.code.load("w", Type::Real, factor.at(index), guard).into()
    }

    /// The gain of a place in a piece, where it is `wanted`. A load cannot start before the store of
    /// the piece before, so only the few pieces that lack some of their frames have one.
    fn gain(&mut self, piece: &Piece, steady_gain: &Expr) -> Expr {
        let sizes = &self.synthesis.sizes;
        let is_steady = piece.has_frame.and(&!piece.number.less(sizes.overlap() - 1));
        let is_steady = self.bind("steady", is_steady);
        let repeated = self.count("repeated", sizes.repeats() * sizes.hop);
        let index = &piece.place - piece.has_frame.select(0, repeated) + sizes.weights_len();
        let own = self.load_factor(index, &piece.is_wanted.and(&!is_steady.clone()));
        self.bind("gain", is_steady.select(steady_gain, own))
    }

    /// A thread's place in the piece that a line of the tile completes.
    fn piece(&mut self, run: &Run, number: Expr, column: &Expr) -> Piece {
        let sizes = &self.synthesis.sizes;
        let (count, end) = (self.count("frames", sizes.count), self.count("end", sizes.places.end));
        let number = self.bind("piece", number);
        let place = self.bind("place", &number * sizes.hop + column);
        Piece {
            has_frame: self.bind("exists", number.less(count)),
            is_wanted: self.bind("wanted", (!place.less(&run.first_place)).and(&place.less(end))),
            number,
            place,
        }
    }

    /// Writes a complete sum, times its gain.
    fn store_sample(&mut self, run: &Run, piece: Piece, sum: &[Expr], gain: &Expr) {
        let Synthesis { problem, sizes, .. } = self.synthesis;
        let Piece { place, is_wanted: wanted, .. } = piece;
        let sample: Parts = sum.iter().map(|part| part * gain).collect();
        let stride = problem.axes()[1].output.stride as i64;
        let offset = &run.channel + (place - sizes.places.start).cast(Type::Long) * stride;
        let Some(map) = problem.maps()[1] else {
            return self.store_element(&offset, sample, &wanted);
        };
        self.code.open_if(&wanted);
        let reach = problem.output_reach();
        let place =
            self.code.define(&offset, reach.start as i64, reach.end as i64 - 1) + map.origin as i64;
        let unmapped =
            if let [re] = &sample[..] { Value::real(re) } else { Value::complex(element(&sample)) };
        let site = Site { map, name: "after", place, exists: &Expr::TRUE };
        let mapped = site.apply(&mut self.kernel, &mut self.code, &unmapped);
        self.store_element(&offset, mapped, &Expr::TRUE);
        self.code.close();
    }

    fn store_element(&mut self, offset: &Expr, sample: Parts, wanted: &Expr) {
        let stored = if sample.len() == 1 { Element::Real } else { Element::Complex };
        let signal = self.operand("signal", ParameterKind::Sink, Slot::Output, stored);
        let [_, (format, _)] = self.synthesis.problem.stored_types();
        if stored == Element::Real || self.kernel.alignment == Alignment::Element {
            return self.code.store(signal.at(offset).stored_as(format), element(&sample), wanted);
        }
        for (part, value) in sample.into_iter().enumerate() {
            self.code.store(signal.at(offset * 2 + part).stored_as(format), value, wanted);
        }
    }
}

fn element(parts: &[Expr]) -> Expr {
    if let [re, im] = parts { Expr::pair(re, im) } else { parts[0].clone() }
}
