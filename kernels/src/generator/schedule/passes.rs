//! Turns a schedule into passes, by following how each dimension is stored from one to the next.

use crossfft_core::problem::{Dim, Domain, Kind, Problem};

use super::arrays::{self, Home, Need};
use super::{Schedule, Step, Transform, Treatment};
use crate::Slot;
use crate::generator::bluestein;
use crate::generator::pass::{
    Access, Chirp, Coordinate, Element, End, Flow, Form, Memory, Parts, Pass, Twiddle,
};
use crate::generator::tile::Side;

#[derive(Clone, Debug)]
pub(in crate::generator) struct Passes {
    pub passes: Vec<Pass>,
    pub workspace_bytes: usize,
    /// How much of the first batch dimension one round of the passes takes, if they are open.
    pub chunk: usize,
}

/// How an array stores one dimension of the problem.
#[derive(Clone, Copy, Debug)]
enum Stored {
    /// As a [`Coordinate`] does.
    Whole { start: usize, extent: usize },
    /// As the pieces of this treatment, the first innermost.
    Pieces(usize),
}

struct Builder<'a> {
    problem: &'a Problem,
    transform: Transform,
    treatments: &'a [Treatment],
    dims: Vec<Dim>,
}

/// A dimension of the problem within one pass.
struct Span<'a> {
    /// Its first dimension of the pass. One that is cut has one for each piece.
    first: usize,
    /// Its treatment and piece, if the pass transforms it.
    work: Option<(&'a Treatment, usize)>,
}

impl Span<'_> {
    /// The index of the whole dimension on one side of its transform.
    fn index(&self, side: Side) -> Parts {
        let Some((Treatment { pieces, .. }, _)) = self.work else { return vec![(self.first, 1)] };
        let weight = |i: usize| match side {
            Side::Time => pieces[i + 1..].iter().product(),
            Side::Frequency => pieces[..i].iter().product(),
        };
        (0..pieces.len()).map(|i| (self.first + i, weight(i))).collect()
    }
}

/// The passes of a schedule, or `None` if its workspace's size overflows.
pub(in crate::generator) fn passes(
    problem: &Problem,
    transform: Transform,
    schedule: &Schedule,
) -> Option<Passes> {
    let dims: Vec<_> = problem.dims().copied().collect();
    let builder = Builder { problem, transform, treatments: &schedule.0, dims };
    let steps = schedule.steps(transform.flow);
    let whole = |dim: &Dim| Stored::Whole { start: dim.input.start, extent: dim.input.extent };
    let mut arrays: Vec<Vec<_>> = vec![builder.dims.iter().map(whole).collect()];
    for step in &steps {
        arrays.push(builder.after(step, &arrays[arrays.len() - 1]));
    }
    let needs: Vec<_> = arrays[1..steps.len()].iter().map(|array| builder.need(array)).collect();
    let moves: Vec<_> =
        (0..steps.len()).map(|i| builder.moves(&steps[i], &arrays[i..i + 2])).collect();
    let placed = arrays::place(problem, &needs, &moves)?;

    let pass = |(i, step)| builder.pass(step, &arrays[i..i + 2], &placed.homes[i..i + 2], i == 0);
    let mut passes: Vec<_> = steps.iter().enumerate().map(pass).collect();
    let signed = matches!(problem.kind(), Kind::Forward | Kind::Inverse);
    passes.first_mut()?.source.signed = signed;
    let last = &mut passes.last_mut()?.sink;
    (last.signed, last.scaled) = (signed, true);
    Some(Passes { passes, workspace_bytes: placed.workspace_bytes, chunk: placed.chunk })
}

impl Builder<'_> {
    /// How the array that `step` writes is stored.
    fn after(&self, step: &Step, before: &[Stored]) -> Vec<Stored> {
        let mut after = before.to_vec();
        for &(index, piece) in &step.pieces {
            let treatment = &self.treatments[index];
            let Dim { len, output, .. } = self.dims[treatment.dim];
            let forward = step.flow == Flow::Forward;
            after[treatment.dim] = if piece != if forward { treatment.pieces.len() - 1 } else { 0 }
            {
                Stored::Pieces(index)
            } else if forward && self.transform.flow == Flow::Convolve {
                Stored::Whole { start: 0, extent: if treatment.real { len / 2 + 1 } else { len } }
            } else {
                Stored::Whole { start: output.start, extent: output.extent }
            };
        }
        after
    }

    fn need(&self, array: &[Stored]) -> Need {
        let extent = |stored: &Stored| match *stored {
            Stored::Whole { extent, .. } => extent,
            Stored::Pieces(index) => self.treatments[index].stored_pieces().iter().product(),
        };
        let is_cut = array.iter().any(|stored| matches!(stored, Stored::Pieces(_)));
        let real = self.transform.trig.is_some() && !is_cut;
        let domain = if real { Domain::Real } else { Domain::Complex };
        Need { domain, extents: array.iter().map(extent).collect() }
    }

    /// Whether some line of a step is written elsewhere than it was read.
    fn moves(&self, step: &Step, arrays: &[Vec<Stored>]) -> bool {
        step.pieces.iter().any(|&(index, piece)| {
            let treatment = &self.treatments[index];
            let len = self.dims[treatment.dim].len;
            let reorders = |array: &Vec<Stored>| match array[treatment.dim] {
                Stored::Whole { start, extent } => {
                    piece == 0 || treatment.real || (start, extent) != (0, len)
                }
                Stored::Pieces(_) => false,
            };
            treatment.pieces.len() > 1 && arrays.iter().any(reorders)
        })
    }

    fn pass(&self, step: &Step, arrays: &[Vec<Stored>], homes: &[Home], is_first: bool) -> Pass {
        let (mut lens, mut axes, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        let (mut real, mut halved_loop) = (false, None);
        for (dim, stored) in arrays[0].iter().enumerate() {
            let mut works =
                step.pieces.iter().map(|&(index, piece)| (&self.treatments[index], piece));
            let span = Span { first: lens.len(), work: works.find(|work| work.0.dim == dim) };
            if let Some((treatment, piece)) = span.work {
                lens.extend(if piece == 0 {
                    treatment.pieces.clone()
                } else {
                    treatment.stored_pieces()
                });
                axes.push(span.first + piece);
                if treatment.real && !treatment.chirped {
                    real = piece == 0;
                    halved_loop = (piece > 0).then_some((span.first, treatment.pieces[0]));
                }
            } else if let Stored::Whole { extent, .. } = *stored {
                lens.push(extent);
            }
            spans.push(span);
        }

        let mut source = self.end(&spans, &arrays[0], &homes[0], Side::of_source(step.flow), true);
        let sink = self.end(&spans, &arrays[1], &homes[1], Side::of_sink(step.flow), false);
        if is_first && self.problem.is_windowed() {
            source.window = Some(self.factor(&spans, &lens, Side::Time));
        }
        let factor = (step.flow == Flow::Convolve).then(|| self.filter(&spans, &lens));

        let open = arrays::has_outer_batch(self.problem);
        let mut loops: Vec<_> =
            (0..lens.len()).filter(|d| !axes.contains(d) && lens[*d] > 1).collect();
        loops.sort_by_key(|&dim| {
            let (from, to) = (source.access.stride(dim), sink.access.stride(dim));
            (open && dim == 0, if from == 0 { to } else { from.min(to) })
        });
        let (precision, flow) = (self.problem.precision(), step.flow);
        Pass { precision, flow, lens, axes, loops, open, real, halved_loop, source, sink, factor }
    }

    fn end(
        &self,
        spans: &[Span],
        array: &[Stored],
        home: &Home,
        side: Side,
        is_source: bool,
    ) -> End {
        let (mut coordinates, mut main, mut form) = (Vec::new(), None, Form::Plain);
        let (mut twiddle, mut chirp) = (None, None);
        for (((span, stored), &stride), dim) in
            spans.iter().zip(array).zip(&home.strides).zip(&self.dims)
        {
            let first = coordinates.len();
            match (*stored, span.work) {
                (Stored::Whole { extent, .. }, None) => {
                    coordinates.push(Coordinate::whole(span.index(side), extent, stride));
                }
                (Stored::Whole { start, extent }, Some((treatment, _))) => {
                    let (index, len) = (span.index(side), dim.len);
                    let inverse = self.transform.flow == Flow::Backward;
                    let mut is_spectrum = side == Side::Frequency;
                    if treatment.chirped {
                        chirp = Some(Chirp { n: len, inverse, index: index.clone() });
                        is_spectrum = is_source == inverse;
                    }
                    if treatment.real {
                        main = Some(first);
                        form = match (self.transform.trig, is_spectrum) {
                            (Some(trig), true) => Form::TrigSpectrum(trig),
                            (Some(trig), false) => Form::TrigSignal(trig),
                            (None, true) => Form::HalfSpectrum,
                            (None, false) => Form::Plain,
                        };
                    }
                    coordinates.push(Coordinate {
                        index,
                        len,
                        start,
                        extent,
                        stride,
                        mirrored: true,
                    });
                }
                (Stored::Pieces(index), work) => {
                    let treatment = &self.treatments[index];
                    let piece = work.map_or(0, |work| work.1);
                    let mut stride = stride;
                    for (i, extent) in treatment.stored_pieces().into_iter().enumerate() {
                        let mut coordinate =
                            Coordinate::whole(vec![(span.first + i, 1)], extent, stride);
                        if i == piece {
                            (coordinate.len, coordinate.mirrored) = (treatment.pieces[i], true);
                        }
                        coordinates.push(coordinate);
                        stride = stride.wrapping_mul(extent as isize);
                    }
                    if piece == 0 && treatment.real && !treatment.chirped {
                        (main, form) = (Some(first), Form::HalfSpectrum);
                    }
                    if side == Side::Time {
                        let n = treatment.pieces[..=piece].iter().product();
                        let column = span.index(Side::Frequency)[..piece].to_vec();
                        twiddle = Some(Twiddle { n, dim: span.first + piece, column });
                    }
                }
            }
        }
        if let Some(main) = main {
            coordinates[main..].rotate_left(1);
        }
        let memory = Memory::Operand(home.slot, home.offset);
        End {
            twiddle,
            chirp,
            ..End::new(Access { memory, element: home.element, coordinates, form })
        }
    }

    /// The caller's window or spectrum.
    fn factor(&self, spans: &[Span], lens: &[usize], side: Side) -> Access {
        let coordinate = |(span, dim): (&Span, &Dim)| {
            let len = if span.work.is_some() { dim.len } else { lens[span.first] };
            let whole = Coordinate::whole(span.index(side), len, dim.factor_stride);
            Coordinate { mirrored: span.work.is_some(), ..whole }
        };
        let coordinates = spans.iter().zip(&self.dims).map(coordinate).collect();
        let real = spans.iter().any(|span| span.work.is_some_and(|work| work.0.real));
        let (element, form) = match side {
            Side::Time => (Element::Real, Form::Plain),
            Side::Frequency if real => (Element::Complex, Form::HalfSpectrum),
            Side::Frequency => (Element::Complex, Form::Plain),
        };
        Access { memory: Memory::Operand(Slot::Factor, 0), element, coordinates, form }
    }

    /// What a pass that convolves multiplies by.
    fn filter(&self, spans: &[Span], lens: &[usize]) -> Access {
        let chirped =
            spans.iter().find_map(|span| Some((span, span.work.filter(|w| w.0.chirped)?.0)));
        match chirped {
            Some((span, treatment)) => bluestein::filter(
                self.dims[treatment.dim].len,
                treatment.pieces.iter().product(),
                self.transform.flow == Flow::Backward,
                span.index(Side::Frequency),
            ),
            None => self.factor(spans, lens, Side::Frequency),
        }
    }
}
