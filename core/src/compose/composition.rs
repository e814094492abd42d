//! A list of problems, and the memory that they pass their results through.

use std::cmp::Reverse;
use std::fmt;

use crate::memory::zeroed_vec;
use crate::problem::{Dim, Domain, Kind, Op, Placement, Pointwise, Problem};
use crate::storage::Format;
use crate::{Complex64, Precision, Result};

/// An array that a step can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Input,
    InputImag,
    Output,
    OutputImag,
    Factor,
    Scratch(usize),
    Table(usize),
}

/// The origin of a step's operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) slot: Slot,
    /// From the slot's origin, in real numbers, so that a step can treat complex data as real.
    pub(crate) offset: isize,
}

impl Location {
    pub(crate) const INPUT: Self = Self::of(Slot::Input);
    pub(crate) const OUTPUT: Self = Self::of(Slot::Output);
    pub(crate) const FACTOR: Self = Self::of(Slot::Factor);

    const fn of(slot: Slot) -> Self {
        Self { slot, offset: 0 }
    }

    /// Its bytes from its slot's origin, given the formats of the input and the output.
    pub(crate) fn offset_bytes(self, precision: Precision, [input, output]: [Format; 2]) -> isize {
        let format = match self.slot {
            Slot::Input => input,
            Slot::Output => output,
            _ => Format::Native,
        };
        self.offset * format.bytes(precision) as isize
    }

    /// The location `count` elements of `domain` further on.
    #[must_use]
    pub(crate) fn moved(self, count: isize, domain: Domain) -> Self {
        Self { offset: self.offset + count * domain.parts() as isize, ..self }
    }
}

/// One problem, and where its operands are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) problem: Problem,
    pub(crate) input: Location,
    pub(crate) input_imag: Option<Location>,
    pub(crate) output: Location,
    pub(crate) output_imag: Option<Location>,
    pub(crate) factor: Option<Location>,
    /// `None` passes on the caller's.
    pub(crate) alpha: Option<Complex64>,
}

impl Step {
    pub(crate) fn factor(&mut self, factor: Location) -> &mut Self {
        self.factor = Some(factor);
        self
    }

    pub(crate) fn alpha(&mut self, alpha: impl Into<Complex64>) -> &mut Self {
        self.alpha = Some(alpha.into());
        self
    }
}

/// Steps that run in order, with the memory that they pass their results through.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Composition {
    pub(crate) precision: Precision,
    pub(crate) steps: Vec<Step>,
    /// The real numbers in each scratch region. Its contents are arbitrary at the start of a run.
    pub(crate) scratch: Vec<u128>,
    /// Constants, which are rounded to the precision and uploaded once.
    pub(crate) tables: Vec<Vec<f64>>,
    /// The numbers of the input and of the output. Only a step with a map uses narrow ones.
    pub(crate) formats: [Format; 2],
}

impl Composition {
    pub(crate) fn new(precision: Precision) -> Self {
        let formats = [Format::Native; 2];
        Self { precision, steps: Vec::new(), scratch: Vec::new(), tables: Vec::new(), formats }
    }

    /// Adds a step with an `alpha` of one. If it is split on a side that is the whole operation's
    /// input or output, it takes the imaginary parts from there too.
    pub(crate) fn push(
        &mut self,
        problem: Problem,
        input: Location,
        output: Location,
    ) -> &mut Step {
        let imag = |split: bool, at: Location| match at.slot {
            Slot::Input if split => Some(Location { slot: Slot::InputImag, ..at }),
            Slot::Output if split => Some(Location { slot: Slot::OutputImag, ..at }),
            _ => None,
        };
        self.steps.push_mut(Step {
            input,
            input_imag: imag(problem.has_split_input(), input),
            output,
            output_imag: imag(problem.has_split_output(), output),
            factor: None,
            alpha: Some(Complex64::ONE),
            problem,
        })
    }

    /// Adds a step that applies `op` to each element of `dims`, with one type for all operands.
    pub(crate) fn map(
        &mut self,
        op: Op,
        domain: Domain,
        dims: impl IntoIterator<Item = Dim>,
        [input, output]: [Location; 2],
    ) -> Result<&mut Step> {
        let in_place = input == output && op != Op::Fill;
        let problem =
            Problem::builder(Kind::Pointwise(Pointwise::new(op, domain, domain)), self.precision)
                .batch(dims)
                .placement(if in_place { Placement::InPlace } else { Placement::OutOfPlace });
        Ok(self.push(problem.build()?, input, output))
    }

    /// Adds a scratch region of `len` elements.
    pub(crate) fn scratch(&mut self, len: usize, domain: Domain) -> Location {
        self.scratch.push(len as u128 * domain.parts() as u128);
        Location::of(Slot::Scratch(self.scratch.len() - 1))
    }

    /// Adds a table of `len` real numbers.
    pub(crate) fn real_table(&mut self, len: usize, at: impl Fn(usize) -> f64) -> Result<Location> {
        let mut table = zeroed_vec(len)?;
        table.iter_mut().enumerate().for_each(|(index, value)| *value = at(index));
        Ok(self.table(table))
    }

    /// Adds a table of `len` complex numbers.
    pub(crate) fn complex_table(
        &mut self,
        len: usize,
        at: impl Fn(usize) -> Complex64,
    ) -> Result<Location> {
        let mut table: Vec<f64> = zeroed_vec(len.saturating_mul(2))?;
        let values: &mut [Complex64] = bytemuck::cast_slice_mut(&mut table);
        values.iter_mut().enumerate().for_each(|(index, value)| *value = at(index));
        Ok(self.table(table))
    }

    fn table(&mut self, table: Vec<f64>) -> Location {
        self.tables.push(table);
        Location::of(Slot::Table(self.tables.len() - 1))
    }
}

/// The strides of a packed row-major array, and its length. The length must not overflow.
pub(crate) fn packed_strides(extents: &[usize]) -> (Vec<isize>, usize) {
    let (mut strides, mut len) = (vec![0; extents.len()], 1);
    for (stride, extent) in strides.iter_mut().zip(extents).rev() {
        *stride = len as isize;
        len *= extent;
    }
    (strides, len)
}

/// The strides and length of a packed array with one extent for each of a problem's dimensions,
/// laid out in the order of its output, so that no pass between the two transposes.
pub(crate) fn packed_like(problem: &Problem, extents: &[usize]) -> (Vec<isize>, usize) {
    let mut order: Vec<_> = problem.dims().enumerate().collect();
    order.sort_by_key(|(_, dim)| Reverse(dim.output.stride.unsigned_abs()));
    let (mut strides, mut len) = (vec![0; extents.len()], 1);
    for &(index, _) in order.iter().rev() {
        strides[index] = len as isize;
        len *= extents[index];
    }
    (strides, len)
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.slot {
            Slot::Input => f.write_str("input"),
            Slot::InputImag => f.write_str("input.im"),
            Slot::Output => f.write_str("output"),
            Slot::OutputImag => f.write_str("output.im"),
            Slot::Factor => f.write_str("factor"),
            Slot::Scratch(index) => write!(f, "scratch{index}"),
            Slot::Table(index) => write!(f, "table{index}"),
        }?;
        if self.offset == 0 { Ok(()) } else { write!(f, "{:+}", self.offset) }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} from {} to {}", self.problem, self.input, self.output)?;
        self.factor.map_or(Ok(()), |factor| write!(f, " with {factor}"))
    }
}
