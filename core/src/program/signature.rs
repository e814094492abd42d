//! What a plan asks of its arguments, worked out once so that each call only compares numbers.
//!
//! Arguments that pass [`Signature::check`] meet the safety conditions of `FftBackend::execute`.

use std::ops::Range;

use super::arguments::Arguments;
use crate::array::{Array, Part, Place};
use crate::memory::check_queue;
use crate::problem::{Domain, Kind, Op, Placement, Pointwise, Problem};
use crate::storage::Format;
use crate::{Error, FftBackend, Precision, Result};

/// The extent of a caller's array around the elements that a plan uses, counted in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    /// The place of the element whose indices are all zero.
    pub(crate) origin: usize,
    pub(crate) len: usize,
    /// Whether a longer array is a mistake.
    pub(crate) exact: bool,
}

impl Span {
    /// An array of exactly `len` elements, with no negative stride.
    pub(crate) fn packed(len: usize) -> Self {
        Self { origin: 0, len, exact: true }
    }
}

/// The elements of one operand that a plan uses, and the array that must hold them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// The size of an element, or of its real part if the operand is split.
    pub(crate) element_bytes: usize,
    format: Format,
    pub(crate) split: bool,
    /// The extent and the stride, in elements, of each dimension.
    pub(crate) dims: Vec<(usize, isize)>,
    /// The bytes that `dims` reach, from the origin.
    pub(crate) reach: Range<isize>,
    /// The bytes of the array before the origin.
    pub(crate) origin: usize,
    /// The bytes that the array must have.
    pub(crate) bytes: usize,
    exact: bool,
}

impl Layout {
    /// `dims` must reach no further than those of a valid problem.
    pub(crate) fn new(
        precision: Precision,
        domain: Domain,
        split: bool,
        dims: Vec<(usize, isize)>,
    ) -> Self {
        let element_bytes = precision.bytes() * if split { 1 } else { domain.parts() };
        Self::of_elements((Format::Native, element_bytes), split, dims)
    }

    /// The same, for elements of any format and size.
    pub(crate) fn of_elements(
        (format, element_bytes): (Format, usize),
        split: bool,
        dims: Vec<(usize, isize)>,
    ) -> Self {
        let mut reach = 0..0;
        if dims.iter().all(|dim| dim.0 > 0) {
            reach.end = element_bytes as isize;
            for &(extent, stride) in &dims {
                let step = (extent as isize - 1) * stride * element_bytes as isize;
                *if step < 0 { &mut reach.start } else { &mut reach.end } += step;
            }
        }
        let (origin, bytes) = (reach.start.unsigned_abs(), reach.len());
        Self { element_bytes, format, split, dims, reach, origin, bytes, exact: false }
    }

    /// The same elements of the same array, if they had this format and size.
    pub(crate) fn resized(&self, element: (Format, usize)) -> Result<Self> {
        let (origin, len) = (self.origin / self.element_bytes, self.bytes / self.element_bytes);
        let mut layout = Self::of_elements(element, self.split, self.dims.clone());
        layout.set_span(Span { origin, len, exact: self.exact })?;
        Ok(layout)
    }

    /// Places the elements within a larger array, or insists on the array's length.
    pub(crate) fn set_span(&mut self, span: Span) -> Result<()> {
        let in_bytes = |count: usize| isize::try_from(count.checked_mul(self.element_bytes)?).ok();
        let covers = |&(origin, bytes): &(isize, isize)| {
            origin + self.reach.start >= 0 && self.reach.end <= bytes - origin
        };
        let Some((origin, bytes)) = in_bytes(span.origin).zip(in_bytes(span.len)).filter(covers)
        else {
            let (len, dims) = (span.len, &self.dims);
            return Err(Error::Invalid(format!(
                "an array of {len} elements cannot hold the (length, stride) pairs {dims:?}"
            )));
        };
        (self.origin, self.bytes, self.exact) = (origin as usize, bytes as usize, span.exact);
        Ok(())
    }

    #[inline(always)]
    fn has_length(&self, bytes: usize) -> bool {
        bytes == self.bytes || !self.exact && bytes > self.bytes
    }

    /// Whether an array is in one part, and passes [`check`](Self::check).
    #[inline(always)]
    fn takes_whole<B: FftBackend>(
        &self,
        precision: Precision,
        device: &B,
        array: &Array<'_, B>,
    ) -> bool {
        let is_here = match array.first.place {
            Place::Host(..) => true,
            Place::Device(actual, _) => device.same_queue(actual),
        };
        is_here
            && array.precision == precision
            && array.format == self.format
            && array.imag.is_none()
            && !self.split
            && self.has_length(array.first.bytes)
    }

    fn check<B: FftBackend>(
        &self,
        names: [&'static str; 2],
        precision: Precision,
        device: &B,
        array: &Array<'_, B>,
    ) -> Result<()> {
        if array.precision != precision || array.imag.is_some() != self.split {
            return Err(self.wrong_type(names[0], precision, array.precision));
        }
        if array.format != self.format {
            return Err(self.wrong_format(names[0], precision, array.format));
        }
        let check = |name, part: &Part<'_, B>| {
            if !self.has_length(part.bytes) {
                return Err(self.wrong_length(name, part.bytes, array.element_bytes.into()));
            }
            match part.place {
                Place::Host(..) => Ok(()),
                Place::Device(actual, _) => check_queue(name, device, actual),
            }
        };
        check(names[0], &array.first)?;
        array.imag.as_ref().map_or(Ok(()), |imag| check(names[1], imag))
    }

    #[cold]
    fn wrong_type(&self, name: &str, needed: Precision, actual: Precision) -> Error {
        Error::Invalid(match (needed == actual, self.split) {
            (false, _) => format!("the {name} holds {actual}, but the plan is for {needed}"),
            (true, true) => format!("the {name} is one array, but the plan needs it split"),
            (true, false) => format!("the {name} is split, but the plan needs it as one array"),
        })
    }

    #[cold]
    fn wrong_format(&self, name: &str, precision: Precision, actual: Format) -> Error {
        let [actual, needed] = [actual, self.format].map(|format| match format {
            Format::Native => precision.to_string(),
            narrow => narrow.name().into(),
        });
        Error::Invalid(format!("the {name} holds {actual}, but the plan is for {needed}"))
    }

    #[cold]
    fn wrong_length(&self, operand: &'static str, bytes: usize, unit: usize) -> Error {
        Error::Length { operand, needed: self.bytes.div_ceil(unit), actual: bytes / unit }
    }
}

/// The operands of a plan. In place, the input and the output have one origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signature {
    pub(crate) precision: Precision,
    pub(crate) placement: Placement,
    /// Absent if nothing is read.
    pub(crate) input: Option<Layout>,
    /// A run writes every element of this.
    pub(crate) output: Layout,
    pub(crate) factor: Option<Layout>,
    /// Whether the result depends on what the output held.
    pub(crate) reads_output: bool,
}

impl Signature {
    pub(crate) fn of(problem: &Problem) -> Self {
        let (kind, precision) = (problem.kind(), problem.precision());
        let input = problem.dims().map(|dim| (dim.input.extent, dim.input.stride)).collect();
        let output = problem.dims().map(|dim| (dim.output.extent, dim.output.stride)).collect();
        let fills = matches!(kind, Kind::Pointwise(Pointwise { op: Op::Fill, .. }));
        let element = |side: usize| (problem.stored_types()[side].0, problem.stride_bytes()[side]);
        Self {
            precision,
            placement: problem.placement(),
            input: (!fills)
                .then(|| Layout::of_elements(element(0), problem.has_split_input(), input)),
            output: Layout::of_elements(element(1), problem.has_split_output(), output),
            factor: problem.factor_domain().map(|domain| {
                Layout::new(precision, domain, false, problem.factor_layout().collect())
            }),
            reads_output: matches!(kind, Kind::Pointwise(Pointwise { accumulate: true, .. })),
        }
    }

    /// An out-of-place operation between two packed arrays, each given as its type and length.
    pub(crate) fn packed(
        precision: Precision,
        input: (Domain, usize),
        output: (Domain, usize),
    ) -> Result<Self> {
        let layout = |(domain, len): (Domain, usize)| {
            let mut layout = Layout::new(precision, domain, false, vec![(0, 1)]);
            layout.set_span(Span::packed(len))?;
            Ok::<_, Error>(Layout {
                exact: true,
                ..Layout::new(precision, domain, false, vec![(len, 1)])
            })
        };
        Ok(Self {
            precision,
            placement: Placement::OutOfPlace,
            input: Some(layout(input)?),
            output: layout(output)?,
            factor: None,
            reads_output: false,
        })
    }

    /// Says what arrays the caller has, where the problem's strides alone do not.
    pub(crate) fn set_spans(&mut self, input: Span, output: Span) -> Result<()> {
        self.input.as_mut().map_or(Ok(()), |layout| layout.set_span(input))?;
        self.output.set_span(output)
    }

    /// The origins of the input and the output, if the call has no other operand, splits neither,
    /// and passes [`check`](Self::check).
    #[inline(always)]
    pub(crate) fn plain_origins<B: FftBackend>(
        &self,
        device: &B,
        call: &Arguments<'_, B>,
    ) -> Option<[isize; 2]> {
        let (input, precision) = (self.input.as_ref()?, self.precision);
        let passes = call.placement == self.placement
            && call.factor.is_none()
            && self.factor.is_none()
            && match &call.input {
                Some(array) => input.takes_whole(precision, device, array),
                None => input.takes_whole(precision, device, &call.output),
            }
            && self.output.takes_whole(precision, device, &call.output);
        let from = if call.input.is_some() { input } else { &self.output };
        passes.then_some([from.origin as isize, self.output.origin as isize])
    }

    pub(crate) fn check<B: FftBackend>(&self, device: &B, call: &Arguments<'_, B>) -> Result<()> {
        if let Some(input) = &self.input {
            if call.placement != self.placement {
                return Err(self.wrong_placement(call.placement));
            }
            let names = match self.placement {
                Placement::InPlace => ["data", "data's imaginary part"],
                _ => ["input", "input's imaginary part"],
            };
            input.check(names, self.precision, device, call.source())?;
        }
        let names = ["output", "output's imaginary part"];
        self.output.check(names, self.precision, device, &call.output)?;
        match (&self.factor, &call.factor) {
            (None, None) => Ok(()),
            (Some(layout), Some(array)) => {
                layout.check(["factor"; 2], self.precision, device, array)
            }
            (Some(_), None) => Err(Error::Invalid("the plan needs a factor".into())),
            (None, Some(_)) => Err(Error::Invalid("the plan takes no factor".into())),
        }
    }

    #[cold]
    fn wrong_placement(&self, actual: Placement) -> Error {
        let needed = self.placement;
        Error::Invalid(format!("the arguments are {actual:?}, but the plan is {needed:?}"))
    }
}
