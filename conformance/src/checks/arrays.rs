//! The host's picture of the allocations of one run: the operands, and guards all round them.
//!
//! Whatever a problem does not read is NaN and whatever it does not write is a sentinel, so that a
//! stray access either spoils the result or changes a byte that is compared afterwards.

use std::ops::Range;

use crossfft_core::problem::{Dim, Domain, Kind, Placement, Problem, Side};
use crossfft_core::{Complex64, Precision, Real};

use crate::oracle::{self, Expected, Sources};
use crate::random::Random;

/// Real numbers before and after each operand. Their bytes are a multiple of 256.
const GUARD: usize = 64;
/// Bytes that repeat to a NaN, and to a huge finite number, in both precisions.
const NAN: u8 = 0xff;
const SENTINEL: u8 = 0x7e;

/// One allocation of real numbers.
#[derive(Clone, PartialEq)]
pub(crate) struct Plane {
    bytes: Vec<u8>,
    precision: Precision,
    /// The index of the number at which the operand's indices are all zero.
    origin: usize,
    /// The index of the lowest number that the operand reaches.
    pub lowest: usize,
}

impl Plane {
    /// The packed elements `values`, from the first byte.
    pub fn packed(precision: Precision, domain: Domain, values: &[Complex64]) -> Self {
        let bytes = vec![0; values.len() * domain.parts() * precision.bytes()];
        let mut plane = Self { bytes, precision, origin: 0, lowest: 0 };
        let numbers = values.iter().flat_map(|v| [v.re, v.im].into_iter().take(domain.parts()));
        numbers.enumerate().for_each(|(index, number)| plane.set(index as isize, number));
        plane
    }

    pub fn of<T: Real>(numbers: &[T]) -> Self {
        let bytes = bytemuck::cast_slice(numbers).to_vec();
        Self { bytes, precision: T::PRECISION, origin: 0, lowest: 0 }
    }

    /// The numbers, whose type is `T`.
    pub fn to_vec<T: Real>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.bytes)
    }

    /// Replaces all the numbers.
    pub fn assign<T: Real>(&mut self, numbers: &[T]) {
        self.bytes.copy_from_slice(bytemuck::cast_slice(numbers));
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    pub fn numbers(&self) -> usize {
        self.bytes.len() / self.precision.bytes()
    }

    /// The inverse of [`packed`](Self::packed).
    pub fn unpacked(&self, domain: Domain) -> Vec<Complex64> {
        let count = self.numbers() / domain.parts();
        let element = |at: isize| match domain {
            Domain::Real => self.get(at).into(),
            Domain::Complex => Complex64::new(self.get(2 * at), self.get(2 * at + 1)),
        };
        (0..count as isize).map(element).collect()
    }

    fn range(&self, offset: isize) -> Range<usize> {
        let start = self.origin.wrapping_add_signed(offset) * self.precision.bytes();
        start..start + self.precision.bytes()
    }

    fn get(&self, offset: isize) -> f64 {
        let bytes = &self.bytes[self.range(offset)];
        match self.precision {
            Precision::Single => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
            _ => bytemuck::pod_read_unaligned(bytes),
        }
    }

    fn set(&mut self, offset: isize, value: f64) {
        let range = self.range(offset);
        match self.precision {
            Precision::Single => self.bytes[range].copy_from_slice(&(value as f32).to_ne_bytes()),
            _ => self.bytes[range].copy_from_slice(&value.to_ne_bytes()),
        }
    }
}

/// Where an operand's numbers are, among the planes.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub plane: usize,
    /// The plane of a split operand's imaginary parts.
    pub imag: Option<usize>,
    domain: Domain,
}

impl Place {
    /// The plane and the offset of each number of an element.
    fn numbers(self, element: isize) -> impl Iterator<Item = (usize, isize)> {
        let both = match (self.imag, self.domain) {
            (Some(imag), _) => [(self.plane, element), (imag, element)],
            (None, Domain::Complex) => [(self.plane, 2 * element), (self.plane, 2 * element + 1)],
            (None, Domain::Real) => [(self.plane, element); 2],
        };
        both.into_iter().take(self.domain.parts())
    }
}

/// The data, and the alignment, of one run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Variant {
    /// Data around zero, with every origin aligned to 256 bytes.
    Aligned,
    /// Data with a large mean, with every origin an odd number of elements further on.
    Offset,
}

/// All the allocations of one run.
#[derive(Clone)]
pub(crate) struct Arrays {
    pub planes: Vec<Plane>,
    pub input: Place,
    pub output: Place,
    pub factor: Option<Place>,
    pub alpha: Complex64,
}

fn elements(problem: &Problem, side: fn(&Dim) -> Side) -> Vec<isize> {
    oracle::offsets(problem.dims().map(side).map(|side| (side.extent, side.stride)))
}

impl Arrays {
    /// The operands before a run. They depend on nothing but the arguments.
    pub fn new(problem: &Problem, variant: Variant) -> Self {
        let (kind, precision) = (problem.kind(), problem.precision());
        let (from, to) = (kind.input_domain(), kind.output_domain());
        let real_in_place = from != to && problem.placement() == Placement::InPlace;
        let mut planes = Vec::new();
        let mut add = |reach: Range<isize>, domain: Domain, split: bool, fill: u8| {
            let width = if split { 1 } else { domain.parts() };
            let mut plane = || {
                let skew = if variant == Variant::Offset { 1 + 2 * planes.len() } else { 0 };
                let below = (reach.start.unsigned_abs() * width).next_multiple_of(GUARD);
                let origin = GUARD + below + skew * if real_in_place { 1 } else { width };
                let numbers = origin + reach.end.unsigned_abs() * width + GUARD;
                let bytes = vec![fill; numbers * precision.bytes()];
                let lowest = origin - reach.start.unsigned_abs() * width;
                planes.push(Plane { bytes, precision, origin, lowest });
                planes.len() - 1
            };
            Place { plane: plane(), imag: split.then(plane), domain }
        };
        let (reads, writes) = (problem.input_reach(), problem.output_reach());
        let (input, output) = if problem.placement() == Placement::InPlace {
            // The complex side of a real transform covers the real side.
            let (reach, domain) = if to == Domain::Complex { (writes, to) } else { (reads, from) };
            let both = add(reach, domain, problem.has_split_input(), SENTINEL);
            (Place { domain: from, ..both }, Place { domain: to, ..both })
        } else {
            let input = add(reads, from, problem.has_split_input(), NAN);
            (input, add(writes, to, problem.has_split_output(), SENTINEL))
        };
        let factor = problem.factor_domain().map(|d| add(problem.factor_reach(), d, false, NAN));

        let (alpha, mean) = match variant {
            Variant::Aligned => (Complex64::new(0.75, -1.25), Complex64::ZERO),
            Variant::Offset => (Complex64::from(-1.5), Complex64::new(100.0, -60.0)),
        };
        let mut arrays = Self { planes, input, output, factor, alpha };
        let mut random = Random::named(&problem.to_string());
        let accumulates = matches!(kind, Kind::Pointwise(pointwise) if pointwise.accumulate);
        for offset in elements(problem, |dim| dim.output) {
            let poison = Complex64::new(f64::NAN, f64::NAN);
            arrays.set(output, offset, if accumulates { random.complex() } else { poison });
        }
        for offset in elements(problem, |dim| dim.input) {
            arrays.set(input, offset, mean + random.complex());
        }
        if let Some(factor) = factor {
            problem.factor_reach().for_each(|offset| arrays.set(factor, offset, random.complex()));
        }
        arrays
    }

    pub fn get(&self, place: Place, element: isize) -> Complex64 {
        let mut parts = place.numbers(element).map(|(plane, at)| self.planes[plane].get(at));
        Complex64::new(parts.next().unwrap_or(0.0), parts.next().unwrap_or(0.0))
    }

    pub fn set(&mut self, place: Place, element: isize, value: Complex64) {
        for ((plane, at), part) in place.numbers(element).zip([value.re, value.im]) {
            self.planes[plane].set(at, part);
        }
    }

    /// What the oracle makes of these operands.
    pub fn expected(&self, problem: &Problem) -> Expected {
        let sources = Sources {
            input: &|offset| self.get(self.input, offset),
            factor: &|offset| self.factor.map_or(Complex64::ZERO, |place| self.get(place, offset)),
            output: &|offset| self.get(self.output, offset),
            alpha: self.alpha,
        };
        oracle::evaluate(problem, &sources)
    }

    /// Describes the first number that differs in `after` although the run may not write it.
    pub fn stray_write(&self, problem: &Problem, after: &Self) -> Option<String> {
        let mut masked = after.planes.clone();
        let mut forgive = |place: Place, elements: Vec<isize>| {
            for (plane, at) in elements.into_iter().flat_map(|element| place.numbers(element)) {
                let range = self.planes[plane].range(at);
                masked[plane].bytes[range.clone()]
                    .copy_from_slice(&self.planes[plane].bytes[range]);
            }
        };
        forgive(self.output, elements(problem, |dim| dim.output));
        if problem.placement() != Placement::OutOfPlace {
            forgive(self.input, elements(problem, |dim| dim.input));
        }
        let index = (0..masked.len()).find(|&index| masked[index] != self.planes[index])?;
        let (was, is) = (&self.planes[index], &masked[index]);
        let byte = was.bytes.iter().zip(&is.bytes).position(|(was, is)| was != is)?;
        let at = (byte / was.precision.bytes()) as isize - was.origin as isize;
        let holds = |place: Place| place.plane == index || place.imag == Some(index);
        let what = match (holds(self.output), holds(self.input)) {
            (true, _) => "a gap or guard of the output",
            (_, true) => "the input",
            _ => "the factor",
        };
        Some(format!("{what} was written: the real number at offset {at} is now {:e}", is.get(at)))
    }
}
