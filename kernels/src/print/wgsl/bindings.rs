//! Which binding holds each array of a launch, and the elements that the binding is declared with.
//!
//! A binding is an array of words, or of vectors of them, and an access casts the bits. The elements
//! are as wide as the narrowest access allows: a store to a part of a vector may rewrite all of it.
//! Elements of one or two bytes are fields of words, which are written atomically.

use crossfft_core::formula::Format;

use crate::tree::{
    Address, Array, Builtin, Expr, Parameter, ParameterKind, Program, Statement, Type,
};

pub(super) const WORD_BYTES: usize = 4;

/// How a program reaches the array of each of its parameters.
#[derive(Clone, Debug)]
pub struct Widths(Vec<Option<Width>>);

/// Sizes in bytes.
#[derive(Clone, Copy, Debug)]
struct Width {
    /// Of the accesses to an array that is aligned to a complex number.
    narrowest: usize,
    widest: usize,
    /// Of a real number, as the array stores it.
    real: usize,
}

impl Widths {
    /// Reads them off the program.
    pub fn of(program: &Program) -> Self {
        let mut widths = Self(vec![None; program.parameters.len()]);
        for function in program.functions.iter().chain([&program.main]) {
            widths.add_block(program, &function.body);
        }
        widths
    }

    /// Whether the parameter at this place is an array that the program loads or stores.
    pub fn is_used(&self, place: usize) -> bool {
        self.0[place].is_some()
    }

    fn add_block(&mut self, program: &Program, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Load { to, from, .. } => self.add(program, from, to.ty),
                Statement::Store { to, value, .. } => self.add(program, to, value.ty()),
                Statement::If { condition: Expr::Builtin(Builtin::IsAligned(_)), then, .. } => {
                    self.add_block(program, then);
                }
                Statement::If { then, otherwise, .. } => {
                    self.add_block(program, then);
                    self.add_block(program, otherwise);
                }
                Statement::Block(body) | Statement::Loop { body, .. } => {
                    self.add_block(program, body);
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, program: &Program, address: &Address, ty: Type) {
        if let Array::Device(place) = address.array {
            let bytes = access_bytes(program, address.format, ty);
            let real = address.format.bytes(program.precision);
            let width =
                self.0[place].get_or_insert(Width { narrowest: bytes, widest: bytes, real });
            (width.narrowest, width.widest) = (width.narrowest.min(bytes), width.widest.max(bytes));
        }
    }
}

/// The bytes that an access moves. Of a `Long` in memory only the low word is used.
pub(super) fn access_bytes(program: &Program, format: Format, ty: Type) -> usize {
    match ty {
        Type::Bool | Type::Int | Type::Long => WORD_BYTES,
        Type::Real => format.bytes(program.precision),
        Type::Complex => 2 * format.bytes(program.precision),
    }
}

/// Where a launch has put one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    /// The index of its binding. A launch uses every index from zero to its last.
    pub binding: usize,
    /// The bytes from the start of the binding to the array's origin, which may lie outside it.
    pub origin: i64,
    /// Whether the launch writes anything in the array's buffer.
    pub is_written: bool,
}

/// One storage buffer of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The size of its elements: a power of two, of at most 16.
    pub element_bytes: usize,
    /// Whether it is declared writable.
    pub is_written: bool,
}

/// All that a module's source depends on, beside its program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bindings {
    list: Vec<Binding>,
    /// The index of each parameter's binding, if it has one, and whether it counts as aligned.
    places: Vec<Option<(usize, bool)>>,
}

impl Bindings {
    /// The bindings for arrays with these seats, one for each that [is used](Widths::is_used).
    /// A table has a binding to itself, whose size is a multiple of 16 bytes.
    pub fn new(program: &Program, widths: &Widths, seats: &[Option<Seat>]) -> Self {
        let count = seats.iter().flatten().map(|seat| seat.binding + 1).max().unwrap_or(0);
        let mut list = vec![Binding { element_bytes: usize::MAX, is_written: false }; count];
        let arrays = seats.iter().zip(&widths.0).map(|(seat, width)| seat.zip(*width));
        for (parameter, array) in program.parameters.iter().zip(arrays.clone()) {
            let Some((seat, Width { narrowest, widest, real })) = array else { continue };
            let bytes = match parameter.kind {
                ParameterKind::Table => widest,
                _ if seat.origin % (2 * real) as i64 == 0 => narrowest,
                _ => narrowest.min(real),
            };
            let binding = &mut list[seat.binding];
            binding.element_bytes = binding.element_bytes.min(bytes);
            binding.is_written |= seat.is_written;
        }
        let place = |(seat, width): (Seat, Width)| {
            (seat.binding, list[seat.binding].element_bytes == 2 * width.real)
        };
        Self { places: arrays.map(|array| array.map(place)).collect(), list }
    }

    /// The bindings for aligned arrays that each have a buffer of their own.
    pub fn apart(program: &Program) -> Self {
        let (widths, mut indices) = (Widths::of(program), 0..);
        let seat = |(place, parameter): (usize, &Parameter)| {
            let binding = widths.is_used(place).then(|| indices.next())??;
            Some(Seat { binding, origin: 0, is_written: parameter.kind == ParameterKind::Sink })
        };
        Self::new(
            program,
            &widths,
            &Vec::from_iter(program.parameters.iter().enumerate().map(seat)),
        )
    }

    /// The storage buffers, in order.
    pub fn list(&self) -> &[Binding] {
        &self.list
    }

    /// What the uniform buffer holds for the array in this seat: its origin, in elements.
    pub fn origin(&self, seat: Seat) -> i64 {
        seat.origin / self.list[seat.binding].element_bytes as i64
    }

    /// The index of an array parameter's binding, and that binding.
    pub(super) fn of(&self, place: usize) -> (usize, Binding) {
        let (index, _) = self.places[place].expect("an array that is used has a binding");
        (index, self.list[index])
    }

    /// Whether one element of its binding is a complex number of this parameter's array.
    pub(super) fn is_aligned(&self, place: usize) -> bool {
        self.places[place].is_some_and(|(_, is_aligned)| is_aligned)
    }
}
