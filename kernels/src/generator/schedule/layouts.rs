//! The dimensions of one pass, and the layouts of its arrays in terms of them.

use crossfft_core::problem::Dim;

use super::buffers::Buffer;
use super::{Assignment, AxisPlan, Factor, Method, Signal, Transform};
use crate::Slot;
use crate::generator::bluestein;
use crate::generator::layout::{Coordinate, Element, Form, IndexSum, Layout, Memory};
use crate::generator::pass::{Chirp, Flow, Side, Symmetry, Transfer, Twiddle};

/// How an array stores one dimension of the problem.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stored<'a> {
    /// As a [`Coordinate`] does.
    Whole { start: usize, extent: usize },
    /// Part of the way through its transform, as its four-step factors, the first innermost.
    Factors(&'a AxisPlan),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Load,
    Store,
}

/// A dimension of the problem within one pass.
struct Span<'a> {
    dim: Dim,
    /// Its first dimension of the pass, and the length of each: one for each four-step factor.
    first: usize,
    lens: Vec<usize>,
    /// What the pass transforms of it.
    factor: Option<Factor<'a>>,
}

impl Span<'_> {
    /// The index of the whole dimension on one side of its transform.
    fn index(&self, side: Side) -> IndexSum {
        let Some(Factor { axis, .. }) = self.factor else { return vec![(self.first, 1)] };
        let weight = |i: usize| match side {
            Side::Time => axis.factors[i + 1..].iter().product(),
            Side::Frequency => axis.factors[..i].iter().product(),
        };
        (0..axis.factors.len()).map(|i| (self.first + i, weight(i))).collect()
    }

    /// A coordinate for each factor, between two of the axis's passes.
    fn factor_coordinates(
        &self,
        Factor { axis, place }: Factor,
        mut stride: isize,
    ) -> Vec<Coordinate> {
        let mut coordinates = Vec::new();
        for (i, extent) in axis.stored_factors().into_iter().enumerate() {
            coordinates.push(Coordinate::whole(vec![(self.first + i, 1)], extent, stride));
            stride = stride.wrapping_mul(extent as isize);
        }
        (coordinates[place].len, coordinates[place].mirrored) = (axis.factors[place], true);
        coordinates
    }

    /// The twiddle that lies between a factor and those before it.
    fn twiddle(&self, Factor { axis, place }: Factor) -> Twiddle {
        let column = self.index(Side::Frequency)[..place].to_vec();
        Twiddle { n: axis.factors[..=place].iter().product(), dim: self.first + place, column }
    }
}

/// The dimensions of one pass, as a span for each of the problem's.
pub(super) struct PassDims<'a> {
    transform: Transform,
    flow: Flow,
    spans: Vec<Span<'a>>,
}

impl<'a> PassDims<'a> {
    /// `loaded` is how the pass's input is stored.
    pub fn new(
        transform: Transform,
        dims: &[Dim],
        assignment: &Assignment<'a>,
        loaded: &[Stored],
    ) -> Self {
        let (mut spans, mut first) = (Vec::new(), 0);
        for (index, (&dim, stored)) in dims.iter().zip(loaded).enumerate() {
            let factor = assignment.factors.iter().copied().find(|factor| factor.axis.dim == index);
            let lens = match (factor, stored) {
                (Some(Factor { axis, place: 0 }), _) => axis.factors.clone(),
                (Some(Factor { axis, .. }), _) => axis.stored_factors(),
                (None, Stored::Whole { extent, .. }) => vec![*extent],
                (None, Stored::Factors(_)) => unreachable!("an axis's passes are consecutive"),
            };
            let count = lens.len();
            spans.push(Span { dim, first, lens, factor });
            first += count;
        }
        Self { transform, flow: assignment.flow, spans }
    }

    pub fn lens(&self) -> Vec<usize> {
        self.spans.iter().flat_map(|span| span.lens.iter().copied()).collect()
    }

    pub fn problem_dims(&self) -> Vec<usize> {
        let repeat = |(index, span): (usize, &Span)| std::iter::repeat_n(index, span.lens.len());
        self.spans.iter().enumerate().flat_map(repeat).collect()
    }

    /// Each span that the pass transforms, and its factor.
    fn transformed(&self) -> impl Iterator<Item = (&Span<'a>, Factor<'a>)> {
        self.spans.iter().filter_map(|span| Some((span, span.factor?)))
    }

    pub fn axes(&self) -> Vec<usize> {
        self.transformed().map(|(span, factor)| span.first + factor.place).collect()
    }

    pub fn symmetry(&self) -> Symmetry {
        match self.transformed().find(|(_, factor)| factor.axis.is_halved()) {
            None => Symmetry::None,
            Some((_, Factor { place: 0, .. })) => Symmetry::RealAxis,
            Some((span, Factor { axis, .. })) => {
                Symmetry::HalvedLoop { dim: span.first, len: axis.factors[0] }
            }
        }
    }

    /// Whether Bluestein's algorithm stands in for an inverse transform.
    fn is_inverse(&self) -> bool {
        self.transform.flow == Flow::Backward
    }

    /// The load or the store of an array that lies in `buffer`.
    pub fn transfer(&self, array: &[Stored], buffer: &Buffer, direction: Direction) -> Transfer {
        let side = if direction == Direction::Load {
            self.flow.load_side()
        } else {
            self.flow.store_side()
        };
        let layout = Layout::new(buffer.memory.clone(), buffer.element, Vec::new(), Form::Plain);
        let mut transfer = Transfer::new(layout);
        // The coordinate of a real axis, which goes last as the form acts on that.
        let mut real_coordinate = None;
        for ((span, stored), &stride) in self.spans.iter().zip(array).zip(&buffer.strides) {
            let coordinates = &mut transfer.layout.coordinates;
            let first = coordinates.len();
            let Some(factor @ Factor { axis, place }) = span.factor else {
                coordinates.push(Coordinate::whole(span.index(side), span.lens[0], stride));
                continue;
            };
            match *stored {
                Stored::Whole { start, extent } => {
                    let whole = Coordinate::whole(span.index(side), span.dim.len, stride);
                    coordinates.push(Coordinate { start, extent, mirrored: true, ..whole });
                    if axis.method == Method::Bluestein {
                        let (n, inverse) = (span.dim.len, self.is_inverse());
                        transfer.chirp = Some(Chirp { n, inverse, index: span.index(side) });
                    }
                    if axis.real {
                        real_coordinate = Some(first);
                        transfer.layout.form = self.real_form(axis, side, direction);
                    }
                }
                Stored::Factors(_) => {
                    coordinates.extend(span.factor_coordinates(factor, stride));
                    if place == 0 && axis.is_halved() {
                        (real_coordinate, transfer.layout.form) = (Some(first), Form::HalfSpectrum);
                    }
                    if side == Side::Time {
                        transfer.twiddle = Some(span.twiddle(factor));
                    }
                }
            }
        }
        if let Some(position) = real_coordinate {
            transfer.layout.coordinates[position..].rotate_left(1);
        }
        transfer
    }

    /// The form of a real axis that is stored whole.
    fn real_form(&self, axis: &AxisPlan, side: Side, direction: Direction) -> Form {
        // Both ends of Bluestein's convolution are on its own time side, so there it is the whole
        // transform's direction that says which end has the spectrum.
        let side = match (axis.method, direction) {
            (Method::Bluestein, Direction::Load) => self.transform.flow.load_side(),
            (Method::Bluestein, Direction::Store) => self.transform.flow.store_side(),
            _ => side,
        };
        match (self.transform.signal, side) {
            (Signal::Trig(trig), Side::Time) => Form::TrigSignal(trig),
            (Signal::Trig(trig), Side::Frequency) => Form::TrigSpectrum(trig),
            (_, Side::Time) => Form::Plain,
            (_, Side::Frequency) => Form::HalfSpectrum,
        }
    }

    /// The caller's window.
    pub fn window(&self) -> Layout {
        self.factor_operand(Side::Time, Element::Real, Form::Plain)
    }

    /// What a pass that convolves multiplies by: Bluestein's filter, or the caller's.
    pub fn filter(&self) -> Layout {
        let is_bluestein = |(_, factor): &(_, Factor)| factor.axis.method == Method::Bluestein;
        if let Some((span, Factor { axis, .. })) = self.transformed().find(is_bluestein) {
            let (m, index) = (axis.factors.iter().product(), span.index(Side::Frequency));
            return bluestein::filter(span.dim.len, m, self.is_inverse(), index);
        }
        let is_real = self.transformed().any(|(_, factor)| factor.axis.real);
        let form = if is_real { Form::HalfSpectrum } else { Form::Plain };
        self.factor_operand(Side::Frequency, Element::Complex, form)
    }

    fn factor_operand(&self, side: Side, element: Element, form: Form) -> Layout {
        let coordinate = |span: &Span| {
            let len = if span.factor.is_some() { span.dim.len } else { span.lens[0] };
            let whole = Coordinate::whole(span.index(side), len, span.dim.factor_stride);
            Coordinate { mirrored: span.factor.is_some(), ..whole }
        };
        let coordinates = self.spans.iter().map(coordinate).collect();
        Layout::new(Memory::Operand(Slot::Factor), element, coordinates, form)
    }
}
