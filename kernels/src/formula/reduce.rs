//! The kernels of a reduction.
//!
//! A group takes one chunk of the terms of a few outputs. Each thread merges its own terms in
//! registers, and the threads of an output, its *lanes*, merge theirs through shared memory. If an
//! output has several chunks, their states go to the workspace and are the terms of the next launch.
//! Every merge is of two equal shares and none is atomic, so a sum is pairwise and repeatable.

use crossfft_core::formula::{Formula, Reduction};

use super::memory::Site;
use super::state::State;
use super::{Argument, Coverage, Draft, affordable_unroll};
use crate::Limits;
use crate::tree::{Array, Builtin, Expr, ParameterKind, Scope, SharedArray, Statement, Type};

/// The most states that a thread merges at once, from device memory or from shared memory.
const RADIX: usize = 16;
/// The neighbouring terms that are worth a lane each however few there are, as they share a sector.
const MIN_LANES: usize = 8;
/// The neighbouring outputs that a group takes when it is they that are contiguous.
const COLUMNS: usize = 64;
/// The most bytes of a state: two values of 8.
const STATE_BYTES: usize = 16;

/// How one launch deals terms to threads.
struct Tile {
    terms: usize,
    /// The terms of one thread.
    unroll: usize,
    /// The threads of one output.
    lanes: usize,
    /// The outputs of one group.
    columns: usize,
}

impl Tile {
    fn new(formula: &Formula, terms: usize, threads: usize, most_unroll: usize) -> Self {
        let useful_lanes = terms.div_ceil(most_unroll).next_power_of_two();
        let lanes = if formula.terms_are_inner {
            useful_lanes.max(MIN_LANES.min(terms.next_power_of_two())).min(threads)
        } else {
            useful_lanes
                .min(threads / formula.outputs.next_power_of_two().min(COLUMNS).min(threads))
        };
        let unroll = most_unroll.min(terms.div_ceil(lanes).next_power_of_two());
        Self { terms, unroll, lanes, columns: threads / lanes }
    }

    fn chunks(&self) -> usize {
        self.terms.div_ceil(self.lanes * self.unroll)
    }

    fn coverage(&self, formula: &Formula) -> Coverage {
        Coverage {
            chunk_len: self.lanes * self.unroll,
            chunks: self.chunks(),
            is_row_major: formula.terms_are_inner,
            ..Coverage::of_rows(formula, self.columns)
        }
    }
}

/// Where each value of a launch's states lies in the workspace, in bytes, and its type.
type Planes = Vec<(usize, Type)>;

/// A thread's place in a launch.
struct Seat {
    output: Expr,
    chunk: Expr,
    lane: Expr,
}

pub(super) fn drafts<'a>(
    formula: &'a Formula,
    reduction: Reduction,
    threads: usize,
    limits: &Limits,
    workspace_bytes: &mut usize,
) -> Vec<Draft<'a>> {
    let threads = threads.min(1 << (limits.usable_shared_bytes() / STATE_BYTES).max(1).ilog2());
    let mut tile =
        Tile::new(formula, formula.terms, threads, affordable_unroll(formula).clamp(2, RADIX));
    let (mut drafts, mut earlier) = (Vec::new(), None);
    loop {
        let groups = formula.outputs.div_ceil(tile.columns) * tile.chunks();
        let name = if earlier.is_none() { "reduction" } else { "later_reduction" };
        let mut draft = Draft::new(formula, name, threads, groups);
        draft.coverage = tile.coverage(formula);
        let seat = draft.seat(&tile);
        let states = draft.own_states(reduction, &tile, &seat, earlier.as_ref());
        let state = draft.merge_all(reduction, states);
        let state = draft.merge_lanes(reduction, &tile, &seat, state);

        let outputs = draft.count("outputs", formula.outputs);
        let guard = seat.lane.equals(0).and(&seat.output.less(outputs));
        let site = Site { output: seat.output, term: seat.chunk, guard };
        if tile.chunks() == 1 {
            let element = draft.conclusion(reduction, state);
            draft.store_outputs(&[site], &[element]);
            drafts.push(draft);
            return drafts;
        }
        earlier = Some(draft.store_state(&tile, &site, state, workspace_bytes));
        drafts.push(draft);
        tile = Tile::new(formula, tile.chunks(), threads, RADIX);
    }
}

impl Draft<'_> {
    /// Neighbouring threads, and neighbouring groups, go the way that memory does.
    fn seat(&mut self, tile: &Tile) -> Seat {
        let thread = self.named("t", Builtin::Thread.into());
        let group = Expr::from(Builtin::Group).cast(self.index);
        let (lane, column, chunk, row) = if self.formula.terms_are_inner {
            let chunks = self.count("chunks", tile.chunks());
            (&thread % tile.lanes, &thread / tile.lanes, &group % &chunks, &group / &chunks)
        } else {
            let rows = self.count("rows", self.formula.outputs.div_ceil(tile.columns));
            (&thread / tile.columns, &thread % tile.columns, &group / &rows, &group % &rows)
        };
        Seat {
            output: self.named("element", row * tile.columns + column),
            chunk: self.named("chunk", chunk),
            lane: self.named("lane", lane),
        }
    }

    /// The state of each of a thread's terms. Past the end, the last output and the last term are
    /// taken again. That changes no extreme, and a sum takes zero in their place.
    fn own_states(
        &mut self,
        reduction: Reduction,
        tile: &Tile,
        seat: &Seat,
        earlier: Option<&Planes>,
    ) -> Vec<State> {
        let outputs = self.count("outputs", self.formula.outputs);
        let terms = self.count("terms", tile.terms);
        let below = |place: &Expr, end: &Expr| place.less(end).select(place, end - 1);
        let output = self.named("element", below(&seat.output, &outputs));
        let first = self.named("first", &seat.chunk * (tile.lanes * tile.unroll) + &seat.lane);
        let places: Vec<_> = (0..tile.unroll).map(|round| &first + round * tile.lanes).collect();
        let site = |place: &Expr| {
            let term = self.named("term", below(place, &terms));
            Site { output: output.clone(), term, guard: Expr::TRUE }
        };
        let sites: Vec<_> = places.iter().map(site).collect();

        let mut states = match earlier {
            Some(planes) => {
                sites.iter().map(|site| self.load_state(planes, site, &terms)).collect()
            }
            None => self.terms(&sites),
        };
        for ((state, place), site) in states.iter_mut().zip(&places).zip(sites) {
            match reduction {
                Reduction::Sum | Reduction::RootOfSum => {
                    for part in state {
                        *part = self.named("s", place.less(&terms).select(&*part, 0.0));
                    }
                }
                Reduction::ArgMax if earlier.is_none() => state.push(site.term),
                _ => {}
            }
        }
        states
    }

    /// Leaves the state of all of an output's lanes with its first. A round reads only the places
    /// of the lanes that drop out, which no later round writes, so one barrier each is enough.
    fn merge_lanes(&mut self, reduction: Reduction, tile: &Tile, seat: &Seat, own: State) -> State {
        if tile.lanes == 1 {
            return own;
        }
        let len = self.threads;
        let array = |(value, name): (&Expr, _)| SharedArray { name, element: value.ty(), len };
        self.shared = own.iter().zip(["first_values", "second_values"]).map(array).collect();
        let held: Vec<_> = own.into_iter().map(|value| self.code.declare("held", value)).collect();
        let thread = self.named("t", Builtin::Thread.into());
        let lane_stride = if self.formula.terms_are_inner { 1 } else { tile.columns };

        let mut lanes = tile.lanes;
        while lanes > 1 {
            let is_active = seat.lane.less(lanes);
            for (plane, &value) in held.iter().enumerate() {
                self.code.store(Array::Shared(plane).at(&thread), value.into(), &is_active);
            }
            self.code.push(Statement::Barrier(Scope::Group));
            let radix = lanes.min(RADIX);
            lanes /= radix;
            self.code.open_if(&seat.lane.less(lanes));
            let mut states = vec![Vec::new(); radix];
            for (plane, &value) in held.iter().enumerate() {
                states[0].push(self.code.bind("s", value.into()).into());
                for (other, state) in states.iter_mut().enumerate().skip(1) {
                    let from = Array::Shared(plane).at(&thread + other * lanes * lane_stride);
                    state.push(self.code.load("s", value.ty, from, &Expr::TRUE).into());
                }
            }
            for (&variable, value) in held.iter().zip(self.merge_all(reduction, states)) {
                self.code.assign(variable, value);
            }
            self.code.close();
        }
        held.into_iter().map(Expr::from).collect()
    }

    /// The place of a state in its planes, which have `terms` of them for each output.
    fn state_offset(&mut self, site: &Site, terms: &Expr) -> Expr {
        let offset = if self.formula.terms_are_inner {
            &site.output * terms + &site.term
        } else {
            &site.term * self.count("outputs", self.formula.outputs) + &site.output
        };
        self.named("at", offset)
    }

    fn load_state(&mut self, planes: &Planes, site: &Site, terms: &Expr) -> State {
        let offset = self.state_offset(site, terms);
        let load = |(plane, &(start, ty)): (usize, &(usize, Type))| {
            let (name, argument) = (format!("earlier{plane}"), Argument::Workspace(start));
            let memory = Array::Device(self.parameter(name, ParameterKind::Source, argument));
            self.code.load("x", ty, memory.at(&offset), &site.guard).into()
        };
        planes.iter().enumerate().map(load).collect()
    }

    /// Writes a chunk's state to new planes at the end of the workspace.
    fn store_state(
        &mut self,
        tile: &Tile,
        site: &Site,
        state: State,
        workspace_bytes: &mut usize,
    ) -> Planes {
        let chunks = self.count("chunks", tile.chunks());
        let offset = self.state_offset(site, &chunks);
        let store = |(plane, value): (usize, Expr)| {
            let (start, ty) = (*workspace_bytes, value.ty());
            let bytes = self.formula.outputs * tile.chunks() * ty.bytes(self.formula.precision);
            *workspace_bytes += bytes.next_multiple_of(STATE_BYTES);
            let (name, argument) = (format!("later{plane}"), Argument::Workspace(start));
            let memory = Array::Device(self.parameter(name, ParameterKind::Sink, argument));
            self.code.store(memory.at(&offset), value, &site.guard);
            (start, ty)
        };
        state.into_iter().enumerate().map(store).collect()
    }
}
