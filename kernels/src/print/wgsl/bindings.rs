//! Which binding holds each array of a launch, and the elements that the binding is declared with.
//!
//! A binding is an array of words, or of vectors of them, and an access casts the bits. The elements
//! are as wide as the narrowest access allows: a store to a part of a vector may rewrite all of it.

use crate::tree::{Array, Builtin, Expr, Parameter, ParameterKind, Program, Statement, Type};

pub(super) const WORD_BYTES: usize = 4;

/// For each parameter of a program, the bytes of its narrowest and its widest access, where arrays
/// are aligned to a complex number.
#[derive(Clone, Debug)]
pub struct Widths(Vec<Option<(usize, usize)>>);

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
                Statement::Load { to, from, .. } => self.add(program, from.array, to.ty),
                Statement::Store { to, value, .. } => self.add(program, to.array, value.ty()),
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

    fn add(&mut self, program: &Program, array: Array, ty: Type) {
        if let Array::Device(place) = array {
            let bytes = access_bytes(program, ty);
            let (narrowest, widest) = self.0[place].unwrap_or((bytes, bytes));
            self.0[place] = Some((narrowest.min(bytes), widest.max(bytes)));
        }
    }
}

/// The bytes that an access moves. Of a `Long` in memory only the low word is used.
pub(super) fn access_bytes(program: &Program, ty: Type) -> usize {
    if ty == Type::Long { WORD_BYTES } else { ty.bytes(program.precision) }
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
    /// The size of its elements: 4, 8 or 16.
    pub element_bytes: usize,
    /// Whether it is declared writable.
    pub is_written: bool,
}

/// All that a module's source depends on, beside its program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bindings {
    list: Vec<Binding>,
    /// The index of each parameter's binding, if it has one.
    indices: Vec<Option<usize>>,
}

impl Bindings {
    /// The bindings for arrays with these seats, one for each that [is used](Widths::is_used).
    /// A table has a binding to itself, whose size is a multiple of 16 bytes.
    pub fn new(program: &Program, widths: &Widths, seats: &[Option<Seat>]) -> Self {
        let [real, complex] = [Type::Real, Type::Complex].map(|ty| ty.bytes(program.precision));
        let count = seats.iter().flatten().map(|seat| seat.binding + 1).max().unwrap_or(0);
        let mut list = vec![Binding { element_bytes: complex, is_written: false }; count];
        for ((parameter, widths), seat) in program.parameters.iter().zip(&widths.0).zip(seats) {
            let Some((seat, (narrowest, widest))) = seat.zip(*widths) else { continue };
            let bytes = match parameter.kind {
                ParameterKind::Table => widest,
                _ if seat.origin % complex as i64 == 0 => narrowest,
                _ => narrowest.min(real),
            };
            let binding = &mut list[seat.binding];
            binding.element_bytes = binding.element_bytes.min(bytes);
            binding.is_written |= seat.is_written;
        }
        Self { list, indices: seats.iter().map(|seat| Some(seat.as_ref()?.binding)).collect() }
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

    /// The index of an array parameter's binding, and the size of its elements.
    pub(super) fn of(&self, place: usize) -> (usize, usize) {
        let index = self.indices[place].expect("an array has a binding");
        (index, self.list[index].element_bytes)
    }
}
